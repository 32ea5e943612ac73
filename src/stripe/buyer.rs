//! Gathers the buyer from the places where Stripe keeps one. Each place only fills what the earlier ones lack.

use serde_json::Value;

use super::{Result, Stripe, id_of, items, metadata};
use crate::fiscal::{Address, Buyer, GivenTaxId, Origin, tax_id};
use crate::net::{Cause, text};

/// In lower case, without punctuation.
const TAX_ID_NAMES: [&str; 12] = [
    "nif",
    "nipc",
    "contribuinte",
    "vat",
    "taxid",
    "vatid",
    "vatnumber",
    "customernif",
    "billingnif",
    "nifcliente",
    "numerocontribuinte",
    "númerodecontribuinte",
];
/// Enough by themselves in the label of a field that the buyer fills in, such as "NIF (opcional)".
const TAX_ID_PHRASES: [&str; 13] = [
    "nif",
    "nipc",
    "contribuinte",
    "vat",
    "tax id",
    "tax number",
    "identificação fiscal",
    "identificacao fiscal",
    "número fiscal",
    "numero fiscal",
    "nº fiscal",
    "n fiscal",
    "id fiscal",
];

pub(super) struct Gathering<'a> {
    pub buyer: Buyer,
    own_names: &'a [String],
}

fn squeeze(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn asks_for_tax_id(label: &str) -> bool {
    let label = label.to_lowercase().replace('.', "");
    let words: Vec<&str> = label.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let spaced = format!(" {} ", words.join(" "));
    TAX_ID_PHRASES.iter().any(|phrase| spaced.contains(&format!(" {phrase} ")))
}

impl<'a> Gathering<'a> {
    pub fn new(customer: &Value, own_names: &'a [String]) -> Self {
        Self { buyer: Buyer { customer: id_of(customer), ..Buyer::default() }, own_names }
    }

    pub fn details(&mut self, name: &Value, email: &Value, address: &Value, origin: Origin) {
        let buyer = &mut self.buyer;
        if buyer.name.is_none() {
            (buyer.name, buyer.origin) = (text(name), origin);
        }
        buyer.email = buyer.email.take().or_else(|| text(email));
        // An address is taken whole: half of one and half of another would be nobody's.
        let street = [text(&address["line1"]), text(&address["line2"])].into_iter().flatten().collect::<Vec<_>>();
        let found = Address {
            street: Some(street.join(", ")).filter(|street| !street.is_empty()),
            postcode: text(&address["postal_code"]),
            city: text(&address["city"]),
            country: text(&address["country"]).map(|code| code.to_uppercase()),
        };
        if buyer.address.country.is_none() && (found.country.is_some() || buyer.address == Address::default()) {
            buyer.address = found;
        }
    }

    /// Stripe's typed ids. Of several, the one that a Portuguese document needs.
    pub fn tax_ids(&mut self, ids: &Value, origin: Origin) {
        let kind = |id: &Value| text(&id["type"]).unwrap_or_default();
        let preference = |id: &&Value| ["eu_vat", "pt_nif"].iter().position(|known| kind(id) == *known).unwrap_or(2);
        if let Some(id) = items(ids).iter().filter(|id| text(&id["value"]).is_some()).min_by_key(preference) {
            let prefix = kind(id).split('_').next().map(str::to_uppercase);
            self.offer(text(&id["value"]), prefix.filter(|prefix| prefix.len() == 2 && prefix != "EU"), origin);
        }
    }

    /// Checkout's `{key, label, type, …}` or an invoice's `{name, value}`.
    pub fn custom_fields(&mut self, fields: &Value) {
        let is_for_tax_id = |field: &&Value| {
            let label = text(&field["label"]["custom"]);
            label.as_deref().is_some_and(asks_for_tax_id)
                || [text(&field["key"]), text(&field["name"]), label]
                    .iter()
                    .flatten()
                    .any(|name| self.names_tax_id(name))
        };
        let answer =
            |field: &Value| [&field["text"], &field["numeric"], field].into_iter().find_map(|at| text(&at["value"]));
        let mut answers: Vec<String> = items(fields).iter().filter(is_for_tax_id).filter_map(answer).collect();
        // "Nome do contribuinte" may come before the field with the number.
        answers.sort_by_key(|answer| !answer.contains(|c: char| c.is_ascii_digit()));
        answers.into_iter().for_each(|answer| self.offer(Some(answer), None, Origin::CustomField));
    }

    pub fn metadata(&mut self, object: &Value, origin: Origin) {
        for (key, value) in metadata(object) {
            if self.names_tax_id(&key) {
                self.offer(Some(value), None, origin);
            }
        }
    }

    pub fn checkout(&mut self, session: &Value) {
        let details = &session["customer_details"];
        let name = [&details["business_name"], &details["name"], &details["individual_name"]];
        let name = name.into_iter().find(|name| text(name).is_some()).unwrap_or(&Value::Null);
        self.details(name, &details["email"], &details["address"], Origin::Checkout);
        self.tax_ids(&details["tax_ids"], Origin::Checkout);
        self.custom_fields(&session["custom_fields"]);
        self.metadata(session, Origin::Metadata);
    }

    /// A PaymentIntent with its latest charge expanded.
    pub fn payment(&mut self, intent: &Value) {
        let billing = &intent["latest_charge"]["billing_details"];
        let email = if billing["email"].is_null() { &intent["receipt_email"] } else { &billing["email"] };
        self.details(&billing["name"], email, &billing["address"], Origin::Charge);
        self.metadata(intent, Origin::Metadata);
        self.offer(text(&billing["tax_id"]), None, Origin::Charge);
    }

    fn names_tax_id(&self, name: &str) -> bool {
        let name = squeeze(name);
        !name.is_empty() && (TAX_ID_NAMES.contains(&&*name) || self.own_names.iter().any(|own| squeeze(own) == name))
    }

    fn offer(&mut self, text: Option<String>, issuer: Option<String>, origin: Origin) {
        if let (None, Some(text)) = (&self.buyer.tax_id, text.filter(|text| !tax_id::search_key(text).is_empty())) {
            self.buyer.tax_id = Some(GivenTaxId { text, issuer, origin });
        }
    }

    /// The live Customer comes last, and is read only when something is missing.
    pub fn finish(mut self, stripe: &Stripe) -> Result<Buyer> {
        let Buyer { name, tax_id, address, customer, .. } = &self.buyer;
        let complete = name.is_some() && tax_id.is_some() && address.country.is_some();
        if let Some(id) = customer.as_ref().filter(|_| !complete) {
            let customer = match stripe.get(&["customers", id], &[("expand[]", "tax_ids")]) {
                Err(failure) if failure.cause == Cause::NotFound => Value::Null,
                customer => customer?,
            };
            self.details(&customer["name"], &customer["email"], &customer["address"], Origin::Customer);
            self.tax_ids(&customer["tax_ids"]["data"], Origin::Customer);
            self.metadata(&customer, Origin::Customer);
        }
        Ok(self.buyer)
    }
}

//! Gathers the buyer from the places where Stripe keeps one. Each place only fills what the earlier ones lack.

use super::wire::checkout::Session;
use super::wire::customer::{self as wire, CustomField, Customer, TaxId};
use super::wire::invoice::Invoice;
use super::wire::payment::{BillingDetails, PaymentIntent};
use super::wire::{Metadata, expanded};
use super::{Result, Stripe};
use crate::fiscal::{Address, Buyer, GivenTaxId, Origin, tax_id};
use crate::net::Cause;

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

pub(super) struct BuyerBuilder<'a> {
    buyer: Buyer,
    /// The company's own names for a buyer's tax id.
    tax_id_fields: &'a [String],
}

impl<'a> BuyerBuilder<'a> {
    pub fn new(customer: Option<String>, tax_id_fields: &'a [String]) -> Self {
        Self { buyer: Buyer { customer, ..Buyer::default() }, tax_id_fields }
    }

    pub fn add_invoice(&mut self, invoice: &Invoice) {
        self.add_name(invoice.customer_name.get(), Origin::Invoice);
        self.add_email(invoice.customer_email.get());
        self.add_address(&invoice.customer_address);
        self.add_typed_tax_ids(&invoice.customer_tax_ids, Origin::Invoice);
        self.add_custom_fields(&invoice.custom_fields);
        self.add_metadata(&invoice.metadata, Origin::Metadata);
        self.add_metadata(&invoice.parent.subscription_details.metadata, Origin::Metadata);
    }

    pub fn add_checkout(&mut self, session: &Session) {
        let details = &session.customer_details;
        let name = details.business_name.get().or(details.name.get()).or(details.individual_name.get());
        self.add_name(name, Origin::Checkout);
        self.add_email(details.email.get());
        self.add_address(&details.address);
        self.add_typed_tax_ids(&details.tax_ids, Origin::Checkout);
        self.add_custom_fields(&session.custom_fields);
        self.add_metadata(&session.metadata, Origin::Metadata);
    }

    /// A PaymentIntent with its latest charge expanded.
    pub fn add_payment(&mut self, intent: &PaymentIntent) {
        let billing = match expanded(&intent.latest_charge) {
            Some(charge) => &charge.billing_details,
            None => &BillingDetails::default(),
        };
        let email = billing.email.as_ref().unwrap_or(&intent.receipt_email);
        self.add_name(billing.name.get(), Origin::Charge);
        self.add_email(email.get());
        self.add_address(&billing.address);
        self.add_metadata(&intent.metadata, Origin::Metadata);
        if let Some(text) = billing.tax_id.get() {
            self.add_tax_id(GivenTaxId { text, issuer: None, origin: Origin::Charge });
        }
    }

    /// The live Customer comes last, and is read only when something is missing.
    pub fn finish(mut self, stripe: &Stripe) -> Result<Buyer> {
        if self.is_complete() {
            return Ok(self.buyer);
        }
        let Some(id) = &self.buyer.customer else {
            return Ok(self.buyer);
        };
        let customer = match stripe.get(&["customers", id], &[("expand[]", "tax_ids")]) {
            Ok(customer) => customer,
            Err(failure) if failure.cause == Cause::NotFound => Customer::default(),
            Err(failure) => return Err(failure),
        };
        self.add_customer(&customer);
        Ok(self.buyer)
    }

    fn is_complete(&self) -> bool {
        self.buyer.name.is_some() && self.buyer.tax_id.is_some() && self.buyer.address.country.is_some()
    }

    fn add_customer(&mut self, customer: &Customer) {
        self.add_name(customer.name.get(), Origin::Customer);
        self.add_email(customer.email.get());
        self.add_address(&customer.address);
        if let Some(tax_ids) = &customer.tax_ids {
            self.add_typed_tax_ids(&tax_ids.data, Origin::Customer);
        }
        self.add_metadata(&customer.metadata, Origin::Customer);
    }

    fn add_name(&mut self, name: Option<String>, origin: Origin) {
        if self.buyer.name.is_none() {
            self.buyer.name = name;
            self.buyer.origin = origin;
        }
    }

    fn add_email(&mut self, email: Option<String>) {
        if self.buyer.email.is_none() {
            self.buyer.email = email;
        }
    }

    /// An address is taken whole, never mixed with another. One with a country replaces one without.
    fn add_address(&mut self, given: &wire::Address) {
        if self.buyer.address.country.is_some() {
            return;
        }
        let found = address(given);
        if found.country.is_some() || self.buyer.address == Address::default() {
            self.buyer.address = found;
        }
    }

    /// Of several, the one that a Portuguese document needs.
    fn add_typed_tax_ids(&mut self, ids: &[TaxId], origin: Origin) {
        let filled = ids.iter().filter_map(|id| Some((id, id.value.get()?)));
        if let Some((id, text)) = filled.min_by_key(|(id, _)| preference(id)) {
            self.add_tax_id(GivenTaxId { text, issuer: issuer(id), origin });
        }
    }

    fn add_custom_fields(&mut self, fields: &[CustomField]) {
        let mut answers: Vec<String> =
            fields.iter().filter(|field| self.is_tax_id_field(field)).filter_map(answer).collect();
        // "Nome do contribuinte" may come before the field with the number.
        answers.sort_by_key(|answer| !answer.contains(|c: char| c.is_ascii_digit()));
        for text in answers {
            self.add_tax_id(GivenTaxId { text, issuer: None, origin: Origin::CustomField });
        }
    }

    fn add_metadata(&mut self, metadata: &Metadata, origin: Origin) {
        for (key, text) in metadata.entries() {
            if self.is_tax_id_name(&key) {
                self.add_tax_id(GivenTaxId { text, issuer: None, origin });
            }
        }
    }

    fn add_tax_id(&mut self, given: GivenTaxId) {
        if self.buyer.tax_id.is_none() && !tax_id::search_key(&given.text).is_empty() {
            self.buyer.tax_id = Some(given);
        }
    }

    fn is_tax_id_field(&self, field: &CustomField) -> bool {
        let label = field.label.custom.as_str();
        if label.is_some_and(asks_for_tax_id) {
            return true;
        }
        let names = [field.key.as_str(), field.name.as_str(), label];
        names.into_iter().flatten().any(|name| self.is_tax_id_name(name))
    }

    fn is_tax_id_name(&self, name: &str) -> bool {
        let name = normalise(name);
        if name.is_empty() {
            return false;
        }
        TAX_ID_NAMES.contains(&name.as_str()) || self.tax_id_fields.iter().any(|field| normalise(field) == name)
    }
}

fn address(given: &wire::Address) -> Address {
    let lines: Vec<&str> = [given.line1.as_str(), given.line2.as_str()].into_iter().flatten().collect();
    let street = if lines.is_empty() { None } else { Some(lines.join(", ")) };
    Address { street, postcode: given.postal_code.get(), city: given.city.get(), country: given.country.to_uppercase() }
}

/// The lowest is preferred.
fn preference(id: &TaxId) -> u8 {
    match id.kind.as_str() {
        Some("eu_vat") => 0,
        Some("pt_nif") => 1,
        _ => 2,
    }
}

/// The country that the id's type starts with, such as GB for `gb_vat`.
fn issuer(id: &TaxId) -> Option<String> {
    let prefix = id.kind.as_str()?.split('_').next()?.to_uppercase();
    if prefix.len() != 2 || prefix == "EU" {
        return None;
    }
    Some(prefix)
}

fn answer(field: &CustomField) -> Option<String> {
    field.text.value.get().or(field.numeric.value.get()).or(field.value.get())
}

/// In lower case, with only letters and digits.
fn normalise(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn asks_for_tax_id(label: &str) -> bool {
    let label = label.to_lowercase().replace('.', "");
    let words: Vec<&str> = label.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let spaced = format!(" {} ", words.join(" "));
    TAX_ID_PHRASES.iter().any(|phrase| spaced.contains(&format!(" {phrase} ")))
}

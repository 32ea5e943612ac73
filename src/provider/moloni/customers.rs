//! The customer record that a document names. Moloni takes no buyer on the document itself.

use serde_json::{Value, json};

use super::tables::Ids;
use super::{Moloni, errors, wire};
use crate::fiscal::tax_id::{self, FINAL_CONSUMER};
use crate::fiscal::{Document, Party, TaxId, text};
use crate::provider::printed::{self, FINAL_CONSUMER_NAME};
use crate::provider::{Result, failure, reply};

const CUSTOMER_ID: &str = "customer_id";
const UNKNOWN: &str = "Desconhecido";
const PORTUGUESE: u8 = 1;
const ADDRESS: [&str; 3] = ["address", "zip_code", "city"];
/// Documented as optional, but refused when absent.
const TERMS: [&str; 7] = [
    "maturity_date_id",
    "payment_method_id",
    "salesman_id",
    "payment_day",
    "discount",
    "credit_limit",
    "delivery_method_id",
];
const MAX_NUMBERS_TRIED: usize = 3;
/// Thousands of records can share 999999990, and a second record for a consumer is harmless.
const MAX_CONSUMERS_SEARCHED: usize = 200;

impl Moloni {
    /// The id of a record that now says what the sale does.
    pub(super) fn customer_id(&self, party: &Party, ids: Ids) -> Result<u64> {
        let wanted = self.details(party)?;
        let found = match &party.tax_id {
            Some(tax_id) => self.with_tax_id(tax_id, &wanted)?,
            None if wanted["email"] != "" => self.consumer_with_email(&wanted)?,
            None => return self.remembered(&format!("customer {wanted}"), ids, || self.plain_consumer_id(&wanted)),
        };
        match found {
            Some(record) => self.bring_up_to_date(&record, &wanted),
            None => self.add_customer(&wanted),
        }
    }

    fn details(&self, party: &Party) -> Result<Value> {
        let (street, postcode) = printed::street_and_postcode(&party.address);
        Ok(json!({
            "vat": party.tax_id.as_ref().map_or(FINAL_CONSUMER, |tax_id| &tax_id.number),
            "name": name_of(party),
            "address": street.as_deref().unwrap_or(UNKNOWN),
            "zip_code": postcode.unwrap_or_default(),
            "city": party.address.city.as_deref().unwrap_or(UNKNOWN),
            "country_id": self.country_id(party.address.country.as_deref().unwrap_or("PT"))?,
            "email": party.email.as_deref().filter(|email| wire::is_acceptable_email(email)).unwrap_or_default(),
        }))
    }

    fn with_tax_id(&self, tax_id: &TaxId, wanted: &Value) -> Result<Option<Value>> {
        let mut records =
            self.api.all("customers/getByVat", CUSTOMER_ID, &json!({ "vat": tax_id.number, "exact": 1 }))?;
        // Outside the EU an id does not say its country, and the same digits can be someone else's.
        let is_unambiguous = tax_id.country == "PT" || tax_id::is_eu(&tax_id.country);
        records.retain(|record| agree(record, wanted, &["vat"]));
        records.retain(|record| is_unambiguous || agree(record, wanted, &["country_id"]));
        if records.len() > 1 {
            records.retain(|record| agree(record, wanted, &["name", "country_id"]));
            if records.is_empty() {
                return Err(failure::refused("several customers in Moloni have this tax id, and none has this name"));
            }
        }
        Ok(records.into_iter().next())
    }

    fn consumer_with_email(&self, wanted: &Value) -> Result<Option<Value>> {
        let filters = json!({ "email": wanted["email"], "exact": 1 });
        let records = self.api.all("customers/getByEmail", CUSTOMER_ID, &filters)?;
        Ok(records.into_iter().find(|record| agree(record, wanted, &["vat", "email", "name"])))
    }

    /// Nothing identifies this buyer, so only a record that would print the same will do, and none is changed.
    fn plain_consumer_id(&self, wanted: &Value) -> Result<u64> {
        let prints_the_same = |record: &Value| {
            agree(record, wanted, &["vat", "name", "email", "country_id"]) && agree(record, wanted, &ADDRESS)
        };
        let mut found = None;
        let mut searched = 0;
        let filters = json!({ "vat": FINAL_CONSUMER, "exact": 1 });
        self.api.each_page("customers/getByVat", CUSTOMER_ID, &filters, |page| {
            searched += page.len();
            found = page.into_iter().find(prints_the_same);
            Ok(found.is_none() && searched < MAX_CONSUMERS_SEARCHED)
        })?;
        match found {
            Some(record) => wire::id(&record, CUSTOMER_ID),
            None => self.add_customer(wanted),
        }
    }

    /// What the sale does not tell, such as an address or terms that a person entered, is kept.
    fn bring_up_to_date(&self, record: &Value, wanted: &Value) -> Result<u64> {
        let id = wire::id(record, CUSTOMER_ID)?;
        let has_address = wanted["address"] != UNKNOWN || wanted["city"] != UNKNOWN || wanted["zip_code"] != "";
        let keeps_address = !has_address && agree(record, wanted, &["country_id"]);
        if agree(record, wanted, &["name", "country_id"]) && (keeps_address || agree(record, wanted, &ADDRESS)) {
            return Ok(id);
        }

        let mut fields = with_default_terms(wanted);
        let mut kept = [&TERMS[..], &["language_id", "email"]].concat();
        if keeps_address {
            kept.extend(ADDRESS);
        }
        for name in kept {
            if !record[name].is_null() && record[name] != "" {
                fields[name] = record[name].clone();
            }
        }
        fields[CUSTOMER_ID] = json!(id);
        self.write_customer("customers/update", fields)?;
        Ok(id)
    }

    fn add_customer(&self, wanted: &Value) -> Result<u64> {
        let mut fields = with_default_terms(wanted);
        for _ in 0..MAX_NUMBERS_TRIED {
            // It need not be numeric.
            let next = self.api.read("customers/getNextNumber", json!({}))?;
            fields["number"] = json!(reply::id(&next["number"]).ok_or_else(|| failure::unreadable("customer number"))?);
            match self.write_customer("customers/insert", fields.clone()) {
                Err(failure) if errors::has_code(&failure, errors::NUMBER_TAKEN) => {}
                answer => return wire::id(&answer?, CUSTOMER_ID),
            }
        }
        Err(failure::refused("Moloni keeps offering a customer number that is taken"))
    }

    /// An e-mail address that Moloni refuses must not stop the sale.
    fn write_customer(&self, name: &str, mut fields: Value) -> Result<Value> {
        match self.api.write(name, fields.clone()) {
            Err(failure) if errors::has_code(&failure, errors::BAD_EMAIL) => {
                fields["email"] = json!("");
                self.api.write(name, fields)
            }
            answer => answer,
        }
    }
}

/// Whether the draft has this buyer's tax id and name. A person may have edited a record that we remember.
pub fn is_addressed_to(draft: &Document, party: &Party) -> bool {
    let wanted = party.tax_id.as_ref().map_or("", |tax_id| &tax_id.number);
    let has_tax_id = draft.buyer_tax_id.as_deref().map(tax_id::search_key) == Some(tax_id::search_key(wanted));
    // A tax id says who the buyer is, however Moloni writes the name.
    let has_name = party.tax_id.is_some()
        || text::plain_words(&comparable(&draft.buyer_record["name"])) == text::plain_words(name_of(party));
    has_tax_id && has_name
}

fn name_of(party: &Party) -> &str {
    party.name.as_deref().unwrap_or(FINAL_CONSUMER_NAME)
}

fn with_default_terms(details: &Value) -> Value {
    let mut fields = details.clone();
    fields["language_id"] = json!(PORTUGUESE);
    for name in TERMS {
        fields[name] = json!(0);
    }
    fields
}

fn agree(record: &Value, wanted: &Value, fields: &[&str]) -> bool {
    fields.iter().all(|field| comparable(&record[field]) == comparable(&wanted[field]))
}

fn comparable(value: &Value) -> String {
    reply::id(value).unwrap_or_default().to_lowercase()
}

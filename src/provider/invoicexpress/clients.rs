//! The client record that a document names. InvoiceXpress ignores a buyer's details on the document itself.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::api::Api;
use super::countries;
use crate::fiscal::{Party, tax_id, text};
use crate::net::{self, Cause, Failure};
use crate::provider::printed::{self, FINAL_CONSUMER_NAME};
use crate::provider::{Result, reply};

const NAME_LIMIT: usize = 100;
const ADDRESS_FIELDS: [&str; 3] = ["address", "postal_code", "city"];

/// A record that was seen to say what the buyer gave.
#[derive(Serialize, Deserialize)]
pub struct Client {
    pub id: u64,
    pub code: Option<String>,
    /// As stored; empty for a consumidor final.
    pub tax_id: String,
    fingerprint: String,
}

pub struct Clients<'a> {
    api: &'a Api,
    /// The same on every installation, so that losing the database makes no second record.
    code: String,
    name: String,
    tax_id: Option<&'a str>,
    country: Option<&'a str>,
    /// Has no name and no street, and so shares a record with others of its country.
    anonymous: bool,
    /// The fields that are kept up to date.
    details: Vec<(&'static str, String)>,
}

impl<'a> Clients<'a> {
    pub fn of(api: &'a Api, party: &'a Party) -> Self {
        let country = party.address.country.as_deref();
        let tax_id = party.tax_id.as_ref().map(|tax_id| tax_id.number.as_str());
        let anonymous = party.name.is_none() && party.address.street.is_none() && tax_id.is_none();
        let (mut street, postcode) = printed::street_and_postcode(&party.address);
        if let Some(unlisted) = country.filter(|country| countries::name(country).is_none()) {
            street = Some(street.map_or_else(|| unlisted.to_owned(), |street| format!("{street}, {unlisted}")));
        }
        let address = [street, postcode, party.address.city.clone()].map(Option::unwrap_or_default);
        let name = party.name.clone().unwrap_or_else(|| FINAL_CONSUMER_NAME.to_owned());
        let identity = match (tax_id, &party.customer, &party.email) {
            _ if anonymous => "consumidor-final".to_owned(),
            (Some(id), ..) => id.to_owned(),
            (None, Some(customer), _) => customer.clone(),
            (None, None, Some(email)) => reply::digest(&[email]),
            (None, None, None) => reply::digest(&[&name, &address.join("\n")]),
        };
        // A record's country never changes: a draft that names it may be exempt because of that country.
        let implied = match &party.tax_id {
            Some(tax_id) if tax_id::is_eu(&tax_id.country) => &tax_id.country,
            _ => "PT",
        };
        let code =
            country.filter(|&country| country != implied).map_or(identity.clone(), |c| format!("{identity}-{c}"));
        let mut details = Vec::new();
        // A sale without an address leaves a company's stored one. A consumer's could be someone else's.
        if !anonymous && (tax_id.is_none() || address.iter().any(|part| !part.is_empty())) {
            details.extend(ADDRESS_FIELDS.into_iter().zip(address));
        }
        details.extend(party.email.clone().filter(|email| !anonymous && email.is_ascii()).map(|to| ("email", to)));
        Self { api, code, name, tax_id, country, anonymous, details }
    }

    /// The record of an earlier sale, while the buyer's details are what they were then.
    pub fn remembered(&self) -> Option<Client> {
        let client: Client = serde_json::from_str(&self.api.deps.cache.recall(&self.cache_name())?).ok()?;
        (client.fingerprint == self.fingerprint()).then_some(client)
    }

    pub fn forget(&self) {
        self.api.deps.cache.remember(&self.cache_name(), "");
    }

    /// Finds, updates or creates the record, and checks what was stored.
    pub fn resolve(&self) -> Result<Client> {
        if self.tax_id.is_some() && self.country_name().is_none() {
            let country = self.country.unwrap_or_default();
            return Err(reply::refused(format!("InvoiceXpress has no country {country} for the buyer's tax id")));
        }
        // The second code serves when the first is someone else's, or its record can no longer be changed.
        let record = match self.under(&self.code)? {
            Some(record) => record,
            None => self
                .under(&format!("{}-{}", self.code, &self.fingerprint()[..6]))?
                .ok_or_else(|| reply::refused(format!("the client with the code {} is not this buyer", self.code)))?,
        };
        if !self.is_same(&record) {
            return Err(reply::refused("InvoiceXpress did not store the buyer's tax id or country as they were sent"));
        }
        let client = Client {
            id: id_of(&record)?,
            code: reply::id(&record["code"]),
            tax_id: stored_tax_id(&record),
            fingerprint: self.fingerprint(),
        };
        self.api.deps.cache.remember(&self.cache_name(), &json!(client).to_string());
        Ok(client)
    }

    /// Whether a tax id that a document shows is this buyer's.
    pub fn has_tax_id(&self, stored: &str) -> bool {
        tax_id::search_key(stored) == tax_id::search_key(self.tax_id.unwrap_or_default())
    }

    fn under(&self, code: &str) -> Result<Option<Value>> {
        match self.look_up("code", code)? {
            Some(record) if self.is_same(&record) => self.update(record),
            Some(_) => Ok(None),
            None => self.create(code),
        }
    }

    fn create(&self, code: &str) -> Result<Option<Value>> {
        let post = |name: &str| {
            let mut fields = self.fields(name, &json!(code));
            fields["fiscal_id"] = json!(self.tax_id);
            fields.as_object_mut().expect("an object").retain(|_, value| !value.is_null() && value != "");
            record(self.api.write("POST", "/clients.json", &json!({ "client": fields }))?).map(Some)
        };
        let refusal = match post(&self.name) {
            Err(failure) if failure.cause == Cause::Refused => failure,
            other => return other,
        };
        let namesake = self.look_up("name", &self.name)?;
        if namesake.is_none() && !says_taken(&refusal) {
            return Err(refusal);
        }
        match namesake.filter(|namesake| self.is_same(namesake)) {
            Some(namesake) if self.tax_id.is_some() => self.update(namesake),
            Some(namesake) if self.anonymous && !has_address(&namesake) => Ok(Some(namesake)),
            _ => post(&self.distinct_name(code)),
        }
    }

    /// `None` when InvoiceXpress will not have the record changed.
    fn update(&self, stored: Value) -> Result<Option<Value>> {
        let says = |key: &str, wanted: &str| net::text(&stored[key]).unwrap_or_default() == wanted;
        let names = [self.name.clone(), self.distinct_name(&reply::id(&stored["code"]).unwrap_or_default())];
        let current = names.iter().position(|name| says("name", name));
        if current.is_some() && self.details.iter().all(|(key, value)| says(key, value)) {
            return Ok(Some(stored));
        }
        let path = format!("/clients/{}.json", id_of(&stored)?);
        for name in current.map_or(&names[..], |index| &names[index..=index]) {
            let mut fields = self.fields(name, &stored["code"]);
            fields["fiscal_id"] = stored["fiscal_id"].clone();
            fields.as_object_mut().expect("an object").retain(|_, value| !value.is_null());
            match self.api.write("PUT", &path, &json!({ "client": fields })) {
                Ok(_) => return record(self.api.get(&path, &[])?).map(Some),
                Err(failure) if failure.cause == Cause::Refused => {}
                Err(failure) => return Err(failure),
            }
        }
        Ok(None)
    }

    fn look_up(&self, by: &str, value: &str) -> Result<Option<Value>> {
        let answer = self.api.get(&format!("/clients/find-by-{by}.json"), &[(&format!("client_{by}"), value)]);
        reply::found(answer)?.map(record).transpose()
    }

    /// The same tax id, or lack of one, in the same country. A record without a country counts as Portuguese.
    fn is_same(&self, record: &Value) -> bool {
        let country = net::text(&record["country"]).unwrap_or_else(|| "Portugal".to_owned());
        self.has_tax_id(&stored_tax_id(record)) && country == self.country_name().unwrap_or("Portugal")
    }

    fn country_name(&self) -> Option<&'static str> {
        self.country.and_then(countries::name)
    }

    fn fields(&self, name: &str, code: &Value) -> Value {
        let mut fields = json!({ "name": name, "code": code, "country": self.country_name() });
        for (key, value) in &self.details {
            fields[key] = json!(value);
        }
        fields
    }

    /// Names are unique in an account.
    fn distinct_name(&self, code: &str) -> String {
        let suffix = format!(" ({})", &reply::digest(&[code])[..5]);
        format!("{}{suffix}", text::fit(&self.name, NAME_LIMIT - suffix.len()))
    }

    fn fingerprint(&self) -> String {
        reply::digest(&[&self.fields(&self.name, &json!(self.code)).to_string()])
    }

    fn cache_name(&self) -> String {
        self.api.cache_name(&format!("client {}", self.code))
    }
}

/// Empty for a consumidor final, however the record says so.
pub fn stored_tax_id(record: &Value) -> String {
    reply::id(&record["fiscal_id"]).filter(|id| !tax_id::search_key(id).is_empty()).unwrap_or_default()
}

pub fn record(mut body: Value) -> Result<Value> {
    body.get_mut("client").map(Value::take).filter(Value::is_object).ok_or_else(|| reply::unreadable("client"))
}

fn id_of(record: &Value) -> Result<u64> {
    reply::id(&record["id"]).and_then(|id| id.parse().ok()).ok_or_else(|| reply::unreadable("client id"))
}

fn has_address(record: &Value) -> bool {
    ADDRESS_FIELDS.iter().any(|key| net::text(&record[key]).is_some())
}

/// A name can be taken by one that differs in case or accents, which a search by name may not find.
fn says_taken(refusal: &Failure) -> bool {
    ["disponível", "available", "taken"].iter().any(|word| refusal.detail.contains(word))
}

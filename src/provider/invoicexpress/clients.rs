//! Choosing the client record that a buyer's document names. InvoiceXpress ignores a buyer's details on the document.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::api::Api;
use super::records::{ADDRESS_FIELDS, Record};
use super::{InvoiceXpress, countries, errors, name_suffix};
use crate::fiscal::{Party, tax_id};
use crate::net::{self, Cause};
use crate::provider::printed::{self, FINAL_CONSUMER_NAME};
use crate::provider::{Result, failure, reply};

const ANONYMOUS_CODE: &str = "consumidor-final";
/// InvoiceXpress treats a record without a country as Portuguese.
const DEFAULT_COUNTRY: &str = "Portugal";

/// A record that was checked against the buyer's details. It is cached for their next sale.
#[derive(Serialize, Deserialize)]
pub struct Client {
    pub id: u64,
    pub name: String,
    pub code: Option<String>,
    /// As stored. Empty for a consumidor final.
    pub tax_id: String,
    /// A hash of the details that it was checked against.
    fingerprint: String,
}

/// A buyer, as their client record should show them.
pub struct Buyer<'a> {
    account: &'a InvoiceXpress,
    /// The same on every installation, so that losing the database makes no second record.
    code: String,
    name: String,
    tax_id: Option<&'a str>,
    country: Option<&'a str>,
    /// Has no name, street or tax id, and so shares a record with the others of their country.
    is_anonymous: bool,
    /// The fields that are kept up to date, besides the name.
    details: Vec<(&'static str, String)>,
}

impl<'a> Buyer<'a> {
    pub fn new(account: &'a InvoiceXpress, party: &'a Party) -> Self {
        let name = party.name.clone().unwrap_or_else(|| FINAL_CONSUMER_NAME.to_owned());
        let address = address_of(party);
        Self {
            account,
            code: code_of(party, &name, &address),
            name,
            tax_id: party.tax_id.as_ref().map(|tax_id| tax_id.number.as_str()),
            country: party.address.country.as_deref(),
            is_anonymous: is_anonymous(party),
            details: details_of(party, address),
        }
    }

    /// The record of an earlier sale, if the buyer's details have not changed since.
    pub fn remembered(&self) -> Option<Client> {
        let cached = self.api().recall(&cache_key(&self.code))?;
        let client: Client = serde_json::from_str(&cached).ok()?;
        (client.fingerprint == self.fingerprint()).then_some(client)
    }

    pub fn forget(&self) {
        forget(self.api(), &self.code);
    }

    /// Finds, updates or creates the record, and checks what was stored. None of this is a fiscal write.
    pub fn resolve(&self) -> Result<Client> {
        if self.tax_id.is_some() && self.country_name().is_none() {
            let country = self.country.unwrap_or_default();
            return Err(failure::refused(format!("InvoiceXpress has no country {country} for the buyer's tax id")));
        }
        let record = self.find_or_create().map_err(failure::before_write)?;
        if !self.has_identity_of(&record) {
            return Err(failure::refused(
                "InvoiceXpress did not store the buyer's tax id or country as they were sent",
            ));
        }

        let Record { id, name, code, tax_id, .. } = record;
        let client = Client { id, name, code, tax_id, fingerprint: self.fingerprint() };
        // A record with a suffix is not cached, so that the next sale tries for the name again.
        if client.name == self.name || self.is_anonymous {
            self.api().remember(&cache_key(&self.code), &json!(client).to_string());
        }
        Ok(client)
    }

    /// The name with a suffix that `resolve` would give the record now, if it would. Writes nothing.
    pub fn suffixed_name(&self) -> Result<Option<String>> {
        for code in self.codes() {
            let has_record = match self.api().client_by_code(&code)? {
                Some(record) if !self.has_identity_of(&record) => continue,
                Some(record) if record.name == self.name => return Ok(None),
                Some(_) => true,
                None => false,
            };
            let Some(holder) = self.api().client_by_name(&self.name)? else { return Ok(None) };
            let is_own_record = holder.code.as_ref() == Some(&code);
            let would_adopt = !has_record && self.may_adopt(&holder);
            if is_own_record || would_adopt || self.account.may_give_up_name(&holder)? {
                return Ok(None);
            }
            return Ok(Some(name_suffix::with_suffix(&self.name, &code)));
        }
        // Both codes are other clients', so no document would be made.
        Ok(None)
    }

    /// Whether a tax id that InvoiceXpress shows is this buyer's. Both may be empty.
    pub fn has_tax_id(&self, stored: &str) -> bool {
        tax_id::search_key(stored) == tax_id::search_key(self.tax_id.unwrap_or_default())
    }

    /// The second code serves when the first is another client's, or its record can no longer be changed.
    fn codes(&self) -> [String; 2] {
        [self.code.clone(), format!("{}-{}", self.code, &self.fingerprint()[..6])]
    }

    fn find_or_create(&self) -> Result<Record> {
        for code in self.codes() {
            let usable = match self.api().client_by_code(&code)? {
                Some(record) if self.has_identity_of(&record) => self.update(record)?,
                Some(_) => None,
                None => self.create(&code)?,
            };
            if let Some(record) = usable {
                return Ok(record);
            }
        }
        Err(failure::refused(format!("the client with the code {} is not this buyer", self.code)))
    }

    /// `None` when the buyer has a record under their name already, and it cannot be updated.
    fn create(&self, code: &str) -> Result<Option<Record>> {
        let refusal = match self.create_named(&self.name, code) {
            Ok(record) => return Ok(Some(record)),
            Err(failure) if failure.cause == Cause::Refused => failure,
            Err(failure) => return Err(failure),
        };
        let suffixed = name_suffix::with_suffix(&self.name, code);

        let Some(holder) = self.api().client_by_name(&self.name)? else {
            // The name can be taken by one that differs in case or accents, which the search may not find.
            if errors::says_taken(&refusal) {
                return self.create_named(&suffixed, code).map(Some);
            }
            return Err(refusal);
        };
        // The look-up by code was wrong.
        if holder.code.as_deref() == Some(code) && self.has_identity_of(&holder) {
            return self.update(holder);
        }
        if self.may_adopt(&holder) {
            return if self.is_anonymous { Ok(Some(holder)) } else { self.update(holder) };
        }

        let is_name_free = self.account.free_name_of(&holder)?;
        let name = if is_name_free { &self.name } else { &suffixed };
        self.create_named(name, code).map(Some)
    }

    fn create_named(&self, name: &str, code: &str) -> Result<Record> {
        let mut fields = self.fields(name, Some(code));
        fields.insert("fiscal_id".to_owned(), json!(self.tax_id));
        self.api().create_client(fields)
    }

    /// `None` when InvoiceXpress refuses the change. The tax id is never changed.
    fn update(&self, record: Record) -> Result<Option<Record>> {
        let has_details = self.details.iter().all(|(field, value)| record.text(field) == *value);
        for name in self.names_to_try(&record)? {
            if has_details && record.name == name {
                return Ok(Some(record));
            }
            let mut fields = self.fields(&name, record.code.as_deref());
            fields.insert("fiscal_id".to_owned(), record.fields["fiscal_id"].clone());
            match self.api().update_client(record.id, fields) {
                Ok(updated) => return Ok(Some(updated)),
                Err(failure) if failure.cause == Cause::Refused => {}
                Err(failure) => return Err(failure),
            }
        }
        Ok(None)
    }

    /// The names that the buyer's own record may get, best first. Frees the plain name if it can.
    fn names_to_try(&self, record: &Record) -> Result<Vec<String>> {
        if record.name == self.name {
            return Ok(vec![self.name.clone()]);
        }
        let suffixed = name_suffix::with_suffix(&self.name, record.code.as_deref().unwrap_or_default());
        if let Some(holder) = self.api().client_by_name(&self.name)?
            && holder.id != record.id
            && !self.account.free_name_of(&holder)?
        {
            return Ok(vec![suffixed]);
        }
        Ok(vec![self.name.clone(), suffixed])
    }

    /// Whether a record of the buyer's name, under another code, can serve as theirs. A name alone is no proof.
    fn may_adopt(&self, namesake: &Record) -> bool {
        if !self.has_identity_of(namesake) {
            return false;
        }
        self.tax_id.is_some() || (self.is_anonymous && !namesake.has_address())
    }

    /// The same tax id, or lack of one, in the same country.
    fn has_identity_of(&self, record: &Record) -> bool {
        let stored_country = net::text(&record.fields["country"]);
        let stored_country = stored_country.as_deref().unwrap_or(DEFAULT_COUNTRY);
        self.has_tax_id(&record.tax_id) && stored_country == self.country_name().unwrap_or(DEFAULT_COUNTRY)
    }

    fn country_name(&self) -> Option<&'static str> {
        self.country.and_then(countries::name)
    }

    fn fields(&self, name: &str, code: Option<&str>) -> Map<String, Value> {
        let mut fields = Map::new();
        fields.insert("name".to_owned(), json!(name));
        fields.insert("code".to_owned(), json!(code));
        fields.insert("country".to_owned(), json!(self.country_name()));
        for (field, value) in &self.details {
            fields.insert((*field).to_owned(), json!(value));
        }
        fields
    }

    /// Part of the second code, so it must not change between versions.
    fn fingerprint(&self) -> String {
        let fields = Value::Object(self.fields(&self.name, Some(&self.code)));
        reply::digest(&[&fields.to_string()])
    }

    fn api(&self) -> &Api {
        &self.account.api
    }
}

/// Drops the cached record of the buyer with this code.
pub fn forget(api: &Api, code: &str) {
    api.remember(&cache_key(code), "");
}

fn cache_key(code: &str) -> String {
    format!("client {code}")
}

/// Whether `code_of` gives codes of this form to a named buyer without a tax id. People's own codes do not have it.
pub fn is_consumer_code(code: &str) -> bool {
    let identity = code.split('-').next().unwrap_or_default();
    let is_digest = identity.len() == reply::DIGEST_LENGTH && identity.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_digest || identity.starts_with("cus_")
}

/// The country is part of the code, so a record's country never changes: a draft may be exempt because of it.
fn code_of(party: &Party, name: &str, address: &[String; 3]) -> String {
    let identity = identity_of(party, name, address);
    let implied_country = match &party.tax_id {
        Some(tax_id) if tax_id::is_eu(&tax_id.country) => &tax_id.country,
        _ => "PT",
    };
    match &party.address.country {
        Some(country) if country != implied_country => format!("{identity}-{country}"),
        _ => identity,
    }
}

fn identity_of(party: &Party, name: &str, address: &[String; 3]) -> String {
    if is_anonymous(party) {
        return ANONYMOUS_CODE.to_owned();
    }
    if let Some(tax_id) = &party.tax_id {
        return tax_id.number.clone();
    }
    if let Some(customer) = &party.customer {
        return customer.clone();
    }
    if let Some(email) = &party.email {
        return reply::digest(&[email]);
    }
    reply::digest(&[name, &address.join("\n")])
}

fn is_anonymous(party: &Party) -> bool {
    party.name.is_none() && party.address.street.is_none() && party.tax_id.is_none()
}

/// The values of `ADDRESS_FIELDS`. A country that InvoiceXpress has no name for goes after the street.
fn address_of(party: &Party) -> [String; 3] {
    let (mut street, postcode) = printed::street_and_postcode(&party.address);
    if let Some(country) = &party.address.country
        && countries::name(country).is_none()
    {
        street = match street {
            Some(street) => Some(format!("{street}, {country}")),
            None => Some(country.clone()),
        };
    }
    [street, postcode, party.address.city.clone()].map(Option::unwrap_or_default)
}

fn details_of(party: &Party, address: [String; 3]) -> Vec<(&'static str, String)> {
    let mut details = Vec::new();
    if is_anonymous(party) {
        return details;
    }
    // A sale without an address leaves a company's stored one. It clears a consumer's, which could be someone else's.
    let has_address = address.iter().any(|part| !part.is_empty());
    if has_address || party.tax_id.is_none() {
        details.extend(ADDRESS_FIELDS.into_iter().zip(address));
    }
    if let Some(email) = &party.email
        && email.is_ascii()
    {
        details.push(("email", email.clone()));
    }
    details
}

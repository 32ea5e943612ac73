//! InvoiceXpress's client records, and the calls that read and write them.

use serde_json::{Map, Value, json};

use super::api::Api;
use crate::fiscal::tax_id;
use crate::net;
use crate::provider::{Result, failure, reply};

pub const ADDRESS_FIELDS: [&str; 3] = ["address", "postal_code", "city"];
/// The fields that we ever write, besides the address.
const IDENTITY_FIELDS: [&str; 5] = ["name", "code", "fiscal_id", "country", "email"];

pub struct Record {
    pub id: u64,
    pub name: String,
    pub code: Option<String>,
    /// As stored. Empty for a consumidor final.
    pub tax_id: String,
    /// The whole reply.
    pub fields: Value,
}

impl Record {
    fn parse(mut body: Value) -> Result<Self> {
        let fields = body.get_mut("client").map(Value::take).unwrap_or_default();
        Ok(Self {
            id: id_of(&fields).ok_or_else(|| failure::unreadable("client"))?,
            name: net::text(&fields["name"]).unwrap_or_default(),
            code: reply::id(&fields["code"]),
            tax_id: tax_id_of(&fields),
            fields,
        })
    }

    /// Empty when the field is absent.
    pub fn text(&self, field: &str) -> String {
        net::text(&self.fields[field]).unwrap_or_default()
    }

    pub fn has_address(&self) -> bool {
        ADDRESS_FIELDS.iter().any(|field| !self.text(field).is_empty())
    }
}

impl Api {
    pub fn client_by_id(&self, id: u64) -> Result<Option<Record>> {
        self.find_client(&path(id), &[])
    }

    pub fn client_by_code(&self, code: &str) -> Result<Option<Record>> {
        self.find_client("/clients/find-by-code.json", &[("client_code", code)])
    }

    pub fn client_by_name(&self, name: &str) -> Result<Option<Record>> {
        self.find_client("/clients/find-by-name.json", &[("client_name", name)])
    }

    pub fn create_client(&self, mut fields: Map<String, Value>) -> Result<Record> {
        fields.retain(|_, value| !value.is_null() && value != "");
        let body = self.write("POST", "/clients.json", &json!({ "client": fields }))?;
        Record::parse(body)
    }

    /// Gives the record as it is stored afterwards. An empty text clears its field.
    pub fn update_client(&self, id: u64, fields: Map<String, Value>) -> Result<Record> {
        self.put_client(id, fields)?;
        Record::parse(self.get(&path(id), &[])?)
    }

    /// Sends the other fields back as they are, in case an update clears those that it leaves out.
    pub fn rename_client(&self, record: &Record, name: &str) -> Result<()> {
        let mut fields = Map::new();
        for field in IDENTITY_FIELDS.into_iter().chain(ADDRESS_FIELDS) {
            fields.insert(field.to_owned(), record.fields[field].clone());
        }
        fields.insert("name".to_owned(), json!(name));
        self.put_client(record.id, fields)
    }

    fn put_client(&self, id: u64, mut fields: Map<String, Value>) -> Result<()> {
        fields.retain(|_, value| !value.is_null());
        self.write("PUT", &path(id), &json!({ "client": fields }))?;
        Ok(())
    }

    fn find_client(&self, path: &str, query: &[(&str, &str)]) -> Result<Option<Record>> {
        let body = reply::found(self.get(path, query))?;
        body.map(Record::parse).transpose()
    }
}

/// The id is a string in a client's own reply, and a number inside a document.
pub fn id_of(client: &Value) -> Option<u64> {
    reply::id(&client["id"])?.parse().ok()
}

/// Empty for a consumidor final, whether the record has no tax id or has 999999990.
pub fn tax_id_of(client: &Value) -> String {
    let stored = reply::id(&client["fiscal_id"]);
    stored.filter(|id| !tax_id::search_key(id).is_empty()).unwrap_or_default()
}

fn path(id: u64) -> String {
    format!("/clients/{id}.json")
}

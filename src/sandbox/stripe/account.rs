//! One Stripe account's objects, indexes and events.
//!
//! A stored field whose name starts with `+` is shown only when expanded.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::API_VERSION;
use super::spec::{LineSpec, SaleSpec};
use crate::sandbox::wire::{Reply, merge};

const MAX_EMBEDDED_ENTRIES: usize = 10;

/// The lists that can be narrowed by another object's id: object, parameter and field.
pub const FILTERS: [(&str, &str, &str); 15] = [
    ("invoice_payment", "invoice", "/invoice"),
    ("invoice_payment", "payment[payment_intent]", "/payment/payment_intent"),
    ("invoice", "subscription", "/parent/subscription_details/subscription"),
    ("invoice", "customer", "/customer"),
    ("checkout.session", "payment_intent", "/payment_intent"),
    ("checkout.session", "subscription", "/subscription"),
    ("charge", "payment_intent", "/payment_intent"),
    ("refund", "payment_intent", "/payment_intent"),
    ("refund", "charge", "/charge"),
    ("dispute", "payment_intent", "/payment_intent"),
    ("dispute", "charge", "/charge"),
    ("credit_note", "invoice", "/invoice"),
    ("subscription", "customer", "/customer"),
    ("balance_transaction", "payout", "/+payout"),
    ("balance_transaction", "source", "/source"),
];

#[derive(Clone, Debug)]
pub struct Event {
    pub id: String,
    /// Such as `invoice.paid`.
    pub kind: String,
    /// What a delivery carries.
    pub body: String,
}

/// Creation time, then order of creation.
pub type Position = (i64, u64);

#[derive(Default, Serialize, Deserialize)]
pub struct Account {
    pub id: String,
    pub name: String,
    pub live: bool,
    pub connected: bool,
    pub api_key: String,
    /// The time of whatever is being done, in Unix seconds.
    pub now: i64,
    pub balance: i64,
    pub unsettled: Vec<String>,
    /// Each event's id and type.
    pub events: Vec<(String, String)>,
    pub events_taken: usize,
    pub plans: HashMap<String, Plan>,
    /// By name and e-mail address.
    pub customers: HashMap<String, String>,
    /// By idempotency key: what was asked, and the reply.
    #[serde(skip)]
    pub replays: HashMap<String, (String, Reply)>,
    number: usize,
    counter: u64,
    /// Kept as text, which takes far less memory than parsed JSON.
    objects: HashMap<String, (Position, Box<str>)>,
    #[serde(skip)]
    lists: HashMap<String, BTreeMap<Position, String>>,
}

pub fn list(data: Vec<Value>) -> Value {
    let mut list = json!({"object": "list", "has_more": false});
    list["data"] = data.into();
    list
}

/// A string field of an object made here, or nothing.
pub fn as_str(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn as_int(value: &Value) -> i64 {
    value.as_i64().unwrap_or_default()
}

/// Drops what was not expanded, and cuts embedded lists short.
pub fn trim(value: &mut Value) {
    match value {
        Value::Array(entries) => entries.iter_mut().for_each(trim),
        Value::Object(fields) => {
            fields.retain(|name, _| !name.starts_with('+'));
            if let Some(Value::Array(data)) =
                fields.get_mut("data").filter(|data| data.get(MAX_EMBEDDED_ENTRIES).is_some())
            {
                data.truncate(MAX_EMBEDDED_ENTRIES);
                fields.insert("has_more".into(), true.into());
            }
            fields.values_mut().for_each(trim);
        }
        _ => {}
    }
}

impl Account {
    pub fn new(number: usize, name: &str, live: bool, connected: bool) -> Self {
        let id = format!("acct_{number}{}", name.replace(|letter: char| !letter.is_ascii_alphanumeric(), ""));
        Self { id, name: name.into(), live, connected, number, ..Self::default() }
    }

    pub fn next_id(&mut self, prefix: &str) -> String {
        self.counter += 1;
        format!("{prefix}_{}Sim{:07}", self.number, self.counter)
    }

    pub fn has(&self, id: &str) -> bool {
        self.objects.contains_key(id)
    }

    /// The object, or null.
    pub fn get(&self, id: &str) -> Value {
        self.objects.get(id).map_or(Value::Null, |(_, text)| serde_json::from_str(text).expect("stored JSON parses"))
    }

    pub fn position(&self, id: &str) -> Option<Position> {
        self.objects.get(id).map(|(position, _)| *position)
    }

    /// Stores a new object under `id`, created now.
    pub fn put(&mut self, id: &str, object: &str, mut fields: Value) {
        merge(&mut fields, json!({"id": id, "object": object, "created": self.now, "livemode": self.live}));
        self.counter += 1;
        self.store((self.now, self.counter), &fields);
    }

    pub fn create(&mut self, prefix: &str, object: &str, fields: Value) -> String {
        let id = self.next_id(prefix);
        self.put(&id, object, fields);
        id
    }

    pub fn update(&mut self, id: &str, fields: Value) {
        let mut object = self.get(id);
        merge(&mut object, fields);
        self.store(self.position(id).expect("the account has this object"), &object);
    }

    pub fn remove(&mut self, id: &str, object: &str) {
        if let (Some((position, _)), Some(list)) = (self.objects.remove(id), self.lists.get_mut(object)) {
            list.remove(&position);
        }
    }

    /// Lists the objects of an account that was loaded.
    pub fn rebuild_lists(&mut self) {
        for (position, text) in std::mem::take(&mut self.objects).into_values() {
            self.store(position, &serde_json::from_str(&text).expect("stored JSON parses"));
        }
    }

    fn store(&mut self, position: Position, value: &Value) {
        let id = as_str(&value["id"]);
        let object = as_str(&value["object"]);
        let narrowed = FILTERS.iter().filter(|(listed, ..)| *listed == object).filter_map(|(_, parameter, field)| {
            Some(format!("{object} {parameter} {}", value.pointer(field)?.as_str()?))
        });
        for key in narrowed.chain([object.to_owned()]) {
            self.lists.entry(key).or_default().insert(position, id.to_owned());
        }
        self.objects
            .insert(id.to_owned(), (position, serde_json::to_string(value).expect("JSON serialises").as_str().into()));
    }

    /// Objects of one type from `from` up to but not including `before`, newest first.
    pub fn newest(&self, key: &str, from: Position, before: Position) -> impl Iterator<Item = Value> + use<'_> {
        let ids = self.lists.get(key).into_iter().flat_map(move |list| list.range(from..before.max(from)).rev());
        ids.map(|(_, id)| self.get(id))
    }

    /// The objects that one of the `FILTERS` finds, newest first.
    pub fn linked(&self, object: &str, parameter: &str, id: &str) -> Vec<Value> {
        self.newest(&format!("{object} {parameter} {id}"), (0, 0), (i64::MAX, 0)).collect()
    }

    /// Records an event about the object as it is now.
    pub fn record(&mut self, kind: &str, id: &str) {
        let mut object = self.get(id);
        trim(&mut object);
        let mut event = json!({"type": kind, "api_version": API_VERSION, "pending_webhooks": 1,
            "request": {"id": null, "idempotency_key": null}});
        event["data"]["object"] = object;
        if self.connected {
            event["account"] = json!(self.id);
        }
        let id = self.create("evt", "event", event);
        self.events.push((id, kind.to_owned()));
    }

    pub fn events_from(&self, first: usize) -> Vec<Event> {
        let event = |(id, kind): &(String, String)| Event {
            id: id.clone(),
            kind: kind.clone(),
            body: self.objects[id].1.to_string(),
        };
        self.events[first..].iter().map(event).collect()
    }
}

/// What a subscription bills: each line of `spec` is one of its items.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub spec: SaleSpec,
    pub period: (i64, i64),
    /// Prorations waiting for the next invoice.
    pub pending: Vec<LineSpec>,
}

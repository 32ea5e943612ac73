//! Stripe's `/v1` routes for one account: reads, lists, expansion and idempotent writes.

use serde_json::{Value, json};

use super::account::{Account, FILTERS, as_int, as_str, list, trim};
use super::error;
use crate::sandbox::wire::{Answer, Reply, Request};

const MAX_EVENT_AGE_SECONDS: i64 = 30 * 24 * 3600;
const MAX_EXPANSION_DEPTH: usize = 4;
const RESOURCES: &str = "payment_intents invoices invoice_payments charges refunds disputes credit_notes customers \
    tax_rates prices products subscriptions payouts events balance_transactions webhook_endpoints";
const LIST_PARAMETERS: [&str; 11] = [
    "limit",
    "starting_after",
    "expand",
    "created",
    "status",
    "type",
    "types",
    "payment",
    "active",
    "currency",
    "delivery_success",
];

pub(super) fn unrecognised() -> Reply {
    error(404, "url_invalid", "Unrecognized request URL.")
}

fn missing(object: &str, id: &str) -> Reply {
    error(404, "resource_missing", &format!("No such {object}: '{id}'"))
}

pub(super) fn bad_request(message: &str) -> Reply {
    error(400, "parameter_invalid", message)
}

fn page(entries: impl Iterator<Item = Value>, request: &Request) -> Answer<Value> {
    let limit = request.number("limit").unwrap_or(10);
    if !(1..=100).contains(&limit) {
        return Err(bad_request("Invalid limit: must be between 1 and 100."));
    }
    let mut data: Vec<_> = entries.take(limit + 1).collect();
    let has_more = data.len() > limit;
    data.truncate(limit);
    let mut page = list(data);
    page["has_more"] = has_more.into();
    Ok(page)
}

impl Account {
    pub(super) fn route(&mut self, path: &[&str], request: &Request) -> Answer {
        let key = if request.method == "POST" { request.header("idempotency-key") } else { None };
        let asked = format!("{} {:?}", request.path, request.query);
        if let Some((first, reply)) = key.and_then(|key| self.replays.get(key)) {
            if *first != asked {
                return Err(error(400, "idempotency_error", "This key was first used with other parameters."));
            }
            return Ok(reply.clone().with_header("idempotent-replayed", true));
        }
        let expansions: Vec<Vec<_>> = request.params("expand").iter().map(|path| path.split('.').collect()).collect();
        if expansions.iter().any(|path| path.len() > MAX_EXPANSION_DEPTH) {
            return Err(bad_request("You cannot expand more than 4 levels of a property."));
        }
        let mut body = if request.method == "GET" { self.read(path, request)? } else { self.write(path, request)? };
        for path in &expansions {
            self.expand(&mut body, path);
        }
        trim(if body["object"] == "list" { &mut body["data"] } else { &mut body });
        let reply = Reply::json(200, &body).with_header("request-id", "req_Sim");
        if let Some(key) = key {
            self.replays.insert(key.to_owned(), (asked, reply.clone()));
        }
        Ok(reply)
    }

    fn read(&self, path: &[&str], request: &Request) -> Answer<Value> {
        let (object, rest) = match path {
            ["account"] => {
                return Ok(json!({"id": self.id, "object": "account", "country": "PT", "default_currency": "eur",
                    "business_profile": {"name": self.name}, "settings": {"dashboard": {"display_name": self.name}}}));
            }
            ["balance"] => {
                let funds = |amount| json!([{"amount": amount, "currency": "eur"}]);
                return Ok(
                    json!({"object": "balance", "livemode": self.live, "available": funds(self.balance), "pending": funds(0)}),
                );
            }
            ["tax", "associations", "find"] => {
                let id = request.param("payment_intent").unwrap_or_default();
                let calculation = self.get(id).pointer("/hooks/inputs/tax/calculation").cloned();
                let calculation = calculation.ok_or_else(|| missing("tax association", id))?;
                return Ok(json!({"object": "tax.association", "payment_intent": id, "calculation": calculation}));
            }
            ["tax", "calculations", rest @ ..] => ("tax.calculation", rest),
            ["checkout", "sessions", rest @ ..] => ("checkout.session", rest),
            [resource, rest @ ..] if RESOURCES.split(' ').any(|known| known == *resource) => {
                (resource.trim_end_matches('s'), rest)
            }
            _ => return Err(unrecognised()),
        };
        match rest {
            [] => self.list(object, request),
            [id] => self.retrieve(object, id),
            [id, field @ ("lines" | "line_items")] => {
                let mut owner = self.retrieve(object, id)?;
                self.expand(&mut owner, &[field]);
                let Value::Array(lines) = owner[*field]["data"].take() else { return Err(unrecognised()) };
                let after =
                    request.param("starting_after").and_then(|id| lines.iter().position(|line| line["id"] == id));
                page(lines.into_iter().skip(after.map_or(0, |at| at + 1)), request)
            }
            _ => Err(unrecognised()),
        }
    }

    pub(super) fn retrieve(&self, object: &str, id: &str) -> Answer<Value> {
        let found = self.get(id);
        if found["object"] != object {
            return Err(missing(object, id));
        }
        Ok(found)
    }

    fn list(&self, object: &str, request: &Request) -> Answer<Value> {
        let mut key = object.to_owned();
        for (name, value) in &request.query {
            if FILTERS.iter().any(|(listed, parameter, _)| *listed == object && parameter == name) {
                key = format!("{object} {name} {value}");
            } else if !LIST_PARAMETERS.contains(&name.split('[').next().unwrap_or_default()) {
                return Err(error(400, "parameter_unknown", &format!("Received unknown parameter: {name}")));
            }
        }
        let time = |name| request.param(name).and_then(|time| time.parse::<i64>().ok());
        let oldest = if object == "event" { self.now - MAX_EVENT_AGE_SECONDS } else { 0 };
        let from = time("created[gte]").or(time("created[gt]").map(|time| time + 1)).unwrap_or(0).max(oldest);
        let mut before = (time("created[lt]").or(time("created[lte]").map(|time| time + 1)).unwrap_or(i64::MAX), 0);
        if let Some(id) = request.param("starting_after") {
            before = before.min(self.position(id).ok_or_else(|| bad_request(&format!("No such {object}: '{id}'")))?);
        }
        let types: Vec<_> = request.params("types").into_iter().chain(request.param("type")).collect();
        if types.len() > 20 {
            return Err(bad_request("You may specify at most 20 types."));
        }
        let wanted = |entry: &Value| {
            let has_status = match request.param("status") {
                None => object != "subscription" || entry["status"] != "canceled",
                Some(status) => status == "all" || entry["status"] == status,
            };
            has_status && (types.is_empty() || types.contains(&as_str(&entry["type"])))
        };
        page(self.newest(&key, (from, 0), before).filter(wanted), request)
    }

    fn expand(&self, value: &mut Value, path: &[&str]) {
        let Some((field, rest)) = path.split_first() else { return };
        if let Value::Array(entries) = value {
            for entry in entries {
                self.expand(entry, path);
            }
            return;
        }
        let included = match (as_str(&value["object"]), *field) {
            ("invoice", "payments") => Some(list(self.linked("invoice_payment", "invoice", as_str(&value["id"])))),
            ("charge", "refunds") => Some(list(self.linked("refund", "charge", as_str(&value["id"])))),
            _ => value.as_object_mut().and_then(|fields| fields.remove(&format!("+{field}"))),
        };
        if let Some(included) = included {
            value[*field] = included;
        }
        if let Some(inner) = value.get_mut(*field) {
            // A line names its tax rate by id only.
            if self.has(as_str(inner)) && *field != "tax_rate" {
                *inner = self.get(as_str(inner));
            }
            self.expand(inner, rest);
        }
    }

    fn write(&mut self, path: &[&str], request: &Request) -> Answer<Value> {
        match (request.method.as_str(), path) {
            ("POST", ["subscriptions", id]) => self.update_subscription(id, request),
            ("POST", ["subscriptions", id, "resume"]) => self.resume_subscription(id),
            ("DELETE", ["subscriptions", id]) => {
                self.check_not_cancelled(id)?;
                self.cancel_subscription(id);
                Ok(self.get(id))
            }
            ("POST", ["webhook_endpoints"]) => {
                let url = request.param("url");
                let events = request.params("enabled_events");
                if url.is_none() || events.is_empty() {
                    return Err(bad_request("Missing required param: url or enabled_events."));
                }
                let fields = json!({"url": url, "enabled_events": events, "status": "enabled",
                    "api_version": request.param("api_version"), "description": request.param("description")});
                let id = self.create("we", "webhook_endpoint", fields);
                let mut endpoint = self.get(&id);
                endpoint["secret"] = self.webhook_secret().into();
                Ok(endpoint)
            }
            ("POST", ["webhook_endpoints", id]) => {
                self.retrieve("webhook_endpoint", id)?;
                self.update(id, json!({"enabled_events": request.params("enabled_events")}));
                Ok(self.get(id))
            }
            ("DELETE", ["webhook_endpoints", id]) => {
                let created = as_int(&self.retrieve("webhook_endpoint", id)?["created"]);
                self.remove(id, "webhook_endpoint");
                Ok(json!({"id": id, "object": "webhook_endpoint", "created": created, "deleted": true}))
            }
            _ => Err(unrecognised()),
        }
    }

    pub(super) fn webhook_secret(&self) -> String {
        if self.connected { super::PLATFORM_SECRET.into() } else { self.id.replace("acct_", "whsec_") }
    }
}

//! TOConline's small lists: the company, series, taxes, exemption reasons, items and customers.

use serde_json::{Value, json};

use super::{TocOnline, bad_request, data, error, invalid, not_found};
use crate::sandbox::held::HeldCustomer;
use crate::sandbox::ledger::{EXEMPTIONS, FINAL_CONSUMER, Sequence, TAXES, is_valid_nif, tax_id};
use crate::sandbox::wire::{Answer, Request, text};

const FIRST_ITEM_ID: usize = 56;
/// A reason's id is not its code's number.
const FIRST_EXEMPTION_ID: usize = 61;

pub(super) fn resource(kind: &str, id: impl ToString, attributes: Value) -> Value {
    let mut resource = json!({"type": kind, "id": id.to_string()});
    resource["attributes"] = attributes;
    resource
}

/// Every account starts with one product of its own.
pub(super) fn first_items() -> Vec<Value> {
    let attributes = json!({"type": "Product", "item_code": "SAPATO", "item_description": "Sapatos de couro"});
    vec![resource("products", FIRST_ITEM_ID, attributes)]
}

pub(super) fn exemptions() -> impl Iterator<Item = (usize, &'static str)> {
    (FIRST_EXEMPTION_ID..).zip(EXEMPTIONS.split(' '))
}

/// The `filter[name]=value` parameters.
pub(super) fn filters(request: &Request) -> impl Iterator<Item = (&str, &str)> {
    request
        .query
        .iter()
        .filter_map(|(key, value)| Some((key.strip_prefix("filter[")?.strip_suffix(']')?, value.as_str())))
}

pub(super) fn page<T>(rows: Vec<T>, request: &Request) -> Vec<T> {
    let size = request.number("page[size]").unwrap_or(1000);
    let number = request.number("page[number]").unwrap_or(1);
    rows.into_iter().skip(size.saturating_mul(number.saturating_sub(1))).take(size).collect()
}

fn series(sequence: &Sequence) -> Value {
    let attributes = json!({"document_type": sequence.kind.to_string(), "prefix": sequence.name, "number": sequence.issued,
        "active": true, "is_default": sequence.name == "OUTRA", "at_type": "normal", "oss_country_id": null,
        "at_status": if sequence.registered { "active" } else { "uncommunicated" }, "vat_included_prices": false,
        "atcud_prefix": sequence.registered.then(|| format!("JX7K{}", sequence.id)), "cashed_vat": false});
    resource("commercial_document_series", sequence.id, attributes)
}

/// Greece is `GR` as a country and `EL` as a tax region.
pub(super) fn tax_region(region: &str) -> &str {
    if region == "GR" { "EL" } else { region }
}

fn taxes() -> Vec<Value> {
    let row = |id, (region, rate, band): (&str, i64, &str), expired: Option<&str>| {
        let attributes = json!({"tax_country_region": tax_region(region), "tax_code": band, "description": format!("{band} {rate}%"),
            "tax_percentage": rate.to_string(), "tax_expiration_date": expired});
        resource("taxes", id, attributes)
    };
    let current = TAXES.into_iter().enumerate().map(|(at, tax)| row(tax_id(at), tax, None));
    current.chain([row(tax_id(TAXES.len()), ("PT", 21, "NOR"), Some("2010-12-31"))]).collect()
}

fn customer(customer: &HeldCustomer) -> Value {
    let attributes = json!({"tax_registration_number": customer.tax_id.as_deref().unwrap_or(FINAL_CONSUMER),
        "business_name": customer.name, "country_iso_alpha_2": customer.country});
    resource("customers", &customer.id, attributes)
}

/// A buyer from a name, a tax id and a country, which is Portugal unless given.
pub(super) fn buyer(name: &Value, tax_id: &Value, country: &Value) -> Answer<HeldCustomer> {
    let tax_id = text(tax_id).filter(|id| id != FINAL_CONSUMER);
    let country = text(country).unwrap_or("PT".into());
    if let Some(nif) = tax_id.as_ref().filter(|nif| country.starts_with("PT") && !is_valid_nif(nif)) {
        return Err(invalid(&format!("O NIF português {nif} não é válido.")));
    }
    let name = text(name).or(tax_id.is_none().then(|| "Consumidor final".into()));
    let name = name.ok_or_else(|| error(400, "23502", "O nome do cliente é obrigatório."))?;
    Ok(HeldCustomer { name, tax_id, country: Some(country), ..Default::default() })
}

impl TocOnline {
    pub(super) fn catalog(&self, path: &[&str], request: &Request) -> Answer {
        let mut rows = match path[..path.len().min(1)] {
            ["current_company"] => {
                let id =
                    self.ledger.account.bytes().fold(0u32, |id, byte| id.wrapping_mul(31).wrapping_add(byte.into()));
                let name = format!("{} (simulada)", self.ledger.account);
                let nif = &self.ledger.quirks.owner_nif;
                let attributes = json!({"business_name": name, "tax_registration_number": nif});
                return data(resource("current_company", id, attributes));
            }
            ["commercial_document_series"] => self.ledger.sequences.iter().map(series).collect(),
            ["taxes"] => taxes(),
            ["tax_exemption_reasons"] => exemptions()
                .map(|(id, code)| resource(path[0], id, json!({"code": code, "document_text": code})))
                .collect(),
            [list @ ("services" | "products")] => {
                self.items.iter().filter(|item| item["type"] == list).cloned().collect()
            }
            ["customers"] => {
                match request.param("filter[tax_registration_number]").filter(|id| *id != FINAL_CONSUMER) {
                    Some(id) => {
                        Vec::from_iter(self.customer_by_tax_id.get(id).map(|at| customer(&self.ledger.customers[*at])))
                    }
                    None => self.ledger.customers.iter().map(customer).collect(),
                }
            }
            _ => return Err(not_found()),
        };
        if let Some(id) = path.get(1) {
            return data(rows.into_iter().find(|row| row["id"] == *id).ok_or_else(not_found)?);
        }
        for (name, wanted) in filters(request) {
            if rows.first().is_some_and(|row| row["attributes"].get(name).is_none()) {
                return Err(bad_request());
            }
            let plain =
                |value: &Value| value.as_bool().map(|flag| flag.to_string()).or(text(value)).unwrap_or_default();
            rows.retain(|row| plain(&row["attributes"][name]) == wanted);
        }
        data(page(rows, request))
    }

    pub(super) fn add_to_catalog(&mut self, kind: &str, fields: &Value) -> Answer {
        match kind {
            "services" | "products" => {
                let item_type = if kind == "products" { "Product" } else { "Service" };
                if fields["type"] != item_type {
                    return Err(error(400, "23502", "O tipo do artigo é obrigatório."));
                }
                if self.items.iter().any(|item| item["attributes"]["item_code"] == fields["item_code"]) {
                    return Err(error(400, "23505", "O código já existe na tabela."));
                }
                let item = resource(kind, FIRST_ITEM_ID + self.items.len(), fields.clone());
                self.items.push(item.clone());
                data(vec![item])
            }
            "customers" => {
                let buyer = buyer(
                    &fields["business_name"],
                    &fields["tax_registration_number"],
                    &fields["country_iso_alpha_2"],
                )?;
                if buyer.tax_id.as_ref().is_some_and(|id| self.customer_by_tax_id.contains_key(id)) {
                    return Err(error(403, "JA002", "Já existe o cliente."));
                }
                let at = self.customer_record(&buyer);
                data(customer(&self.ledger.customers[at]))
            }
            _ => Err(not_found()),
        }
    }

    /// The code of the item of the line's `item_type` that its `item_id` or `item_code` names.
    pub(super) fn item_named_by(&self, line: &Value) -> Option<String> {
        let list = if line["item_type"] == "Product" { "products" } else { "services" };
        let item = self.items.iter().filter(|item| item["type"] == list).find(|item| {
            text(&item["id"]) == text(&line["item_id"]) || item["attributes"]["item_code"] == line["item_code"]
        })?;
        text(&item["attributes"]["item_code"])
    }

    /// The record with the buyer's tax id, left as it is, or a new one.
    pub(super) fn customer_record(&mut self, buyer: &HeldCustomer) -> usize {
        match &buyer.tax_id {
            Some(id) => {
                *self.customer_by_tax_id.entry(id.clone()).or_insert_with(|| self.ledger.add_customer(buyer.clone()))
            }
            None => self.ledger.add_customer(buyer.clone()),
        }
    }
}

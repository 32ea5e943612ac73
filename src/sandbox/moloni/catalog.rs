//! Moloni's lists. In each that a company adds to, the first row is the wrong one to take.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::form::{self, Outcome, invalid};
use super::{DEMONSTRATION_COMPANY, Moloni, type_id};
use crate::sandbox::held::HeldType;
use crate::sandbox::ledger::{EXEMPT_TAX, EXEMPTIONS, TAXES, TYPES, tax_id};
use crate::sandbox::wire::{merge, text};

/// A country's id is its place, from 1. There are more than fit a page.
pub const COUNTRIES: &str = "PT ES FR DE IT IE NL BE LU AT GR SE DK FI PL CZ SK SI HR HU RO BG LT LV EE MT CY GB CH NO IS \
    LI AD MC US CA MX BR AR CL CO PE UY AO MZ CV ST GW TL MO CN JP KR IN SG AU NZ ZA MA TR IL AE UA";
pub const SAMPLE_PRODUCT: usize = 1;
const MAX_REFERENCE_CHARS: usize = 30;
/// Each family's key, and the fields that a new row needs.
const TABLES: [(&str, &str, &[&str]); 5] = [
    ("paymentMethods", "payment_method_id", &["name"]),
    ("measurementUnits", "unit_id", &["name", "short_name"]),
    ("productCategories", "category_id", &["name", "parent_id"]),
    ("deductions", "deduction_id", &["name", "value"]),
    ("products", "product_id", &["name", "reference", "type", "price", "has_stock"]),
];

pub fn first_tables() -> HashMap<String, Vec<Value>> {
    let tables = json!({
        "paymentMethods": [{"payment_method_id": 1, "name": "Numerário"}, {"payment_method_id": 2, "name": "Multibanco"}],
        "measurementUnits": [{"unit_id": 1, "name": "Horas"}, {"unit_id": 2, "name": "Unidade"}],
        "productCategories": [{"category_id": 1, "name": "Categoria de exemplo"}],
        "deductions": [{"deduction_id": 1, "name": "IRS 23", "value": 23}],
        "products": [
            {"product_id": SAMPLE_PRODUCT, "reference": "CAMISOLA-STRIPES", "name": "Camisola às riscas", "type": "1"},
            {"product_id": 2, "reference": "SAPATO", "name": "Sapato", "type": "1"},
        ],
    });
    serde_json::from_value(tables).expect("each table is a list")
}

pub fn country(id: &Value) -> Option<&'static str> {
    COUNTRIES.split_whitespace().nth(text(id)?.parse::<usize>().ok()?.checked_sub(1)?)
}

pub fn country_id(code: Option<&str>) -> usize {
    COUNTRIES.split_whitespace().position(|known| Some(known) == code).unwrap_or(0) + 1
}

pub fn tax_row(tax: usize) -> Value {
    let (region, rate, band) = TAXES[tax];
    let zone = if region == "GR" { "EL" } else { region };
    json!({"tax_id": tax_id(tax), "name": format!("IVA {} {rate}", region.trim_start_matches("PT-")), "value": rate, "type": 1, "saft_type": 1,
        "vat_type": band, "fiscal_zone": zone})
}

/// The tax of a line or a product, and its exemption when it has no VAT.
pub fn taxation(fields: &Value) -> Outcome<(usize, Option<String>)> {
    let tax = match form::elements(fields, "taxes")[..] {
        [] => EXEMPT_TAX,
        [sent] => {
            form::amount(sent, "value")?;
            let is_named = |tax: &usize| text(&sent["tax_id"]) == Some(tax_id(*tax).to_string());
            (0..TAXES.len()).find(is_named).ok_or_else(|| invalid("5 tax_id"))?
        }
        _ => return Err(invalid("15 taxes")),
    };
    if tax != EXEMPT_TAX {
        return Ok((tax, None));
    }
    let code = form::required(fields, "exemption_reason")?;
    if !EXEMPTIONS.split_whitespace().any(|known| known == code) {
        return Err(invalid("5 exemption_reason"));
    }
    Ok((tax, Some(code)))
}

impl Moloni {
    pub(super) fn catalog(&mut self, family: &str, method: &str, fields: &Value) -> Option<Outcome> {
        let rows = match (family, method) {
            ("companies", "getAll") => self.companies(),
            ("documentSets", "getAll") => self.sets(),
            ("taxes", "getAll") => {
                let stamp_duty = json!({"tax_id": 1, "name": "Imposto do Selo", "value": 4, "type": 1, "saft_type": 2});
                [stamp_duty].into_iter().chain((0..TAXES.len()).map(tax_row)).collect()
            }
            ("countries", "getAll") => {
                let codes = COUNTRIES.split_whitespace().zip(1..);
                codes.map(|(code, id)| json!({"country_id": id, "iso_3166_1": code.to_lowercase()})).collect()
            }
            ("products", "getByReference") => {
                let wanted = text(&fields["reference"]).unwrap_or_default();
                let matches = |row: &&Value| {
                    let reference = row["reference"].as_str().unwrap_or_default();
                    if fields["exact"] == "1" { reference == wanted } else { reference.contains(&wanted) }
                };
                self.tables[family].iter().filter(matches).cloned().collect()
            }
            (_, "getAll") => form::page(self.tables.get(family)?.iter().cloned(), fields),
            (_, "insert") => {
                let &(_, key, needed) = TABLES.iter().find(|(name, ..)| *name == family)?;
                return Some(self.add_row(family, key, needed, fields));
            }
            _ => return None,
        };
        Some(Ok(Value::Array(rows)))
    }

    fn companies(&self) -> Vec<Value> {
        let mut own = json!({"company_id": self.company_id(), "name": format!("{} Exemplo, Lda", self.ledger.account)});
        own["vat"] = json!(self.ledger.quirks.owner_nif);
        vec![
            json!({"company_id": DEMONSTRATION_COMPANY, "name": "Empresa de Demonstração", "vat": "999999990"}),
            json!({"company_id": 3999, "name": "Outra Empresa Inventada, Lda", "vat": "599999985"}),
            own,
        ]
    }

    /// One id serves every type: here, that of the series' FT.
    pub(super) fn set_id(&self, name: &str) -> usize {
        self.ledger.sequence_named(name, HeldType::FT).expect("the series exists").id
    }

    pub(super) fn set_named_by(&self, fields: &Value) -> Outcome<String> {
        let sequence = self.ledger.sequence_with_id(&form::required(fields, "document_set_id")?, HeldType::FT);
        Ok(sequence.ok_or_else(|| invalid("5 document_set_id"))?.name.clone())
    }

    fn sets(&self) -> Vec<Value> {
        let mut sets = Vec::new();
        for set in self.ledger.sequences.iter().filter(|sequence| sequence.kind == HeldType::FT) {
            let registration = |kind| {
                json!({"document_type_id": type_id(kind), "document_set_at_code": "AAAA0000", "document_set_state": 0,
                    "end_num": null})
            };
            let codes = if set.registered { TYPES.map(registration).to_vec() } else { Vec::new() };
            sets.push(json!({"document_set_id": set.id, "name": set.name, "document_set_at_codes": codes}));
        }
        sets
    }

    /// The row that `fields` names by the table's own key.
    pub(super) fn row(&self, family: &str, fields: &Value) -> Outcome<&Value> {
        let (_, key, _) = TABLES.iter().find(|(name, ..)| *name == family).expect("the table exists");
        let id = Some(form::required(fields, key)?);
        self.tables[family].iter().find(|row| text(&row[key]) == id).ok_or_else(|| invalid(format!("5 {key}")))
    }

    fn add_row(&mut self, family: &str, key: &str, needed: &[&str], fields: &Value) -> Outcome {
        for name in needed {
            form::required(fields, name)?;
        }
        if family == "products" {
            self.check_product(fields)?;
        }
        let table = self.tables.get_mut(family).expect("the table exists");
        let id = table.len() + 1;
        let mut row = fields.clone();
        merge(&mut row, json!({ key: id }));
        table.push(row);
        Ok(json!({"valid": 1, key: id}))
    }

    fn check_product(&self, fields: &Value) -> Outcome<()> {
        self.row("productCategories", fields)?;
        self.row("measurementUnits", fields)?;
        taxation(fields)?;
        if form::required(fields, "reference")?.chars().count() > MAX_REFERENCE_CHARS {
            return Err(invalid("17 reference"));
        }
        if self.tables["products"].iter().any(|row| row["reference"] == fields["reference"]) {
            return Err(invalid("4 reference"));
        }
        Ok(())
    }
}

//! The company's lists at Moloni. A document names everything by id, so the ids are found once and remembered.

use rust_decimal::Decimal;
use serde_json::{Value, json};

use super::settings::DEMONSTRATION_COMPANY;
use super::{Moloni, wire};
use crate::fiscal::withholding::Withheld;
use crate::fiscal::{PaymentMethod, PlanLine, ProviderTax, Series, money, text};
use crate::net;
use crate::provider::account_settings::AccountSettings;
use crate::provider::{Result, failure, reply};

/// An exempt line has no tax at Moloni, so the catalog gets an entry with an id that Moloni never gives.
const EXEMPT_TAX_ID: &str = "0";
const CATEGORY: &str = "Vendas online";
const UNIT: &str = "Unidade";
const GOODS: u8 = 1;
const SERVICE: u8 = 2;

/// Whether remembered ids are trusted. After a refusal they are not, since a person may have deleted the record.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ids {
    Remembered,
    Fresh,
}

pub struct Company {
    pub id: u64,
    /// With its NIF.
    pub name: String,
    pub tax_id: Option<String>,
}

impl Moloni {
    /// Those that the person who granted access can open.
    pub(super) fn companies(&self) -> Result<Vec<Company>> {
        let mut companies = Vec::new();
        for row in self.api.all("companies/getAll", "company_id", &json!({}))? {
            let tax_id = reply::id(&row["vat"]);
            let mut name = net::text(&row["name"]).unwrap_or_default();
            if let Some(tax_id) = &tax_id {
                name = format!("{name} ({tax_id})");
            }
            companies.push(Company { id: wire::id(&row, "company_id")?, name, tax_id });
        }
        companies.retain(|company| company.id != DEMONSTRATION_COMPANY);
        Ok(companies)
    }

    pub(super) fn taxes(&self) -> Result<Vec<ProviderTax>> {
        let rows = self.api.all("taxes/getAll", "tax_id", &json!({}))?;
        let exempt = ProviderTax {
            id: EXEMPT_TAX_ID.to_owned(),
            name: "Isento".to_owned(),
            rate: Decimal::ZERO,
            region: Some("PT".to_owned()),
        };
        Ok(rows.iter().filter_map(wire::tax).chain([exempt]).collect())
    }

    pub(super) fn series(&self) -> Result<Vec<Series>> {
        let rows = self.api.all("documentSets/getAll", "document_set_id", &json!({}))?;
        Ok(rows.iter().flat_map(wire::series).collect())
    }

    pub(super) fn country_id(&self, code: &str) -> Result<u64> {
        self.remembered(&format!("country {code}"), Ids::Remembered, || {
            let rows = self.api.all("countries/getAll", "country_id", &json!({}))?;
            let row = rows.iter().find(|row| reply::region(&row["iso_3166_1"]).as_deref() == Some(code));
            wire::id(row.ok_or_else(|| failure::refused(format!("Moloni has no country {code}")))?, "country_id")
        })
    }

    /// A company's methods are only names. The first is usually cash, so there is no falling back to it.
    pub(super) fn payment_method_id(&self, method: PaymentMethod, ids: Ids) -> Result<u64> {
        let name = method_name(method);
        self.remembered(&format!("payment method {name}"), ids, || {
            self.find_or_add("paymentMethods", "payment_method_id", json!({ "name": name }))
        })
    }

    pub(super) fn deduction_id(&self, withheld: Withheld, ids: Ids) -> Result<u64> {
        let tax = withheld.tax.unwrap_or_default().to_string();
        let name = format!("{tax} {}%", money::with_comma(withheld.rate));
        self.remembered(&format!("deduction {name}"), ids, || {
            let is_wanted = |row: &Value| {
                let names_the_tax = row["name"].as_str().is_some_and(|name| name.to_uppercase().contains(&tax));
                names_the_tax && net::decimal(&row["value"]) == Some(withheld.rate)
            };
            match self.deductions()?.iter().find(|row| is_wanted(row)) {
                Some(row) => wire::id(row, "deduction_id"),
                None => {
                    let fields = json!({ "name": name, "value": withheld.rate.to_string() });
                    self.api.insert("deductions", "deduction_id", fields)
                }
            }
        })
    }

    pub(super) fn deduction_rate(&self, id: u64) -> Result<Option<Decimal>> {
        let rows = self.deductions()?;
        let row = rows.iter().find(|row| wire::id(row, "deduction_id").is_ok_and(|found| found == id));
        Ok(row.and_then(|row| net::decimal(&row["value"])))
    }

    fn deductions(&self) -> Result<Vec<Value>> {
        self.api.all("deductions/getAll", "deduction_id", &json!({}))
    }

    /// Makes the generic product if it is not there. One that the company names has to exist.
    pub(super) fn product_id(&self, line: &PlanLine, ids: Ids) -> Result<u64> {
        let generic = if line.item.is_goods { "STRIPE-BENS" } else { "STRIPE" };
        let reference = line.item.code.as_deref().unwrap_or(generic);
        self.remembered(&format!("product {reference}"), ids, || {
            let filters = json!({ "reference": reference, "exact": 1, "with_invisible": 1 });
            let rows = self.api.all("products/getByReference", "product_id", &filters)?;
            let is_wanted =
                |row: &&Value| reply::id(&row["reference"]).is_some_and(|found| found.eq_ignore_ascii_case(reference));
            match rows.iter().find(is_wanted) {
                Some(row) => wire::id(row, "product_id"),
                None if line.item.code.is_none() => self.add_product(reference, line),
                None => Err(failure::refused(format!("Moloni has no item {reference}"))),
            }
        })
    }

    /// A product must have a tax. It takes its first line's, which no later line inherits.
    fn add_product(&self, reference: &str, line: &PlanLine) -> Result<u64> {
        let category = json!({ "name": CATEGORY, "parent_id": 0 });
        let unit = json!({ "name": UNIT, "short_name": "Uni." });
        let mut fields = taxation(line);
        fields["category_id"] = json!(self.find_or_add("productCategories", "category_id", category)?);
        fields["unit_id"] = json!(self.find_or_add("measurementUnits", "unit_id", unit)?);
        fields["type"] = json!(if line.item.is_goods { GOODS } else { SERVICE });
        fields["name"] = json!("Venda online");
        fields["reference"] = json!(reference);
        fields["price"] = json!(0);
        fields["has_stock"] = json!(0);
        self.api.insert("products", "product_id", fields)
    }

    /// The record with the name in `fields`, whatever its case and accents.
    fn find_or_add(&self, family: &str, key: &str, fields: Value) -> Result<u64> {
        let name_of = |row: &Value| text::plain_words(row["name"].as_str().unwrap_or_default());
        let rows = self.api.all(&format!("{family}/getAll"), key, &json!({ "parent_id": fields["parent_id"] }))?;
        match rows.iter().find(|row| name_of(row) == name_of(&fields)) {
            Some(row) => wire::id(row, key),
            None => self.api.insert(family, key, fields),
        }
    }

    pub(super) fn remembered(&self, what: &str, ids: Ids, find: impl FnOnce() -> Result<u64>) -> Result<u64> {
        let known = self.recall(what).and_then(|id| id.parse().ok());
        if let (Some(id), Ids::Remembered) = (known, ids) {
            return Ok(id);
        }
        let id = find()?;
        if known != Some(id) {
            self.remember(what, &id.to_string());
        }
        Ok(id)
    }

    pub(super) fn recall(&self, what: &str) -> Option<String> {
        self.api.http.deps.cache.recall(&self.cache_name(what))
    }

    pub(super) fn remember(&self, what: &str, value: &str) {
        self.api.http.deps.cache.remember(&self.cache_name(what), value);
    }

    fn cache_name(&self, what: &str) -> String {
        format!("{} {what}", self.api.settings.account_hint())
    }
}

/// The fields that give a line or a product its tax, or its exemption.
pub fn taxation(line: &PlanLine) -> Value {
    let tax = &line.provider_tax;
    if tax.rate.is_zero() {
        return json!({ "exemption_reason": line.exemption });
    }
    json!({ "taxes": [{ "tax_id": tax.id, "value": tax.rate.to_string(), "order": 1, "cumulative": 0 }] })
}

fn method_name(method: PaymentMethod) -> &'static str {
    match method {
        PaymentMethod::CreditCard => "Cartão de crédito",
        PaymentMethod::DebitCard => "Cartão de débito",
        PaymentMethod::Multibanco => "Multibanco",
        PaymentMethod::MbWay => "MB WAY",
        PaymentMethod::DirectDebit => "Débito direto",
        PaymentMethod::Transfer => "Transferência bancária",
        PaymentMethod::Other => "Stripe",
    }
}

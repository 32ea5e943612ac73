//! Moloni's customer records. Only `number` is unique.

use serde_json::{Value, json};

use super::form::{self, Outcome, invalid};
use super::{Moloni, catalog};
use crate::sandbox::held::HeldCustomer;
use crate::sandbox::ledger::{FINAL_CONSUMER, is_valid_nif};
use crate::sandbox::wire::{merge, text};

/// Each must be sent, if only as 0.
const TERMS: &str =
    "maturity_date_id payment_method_id salesman_id payment_day discount credit_limit delivery_method_id";

pub fn vat(customer: &HeldCustomer) -> &str {
    customer.tax_id.as_deref().unwrap_or(FINAL_CONSUMER)
}

fn row(customer: &HeldCustomer) -> Value {
    let mut row = json!({"address": "", "zip_code": "", "city": ""});
    merge(&mut row, customer.echo.clone());
    let known = json!({"customer_id": customer.id, "number": customer.code, "name": customer.name, "vat": vat(customer),
        "email": customer.email.as_deref().unwrap_or_default(),
        "country_id": catalog::country_id(customer.country.as_deref())});
    merge(&mut row, known);
    row
}

fn is_postcode(code: &str) -> bool {
    let is_digits = |part: &str, count| part.len() == count && part.bytes().all(|digit| digit.is_ascii_digit());
    code.split_once('-').is_some_and(|(area, street)| is_digits(area, 4) && is_digits(street, 3))
}

fn checked(fields: &Value) -> Outcome<HeldCustomer> {
    for name in TERMS.split(' ').chain(["language_id"]) {
        form::amount(fields, name)?;
    }
    let country = catalog::country(&fields["country_id"]).ok_or_else(|| invalid("5 country_id"))?;
    let vat = form::required(fields, "vat")?;
    if country == "PT" && !is_valid_nif(&vat) {
        return Err(invalid("8 vat"));
    }
    if country == "PT" && text(&fields["zip_code"]).is_some_and(|code| !is_postcode(&code)) {
        return Err(invalid("7 zip_code"));
    }
    let email = text(&fields["email"]);
    if email.as_deref().is_some_and(|address| !form::is_email(address)) {
        return Err(invalid("3 email"));
    }
    Ok(HeldCustomer {
        name: form::required(fields, "name")?,
        code: text(&fields["number"]),
        tax_id: Some(vat).filter(|vat| vat != FINAL_CONSUMER),
        country: Some(country.to_owned()),
        email,
        echo: fields.clone(),
        ..HeldCustomer::default()
    })
}

impl Moloni {
    pub(super) fn customers(&mut self, method: &str, fields: &Value) -> Option<Outcome> {
        let matching = |is_match: &dyn Fn(&HeldCustomer) -> bool| {
            let found = self.ledger.customers.iter().filter(|customer| is_match(customer));
            Ok(form::page(found, fields).into_iter().map(row).collect())
        };
        Some(match method {
            "getByVat" => matching(&|customer| fields["vat"] == vat(customer)),
            "getByEmail" => matching(&|customer| customer.email.is_some() && customer.email == text(&fields["email"])),
            // It need not be numeric.
            "getNextNumber" => Ok(json!({"number": format!("C{}", self.ledger.customers.len() + 1)})),
            "insert" => self.insert_customer(fields),
            "update" => self.update_customer(fields),
            _ => return None,
        })
    }

    pub(super) fn customer_named_by(&self, fields: &Value) -> Outcome<usize> {
        self.ledger.find_customer(&form::required(fields, "customer_id")?).ok_or_else(|| invalid("5 customer_id"))
    }

    fn insert_customer(&mut self, fields: &Value) -> Outcome {
        let number = Some(form::required(fields, "number")?);
        let customer = checked(fields)?;
        if self.ledger.customers.iter().any(|other| other.code == number) {
            return Err(invalid("4 number"));
        }
        let at = self.ledger.add_customer(customer);
        Ok(json!({"valid": 1, "customer_id": self.ledger.customers[at].id}))
    }

    fn update_customer(&mut self, fields: &Value) -> Outcome {
        let at = self.customer_named_by(fields)?;
        let mut merged = row(&self.ledger.customers[at]);
        merge(&mut merged, fields.clone());
        let id = self.ledger.customers[at].id.clone();
        self.ledger.customers[at] = HeldCustomer { id: id.clone(), ..checked(&merged)? };
        Ok(json!({"valid": 1, "customer_id": id}))
    }
}

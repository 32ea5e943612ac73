//! A call's nested form, and the refusals that come with HTTP 200.

use jiff::civil::Date;
use rust_decimal::Decimal;
use serde_json::{Value, json};
use url::form_urlencoded;

use crate::sandbox::wire::{Request, decimal, text};

const MAX_ROWS: usize = 50;

pub type Outcome<T = Value> = Result<T, Invalid>;

pub enum Invalid {
    /// Such as `1 name`.
    Code(String),
    /// About an element of a list.
    Nested(&'static str),
    Unexplained,
}

impl Invalid {
    pub fn body(&self, is_human: bool) -> Value {
        let entry =
            |code: &str| if is_human { json!({"code": code, "description": "Verifique o campo"}) } else { json!(code) };
        match self {
            Self::Code(code) => json!([entry(code)]),
            Self::Nested(code) => json!([[entry(code)]]),
            Self::Unexplained => json!({"valid": 0}),
        }
    }
}

pub fn invalid(code: impl Into<String>) -> Invalid {
    Invalid::Code(code.into())
}

/// `a[0][b]=1` as `{"a": {"0": {"b": "1"}}}`.
pub fn read(request: &Request) -> Value {
    let mut fields = json!({});
    for (name, value) in form_urlencoded::parse(&request.body) {
        let mut place = &mut fields;
        for part in name.replace(']', "").split('[') {
            if !place.is_object() {
                *place = json!({});
            }
            place = &mut place[part];
        }
        *place = json!(value);
    }
    fields
}

/// A list's elements, in order.
pub fn elements<'a>(fields: &'a Value, name: &str) -> Vec<&'a Value> {
    (0..).map_while(|index: usize| fields[name].get(index.to_string())).collect()
}

pub fn required(fields: &Value, name: &str) -> Outcome<String> {
    text(&fields[name]).ok_or_else(|| invalid(format!("1 {name}")))
}

pub fn amount(fields: &Value, name: &str) -> Outcome<Decimal> {
    let amount = decimal(&fields[name]).filter(|amount| *amount >= Decimal::ZERO);
    amount.ok_or_else(|| invalid(format!("2 {name} 0")))
}

pub fn date(fields: &Value, name: &str) -> Outcome<Date> {
    required(fields, name)?.parse().map_err(|_| invalid(format!("9 {name}")))
}

/// A filter that is empty or zero counts as absent.
pub fn filter(fields: &Value, name: &str) -> Option<String> {
    text(&fields[name]).filter(|value| value != "0")
}

pub fn is_email(address: &str) -> bool {
    let ending = address.split_once('@').and_then(|(_, host)| host.rsplit_once('.'));
    ending.is_some_and(|(_, ending)| ending != "invalid" && ending.bytes().all(|letter| letter.is_ascii_alphabetic()))
}

/// At most 50 rows, with nothing to say that there are more.
pub fn page<T>(rows: impl IntoIterator<Item = T>, fields: &Value) -> Vec<T> {
    let number = |name| filter(fields, name).and_then(|value| value.parse::<usize>().ok());
    let size = number("qty").unwrap_or(MAX_ROWS).min(MAX_ROWS);
    rows.into_iter().skip(number("offset").unwrap_or(0)).take(size).collect()
}

//! Words, amounts and dates in the user's language. Templates pass values or references as they happen to have them.

use std::borrow::Borrow;
use std::fmt::Display;

use askama::Template;
use askama::filters::HtmlSafe;
use jiff::Timestamp;
use jiff::civil::Date;
use rust_decimal::Decimal;

use super::RequestContext;
use crate::close::tables::Value;
use crate::fiscal::calendar::{self, Month};
use crate::fiscal::{Cents, lisbon, money};
use crate::words::{self, Args, Language};

/// A state in a word and a colour. Tones: `good`, `warn`, `bad`, `info`, `plain`.
#[derive(Template)]
#[template(source = r#"<span class="badge {{ tone }}">{{ text }}</span>"#, ext = "html")]
pub struct Badge {
    pub tone: &'static str,
    pub text: String,
}

impl HtmlSafe for Badge {}

impl RequestContext {
    pub fn t(&self, key: impl AsRef<str>) -> String {
        self.language.say(key.as_ref(), &Args::new())
    }

    /// A message with one variable.
    pub fn t1(&self, key: impl AsRef<str>, name: &str, value: impl Display) -> String {
        self.language.say(key.as_ref(), &words::args([(name, &value)]))
    }

    pub fn t2(
        &self,
        key: impl AsRef<str>,
        name: &str,
        value: impl Display,
        other: &str,
        other_value: impl Display,
    ) -> String {
        self.language.say(key.as_ref(), &words::args([(name, &value), (other, &other_value)]))
    }

    /// A message that takes `$count`.
    pub fn tn(&self, key: impl AsRef<str>, count: impl Display) -> String {
        self.t1(key, "count", count)
    }

    /// The message `{prefix}-{value}`, as for an enum.
    pub fn name(&self, prefix: &str, value: impl Display) -> String {
        self.t(format!("{prefix}-{value}"))
    }

    pub fn badge(&self, tone: &'static str, key: impl AsRef<str>) -> Badge {
        Badge { tone, text: self.t(key) }
    }

    /// With its thousands grouped: `1 234,5` or `1,234.5`.
    pub fn number(&self, number: impl Borrow<Decimal>) -> String {
        let number = number.borrow();
        let (separator, point) = match self.language {
            Language::Pt => ("\u{a0}", ','),
            Language::En => (",", '.'),
        };
        let digits = number.abs().to_string();
        let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
        let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
        let sign = if *number < Decimal::ZERO { "−" } else { "" };
        let mut text = format!("{sign}{}", groups.join(separator));
        if !fraction.is_empty() {
            text.push(point);
            text.push_str(fraction);
        }
        text
    }

    pub fn money(&self, minor_units: impl Borrow<Cents>, currency: impl AsRef<str>) -> String {
        let currency = currency.as_ref();
        let symbol = if currency == "eur" { "€".to_owned() } else { currency.to_uppercase() };
        format!("{}\u{a0}{symbol}", self.number(money::major(*minor_units.borrow(), currency)))
    }

    pub fn euros(&self, cents: impl Borrow<Cents>) -> String {
        self.money(cents, "eur")
    }

    /// As a form's field holds it: no grouping and no symbol.
    pub fn typed_amount(&self, minor_units: impl Borrow<Cents>, currency: impl AsRef<str>) -> String {
        let amount = money::major(*minor_units.borrow(), currency.as_ref());
        if self.language == Language::Pt { money::with_comma(amount) } else { amount.to_string() }
    }

    pub fn rate(&self, percentage: impl Borrow<Decimal>) -> String {
        format!("{}%", self.number(percentage.borrow().normalize()))
    }

    /// Day first in both languages, as on the documents.
    pub fn day(&self, day: impl Borrow<Date>) -> String {
        calendar::portuguese(*day.borrow())
    }

    pub fn month(&self, month: impl Borrow<Month>) -> String {
        let first = month.borrow().first_day();
        self.language.month(first.year(), first.month())
    }

    /// In the company's time zone on a company's page, else in Lisbon's.
    pub fn time(&self, time: impl Borrow<Timestamp>) -> String {
        let zone = self.company.as_ref().map_or_else(lisbon, |company| company.policy().time_zone.clone());
        zone.to_datetime(*time.borrow()).strftime("%d/%m/%Y %H:%M").to_string()
    }

    /// A table's cell.
    pub fn value(&self, value: &Value) -> String {
        match value {
            Value::Text(text) | Value::Id(text) => text.clone(),
            Value::Euros(cents) => self.euros(cents),
            Value::Money(amount, currency) => self.money(amount, currency),
            Value::Rate(rate) => self.rate(rate),
            Value::Day(day) => self.day(day),
            Value::Empty => String::new(),
        }
    }

    /// In Lisbon.
    pub fn today(&self) -> Date {
        lisbon().to_datetime(self.app.now()).date()
    }
}

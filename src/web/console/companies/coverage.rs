//! Whom and which days a rule or an instruction covers: in words, and as a form's fields.

use askama::Template;
use askama::filters::HtmlSafe;
use jiff::civil::Date;

use crate::fiscal::tax_rules::{self, Days};
use crate::fiscal::{BuyerKind, calendar};
use crate::refusal::Refusal;
use crate::web::console::RequestContext;

/// `None` where no kind is named.
pub(super) fn buyers_name(context: &RequestContext, buyers: &[BuyerKind]) -> Option<String> {
    if buyers.is_empty() {
        return None;
    }
    if buyers == tax_rules::every_buyer() {
        return Some(context.t("coverage-everyone"));
    }
    let names: Vec<String> = buyers.iter().map(|kind| context.name("coverage-buyer", kind)).collect();
    Some(names.join(", "))
}

/// `None` for every day.
pub(super) fn days_name(context: &RequestContext, days: Days) -> Option<String> {
    match (days.from, days.until) {
        (Some(from), Some(until)) => {
            Some(context.t2("coverage-between", "from", context.day(from), "until", context.day(until)))
        }
        (Some(from), None) => Some(context.t1("coverage-from", "day", context.day(from))),
        (None, Some(until)) => Some(context.t1("coverage-until", "day", context.day(until))),
        (None, None) => None,
    }
}

#[derive(Template)]
#[template(path = "companies/coverage.html")]
pub(super) struct Fields<'a> {
    context: &'a RequestContext,
    /// Before each field's name, since a page can have several forms.
    prefix: &'static str,
    /// The message that asks for the kinds of buyer, where they can be chosen.
    buyers_label: Option<&'static str>,
    buyers: Vec<BuyerKind>,
    days: Days,
}

impl HtmlSafe for Fields<'_> {}

impl<'a> Fields<'a> {
    pub fn days(context: &'a RequestContext, prefix: &'static str, days: Days) -> Self {
        Self { context, prefix, buyers_label: None, buyers: Vec::new(), days }
    }

    pub fn with_buyers(self, label: &'static str, buyers: &[BuyerKind]) -> Self {
        Self { buyers_label: Some(label), buyers: buyers.to_vec(), ..self }
    }

    fn name(&self, field: &str) -> String {
        format!("{}{field}", self.prefix)
    }

    fn kinds(&self) -> Vec<(String, String)> {
        self.context.options("coverage-buyer", tax_rules::every_buyer())
    }
}

fn typed_day(context: &RequestContext, field: &str) -> Result<Option<Date>, Refusal> {
    context.form.given(field).map(calendar::parse_date).transpose().map_err(|refusal| refusal.in_field(field))
}

pub(super) fn typed_days(context: &RequestContext, prefix: &str) -> Result<Days, Refusal> {
    let until_field = format!("{prefix}until");
    let days = Days { from: typed_day(context, &format!("{prefix}from"))?, until: typed_day(context, &until_field)? };
    days.check().map_err(|refusal| refusal.in_field(&until_field))?;
    Ok(days)
}

/// Empty where none is ticked.
pub fn ticked_buyers(context: &RequestContext, prefix: &str) -> Result<Vec<BuyerKind>, Refusal> {
    let field = format!("{prefix}buyers");
    let ticked = context.form.all(&field);
    if ticked.is_empty() {
        return Ok(Vec::new());
    }
    tax_rules::parse_buyers(ticked).map_err(|refusal| refusal.in_field(&field))
}

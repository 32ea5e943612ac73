//! The sales that something else invoices. An exclusion that matches nothing would have them invoiced twice.

use askama::Template;

use super::products::{self, Matches, Sold};
use super::saved;
use super::settings::{short_text, update};
use crate::app::{ActionResult, NotFound};
use crate::fiscal::Exclusion;
use crate::refusal::Refusal;
use crate::web::console::question;
use crate::web::console::{Access, Reply, RequestContext, Route, Section};

const PAGE: &str = "/setup/exclusions";
const MAX_EXCLUSIONS: usize = 50;

pub fn routes() -> Vec<Route> {
    let section = Section::Companies;
    vec![
        section.get("/companies/{slug}/setup/exclusions", Access::Write, show),
        section.post("/companies/{slug}/setup/exclusions", Access::Write, add).or_show(show),
        section
            .post("/companies/{slug}/setup/exclusions/remove", Access::Write, remove)
            .or_show(show)
            .asks("end_exclusion"),
    ]
}

struct Row {
    words: String,
    json: String,
    matches: Option<Matches>,
}

#[derive(Template)]
#[template(path = "companies/exclusions.html")]
struct Page<'a> {
    context: &'a RequestContext,
    rows: Vec<Row>,
    sold: Sold,
}

pub(super) fn words(context: &RequestContext, sold: &Sold, exclusion: &Exclusion) -> String {
    match exclusion {
        Exclusion::Application(id) => context.t1("excluded-application", "id", id),
        Exclusion::Product(id) => context.t1("excluded-product", "id", sold.name(id)),
        Exclusion::Metadata { key, value: None } => context.t1("excluded-key", "key", key),
        Exclusion::Metadata { key, value: Some(value) } => context.t2("excluded-value", "key", key, "value", value),
    }
}

fn show(context: &RequestContext) -> ActionResult<Reply> {
    let sold = Sold::read(context);
    let rows = context.company().policy().exclusions.iter().map(|exclusion| Row {
        words: words(context, &sold, exclusion),
        json: serde_json::json!(exclusion).to_string(),
        matches: sold.matches(context, exclusion),
    });
    let rows = rows.collect();
    context.page(&context.t("step-exclusions"), &Page { context, rows, sold })
}

fn typed(context: &RequestContext) -> ActionResult<Exclusion> {
    match context.form.text("by") {
        "product" => {
            let id = products::chosen(context)?.ok_or_else(|| Refusal::ChoiceMissing.in_field("product"))?;
            Ok(Exclusion::Product(id))
        }
        "application" => match short_text(context, "application")? {
            Some(id) if id.starts_with("ca_") && !id.contains(' ') => Ok(Exclusion::Application(id)),
            _ => Err(Refusal::ApplicationInvalid.in_field("application").into()),
        },
        "metadata" => {
            let key = short_text(context, "key")?.ok_or_else(|| Refusal::ExclusionBlank.in_field("key"))?;
            Ok(Exclusion::Metadata { key, value: short_text(context, "value")? })
        }
        _ => Err(Refusal::ChoiceMissing.into()),
    }
}

fn warnings(context: &RequestContext, exclusion: &Exclusion) -> Vec<String> {
    let sold = Sold::read(context);
    match sold.matches(context, exclusion) {
        Some(Matches { count: 0, text }) => {
            vec![format!("{}. {text}.", words(context, &sold, exclusion)), context.t("exclusion-unmatched")]
        }
        _ => Vec::new(),
    }
}

fn add(context: &RequestContext) -> ActionResult<Reply> {
    let exclusion = typed(context)?;
    if let Some(question) = question::ask_first(context, warnings(context, &exclusion))? {
        return Ok(question);
    }
    update(context, "exclusion_added", |settings| {
        let exclusions = &mut settings.policy.exclusions;
        exclusions.retain(|earlier| *earlier != exclusion);
        exclusions.push(exclusion);
        if exclusions.len() > MAX_EXCLUSIONS {
            return Err(Refusal::ExclusionsFull { limit: MAX_EXCLUSIONS });
        }
        Ok(())
    })?;
    saved(context, PAGE)
}

fn remove(context: &RequestContext) -> ActionResult<Reply> {
    let exclusion: Exclusion = serde_json::from_str(context.form.text("exclusion")).map_err(|_| NotFound)?;
    update(context, "exclusion_removed", |settings| {
        settings.policy.exclusions.retain(|kept| *kept != exclusion);
        Ok(())
    })?;
    Ok(Reply::done(&context.own(PAGE), "exclusion_removed"))
}

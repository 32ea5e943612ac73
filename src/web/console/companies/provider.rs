//! Connecting a company's invoicing program, with the form that the program's `ProviderForm` describes.

use std::sync::Arc;

use askama::Template;
use serde_json::{Value, json};

use super::in_field;
use crate::actions::connections::{self, Connected};
use crate::app::ActionResult;
use crate::fiscal::Catalog;
use crate::provider::{self, PROVIDER_FORMS, ProviderForm};
use crate::refusal::Refusal;
use crate::web::console::{Access, Field, Reply, RequestContext, Route, Section};

pub fn routes() -> Vec<Route> {
    let section = Section::Companies;
    vec![
        section.get("/companies/{slug}/setup/provider", Access::Write, show),
        section.post("/companies/{slug}/setup/provider", Access::Write, save).or_show(show),
        section.post("/companies/{slug}/setup/provider/authorise", Access::Write, authorise).or_show(show),
    ]
}

#[derive(Template)]
#[template(path = "companies/provider.html")]
struct Page<'a> {
    context: &'a RequestContext,
    /// The one whose form is shown.
    kind: Option<&'static ProviderForm>,
    /// How the saved connection answers, when the form is its own.
    catalog: Option<Result<Arc<Catalog>, String>>,
    authorisation_url: Option<String>,
    fields: Vec<Field<'a>>,
    /// Folded away, unless one of them has a value.
    advanced: Vec<Field<'a>>,
    uses_advanced: bool,
}

fn stored_kind(context: &RequestContext) -> Option<&'static ProviderForm> {
    context.company().settings.provider.as_ref().map(|connection| connection.kind())
}

fn asked_kind(context: &RequestContext) -> Option<&'static ProviderForm> {
    let key = context.form.given("kind").or(context.query.given("kind"));
    PROVIDER_FORMS.iter().find(|kind| Some(kind.key) == key).or_else(|| stored_kind(context))
}

fn is_stored(context: &RequestContext, kind: &ProviderForm) -> bool {
    stored_kind(context).is_some_and(|stored| stored.key == kind.key)
}

fn field<'a>(
    context: &'a RequestContext,
    kind: &ProviderForm,
    described: &provider::Field,
    stored: &Value,
) -> Field<'a> {
    let key = format!("provider-field-{}-{}", kind.key, described.name);
    let field = context.field(described.name, &key);
    match &stored[described.name] {
        _ if described.secret && stored.is_null() => field.kind("password"),
        _ if described.secret => field.kind("password").label(context.t1("secret-kept", "label", context.t(&key))),
        value if described.checkbox => field.checkbox(*value == true),
        Value::String(text) => field.value(text),
        Value::Null => field.value(described.default),
        number => field.value(number),
    }
}

fn show(context: &RequestContext) -> ActionResult<Reply> {
    let company = context.company();
    let kind = asked_kind(context);
    let is_own = kind.is_some_and(|kind| is_stored(context, kind));
    let stored = if is_own { company.settings.split().0["provider"].take() } else { Value::Null };
    let mut fields = Vec::new();
    let mut advanced = Vec::new();
    let mut uses_advanced = false;
    if let Some(kind) = kind {
        for described in kind.fields {
            let field = field(context, kind, described, &stored);
            if described.is_advanced() {
                uses_advanced |= !stored[described.name].is_null() || context.form.given(described.name).is_some();
                advanced.push(field);
            } else {
                fields.push(field);
            }
        }
    }
    let by_hand = company.provider().ok().filter(|provider| is_own && provider.capabilities().authorisation);
    let authorisation_url = by_hand.and_then(|provider| provider.authorisation_url());
    let catalog = is_own.then(|| super::catalog(context));
    context.page(
        &context.t("step-provider"),
        &Page { context, kind, catalog, authorisation_url, fields, advanced, uses_advanced },
    )
}

fn save(context: &RequestContext) -> ActionResult<Reply> {
    let kind = asked_kind(context).ok_or(Refusal::ChoiceMissing)?;
    let mut given = json!({"kind": kind.key});
    for field in kind.fields {
        match context.form.given(field.name) {
            typed if field.checkbox => given[field.name] = typed.is_some().into(),
            Some(typed) => given[field.name] = typed.into(),
            None if field.required && !(field.secret && is_stored(context, kind)) => {
                let label = context.t(format!("provider-field-{}-{}", kind.key, field.name));
                return Err(Refusal::FieldBlank { label }.in_field(field.name).into());
            }
            None => {}
        }
    }
    let connected = connections::save_provider(&context.app, context.actor(), context.company(), given)?;
    let page = match connected {
        Connected::Checked => "/setup",
        Connected::RulesDropped => "/taxes",
        Connected::AwaitsAuthorisation => "/setup/provider",
    };
    Ok(Reply::done(&context.own(page), &format!("provider_{connected}")))
}

fn authorise(context: &RequestContext) -> ActionResult<Reply> {
    in_field(
        "code",
        connections::authorise_provider(&context.app, context.actor(), context.company(), context.form.text("code")),
    )?;
    Ok(Reply::done(&context.own("/setup"), "provider_checked"))
}

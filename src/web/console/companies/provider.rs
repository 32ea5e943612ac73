//! Connecting a company's invoicing program, with the form that the program's `ProviderForm` describes.

use std::collections::BTreeSet;

use askama::Template;
use serde_json::{Value, json};

use super::lists::Lists;
use crate::actions::connections::{self, ProviderTrial, Tried};
use crate::app::ActionResult;
use crate::provider::{self, PROVIDER_FORMS, ProviderForm};
use crate::refusal::Refusal;
use crate::web::console::held::{self, HoldingField};
use crate::web::console::question::Question;
use crate::web::console::{Access, Field, Reply, RequestContext, Route, Section};

const PAGE: &str = "/setup/provider";
const MAX_SERIES_SHOWN: usize = 12;

pub fn routes() -> Vec<Route> {
    let section = Section::Companies;
    vec![
        section.get("/companies/{slug}/setup/provider", Access::Write, show),
        section.post("/companies/{slug}/setup/provider", Access::Write, save).or_show(show),
    ]
}

#[derive(Template)]
#[template(path = "companies/provider.html")]
struct Page<'a> {
    context: &'a RequestContext,
    /// The one whose form is shown.
    kind: Option<&'static ProviderForm>,
    /// How the saved connection answers, when the form is its own and nothing else is being tried.
    catalog: Option<Lists>,
    authorisation: Option<Authorisation>,
    choice: Option<Chosen<'a>>,
    fields: Vec<HoldingField<'a>>,
    /// Folded away, unless one of them has a value.
    advanced: Vec<HoldingField<'a>>,
    uses_advanced: bool,
}

/// The field that is picked from a list of the provider's.
enum Chosen<'a> {
    Offered(Box<Field<'a>>),
    /// Its name and its value, which the form keeps while there is no list.
    Kept(&'static str, String),
}

/// The form that brings back what the provider's own page gave a person.
struct Authorisation {
    url: String,
    /// The credentials that it is for.
    fields: Vec<(String, String)>,
    /// Otherwise a setting is more likely to be wrong.
    is_likely: bool,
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

/// The saved settings without their secrets, if they are of this kind.
fn stored(context: &RequestContext, kind: &ProviderForm) -> Value {
    if !is_stored(context, kind) {
        return Value::Null;
    }
    context.company().settings.split().0["provider"].take()
}

fn field<'a>(
    context: &'a RequestContext,
    kind: &ProviderForm,
    described: &provider::Field,
    stored: &Value,
) -> HoldingField<'a> {
    let key = format!("provider-field-{}-{}", kind.key, described.name);
    if described.secret {
        let (_, secrets) = context.company().settings.split();
        let has_value = secrets["provider"][described.name].as_str().is_some_and(|secret| !secret.is_empty());
        return held::secret_field(context, described.name, &key, is_stored(context, kind) && has_value);
    }
    let field = context.field(described.name, &key);
    let field = match &stored[described.name] {
        value if described.checkbox => field.checkbox(*value == true),
        Value::String(text) => field.value(text),
        Value::Null => field.value(described.default),
        number => field.value(number),
    };
    field.into()
}

/// Whether it holds something other than its default.
fn is_set(context: &RequestContext, described: &provider::Field, stored: &Value) -> bool {
    let saved = &stored[described.name];
    let is_typed = context.form.given(described.name).is_some_and(|typed| typed != described.default);
    is_typed || (!saved.is_null() && *saved != described.default)
}

fn chosen_field(kind: &ProviderForm) -> Option<&'static str> {
    kind.fields.iter().find(|described| described.is_chosen).map(|described| described.name)
}

fn choice<'a>(context: &'a RequestContext, kind: &ProviderForm, stored: &Value) -> Option<Chosen<'a>> {
    let name = chosen_field(kind)?;
    let given = if context.is_post { typed(context, kind).unwrap_or_default() } else { stored.clone() };
    let value = match (context.form.given(name), &stored[name]) {
        (Some(typed), _) => typed.to_owned(),
        (None, Value::Null) => String::new(),
        (None, saved) => saved.to_string(),
    };
    let choices = connections::choices(&context.app, context.company(), given);
    if choices.is_empty() {
        return Some(Chosen::Kept(name, value));
    }
    let options: Vec<(String, String)> = choices.into_iter().map(|choice| (choice.value, choice.label)).collect();
    let field = context.field(name, format!("provider-field-{}-{name}", kind.key));
    Some(Chosen::Offered(Box::new(field.radios(options).value(value))))
}

fn show(context: &RequestContext) -> ActionResult<Reply> {
    let mut page = Page {
        context,
        kind: asked_kind(context),
        catalog: None,
        authorisation: None,
        choice: None,
        fields: Vec::new(),
        advanced: Vec::new(),
        uses_advanced: false,
    };
    if let Some(kind) = page.kind {
        let stored = stored(context, kind);
        for described in kind.fields.iter().filter(|described| !described.is_chosen) {
            let field = field(context, kind, described, &stored);
            if described.is_advanced {
                page.uses_advanced |= is_set(context, described, &stored);
                page.advanced.push(field);
            } else {
                page.fields.push(field);
            }
        }
        page.choice = choice(context, kind, &stored);
        if context.is_post {
            page.authorisation = typed(context, kind).ok().and_then(|given| authorisation(context, kind, given));
        } else if is_stored(context, kind) {
            page.catalog = Some(super::catalog(context));
        }
        if matches!(page.catalog, Some(Err(_))) {
            page.authorisation = authorisation(context, kind, stored);
        }
        // There is something to choose from only once access has been granted.
        if let (Some(authorisation), Some(Chosen::Offered(_))) = (&mut page.authorisation, &page.choice) {
            authorisation.is_likely &= context.complaint.is_some();
        }
    }
    context.page(&context.t("step-provider"), &page)
}

fn authorisation(context: &RequestContext, kind: &ProviderForm, given: Value) -> Option<Authorisation> {
    let fields = hidden_fields(context, kind, &given);
    let url = connections::authorisation_url(&context.app, context.company(), given)?;
    let is_likely = context.complaint.as_ref().is_none_or(|complaint| complaint.field.as_deref() == Some("code"));
    Some(Authorisation { url, fields, is_likely })
}

/// The form as the `provider` of a company's settings.
fn typed(context: &RequestContext, kind: &ProviderForm) -> Result<Value, Refusal> {
    let mut given = json!({"kind": kind.key});
    for field in kind.fields {
        let text = if field.secret {
            held::secret(context, field.name).map(|secret| secret.expose().to_owned())
        } else {
            context.form.given(field.name).map(str::to_owned)
        };
        match text {
            text if field.checkbox => given[field.name] = text.is_some().into(),
            Some(text) => {
                field.check(&text)?;
                given[field.name] = text.into();
            }
            None if field.required && !(field.secret && is_stored(context, kind)) => {
                let label = context.t(format!("provider-field-{}-{}", kind.key, field.name));
                return Err(Refusal::FieldBlank { label }.in_field(field.name));
            }
            None => {}
        }
    }
    Ok(given)
}

/// The fields from which `typed` gives these settings again.
fn hidden_fields(context: &RequestContext, kind: &ProviderForm, given: &Value) -> Vec<(String, String)> {
    let mut fields = vec![("kind".to_owned(), kind.key.to_owned())];
    for field in kind.fields {
        match &given[field.name] {
            Value::Null | Value::Bool(false) => {}
            Value::String(text) if field.secret => fields.push(held::hold(context, field.name, text)),
            Value::String(text) => fields.push((field.name.to_owned(), text.clone())),
            other => fields.push((field.name.to_owned(), other.to_string())),
        }
    }
    fields
}

fn save(context: &RequestContext) -> ActionResult<Reply> {
    let kind = asked_kind(context).ok_or(Refusal::ChoiceMissing)?;
    let given = typed(context, kind)?;
    let code = context.form.given("code");
    if code.is_none() && was_sent(context, "code") {
        return Err(Refusal::FieldBlank { label: context.t("field-authorisation") }.in_field("code").into());
    }
    let trial = match connections::try_provider(&context.app, context.actor(), context.company(), given.clone(), code)?
    {
        Tried::Accepted(trial) => *trial,
        Tried::NeedsChoice if code.is_none() => return choose_first(context, kind),
        Tried::NeedsAuthorisation | Tried::NeedsChoice => return show(context),
    };
    let question = whose(context, kind, &given, &trial);
    if !trial.is_same_account && !question.is_agreed() {
        return question.ask();
    }
    let drops_taxes = trial.taxes_dropped > 0;
    connections::save_provider(&context.app, context.actor(), trial)?;
    if drops_taxes {
        return Ok(Reply::done(&context.own("/taxes"), "provider_rules_dropped"));
    }
    Ok(Reply::done(&context.own("/setup"), "provider_checked"))
}

fn was_sent(context: &RequestContext, name: &str) -> bool {
    context.form.pairs().any(|(sent, _)| sent == name)
}

/// A form that had no list yet sends the field blank. One with a list and nothing picked leaves it out.
fn choose_first(context: &RequestContext, kind: &ProviderForm) -> ActionResult<Reply> {
    match chosen_field(kind) {
        Some(name) if !was_sent(context, name) => Err(Refusal::ChoiceMissing.in_field(name).into()),
        _ => show(context),
    }
}

fn whose<'a>(context: &'a RequestContext, kind: &ProviderForm, given: &Value, trial: &ProviderTrial) -> Question<'a> {
    let catalog = &trial.catalog;
    let owner = catalog.owner.as_deref().unwrap_or(super::owners::address_of(&catalog.account));
    let series: BTreeSet<&str> = catalog.series.iter().map(|series| series.name.as_str()).collect();
    let series: Vec<&str> = series.into_iter().take(MAX_SERIES_SHOWN).collect();
    let mut warnings = Vec::new();
    if context.company().settings.provider.is_some() {
        warnings.push(context.t("whose-provider-changes"));
    }
    if trial.taxes_dropped > 0 {
        warnings.push(context.tn("whose-provider-drops", trial.taxes_dropped));
    }
    if trial.stops_finalising {
        warnings.push(context.t("whose-provider-drafts"));
    }
    Question {
        context,
        title: context.t1("whose-title", "name", &context.company().settings.name),
        facts: vec![
            ("answer-provider", kind.title.to_owned()),
            ("answer-account", owner.to_owned()),
            ("tab-series", series.join(", ")),
        ],
        warnings,
        effect: Some(context.t("whose-provider-effect")),
        yes: context.t("whose-yes"),
        fields: hidden_fields(context, kind, given),
        action: context.own(PAGE),
    }
}

//! Carrying a secret from one form to the next without saving or showing it: across an error, or a confirmation.
//!
//! It travels in a hidden field, sealed for this session with a key that lasts as long as the process.

use std::sync::LazyLock;

use askama::Template;
use askama::filters::HtmlSafe;

use super::{Field, Fields, RequestContext};
use crate::vault::{Secret, Vault, random_bytes};

static KEY: LazyLock<Vault> = LazyLock::new(|| Vault::with_key(random_bytes()));

pub(super) fn hidden_name(name: &str) -> String {
    format!("{name}_held")
}

fn binding(context: &RequestContext, name: &str) -> String {
    format!("{name} {}", context.token)
}

/// The hidden field's name and value.
pub(super) fn hold(context: &RequestContext, name: &str, value: &str) -> (String, String) {
    (hidden_name(name), hex::encode(KEY.seal(&binding(context, name), value.as_bytes())))
}

/// What `hold` was given, if `fields` has it and it is this session's.
pub(super) fn held(context: &RequestContext, fields: &Fields, name: &str) -> Option<String> {
    let sealed = hex::decode(fields.given(&hidden_name(name))?).ok()?;
    String::from_utf8(KEY.open(&binding(context, name), &sealed).ok()?).ok()
}

/// What was typed into the form's field, now or on the page before.
pub(super) fn secret(context: &RequestContext, name: &str) -> Option<Secret> {
    match context.form.given(name) {
        Some(typed) => Some(Secret::new(typed)),
        None => held(context, &context.form, name).map(|text| Secret::new(&text)),
    }
}

#[derive(Template)]
#[template(
    source = r#"{% if let Some((name, value)) = held %}<input type="hidden" name="{{ name }}" value="{{ value }}">{% endif %}{{ field }}"#,
    ext = "html"
)]
pub(super) struct HoldingField<'a> {
    field: Field<'a>,
    held: Option<(String, String)>,
}

impl HtmlSafe for HoldingField<'_> {}

impl<'a> From<Field<'a>> for HoldingField<'a> {
    fn from(field: Field<'a>) -> Self {
        Self { field, held: None }
    }
}

/// A password field that need not be typed again after an error.
pub(super) fn secret_field<'a>(context: &'a RequestContext, name: &str, key: &str, is_saved: bool) -> HoldingField<'a> {
    let held = secret(context, name).map(|secret| hold(context, name, secret.expose()));
    let mut label = context.t(key);
    if held.is_some() {
        label = context.t1("secret-held", "label", label);
    } else if is_saved {
        label = context.t1("secret-kept", "label", label);
    }
    HoldingField { field: context.field(name, key).kind("password").label(label), held }
}

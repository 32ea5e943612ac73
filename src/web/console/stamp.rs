//! The hidden fields that every posted form carries.

use askama::Template;
use askama::filters::HtmlSafe;

use super::RequestContext;
use crate::vault::random_token;

pub(super) const CSRF: &str = "csrf";
/// New for each form that is drawn. It tells a double click from a second request.
pub(super) const SUBMISSION: &str = "submission";
/// The id of the audit trail's last entry when the form was drawn.
pub(super) const DRAWN: &str = "drawn";
/// Of the company's settings, when the form was drawn.
pub(super) const REVISION: &str = "revision";
/// Sent by the button of a preview or a question that goes ahead.
pub(super) const CONFIRMED: &str = "confirmed";
/// Sent by the button that goes back to the form, with what was typed.
pub(super) const EDIT: &str = "edit";

#[derive(Template)]
#[template(
    source = r#"{% for (name, value) in fields %}<input type="hidden" name="{{ name }}" value="{{ value }}">{% endfor %}"#,
    ext = "html"
)]
pub struct HiddenFields {
    pub fields: Vec<(String, String)>,
}

impl HtmlSafe for HiddenFields {}

impl RequestContext {
    pub fn stamp(&self) -> HiddenFields {
        let mut fields = vec![(CSRF, self.csrf_token()), (SUBMISSION, random_token())];
        if self.signed_in.is_some() {
            fields.push((DRAWN, self.last_act.to_string()));
        }
        fields.extend(self.company.as_ref().map(|company| (REVISION, company.revision.to_string())));
        HiddenFields { fields: fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect() }
    }

    /// What this request's form sent, for a page that sends it again. That page names the items itself.
    pub fn sent_fields(&self) -> HiddenFields {
        let left_out = [CSRF, SUBMISSION, DRAWN, REVISION, CONFIRMED, EDIT, WARNED, "item"];
        let kept = self.form.pairs().filter(|(name, _)| !left_out.contains(name));
        HiddenFields { fields: kept.map(|(name, value)| (name.to_owned(), value.to_owned())).collect() }
    }

    pub fn is_confirmed(&self) -> bool {
        self.form.given(CONFIRMED).is_some()
    }
}

/// Repeated for each warning that the page showed.
pub(super) const WARNED: &str = "warned";

//! The page that asks before something is saved. Saying yes sends the form again, confirmed.

use askama::Template;

use super::stamp::{HiddenFields, WARNED};
use super::{Reply, RequestContext};
use crate::app::ActionResult;

#[derive(Template)]
#[template(path = "question.html")]
pub(super) struct Question<'a> {
    pub context: &'a RequestContext,
    pub title: String,
    /// Each with the message that names it.
    pub facts: Vec<(&'static str, String)>,
    pub warnings: Vec<String>,
    /// What saying yes leads to.
    pub effect: Option<String>,
    pub yes: String,
    /// What either answer sends, and where. Saying no draws that route's page again.
    pub fields: Vec<(String, String)>,
    pub action: String,
}

impl<'a> Question<'a> {
    /// About this request's form, which must hold no secret.
    pub fn new(context: &'a RequestContext, warnings: Vec<String>) -> Self {
        let HiddenFields { fields } = context.sent_fields();
        Self {
            context,
            title: context.t("question-title"),
            facts: Vec::new(),
            warnings,
            effect: None,
            yes: context.t("question-yes"),
            fields,
            action: context.url_with("", ""),
        }
    }

    /// Before something that is hard to undo. It has the messages `ask-{key}`, `ask-{key}-effect` and `ask-{key}-yes`.
    pub fn before(context: &'a RequestContext, key: &str) -> Self {
        let effect = context.t(format!("ask-{key}-effect"));
        Self {
            title: context.name("ask", key),
            yes: context.t(format!("ask-{key}-yes")),
            ..Self::new(context, vec![effect])
        }
    }

    /// A yes covers only the warnings that were shown. A colleague's change since then can add one.
    pub fn is_agreed(&self) -> bool {
        let shown = self.context.form.all(WARNED);
        self.context.is_confirmed() && self.warnings.iter().all(|warning| shown.contains(&warning.trim()))
    }

    pub fn ask(&self) -> ActionResult<Reply> {
        self.context.page(&self.title, self)
    }
}

/// `None` when there is nothing to warn of, or the person has said yes.
pub(super) fn ask_first(context: &RequestContext, warnings: Vec<String>) -> ActionResult<Option<Reply>> {
    let question = Question::new(context, warnings);
    if question.warnings.is_empty() || question.is_agreed() {
        return Ok(None);
    }
    question.ask().map(Some)
}

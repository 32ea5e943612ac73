//! The page that asks before something is saved. Saying yes sends the form again, confirmed.

use askama::Template;

use crate::app::ActionResult;
use crate::web::console::{Reply, RequestContext};

const CONFIRMED: &str = "confirmed";
/// Repeated for each warning that the page showed.
const WARNED: &str = "warned";

#[derive(Template)]
#[template(path = "companies/question.html")]
pub(super) struct Question<'a> {
    pub context: &'a RequestContext,
    pub title: String,
    /// Each with the message that names it.
    pub facts: Vec<(&'static str, String)>,
    pub warnings: Vec<String>,
    /// What saying yes leads to.
    pub effect: Option<String>,
    pub yes: String,
    /// What saying yes sends, and where.
    pub fields: Vec<(String, String)>,
    pub action: String,
    /// Where saying no leads.
    pub back: String,
}

impl Question<'_> {
    /// A yes covers only the warnings that were shown. A colleague's change since then can add one.
    pub fn is_agreed(&self) -> bool {
        let shown = self.context.form.all(WARNED);
        is_confirmed(self.context) && self.warnings.iter().all(|warning| shown.contains(&warning.trim()))
    }

    pub fn ask(&self) -> ActionResult<Reply> {
        self.context.page(&self.title, self)
    }
}

pub(super) fn is_confirmed(context: &RequestContext) -> bool {
    context.form.given(CONFIRMED).is_some()
}

/// For a form without secrets. `None` when there is nothing to warn of, or the person has said yes.
pub(super) fn ask_first(context: &RequestContext, warnings: Vec<String>, back: &str) -> ActionResult<Option<Reply>> {
    if warnings.is_empty() {
        return Ok(None);
    }
    let sent = context.form.pairs().filter(|(name, _)| !["csrf", CONFIRMED, WARNED].contains(name));
    let question = Question {
        context,
        title: context.t("question-title"),
        facts: Vec::new(),
        warnings,
        effect: None,
        yes: context.t("question-yes"),
        fields: sent.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
        action: context.keeping_close(&context.path),
        back: context.onward(back),
    };
    if question.is_agreed() {
        return Ok(None);
    }
    question.ask().map(Some)
}

/// Such as `Oficina Exemplo (acct_exemplo)`, and its mode.
pub(super) fn stripe_facts(
    context: &RequestContext,
    account: Option<&(String, Option<String>)>,
    live: Option<bool>,
) -> Vec<(&'static str, String)> {
    let name = match account {
        Some((id, Some(name))) => format!("{name} ({id})"),
        Some((id, None)) => id.clone(),
        None => context.t("account-unknown"),
    };
    let mode = context.t(if live == Some(true) { "live-mode" } else { "test-mode" });
    vec![("answer-stripe", name), ("answer-mode", mode)]
}

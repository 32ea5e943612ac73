//! A company's API tokens.

use askama::Template;

use super::{Access, Reply, RequestContext, Route, Section};
use crate::actions;
use crate::app::ActionResult;
use crate::store::access::tokens::{self, Token};
use crate::vault::Secret;

pub fn routes() -> Vec<Route> {
    let section = Section::Companies;
    let list = |context: &RequestContext| page(context, None);
    vec![
        section.get("/companies/{slug}/tokens", Access::Write, list),
        section.post("/companies/{slug}/tokens", Access::Write, create).or_show(list),
        section.post("/companies/{slug}/tokens/revoke", Access::Write, revoke).or_show(list),
    ]
}

#[derive(Template)]
#[template(path = "subscriptions/tokens.html")]
struct Page<'a> {
    context: &'a RequestContext,
    path: String,
    tokens: Vec<Token>,
    made: Option<Secret>,
}

fn path(context: &RequestContext) -> String {
    format!("/companies/{}/tokens", context.company().settings.slug)
}

fn page(context: &RequestContext, made: Option<Secret>) -> ActionResult<Reply> {
    let tokens = context.read(|db| tokens::of_company(db, context.company().id))?;
    context.page(&context.t("tab-tokens"), &Page { context, path: path(context), tokens, made })
}

/// Answers with the page itself, since a redirect would have to carry the token.
fn create(context: &RequestContext) -> ActionResult<Reply> {
    let name = context.form.text("name");
    let writes = context.form.text("access") == "write";
    let token = actions::tokens::create(&context.app, context.actor(), context.company().id, name, writes)?;
    Ok(page(context, Some(token))?.one_time())
}

fn revoke(context: &RequestContext) -> ActionResult<Reply> {
    actions::tokens::revoke(&context.app, context.actor(), context.company().id, context.form.text("token"))?;
    Ok(Reply::done(&path(context), "token_revoked"))
}

//! A company's API tokens.

use askama::Template;

use super::{Access, Reply, RequestContext, Route, Section};
use crate::actions;
use crate::app::ActionResult;
use crate::store::access::tokens::{self, Token};
use crate::vault::Secret;

pub fn routes() -> Vec<Route> {
    let section = Section::Companies;
    let list = |v: &RequestContext| page(v, None);
    vec![
        section.get("/companies/{slug}/tokens", Access::Write, list),
        section.post("/companies/{slug}/tokens", Access::Write, create).or_show(list),
        section.post("/companies/{slug}/tokens/revoke", Access::Write, revoke).or_show(list),
    ]
}

#[derive(Template)]
#[template(path = "subscriptions/tokens.html")]
struct Page<'a> {
    v: &'a RequestContext,
    path: String,
    tokens: Vec<Token>,
    made: Option<Secret>,
}

fn path(v: &RequestContext) -> String {
    format!("/companies/{}/tokens", v.company().settings.slug)
}

fn page(v: &RequestContext, made: Option<Secret>) -> ActionResult<Reply> {
    let tokens = v.read(|db| tokens::of_company(db, v.company().id))?;
    v.page(&v.t("tab-tokens"), &Page { v, path: path(v), tokens, made })
}

/// Answers with the page itself, since a redirect would have to carry the token.
fn create(v: &RequestContext) -> ActionResult<Reply> {
    let name = v.form.text("name");
    let writes = v.form.text("access") == "write";
    page(v, Some(actions::tokens::create(&v.app, v.actor(), v.company().id, name, writes)?))
}

fn revoke(v: &RequestContext) -> ActionResult<Reply> {
    actions::tokens::revoke(&v.app, v.actor(), v.company().id, v.form.text("token"))?;
    Ok(Reply::done(&path(v), "token_revoked"))
}

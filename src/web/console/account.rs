//! A person's own account: name, language, password and sessions.

use askama::Template;

use super::sign_in::new_password;
use super::{Access, Reply, RequestContext, Route, Section};
use crate::actions::people;
use crate::app::ActionResult;
use crate::store::access::users::{self, Session};

pub fn routes() -> Vec<Route> {
    let section = Section::Account;
    vec![
        section.get("/account", Access::Read, show),
        section.post("/account", Access::Read, save).or_show(show),
        section.post("/account/password", Access::Read, change_password).or_show(show),
        section.post("/account/sessions", Access::Read, end_other_sessions),
    ]
}

#[derive(Template)]
#[template(path = "people/account.html")]
struct Account<'a> {
    context: &'a RequestContext,
    sessions: Vec<Session>,
}

fn show(context: &RequestContext) -> ActionResult<Reply> {
    context.page(
        &context.t("nav-account"),
        &Account { context, sessions: context.read(|db| users::sessions(db, context.user().id))? },
    )
}

fn save(context: &RequestContext) -> ActionResult<Reply> {
    let language = context.form.parse("language").unwrap_or(context.language);
    people::set_profile(&context.app, context.user(), context.form.text("name"), language)?;
    Ok(Reply::done("/account", "saved"))
}

fn change_password(context: &RequestContext) -> ActionResult<Reply> {
    context.authenticator().change_password(
        context.user(),
        context.form.raw("current"),
        new_password(context)?,
        context.session_id(),
    )?;
    Ok(Reply::done("/account", "password_changed"))
}

fn end_other_sessions(context: &RequestContext) -> ActionResult<Reply> {
    people::end_sessions(&context.app, context.actor(), context.user(), Some(context.session_id()))?;
    Ok(Reply::done("/account", "sessions_ended"))
}

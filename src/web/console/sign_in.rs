//! Signing in and out, and the one-use link at which a person chooses their password.

use askama::Template;

use super::{Access, Reply, RequestContext, Route, Section};
use crate::actions::people;
use crate::app::ActionResult;
use crate::refusal::Refusal;
use crate::store::access::users::{self, Invitation, Role, User};
use crate::vault::random_token;

pub fn routes() -> Vec<Route> {
    let section = Section::Account;
    vec![
        section.get("/login", Access::Public, form),
        section.post("/login", Access::Public, sign_in).or_show(form),
        section.post("/logout", Access::Read, sign_out),
        section.get("/welcome/{token}", Access::Public, welcome),
        section.post("/welcome/{token}", Access::Public, accept).or_show(welcome),
    ]
}

#[derive(Template)]
#[template(path = "people/login.html")]
struct Login<'a> {
    context: &'a RequestContext,
    is_first_run: bool,
}

fn form(context: &RequestContext) -> ActionResult<Reply> {
    if context.signed_in.is_some() && !context.is_post {
        return Ok(Reply::redirect("/"));
    }
    context.page(&context.t("login-title"), &Login { context, is_first_run: !context.read(users::has_administrator)? })
}

fn sign_in(context: &RequestContext) -> ActionResult<Reply> {
    let tokens = context.authenticator().sign_in(
        context.form.text("email"),
        context.form.raw("current"),
        context.form.text("code"),
    )?;
    // Only a path of our own: `//host` and `/\host` would lead elsewhere.
    let next = context.query.text("next");
    let is_ours = next.starts_with('/')
        && !next[1..].starts_with(['/', '\\'])
        && next.bytes().all(|byte| byte.is_ascii_graphic());
    Ok(Reply::redirect(if is_ours { next } else { "/" }).signed_in(tokens))
}

fn sign_out(context: &RequestContext) -> ActionResult<Reply> {
    context.app.store.write(|db| users::end_session(db, context.session_id()))?;
    Ok(Reply::done("/login", "signed_out").with_session(random_token()))
}

/// The path of the one-use link that has this token.
pub fn welcome_path(token: &str) -> String {
    format!("/welcome/{token}")
}

#[derive(Template)]
#[template(path = "people/welcome.html")]
struct Welcome<'a> {
    context: &'a RequestContext,
    /// `None` for the first administrator.
    email: Option<String>,
}

fn welcome(context: &RequestContext) -> ActionResult<Reply> {
    let email = match context.read(|db| users::invitation(db, context.params.text("token")))? {
        Some(Invitation::FirstAdministrator) => None,
        Some(Invitation::Of(user)) => Some(user.email),
        None => return Err(Refusal::LinkSpent.into()),
    };
    context.page(&context.t("welcome-title"), &Welcome { context, email })
}

fn accept(context: &RequestContext) -> ActionResult<Reply> {
    let first = User {
        language: context.language,
        ..User::new(context.form.text("email"), context.form.text("name"), Role::Administrator)
    };
    let user = people::accept(&context.app, context.params.text("token"), first, new_password(context)?)?;
    Ok(Reply::redirect("/").signed_in(context.authenticator().admit(user)?))
}

/// The password that a form has twice.
pub(super) fn new_password(context: &RequestContext) -> Result<&str, Refusal> {
    let password = context.form.raw("password");
    if password != context.form.raw("repeat") {
        return Err(Refusal::PasswordsDiffer);
    }
    Ok(password)
}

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
    v: &'a RequestContext,
    is_first_run: bool,
}

fn form(v: &RequestContext) -> ActionResult<Reply> {
    if v.signed_in.is_some() && !v.is_post {
        return Ok(Reply::redirect("/"));
    }
    v.page(&v.t("login-title"), &Login { v, is_first_run: !v.read(users::has_administrator)? })
}

fn sign_in(v: &RequestContext) -> ActionResult<Reply> {
    let token = v.authenticator().sign_in(v.form.text("email"), v.form.raw("current"), v.form.text("code"))?;
    // Only a path of our own: `//host` and `/\host` would lead elsewhere.
    let next = v.query.text("next");
    let is_ours = next.starts_with('/')
        && !next[1..].starts_with(['/', '\\'])
        && next.bytes().all(|byte| byte.is_ascii_graphic());
    Ok(Reply::redirect(if is_ours { next } else { "/" }).with_session(token))
}

fn sign_out(v: &RequestContext) -> ActionResult<Reply> {
    v.app.store.write(|db| users::end_session(db, v.session_id()))?;
    Ok(Reply::done("/login", "signed_out").with_session(random_token()))
}

/// The path of the one-use link that has this token.
pub fn welcome_path(token: &str) -> String {
    format!("/welcome/{token}")
}

#[derive(Template)]
#[template(path = "people/welcome.html")]
struct Welcome<'a> {
    v: &'a RequestContext,
    /// `None` for the first administrator.
    email: Option<String>,
}

fn welcome(v: &RequestContext) -> ActionResult<Reply> {
    let email = match v.read(|db| users::invitation(db, v.params.text("token")))? {
        Some(Invitation::FirstAdministrator) => None,
        Some(Invitation::Of(user)) => Some(user.email),
        None => return Err(Refusal::LinkSpent.into()),
    };
    v.page(&v.t("welcome-title"), &Welcome { v, email })
}

fn accept(v: &RequestContext) -> ActionResult<Reply> {
    let first =
        User { language: v.language, ..User::new(v.form.text("email"), v.form.text("name"), Role::Administrator) };
    let user = people::accept(&v.app, v.params.text("token"), first, new_password(v)?)?;
    Ok(Reply::redirect("/").with_session(v.authenticator().admit(user)?))
}

/// The password that a form has twice.
pub(super) fn new_password(v: &RequestContext) -> Result<&str, Refusal> {
    let password = v.form.raw("password");
    if password == v.form.raw("repeat") { Ok(password) } else { Err(Refusal::PasswordsDiffer) }
}

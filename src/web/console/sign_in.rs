//! Signing in and out, and the one-use link at which a person chooses their password.

use std::time::Duration;

use askama::Template;
use jiff::Timestamp;

use super::stamp::HiddenFields;
use super::{Access, Reply, RequestContext, Route, Section, held};
use crate::actions::people;
use crate::app::{ActionError, ActionResult};
use crate::refusal::Refusal;
use crate::store::access::users::{self, Invitation, Role, User};
use crate::vault::random_token;

const FIRST_STEP: &str = "first_step";
const SECOND_STEP_TIME: Duration = Duration::from_secs(300);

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
    if held_password(context).is_some() {
        return ask_for_code(context, &held::held(context, &context.form, FIRST_STEP).unwrap_or_default());
    }
    context.page(&context.t("login-title"), &Login { context, is_first_run: !context.read(users::has_administrator)? })
}

#[derive(Template)]
#[template(path = "people/login_code.html")]
struct SecondStep<'a> {
    context: &'a RequestContext,
    first_step: HiddenFields,
}

/// `first_step` is the time at which it expires, a space and the password.
fn ask_for_code(context: &RequestContext, first_step: &str) -> ActionResult<Reply> {
    let email = ("email".to_owned(), context.form.text("email").to_owned());
    let first_step = HiddenFields { fields: vec![email, held::hold(context, FIRST_STEP, first_step)] };
    context.page(&context.t("totp-title"), &SecondStep { context, first_step })
}

/// The one that the first step accepted, until that expires.
fn held_password(context: &RequestContext) -> Option<String> {
    let first_step = held::held(context, &context.form, FIRST_STEP)?;
    let (until, password) = first_step.split_once(' ')?;
    (context.app.now() < until.parse::<Timestamp>().ok()?).then(|| password.to_owned())
}

fn sign_in(context: &RequestContext) -> ActionResult<Reply> {
    if context.form.given(&held::hidden_name(FIRST_STEP)).is_some() && held_password(context).is_none() {
        return Err(Refusal::SignInExpired.into());
    }
    let password = held_password(context).unwrap_or_else(|| context.form.raw("current").to_owned());
    let tokens = match context.authenticator().sign_in(context.form.text("email"), &password, context.form.text("code"))
    {
        Err(ActionError::Refused(Refusal::CodeNeeded)) if held_password(context).is_none() => {
            let until = context.app.now() + SECOND_STEP_TIME;
            return ask_for_code(context, &format!("{until} {password}"));
        }
        tokens => tokens?,
    };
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

//! A person's own account: name, language, password, second factor and sessions.

use askama::Template;
use qrcode::QrCode;
use qrcode::render::svg;

use super::sign_in::new_password;
use super::{Access, Reply, RequestContext, Route, Section};
use crate::actions::{people, sign_in};
use crate::app::{ActionResult, NotFound};
use crate::store::access::users::{self, Session};
use crate::vault::random_bytes;

const SECRET_BYTES: usize = 20;

pub fn routes() -> Vec<Route> {
    let section = Section::Account;
    vec![
        section.get("/account", Access::Read, show),
        section.post("/account", Access::Read, save).or_show(show),
        section.post("/account/password", Access::Read, change_password).or_show(show),
        section.post("/account/sessions", Access::Read, end_other_sessions),
        section.get("/account/totp", Access::Read, second_factor),
        section.post("/account/totp", Access::Read, set_second_factor).or_show(second_factor),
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

#[derive(Template)]
#[template(path = "people/totp.html")]
struct SecondFactor<'a> {
    context: &'a RequestContext,
    secret: String,
    /// As an authenticator takes it by hand.
    key: String,
    picture: String,
}

/// The secret travels in the form until a code has shown that the authenticator has it.
fn offered_secret(context: &RequestContext) -> Option<Vec<u8>> {
    hex::decode(context.form.text("secret")).ok().filter(|secret| secret.len() == SECRET_BYTES)
}

fn second_factor(context: &RequestContext) -> ActionResult<Reply> {
    let secret = offered_secret(context).unwrap_or_else(|| random_bytes::<SECRET_BYTES>().to_vec());
    let key = sign_in::totp(&secret)?.secret().to_base32();
    let account: String = url::form_urlencoded::byte_serialize(context.actor().as_bytes()).collect();
    let code = QrCode::new(format!("otpauth://totp/Faturista:{account}?secret={key}&issuer=Faturista"))
        .map_err(anyhow::Error::msg)?;
    let picture = code.render::<svg::Color>().min_dimensions(200, 200).build();
    let picture = picture[picture.find("<svg").unwrap_or(0)..].to_owned();
    context.page(&context.t("totp-title"), &SecondFactor { context, secret: hex::encode(secret), key, picture })
}

fn set_second_factor(context: &RequestContext) -> ActionResult<Reply> {
    let secret = if context.user().has_totp { None } else { Some(offered_secret(context).ok_or(NotFound)?) };
    context.authenticator().set_second_factor(
        context.user(),
        context.form.raw("current"),
        secret.as_deref().map(|secret| (secret, context.form.text("code"))),
    )?;
    Ok(Reply::done("/account", "saved"))
}

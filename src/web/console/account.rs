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
    v: &'a RequestContext,
    sessions: Vec<Session>,
}

fn show(v: &RequestContext) -> ActionResult<Reply> {
    v.page(&v.t("nav-account"), &Account { v, sessions: v.read(|db| users::sessions(db, v.user().id))? })
}

fn save(v: &RequestContext) -> ActionResult<Reply> {
    let language = v.form.parse("language").unwrap_or(v.language);
    people::set_profile(&v.app, v.user(), v.form.text("name"), language)?;
    Ok(Reply::done("/account", "saved"))
}

fn change_password(v: &RequestContext) -> ActionResult<Reply> {
    v.authenticator().change_password(v.user(), v.form.raw("current"), new_password(v)?, v.session_id())?;
    Ok(Reply::done("/account", "password_changed"))
}

fn end_other_sessions(v: &RequestContext) -> ActionResult<Reply> {
    people::end_sessions(&v.app, v.actor(), v.user(), Some(v.session_id()))?;
    Ok(Reply::done("/account", "sessions_ended"))
}

#[derive(Template)]
#[template(path = "people/totp.html")]
struct SecondFactor<'a> {
    v: &'a RequestContext,
    secret: String,
    /// As an authenticator takes it by hand.
    key: String,
    picture: String,
}

/// The secret travels in the form until a code has shown that the authenticator has it.
fn offered_secret(v: &RequestContext) -> Option<Vec<u8>> {
    hex::decode(v.form.text("secret")).ok().filter(|secret| secret.len() == 20)
}

fn second_factor(v: &RequestContext) -> ActionResult<Reply> {
    let secret = offered_secret(v).unwrap_or_else(|| random_bytes::<20>().to_vec());
    let key = sign_in::totp(&secret)?.secret().to_base32();
    let account: String = url::form_urlencoded::byte_serialize(v.actor().as_bytes()).collect();
    let code = QrCode::new(format!("otpauth://totp/Faturista:{account}?secret={key}&issuer=Faturista"))
        .map_err(anyhow::Error::msg)?;
    let picture = code.render::<svg::Color>().min_dimensions(200, 200).build();
    let picture = picture[picture.find("<svg").unwrap_or(0)..].to_owned();
    v.page(&v.t("totp-title"), &SecondFactor { v, secret: hex::encode(secret), key, picture })
}

fn set_second_factor(v: &RequestContext) -> ActionResult<Reply> {
    let secret = if v.user().has_totp { None } else { Some(offered_secret(v).ok_or(NotFound)?) };
    v.authenticator().set_second_factor(
        v.user(),
        v.form.raw("current"),
        secret.as_deref().map(|secret| (secret, v.form.text("code"))),
    )?;
    Ok(Reply::done("/account", "saved"))
}

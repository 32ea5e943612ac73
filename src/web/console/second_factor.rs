//! Turning two-step sign-in on and off, and its recovery codes.

use askama::Template;
use qrcode::QrCode;
use qrcode::render::svg;

use super::{Access, Reply, RequestContext, Route, Section};
use crate::actions::{second_factor, sign_in_codes};
use crate::app::{ActionResult, NotFound};
use crate::store::access::recovery_codes;
use crate::vault::random_bytes;

const SECRET_BYTES: usize = 20;

pub fn routes() -> Vec<Route> {
    let section = Section::Account;
    vec![
        section.get("/account/totp", Access::Read, show),
        section.post("/account/totp", Access::Read, turn_on).or_show(show),
        section.post("/account/totp/off", Access::Read, turn_off).or_show(show),
        section.post("/account/totp/codes", Access::Read, renew_codes).or_show(show),
    ]
}

#[derive(Template)]
#[template(path = "people/totp.html")]
struct Offer<'a> {
    context: &'a RequestContext,
    secret: String,
    /// As an authenticator takes it by hand.
    key: String,
    picture: String,
}

#[derive(Template)]
#[template(path = "people/totp_on.html")]
struct InUse<'a> {
    context: &'a RequestContext,
    codes_left: i64,
}

#[derive(Template)]
#[template(path = "people/recovery_codes.html")]
struct Codes<'a> {
    context: &'a RequestContext,
    codes: Vec<String>,
}

/// The secret travels in the form until a code has shown that the authenticator has it.
fn offered_secret(context: &RequestContext) -> Option<Vec<u8>> {
    hex::decode(context.form.text("secret")).ok().filter(|secret| secret.len() == SECRET_BYTES)
}

fn show(context: &RequestContext) -> ActionResult<Reply> {
    let title = context.t("totp-title");
    if context.user().has_totp {
        let codes_left = context.read(|db| recovery_codes::count(db, context.user().id))?;
        return context.page(&title, &InUse { context, codes_left });
    }
    let secret = offered_secret(context).unwrap_or_else(|| random_bytes::<SECRET_BYTES>().to_vec());
    let key = sign_in_codes::totp(&secret)?.secret().to_base32();
    let account: String = url::form_urlencoded::byte_serialize(context.actor().as_bytes()).collect();
    let code = QrCode::new(format!("otpauth://totp/Faturista:{account}?secret={key}&issuer=Faturista"))
        .map_err(anyhow::Error::msg)?;
    let picture = code.render::<svg::Color>().min_dimensions(200, 200).build();
    let picture = picture[picture.find("<svg").unwrap_or(0)..].to_owned();
    context.page(&title, &Offer { context, secret: hex::encode(secret), key, picture })
}

fn turn_on(context: &RequestContext) -> ActionResult<Reply> {
    let secret = offered_secret(context).ok_or(NotFound)?;
    let (password, code) = (context.form.raw("current"), context.form.text("code"));
    show_codes(context, second_factor::turn_on(context.authenticator(), context.user(), password, &secret, code)?)
}

fn turn_off(context: &RequestContext) -> ActionResult<Reply> {
    second_factor::turn_off(context.authenticator(), context.user(), context.form.raw("current"))?;
    Ok(Reply::done("/account", "totp_off"))
}

fn renew_codes(context: &RequestContext) -> ActionResult<Reply> {
    let password = context.form.raw("current");
    show_codes(context, second_factor::renew_recovery_codes(context.authenticator(), context.user(), password)?)
}

fn show_codes(context: &RequestContext, codes: Vec<String>) -> ActionResult<Reply> {
    Ok(context.page(&context.t("recovery-title"), &Codes { context, codes })?.one_time())
}

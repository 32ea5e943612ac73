//! For administrators: the mail server, and a test message through it.

use askama::Template;
use strum::IntoEnumIterator;

use super::{Access, Reply, RequestContext, Route, Section};
use crate::actions::mail;
use crate::app::ActionResult;
use crate::mail::{Security, Smtp};
use crate::vault::Secret;
use crate::work::mailer;

const PAGE: &str = "/settings/mail";

pub fn routes() -> Vec<Route> {
    let section = Section::Settings;
    vec![
        section.get(PAGE, Access::Admin, form),
        section.post(PAGE, Access::Admin, save).or_show(form),
        section.post("/settings/mail/test", Access::Admin, test).or_show(form),
        section.post("/settings/mail/off", Access::Admin, turn_off),
    ]
}

#[derive(Template)]
#[template(path = "settings/mail.html")]
struct Form<'a> {
    v: &'a RequestContext,
    is_on: bool,
    smtp: Smtp,
    /// Empty when it is the usual one, so that it follows a change of encryption.
    port: String,
    securities: Vec<(String, String)>,
}

fn form(v: &RequestContext) -> ActionResult<Reply> {
    let stored = v.read(mailer::settings)?;
    let port = stored.as_ref().filter(|smtp| smtp.port != smtp.security.usual_port()).map(|smtp| smtp.port.to_string());
    let is_on = stored.is_some();
    let securities = v.options("mail-security", Security::iter());
    v.page(
        &v.t("tab-mail"),
        &Form { v, is_on, smtp: stored.unwrap_or_default(), port: port.unwrap_or_default(), securities },
    )
}

fn save(v: &RequestContext) -> ActionResult<Reply> {
    let text = |name| v.form.text(name).to_owned();
    let security = v.form.parse::<Security>("security").unwrap_or_default();
    let port = v.form.given("port").map_or(security.usual_port(), |port| port.parse().unwrap_or(0));
    let password = Secret::new(v.form.raw("password"));
    let smtp = Smtp { host: text("host"), port, security, username: text("username"), password, from: text("from") };
    mail::save(&v.app, v.actor(), smtp)?;
    Ok(Reply::done(PAGE, "mail_saved"))
}

fn test(v: &RequestContext) -> ActionResult<Reply> {
    mail::send_test(&v.app, &v.user().email, v.language)?;
    Ok(Reply::done(PAGE, "mail_tested"))
}

fn turn_off(v: &RequestContext) -> ActionResult<Reply> {
    mail::turn_off(&v.app, v.actor())?;
    Ok(Reply::done(PAGE, "mail_off"))
}

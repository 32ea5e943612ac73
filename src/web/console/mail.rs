//! For administrators: the mail server, and a test message through it.

use std::time::Duration;

use askama::Template;
use strum::IntoEnumIterator;

use super::format::Badge;
use super::{Access, Reply, RequestContext, RestsOn, Route, Section, outside};
use crate::actions::mail;
use crate::app::ActionResult;
use crate::mail::{Security, Smtp};
use crate::vault::Secret;
use crate::work::mailer;

const PAGE: &str = "/settings/mail";
const SETTINGS: RestsOn = RestsOn::ServerSettings(&["mail_saved", "mail_turned_off"]);
const MAX_WAIT: Duration = Duration::from_secs(5);

pub fn routes() -> Vec<Route> {
    let section = Section::Settings;
    vec![
        section.get(PAGE, Access::Admin, form),
        section.post(PAGE, Access::Admin, save).or_show(form).rests_on(SETTINGS),
        section.post("/settings/mail/test", Access::Admin, test).or_show(form),
        section.post("/settings/mail/off", Access::Admin, turn_off).or_show(form).rests_on(SETTINGS),
    ]
}

#[derive(Template)]
#[template(path = "settings/mail.html")]
struct Form<'a> {
    context: &'a RequestContext,
    is_on: bool,
    state: Badge,
    smtp: Smtp,
    /// Empty when it is the usual one, so that it follows a change of encryption.
    port: String,
    securities: Vec<(String, String)>,
}

fn form(context: &RequestContext) -> ActionResult<Reply> {
    let stored = context.read(mailer::settings)?;
    let port = stored.as_ref().filter(|smtp| smtp.port != smtp.security.usual_port()).map(|smtp| smtp.port.to_string());
    let is_on = stored.is_some();
    let state = stored.clone().map_or_else(|| context.badge("warn", "mail-off"), |smtp| login_state(context, smtp));
    let securities = context.options("mail-security", Security::iter());
    context.page(
        &context.t("tab-mail"),
        &Form { context, is_on, state, smtp: stored.unwrap_or_default(), port: port.unwrap_or_default(), securities },
    )
}

/// Logs in now, so that the page never shows as working a server that has not been tried.
fn login_state(context: &RequestContext, smtp: Smtp) -> Badge {
    let app = context.app.clone();
    match outside::within(MAX_WAIT, move || mailer::connect(&app, &smtp).is_ok()) {
        Some(true) => context.badge("good", "mail-on"),
        Some(false) | None => context.badge("bad", "mail-failing"),
    }
}

fn save(context: &RequestContext) -> ActionResult<Reply> {
    let security = context.form.parse::<Security>("security").unwrap_or_default();
    // A port that is no number becomes 0, which the action refuses.
    let port = context.form.given("port").map_or(security.usual_port(), |port| port.parse().unwrap_or(0));
    let password = Secret::new(context.form.raw("password"));
    let smtp = Smtp {
        host: context.form.text("host").to_owned(),
        port,
        security,
        username: context.form.text("username").to_owned(),
        password,
        from: context.form.text("from").to_owned(),
    };
    mail::save(&context.app, context.actor(), smtp)?;
    Ok(Reply::done(PAGE, "mail_saved"))
}

fn test(context: &RequestContext) -> ActionResult<Reply> {
    mail::send_test(&context.app, &context.user().email, context.language)?;
    Ok(Reply::done(PAGE, "mail_tested"))
}

fn turn_off(context: &RequestContext) -> ActionResult<Reply> {
    mail::turn_off(&context.app, context.actor())?;
    Ok(Reply::done(PAGE, "mail_off"))
}

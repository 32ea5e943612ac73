//! Setting up the mail server, and trying it.

use crate::app::{ActionResult, App};
use crate::job_kind::JobKind;
use crate::mail::{Email, Smtp, Undelivered};
use crate::refusal::Refusal;
use crate::store::SERVER;
use crate::store::access::audit;
use crate::store::firm::server_settings;
use crate::words::{Args, Language};
use crate::work::mailer;

/// An empty password keeps the stored one, which is never sent to another server or for another user.
pub fn save(app: &App, actor: &str, given: Smtp) -> ActionResult<()> {
    let mut smtp = Smtp {
        host: given.host.trim().to_lowercase(),
        username: given.username.trim().to_owned(),
        from: given.from.trim().to_owned(),
        ..given
    };
    app.try_write(|db| {
        let same_login = |stored: &Smtp| stored.host == smtp.host && stored.username == smtp.username;
        if let Some(stored) = mailer::settings(db)?.filter(|stored| smtp.password.is_empty() && same_login(stored)) {
            smtp.password = stored.password;
        }
        smtp.check()?;
        server_settings::set(db, Smtp::NAME, Some(&smtp))?;
        JobKind::Alerts.wake(db, SERVER, "", db.now)?;
        audit::record(db, actor, None, "mail_saved", &smtp.host)?;
        Ok(())
    })
}

pub fn turn_off(app: &App, actor: &str) -> ActionResult<()> {
    app.try_write(|db| {
        server_settings::set::<Smtp>(db, Smtp::NAME, None)?;
        JobKind::Alerts.wake(db, SERVER, "", db.now)?;
        audit::record(db, actor, None, "mail_turned_off", "")?;
        Ok(())
    })
}

/// Sends a message through the saved server now.
pub fn send_test(app: &App, to: &str, language: Language) -> ActionResult<()> {
    let smtp = app.store.read(mailer::settings)?.ok_or(Refusal::SmtpMissing)?;
    let say = |key| language.say(key, &Args::new());
    let email = Email {
        sender: "Faturista".into(),
        to: to.into(),
        subject: say("mail-test-subject"),
        body: say("mail-test-body"),
    };
    let opened = mailer::connect(app, &smtp);
    app.store.write(|db| mailer::record_login(db, opened.as_ref().err()))?;
    opened.and_then(|mailer| mailer.send(&email)).map_err(refusal_of)?;
    // Whatever was waiting for the server can go now.
    Ok(app.store.write(|db| JobKind::Alerts.wake(db, SERVER, "", db.now))?)
}

fn refusal_of(failure: Undelivered) -> Refusal {
    if failure.is_microsoft_refusing_the_login() {
        return Refusal::SmtpMicrosoftLogin { detail: failure.detail };
    }
    Refusal::SmtpFailed { detail: failure.detail }
}

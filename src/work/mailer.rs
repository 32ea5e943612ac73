//! The mail server for a job that has something to send. While it cannot be used, a finding says so.

use anyhow::Result;

use crate::app::App;
use crate::mail::{Mailer, Smtp, Undelivered};
use crate::store::firm::server_settings;
use crate::store::review::findings::{self, FindingKind, NewFinding};
use crate::store::{Db, SERVER};
use crate::words::{self, Args};

pub fn settings(db: &Db) -> Result<Option<Smtp>> {
    server_settings::get(db, Smtp::NAME)
}

pub fn connect(app: &App, smtp: &Smtp) -> Result<Mailer, Undelivered> {
    smtp.open(app.config.http_timeout, app.config.smtp_root.as_deref())
}

/// `None` when there is no mail server, or it does not answer.
pub(super) fn open(app: &App) -> Result<Option<Mailer>> {
    let opened = app.store.read(settings)?.map(|smtp| connect(app, &smtp));
    app.store.write(|db| {
        findings::set_for_server(db, opened.is_none(), FindingKind::MailNotSetUp, Args::new())?;
        record_login(db, opened.as_ref().and_then(|opened| opened.as_ref().err()))
    })?;
    Ok(opened.and_then(Result::ok))
}

/// Opens or closes the finding that says that the mail server cannot be used.
pub fn record_login(db: &Db, failure: Option<&Undelivered>) -> Result<()> {
    let Some(failure) = failure else { return findings::close(db, SERVER, FindingKind::MailFailed, "") };
    // No recipient has been named yet, so the server's words cannot quote one.
    let args = words::args([("detail", &failure.detail)]);
    findings::open(db, &NewFinding::of_server(db, FindingKind::MailFailed, "", args))
}

//! Mails a signed-off month's summary to the company's owner, at most once each time that it is asked for.

use anyhow::{Context, Result};

use super::{Run, mailer};
use crate::app::{App, Company};
use crate::close::books::summary::Summary;
use crate::fiscal::calendar::Month;
use crate::job_kind::JobKind;
use crate::limits::heavy;
use crate::mail::{DeliveryOutcome, Email};
use crate::queue::{Job, Next};
use crate::store::closing::closings;
use crate::store::closing::summaries::{self, Delivery};
use crate::store::review::findings::{self, FindingKind, NewFinding};
use crate::store::review::problems;
use crate::store::{CompanyId, Db, SERVER};
use crate::words;

/// Signing off an older month is catching up, and no news to the owner.
const MAX_MONTHS_BACK: i32 = 2;

/// The job runs in the server's mail lane, so its subject names the company too.
pub fn ask(db: &Db, company: &Company, month: Month) -> Result<()> {
    summaries::ask(db, company.id, month)?;
    JobKind::OwnerSummary.wake(db, SERVER, &format!("{} {month}", company.id), db.now)
}

/// A month that is signed off again is not mailed again, and one of Stripe's test mode never is.
pub fn follow_sign_off(db: &Db, company: &Company, month: Month) -> Result<()> {
    let is_wanted = company.policy().books.owner_email.is_some()
        && company.live == Some(true)
        && month >= Month::of(company.today()).plus(-MAX_MONTHS_BACK);
    if is_wanted && summaries::get(db, company.id, month)?.is_none() {
        ask(db, company, month)?;
    }
    Ok(())
}

fn parse_subject(subject: &str) -> Option<(CompanyId, Month)> {
    let (company, month) = subject.split_once(' ')?;
    Some((company.parse().ok()?, month.parse().ok()?))
}

pub(super) fn run(app: &App, job: &Job) -> Result<Next> {
    let (id, month) = parse_subject(&job.subject).context("the job names no company and month")?;
    let mailing = app.store.read(|db| summaries::get(db, id, month))?;
    if mailing.is_none_or(|mailing| mailing.delivery != Delivery::Due) {
        return Ok(Next::Done);
    }
    let company = &*app.company(id)?;
    let run = Run { app, company, job };
    let is_signed_off = run.read(|db| closings::is_signed_off(db, id, month))?;
    // During a takeover, the other server may be mailing the same summary.
    let is_wanted = is_signed_off && !company.is_archived && !run.read(problems::awaits_takeover)?;
    let Some(to) = company.policy().books.owner_email.clone().filter(|_| is_wanted) else {
        run.write(|db| summaries::withdraw(db, id, month))?;
        return Ok(Next::Done);
    };
    let later = Next::Wait(run.next_look(job.created_at));
    let Some(mailer) = mailer::open(app)? else { return Ok(later) };
    let Summary { subject, body } = {
        let _turn = heavy::take_turn();
        run.read(|db| Summary::of(db, company, month))?
    };
    // Marked first, so that neither a crash nor a lost reply can lead to a second e-mail.
    run.write(|db| summaries::set(db, id, month, Delivery::Unknown))?;
    let sent = mailer.send(&Email { sender: "Faturista".to_owned(), to, subject, body });
    let delivery = match sent.map_err(|undelivered| undelivered.outcome) {
        Ok(()) => Delivery::Sent,
        Err(DeliveryOutcome::Deferred) => Delivery::Due,
        Err(DeliveryOutcome::Refused) => Delivery::Refused,
        Err(DeliveryOutcome::Unknown) => Delivery::Unknown,
    };
    run.write(|db| record(db, company, month, delivery))?;
    Ok(if delivery == Delivery::Due { later } else { Next::Done })
}

fn record(db: &Db, company: &Company, month: Month, delivery: Delivery) -> Result<()> {
    summaries::set(db, company.id, month, delivery)?;
    let subject = month.to_string();
    let args = words::args([("month", &month), ("fate", &delivery)]);
    let finding = NewFinding::new(company.id, FindingKind::SummaryUndelivered, &subject, company.today(), args);
    findings::set(db, matches!(delivery, Delivery::Refused | Delivery::Unknown), &finding)
}

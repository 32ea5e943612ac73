//! Writes to a buyer, once per invoice, whose renewal failed or needs 3-D Secure. Their address is never stored.

use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::{Run, mailer};
use crate::app::{App, Company};
use crate::fiscal::money;
use crate::job_kind::JobKind;
use crate::mail::{DeliveryOutcome, Email};
use crate::queue::{Job, Next};
use crate::store::review::findings::{self, FindingKind, NewFinding};
use crate::store::review::mail;
use crate::store::{Db, SERVER};
use crate::stripe::subscriptions::Unpaid;
use crate::words::{self, Language};
use crate::work::JobResult;

/// A failure older than this is no news to the buyer, whether we heard of it late or the mail was down.
const FRESHNESS: Duration = Duration::from_secs(48 * 3600);

/// Test-mode buyers are left alone, as Stripe itself leaves them.
fn is_wanted(company: &Company, failed_at: Timestamp, now: Timestamp) -> bool {
    company.settings.buyer_notices
        && company.settings.active
        && company.live == Some(true)
        && now < failed_at + FRESHNESS
}

/// For an event about a subscription's unpaid invoice. An import has no event, and so never writes to anyone.
pub(super) fn consider(db: &Db, company: &Company, invoice: &str, failed_at: Timestamp) -> Result<()> {
    match is_wanted(company, failed_at, db.now) {
        true => JobKind::BuyerNotice.wake(db, SERVER, &format!("{} {invoice}", company.id), failed_at),
        false => Ok(()),
    }
}

pub(super) fn run(app: &App, job: &Job) -> JobResult<Next> {
    let (company, invoice) = job.subject.split_once(' ').context("the job names no invoice")?;
    let company = &*app.company(company.parse().context("the job names no company")?)?;
    let run = Run { app, company, job };
    if !is_wanted(company, job.rank, app.now()) || run.read(|db| mail::has_notice(db, company.id, invoice))? {
        return Ok(Next::Done);
    }
    let later = Next::Wait(run.next_look(job.created_at));
    let unpaid = match company.stripe.unpaid_renewal(invoice) {
        Ok(Some(unpaid)) => unpaid,
        Ok(None) => return Ok(Next::Done),
        // The company's own jobs report its trouble with Stripe.
        Err(_) => return Ok(later),
    };
    let Some(mailer) = mailer::open(app)? else { return Ok(later) };
    // Marked first, so that neither a crash nor a lost reply can lead to a second letter.
    run.write(|db| mail::set_notice(db, company.id, invoice, true))?;
    let outcome = mailer.send(&email(company, &unpaid)).err().map(|undelivered| undelivered.outcome);
    Ok(run.write(|db| {
        let finding = NewFinding {
            company_id: company.id,
            kind: FindingKind::BuyerNotReached,
            subject: &unpaid.subscription,
            sale_id: None,
            day: company.today(),
            document: None,
            args: words::args([
                ("subscription", &unpaid.subscription),
                ("fate", &outcome.unwrap_or(DeliveryOutcome::Unknown)),
            ]),
        };
        findings::set(db, outcome.is_some(), &finding)?;
        match outcome {
            Some(DeliveryOutcome::Deferred) => mail::set_notice(db, company.id, invoice, false).map(|()| later),
            _ => Ok(Next::Done),
        }
    })?)
}

fn email(company: &Company, unpaid: &Unpaid) -> Email {
    let amount = money::major(unpaid.amount, &unpaid.currency);
    let (language, amount) = match unpaid.country.as_deref() {
        None | Some("PT" | "BR" | "AO" | "MZ" | "CV" | "GW" | "ST" | "TL") => (Language::Pt, money::with_comma(amount)),
        Some(_) => (Language::En, amount.to_string()),
    };
    let args = words::args([
        ("company", &company.settings.name),
        ("attention", &unpaid.attention),
        ("amount", &format!("{amount} {}", unpaid.currency.to_uppercase())),
        ("link", &unpaid.link),
    ]);
    Email {
        sender: company.settings.name.clone(),
        to: unpaid.email.clone(),
        subject: language.say("notice-subject", &args),
        body: language.say("notice-body", &args),
    }
}

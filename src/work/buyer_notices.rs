//! Writes to a buyer, once per invoice, whose renewal failed or needs 3-D Secure. Their address is never stored.

use std::fmt;
use std::str::FromStr;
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
use crate::store::review::problems;
use crate::store::{CompanyId, Db, SERVER};
use crate::stripe::subscriptions::Unpaid;
use crate::words::{self, Language};
use crate::work::JobResult;

/// A failure older than this is no news to the buyer, whether we heard of it late or the mail was down.
const MAX_FAILURE_AGE: Duration = Duration::from_secs(48 * 3600);

/// What the job is about. It runs in the server's mail lane, so its subject has to name the company too.
#[derive(Debug, PartialEq, Eq)]
struct Subject {
    company: CompanyId,
    invoice: String,
}

/// The stored form.
impl fmt::Display for Subject {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.company, self.invoice)
    }
}

impl FromStr for Subject {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (company, invoice) = text.split_once(' ').context("the job names no invoice")?;
        Ok(Self { company: company.parse().context("the job names no company")?, invoice: invoice.to_owned() })
    }
}

/// Test-mode buyers are left alone, as Stripe itself leaves them.
fn is_wanted(company: &Company, failed_at: Timestamp, now: Timestamp) -> bool {
    company.settings.buyer_notices
        && company.settings.active
        && company.live == Some(true)
        && now < failed_at + MAX_FAILURE_AGE
}

/// For an event about a subscription's unpaid invoice. An import has no event, and so never writes to anyone.
pub(super) fn consider(db: &Db, company: &Company, invoice: &str, failed_at: Timestamp) -> Result<()> {
    if !is_wanted(company, failed_at, db.now) {
        return Ok(());
    }
    let subject = Subject { company: company.id, invoice: invoice.to_owned() };
    JobKind::BuyerNotice.wake(db, SERVER, &subject.to_string(), failed_at)
}

pub(super) fn run(app: &App, job: &Job) -> JobResult<Next> {
    let subject: Subject = job.subject.parse()?;
    let company = &*app.company(subject.company)?;
    let invoice = &subject.invoice;
    let run = Run { app, company, job };
    if !is_wanted(company, job.rank, app.now()) || run.read(|db| mail::has_notice(db, company.id, invoice))? {
        return Ok(Next::Done);
    }
    // The other server may be writing to the same buyer.
    if run.read(problems::awaits_takeover)? {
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
    // Marked first, so that neither a crash nor a lost reply can lead to a second e-mail.
    run.write(|db| mail::add_notice(db, company.id, invoice))?;
    let sent = mailer.send(&email(company, &unpaid));
    let outcome = sent.err().map(|undelivered| undelivered.outcome);
    Ok(run.write(|db| {
        let args = words::args([
            ("subscription", &unpaid.subscription),
            ("fate", &outcome.unwrap_or(DeliveryOutcome::Unknown)),
        ]);
        let finding =
            NewFinding::new(company.id, FindingKind::BuyerNotReached, &unpaid.subscription, company.today(), args);
        findings::set(db, outcome.is_some(), &finding)?;
        if outcome == Some(DeliveryOutcome::Deferred) {
            mail::remove_notice(db, company.id, invoice)?;
            return Ok(later);
        }
        Ok(Next::Done)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_subject_keeps_the_form_that_format_1_stored() {
        let subject = Subject { company: CompanyId(7), invoice: "in_example".to_owned() };
        assert_eq!(subject.to_string(), "7 in_example");
        assert_eq!("7 in_example".parse::<Subject>().unwrap(), subject);
        assert!("in_example".parse::<Subject>().is_err());
    }
}

//! The month-end close: reading both sides again, signing it off, and reopening it.

use sha2::{Digest, Sha256};

use crate::app::{ActionResult, App, Company};
use crate::close::{self, Report};
use crate::fiscal::calendar::Month;
use crate::fiscal::lifecycle::SaleStatus;
use crate::fiscal::money;
use crate::job_kind::JobKind;
use crate::queue::lanes;
use crate::refusal::Refusal;
use crate::store::access::audit;
use crate::store::billing::refunds;
use crate::store::billing::sales;
use crate::store::closing::closings::{self, Figures, SignOff};
use crate::store::closing::reopenings;
use crate::store::closing::sync_cursors::{self, List};

/// Queues every check now. Without a month, it is about this one and the last.
pub fn reconcile(app: &App, actor: &str, company: &Company, month: Option<Month>) -> ActionResult<()> {
    let first = month.unwrap_or_else(|| Month::of(company.today()).plus(-1));
    app.try_write(|db| {
        if let Some(month) = month {
            close::check(db, company, month)?;
        }
        sync_cursors::ask(db, company.id, List::Events, db.now)?;
        sync_cursors::ask(db, company.id, List::Movements, company.policy().start_of(first.first_day()))?;
        for known in close::months(db, company)? {
            if known == first || (month.is_none() && known > first) {
                sync_cursors::ask(db, company.id, List::Documents(known), db.now)?;
            }
        }
        for kind in [JobKind::SweepEvents, JobKind::SweepMovements, JobKind::CheckSeries, JobKind::Compare] {
            kind.wake(db, company.id, "", db.now)?;
        }
        JobKind::PrepareReturns.wake(db, company.id, "", db.now)?;
        for sale in sales::open(db, company.id, SaleStatus::Draft)? {
            JobKind::Issue.wake(db, company.id, &sale.stripe_id, sale.arose_at)?;
        }
        for refund in refunds::approved(db, company.id)? {
            JobKind::Credit.wake(db, company.id, &refund.stripe.id, refund.stripe.created_at)?;
        }
        lanes::release(db, company.id.into())?;
        let subject = month.map(|month| month.to_string()).unwrap_or_default();
        audit::record(db, actor, Some(company.id), "reconciled", &subject)?;
        Ok(())
    })
}

/// Refused for a month that the company does not have.
pub fn report(app: &App, company: &Company, month: Month) -> ActionResult<Report> {
    app.try_read(|db| {
        close::check(db, company, month)?;
        Ok(Report::of(db, company, month)?)
    })
}

/// A hash of the figures that a preview showed, so that a person signs only what they saw.
pub fn fingerprint(figures: &Figures) -> String {
    hex::encode(&Sha256::digest(crate::store::to_json(figures))[..12])
}

/// Keeps the month's figures. One that does not balance takes a `note` that says why it is signed off all the same.
pub fn sign_off(
    app: &App,
    actor: &str,
    company: &Company,
    month: Month,
    seen: Option<&str>,
    note: &str,
) -> ActionResult<()> {
    // Read apart from the write, which would hold up webhooks. A change in between is flagged at the next comparison.
    let Report { status, figures, .. } = report(app, company, month)?;
    app.try_write(|db| {
        if closings::is_signed_off(db, company.id, month)? {
            return Err(Refusal::MonthSignedOff { month: month.to_string() }.into());
        }
        if !status.ended {
            return Err(Refusal::MonthNotOver { month: month.to_string() }.into());
        }
        if seen.is_some_and(|seen| seen != fingerprint(&figures)) {
            return Err(Refusal::ChangedMeanwhile.into());
        }
        let note = if note.trim().is_empty() { None } else { Some(super::note(note)?) };
        if note.is_none() && !status.balanced {
            return Err(Refusal::MonthNotBalanced { month: month.to_string() }.into());
        }
        let signed =
            SignOff { signed_by: actor.to_owned(), signed_at: db.now, figures, balanced: status.balanced, note };
        closings::sign(db, company.id, month, close::span(company, month), &signed)?;
        audit::record(db, actor, Some(company.id), "month_signed_off", &describe(month, &signed.figures))?;
        Ok(())
    })
}

/// For an administrator. The withdrawn sign-off stays on record, with its figures and its note.
pub fn reopen(app: &App, actor: &str, company: &Company, month: Month) -> ActionResult<()> {
    app.try_write(|db| {
        let Some(signed) = closings::get(db, company.id, month)? else {
            return Err(Refusal::MonthNotSignedOff { month: month.to_string() }.into());
        };
        reopenings::add(db, company.id, month, &signed, actor)?;
        closings::reopen(db, company.id, month)?;
        audit::record(db, actor, Some(company.id), "month_reopened", &month.to_string())?;
        Ok(())
    })
}

fn describe(month: Month, figures: &Figures) -> String {
    let stripe = money::in_euros(figures.stripe_total);
    let invoices = money::in_euros(figures.documented_total);
    let notes = money::in_euros(figures.refunds_credited_total);
    let vat = money::in_euros(figures.vat_in_portugal());
    format!("{month}: Stripe {stripe}; FT/FR {invoices}; NC {notes}; IVA {vat}")
}

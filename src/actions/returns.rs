//! Marking a VAT return as filed, withdrawing that mark, and pairing exemption codes with fields.

use jiff::civil::Date;

use super::companies;
use crate::app::{ActionResult, App, Company};
use crate::close::returns::calendar::DutyState;
use crate::close::returns::{self, Filings, Returns};
use crate::fiscal::Period;
use crate::fiscal::returns::{Destination, ReturnKind, Untaxed, filing_period};
use crate::job_kind::JobKind;
use crate::refusal::Refusal;
use crate::store::access::audit;
use crate::store::returns::filings::{self, FiledFigures, Filing};

/// What the person who files saw and accepted.
#[derive(Default)]
pub struct Consent<'a> {
    /// The fingerprint of the figures on their page.
    pub seen: Option<&'a str>,
    /// They know that sales of the period are unresolved.
    pub incomplete: bool,
}

/// Refused for a period that the company does not have.
pub fn report(app: &App, company: &Company, period: Period) -> ActionResult<Returns> {
    app.try_read(|db| {
        returns::check(db, company, period)?;
        Ok(Returns::of(db, company, period)?)
    })
}

/// Keeps the return's figures. One that has corrections to make can be marked again, for its replacement.
pub fn mark_filed(
    app: &App,
    actor: &str,
    company: &Company,
    kind: ReturnKind,
    period: Period,
    consent: &Consent,
) -> ActionResult<()> {
    company.refuse_if_archived()?;
    let period = kind.period_within(period);
    // Read apart from the write, which would hold up webhooks. The filing starts as touched, so no change is missed.
    let (report, earlier) = app.try_read(|db| {
        returns::check(db, company, period)?;
        Ok((Returns::of(db, company, period)?, ids(&filings::all(db, company.id)?)))
    })?;
    check_can_file(&report, company, kind, consent)?;
    app.try_write(|db| {
        if ids(&filings::all(db, company.id)?) != earlier {
            return Err(Refusal::ChangedMeanwhile.into());
        }
        let known = Filings::of(db, company)?;
        if let Some(other) = known.overlapping(kind, period) {
            return Err(Refusal::ReturnOverlaps { period: other.period.to_string() }.into());
        }
        // A quarter's mark would hide the three returns of a company that files each month.
        let usual = filing_period(company.policy(), period.last_day());
        let is_too_long = period.first_day() < usual.first_day();
        if kind == ReturnKind::Periodic && is_too_long && report.standing(kind).is_none() {
            return Err(Refusal::ReturnOtherPeriod { period: usual.to_string() }.into());
        }
        let filed_by = actor.to_owned();
        let filing = Filing { id: 0, kind, period, filed_by, filed_at: db.now, basis: known.basis, touches: 1 };
        filings::add(db, company.id, &filing, &FiledFigures { lines: report.figures(kind), has_buyers: true })?;
        JobKind::PrepareReturns.wake(db, company.id, "", db.now)?;
        audit::record(db, actor, Some(company.id), &format!("filed_{kind}"), &period.to_string())?;
        Ok(())
    })
}

fn ids(filings: &[Filing]) -> Vec<i64> {
    filings.iter().map(|filing| filing.id).collect()
}

fn check_can_file(report: &Returns, company: &Company, kind: ReturnKind, consent: &Consent) -> Result<(), Refusal> {
    let period = report.period.to_string();
    if company.today() <= report.period.last_day() {
        return Err(Refusal::PeriodNotOver { period });
    }
    match report.standing(kind).map(|standing| standing.duty.state) {
        Some(DutyState::Filed) => return Err(Refusal::ReturnFiled { period }),
        Some(DutyState::ToCorrect) if kind == ReturnKind::Oss => return Err(Refusal::OssCorrectedLater { period }),
        _ => {}
    }
    if consent.seen.is_some_and(|seen| seen != report.fingerprint(kind)) {
        return Err(Refusal::ChangedMeanwhile);
    }
    if !report.complete && !consent.incomplete {
        return Err(Refusal::ReturnIncomplete { period });
    }
    Ok(())
}

/// For a mark made by mistake. After a replacement, the earlier filing counts again. `seen` is the filing's id.
pub fn withdraw(
    app: &App,
    actor: &str,
    company: &Company,
    kind: ReturnKind,
    period: Period,
    seen: Option<i64>,
) -> ActionResult<()> {
    company.refuse_if_archived()?;
    let period = kind.period_within(period);
    app.try_write(|db| {
        let known = Filings::of(db, company)?;
        let filing = known.find(kind, period).ok_or(Refusal::ReturnNotFiled { period: period.to_string() })?;
        super::check_version(filing.id, seen)?;
        // A later return may have declared changes to this one, which would then be counted twice.
        if let Some(last) = known.last_oss_quarter().filter(|last| kind == ReturnKind::Oss && *last > period) {
            return Err(Refusal::LaterOssFiled { period: last.to_string() }.into());
        }
        filings::remove(db, filing)?;
        filings::touch_since(db, company.id, Date::ZERO)?;
        JobKind::PrepareReturns.wake(db, company.id, "", db.now)?;
        audit::record(db, actor, Some(company.id), &format!("unfiled_{kind}"), &period.to_string())?;
        Ok(())
    })
}

/// A choice of `None` goes back to the default. What is not named stays as it is.
pub fn pair(app: &App, actor: &str, company: &Company, choices: &[(Untaxed, Option<Destination>)]) -> ActionResult<()> {
    companies::update(app, actor, company.id, "return_fields_saved", |settings| {
        for &(sales, destination) in choices {
            settings.policy.return_fields.choose(sales, destination);
        }
        Ok(())
    })?;
    Ok(())
}

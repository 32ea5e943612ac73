//! Stops the sale that would cross a VAT threshold, and keeps the warnings in the queue up to date.

use anyhow::Result;
use jiff::civil::Date;
use strum::IntoEnumIterator;

use super::{JobResult, Run, current};
use crate::app::{Company, Settings};
use crate::fiscal::books::deferral;
use crate::fiscal::thresholds::{self, Level, Threshold, Waiting, Warning, Years};
use crate::fiscal::turnover::{YearTotals, eu_consumer_lines, of_plan};
use crate::fiscal::{Decisions, Party, Policy, Sale, Verdict, buyer, calendar};
use crate::net::{Cause, Failure};
use crate::queue::Next;
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::turnover::{self, Scope};
use crate::store::billing::{decisions, documents, service_periods, threshold_holds};
use crate::store::review::findings::{self, Finding, FindingKind, NewFinding};
use crate::store::{CompanyId, Db};
use crate::words::{Args, args};

const MAX_SALES_PER_RUN: u32 = 10;

pub fn scope(company: &Company) -> Scope<'_> {
    Scope { company: company.id, live: company.live != Some(false), policy: company.policy() }
}

/// Sends to review a planned invoice that a threshold forbids.
pub(super) fn guard(
    db: &Db,
    policy: &Policy,
    row: &SaleRow,
    sale: &Sale,
    decisions: &Decisions,
    verdict: Verdict,
) -> Result<Verdict> {
    let Verdict::Issue(plan, party) = &verdict else { return Ok(verdict) };
    if decisions.outside_thresholds.is_some() {
        return Ok(verdict);
    }
    let scope = Scope { company: row.company_id, live: row.live, policy };
    for claim in thresholds::claims(policy, plan, &eu_consumer_lines(sale, party), policy.day_of(sale.arose_at)) {
        let years = turnover::years(db, &scope, claim.year, Some(row.id))?;
        let waiting = Waiting {
            previous: threshold_holds::net_before(db, row, claim.threshold, claim.year - 1)?,
            current: threshold_holds::net_before(db, row, claim.threshold, claim.year)?,
        };
        if let Err(reason) = claim.check(&years, waiting) {
            return Ok(Verdict::Review(vec![reason]));
        }
    }
    Ok(verdict)
}

/// The same for a rehearsal, as if the sale were made on the rehearsed day. `rehearsed` adds up the sales that came before it.
pub(super) fn rehearse(
    db: &Db,
    company: &Company,
    sale: &Sale,
    verdict: Verdict,
    rehearsed: &mut YearTotals,
) -> Result<Verdict> {
    let Verdict::Issue(plan, party) = &verdict else { return Ok(verdict) };
    if let Some(known) = sales::find(db, company.id, &sale.id)?
        && !turnover::of_sale(db, known.id)?.is_empty()
    {
        return Ok(verdict);
    }
    let policy = company.policy();
    let today = company.rehearsed_day();
    let eu_lines = eu_consumer_lines(sale, party);
    let mut years = turnover::years(db, &scope(company), today.year(), None)?;
    years.current.add(rehearsed);
    rehearsed.add(&YearTotals::of(policy, &of_plan(plan, &eu_lines, today)));
    for claim in thresholds::claims(policy, plan, &eu_lines, today) {
        if let Err(reason) = claim.check(&years, Waiting::default()) {
            return Ok(Verdict::Review(vec![reason]));
        }
    }
    Ok(verdict)
}

/// Follows a fresh read of the sale. One that has its invoice keeps the buyer that it was issued to.
pub(super) fn follow_read(db: &Db, row: &SaleRow, sale: &Sale) -> Result<()> {
    if documents::of_sale(db, row.id)?.current_invoices().next().is_some() {
        return turnover::recount(db, row.id);
    }
    classify(db, row, sale)
}

fn classify(db: &Db, row: &SaleRow, sale: &Sale) -> Result<()> {
    let correction = decisions::for_next_invoice(db, row)?.buyer;
    let (party, _) = buyer::party(&sale.buyer, correction.as_ref());
    turnover::set_eu_consumer_lines(db, row, eu_consumer_lines(sale, &party))
}

/// Follows the buyer that an invoice is about to name, whom a person may have corrected.
pub(super) fn follow_plan(run: Run, row: &SaleRow, sale: &Sale, party: &Party) -> Result<()> {
    let lines = eu_consumer_lines(sale, party);
    if run.read(|db| turnover::eu_consumer_lines(db, row.id))? == lines {
        return Ok(());
    }
    run.write(|db| turnover::set_eu_consumer_lines(db, row, lines))
}

/// The job that reads from Stripe who bought the sales of format 1, and their service periods, a few at a time.
pub(super) fn classify_sales(run: Run) -> JobResult<Next> {
    let rows = run.read(|db| turnover::unclassified(db, run.company.id, MAX_SALES_PER_RUN))?;
    for row in &rows {
        match current::read_sale(run.company, row) {
            Ok(sale) => run.write(|db| {
                service_periods::set(db, row, deferral::served_lines(&sale, run.company.policy()))?;
                classify(db, row, &sale)
            })?,
            // Such as a sale of the test mode, under a live key.
            Err(Failure { cause: Cause::NotFound | Cause::Refused, .. }) => {
                run.write(|db| turnover::end_unclassified(db, row))?
            }
            Err(failure) => return Err(failure.into()),
        }
    }
    Ok(if rows.is_empty() { Next::Done } else { Next::Again(run.app.now()) })
}

/// Runs a job that can change the totals, and then updates the warnings. It writes only when they have changed.
pub(super) fn with_warnings(run: Run, job: fn(Run) -> JobResult<Next>) -> JobResult<Next> {
    let next = job(run)?;
    let scope = scope(run.company);
    if run.read(|db| are_up_to_date(db, &scope))? {
        return Ok(next);
    }
    run.write(|db| {
        if current::has_current_settings(db, run.company)? {
            update_warnings(db, &scope)?;
        }
        Ok(())
    })?;
    Ok(next)
}

/// Keeps a finding open while an active company has not stated its NIF and its regime, and updates the warnings.
pub fn remind(db: &Db, company: CompanyId, settings: &Settings, live: Option<bool>) -> Result<()> {
    let policy = &settings.policy;
    let today = policy.day_of(db.now);
    let is_due = settings.active && !policy.has_vat_profile();
    findings::set(db, is_due, &NewFinding::new(company, FindingKind::VatProfileMissing, "", today, Args::new()))?;
    update_warnings(db, &Scope { company, live: live != Some(false), policy })
}

/// Where a company stands against one threshold.
pub struct Standing {
    pub threshold: Threshold,
    pub years: Years,
    pub warning: Option<Warning>,
}

impl Standing {
    /// A company without distance sales has no use for that threshold.
    pub fn is_worth_showing(&self) -> bool {
        let has_distance_sales =
            self.years.current.distance.is_positive() || self.years.previous.distance.is_positive();
        self.threshold == Threshold::Art53 || has_distance_sales || self.warning.is_some()
    }
}

/// For the thresholds that concern the company today.
pub fn standings(db: &Db, scope: &Scope) -> Result<Vec<Standing>> {
    let today = scope.policy.day_of(db.now);
    let years = turnover::years(db, scope, today.year(), None)?;
    let mut standings = Vec::new();
    for threshold in Threshold::iter().filter(|threshold| threshold.concerns(scope.policy, today, &years)) {
        let last_years = warning(db, scope, threshold, today.year() - 1, &years.previous)?;
        let warning = match last_years {
            Some(passed) if passed.level != Level::Near => Some(passed),
            _ => warning(db, scope, threshold, today.year(), &years.current)?,
        };
        standings.push(Standing { threshold, years: years.clone(), warning });
    }
    Ok(standings)
}

fn warning(db: &Db, scope: &Scope, threshold: Threshold, year: i16, totals: &YearTotals) -> Result<Option<Warning>> {
    let first_stopped = threshold_holds::first_day(db, scope, threshold, year)?;
    Ok(thresholds::warning(threshold, year, totals, first_stopped))
}

/// A warning as the queue holds it. It names no total, so that a person's explanation outlasts the next sale.
pub struct Notice {
    pub kind: FindingKind,
    subject: String,
    pub args: Args,
}

impl Notice {
    pub fn of(warning: Warning) -> Self {
        let Warning { threshold, year, level, tell_by } = warning;
        let kind = if level == Level::Near { FindingKind::ThresholdNear } else { FindingKind::ThresholdPassed };
        let by = tell_by.map_or_else(|| "unknown".to_owned(), calendar::portuguese);
        let args = args([("threshold", &threshold), ("year", &year), ("level", &level), ("by", &by)]);
        Self { kind, subject: format!("{threshold}:{year}"), args }
    }

    fn is(&self, finding: &Finding) -> bool {
        self.kind == finding.kind && self.subject == finding.subject && self.args == finding.args
    }

    fn finding(&self, company: CompanyId, day: Date) -> NewFinding<'_> {
        NewFinding::new(company, self.kind, &self.subject, day, self.args.clone())
    }
}

fn notices_due(db: &Db, scope: &Scope) -> Result<Vec<Notice>> {
    Ok(standings(db, scope)?.into_iter().filter_map(|standing| standing.warning).map(Notice::of).collect())
}

fn open_warnings(db: &Db, company: CompanyId) -> Result<Vec<Finding>> {
    let mut open = findings::of_kind(db, company, FindingKind::ThresholdNear)?;
    open.extend(findings::of_kind(db, company, FindingKind::ThresholdPassed)?);
    Ok(open)
}

fn are_up_to_date(db: &Db, scope: &Scope) -> Result<bool> {
    let due = notices_due(db, scope)?;
    let open = open_warnings(db, scope.company)?;
    Ok(due.len() == open.len() && open.iter().all(|finding| due.iter().any(|notice| notice.is(finding))))
}

fn update_warnings(db: &Db, scope: &Scope) -> Result<()> {
    let due = notices_due(db, scope)?;
    for finding in open_warnings(db, scope.company)? {
        if !due.iter().any(|notice| notice.is(&finding)) {
            findings::close(db, scope.company, finding.kind, &finding.subject)?;
        }
    }
    for notice in &due {
        findings::open(db, &notice.finding(scope.company, scope.policy.day_of(db.now)))?;
    }
    Ok(())
}

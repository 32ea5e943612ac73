//! Which returns a company owes, by when, and how each stands. It adds up no period that is untouched.

use anyhow::Result;
use jiff::civil::Date;
use serde::Serialize;

use super::filed::Filings;
use super::tally::scope;
use crate::app::Company;
use crate::fiscal::calendar::Month;
use crate::fiscal::returns::{self, MONTHLY_GOODS_LIMIT, ReturnKind};
use crate::fiscal::{Period, Regime};
use crate::store::Db;
use crate::store::returns::documents;

/// Before the current one. A return of an earlier quarter is listed only while it has a correction to make.
const QUARTERS_BACK: i32 = 2;
const QUARTERS_OF_GOODS: i32 = 5;

/// The most pressing first. Each has the message `returns-state-{name}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DutyState {
    ToCorrect,
    /// Past its deadline, and not marked as filed.
    Overdue,
    /// Some of its sales are pending, drafts or in review.
    Incomplete,
    Ready,
    /// Its period has not ended.
    UnderWay,
    Filed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Duty {
    pub kind: ReturnKind,
    pub period: Period,
    pub due: Date,
    pub state: DutyState,
}

impl Duty {
    /// `has_corrections` is `None` for a return that is not marked as filed.
    pub(super) fn new(
        db: &Db,
        company: &Company,
        kind: ReturnKind,
        period: Period,
        has_corrections: Option<bool>,
    ) -> Result<Self> {
        let (today, due) = (company.today(), kind.deadline(period));
        let state = match has_corrections {
            Some(true) => DutyState::ToCorrect,
            Some(false) => DutyState::Filed,
            None if today <= period.last_day() => DutyState::UnderWay,
            None if today > due => DutyState::Overdue,
            None if documents::count_unresolved(db, &scope(company, period))? > 0 => DutyState::Incomplete,
            None => DutyState::Ready,
        };
        Ok(Self { kind, period, due, state })
    }
}

/// The company's recent and current returns, and any older one that has a correction to make.
pub fn duties(db: &Db, company: &Company) -> Result<Vec<Duty>> {
    let filings = Filings::of(db, company)?;
    let today = company.today();
    let current = Period::quarter_of(today);
    let first = current.plus(-QUARTERS_BACK);
    let mut duties = Vec::new();
    for filing in &filings.current {
        let has_corrections = !filings.corrections(filing)?.is_empty();
        if has_corrections || filing.period.last_day() >= first.first_day() {
            duties.push(Duty::new(db, company, filing.kind, filing.period, Some(has_corrections))?);
        }
    }
    for quarter in (0..=QUARTERS_BACK).map(|offset| first.plus(offset)) {
        for (kind, period) in owed_in(db, company, &filings, quarter)? {
            let is_filed = filings.find(kind, period).or(filings.overlapping(kind, period)).is_some();
            if !is_filed && period.first_day() <= today {
                duties.push(Duty::new(db, company, kind, period, None)?);
            }
        }
    }
    duties.sort_by_key(|duty| (duty.due, duty.kind));
    Ok(duties)
}

/// The returns that the quarter and its months call for, as far as the company's settings and Stripe's sales tell.
pub(super) fn owed_in(
    db: &Db,
    company: &Company,
    filings: &Filings,
    quarter: Period,
) -> Result<Vec<(ReturnKind, Period)>> {
    let policy = company.policy();
    let mut owed = Vec::new();
    if quarter.last_day() < policy.start_date {
        return Ok(owed);
    }
    let months: Vec<Period> =
        quarter.months().filter(|month| *month >= Month::of(policy.start_date)).map(Period::month).collect();
    let is_monthly = !returns::filing_period(policy, quarter.last_day()).is_quarter();
    let periods = |kind, is_monthly| {
        // Once one month is filed the quarter cannot be, so its other months are owed one by one.
        let has_filed_month = filings.overlapping(kind, quarter).is_some();
        if is_monthly || has_filed_month { months.clone() } else { vec![quarter] }
    };
    for period in periods(ReturnKind::Periodic, is_monthly) {
        if policy.vat_on(period.last_day()).is_none_or(|position| position.regime == Regime::Normal) {
            owed.push((ReturnKind::Periodic, period));
        }
    }
    if documents::has_recapitulative(db, &scope(company, quarter))? {
        let is_monthly = is_monthly || has_passed_goods_limit(db, company, quarter)?;
        for period in periods(ReturnKind::Recapitulative, is_monthly) {
            if documents::has_recapitulative(db, &scope(company, period))? {
                owed.push((ReturnKind::Recapitulative, period));
            }
        }
    }
    // A registered company files a nil return too.
    let is_registered = quarter.months().any(|month| policy.vat_on(month.last_day()).is_some_and(|vat| vat.oss));
    if is_registered || documents::has_oss(db, &scope(company, quarter))? {
        owed.push((ReturnKind::Oss, quarter));
    }
    Ok(owed)
}

fn has_passed_goods_limit(db: &Db, company: &Company, quarter: Period) -> Result<bool> {
    for back in 0..QUARTERS_OF_GOODS {
        if documents::intra_eu_goods(db, &scope(company, quarter.plus(-back)))? > MONTHLY_GOODS_LIMIT {
            return Ok(true);
        }
    }
    Ok(false)
}

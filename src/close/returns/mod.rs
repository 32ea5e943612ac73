//! A company's VAT returns for a month or a quarter: Stripe's share of each figure, by tax point.

pub mod calendar;
mod fees;
mod filed;
mod labels;
mod lines;
pub mod tables;
mod tally;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use sha2::{Digest, Sha256};
use strum::IntoEnumIterator;

use self::calendar::Duty;
use self::fees::FeeLine;
pub use self::filed::Filings;
pub use self::labels::{figure_label, period_label};
pub use self::lines::Lines;
pub use self::tally::{Breakdown, Source, Tally, scope};
use crate::app::{ActionResult, Company};
use crate::close::books::fees::FeeMonth;
use crate::fiscal::calendar::Month;
use crate::fiscal::returns::{Correction, Field, Figure, Form, Gap, Line, ReturnKind};
use crate::fiscal::{Cents, Period, Regime, VatRegion};
use crate::refusal::Refusal;
use crate::store::returns::documents;
use crate::store::{Db, to_json};
use crate::words::Language;

#[derive(Serialize)]
pub struct Returns {
    pub company: String,
    pub period: Period,
    pub complete: bool,
    /// How many of the period's sales are pending, drafts or in review.
    pub unresolved: u32,
    pub seat: VatRegion,
    #[serde(flatten)]
    pub lines: Lines,
    pub fees: Vec<FeeLine>,
    pub fee_months: Vec<FeeMonth>,
    pub warnings: Vec<Warning>,
    /// The returns that are owed for this very period or were filed for it, and its quarter's OSS return.
    pub filings: Vec<Standing>,
    #[serde(skip)]
    tally: Tally,
}

/// Each has the message `returns-warning-{name}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Warning {
    NotEnded,
    /// One of its months has a difference, or has not been read, so a sale or a document may be missing.
    NotBalanced,
    /// The company started in Faturista after the period began.
    StartedWithin,
    ProfileMissing,
    ExemptRegime,
    OldNumbering,
    NegativeField,
    Unassigned,
    BuyersUnknown,
    /// Field 7 is not the recapitulative statement's total.
    RecapitulativeDiffers,
    RateMissing,
    OssNotRegistered,
    /// The kind of supply is not stated, so OSS counts it as services.
    SuppliesUnstated,
    FeeVatUnchosen,
    FeesPartial,
    /// An exempt company owes the VAT on its fees.
    FeeVatOwed,
}

#[derive(Serialize)]
pub struct Standing {
    #[serde(flatten)]
    pub duty: Duty,
    #[serde(rename = "filed")]
    pub filing: Option<Mark>,
    pub corrections: Vec<CorrectionLine>,
}

/// Who marked a return as filed, and when.
#[derive(Serialize)]
pub struct Mark {
    #[serde(skip)]
    pub id: i64,
    pub by: String,
    pub at: Timestamp,
}

#[derive(Serialize)]
pub struct CorrectionLine {
    /// In English.
    #[serde(rename = "figure")]
    label: String,
    #[serde(skip)]
    pub figure: Figure,
    pub filed: Cents,
    pub now: Cents,
    #[serde(skip)]
    pub source: Option<Source>,
}

impl Returns {
    pub fn of(db: &Db, company: &Company, period: Period) -> Result<Self> {
        let filings = Filings::of(db, company)?;
        let mut tally = Tally::of(db, company, period)?;
        for (figure, amounts) in filings.amendments_in(period.quarter())? {
            tally.totals.entry(figure).or_default().amounts += amounts;
        }
        let fee_months = std::mem::take(&mut tally.fees);
        let seat = tally::seat(company, period);
        let lines = Lines::of(&tally, period, seat);
        let unresolved = documents::count_unresolved(db, &scope(company, period))?;
        Ok(Self {
            company: company.settings.slug.clone(),
            period,
            complete: unresolved == 0,
            unresolved,
            seat,
            warnings: warnings(company, period, &lines, &fee_months, is_balanced(db, company, period)?),
            fees: fees::by_kind(&fee_months),
            fee_months,
            filings: standings(db, company, period, &filings, &tally)?,
            lines,
            tally,
        })
    }

    pub fn standing(&self, kind: ReturnKind) -> Option<&Standing> {
        self.filings.iter().find(|standing| standing.duty.kind == kind)
    }

    /// What marking this return as filed keeps.
    pub fn figures(&self, kind: ReturnKind) -> Vec<Line> {
        self.tally.lines(kind)
    }

    /// A hash of those figures, so that a person files only what they saw.
    pub fn fingerprint(&self, kind: ReturnKind) -> String {
        hex::encode(&Sha256::digest(to_json(&self.figures(kind)))[..12])
    }
}

impl Warning {
    pub fn concerns(self, kind: ReturnKind) -> bool {
        match self {
            // The return's own state says it.
            Self::NotEnded => false,
            Self::NotBalanced | Self::StartedWithin | Self::ProfileMissing => true,
            Self::ExemptRegime | Self::OldNumbering | Self::NegativeField | Self::Unassigned => {
                kind == ReturnKind::Periodic
            }
            Self::FeeVatUnchosen | Self::FeesPartial | Self::FeeVatOwed => kind == ReturnKind::Periodic,
            Self::BuyersUnknown | Self::RecapitulativeDiffers => kind != ReturnKind::Oss,
            Self::RateMissing | Self::OssNotRegistered | Self::SuppliesUnstated => kind == ReturnKind::Oss,
        }
    }
}

/// Whether the period has any of the company's months.
pub fn exists(db: &Db, company: &Company, period: Period) -> Result<bool> {
    let known = super::months(db, company)?;
    Ok(period.months().any(|month| known.contains(&month)))
}

pub fn check(db: &Db, company: &Company, period: Period) -> ActionResult<()> {
    if exists(db, company, period)? {
        return Ok(());
    }
    let start = Month::of(company.policy().start_date);
    Err(Refusal::PeriodOutOfRange { period: period.to_string(), start: start.to_string() }.into())
}

fn standings(db: &Db, company: &Company, period: Period, filings: &Filings, tally: &Tally) -> Result<Vec<Standing>> {
    let owed = calendar::owed_in(db, company, filings, period.quarter())?;
    let mut standings = Vec::new();
    for kind in ReturnKind::iter() {
        let period = kind.period_within(period);
        let Some(filing) = filings.find(kind, period) else {
            let has_amendments = kind == ReturnKind::Oss && !tally.lines(kind).is_empty();
            if (owed.contains(&(kind, period)) || has_amendments) && filings.overlapping(kind, period).is_none() {
                let duty = Duty::new(db, company, kind, period, None)?;
                standings.push(Standing { duty, filing: None, corrections: Vec::new() });
            }
            continue;
        };
        let corrections = filings.compare(filing, tally)?;
        standings.push(Standing {
            duty: Duty::new(db, company, kind, period, Some(!corrections.is_empty()))?,
            filing: Some(Mark { id: filing.id, by: filing.filed_by.clone(), at: filing.filed_at }),
            corrections: corrections.into_iter().map(|found| CorrectionLine::of(found, period, tally)).collect(),
        });
    }
    Ok(standings)
}

impl CorrectionLine {
    fn of(Correction { figure, filed, now }: Correction, period: Period, tally: &Tally) -> Self {
        let source = tally.totals.get(&figure).and_then(|total| total.source);
        Self { label: figure_label(&figure, period, Language::En), figure, filed, now, source }
    }
}

/// Whether each of its months that has ended balances.
fn is_balanced(db: &Db, company: &Company, period: Period) -> Result<bool> {
    let known = super::months(db, company)?;
    for month in period.months().filter(|month| known.contains(month) && month.last_day() < company.today()) {
        if !super::MonthStatus::of(db, company, month)?.balanced {
            return Ok(false);
        }
    }
    Ok(true)
}

fn warnings(company: &Company, period: Period, lines: &Lines, fees: &[FeeMonth], is_balanced: bool) -> Vec<Warning> {
    let policy = company.policy();
    let position = policy.vat_on(period.last_day());
    let for_oss = policy.vat_on(period.quarter().last_day());
    let has_oss = !lines.oss.is_empty();
    let lacks_a_buyer = lines.recapitulative.iter().any(|line| line.vat_number.is_empty())
        || lines.annex_40.iter().any(|line| line.nif.is_none())
        || lines.unassigned.iter().any(|line| line.why == Gap::BuyerUnknown);
    let has_fees = fees.iter().any(|month| !month.totals.invoiced().is_zero());
    let has_ended = company.today() > period.last_day();
    let checks = [
        (Warning::NotEnded, !has_ended),
        (Warning::NotBalanced, !is_balanced),
        (Warning::StartedWithin, policy.start_date > period.first_day()),
        (Warning::ProfileMissing, position.is_none()),
        (Warning::ExemptRegime, position.is_some_and(|position| position.regime != Regime::Normal)),
        (Warning::OldNumbering, !Form::of(period).has_known_numbers()),
        (Warning::NegativeField, lines.vat_return.iter().any(|line| line.amount.is_negative())),
        (Warning::Unassigned, lines.unassigned.iter().any(|line| line.why != Gap::NoField)),
        (Warning::BuyersUnknown, lacks_a_buyer),
        (Warning::RecapitulativeDiffers, lines.recapitulative_total() != lines.sum_of(|field| field == Field::IntraEu)),
        (Warning::RateMissing, lines.oss_rates.iter().any(|line| line.per_euro.is_none())),
        (Warning::OssNotRegistered, has_oss && for_oss.is_some_and(|position| !position.oss)),
        (Warning::SuppliesUnstated, has_oss && for_oss.is_none_or(|position| position.supplies.is_none())),
        (Warning::FeeVatUnchosen, has_fees && policy.books.fee_vat.is_none()),
        (Warning::FeesPartial, has_ended && fees.iter().any(|month| !month.complete)),
        (Warning::FeeVatOwed, lines.fee_vat_payable().is_positive()),
    ];
    checks.into_iter().filter(|(_, applies)| *applies).map(|(warning, _)| warning).collect()
}

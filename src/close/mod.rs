//! A company's month, worked out from stored data alone: what is left to do, the figures, and their tables.

pub mod books;
mod clearing;
mod columns;
mod difference;
mod entries;
mod finding_amount;
mod month_entries;
mod month_status;
mod obstacle;
mod report_tables;
pub mod returns;
mod rows;
pub mod saft;
pub mod tables;
mod terms;
mod topic;
mod vat;
mod vat_rows;
pub mod workbook;

use std::ops::Range;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use strum::IntoEnumIterator;

pub use self::clearing::{Account, Payout};
pub use self::difference::{Cause, Difference, DifferenceKind};
pub use self::entries::{Entry, Outcome};
pub use self::month_status::{MonthStatus, MonthVerdict, Side};
pub use self::obstacle::Obstacle;
use self::saft::SaftStatus;
use self::tables::Topic;
pub use self::terms::Unpaid;
pub use self::vat::{Bridge, DocumentLine, OssLine};
use crate::app::{ActionResult, Company};
use crate::fiscal::Cents;
use crate::fiscal::calendar::Month;
use crate::refusal::Refusal;
use crate::store::Db;
use crate::store::closing::closings::Figures;
use crate::store::closing::months::{Scope, documents_of_month, invoices_dated_elsewhere};
use crate::store::closing::reopenings::{self, Reopening};
use crate::store::closing::saft_checks::CheckedFile;
use crate::store::closing::sync_cursors::{self, List};

/// Amounts are euro cents, except where a row names its currency.
#[derive(Serialize)]
pub struct Report {
    pub company: String,
    pub month: Month,
    #[serde(flatten)]
    pub status: MonthStatus,
    #[serde(flatten)]
    pub figures: Figures,
    /// The credit notes against the month's payments, whatever their date.
    pub credited_total: Cents,
    /// The VAT of the documents dated in the month, less Stripe's.
    pub rounding_total: Cents,
    pub payments: Vec<Entry>,
    pub refunds: Vec<Entry>,
    pub disputes: Vec<Entry>,
    /// The invoices on terms, of any month, that were still unpaid at this one's end.
    pub unpaid: Vec<Unpaid>,
    /// The invoices and credit notes dated in the month.
    pub documents: Vec<DocumentLine>,
    /// The invoices whose tax point is in the month and whose date is not.
    pub dated_elsewhere: Vec<DocumentLine>,
    pub bridge: Bridge,
    /// For the month's whole quarter, by tax point and in the documents' euros.
    pub oss: Vec<OssLine>,
    pub clearing: Vec<Account>,
    pub payouts: Vec<Payout>,
    /// The latest check against a SAF-T.
    pub saft: Option<SaftStatus>,
    /// Those that were withdrawn, latest first.
    pub earlier_sign_offs: Vec<Reopening>,
}

impl Report {
    pub fn of(db: &Db, company: &Company, month: Month) -> Result<Self> {
        Self::for_topics(db, company, month, &Topic::iter().collect::<Vec<_>>())
    }

    /// The verdict and the totals are always whole. A list that none of these tables draws from is left empty.
    pub fn for_topics(db: &Db, company: &Company, month: Month, topics: &[Topic]) -> Result<Self> {
        let scope = scope(company, month);
        let mut status = MonthStatus::of(db, company, month)?;
        let entries = month_entries::MonthEntries::read(db, company, &scope)?;
        status.add(entries.gaps());
        let documents = documents_of_month(db, &scope)?;
        let wants = |users: &[Topic]| users.iter().any(|topic| topics.contains(topic));
        let wants_payouts = wants(&[Topic::Payouts, Topic::PayoutLines]);
        let elsewhere = invoices_dated_elsewhere(db, &scope)?;
        let bridge = Bridge::of(&documents, &elsewhere);
        let figures = entries.figures(vat::bands(&documents), bridge.by_tax_point.portugal);
        let rounding_total = vat::rounding(&documents);
        let mut documents: Vec<_> = documents.into_iter().map(DocumentLine::of).collect();
        if wants(&[Topic::ReverseCharge]) {
            vat::add_buyers(db, &mut documents)?;
        }
        Ok(Self {
            company: company.settings.slug.clone(),
            month,
            status,
            figures,
            credited_total: entries.credited,
            rounding_total,
            oss: if wants(&[Topic::Oss]) { vat::oss(db, &scope)? } else { Vec::new() },
            documents,
            dated_elsewhere: elsewhere.into_iter().map(DocumentLine::of).collect(),
            bridge,
            clearing: if wants(&[Topic::Clearing]) { clearing::accounts(db, &scope)? } else { Vec::new() },
            payouts: if wants_payouts { clearing::payouts(db, company, &scope)? } else { Vec::new() },
            payments: entries.payments,
            refunds: entries.refunds,
            disputes: entries.disputes,
            unpaid: if wants(&[Topic::Unpaid, Topic::Summary]) { terms::unpaid(db, &scope)? } else { Vec::new() },
            saft: if wants(&[Topic::Summary]) { SaftStatus::of(db, company, month)? } else { None },
            earlier_sign_offs: reopenings::of_month(db, company.id, month)?,
        })
    }

    pub fn figures_of(db: &Db, company: &Company, month: Month) -> Result<Figures> {
        let scope = scope(company, month);
        let documents = documents_of_month(db, &scope)?;
        let bridge = Bridge::of(&documents, &invoices_dated_elsewhere(db, &scope)?);
        Ok(month_entries::MonthEntries::read(db, company, &scope)?
            .figures(vat::bands(&documents), bridge.by_tax_point.portugal))
    }

    pub fn saft_to_sign(&self) -> Option<&CheckedFile> {
        self.saft.as_ref()?.file_to_sign()
    }

    /// The figures that were signed off, when today's are others.
    pub fn signed_otherwise(&self) -> Option<&Figures> {
        self.status.sign_off.as_ref().map(|signed| &signed.figures).filter(|signed| signed.differ_from(&self.figures))
    }
}

/// In the company's time zone.
pub fn span(company: &Company, month: Month) -> Range<Timestamp> {
    company.policy().start_of(month.first_day())..company.policy().start_of(month.plus(1).first_day())
}

fn scope(company: &Company, month: Month) -> Scope {
    Scope { company: company.id, month, span: span(company, month), live: company.live != Some(false) }
}

/// The months that have a report, latest first. Moving the start date later does not remove the months already read.
pub fn months(db: &Db, company: &Company) -> Result<Vec<Month>> {
    let policy = company.policy();
    let read_from = sync_cursors::get(db, company.id, List::Movements)?.covers_from;
    let first = Month::of(read_from.map_or(policy.start_date, |from| policy.day_of(from).min(policy.start_date)));
    let all = std::iter::successors(Some(Month::of(company.today())), |month| Some(month.plus(-1)));
    Ok(all.take_while(|month| *month >= first).collect())
}

pub fn check(db: &Db, company: &Company, month: Month) -> ActionResult<()> {
    if months(db, company)?.contains(&month) {
        return Ok(());
    }
    let start = Month::of(company.policy().start_date);
    Err(Refusal::MonthOutOfRange { month: month.to_string(), start: start.to_string() }.into())
}

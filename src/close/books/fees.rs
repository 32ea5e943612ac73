//! Stripe's fees by the months of its own invoice, which run in UTC.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use serde::Serialize;

use crate::app::Company;
use crate::fiscal::Cents;
use crate::fiscal::books::fees::{self, FeeTotals, ReverseCharge};
use crate::fiscal::calendar::Month;
use crate::store::Db;
use crate::store::billing::rates;
use crate::store::closing::ledger;
use crate::store::closing::sync_cursors::{self, List};

/// In euro cents. Another currency is at the ECB's rate of the month's last day.
#[derive(Debug, Serialize)]
pub struct FeeMonth {
    pub month: Month,
    #[serde(flatten)]
    pub totals: FeeTotals,
    /// What the company's own month has more, because its midnight is not UTC's.
    pub time_zone_shift: Cents,
    /// The fees in each currency that has no rate, which are in none of the other figures.
    pub unconverted: BTreeMap<String, Cents>,
    /// Stripe has been read from the month's start to its end, with the kind of each fee.
    pub complete: bool,
    /// `None` without a treatment that asks for it, or without a VAT position.
    pub reverse_charge: Option<ReverseCharge>,
    pub modelo_30_due: Date,
}

#[derive(Default)]
struct Charged {
    totals: FeeTotals,
    unconverted: BTreeMap<String, Cents>,
    has_unsplit: bool,
}

impl FeeMonth {
    pub fn of(db: &Db, company: &Company, month: Month) -> Result<Self> {
        let cursor = sync_cursors::get(db, company.id, List::Movements)?;
        let in_utc = utc_midnight(month.first_day())?..utc_midnight(month.plus(1).first_day())?;
        let covers_start = cursor.covers_from.is_some_and(|from| from <= in_utc.start);
        let is_read = covers_start && cursor.covers_to >= Some(in_utc.end);
        // A payout can bring in some movements from before the reading begins.
        let since = |span: Range<Timestamp>| span.start.max(cursor.covers_from.unwrap_or(span.start))..span.end;
        let rate_day = (month.last_day() + 1.day()).min(company.today());
        let invoiced = charged(db, company, since(in_utc), rate_day)?;
        let local = charged(db, company, since(crate::close::span(company, month)), rate_day)?;

        let policy = company.policy();
        let chosen = policy.books.fee_vat.zip(policy.vat_on(month.last_day()));
        Ok(Self {
            month,
            time_zone_shift: local.totals.total() - invoiced.totals.total(),
            complete: is_read && !invoiced.has_unsplit && invoiced.unconverted.is_empty(),
            reverse_charge: chosen.and_then(|(treatment, position)| {
                ReverseCharge::of(&invoiced.totals, treatment, position, month.last_day())
            }),
            totals: invoiced.totals,
            unconverted: invoiced.unconverted,
            modelo_30_due: fees::modelo_30_due(month),
        })
    }

    /// All that was taken in the company's own month.
    pub fn in_statement(&self) -> Cents {
        self.totals.total() + self.time_zone_shift
    }
}

fn utc_midnight(day: Date) -> Result<Timestamp> {
    Ok(TimeZone::UTC.to_timestamp(day.into())?)
}

fn charged(db: &Db, company: &Company, span: Range<Timestamp>, rate_day: Date) -> Result<Charged> {
    let mut charged = Charged::default();
    for sum in ledger::fee_sums(db, company.id, &span)? {
        charged.has_unsplit |= sum.has_unsplit;
        if sum.currency == "eur" || sum.totals == FeeTotals::default() {
            charged.totals += sum.totals;
        } else if let Some(exchange) = rates::before(db, &sum.currency, rate_day)? {
            charged.totals += sum.totals.map(|amount| exchange.to_euro_cents(amount, &sum.currency));
        } else {
            charged.unconverted.insert(sum.currency, sum.totals.total());
        }
    }
    Ok(charged)
}

//! The revenue that is invoiced and not yet earned at the end of a day.

use anyhow::Result;
use jiff::civil::Date;
use serde::Serialize;

use crate::app::Company;
use crate::fiscal::Cents;
use crate::fiscal::books::deferral::{self, Credit};
use crate::store::billing::{documents, service_periods};
use crate::store::{Db, SaleId};

/// In euro cents, without VAT.
#[derive(Debug, Serialize)]
pub struct DeferredSale {
    pub sale: String,
    pub document: Option<String>,
    pub date: Date,
    pub first_day: Date,
    pub last_day: Date,
    /// Less its credit notes.
    pub net: Cents,
    pub deferred: Cents,
}

/// Streams the sales that have something deferred, and returns their total.
pub fn each_sale(
    db: &Db,
    company: &Company,
    day: Date,
    mut visit: impl FnMut(DeferredSale) -> Result<()>,
) -> Result<Cents> {
    let mut total = Cents::ZERO;
    service_periods::each_running(db, company.id, company.live != Some(false), day, |sale| {
        let credits = if sale.has_credit_notes { credits(db, sale.id, day)? } else { Vec::new() };
        let deferred = deferral::deferred(&sale.lines, sale.net, &credits, day);
        let Some(period) = deferral::span(&sale.lines).filter(|_| !deferred.is_zero()) else { return Ok(()) };
        total += deferred;
        visit(DeferredSale {
            sale: sale.stripe_id,
            document: sale.documents,
            date: sale.date,
            first_day: period.first_day,
            last_day: period.last_day,
            net: sale.net - credits.iter().map(|credit| credit.net).sum::<Cents>(),
            deferred,
        })
    })?;
    Ok(total)
}

pub fn total(db: &Db, company: &Company, day: Date) -> Result<Cents> {
    each_sale(db, company, day, |_| Ok(()))
}

fn credits(db: &Db, sale: SaleId, day: Date) -> Result<Vec<Credit>> {
    let mut credits = Vec::new();
    for (note, net) in service_periods::credit_notes(db, sale, day)? {
        credits.extend(deferral::credits(net, documents::plan(db, note)?.as_ref()));
    }
    Ok(credits)
}

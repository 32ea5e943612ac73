//! Reads a stored sale again, and tells whether it or the settings have changed.

use std::sync::Arc;

use anyhow::Result;

use crate::app::{App, Company};
use crate::fiscal::{Reason, Sale};
use crate::net::{Cause, Failure, Service};
use crate::store::Db;
use crate::store::billing::sales::SaleRow;
use crate::store::firm::companies;

/// The sale as Stripe has it now. Unless its payments have changed, it keeps the times that were stored for it.
pub fn read_sale(company: &Company, row: &SaleRow) -> Result<Sale, Failure> {
    let sale = company.stripe.sale(&row.stripe_id, row.source, company.policy())?;
    let sale = sale.ok_or_else(|| Failure::new(Service::Stripe, Cause::NotFound, "the invoice shows no payment"))?;
    let sale = sale.invoiced_at_finalisation(row.terms.is_some());
    if has_changed(row, &sale) {
        return Ok(sale);
    }
    Ok(with_stored_times(sale, row))
}

pub(super) fn with_stored_times(sale: Sale, row: &SaleRow) -> Sale {
    // Its tax point does not move with its payments, or it had no time of payment to keep.
    if row.terms.is_some() || row.paid_at.is_none() {
        return Sale { arose_at: row.arose_at, ..sale };
    }
    Sale { arose_at: row.arose_at, paid_at: row.paid_at, paid_at_origin: row.origins.date, ..sale }
}

/// The same as `read_sale`, unless a job has only just read it. It is kept in memory for the next steps.
pub(super) fn recent_sale(app: &App, company: &Company, row: &SaleRow) -> Result<Arc<Sale>, Failure> {
    if let Some(sale) = app.recent_sales.get(company, &row.stripe_id, app.now())
        && !has_changed(row, &sale)
        && sale.arose_at == row.arose_at
    {
        return Ok(sale);
    }
    let sale = read_sale(company, row)?;
    app.recent_sales.put(company, &sale, app.now());
    Ok(Arc::new(sale))
}

/// A change of settings looks only at the sales that are skipped or in review by then. So a job that began before
/// the change must not put a sale in either state.
pub(super) fn has_current_settings(db: &Db, company: &Company) -> Result<bool> {
    Ok(companies::revision(db, company.id)? == Some(company.revision))
}

/// A repeated event changes nothing: a fiscal question is never retried by the machine.
pub(super) fn has_changed(known: &SaleRow, sale: &Sale) -> bool {
    let has_new_payment = sale.payments.iter().any(|payment| !known.payments.contains(&payment.id));
    let is_settled_otherwise = known
        .state
        .reasons()
        .iter()
        .any(|reason| matches!(reason, Reason::PaidDiffers { settlement } if *settlement != sale.settlement));
    let has_other_terms = match sale.terms_in_force() {
        Some(terms) => known.terms != Some(terms.status) || known.outstanding != terms.outstanding,
        None => known.terms.is_some(),
    };
    // An invoice that is marked as paid gains no payment.
    let is_newly_paid = known.paid_at.is_none() && sale.paid_at.is_some();
    let has_other_amounts = known.paid != sale.paid() || known.total != sale.total;
    has_other_amounts || has_new_payment || is_newly_paid || is_settled_otherwise || has_other_terms
}

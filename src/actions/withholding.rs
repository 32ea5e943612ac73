//! A withholding as a person types it, and keeping it for a customer's later sales.

use rust_decimal::Decimal;

use super::review::act;
use crate::app::{ActionResult, App};
use crate::fiscal::withholding::{IncomeTax, Withholding, WithholdingCheck, WithholdingSize};
use crate::fiscal::{BuyerCorrection, Reason, money};
use crate::refusal::Refusal;
use crate::store::billing::decisions;
use crate::store::billing::sales::{self, SaleRow};
use crate::store::{Db, SaleId};

/// `None` when neither `rate` nor `amount` is given. Both together are refused.
pub fn parse(
    tax: IncomeTax,
    rate: Option<&str>,
    amount: Option<&str>,
    currency: &str,
) -> Result<Option<Withholding>, Refusal> {
    let size = match (rate, amount) {
        (None, None) => return Ok(None),
        (Some(rate), None) => {
            WithholdingSize::Rate(money::parse_rate(rate).map_err(|refusal| refusal.in_field("withholding_rate"))?)
        }
        (None, Some(amount)) => WithholdingSize::Amount(
            money::parse_amount(amount, currency).map_err(|refusal| refusal.in_field("withholding_amount"))?,
        ),
        (Some(_), Some(_)) => return Err(Refusal::WithholdingMissing),
    };
    Ok(Some(Withholding { tax, size }))
}

/// A rate that is only for a customer's later sales.
pub fn parse_usual(tax: IncomeTax, rate: &str) -> Result<Withholding, Refusal> {
    let rate = money::parse_rate(rate).map_err(|_| Refusal::WithholdingRateInvalid)?;
    Ok(Withholding { tax, size: WithholdingSize::Rate(rate) })
}

/// Keeps the rate for the later sales of this sale's customer. The sale's own invoice stays as it is.
pub fn keep(app: &App, actor: &str, id: SaleId, seen: Option<i64>, withholding: Withholding) -> ActionResult<()> {
    act(app, actor, id, seen, "withholding_kept", |db, sale| {
        withholding.check(sale.total)?;
        sales::raise_version(db, sale.id)?;
        keep_for_customer(db, sale, withholding)
    })
}

/// Refuses a withholding that could not serve the customer's later sales.
pub fn check_for_customer(withholding: &Withholding) -> Result<(), Refusal> {
    match withholding.size {
        // It goes on invoices that nobody previews, so 0,23 must not pass for 23%.
        WithholdingSize::Rate(rate) if rate < Decimal::ONE => Err(Refusal::WithholdingRateLow),
        WithholdingSize::Rate(_) => Ok(()),
        WithholdingSize::Amount(_) => Err(Refusal::WithholdingNeedsRate),
    }
}

pub(super) fn keep_for_customer(db: &Db, sale: &SaleRow, withholding: Withholding) -> ActionResult<()> {
    check_for_customer(&withholding)?;
    let customer = sale.customer.as_ref().ok_or(Refusal::WithholdingNeedsCustomer)?;
    let earlier = decisions::customer_correction(db, sale)?.unwrap_or_default();
    let correction = BuyerCorrection { usual_withholding: Some(withholding), ..earlier };
    decisions::set_customer_correction(db, sale.company_id, customer, &correction)?;
    Ok(())
}

/// For when a person corrects a rate that did not fit the sale's payment. If it was kept for the customer too, it would
/// go on their next invoice on terms, which has no payment to refute it.
pub(super) fn forget_refuted_rate(db: &Db, sale: &SaleRow) -> ActionResult<()> {
    let is_refuted = sale.state.reasons().contains(&Reason::WithholdingInvalid { check: WithholdingCheck::Paid });
    let (Some(customer), Some(kept)) = (&sale.customer, decisions::customer_correction(db, sale)?) else {
        return Ok(());
    };
    if !is_refuted || kept.usual_withholding != decisions::own(db, sale.id)?.withholding {
        return Ok(());
    }
    let rest = BuyerCorrection { usual_withholding: None, ..kept };
    if rest == BuyerCorrection::default() {
        decisions::end_customer_correction(db, sale)?;
    } else {
        decisions::set_customer_correction(db, sale.company_id, customer, &rest)?;
    }
    Ok(())
}

//! A withholding as a person types it, and keeping it for a customer's later sales.

use crate::app::ActionResult;
use crate::fiscal::withholding::{IncomeTax, Withholding, WithholdingSize};
use crate::fiscal::{BuyerCorrection, money};
use crate::refusal::Refusal;
use crate::store::Db;
use crate::store::billing::decisions;
use crate::store::billing::sales::SaleRow;

/// Exactly one of `rate` and `amount` must be given.
pub fn parse(tax: IncomeTax, rate: Option<&str>, amount: Option<&str>, currency: &str) -> Result<Withholding, Refusal> {
    let size = match (rate, amount) {
        (Some(rate), None) => {
            WithholdingSize::Rate(money::parse_rate(rate).map_err(|refusal| refusal.in_field("withholding_rate"))?)
        }
        (None, Some(amount)) => WithholdingSize::Amount(
            money::parse_amount(amount, currency).map_err(|refusal| refusal.in_field("withholding_amount"))?,
        ),
        _ => return Err(Refusal::WithholdingMissing),
    };
    Ok(Withholding { tax, size })
}

/// Refuses a withholding that could not serve the customer's later sales.
pub fn check_for_customer(withholding: &Withholding) -> Result<(), Refusal> {
    match withholding.size {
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

//! Stripe's own check of a customer's EU VAT id.

use jiff::Timestamp;

use super::wire::customer::{Customer, TaxId};
use super::{Result, Stripe};
use crate::fiscal::tax_id;
use crate::fiscal::vat_proof::{Checker, Validity, VatNumber, VatVerdict};
use crate::net::Cause;

impl Stripe {
    /// `None` where the customer does not hold this id, or Stripe has no verdict on it.
    pub fn vat_verdict(&self, customer: Option<&str>, number: &VatNumber) -> Result<Option<VatVerdict>> {
        let Some(id) = customer else { return Ok(None) };
        let customer: Customer = match self.get(&["customers", id], &[("expand[]", "tax_ids")]) {
            Ok(customer) => customer,
            // VIES is asked instead.
            Err(failure) if matches!(failure.cause, Cause::NotFound | Cause::Refused | Cause::Permission) => {
                return Ok(None);
            }
            Err(failure) => return Err(failure),
        };
        let ids = customer.tax_ids.iter().flat_map(|list| &list.data);
        let verdicts = ids.filter(|id| is_same(id, number)).filter_map(verdict);
        Ok(verdicts.max_by_key(|verdict| verdict.checked_at))
    }
}

fn is_same(id: &TaxId, number: &VatNumber) -> bool {
    let Some(text) = id.value.as_str() else { return false };
    let Ok(Some(parsed)) = tax_id::TaxId::parse(text, None, None) else { return false };
    parsed.number == number.as_str()
}

/// Stripe does not date its check, which it makes when the id is added.
fn verdict(id: &TaxId) -> Option<VatVerdict> {
    let validity = match id.verification.status.as_str()? {
        "verified" => Validity::Valid,
        "unverified" => Validity::Invalid,
        _ => return None,
    };
    let checked_at = Timestamp::from_second(id.created.unwrap_or(0)).ok()?;
    Some(VatVerdict { checker: Checker::Stripe, validity, checked_at, consultation: None })
}

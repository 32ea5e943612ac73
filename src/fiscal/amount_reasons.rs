//! The reasons for review that come from a sale's amounts.

use super::{AmountCheck, Reason, Sale, Settlement};

pub(super) fn paid_differs(sale: &Sale) -> Reason {
    match sale.settlement {
        Settlement::OutsideStripe => Reason::PaidOutsideStripe,
        settlement => Reason::PaidDiffers { settlement },
    }
}

pub(super) fn inconsistent(check: AmountCheck) -> Reason {
    Reason::AmountsInconsistent { check, lines: Vec::new() }
}

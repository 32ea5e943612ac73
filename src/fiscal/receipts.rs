//! What an invoice's receipts are for, and whether receipts that someone else made already cover a payment.

use super::{Cents, money};

/// An issued invoice, as far as its receipts depend on it.
#[derive(Clone, Copy, Debug)]
pub struct Invoiced {
    /// Its total less any withholding, in euro cents.
    pub payable: Cents,
    /// What that covers, in the sale's currency.
    pub amount: Cents,
}

/// The euro cents of each payment's receipt, at the invoice's own rate. Every receipt's amount comes from here.
///
/// They are worked out on the running total, so the last payment takes the last cent and an overpayment nothing.
pub fn amounts(invoice: Invoiced, payments: &[Cents]) -> Vec<Cents> {
    let mut paid = Cents::ZERO;
    let mut receipted = Cents::ZERO;
    let mut amounts = Vec::new();
    for &payment in payments {
        paid += payment;
        let so_far = money::share(invoice.payable, paid.min(invoice.amount), invoice.amount);
        amounts.push(so_far - receipted);
        receipted = so_far;
    }
    amounts
}

/// The sum of the receipts once this much has been paid.
pub fn total(invoice: Invoiced, paid: Cents) -> Cents {
    amounts(invoice, &[paid]).into_iter().sum()
}

/// What an invoice's receipts that name no payment mean for the first payment that lacks a receipt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cover {
    Lacking,
    Covered,
    Unclear,
}

/// `unnamed` is the sum of those receipts, and `earlier` that of the earlier payments with no standing receipt of
/// their own. `due` has the receipts still to be made, oldest first.
pub fn cover(unnamed: Cents, earlier: Cents, due: &[Cents]) -> Cover {
    if unnamed.is_zero() || unnamed == earlier {
        return Cover::Lacking;
    }
    let mut sum = earlier;
    for &amount in due {
        sum += amount;
        if sum == unnamed {
            return Cover::Covered;
        }
    }
    Cover::Unclear
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn receipts_made_by_hand_cover_a_payment_only_when_they_add_up_exactly() {
        let due = [Cents(100), Cents(146)];
        assert_eq!(cover(Cents(0), Cents(50), &due), Cover::Lacking);
        assert_eq!(cover(Cents(50), Cents(50), &due), Cover::Lacking);
        assert_eq!(cover(Cents(150), Cents(50), &due), Cover::Covered);
        assert_eq!(cover(Cents(246), Cents(0), &due), Cover::Covered);
        assert_eq!(cover(Cents(146), Cents(0), &due), Cover::Unclear);
    }

    proptest! {
        #![proptest_config(crate::fiscal::tests::seeded())]

        #[test]
        fn the_receipts_of_a_paid_invoice_add_up_to_it_and_a_later_payment_changes_no_earlier_one(
            parts in prop::collection::vec(1..500_000_i64, 1..6),
            total in 1..3_000_000_i64,
            excess in 1..1000_i64,
        ) {
            let mut payments: Vec<Cents> = parts.into_iter().map(Cents).collect();
            let invoice = Invoiced { payable: Cents(total), amount: payments.iter().sum() };
            let receipts = amounts(invoice, &payments);
            prop_assert_eq!(receipts.iter().sum::<Cents>(), invoice.payable);
            prop_assert!(receipts.iter().all(|receipt| !receipt.is_negative()));

            payments.push(Cents(excess));
            prop_assert_eq!(amounts(invoice, &payments), [receipts, vec![Cents::ZERO]].concat());
        }
    }
}

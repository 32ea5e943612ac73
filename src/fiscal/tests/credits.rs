//! Successive credit notes against one invoice.

use jiff::civil::date;
use proptest::prelude::*;

use crate::fiscal::credit::{Creditable, Grounds};
use crate::fiscal::{Cents, Plan, PlanLine, ProviderTax, Series, money};

/// `per_hundred` units of the sale's currency make 100 euro cents.
fn invoice(lines: &[(Cents, usize)], per_hundred: i64) -> Plan {
    let line = |(at, &(gross, band)): (usize, &(Cents, usize))| {
        let provider_tax =
            ProviderTax { id: band.to_string(), rate: [23, 13, 6, 0][band].into(), ..Default::default() };
        let tax = money::included_tax(gross, provider_tax.rate);
        PlanLine { quantity: 1, gross, tax, provider_tax, stripe_line: Some(format!("il_{at}")), ..Default::default() }
    };
    let plan = Plan { lines: lines.iter().enumerate().map(line).collect(), ..Plan::default() };
    Plan { amount: plan.total() * per_hundred / 100, ..plan }
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn any_sequence_of_partial_refunds_is_credited_exactly_and_never_beyond_the_invoice(
        lines in prop::collection::vec(((1..500_000_i64).prop_map(Cents), 0..4_usize), 1..12),
        per_hundred in prop_oneof![Just(100), 101..20_000_i64],
        refunds in prop::collection::vec((any::<u32>(), prop::option::of(0..12_usize)), 0..10),
    ) {
        let invoice = invoice(&lines, per_hundred);
        let (mut left, mut notes) = (invoice.amount, Vec::<Plan>::new());
        for refund in refunds.into_iter().map(Some).chain([None]) {
            let amount = refund.map_or(left, |(size, _)| Cents(i64::from(size) % (left.0 + 1)));
            let by_stripe = Vec::from_iter(refund.and_then(|(_, line)| line).map(|line| (format!("il_{line}"), amount)));
            let creditable = Creditable::new(&invoice, &notes);
            if creditable.euros(amount).is_zero() {
                continue;
            }
            let day = date(2027, 3, 10);
            let grounds = Grounds { invoice_number: "FR A/1", refund_id: "re_1", refund_day: day, amount, reason: "" };
            let note = creditable.plan(&creditable.propose(amount, &by_stripe), &grounds, Series::default(), day).unwrap();
            prop_assert!(creditable.has_room_for(&note) && (per_hundred != 100 || note.total() == amount));
            prop_assert!(note.lines.iter().all(|line| line.gross.is_positive() && (Cents::ZERO..=line.gross).contains(&line.tax)));
            left -= amount;
            notes.push(note);
        }
        // No part is negative, so ending exactly on each line also means never having passed it.
        for line in &invoice.lines {
            let parts = notes.iter().flat_map(|note| &note.lines).filter(|part| part.stripe_line == line.stripe_line);
            let credited = parts.fold((Cents::ZERO, Cents::ZERO), |(gross, tax), part| (gross + part.gross, tax + part.tax));
            prop_assert_eq!(credited, (line.gross, line.tax));
        }
    }
}

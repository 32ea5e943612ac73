//! Successive refunds against a sale's invoices.

use jiff::civil::date;
use proptest::prelude::*;

use crate::fiscal::credit::{self, Creditable, Grounds};
use crate::fiscal::{Cents, CreditPart, Plan, PlanLine, ProviderTax, Series, money};
use crate::refusal::Refusal;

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

fn part_of(line: usize, gross: Cents) -> CreditPart {
    CreditPart { line: Some(format!("il_{line}")), gross, ..CreditPart::default() }
}

fn lines() -> impl Strategy<Value = Vec<(Cents, usize)>> {
    prop::collection::vec(((1..500_000_i64).prop_map(Cents), 0..4_usize), 1..12)
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn any_sequence_of_partial_refunds_is_credited_exactly_and_never_beyond_an_invoice(
        invoices in prop::collection::vec(lines(), 1..4),
        per_hundred in prop_oneof![Just(100), 101..20_000_i64],
        refunds in prop::collection::vec((any::<u32>(), prop::option::of(0..12_usize)), 0..10),
    ) {
        let invoices: Vec<Plan> = invoices.iter().map(|lines| invoice(lines, per_hundred)).collect();
        let mut notes = vec![Vec::<Plan>::new(); invoices.len()];
        let day = date(2027, 3, 10);
        let grounds = Grounds { invoice_number: "FR A/1", refund_id: "re_1", refund_day: day, reason: "" };
        for refund in refunds.into_iter().map(Some).chain([None]) {
            let creditables: Vec<Creditable> =
                invoices.iter().zip(&notes).map(|(invoice, notes)| Creditable::new(invoice.clone(), notes)).collect();
            let creditables: Vec<&Creditable> = creditables.iter().collect();
            let room = credit::room(&creditables);
            let amount = refund.map_or(room, |(size, _)| Cents(i64::from(size) % (room.0 + 1)));
            let by_stripe = Vec::from_iter(refund.and_then(|(_, line)| line).map(|line| part_of(line, amount)));
            let mut credited = Cents::ZERO;
            for (index, share) in credit::propose(&creditables, amount, &by_stripe).iter().enumerate() {
                if share.euros().is_zero() {
                    continue;
                }
                let note = creditables[index].plan(share, &grounds, Series::default(), day).unwrap();
                prop_assert!(creditables[index].has_room_for(&note));
                prop_assert!(note.lines.iter().all(|line| line.gross.is_positive() && (Cents::ZERO..=line.gross).contains(&line.tax)));
                credited += note.total();
                notes[index].push(note);
            }
            prop_assert!(per_hundred != 100 || credited == amount);
        }
        // No part is negative, so ending exactly on each line also means never having passed it.
        for (invoice, notes) in invoices.iter().zip(&notes) {
            for line in &invoice.lines {
                let parts = notes.iter().flat_map(|note| &note.lines).filter(|part| part.stripe_line == line.stripe_line);
                let credited = parts.fold((Cents::ZERO, Cents::ZERO), |(gross, tax), part| (gross + part.gross, tax + part.tax));
                prop_assert_eq!(credited, (line.gross, line.tax));
            }
        }
    }

    #[test]
    fn a_pro_rata_refund_gives_each_rate_its_share_to_the_cent(
        lines in prop::collection::vec(((1..5000_i64).prop_map(Cents), 0..4_usize), 1..120),
        size in 1..100_000_i64,
    ) {
        let plan = invoice(&lines, 100);
        let amount = Cents(size).min(plan.total());
        let share = credit::propose(&[&Creditable::new(plan.clone(), &[])], amount, &[]).remove(0);
        for band in 0..4 {
            let of_band = || lines.iter().zip(&share.split).filter(|((_, own), _)| *own == band);
            let invoiced: Cents = of_band().map(|((gross, _), _)| gross).sum();
            let credited: Cents = of_band().map(|(_, part)| part).sum();
            prop_assert!((credited - money::share(amount, invoiced, plan.total())).abs() <= Cents(1));
        }
    }
}

#[test]
fn a_part_finds_its_rate_on_whichever_invoice_has_it() {
    let first = Creditable::new(invoice(&[(Cents(1230), 0)], 100), &[]);
    let second = Creditable::new(invoice(&[(Cents(1060), 2)], 100), &[]);
    let at_6 = CreditPart { gross: Cents(530), rate: Some(6.into()), ..CreditPart::default() };
    let shares = credit::propose(&[&first, &second], Cents(530), &[at_6]);
    assert_eq!(shares.iter().map(|share| share.amount).collect::<Vec<_>>(), [Cents(0), Cents(530)]);
}

#[test]
fn a_typed_split_runs_across_the_invoices_and_keeps_the_sum() {
    let first = Creditable::new(invoice(&[(Cents(1000), 0), (Cents(500), 2)], 100), &[]);
    let second = Creditable::new(invoice(&[(Cents(300), 0)], 100), &[]);
    let invoices = [&first, &second];
    let proposed = credit::propose(&invoices, Cents(600), &[]);
    let divide = |typed: [i64; 3]| credit::divide(&invoices, &proposed, &typed.map(Cents));

    let shares = divide([0, 300, 300]).unwrap();
    assert_eq!(shares.iter().map(|share| share.amount).collect::<Vec<_>>(), [Cents(300), Cents(300)]);
    assert_eq!(divide([0, 300, 200]), Err(Refusal::SplitTotal { total: "6,00".into() }));
    assert_eq!(divide([0, 200, 400]), Err(Refusal::SplitLine { line: 3, left: "3,00".into() }));
}

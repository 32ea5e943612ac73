//! Judges each pair. Whatever another reading of the same records could overturn is only probable.

use super::day_index::{DayIndex, Key};
use super::pairing::{Pairing, Share};
use super::{Clue, MAX_DAYS_EARLY, MAX_DAYS_LATE, Outcome, PROMPT_DAYS, Verdict};
use crate::fiscal::{Cents, money};

/// A like payment this recent could own the document even if it has one already, as its double.
const RIVAL_DAYS: i32 = 21;

/// Late invoices can shift a subscriber's pairs by a month each. So many earlier pairs are searched for such a shift.
const EARLIER_PAIRS: u32 = 2;

/// Any of these keeps a pair that rests on likeness from being sure.
const DOUBTS: [Clue; 6] = [
    Clue::OtherTaxId,
    Clue::FarApart,
    Clue::Rivals,
    Clue::NamesAnotherPayment,
    Clue::CreditUnsure,
    Clue::MaybeReplaced,
];

/// What some documents come to.
#[derive(Default)]
struct Sums {
    total: Cents,
    tax: Cents,
    withheld: Cents,
    credited: Cents,
}

pub(super) fn outcomes(pairing: &Pairing) -> Vec<Outcome> {
    let loose = loose_documents(pairing);
    let judge = |payment: usize| match pairing.shares[payment].clue {
        Some(clue) => paired(pairing, &loose, payment, clue),
        None => unpaired(pairing, payment),
    };
    let mut outcomes: Vec<Outcome> = (0..pairing.payments.len()).map(judge).collect();
    explain_gaps(pairing, &mut outcomes);
    outcomes
}

fn unpaired(pairing: &Pairing, position: usize) -> Outcome {
    let payment = &pairing.payments[position];
    let kept = (payment.total - payment.refunded).max(Cents::ZERO);
    let void = &pairing.shares[position].void;
    let is_unsure = |&document: &usize| pairing.credits.is_unsure[document];
    let mut outcome = Outcome {
        verdict: Verdict::Missing,
        documents: Vec::new(),
        why: void.first().map(|&document| void_clue(pairing, document)).into_iter().collect(),
        vat_at_stake: payment.tax.map(|tax| money::share(tax, kept, payment.total)),
        uncredited: Cents::ZERO,
        uncredited_vat: Cents::ZERO,
    };
    // It was only guessed that the credit note is for this invoice.
    if let Some(document) = void.iter().copied().find(is_unsure) {
        outcome.verdict = Verdict::Probable;
        outcome.documents = vec![document];
        outcome.why = vec![Clue::Quoted, Clue::CreditUnsure];
        outcome.vat_at_stake = Some(Cents::ZERO);
    }
    outcome
}

fn void_clue(pairing: &Pairing, document: usize) -> Clue {
    if pairing.documents[document].is_cancelled { Clue::Cancelled } else { Clue::Credited }
}

fn paired(pairing: &Pairing, loose: &DayIndex, position: usize, clue: Clue) -> Outcome {
    let payment = &pairing.payments[position];
    let share = &pairing.shares[position];
    let mut documents = [&share.documents[..], &share.extras].concat();
    // One that was credited and made again is no double.
    if documents.iter().any(|&document| pairing.stands(document)) {
        documents.retain(|&document| pairing.stands(document));
    } else {
        documents.sort_by_key(|&document| pairing.documents[document].place_in_time());
        documents.drain(..documents.len() - 1);
    }
    let mut outcome = Outcome {
        verdict: Verdict::Probable,
        documents,
        why: vec![clue],
        vat_at_stake: Some(Cents::ZERO),
        uncredited: Cents::ZERO,
        uncredited_vat: Cents::ZERO,
    };
    if clue == Clue::SharedDocument {
        return outcome;
    }
    let sums = sums(pairing, &outcome.documents);
    let has_the_total = payment.comes_to(sums.total) || payment.comes_to(sums.total - sums.withheld);
    // A credit note that is not for a refund may have put the total right.
    let correction = if has_the_total { Cents::ZERO } else { (sums.credited - payment.refunded).max(Cents::ZERO) };
    let tax = sums.tax - money::share(sums.tax, correction, sums.total);
    let difference = if !has_the_total && !payment.comes_to(sums.total - correction) {
        let is_double = outcome.documents.len() > 1 && sums.total > payment.total;
        Some(if is_double { Clue::SecondDocument } else { Clue::OtherTotal })
    } else if !payment.has_tax(tax) {
        Some(Clue::OtherVat)
    } else {
        None
    };
    outcome.why.extend(difference);
    if difference.is_none() && outcome.documents.len() > 1 {
        outcome.why.push(Clue::Split);
    }
    add_doubts(pairing, loose, position, clue, &mut outcome);

    let has_firm_ground = matches!(clue, Clue::Quoted | Clue::SameTaxId | Clue::SameName);
    if has_firm_ground && !outcome.why.iter().any(|clue| DOUBTS.contains(clue)) {
        outcome.verdict = match difference {
            None => Verdict::Matched,
            Some(Clue::SecondDocument) => Verdict::Duplicated,
            Some(_) => Verdict::Differs,
        };
    }
    if difference.is_some() {
        // Without Stripe's VAT, the documents' own rate is the best there is.
        outcome.vat_at_stake = Some(payment.tax.unwrap_or(money::share(sums.tax, payment.total, sums.total)) - tax);
    }
    let uncredited = payment.refunded.min(sums.total) - sums.credited;
    if uncredited > payment.slack() {
        outcome.uncredited = uncredited;
        outcome.uncredited_vat = money::share(sums.tax, uncredited, sums.total);
    }
    outcome
}

fn sums(pairing: &Pairing, documents: &[usize]) -> Sums {
    let mut sums = Sums::default();
    for &position in documents {
        let document = &pairing.documents[position];
        sums.total += document.total;
        sums.tax += document.tax;
        sums.withheld += document.withheld;
        sums.credited += pairing.credits.credited[position];
    }
    sums
}

fn add_doubts(pairing: &Pairing, loose: &DayIndex, position: usize, clue: Clue, outcome: &mut Outcome) {
    let share = &pairing.shares[position];
    let payment = &pairing.payments[position];
    let mut doubts = Vec::new();
    for &at in &outcome.documents {
        let document = &pairing.documents[at];
        let is_quoted = clue == Clue::Quoted && share.documents.contains(&at);
        // A quote settles whose it is. What is left to doubt is which of its invoices stands.
        let has_others = share.documents.len() + share.void.len() > 1;
        if pairing.credits.is_unsure[at] && (!is_quoted || has_others) {
            doubts.push(Clue::CreditUnsure);
        }
        if is_quoted {
            continue;
        }
        let checks = [
            (payment.buyer.has_other_tax_id_than(&document.buyer), Clue::OtherTaxId),
            (!is_prompt(pairing, position, at), Clue::FarApart),
            (has_rivals(pairing, position, at, EARLIER_PAIRS), Clue::Rivals),
            (may_be_replaced(pairing, loose, at), Clue::MaybeReplaced),
            (document.quotes.names_a_sale, Clue::NamesAnotherPayment),
        ];
        doubts.extend(checks.into_iter().filter(|(holds, _)| *holds).map(|(_, doubt)| doubt));
    }
    outcome.why.extend(DOUBTS.into_iter().filter(|doubt| doubts.contains(doubt)));
}

fn is_prompt(pairing: &Pairing, payment: usize, document: usize) -> bool {
    let issued_on = pairing.document_days[document];
    pairing.payments[payment].days().any(|day| (-1..=PROMPT_DAYS).contains(&(issued_on - day)))
}

/// Only a tax id tells buyers apart for sure. Without it, any payment of the amount is a rival.
fn has_rivals(pairing: &Pairing, payment: usize, position: usize, earlier_pairs: u32) -> bool {
    let document = &pairing.documents[position];
    let key = match document.buyer.tax_id {
        Some(tax_id) if pairing.payments[payment].buyer.has_tax_id_of(&document.buyer) => {
            Key::AmountAnd(document.total, tax_id)
        }
        _ => Key::Amount(document.total),
    };
    let day = pairing.document_days[position];
    let mut others = pairing.payments_by_day.within(key, day - MAX_DAYS_LATE..=day + MAX_DAYS_EARLY).rev();
    let is_rival = |paid_on, other| paid_on >= day - RIVAL_DAYS || !is_provided_for(pairing, other, earlier_pairs);
    others.any(|(paid_on, other)| other != payment && is_rival(paid_on, other))
}

/// Whether the payment has a good document of its own.
fn is_provided_for(pairing: &Pairing, payment: usize, earlier_pairs: u32) -> bool {
    let share = &pairing.shares[payment];
    match share.clue {
        Some(Clue::Quoted) => true,
        Some(Clue::SameTaxId | Clue::SameName) => {
            let document = share.documents[0];
            let is_contested = earlier_pairs > 0 && has_rivals(pairing, payment, document, earlier_pairs - 1);
            is_prompt(pairing, payment, document) && !is_contested
        }
        _ => false,
    }
}

/// The invoices that neither a quote nor a tax id ties to a payment, by amount.
fn loose_documents(pairing: &Pairing) -> DayIndex {
    let is_tied = |share: &&Share| matches!(share.clue, Some(Clue::Quoted | Clue::SameTaxId));
    let weakly_paired = pairing.shares.iter().filter(|share| !is_tied(share)).flat_map(|share| &share.documents);
    let mut loose = DayIndex::default();
    for at in pairing.free().chain(weakly_paired.copied()).filter(|&at| !pairing.documents[at].is_cancelled) {
        loose.add(Key::Amount(pairing.documents[at].total), pairing.document_days[at], at);
    }
    loose
}

/// An invoice may have been credited for a mistake and made again, and not for its payment's refund.
fn may_be_replaced(pairing: &Pairing, loose: &DayIndex, position: usize) -> bool {
    let day = pairing.document_days[position];
    let amount = Key::Amount(pairing.documents[position].total);
    pairing.is_credited_in_full(position) && loose.within(amount, day..=day + PROMPT_DAYS).any(|(_, at)| at != position)
}

/// Says of a payment without a document whether it had a void one, or lost one to a like payment.
fn explain_gaps(pairing: &Pairing, outcomes: &mut [Outcome]) {
    let mut void = DayIndex::default();
    for at in pairing.free().filter(|&document| !pairing.stands(document)) {
        for key in Key::of_purchase(pairing.documents[at].total, &pairing.documents[at].buyer) {
            void.add(key, pairing.document_days[at], at);
        }
    }
    let mut unsure = DayIndex::default();
    for outcome in outcomes.iter().filter(|outcome| outcome.verdict == Verdict::Probable) {
        let is_anyones = matches!(outcome.why[0], Clue::AmountOnly | Clue::OtherName);
        for &at in &outcome.documents {
            let document = &pairing.documents[at];
            let amount = is_anyones.then_some(Key::Amount(document.total));
            for key in Key::of_purchase(document.total, &document.buyer).chain(amount) {
                unsure.add(key, pairing.document_days[at], at);
            }
        }
    }
    for (payment, outcome) in pairing.payments.iter().zip(outcomes) {
        if outcome.verdict != Verdict::Missing {
            continue;
        }
        let reaches = || payment.days().map(|day| day - MAX_DAYS_EARLY..=day + MAX_DAYS_LATE);
        let keys = || Key::of_purchase(payment.total, &payment.buyer).chain([Key::Amount(payment.total)]);
        let first_in =
            |index: &DayIndex| keys().find_map(|key| reaches().find_map(|days| index.within(key, days).next()));
        if outcome.why.is_empty() {
            outcome.why.extend(first_in(&void).map(|(_, document)| void_clue(pairing, document)));
        }
        if first_in(&unsure).is_some() {
            outcome.why.push(Clue::Contested);
        }
    }
}

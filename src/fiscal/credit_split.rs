//! Which lines of an invoice a refund is taken from: those that Stripe's credit note names, and else all, pro rata.

use std::collections::BTreeMap;

use rust_decimal::Decimal;

use super::{Cents, PlanLine, money};

/// Below this, a line's VAT is mostly rounding.
const MIN_AVERAGE_PART: Cents = Cents(10);

/// One part of Stripe's own credit note.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CreditPart {
    /// Stripe's id for the invoice's line.
    pub line: Option<String>,
    /// In the sale's currency. Negative where it undoes a proration's credit.
    pub gross: Cents,
    /// `None` without tax data.
    pub rate: Option<Decimal>,
    pub is_shipping: bool,
}

/// An invoice's line while a refund is being placed.
struct Slot<'a> {
    line: &'a PlanLine,
    room: Cents,
    taken: Cents,
}

/// The gross to take from each line, which comes with what is left of it. `euros` must not exceed all that is left.
/// A part goes to the line that it names, then to the others of its rate, and then to any.
pub(super) fn split(lines: &[(&PlanLine, Cents)], euros: Cents, parts: &[CreditPart]) -> Vec<Cents> {
    let mut slots: Vec<Slot> = lines.iter().map(|&(line, room)| Slot { line, room, taken: Cents::ZERO }).collect();
    let parts = without_negatives(parts);
    let weights: Vec<Cents> = parts.iter().map(|part| part.gross).collect();
    let mut amounts = money::apportion(euros, &weights);

    // Among lines that came from Stripe, only shipping has no id.
    let has_stripe_lines = lines.iter().any(|(line, _)| line.stripe_line.is_some());
    for (part, amount) in parts.iter().zip(&mut amounts) {
        if part.line.is_some() || (part.is_shipping && has_stripe_lines) {
            *amount -= place(&mut slots, *amount, |line| line.stripe_line == part.line);
        }
    }
    let mut by_rate = BTreeMap::<Option<Decimal>, Cents>::new();
    for (part, amount) in parts.iter().zip(amounts) {
        *by_rate.entry(part.rate).or_default() += amount;
    }
    for (rate, amount) in by_rate {
        place(&mut slots, amount, |line| Some(line.provider_tax.rate) == rate);
    }
    let rest = euros - slots.iter().map(|slot| slot.taken).sum::<Cents>();
    place(&mut slots, rest, |_| true);
    slots.iter().map(|slot| slot.taken).collect()
}

/// The invoice netted its negative lines into the others of their rate, so a credit note with any is netted too.
fn without_negatives(parts: &[CreditPart]) -> Vec<CreditPart> {
    let mut netted = parts.to_vec();
    for negative in parts.iter().filter(|part| part.gross.is_negative()) {
        let gross: Cents = netted.iter().filter(|part| part.rate == negative.rate).map(|part| part.gross).sum();
        netted.retain(|part| part.rate != negative.rate);
        netted.push(CreditPart { gross: gross.max(Cents::ZERO), rate: negative.rate, ..CreditPart::default() });
    }
    netted
}

/// Takes as much of `amount` as the chosen lines have room for, and returns how much that was.
/// It is shared between their taxes first, so that the lines' roundings cannot move money from one to another.
fn place(slots: &mut [Slot], amount: Cents, is_chosen: impl Fn(&PlanLine) -> bool) -> Cents {
    let mut groups: Vec<Vec<&mut Slot>> = Vec::new();
    for slot in slots.iter_mut().filter(|slot| is_chosen(slot.line)) {
        match groups.iter_mut().find(|group| have_same_tax(group[0].line, slot.line)) {
            Some(group) => group.push(slot),
            None => groups.push(vec![slot]),
        }
    }
    let rooms: Vec<Cents> = groups.iter().map(|group| group.iter().map(|slot| slot.room).sum()).collect();
    let placed = amount.min(rooms.iter().sum());
    for (group, share) in groups.iter_mut().zip(money::apportion(placed, &rooms)) {
        let parts = share_within_tax(group, share);
        for (slot, part) in group.iter_mut().zip(parts) {
            slot.room -= part;
            slot.taken += part;
        }
    }
    placed
}

fn have_same_tax(one: &PlanLine, other: &PlanLine) -> bool {
    one.provider_tax == other.provider_tax && one.exemption == other.exemption
}

/// Pro rata. Where the parts would be tiny, or rounding their VAT would lose more than a cent, the lines are used up
/// in turn instead.
fn share_within_tax(group: &[&mut Slot], amount: Cents) -> Vec<Cents> {
    let rooms: Vec<Cents> = group.iter().map(|slot| slot.room).collect();
    let pro_rata = money::apportion(amount, &rooms);
    let mut tax = Cents::ZERO;
    for (slot, &part) in group.iter().zip(&pro_rata) {
        tax += money::share(slot.line.tax, part, slot.line.gross);
    }
    let whole_tax = group.iter().map(|slot| slot.line.tax).sum();
    let whole_gross = group.iter().map(|slot| slot.line.gross).sum();
    let rounding = tax - money::share(whole_tax, amount, whole_gross);
    if rounding.abs() <= Cents(1) && amount >= MIN_AVERAGE_PART * group.len() as i64 {
        return pro_rata;
    }
    let mut rest = amount;
    let mut in_turn = Vec::new();
    for room in rooms {
        let part = rest.min(room);
        rest -= part;
        in_turn.push(part);
    }
    in_turn
}

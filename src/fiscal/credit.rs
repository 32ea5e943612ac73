//! A credit note mirrors its invoice's lines, and never takes more than is left of any of them.
//! A refund of a sale with several invoices is shared among them, with a credit note for each.

use jiff::civil::Date;

use super::{
    Cents, CreditPart, DocumentKind, MAX_NOTES_CHARS, Plan, PlanLine, Reversal, Series, calendar, credit_split, money,
    text,
};
use crate::refusal::Refusal;

/// The reasons that a credit note gives unless a person types another.
pub const REFUND_REASON: &str = "Reembolso ao cliente";
pub const VOIDING_REASON: &str = "Anulação da fatura";

/// An invoice, less what its credit notes have taken, whether they are issued or under way.
#[derive(Clone, Debug)]
pub struct Creditable {
    invoice: Plan,
    /// Of each line's gross, in euro cents.
    left: Vec<Cents>,
    /// In the sale's currency.
    credited_amount: Cents,
}

/// One invoice's part of a refund.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Share {
    /// In the sale's currency.
    pub amount: Cents,
    /// The gross to credit on each line of the invoice, in euro cents.
    pub split: Vec<Cents>,
}

/// The refund that a credit note documents.
pub struct Grounds<'a> {
    pub invoice_number: &'a str,
    pub refund_id: &'a str,
    pub refund_day: Date,
    pub reason: &'a str,
}

/// How a line of a credit note is matched to a line of its invoice, closest first.
/// A note made by hand names no line of ours, so it takes from those of its rate, and then from any.
const LINE_MATCHES: [fn(&PlanLine, &PlanLine) -> bool; 4] = [
    |credit, own| credit.stripe_line.is_some() && own.stripe_line == credit.stripe_line,
    |credit, own| own.description == credit.description && own.provider_tax == credit.provider_tax,
    |credit, own| own.provider_tax.rate == credit.provider_tax.rate,
    |_, _| true,
];

impl Share {
    pub fn euros(&self) -> Cents {
        self.split.iter().sum()
    }
}

impl Creditable {
    pub fn new(invoice: Plan, credits: &[Plan]) -> Self {
        let left = invoice.lines.iter().map(|line| line.gross).collect();
        let credited_amount = credits.iter().map(|credit| credit.amount).sum();
        let mut creditable = Self { invoice, left, credited_amount };
        for line in credits.iter().flat_map(|credit| &credit.lines) {
            creditable.deduct(line);
        }
        creditable
    }

    fn deduct(&mut self, credit: &PlanLine) {
        let mut to_place = credit.gross;
        // Lines can share their text and their tax, so only its place tells which one a credit took from.
        if let Some(index) = credit.credited_line
            && self.invoice.lines.get(index).is_some_and(|own| own.provider_tax == credit.provider_tax)
        {
            let taken = to_place.min(self.left[index]);
            self.left[index] -= taken;
            to_place -= taken;
        }
        for is_match in LINE_MATCHES {
            for (own, left) in self.invoice.lines.iter().zip(&mut self.left) {
                if is_match(credit, own) {
                    let taken = to_place.min(*left);
                    *left -= taken;
                    to_place -= taken;
                }
            }
        }
    }

    /// Each line, with what is left of its gross.
    pub fn lines(&self) -> impl Iterator<Item = (&PlanLine, Cents)> {
        self.invoice.lines.iter().zip(self.left.iter().copied())
    }

    pub fn euros_left(&self) -> Cents {
        self.left.iter().sum()
    }

    /// In the sale's currency.
    pub fn amount_left(&self) -> Cents {
        if self.euros_left().is_zero() {
            return Cents::ZERO;
        }
        (self.invoice.amount - self.credited_amount).max(Cents::ZERO)
    }

    /// Whether a credit note that was planned earlier still takes no more than is left at each rate.
    pub fn has_room_for(&self, note: &Plan) -> bool {
        note.lines.iter().map(|line| &line.provider_tax).all(|tax| {
            let left: Cents = self.lines().filter(|(line, _)| line.provider_tax == *tax).map(|(_, left)| left).sum();
            let taken: Cents = note.lines.iter().filter(|line| line.provider_tax == *tax).map(|line| line.gross).sum();
            taken <= left
        })
    }

    /// An amount in euro cents at the invoice's own rate.
    /// It is worked out on the running total, so that the last refund takes the last cent.
    fn to_euros(&self, amount: Cents) -> Cents {
        let up_to = |amount| money::share(self.invoice.total(), amount, self.invoice.amount);
        let euros = up_to(self.credited_amount + amount) - up_to(self.credited_amount);
        euros.min(self.euros_left())
    }

    fn propose(&self, amount: Cents, stripe_split: &[CreditPart]) -> Share {
        let lines: Vec<_> = self.lines().collect();
        Share { amount, split: credit_split::split(&lines, self.to_euros(amount), stripe_split) }
    }

    /// No exchange rate or withholding stands between the sale's amounts and the document's.
    fn is_in_euros(&self) -> bool {
        self.invoice.amount == self.invoice.total() && self.amount_left() == self.euros_left()
    }

    /// The index of the first line of which the split takes more than is left.
    fn first_excess(&self, split: &[Cents]) -> Option<usize> {
        split.iter().zip(&self.left).position(|(part, left)| !(Cents::ZERO..=*left).contains(part))
    }

    /// `None` when the share takes nothing, or more than is left.
    pub fn plan(&self, share: &Share, grounds: &Grounds, series: Series, date: Date) -> Option<Plan> {
        let fits = share.split.len() == self.left.len() && self.first_excess(&share.split).is_none();
        if !fits || share.euros().is_zero() {
            return None;
        }
        let mut lines = Vec::new();
        for (index, ((line, left), &gross)) in self.lines().zip(&share.split).enumerate() {
            if gross.is_zero() {
                continue;
            }
            let tax_up_to = |credited| money::share(line.tax, credited, line.gross);
            let credited_before = line.gross - left;
            let tax = tax_up_to(credited_before + gross) - tax_up_to(credited_before);
            let quantity = if gross == line.gross { line.quantity } else { 1 };
            lines.push(PlanLine { gross, tax, quantity, credited_line: Some(index), ..line.clone() });
        }
        let cause = match grounds.refund_id.strip_prefix(Reversal::VOID_PREFIX) {
            Some(invoice) => format!("Cobrança {invoice} anulada em"),
            None => format!("Reembolso {} de", grounds.refund_id),
        };
        let notes = format!(
            "Retifica {}. {cause} {}. Motivo: {}",
            grounds.invoice_number,
            calendar::portuguese(grounds.refund_day),
            text::clean(grounds.reason),
        );
        Some(Plan {
            kind: DocumentKind::NC,
            series,
            date,
            due_date: None,
            withholding: self.invoice.withholding.map(|withheld| withheld.on(&lines)),
            lines,
            notes: text::fit(&notes, MAX_NOTES_CHARS),
            method: self.invoice.method,
            amount: share.amount,
            stripe_tax: None,
        })
    }
}

/// How much of a refund the invoices can take between them, in the sale's currency.
pub fn room(invoices: &[&Creditable]) -> Cents {
    invoices.iter().map(|invoice| invoice.amount_left()).sum()
}

/// A share for each invoice. `amount` must not exceed their `room`.
pub fn propose(invoices: &[&Creditable], amount: Cents, stripe_split: &[CreditPart]) -> Vec<Share> {
    if invoices.iter().all(|invoice| invoice.is_in_euros()) {
        return propose_across(invoices, amount, stripe_split);
    }
    let weights: Vec<Cents> = invoices.iter().map(|invoice| invoice.amount_left()).collect();
    let amounts = money::apportion(amount, &weights);
    invoices.iter().zip(amounts).map(|(invoice, amount)| invoice.propose(amount, stripe_split)).collect()
}

/// Splits over all the invoices' lines at once, so that a part finds its rate on whichever invoice has it.
fn propose_across(invoices: &[&Creditable], euros: Cents, stripe_split: &[CreditPart]) -> Vec<Share> {
    let lines: Vec<_> = invoices.iter().flat_map(|invoice| invoice.lines()).collect();
    let mut parts = credit_split::split(&lines, euros, stripe_split).into_iter();
    let mut shares = Vec::new();
    for invoice in invoices {
        let split: Vec<Cents> = parts.by_ref().take(invoice.left.len()).collect();
        shares.push(Share { amount: split.iter().sum(), split });
    }
    shares
}

/// The shares that a person typed instead: the euros for each line of each invoice in turn, with the same sum.
pub fn divide(invoices: &[&Creditable], proposed: &[Share], typed: &[Cents]) -> Result<Vec<Share>, Refusal> {
    let euros: Cents = proposed.iter().map(Share::euros).sum();
    let line_count: usize = invoices.iter().map(|invoice| invoice.left.len()).sum();
    let typed_sum: i128 = typed.iter().map(|part| i128::from(part.0)).sum();
    if typed.len() != line_count || typed_sum != i128::from(euros.0) {
        return Err(Refusal::SplitTotal { total: money::in_euros(euros) });
    }
    let mut splits = Vec::new();
    let mut first_line = 0;
    for invoice in invoices {
        let split = &typed[first_line..first_line + invoice.left.len()];
        if let Some(index) = invoice.first_excess(split) {
            let left = money::in_euros(invoice.left[index]);
            return Err(Refusal::SplitLine { line: first_line + index + 1, left });
        }
        first_line += split.len();
        splits.push(split.to_vec());
    }
    let weights: Vec<Cents> = splits.iter().map(|split| split.iter().sum()).collect();
    let amounts = money::apportion(proposed.iter().map(|share| share.amount).sum(), &weights);
    Ok(amounts.into_iter().zip(splits).map(|(amount, split)| Share { amount, split }).collect())
}

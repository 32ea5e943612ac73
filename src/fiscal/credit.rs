//! A credit note mirrors its invoice's lines, and never takes more than is left of any of them.

use jiff::civil::Date;

use super::{Cents, DocumentKind, NOTES_LIMIT, Plan, PlanLine, Series, calendar, money, text};
use crate::refusal::Refusal;

/// An invoice with what its credit notes, issued or under way, have taken.
pub struct Creditable<'a> {
    invoice: &'a Plan,
    /// Of each line's gross.
    left: Vec<Cents>,
    /// In the sale's currency.
    credited_amount: Cents,
}

/// The refund that a credit note documents.
pub struct Grounds<'a> {
    pub invoice_number: &'a str,
    pub refund_id: &'a str,
    pub refund_day: Date,
    /// In the sale's currency.
    pub amount: Cents,
    pub reason: &'a str,
}

impl<'a> Creditable<'a> {
    pub fn new(invoice: &'a Plan, credits: &[Plan]) -> Self {
        let mut left: Vec<Cents> = invoice.lines.iter().map(|line| line.gross).collect();
        for line in credits.iter().flat_map(|credit| &credit.lines) {
            // A note made by hand names no line of ours: it takes from those of its rate, and then from any.
            let same_line = |own: &PlanLine| line.stripe_line.is_some() && own.stripe_line == line.stripe_line;
            let same_text =
                |own: &PlanLine| own.description == line.description && own.provider_tax == line.provider_tax;
            let same_rate = |own: &PlanLine| own.provider_tax.rate == line.provider_tax.rate;
            let mut owed = line.gross;
            for wanted in [&same_line as &dyn Fn(&PlanLine) -> bool, &same_text, &same_rate, &|_| true] {
                for (own, left) in invoice.lines.iter().zip(&mut left) {
                    let taken = if wanted(own) { owed.min(*left) } else { Cents::ZERO };
                    (*left, owed) = (*left - taken, owed - taken);
                }
            }
        }
        Self { invoice, left, credited_amount: credits.iter().map(|credit| credit.amount).sum() }
    }

    pub fn lines(&self) -> impl Iterator<Item = (&PlanLine, Cents)> {
        self.invoice.lines.iter().zip(self.left.iter().copied())
    }

    pub fn left(&self) -> Cents {
        self.left.iter().sum()
    }

    /// Whether a credit note that was planned earlier still takes no more than is left at each rate.
    pub fn has_room_for(&self, note: &Plan) -> bool {
        note.lines.iter().map(|line| &line.provider_tax).all(|tax| {
            let left = self.lines().filter(|(line, _)| line.provider_tax == *tax).map(|(_, left)| left);
            let taken = note.lines.iter().filter(|line| line.provider_tax == *tax).map(|line| line.gross);
            taken.sum::<Cents>() <= left.sum()
        })
    }

    /// A refund in euro cents at the invoice's own rate, capped at what is left.
    /// It is worked out on the running total, so that the last refund takes the last cent.
    pub fn euros(&self, refund: Cents) -> Cents {
        let up_to = |amount| money::share(self.invoice.total(), amount, self.invoice.amount);
        (up_to(self.credited_amount + refund) - up_to(self.credited_amount)).min(self.left())
    }

    /// The gross to credit on each line: as Stripe's own credit note splits it where that fits, else pro rata.
    pub fn propose(&self, refund: Cents, stripe_split: &[(String, Cents)]) -> Vec<Cents> {
        let named = |line: &PlanLine| {
            let parts = stripe_split.iter().filter(|(id, _)| Some(id) == line.stripe_line.as_ref());
            parts.map(|(_, amount)| amount.max(&Cents::ZERO)).sum()
        };
        let weights: Vec<Cents> = self.invoice.lines.iter().map(named).collect();
        let all_named = weights.iter().sum::<Cents>() == stripe_split.iter().map(|(_, amount)| amount).sum::<Cents>();
        let as_stripe = money::apportion(self.euros(refund), &weights);
        if all_named && self.check(refund, &as_stripe).is_ok() {
            as_stripe
        } else {
            money::apportion(self.euros(refund), &self.left)
        }
    }

    pub fn check(&self, refund: Cents, split: &[Cents]) -> Result<(), Refusal> {
        let euros = |cents| money::with_comma(money::major(cents, "eur"));
        if self.euros(refund).is_zero() {
            return Err(Refusal::NothingToCredit);
        }
        let sum: i128 = split.iter().map(|part| i128::from(part.0)).sum();
        if split.len() != self.left.len() || sum != self.euros(refund).0.into() {
            return Err(Refusal::SplitTotal { total: euros(self.euros(refund)) });
        }
        match split.iter().zip(&self.left).position(|(part, left)| !(Cents::ZERO..=*left).contains(part)) {
            Some(index) => Err(Refusal::SplitLine { line: index + 1, left: euros(self.left[index]) }),
            None => Ok(()),
        }
    }

    pub fn plan(&self, split: &[Cents], grounds: &Grounds, series: Series, date: Date) -> Result<Plan, Refusal> {
        self.check(grounds.amount, split)?;
        let lines = self.lines().zip(split).filter(|(_, gross)| gross.is_positive()).map(|((line, left), &gross)| {
            let tax_up_to = |credited| money::share(line.tax, credited, line.gross);
            let before = line.gross - left;
            let quantity = if gross == line.gross { line.quantity } else { 1 };
            PlanLine { gross, tax: tax_up_to(before + gross) - tax_up_to(before), quantity, ..line.clone() }
        });
        let notes = format!(
            "Retifica {}. Reembolso {} de {}. Motivo: {}",
            grounds.invoice_number,
            grounds.refund_id,
            calendar::portuguese(grounds.refund_day),
            text::clean(grounds.reason),
        );
        Ok(Plan {
            kind: DocumentKind::NC,
            series,
            date,
            lines: lines.collect(),
            notes: text::fit(&notes, NOTES_LIMIT),
            method: self.invoice.method,
            amount: grounds.amount,
            stripe_tax: None,
        })
    }
}

//! Refunds, disputes, and Stripe's own credit notes, which are not Portuguese ones.

use jiff::Timestamp;
use rust_decimal::Decimal;

use super::wire::balance::ReportingCategory;
use super::wire::reversal::{self as wire, CreditNoteLine, CreditNoteStatus, RefundOrDispute, ReversalReason};
use super::wire::{expanded, id_of, required};
use super::{Result, Stripe, invoice};
use crate::fiscal::{Cents, CreditPart, LineTax, Reversal, money};

pub struct CreditNote {
    pub id: String,
    pub created_at: Timestamp,
    /// Each refund, with the amount of it that this note covers.
    pub refunds: Vec<(String, Cents)>,
    /// What it credits after the payment. Nothing once it is void.
    pub after_payment: Cents,
    parts: Vec<CreditPart>,
}

/// What a refund is for, by all the credit notes that it pays. What they leave of it is a part that names nothing.
pub fn split_of(refund: &Reversal, notes: &[CreditNote]) -> Vec<CreditPart> {
    let mut split = Vec::new();
    let mut rest = refund.amount;
    for note in notes {
        let covered: Cents = note.refunds.iter().filter(|(id, _)| *id == refund.id).map(|(_, amount)| amount).sum();
        let whole: Cents = note.parts.iter().map(|part| part.gross).sum();
        if covered.is_zero() || !whole.is_positive() {
            continue;
        }
        for part in &note.parts {
            split.push(CreditPart { gross: money::share(part.gross, covered, whole), ..part.clone() });
        }
        rest -= covered;
    }
    if rest.is_positive() {
        split.push(CreditPart { gross: rest, ..CreditPart::default() });
    }
    split
}

impl Stripe {
    /// Oldest first.
    pub fn refunds_of(&self, charge: &str) -> Result<Vec<Reversal>> {
        let query = [("charge", charge), ("expand[]", "data.charge"), ("expand[]", "data.balance_transaction")];
        let refunds = self.list(&["refunds"], &query)?;
        refunds.into_iter().rev().map(refund).collect()
    }

    pub fn refund(&self, id: &str) -> Result<Reversal> {
        refund(self.get(&["refunds", id], &[("expand[]", "charge"), ("expand[]", "balance_transaction")])?)
    }

    pub fn dispute(&self, id: &str) -> Result<Reversal> {
        reversal(self.get(&["disputes", id], &[])?)
    }

    pub fn credit_notes_of(&self, invoice: &str) -> Result<Vec<CreditNote>> {
        let notes = self.list(&["credit_notes"], &[("invoice", invoice)])?;
        notes.into_iter().map(|note| self.credit_note(note)).collect()
    }

    fn credit_note(&self, note: wire::CreditNote) -> Result<CreditNote> {
        let lines = match note.lines {
            Some(embedded) if !embedded.has_more => embedded.data,
            // An embedded list stops at ten entries.
            _ => self.list(&["credit_notes", &note.id, "lines"], &[])?,
        };
        let mut parts = Vec::new();
        for line in &lines {
            parts.push(self.credited_line(line)?);
        }
        if let Some(shipping) = self.shipping(note.shipping_cost.as_ref(), &["credit_notes", &note.id], None)? {
            parts.push(CreditPart {
                line: None,
                gross: shipping.gross,
                rate: rate(&shipping.taxes),
                is_shipping: true,
            });
        }
        let without_line = note.total - parts.iter().map(|part| part.gross).sum::<Cents>();
        if without_line.is_positive() {
            parts.push(CreditPart { gross: without_line, ..CreditPart::default() });
        }
        let refunds = note.refunds.iter().filter_map(|entry| Some((id_of(&entry.refund)?, entry.amount_refunded)));
        let is_void = note.status == Some(CreditNoteStatus::Void);
        Ok(CreditNote {
            id: note.id,
            created_at: note.created,
            refunds: refunds.collect(),
            after_payment: if is_void { Cents::ZERO } else { note.post_payment_amount },
            parts,
        })
    }

    fn credited_line(&self, line: &CreditNoteLine) -> Result<CreditPart> {
        Ok(CreditPart {
            line: line.invoice_line_item.get(),
            gross: invoice::gross(line.amount, &line.discount_amounts, &line.pretax_credit_amounts, &line.taxes),
            rate: rate(&self.line_taxes(&line.taxes, None)?),
            is_shipping: false,
        })
    }
}

fn rate(taxes: &[LineTax]) -> Option<Decimal> {
    taxes.iter().map(|tax| tax.rate).max()
}

fn refund(object: RefundOrDispute) -> Result<Reversal> {
    if is_release(&object) {
        return Ok(Reversal { status: Reversal::RELEASED.to_owned(), ..reversal(object)? });
    }
    reversal(object)
}

/// Whether it lets go of money that was only held. `destination_details` does not tell: an early refund of a
/// captured payment is a `reversal` there too.
fn is_release(refund: &RefundOrDispute) -> bool {
    let charge = expanded(&refund.charge);
    let was_never_captured = charge.is_some_and(|charge| charge.captured == Some(false));
    if was_never_captured || refund.reason == Some(ReversalReason::ExpiredUncapturedCharge) {
        return true;
    }
    match expanded(&refund.balance_transaction) {
        Some(transaction) => transaction.reporting_category == Some(ReportingCategory::PartialCaptureReversal),
        None => charge.is_some_and(|charge| refund.amount == charge.amount - charge.amount_captured),
    }
}

fn reversal(object: RefundOrDispute) -> Result<Reversal> {
    let payment = id_of(&object.payment_intent).or_else(|| id_of(&object.charge));
    Ok(Reversal {
        id: object.id,
        payment: required(payment, "payment_intent or charge")?,
        amount: object.amount,
        currency: object.currency,
        status: object.status,
        created_at: object.created,
    })
}

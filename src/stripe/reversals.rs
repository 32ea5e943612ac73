//! Refunds, disputes, and Stripe's own credit notes, which are not Portuguese ones.

use jiff::Timestamp;

use super::wire::reversal::{self as wire, CreditNoteLine, CreditNoteStatus, RefundOrDispute};
use super::wire::{id_of, required};
use super::{Result, Stripe, invoice};
use crate::fiscal::{Cents, Reversal};

pub struct CreditNote {
    pub id: String,
    pub created_at: Timestamp,
    /// Each refund, with the amount of it that this note covers.
    pub refunds: Vec<(String, Cents)>,
    /// What it credits after the payment. Nothing once it is void.
    pub after_payment: Cents,
    /// The gross that it takes from each line of the invoice, by the line's id.
    pub split: Vec<(String, Cents)>,
}

impl Stripe {
    /// Oldest first.
    pub fn refunds_of(&self, charge: &str) -> Result<Vec<Reversal>> {
        let refunds = self.list(&["refunds"], &[("charge", charge)])?;
        refunds.into_iter().rev().map(reversal).collect()
    }

    pub fn refund(&self, id: &str) -> Result<Reversal> {
        reversal(self.get(&["refunds", id], &[])?)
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
        let refunds = note.refunds.iter().filter_map(|entry| Some((id_of(&entry.refund)?, entry.amount_refunded)));
        let is_void = note.status == Some(CreditNoteStatus::Void);
        Ok(CreditNote {
            id: note.id,
            created_at: note.created,
            refunds: refunds.collect(),
            after_payment: if is_void { Cents::ZERO } else { note.post_payment_amount },
            split: lines.iter().map(credited_line).collect(),
        })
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

/// The id of the invoice's line, which is empty for a custom line, and the gross that is taken from it.
fn credited_line(line: &CreditNoteLine) -> (String, Cents) {
    let gross = invoice::gross(line.amount, &line.discount_amounts, &line.pretax_credit_amounts, &line.taxes);
    (line.invoice_line_item.get().unwrap_or_default(), gross)
}

//! All the documents of one sale, and the questions that are asked of them.

use super::document_row::{DocumentRow, Mail};
use crate::fiscal::{Cents, DocumentKind};
use crate::store::{DocumentId, RefundId};

/// Oldest first.
#[derive(Clone, Debug, Default)]
pub struct SaleDocuments(Vec<DocumentRow>);

impl SaleDocuments {
    pub(super) fn new(rows: Vec<DocumentRow>) -> Self {
        Self(rows)
    }

    pub fn iter(&self) -> std::slice::Iter<'_, DocumentRow> {
        self.0.iter()
    }

    /// The invoices that have not been replaced, in any step.
    pub fn current_invoices(&self) -> impl Iterator<Item = &DocumentRow> {
        self.iter().filter(|row| row.kind.is_invoice() && !row.replaced)
    }

    /// There are several only where a person linked several.
    pub fn standing_invoices(&self) -> impl Iterator<Item = &DocumentRow> {
        self.current_invoices().filter(|row| row.stands())
    }

    pub fn has_standing_invoice(&self) -> bool {
        self.standing_invoices().next().is_some()
    }

    /// The invoice that is being made.
    pub fn open_invoice(&self) -> Option<&DocumentRow> {
        self.current_invoices().find(|row| row.is_open())
    }

    /// The standing invoice that still lacks its receipt or its e-mail.
    pub fn invoice_to_follow_up(&self) -> Option<&DocumentRow> {
        self.standing_invoices().find(|row| row.wants_receipt || matches!(row.mail, Mail::Due | Mail::Sending))
    }

    pub fn receipts_of(&self, invoice: DocumentId) -> impl Iterator<Item = &DocumentRow> {
        self.iter().filter(move |row| row.kind == DocumentKind::RC && row.parent_id == Some(invoice))
    }

    /// A receipt that was asked for, with no answer.
    pub fn receipt_in_doubt(&self, invoice: DocumentId) -> Option<&DocumentRow> {
        self.receipts_of(invoice).find(|row| row.is_open())
    }

    /// The credit notes that correct an invoice, in any step.
    pub fn notes_on(&self, invoice: DocumentId) -> impl Iterator<Item = &DocumentRow> {
        self.iter().filter(move |row| row.kind == DocumentKind::NC && row.parent_id == Some(invoice))
    }

    pub fn standing_notes_for(&self, refund: RefundId) -> impl Iterator<Item = &DocumentRow> {
        self.iter().filter(move |row| row.refund_id == Some(refund) && row.stands())
    }

    /// What they cover of the refund, in the sale's currency.
    pub fn credited_for(&self, refund: RefundId) -> Cents {
        self.standing_notes_for(refund).map(|note| note.amount).sum()
    }

    /// The credit note that is being made for the refund.
    pub fn open_note_for(&self, refund: RefundId) -> Option<&DocumentRow> {
        self.iter().find(|row| row.refund_id == Some(refund) && row.is_open())
    }

    /// The standing credit notes that belong to no refund. A person made them.
    pub fn unassigned_notes(&self) -> impl Iterator<Item = &DocumentRow> {
        self.iter().filter(|row| row.kind == DocumentKind::NC && row.stands() && row.refund_id.is_none())
    }
}

//! Brings the record of an invoice's credit notes and receipts up to what the provider shows.

use anyhow::Result;

use super::hand_made::{Conversion, describe, record};
use super::{consequences, document, refund};
use crate::fiscal::{Catalog, Cents, Document, DocumentKind, DocumentState, Policy, receipts};
use crate::store::billing::documents::{self, DocumentRow, Mail, NewDocument};
use crate::store::billing::sales::{self, SaleRow};
use crate::store::review::findings::{self, FindingKind};
use crate::store::{Db, DocumentId};
use crate::words::Args;

/// Brings the record of an invoice's credit notes up to what the provider shows.
pub fn record_credit_notes(
    db: &Db,
    sale: &SaleRow,
    invoice: &DocumentRow,
    notes: &[Document],
    catalog: &Catalog,
    policy: &Policy,
) -> Result<()> {
    for note in notes {
        match documents::at_provider(db, &catalog.account, &note.id)? {
            Some(known) => consequences::follow_provider(db, known.id, note)?,
            None if note.state == DocumentState::Final => {
                record(db, sale, &describe(note, Conversion::of(invoice), catalog, policy), Some(invoice.id))?;
            }
            None => {}
        }
    }
    refund::reassess(db, sale.id)
}

/// The record of a receipt for this invoice, before anything is known of it at the provider.
pub fn new_receipt(invoice: &DocumentRow) -> NewDocument {
    NewDocument {
        company_id: invoice.company_id,
        sale_id: invoice.sale_id,
        refund_id: None,
        parent_id: Some(invoice.id),
        kind: DocumentKind::RC,
        reference: invoice.reference.clone(),
        request_key: String::new(),
        account: invoice.account.clone(),
        series: String::new(),
        date: invoice.date,
        total: invoice.payable(),
        tax: Cents::ZERO,
        amount: invoice.amount,
        finalise: true,
        wants_receipt: false,
        mail: Mail::None,
        by_hand: false,
        buyer_hash: None,
    }
}

/// Brings the record of an invoice's receipts up to what the provider shows.
/// A cancelled receipt is never issued again by us: it is a finding until a person makes another.
pub fn record_receipts(db: &Db, invoice: DocumentId, receipts: &[Document]) -> Result<()> {
    let Some(invoice) = documents::find(db, invoice)? else { return Ok(()) };
    let known = documents::of_sale(db, invoice.sale_id)?;
    for receipt in receipts {
        let own = known.receipts_of(invoice.id).find(|row| row.step.provider_id() == Some(&receipt.id));
        match own {
            Some(row) => consequences::follow_provider(db, row.id, receipt)?,
            // The invoice's own job adopts a receipt that it still waits for.
            None if receipt.state == DocumentState::Final && !invoice.wants_receipt => {
                let id = documents::insert(db, &NewDocument { by_hand: true, ..new_receipt(&invoice) })?.id;
                document::save_issued(db, id, &Document { tax: Cents::ZERO, ..receipt.clone() }, None)?;
            }
            None => {}
        }
    }
    let known = documents::of_sale(db, invoice.sale_id)?;
    let paid: Cents = known.receipts_of(invoice.id).filter(|row| row.stands()).map(|row| row.total).sum();
    let has_cancelled = known.receipts_of(invoice.id).any(DocumentRow::is_cancelled);
    let sale = sales::get(db, invoice.sale_id)?;
    let received = if sale.terms.is_some() { sale.paid } else { invoice.amount };
    let is_missing = invoice.stands() && has_cancelled && paid < receipts::total(invoice.invoiced(), received);
    findings::set(db, is_missing, &document::finding(&invoice, FindingKind::ReceiptCancelled, Args::new()))
}

//! Records the documents that we did not make, or no longer know that we made: invoices, credit notes and receipts.

use anyhow::Result;

use super::{document, refund};
use crate::fiscal::{Catalog, Cents, Document, DocumentKind, DocumentState, Plan, Policy, money, receipts};
use crate::store::billing::documents::{self, DocumentRow, HandMade, Mail, NewDocument};
use crate::store::billing::sales::{self, SaleRow};
use crate::store::review::findings::{self, FindingKind};
use crate::store::{Db, DocumentId};
use crate::words::Args;

/// How a document's euros turn into the sale's currency: so much of the sale for so many euro cents.
#[derive(Clone, Copy)]
pub struct Conversion {
    pub amount: Cents,
    pub euros: Cents,
}

impl Conversion {
    pub const EUROS: Self = Self { amount: Cents(1), euros: Cents(1) };

    /// For invoices that come to `euros`, and are to cover the whole sale.
    pub fn of_links(sale: &SaleRow, euros: Cents) -> Self {
        if sale.currency == "eur" { Self::EUROS } else { Self { amount: sale.total, euros } }
    }

    pub fn of(invoice: &DocumentRow) -> Self {
        Self { amount: invoice.amount, euros: invoice.payable() }
    }
}

pub fn describe(shown: &Document, conversion: Conversion, catalog: &Catalog, policy: &Policy) -> HandMade {
    let amount = money::share(conversion.amount, shown.payable(), conversion.euros);
    HandMade {
        account: catalog.account.clone(),
        provider_id: shown.id.clone(),
        number: shown.number.clone().unwrap_or_default(),
        reference: shown.reference.clone(),
        tax: shown.tax,
        plan: Plan { amount, ..Plan::describing(shown, catalog, policy) },
    }
}

/// Records a final invoice or credit note as one of the sale's.
pub fn record(db: &Db, sale: &SaleRow, made: &HandMade, parent_id: Option<DocumentId>) -> Result<DocumentRow> {
    let plan = &made.plan;
    // Whatever else a person typed as the reference could name the buyer, so it is not kept.
    let is_a_refunds = crate::stripe::is_refund(&made.reference);
    let new = NewDocument {
        company_id: sale.company_id,
        sale_id: sale.id,
        refund_id: None,
        parent_id,
        kind: plan.kind,
        reference: if is_a_refunds { made.reference.clone() } else { String::new() },
        request_key: String::new(),
        account: made.account.clone(),
        series: plan.series.name.clone(),
        date: plan.date,
        total: plan.total(),
        tax: made.tax,
        amount: plan.amount,
        finalise: false,
        wants_receipt: false,
        mail: Mail::None,
        by_hand: true,
        buyer_hash: None,
    };
    let shown = Document {
        id: made.provider_id.clone(),
        kind: plan.kind,
        state: DocumentState::Final,
        number: Some(made.number.clone()),
        date: plan.date,
        total: plan.total(),
        tax: made.tax,
        withholding: plan.withholding,
        ..Document::default()
    };
    let id = documents::insert(db, &new)?.id;
    documents::set_plan(db, id, plan)?;
    findings::close(db, sale.company_id, FindingKind::DocumentWithoutPayment, &made.provider_id)?;
    document::save_issued(db, id, &shown, Some(plan))
}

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
            Some(known) => document::follow_provider(db, known.id, note)?,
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
            Some(row) => document::follow_provider(db, row.id, receipt)?,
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

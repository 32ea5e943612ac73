//! The receipts of an invoice that was issued ahead of its payments: one for each, under that payment's id.
//!
//! Like any receipt, each is looked for before it is made, and is never repeated blindly.

use anyhow::Result;

use super::receipt::{DueReceipt, save_receipt};
use super::{Flow, Issuer};
use crate::fiscal::receipts::{self, Cover};
use crate::fiscal::{Cents, Document, DocumentState, Reason};
use crate::queue::Next;
use crate::store::Db;
use crate::store::billing::document_changes;
use crate::store::billing::documents::{self, DocumentRow, NewDocument};
use crate::store::billing::sale_documents::SaleDocuments;
use crate::store::billing::sales::SaleRow;
use crate::store::billing::terms::{self, PaymentRow};
use crate::store::billing::timeline::TimelineEvent;
use crate::transitions;
use crate::transitions::follow_ups;
use crate::work::JobResult;

/// A payment, with the euro cents of its receipt.
struct Part {
    payment: PaymentRow,
    euros: Cents,
}

/// A receipt at the provider, with the id of the payment that it was made for, where that can be told.
struct Held {
    receipt: Document,
    payment: Option<String>,
}

impl Held {
    fn stands(&self) -> bool {
        self.receipt.state == DocumentState::Final
    }

    fn is_for(&self, part: &Part) -> bool {
        self.payment.as_ref() == Some(&part.payment.stripe_id)
    }
}

impl Issuer<'_> {
    /// Sees to the first payment that lacks its receipt.
    pub(super) fn issue_payment_receipt(&self, sale: &SaleRow, invoice: &DocumentRow) -> JobResult<Flow> {
        let documents = self.run.read(|db| documents::of_sale(db, sale.id))?;
        let parts = self.run.read(|db| parts_of(db, invoice))?;
        let Some(position) = parts.iter().position(|part| part.payment.handled_for != Some(invoice.id)) else {
            self.run.write(|db| finish(db, invoice))?;
            return Ok(Flow::Continue);
        };
        let (earlier, due) = parts.split_at(position);
        let next = &due[0];

        let in_doubt = documents.receipt_in_doubt(invoice.id);
        if in_doubt.is_none() && (next.euros.is_zero() || !self.run.company.policy().document.receipt) {
            self.run.write(|db| transitions::terms::waive_receipt(db, invoice))?;
            return Ok(Flow::End(Next::Keep));
        }
        if let Some(until) = self.search_reliable_at(in_doubt, sale.arose_at)? {
            return Ok(Self::wait_until(until));
        }
        let Some(shown) = self.read_standing(invoice)? else { return Ok(Flow::Continue) };
        let receipts = self.provider.receipts(&shown)?;
        let held: Vec<Held> =
            receipts.into_iter().map(|receipt| identify(receipt, &parts, &documents, invoice)).collect();

        let has_other_money = transitions::terms::settled_otherwise(sale, &documents).is_positive();
        let flow = match cover(&held, earlier, due, has_other_money) {
            Cover::Covered => {
                self.run.write(|db| adopt(db, invoice, in_doubt, &held, next))?;
                Flow::Continue
            }
            Cover::Unclear => self.stop(invoice, Reason::ReceiptMismatch { document: unnamed_numbers(&held) })?,
            Cover::Lacking if in_doubt.is_some() => self.stop(invoice, Reason::ReceiptUnknown)?,
            Cover::Lacking => {
                let payment = Some((next.payment.stripe_id.as_str(), next.payment.paid_on));
                let receipt = DueReceipt { amount: next.euros, method: next.payment.method, payment };
                self.create_receipt(invoice, &shown, &receipt)?
            }
        };
        // There can be more payments than a run has turns, so each takes a run of its own.
        match flow {
            Flow::Continue if due.len() > 1 => Ok(Flow::End(Next::Keep)),
            flow => Ok(flow),
        }
    }
}

fn parts_of(db: &Db, invoice: &DocumentRow) -> Result<Vec<Part>> {
    let payments = terms::payments(db, invoice.sale_id)?;
    let amounts: Vec<Cents> = payments.iter().map(|payment| payment.amount).collect();
    let euros = receipts::amounts(invoice.invoiced(), &amounts);
    Ok(payments.into_iter().zip(euros).map(|(payment, euros)| Part { payment, euros }).collect())
}

/// Another job may just have recorded a payment, so the question is asked again inside the write.
fn finish(db: &Db, invoice: &DocumentRow) -> Result<()> {
    let is_any_due = terms::next_due(db, invoice.sale_id, invoice.id)?.is_some();
    documents::set_wants_receipt(db, invoice.id, is_any_due)
}

fn record_of<'a>(documents: &'a SaleDocuments, invoice: &DocumentRow, receipt: &Document) -> Option<&'a DocumentRow> {
    documents.receipts_of(invoice.id).find(|row| row.step.provider_id() == Some(&receipt.id))
}

/// By the note that the provider shows or, should it show none, by our own record of the receipt.
fn identify(receipt: Document, parts: &[Part], documents: &SaleDocuments, invoice: &DocumentRow) -> Held {
    let recorded = record_of(documents, invoice, &receipt).map(|row| &row.reference);
    let mut ids = parts.iter().map(|part| &part.payment.stripe_id);
    let payment = ids.find(|&id| *id == receipt.reference || Some(id) == recorded).cloned();
    Held { receipt, payment }
}

/// The standing receipts that name no payment.
fn unnamed(held: &[Held]) -> impl Iterator<Item = &Document> {
    held.iter().filter(|one| one.stands() && one.payment.is_none()).map(|one| &one.receipt)
}

fn unnamed_numbers(held: &[Held]) -> String {
    let numbers: Vec<&str> = unnamed(held).map(|receipt| receipt.number.as_deref().unwrap_or(&receipt.id)).collect();
    numbers.join(", ")
}

/// Whether the first of `due` has a receipt already. One that a person cancelled is not issued again.
fn cover(held: &[Held], earlier: &[Part], due: &[Part], has_other_money: bool) -> Cover {
    if held.iter().any(|one| one.is_for(&due[0])) {
        return Cover::Covered;
    }
    let lacks_its_own = |part: &&Part| !held.iter().any(|one| one.stands() && one.is_for(part));
    let unnamed_total = unnamed(held).map(|receipt| receipt.total).sum();
    let earlier_total = earlier.iter().filter(lacks_its_own).map(|part| part.euros).sum();
    let amounts: Vec<Cents> = due.iter().filter(lacks_its_own).map(|part| part.euros).collect();
    match receipts::cover(unnamed_total, earlier_total, &amounts) {
        // The receipt may be for money that did not come through Stripe.
        Cover::Covered if has_other_money => Cover::Unclear,
        cover => cover,
    }
}

/// Records the receipts that cover the payment.
fn adopt(db: &Db, invoice: &DocumentRow, in_doubt: Option<&DocumentRow>, held: &[Held], part: &Part) -> Result<()> {
    if let Some(row) = in_doubt {
        document_changes::discard(db, row.id)?;
    }
    let known = documents::of_sale(db, invoice.sale_id)?;
    let reference = &part.payment.stripe_id;
    let mut has_own = known.receipts_of(invoice.id).any(|row| row.reference == *reference);
    for one in held {
        let is_relevant = one.is_for(part) || (one.stands() && one.payment.is_none());
        if !is_relevant || record_of(&known, invoice, &one.receipt).is_some() {
            continue;
        }
        let mut new = NewDocument { by_hand: true, ..follow_ups::new_receipt(invoice) };
        if one.is_for(part) {
            new.reference.clone_from(reference);
            new.by_hand = has_own;
            has_own = true;
        }
        let row = documents::insert(db, &new)?;
        save_receipt(db, row.id, &one.receipt, TimelineEvent::Adopted)?;
    }
    terms::set_handled(db, invoice.sale_id, reference, invoice.id)?;
    // With nothing more to record, this only looks for a receipt that was cancelled.
    follow_ups::record_receipts(db, invoice.id, &[])
}

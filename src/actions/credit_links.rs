//! Linking credit notes that were made by hand to a refund, and undoing that.

use anyhow::Context;

use super::credits::act;
use super::links;
use crate::app::{ActionResult, App, Company};
use crate::fiscal::lifecycle::{CreditEvent, CreditState};
use crate::fiscal::{Catalog, Cents, Document, DocumentKind, money};
use crate::refusal::Refusal;
use crate::store::billing::documents::{self, DocumentRow};
use crate::store::billing::refunds;
use crate::store::billing::sale_documents::SaleDocuments;
use crate::store::billing::sales::SaleRow;
use crate::store::billing::timeline::TimelineEvent;
use crate::store::{Db, DocumentId, RefundId};
use crate::transitions::hand_made::{self, Conversion};
use crate::transitions::{self, Author};
use crate::work::crediting::is_linked;

/// What to do when the credit notes' total is not what the refund lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum IfDifferent {
    Refuse,
    /// A smaller total credits part of the refund, and a credit note is proposed for the rest.
    ProposeRest,
    /// The refund counts as credited.
    Accept,
}

/// Records credit notes made by hand as this refund's.
pub fn link(
    app: &App,
    actor: &str,
    company: &Company,
    id: RefundId,
    seen: Option<i64>,
    numbers: &str,
    if_different: IfDifferent,
) -> ActionResult<()> {
    let catalog = company.catalog()?;
    let notes = links::read_by_numbers(app, company, numbers, &[DocumentKind::NC])?;
    act(app, actor, id, seen, "credit_linked", |db, refund, sale| {
        if refund.credit == CreditState::Issued {
            return Err(Refusal::AlreadyCredited.into());
        }
        let documents = documents::of_sale(db, sale.id)?;
        // Our own draft could still be finalised, so it goes first: dismissing the refund withdraws it.
        if documents.open_note_for(id).is_some() {
            return Err(Refusal::DraftUnderWay.into());
        }
        let notes = not_yet_counted(notes, &documents, id)?;
        let total: Cents = notes.iter().map(Document::payable).sum();
        let outstanding = refund.stripe.amount - documents.credited_for(id);
        let conversion = match documents.standing_invoices().next() {
            Some(invoice) => Conversion::of(invoice),
            None if sale.currency == "eur" => Conversion::EUROS,
            None => Conversion { amount: outstanding, euros: total },
        };
        for note in &notes {
            let row = record_note(db, company, &catalog, sale, &documents, note, conversion)?;
            if row.sale_id != sale.id || row.replaced || row.refund_id.is_some_and(|other| other != id) {
                return Err(Refusal::DocumentTaken { number: row.name().to_owned() }.into());
            }
            documents::set_refund(db, row.id, Some(id))?;
            TimelineEvent::Linked.entry().by(Some(actor)).with("document", row.name()).add(db, sale.id)?;
        }
        // In another currency, each credit note can round the other way.
        let slack = if sale.currency == "eur" { Cents::ZERO } else { Cents(notes.len() as i64) };
        let expected = money::share(conversion.euros, outstanding, conversion.amount);
        let is_partial = if_different == IfDifferent::ProposeRest && total < expected - slack;
        if (total - expected).abs() > slack && !is_partial && if_different != IfDifferent::Accept {
            let refusal = Refusal::LinkTotal { documents: money::in_euros(total), sale: money::in_euros(expected) };
            return Err(refusal.into());
        }
        let uncovered = refund.stripe.amount - documents::of_sale(db, sale.id)?.credited_for(id);
        let waived = if is_partial { Cents::ZERO } else { uncovered.max(Cents::ZERO) };
        refunds::set_waived(db, id, waived)?;
        transitions::refund::apply(db, id, &CreditEvent::Relinked, Author::person(actor))?;
        Ok(())
    })
}

/// Undoes `link`. The credit notes stay with the sale, and the refund is proposed again.
pub fn unlink(app: &App, actor: &str, id: RefundId, seen: Option<i64>) -> ActionResult<()> {
    act(app, actor, id, seen, "credit_unlinked", |db, refund, sale| {
        let documents = documents::of_sale(db, sale.id)?;
        if documents.open_note_for(id).is_some() {
            return Err(Refusal::DraftUnderWay.into());
        }
        let linked: Vec<_> = documents.standing_notes_for(id).filter(|note| is_linked(note, refund)).collect();
        if linked.is_empty() {
            return Err(Refusal::NothingLinked.into());
        }
        for note in linked {
            documents::set_refund(db, note.id, None)?;
            transitions::document::flag_closed_month(db, note, "unlinked")?;
            TimelineEvent::Unlinked.entry().by(Some(actor)).with("document", note.name()).add(db, sale.id)?;
        }
        refunds::set_waived(db, id, Cents::ZERO)?;
        transitions::refund::apply(db, id, &CreditEvent::Relinked, Author::person(actor))?;
        Ok(())
    })
}

/// Leaves out the credit notes that the refund already has, which would otherwise be counted twice.
fn not_yet_counted(
    mut notes: Vec<Document>,
    documents: &SaleDocuments,
    id: RefundId,
) -> Result<Vec<Document>, Refusal> {
    for counted in documents.standing_notes_for(id) {
        notes.retain(|note| counted.step.provider_id() != Some(&note.id));
        if notes.is_empty() {
            return Err(Refusal::DocumentTaken { number: counted.name().to_owned() });
        }
    }
    Ok(notes)
}

/// The record of a credit note, which the comparison may have made already.
fn record_note(
    db: &Db,
    company: &Company,
    catalog: &Catalog,
    sale: &SaleRow,
    documents: &SaleDocuments,
    note: &Document,
    conversion: Conversion,
) -> ActionResult<DocumentRow> {
    let parent = corrected_invoice(documents, note)?;
    if let Some(known) = documents::at_provider(db, &catalog.account, &note.id)? {
        transitions::consequences::follow_provider(db, known.id, note)?;
        return Ok(documents::find(db, known.id)?.context("the credit note is no longer recorded")?);
    }
    Ok(hand_made::record(db, sale, &hand_made::describe(note, conversion, catalog, company.policy()), parent)?)
}

/// `None` for a sale that has no invoice here. A note that does not name its invoice goes to the least credited.
fn corrected_invoice(documents: &SaleDocuments, note: &Document) -> Result<Option<DocumentId>, Refusal> {
    let Some(parent) = note.parent_number.as_deref() else {
        let least_credited = documents.standing_invoices().min_by_key(|invoice| documents.notes_on(invoice.id).count());
        return Ok(least_credited.map(|invoice| invoice.id));
    };
    match documents.standing_invoices().find(|invoice| invoice.step.number() == Some(parent)) {
        Some(invoice) => Ok(Some(invoice.id)),
        None if documents.has_standing_invoice() => {
            Err(Refusal::CreditOfOtherInvoice { number: note.number.clone().unwrap_or_default() })
        }
        None => Ok(None),
    }
}

//! Works out from the records what a sale that was invoiced at finalisation needs: receipts, or a person.

use anyhow::Result;

use crate::fiscal::lifecycle::SaleState;
use crate::fiscal::{Cents, DocumentKind, TermsStatus, lisbon, money};
use crate::job_kind::JobKind;
use crate::store::Db;
use crate::store::billing::documents::{self, DocumentRow};
use crate::store::billing::sale_documents::SaleDocuments;
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::terms;
use crate::store::review::findings::{self, FindingKind, NewFinding};
use crate::words::{Args, args};

/// Safe to repeat. It does nothing for any other sale.
pub fn reassess(db: &Db, sale: &SaleRow) -> Result<()> {
    let Some(status) = sale.terms else { return Ok(()) };
    let documents = documents::of_sale(db, sale.id)?;
    let is_invoiced = documents.has_standing_invoice();

    let owed = still_owed(sale, &documents);
    let is_written_off = status == TermsStatus::WrittenOff && owed.is_positive();
    set_finding(db, sale, FindingKind::InvoiceWrittenOff, is_written_off, amount_args(sale, owed))?;

    let otherwise = settled_otherwise(sale, &documents);
    set_finding(db, sale, FindingKind::SettledWithoutPayment, otherwise.is_positive(), amount_args(sale, otherwise))?;

    let rivals: Vec<String> = sales::rivals(db, sale)?.into_iter().map(|rival| rival.stripe_id).collect();
    let names = args([("id", &sale.stripe_id), ("other", &rivals.join(", "))]);
    set_finding(db, sale, FindingKind::PaymentInvoicedTwice, is_invoiced && !rivals.is_empty(), names)?;

    // While a step waits for a person, their answer must be about that step alone.
    if sale.state != SaleState::Issued {
        return Ok(());
    }
    for invoice in documents.standing_invoices() {
        if takes_receipts(db, invoice)? && terms::next_due(db, sale.id, invoice.id)?.is_some() {
            documents::set_wants_receipt(db, invoice.id, true)?;
            JobKind::Issue.wake(db, sale.company_id, &sale.stripe_id, sale.arose_at)?;
        }
    }
    Ok(())
}

/// What was invoiced that Stripe has neither received nor still asks for, in the sale's currency.
pub fn settled_otherwise(sale: &SaleRow, documents: &SaleDocuments) -> Cents {
    if sale.terms == Some(TermsStatus::Void) {
        return Cents::ZERO;
    }
    unpaid(sale, documents) - sale.outstanding
}

/// What Stripe still asks for, without any part that the buyer withholds or that was not invoiced.
pub fn still_owed(sale: &SaleRow, documents: &SaleDocuments) -> Cents {
    unpaid(sale, documents).min(sale.outstanding)
}

/// What the standing invoices make payable and has not come through Stripe, in the sale's currency.
pub(super) fn unpaid(sale: &SaleRow, documents: &SaleDocuments) -> Cents {
    let invoiced: Cents = documents.standing_invoices().map(|invoice| invoice.amount).sum();
    (invoiced.min(sale.total) - sale.paid).max(Cents::ZERO)
}

/// The payment whose receipt is next goes without one.
pub fn waive_receipt(db: &Db, invoice: &DocumentRow) -> Result<()> {
    let Some(payment) = terms::next_due(db, invoice.sale_id, invoice.id)? else { return Ok(()) };
    terms::set_handled(db, invoice.sale_id, &payment.stripe_id, invoice.id)
}

/// An invoice that a person made, or that is not what was meant and has not been explained, is left to them.
fn takes_receipts(db: &Db, invoice: &DocumentRow) -> Result<bool> {
    let mismatch = findings::find(db, invoice.company_id, FindingKind::TotalDiffers, invoice.provider_id()?)?;
    let is_as_meant = mismatch.is_none_or(|finding| finding.explained_by.is_some());
    Ok(invoice.kind == DocumentKind::FT && !invoice.by_hand && is_as_meant)
}

fn amount_args(sale: &SaleRow, amount: Cents) -> Args {
    finding_args(&sale.stripe_id, amount, &sale.currency)
}

/// For a finding about so much of a Stripe invoice.
pub fn finding_args(invoice: &str, amount: Cents, currency: &str) -> Args {
    let amount = format!("{} {}", money::with_comma(money::major(amount, currency)), currency.to_uppercase());
    args([("id", &invoice), ("amount", &amount)])
}

fn set_finding(db: &Db, sale: &SaleRow, kind: FindingKind, holds: bool, args: Args) -> Result<()> {
    let today = lisbon().to_datetime(db.now).date();
    let finding = NewFinding::new(sale.company_id, kind, &sale.stripe_id, today, args);
    findings::set(db, holds, &NewFinding { sale_id: Some(sale.id), ..finding })
}

//! What reading an invoice on terms adds to reading any sale: its tax point, its payments and its voiding.

use std::borrow::Cow;

use anyhow::Result;

use super::reversals;
use crate::app::Company;
use crate::fiscal::lifecycle::SaleState;
use crate::fiscal::{self, Policy, Sale, SkipReason};
use crate::job_kind::JobKind;
use crate::store::billing::sale_documents::SaleDocuments;
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::{documents, refunds, terms};
use crate::store::closing::closings::{self, LateChange};
use crate::store::review::findings::{self, FindingKind, NewFinding};
use crate::store::{CompanyId, Db};
use crate::transitions;

/// The sale as the company's choice has it invoiced. One that has had an invoice, or has one under way,
/// stays as that has it.
pub(super) fn as_chosen<'a>(db: &Db, company: CompanyId, policy: &Policy, sale: &'a Sale) -> Result<Cow<'a, Sale>> {
    if sale.terms.is_none() {
        return Ok(Cow::Borrowed(sale));
    }
    let at_finalisation = match sales::find(db, company, &sale.id)? {
        Some(row) if documents::of_sale(db, row.id)?.iter().any(|one| one.kind.is_invoice()) => row.terms.is_some(),
        _ => policy.invoices_at_finalisation(),
    };
    Ok(Cow::Owned(sale.clone().invoiced_at_finalisation(at_finalisation)))
}

fn has_invoice(db: &Db, sale: &SaleRow) -> Result<bool> {
    Ok(documents::of_sale(db, sale.id)?.current_invoices().next().is_some())
}

/// Whether the company has changed its choice since the sale was stored. A replacement follows its original instead.
pub(super) fn choice_has_changed(row: &SaleRow, documents: &SaleDocuments, sale: &Sale, policy: &Policy) -> bool {
    let was_issued = documents.iter().any(|one| one.kind.is_invoice() && !one.is_open());
    sale.terms.is_some() && !was_issued && row.terms.is_some() != policy.invoices_at_finalisation()
}

/// Brings the records up to date with an invoice on terms, whether or not it is a sale of ours yet. Safe to repeat.
pub(super) fn record(db: &Db, company: &Company, sale: &Sale) -> Result<()> {
    if sale.terms.is_none() {
        return Ok(());
    }
    let row = sales::find(db, company.id, &sale.id)?;
    report_if_undecided(db, company, sale, row.as_ref())?;
    let Some(row) = row else { return Ok(()) };

    if let Some(voiding) = sale.voiding() {
        // Once it is on record, its amount follows the sale's invoice.
        if refunds::find(db, company.id, &voiding.id)?.is_none() {
            reversals::save_refund(db, company.id, &voiding)?;
        }
        // Its job deletes the draft.
        if row.state == SaleState::Draft {
            JobKind::Issue.wake(db, company.id, &row.stripe_id, row.arose_at)?;
        }
    }
    if row.terms.is_some() {
        take_attached_payments(db, &row)?;
        add_payments(db, company, sale, &row)?;
    }
    transitions::terms::reassess(db, &row)
}

fn report_if_undecided(db: &Db, company: &Company, sale: &Sale, row: Option<&SaleRow>) -> Result<()> {
    let policy = company.policy();
    // Any other sale has its document, or is in front of a person already.
    let is_unseen = row.is_none_or(|row| {
        row.paid_at.is_none() && matches!(row.state, SaleState::Pending | SaleState::Skipped(SkipReason::AwaitsPayment))
    });
    let holds = is_unseen && fiscal::terms::is_open_and_undecided(sale, policy);
    let args = transitions::terms::finding_args(&sale.id, sale.total, &sale.currency);
    let day = policy.day_of(sale.arose_at);
    findings::set(db, holds, &NewFinding::new(company.id, FindingKind::InvoiceOnTerms, &sale.id, day, args))
}

/// A payment that was a sale of its own, and has been attached to an invoiced one, must not be invoiced too.
fn take_attached_payments(db: &Db, row: &SaleRow) -> Result<()> {
    if !has_invoice(db, row)? {
        return Ok(());
    }
    for holder in sales::rivals(db, row)? {
        let is_waiting = matches!(holder.state, SaleState::Pending | SaleState::Review(_));
        let is_that_payment = row.payments.contains(&holder.stripe_id);
        if is_waiting && is_that_payment && !has_invoice(db, &holder)? {
            transitions::sale::supersede(db, &holder, row)?;
        }
    }
    Ok(())
}

/// Leaves out a payment that another sale holds: it counts there, and gets no receipt here.
fn add_payments(db: &Db, company: &Company, sale: &Sale, row: &SaleRow) -> Result<()> {
    let mut payments: Vec<_> = sale.payments.iter().collect();
    payments.sort_by_key(|payment| payment.paid_at);
    for payment in payments {
        if sales::owner_of(db, company.id, &payment.id)?.is_some_and(|owner| owner.id != row.id) {
            continue;
        }
        let paid_at = payment.paid_at.unwrap_or(sale.settled_at());
        let is_new = terms::add_payment(db, row, payment, company.policy().day_of(paid_at))?;
        if is_new {
            let description = &format!("paid {}", sale.paid());
            closings::flag(db, company.id, LateChange { at: paid_at, subject: &sale.id, document: None, description })?;
        }
    }
    Ok(())
}

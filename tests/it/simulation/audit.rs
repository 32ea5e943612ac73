//! What the product shows, set beside what was sold and decided, and what the providers hold.

use anyhow::{Context, Result, bail, ensure};
use faturista::fiscal::lifecycle::{CreditState, DocumentStep, Request, SaleStatus};
use faturista::fiscal::{DocumentKind, Reason, SkipReason};
use faturista::sandbox::{HeldState, HeldType};
use faturista::store::Db;
use faturista::store::billing::documents::{self, DocumentRow};
use faturista::store::billing::refunds::{self, RefundRow};
use faturista::store::billing::sales::{self, SaleRow};
use faturista::store::billing::timeline::{self, TimelineEvent};
use faturista::store::review::findings::{self, FindingKind};
use faturista::store::review::problems;

use super::intentions::{Decided, Hold};
use super::judge::{Refunded, Truth};
use super::stage::{ROLLBACKS, Stage};

/// How a failed attempt may begin. Anything else, such as a panic or a broken constraint, is a fault of ours.
const EXCUSES: [&str; 4] = ["stripe ", "provider ", "ecb ", "the database could not commit"];

/// The id of a refund's sale. Any other id stands for itself.
pub fn sale_of(stage: &Stage, firm: usize, id: &str) -> String {
    stage.read(|db| {
        let refund = refunds::find(db, Stage::company_id(firm), id)?;
        match refund.and_then(|refund| refund.sale_id) {
            Some(sale) => Ok(sales::get(db, sale)?.stripe_id),
            None => Ok(id.to_owned()),
        }
    })
}

/// Holds at any time: a sale shows what was decided about it, or the person was told that they came too late.
pub fn decision_stands(stage: &Stage, firm: usize, id: &str) -> Result<()> {
    let desk = stage.desk();
    let mut truth = stage.truth(firm);
    let Some(decided) = truth.intentions.sales.get_mut(id) else { return Ok(()) };
    desk.store.read(|db| {
        let sale = sales::find(db, Stage::company_id(firm), id)?.context("a decided sale is missing")?;
        check_decision(db, &sale, decided).with_context(|| format!("{decided:?}, {sale:?}"))
    })
}

fn check_decision(db: &Db, sale: &SaleRow, decided: &mut Decided) -> Result<()> {
    let was_too_late = sale.state.has_invoice()
        && findings::find(db, sale.company_id, FindingKind::RequestTooLate, &sale.stripe_id)?.is_some();
    let skip_reason = sale.state.skip_reason();
    if was_too_late || matches!(skip_reason, Some(SkipReason::Superseded { .. })) {
        decided.hold = None;
    }
    if sale.state.reasons().contains(&Reason::DraftDeleted) {
        decided.hold.get_or_insert(Hold::AwaitsConfirmation);
    }
    ensure!(!(decided.is_wanted && is_skipped_by_settings(sale)), "a sale that a person asked for was skipped");
    match &decided.hold {
        Some(Hold::Excluded) => {
            let is_waiting = sale.state.request() == Some(Request::Exclude);
            ensure!(is_waiting || skip_reason == Some(&SkipReason::ExcludedByPerson), "an exclusion was dropped");
        }
        Some(Hold::Linked(invoices)) => {
            let rows = documents::of_sale(db, sale.id)?;
            let recorded: Vec<&str> = rows.iter().filter_map(|row| row.step.provider_id()).collect();
            let is_recorded = invoices.iter().all(|id| recorded.contains(&id.as_str()));
            ensure!(is_recorded || sale.state.request() == Some(Request::Link), "a link was dropped");
        }
        Some(Hold::AwaitsConfirmation) => ensure!(sale.status() == SaleStatus::Review, "a confirmation was bypassed"),
        None => {}
    }
    Ok(())
}

fn is_skipped_by_settings(sale: &SaleRow) -> bool {
    matches!(sale.state.skip_reason(), Some(SkipReason::BeforeStartDate | SkipReason::ExcludedByRule))
}

/// Holds at any time: only what the provider cancelled is shown as cancelled.
pub fn cancellations_are_real(stage: &Stage, firm: usize, id: &str) -> Result<()> {
    let desk = stage.desk();
    let truth = stage.truth(firm);
    desk.store.read(|db| {
        let Some(sale) = sales::find(db, Stage::company_id(firm), id)? else { return Ok(()) };
        for row in documents::of_sale(db, sale.id)?.iter().filter(|row| row.is_cancelled()) {
            let held = &truth.held[row.provider_id()?];
            ensure!(held.state == HeldState::Cancelled, "a standing document is shown as cancelled: {held:?}");
        }
        Ok(())
    })
}

/// Holds at any time: the provider is not blamed where only Stripe failed.
pub fn blames_the_right_service(stage: &Stage, firm: usize, id: &str) -> Result<()> {
    stage.desk().store.read(|db| {
        let Some(sale) = sales::find(db, Stage::company_id(firm), id)? else { return Ok(()) };
        if !sale.state.reasons().contains(&Reason::ProviderFailed) {
            return Ok(());
        }
        let only_stripe_failed = failures(db, &sale)?.iter().all(|detail| detail.starts_with("stripe "));
        ensure!(!only_stripe_failed, "Stripe's failure is shown as the provider's: {sale:?}");
        Ok(())
    })
}

/// Holds unless its job lost a write: a receipt is in doubt only if it was asked for.
pub fn doubt_has_a_cause(stage: &Stage, firm: usize, id: &str) -> Result<()> {
    if stage.has_happened(ROLLBACKS) || stage.interrupted.lock().contains(id) {
        return Ok(());
    }
    let desk = stage.desk();
    let truth = stage.truth(firm);
    desk.store.read(|db| {
        let Some(sale) = sales::find(db, Stage::company_id(firm), id)? else { return Ok(()) };
        if !sale.state.reasons().contains(&Reason::ReceiptUnknown) {
            return Ok(());
        }
        for invoice in documents::of_sale(db, sale.id)?.standing_invoices() {
            let invoice = invoice.provider_id()?;
            let was_asked_for = truth.receipt_requests.iter().any(|request| request.contains(invoice));
            ensure!(was_asked_for, "a receipt that was never asked for is in doubt: {sale:?}");
        }
        Ok(())
    })
}

fn failures(db: &Db, sale: &SaleRow) -> Result<Vec<String>> {
    let history = timeline::of_sale(db, sale.id)?.into_iter();
    Ok(history.filter(|entry| entry.what == TimelineEvent::AttemptFailed).filter_map(|entry| entry.detail).collect())
}

/// Holds once the faults have stopped for a day, under settings that cover every sale.
pub fn nothing_is_missing(stage: &Stage, firm: usize) -> Result<()> {
    stage.watch();
    let company = Stage::company_id(firm);
    let desk = stage.desk();
    let truth = stage.truth(firm);
    desk.store.read(|db| {
        let problems = problems::of_company(db, company)?;
        ensure!(problems.is_empty(), "{problems:?} outlived its cause");
        for id in truth.sold.keys() {
            if is_void_and_unknown(db, firm, &truth, id)? {
                continue;
            }
            let sale =
                sales::find_by_any_id(db, company, id)?.with_context(|| format!("a payment is missing: {id}"))?;
            check_sale(db, stage, &truth, firm, &sale).with_context(|| format!("{sale:?}"))?;
        }
        for (id, refunded) in &truth.refunds {
            if is_void_and_unknown(db, firm, &truth, &refunded.payment)? {
                continue;
            }
            let refund = refunds::find(db, company, id)?.with_context(|| format!("a refund is missing: {id}"))?;
            check_refund(db, &truth, &refund, refunded).with_context(|| format!("{refund:?}"))?;
        }
        Ok(())
    })
}

/// An invoice that was voided while the company invoiced at payment never becomes a sale.
fn is_void_and_unknown(db: &Db, firm: usize, truth: &Truth, id: &str) -> Result<bool> {
    let is_void = truth.sold[id].terms.as_ref().is_some_and(|terms| terms.is_void);
    Ok(is_void && sales::find(db, Stage::company_id(firm), id)?.is_none())
}

fn check_sale(db: &Db, stage: &Stage, truth: &Truth, firm: usize, sale: &SaleRow) -> Result<()> {
    let rows = documents::of_sale(db, sale.id)?;
    ensure!(sale.state.request().is_none() || sale.status() == SaleStatus::Review, "a request was never carried out");
    ensure!(!is_skipped_by_settings(sale), "it is skipped by settings that now cover it");
    match sale.status() {
        SaleStatus::Pending => bail!("it is still pending"),
        SaleStatus::Review | SaleStatus::Skipped => ensure!(!sale.state.reason_codes().is_empty(), "it has no reason"),
        SaleStatus::Draft => {
            let drafts = stage.sellers[firm].books.documents_for(&sale.reference());
            let own = rows.open_invoice().and_then(|row| row.step.provider_id());
            ensure!(drafts.iter().any(|draft| own == Some(&draft.id)), "its draft does not exist");
        }
        SaleStatus::Issued => {
            let invoiced: i64 = rows.standing_invoices().map(|row| row.total.0).sum();
            ensure!(invoiced == truth.sold[&sale.stripe_id].euro_cents, "it is issued without its invoice");
        }
    }
    for row in rows.iter().filter(|row| row.stands()) {
        check_document(db, truth, sale, row)?;
    }
    check_invoice_is_seen(db, stage, truth, sale)?;
    for detail in failures(db, sale)? {
        ensure!(EXCUSES.iter().any(|excuse| detail.starts_with(excuse)), "an attempt failed with: {detail}");
    }
    Ok(())
}

fn check_document(db: &Db, truth: &Truth, sale: &SaleRow, row: &DocumentRow) -> Result<()> {
    let held = &truth.held[row.provider_id()?];
    ensure!(held.number.as_deref() == row.step.number() && held.total == row.total.0, "it misquotes {held:?}");
    // The provider's list says only whether an invoice is paid, so a receipt exchanged for another goes unnoticed.
    let was_exchanged = row.kind == DocumentKind::RC
        && held.parent.as_ref().is_some_and(|invoice| !truth.children(invoice, HeldType::RC).is_empty());
    ensure!(held.state == HeldState::Final || was_exchanged, "a cancelled document is shown as standing: {held:?}");
    let wants_receipt = row.kind == DocumentKind::FT && !row.by_hand && sale.status() == SaleStatus::Issued;
    if wants_receipt && lacks_a_receipt(truth, sale, &held.id) {
        let finding = findings::find(db, sale.company_id, FindingKind::ReceiptCancelled, &held.id)?;
        ensure!(finding.is_some(), "its receipt is missing, and nobody is told");
    }
    Ok(())
}

fn lacks_a_receipt(truth: &Truth, sale: &SaleRow, invoice: &str) -> bool {
    if truth.without_receipt.contains(&sale.stripe_id) {
        return false;
    }
    let receipts = truth.children(invoice, HeldType::RC);
    let Some(terms) = &truth.sold[&sale.stripe_id].terms else { return receipts.is_empty() };
    let receipted: i64 = receipts.iter().map(|receipt| receipt.total).sum();
    receipted < terms.payments.values().sum::<i64>()
}

/// An invoice that the product made is on record, or else a person is asked about it.
fn check_invoice_is_seen(db: &Db, stage: &Stage, truth: &Truth, sale: &SaleRow) -> Result<()> {
    let Some(invoice) = truth.invoice_for(&sale.stripe_id) else { return Ok(()) };
    for id in &truth.sold[&sale.stripe_id].covers {
        let Some(sharer) = sales::find(db, sale.company_id, id)? else { continue };
        let is_recorded =
            documents::of_sale(db, sharer.id)?.iter().any(|row| row.step.provider_id() == Some(&invoice.id));
        // A rollback can take an exclusion away, and a second one bring it back after the sale was issued.
        let is_excluded_again =
            stage.has_happened(ROLLBACKS) && sharer.state.skip_reason() == Some(&SkipReason::ExcludedByPerson);
        if is_recorded || is_excluded_again || sharer.status() == SaleStatus::Review {
            return Ok(());
        }
    }
    let finding = findings::find(db, sale.company_id, FindingKind::DocumentWithoutPayment, &invoice.id)?;
    ensure!(finding.is_some(), "an invoice is shown nowhere: {invoice:?}");
    Ok(())
}

fn check_refund(db: &Db, truth: &Truth, refund: &RefundRow, refunded: &Refunded) -> Result<()> {
    ensure!(refund.stripe.status == refunded.status, "a refund is out of date");
    let rows = documents::of_sale(db, refund.sale_id.context("a refund has no sale")?)?;
    let invoice = rows.standing_invoices().find_map(|row| row.step.provider_id());
    match refund.credit {
        CreditState::NotDue => ensure!(!refund.stripe.needs_credit() || invoice.is_none(), "a refund is not proposed"),
        CreditState::Approved => {
            ensure!(rows.open_note_for(refund.id).is_some_and(|note| !note.finalise), "an approved refund is stuck");
        }
        CreditState::Issued => {
            let Some(invoice) = invoice else { return Ok(()) };
            let notes = truth.notes_for(&refund.stripe.id, invoice);
            let is_in_full = truth.excess(refunded, &notes) == 0 || refunded.may_fall_short;
            ensure!(is_in_full && !notes.is_empty(), "a refund is shown as credited, and is not in full: {notes:?}");
        }
        CreditState::Proposed | CreditState::Review(_) | CreditState::Dismissed => {}
    }
    Ok(())
}

/// Whether a person has finalised a draft that the product still shows as one.
pub fn has_unnoticed_draft(stage: &Stage, firm: usize) -> bool {
    stage.watch();
    let waiting = stage.read(|db| sales::open(db, Stage::company_id(firm), SaleStatus::Draft));
    waiting.iter().any(|sale| {
        let rows = stage.read(|db| documents::of_sale(db, sale.id));
        let Some(DocumentStep::Drafted { id }) = rows.open_invoice().map(|row| &row.step) else { return false };
        stage.truth(firm).held.contains_key(id)
    })
}

pub fn count_outcomes(stage: &Stage, firm: usize) {
    stage.read(|db| {
        sales::each_of_company(db, Stage::company_id(firm), |sale| {
            stage.add(&format!("sales at the end: {}", sale.status()), 1);
            Ok(())
        })
    });
    for document in stage.truth(firm).held.values().filter(|document| !document.by_hand) {
        let name = match document.kind {
            HeldType::FT | HeldType::FR => "final invoices",
            HeldType::RC => "final receipts",
            HeldType::NC => "final credit notes",
        };
        stage.add(name, 1);
    }
}

//! Once the faults have stopped: what the product shows, set beside what was sold and what the providers hold.

use faturista::fiscal::lifecycle::CreditStatus;
use faturista::fiscal::lifecycle::DocumentStep;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::fiscal::{DocumentKind, ReasonCode};
use faturista::sandbox::{HeldState, HeldType};
use faturista::store::Db;
use faturista::store::billing::documents;
use faturista::store::billing::refunds;
use faturista::store::billing::sales::{self, SaleRow};
use faturista::store::billing::timeline::{self, TimelineEvent};
use faturista::store::review::problems;

use super::judge::{Truth, stripe_id};
use super::stage::Stage;

/// How a failed attempt may begin. Anything else, such as a panic or a broken constraint, is a fault of ours.
const EXCUSES: [&str; 4] = ["stripe ", "provider ", "ecb ", "the database could not commit"];

pub fn nothing_is_missing(stage: &Stage, seed: u64) {
    stage.watch();
    for firm in 0..stage.sellers.len() {
        let (company, desk) = (Stage::company_id(firm), stage.desk());
        let truth = &stage.judge.lock().firms[firm];
        let audited = desk.store.read(|db| {
            let problems = problems::of_company(db, company)?;
            anyhow::ensure!(problems.is_empty(), "{problems:?} outlived its cause");
            for id in truth.sold.keys() {
                let sale = sales::find_by_any_id(db, company, id)?.ok_or_else(|| anyhow::anyhow!("{id} is missing"))?;
                check_sale(db, stage, truth, firm, &sale).map_err(|error| error.context(format!("{sale:?}")))?;
            }
            for (id, refunded) in &truth.refunds {
                let refund = refunds::find(db, company, id)?.ok_or_else(|| anyhow::anyhow!("{id} is missing"))?;
                anyhow::ensure!(refund.stripe.status == refunded.status, "out of date: {refund:?}");
                let own = documents::of_sale(db, refund.sale_id.unwrap())?;
                let is_owed = refund.stripe.succeeded() && own.has_standing_invoice();
                let waits_as_draft = own.iter().any(|row| row.refund_id == Some(refund.id) && !row.finalise);
                anyhow::ensure!(refund.credit.status() != CreditStatus::None || !is_owed, "not proposed: {refund:?}");
                anyhow::ensure!(
                    refund.credit.status() != CreditStatus::Approved || waits_as_draft,
                    "stuck: {refund:?}"
                );
            }
            Ok(())
        });
        audited.unwrap_or_else(|error| panic!("seed {seed}: {error:#}"));
    }
}

fn check_sale(db: &Db, stage: &Stage, truth: &Truth, firm: usize, sale: &SaleRow) -> anyhow::Result<()> {
    use anyhow::ensure;
    let rows = documents::of_sale(db, sale.id)?;
    let issued = || rows.iter().filter(|row| row.kind.is_invoice() && !row.is_open() && !row.replaced);
    ensure!(sale.state.request().is_none(), "a person's request was never carried out");
    match sale.status() {
        SaleStatus::Pending => anyhow::bail!("it is still pending"),
        SaleStatus::Review | SaleStatus::Skipped => ensure!(!sale.state.reason_codes().is_empty(), "it has no reason"),
        SaleStatus::Draft => {
            let drafts = stage.sellers[firm].books.documents_for(&sale.reference());
            ensure!(drafts.iter().any(|draft| rows.iter().any(|row| row.step.provider_id() == Some(&draft.id))));
        }
        SaleStatus::Issued => ensure!(issued().count() == 1, "it shows {} invoices", issued().count()),
    }
    for row in issued() {
        let held = &truth.held[row.provider_id().unwrap()];
        ensure!((held.number.as_deref(), held.total) == (row.step.number(), row.total.0), "it misquotes {held:?}");
        let wants_receipt = row.kind == DocumentKind::FT && !row.by_hand && sale.status() == SaleStatus::Issued;
        let is_paid = held.state != HeldState::Final || !truth.children(&held.id, HeldType::RC).is_empty();
        ensure!(is_paid || !wants_receipt, "its receipt is missing");
    }
    // A rollback can take a person's decision away from a sale, and bring it back after the machine has issued.
    let is_overruled = issued().any(|row| truth.held[row.provider_id().unwrap()].by_hand)
        || sale.state.reason_codes().contains(&ReasonCode::Excluded);
    let history = timeline::of_sale(db, sale.id)?;
    if is_overruled && stage.process.lock().rolled_back_at.as_second() == 0 {
        let own = truth.invoice_for(&sale.stripe_id).filter(|invoice| stripe_id(invoice) == sale.stripe_id);
        ensure!(own.is_none(), "it was issued although a person had linked or excluded it");
    }
    for failure in history.into_iter().filter(|entry| entry.what == TimelineEvent::AttemptFailed) {
        let detail = failure.detail.unwrap_or_default();
        ensure!(EXCUSES.iter().any(|excuse| detail.starts_with(excuse)), "an attempt failed with: {detail}");
    }
    Ok(())
}

/// Whether a person has finalised a draft that the product still shows as one.
pub fn has_unnoticed_draft(stage: &Stage) -> bool {
    stage.watch();
    (0..stage.sellers.len()).any(|firm| {
        let drafts = stage.read(|db| {
            let sales = sales::open(db, Stage::company_id(firm), SaleStatus::Draft)?;
            sales.iter().map(|sale| documents::of_sale(db, sale.id)).collect::<anyhow::Result<Vec<_>>>()
        });
        let held = &stage.judge.lock().firms[firm].held;
        let drafts = drafts
            .iter()
            .flat_map(|of_sale| of_sale.iter())
            .filter(|row| matches!(row.step, DocumentStep::Drafted { .. }));
        drafts.filter_map(|row| row.step.provider_id()).any(|id| held.contains_key(id))
    })
}

pub fn count_outcomes(stage: &Stage) {
    for firm in 0..stage.sellers.len() {
        stage.read(|db| {
            sales::each_of_company(db, Stage::company_id(firm), |sale| {
                stage.add(&format!("sales at the end: {}", sale.status()), 1);
                Ok(())
            })
        });
        for document in stage.judge.lock().firms[firm].held.values().filter(|document| !document.by_hand) {
            let name = match document.kind {
                HeldType::FT | HeldType::FR => "final invoices",
                HeldType::RC => "final receipts",
                HeldType::NC => "final credit notes",
            };
            stage.add(name, 1);
        }
    }
}

//! What each turn of a document means for its sale or refund, written in the same transaction.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::app::Company;
use crate::fiscal::calendar::Month;
use crate::fiscal::{Catalog, Cents, Document, DocumentState, Plan, Reason, money};
use crate::store::billing::documents::{self, DocumentRow, Mail, Step};
use crate::store::billing::refunds::{self, Credit};
use crate::store::billing::sales::{self, SaleRow, SaleState};
use crate::store::billing::timeline::TimelineEvent;
use crate::store::closing::closings;
use crate::store::review::findings::{self, FindingKind, NewFinding};
use crate::store::{Db, DocumentId};
use crate::vault::random_bytes;
use crate::words;
use crate::work::{requests, reversals};

/// The row for a document that is yet to be made.
pub(in crate::work) fn intent(
    company: &Company,
    sale: &SaleRow,
    catalog: &Catalog,
    plan: &Plan,
    reference: String,
    now: jiff::Timestamp,
) -> DocumentRow {
    DocumentRow {
        company_id: company.id,
        sale_id: sale.id,
        kind: plan.kind,
        request_key: format!("{}-{}", plan.kind, hex::encode(random_bytes::<12>())),
        reference,
        account: catalog.account.clone(),
        series: plan.series.name.clone(),
        date: plan.date,
        total: plan.total(),
        tax: plan.tax(),
        finalise: company.finalises(sale.live),
        mail: if company.policy().document.email { Mail::Due } else { Mail::None },
        created_at: now,
        ..DocumentRow::default()
    }
}

/// A finding about this document, which is named by its id at the provider.
pub fn finding(row: &DocumentRow, kind: FindingKind, args: words::Args) -> NewFinding<'_> {
    let mut args = args;
    args.insert("document".to_owned(), row.number.clone().unwrap_or_else(|| "draft".to_owned()));
    let subject = row.provider_id.as_deref().unwrap_or(&row.reference);
    NewFinding { company_id: row.company_id, kind, subject, sale_id: Some(row.sale_id), day: row.date, args }
}

/// Opens or closes the finding that a document no longer says what its sale does.
pub fn difference(db: &Db, row: &DocumentRow, what: Option<&str>) -> Result<()> {
    let args = words::args([("what", &what.unwrap_or_default())]);
    findings::set(db, what.is_some(), &finding(row, FindingKind::TotalDiffers, args))
}

/// Copies what the provider shows of an issued document into its row.
pub(in crate::work) fn save_issued(
    db: &Db,
    row: &mut DocumentRow,
    document: &Document,
    plan: Option<&Plan>,
) -> Result<()> {
    row.step = if document.state == DocumentState::Cancelled { Step::Cancelled } else { Step::Final };
    row.provider_id = Some(document.id.clone());
    row.number.clone_from(&document.number);
    row.series = document.series.clone().unwrap_or_else(|| row.series.clone());
    (row.kind, row.date, row.total, row.tax) = (document.kind, document.date, document.total, document.tax);
    row.wants_receipt &= row.kind == crate::fiscal::DocumentKind::FT;
    if let Some(plan) = plan {
        (row.vat, row.rounding) = (plan.vat(document.tax), plan.rounding(document.tax));
    }
    documents::save(db, row)?;
    documents::advance_series(db, row, row.date)?;
    flag_closed_month(db, row)
}

/// Flags a change to a month that was signed off.
pub fn flag_closed_month(db: &Db, row: &DocumentRow) -> Result<()> {
    if row.kind != crate::fiscal::DocumentKind::RC && closings::is_signed_off(db, row.company_id, Month::of(row.date))?
    {
        findings::open(db, &finding(row, FindingKind::ClosedMonthTouched, words::args([("change", &row.step)])))?;
    }
    Ok(())
}

/// Our own draft has been finalised, by us or by a person. `what` is how it now differs from the plan.
pub(super) fn issued(
    db: &Db,
    company: &Company,
    catalog: &Catalog,
    row: &mut DocumentRow,
    document: &Document,
    what: Option<&str>,
) -> Result<()> {
    let planned = documents::plan(db, row.id)?;
    let plan = match planned {
        Some(plan) if what.is_none() => plan,
        planned => {
            let mut plan = Plan::describing(document, catalog, company.policy());
            if let Some(planned) = planned {
                (plan.amount, plan.method) =
                    (money::share(planned.amount, document.total, planned.total()), planned.method);
            }
            documents::set_plan(db, row.id, &plan)?;
            plan
        }
    };
    // A document that is not what was meant is neither paid nor sent until a person has seen it.
    if what.is_some() || document.state == DocumentState::Cancelled {
        (row.wants_receipt, row.mail) = (false, Mail::None);
    }
    save_issued(db, row, document, Some(&plan))?;
    difference(db, row, what)?;
    conclude(db, row, TimelineEvent::Issued)
}

/// The document existed already, from before a rollback. It may have been e-mailed then.
pub(super) fn adopted(
    db: &Db,
    company: &Company,
    row: &mut DocumentRow,
    plan: &Plan,
    document: &Document,
) -> Result<()> {
    (row.mail, row.wants_receipt) = (Mail::None, company.policy().document.receipt);
    row.reference.clone_from(&document.reference);
    save_issued(db, row, document, Some(plan))?;
    documents::set_plan(db, row.id, plan)?;
    conclude(db, row, TimelineEvent::Adopted)
}

fn conclude(db: &Db, row: &DocumentRow, how: TimelineEvent) -> Result<()> {
    tracing::info!(number = row.number, "issued");
    how.note().with("document", row.number.as_deref().unwrap_or_default()).add(db, row.sale_id)?;
    if let Some(id) = &row.provider_id {
        findings::close(db, row.company_id, FindingKind::DocumentWithoutPayment, id)?;
    }
    match row.refund_id {
        Some(refund) => refunds::set_credit(db, refund, Credit::Issued, &[])?,
        None => {
            requests::void(db, row.sale_id)?;
            sales::set_state(db, row.sale_id, SaleState::Issued, &[])?;
        }
    }
    if row.step == Step::Cancelled { cancelled(db, &mut row.clone()) } else { reversals::refresh(db, row.sale_id) }
}

/// A person cancelled the document at the provider. Nothing is issued again until a person says so.
pub fn cancelled(db: &Db, row: &mut DocumentRow) -> Result<()> {
    // A person may have replaced it while the provider was being asked.
    *row = documents::get(db, row.id)?;
    (row.step, row.wants_receipt, row.mail) = (Step::Cancelled, false, Mail::None);
    documents::save(db, row)?;
    TimelineEvent::Cancelled.note().with("document", row.number.as_deref().unwrap_or_default()).add(db, row.sale_id)?;
    difference(db, row, None)?;
    flag_closed_month(db, row)?;
    if row.kind.is_invoice() && !row.replaced {
        findings::open(db, &finding(row, FindingKind::DocumentCancelled, words::Args::new()))?;
    }
    reversals::refresh(db, row.sale_id)
}

/// The draft is gone from the provider.
pub(super) fn withdrawn(db: &Db, row: &DocumentRow) -> Result<()> {
    documents::discard(db, row.id)?;
    difference(db, row, None)?;
    if row.refund_id.is_none() && sales::get(db, row.sale_id)?.state == SaleState::Draft {
        sales::set_state(db, row.sale_id, SaleState::Pending, &[])?;
    }
    TimelineEvent::DraftDeleted.note().with("kind", row.kind).add(db, row.sale_id)
}

/// Sends the document's sale, or its refund, to review.
pub(in crate::work) fn stopped(db: &Db, row: &DocumentRow, reason: Reason, detail: &str) -> Result<()> {
    match row.refund_id {
        Some(refund) => crate::work::credit::stop(db, &refunds::get(db, refund)?, reason, detail),
        None => requests::review(db, row.sale_id, &[reason], detail),
    }
}

/// A document that a person made at the provider, as read from there. It holds nothing of the buyer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ByHand {
    pub account: String,
    pub provider_id: String,
    pub number: String,
    pub reference: String,
    pub tax: Cents,
    pub plan: Plan,
}

impl ByHand {
    /// `amount_per_total` turns its euros into the sale's currency: that much of the sale for that many euro cents.
    pub fn new(company: &Company, catalog: &Catalog, document: &Document, amount_per_total: (Cents, Cents)) -> Self {
        let amount = money::share(amount_per_total.0, document.total, amount_per_total.1);
        Self {
            account: catalog.account.clone(),
            provider_id: document.id.clone(),
            number: document.number.clone().unwrap_or_default(),
            reference: document.reference.clone(),
            tax: document.tax,
            plan: Plan { amount, ..Plan::describing(document, catalog, company.policy()) },
        }
    }

    /// Records it as one of the sale's documents. Whatever a person typed as its reference is not kept.
    pub fn save(&self, db: &Db, sale: &SaleRow, parent_id: Option<DocumentId>) -> Result<DocumentRow> {
        let is_a_refunds = self.reference.starts_with("re_") || self.reference.starts_with("pyr_");
        let mut row = DocumentRow {
            company_id: sale.company_id,
            sale_id: sale.id,
            parent_id,
            reference: if is_a_refunds { self.reference.clone() } else { String::new() },
            account: self.account.clone(),
            by_hand: true,
            created_at: db.now,
            ..DocumentRow::default()
        };
        let document = Document {
            id: self.provider_id.clone(),
            kind: self.plan.kind,
            state: DocumentState::Final,
            series: Some(self.plan.series.name.clone()),
            number: Some(self.number.clone()),
            date: self.plan.date,
            total: self.plan.total(),
            tax: self.tax,
            ..Document::default()
        };
        row.vat = self.plan.vat(self.tax);
        save_issued(db, &mut row, &document, None)?;
        documents::set_plan(db, row.id, &self.plan)?;
        findings::close(db, sale.company_id, FindingKind::DocumentWithoutPayment, &self.provider_id)?;
        Ok(row)
    }
}

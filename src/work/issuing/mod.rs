//! The steps from an intent to a final document, written once for every provider, for invoices and credit notes.
//!
//! `look up our reference → store the intent → create a draft → store its id → compare → plan again → finalise that id`
//!
//! Each step is committed before the next call. A duplicate draft is harmless: only the one stored id is ever
//! finalised, and no other draft is started until the provider has confirmed that this one is gone.

mod drafting;
mod driver;
mod email;
mod filling;
mod look_up;
mod payment_receipts;
mod receipt;
pub(super) mod rivals;
mod withdrawing;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;

pub(super) use self::driver::{Clearance, Guard, Planned, Subject, Task, drive};
pub(super) use self::look_up::LookupScope;
use super::{JobResult, Run, clock_check};
use crate::app::Company;
use crate::fiscal::agreement::{self, Mismatch};
use crate::fiscal::lifecycle::DocumentEvent;
use crate::fiscal::{BuyerCorrection, Catalog, Document, DocumentState, Party, Plan, Reason, money};
use crate::net::{Cause, Failure, Service};
use crate::provider::Provider;
use crate::queue::Next;
use crate::store::billing::documents::{self, DocumentRow, Mail, NewDocument};
use crate::store::billing::sales::SaleRow;
use crate::store::billing::timeline::TimelineEvent;
use crate::store::returns::buyers;
use crate::store::review::problems::{self, ProblemCode};
use crate::store::{Db, DocumentId};
use crate::transitions::{consequences, document, follow_ups};
use crate::vault::{Hash, random_bytes};

/// What the job does after a step.
pub(super) enum Flow {
    /// Something was recorded. It looks at its sale or refund again.
    Continue,
    /// Its draft exists, and is ready for the last check.
    Check(Box<Draft>),
    End(Next),
}

/// A draft as recorded, as planned, and as the provider has just shown it.
pub(super) struct Draft {
    pub row: DocumentRow,
    pub plan: Plan,
    pub shown: Document,
}

/// A document that is to be issued.
pub(super) struct Intent {
    pub document: NewDocument,
    pub plan: Plan,
    pub recipient: Recipient,
    pub correction: Option<BuyerCorrection>,
    pub scope: LookupScope,
    /// With any, a document that exists is adopted, and none is made.
    pub held_for: Vec<Reason>,
}

pub(super) enum Recipient {
    Buyer(Box<Party>),
    /// A credit note takes the buyer of the invoice that it corrects.
    BuyerOf(Box<Document>),
}

/// One run's access to the company's provider account.
pub(super) struct Issuer<'a> {
    pub run: Run<'a>,
    pub provider: &'a dyn Provider,
    pub catalog: &'a Catalog,
}

impl Issuer<'_> {
    /// The record of a planned document, under the company's settings of today.
    pub fn new_document(&self, sale: &SaleRow, plan: &Plan, reference: String) -> NewDocument {
        let company = self.run.company;
        NewDocument {
            company_id: company.id,
            sale_id: sale.id,
            refund_id: None,
            parent_id: None,
            kind: plan.kind,
            reference,
            request_key: format!("{}-{}", plan.kind, hex::encode(random_bytes::<12>())),
            account: self.catalog.account.clone(),
            series: plan.series.name.clone(),
            date: plan.date,
            total: plan.total(),
            tax: plan.tax(),
            amount: plan.amount,
            finalise: company.finalises(sale.live),
            wants_receipt: company.policy().issues_receipts(plan.kind),
            mail: if company.policy().document.email { Mail::Due } else { Mail::None },
            by_hand: false,
            buyer_hash: None,
        }
    }

    /// Reads an issued document, and records a cancellation. `None` only when the provider says that it is cancelled.
    pub fn read_standing(&self, row: &DocumentRow) -> JobResult<Option<Document>> {
        let shown = self.provider.read(row.kind, row.provider_id()?)?;
        match shown {
            Some(shown) if shown.state == DocumentState::Final && !shown.is_reopened => Ok(Some(shown)),
            Some(shown) if shown.state == DocumentState::Cancelled => {
                let receipts = receipts_to_compare(self.run, row, &shown)?;
                self.run.write(|db| {
                    consequences::follow_provider(db, row.id, &shown)?;
                    follow_ups::record_receipts(db, row.id, &receipts)
                })?;
                Ok(None)
            }
            _ => Err(Failure::new(Service::Provider, Cause::NotFound, "it does not show the issued document").into()),
        }
    }

    /// When a document may be given this date, if that day has not yet come by both our clock and Stripe's.
    fn day_begins_at(&self, date: Date) -> JobResult<Option<Timestamp>> {
        let Run { app, company, .. } = self.run;
        clock_check::confirm(app, company)?;
        let time_left = company.policy().start_of(date).duration_since(app.time.certain_now());
        Ok(time_left.is_positive().then(|| app.now() + time_left))
    }

    /// Gives the probe's failure in place of a refusal, when the provider refuses everything else too.
    fn probe_refusal(&self, failure: Failure) -> Failure {
        if !matches!(failure.cause, Cause::Refused | Cause::NotFound) {
            return failure;
        }
        match self.provider.probe() {
            Ok(()) => failure,
            // The refused request did nothing, whatever became of the probe.
            Err(outage) if matches!(outage.cause, Cause::Refused | Cause::NotFound | Cause::NoAnswer) => {
                Failure { cause: Cause::NotSent, ..outage }
            }
            Err(outage) => outage,
        }
    }

    /// How the provider's document differs from a plan that we finalise ourselves.
    fn strict_mismatch(&self, row: &DocumentRow, plan: &Plan, shown: &Document) -> Option<Mismatch> {
        let mismatch = agreement::differs(plan, shown).or(buyer_mismatch(self.run.company, row.buyer_hash, shown));
        if mismatch.is_none() && shown.reference != row.reference {
            return Some(Mismatch::Terms);
        }
        mismatch
    }

    /// A person who finalises a draft days later has to give it a new date, so less is compared of such a draft.
    pub fn mismatch(&self, row: &DocumentRow, plan: &Plan, shown: &Document) -> Option<Mismatch> {
        if row.finalise {
            return self.strict_mismatch(row, plan, shown);
        }
        agreement::amounts_differ(plan, shown).or(buyer_mismatch(self.run.company, row.buyer_hash, shown))
    }

    /// Records that our draft was finalised, by us or by a person. A difference now is a finding, never a second document.
    fn record_issued(&self, db: &Db, row: &DocumentRow, shown: &Document) -> Result<()> {
        let planned = documents::plan(db, row.id)?;
        let mismatch = planned.as_ref().and_then(|plan| self.mismatch(row, plan, shown));
        let plan = match planned {
            Some(plan) if mismatch.is_none() => plan,
            planned => {
                let plan = self.plan_as_issued(row, planned.as_ref(), shown);
                documents::set_plan(db, row.id, &plan)?;
                plan
            }
        };
        // A document that is not what was meant is neither paid nor sent until a person has seen it.
        if mismatch.is_some() {
            documents::set_wants_receipt(db, row.id, false)?;
            documents::set_mail(db, row.id, Mail::None)?;
        }
        // A person may have changed its buyer.
        if mismatch.is_some() {
            buyers::forget(db, row.id)?;
        }
        let row = document::save_issued(db, row.id, shown, Some(&plan))?;
        document::set_mismatch(db, &row, mismatch)?;
        consequences::announce(db, &row, TimelineEvent::Issued)
    }

    /// What a document says that differs from its plan, or whose plan was lost.
    fn plan_as_issued(&self, row: &DocumentRow, planned: Option<&Plan>, shown: &Document) -> Plan {
        Plan {
            amount: money::share(row.amount, shown.payable(), planned.map_or(row.payable(), Plan::payable)),
            method: planned.map(|plan| plan.method).unwrap_or_default(),
            ..Plan::describing(shown, self.catalog, self.run.company.policy())
        }
    }

    /// The provider has just made a document, so its quota is not spent.
    fn end_quota_problem(&self, db: &Db) -> Result<()> {
        problems::clear(db, self.run.company.id, ProblemCode::ProviderQuota, "")
    }

    fn advance(&self, id: DocumentId, event: &DocumentEvent) -> Result<DocumentRow> {
        self.run.write(|db| document::apply(db, id, event))
    }

    fn wait_until(time: Timestamp) -> Flow {
        Flow::End(Next::Wait(time))
    }
}

/// What the provider shows of an invoice's receipts, if we have recorded any.
pub(super) fn receipts_to_compare(run: Run, row: &DocumentRow, shown: &Document) -> JobResult<Vec<Document>> {
    let documents = run.read(|db| documents::of_sale(db, row.sale_id))?;
    if documents.receipts_of(row.id).next().is_none() {
        return Ok(Vec::new());
    }
    Ok(run.company.provider()?.receipts(shown)?)
}

/// A credit note takes its buyer from its invoice, so only an invoice's is compared.
fn buyer_mismatch(company: &Company, wanted: Option<Hash>, shown: &Document) -> Option<Mismatch> {
    if !shown.kind.is_invoice() {
        return None;
    }
    let tax_id = shown.buyer_tax_id.as_deref()?;
    if company.tax_id_hash(tax_id) != wanted {
        return Some(Mismatch::Buyer);
    }
    None
}

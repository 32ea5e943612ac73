//! Takes a refund that a person approved to its credit note, through the same steps as an invoice.

use anyhow::{Context, Result, bail};

use super::issue::MAX_TURNS;
use super::issuing::record::{self, ByHand};
use super::issuing::{Flow, Intent, Steps, Trail, mismatch};
use super::{Run, accounts, reversals};
use crate::app::Company;
use crate::fiscal::credit::{Creditable, Grounds};
use crate::fiscal::{Catalog, Cents, Document, DocumentKind, DocumentState, Plan, Reason, ReasonCode, Series};
use crate::provider::Addressee;
use crate::queue::{Job, Next};
use crate::refusal::Refusal;
use crate::store::billing::documents::{self, DocumentRow, Mail, Step};
use crate::store::billing::refunds::{self, Credit, RefundRow};
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::timeline::TimelineEvent;
use crate::store::{Db, RefundId, SaleId};

/// An issued invoice with the credit notes that it has, issued or under way.
pub struct Ledger {
    pub invoice: DocumentRow,
    pub plan: Plan,
    credits: Vec<Plan>,
}

impl Ledger {
    /// One for each of the sale's invoices, the one with most left first. `except` leaves one refund's note out.
    /// An invoice whose lines were lost with the master key has none.
    pub fn of_sale(db: &Db, sale: SaleId, except: Option<RefundId>) -> Result<Vec<Self>> {
        let documents = documents::of_sale(db, sale)?;
        let mut ledgers = Vec::new();
        for invoice in documents.iter().filter(|document| document.is_live_invoice()) {
            let counts = |note: &&DocumentRow| {
                let is_excepted = except.is_some() && note.refund_id == except && note.is_open();
                note.kind == DocumentKind::NC
                    && note.parent_id == Some(invoice.id)
                    && note.step != Step::Cancelled
                    && !is_excepted
            };
            let credits = documents.iter().filter(counts).map(|note| documents::plan(db, note.id));
            if let (Some(plan), Some(credits)) = (documents::plan(db, invoice.id)?, credits.collect::<Result<_>>()?) {
                ledgers.push(Self { invoice: invoice.clone(), plan, credits });
            }
        }
        ledgers.sort_by_key(|ledger| std::cmp::Reverse(ledger.creditable().left()));
        Ok(ledgers)
    }

    pub fn creditable(&self) -> Creditable<'_> {
        Creditable::new(&self.plan, &self.credits)
    }

    /// The refund's credit note, dated today, split as proposed unless `split` is given.
    pub fn plan_note(
        &self,
        company: &Company,
        refund: &RefundRow,
        split: Option<&[Cents]>,
        reason: &str,
        series: Series,
    ) -> Result<Plan, Refusal> {
        let creditable = self.creditable();
        let grounds = Grounds {
            invoice_number: self.invoice.number.as_deref().unwrap_or_default(),
            refund_id: &refund.stripe.id,
            refund_day: company.policy().day_of(refund.stripe.created_at),
            amount: refund.stripe.amount,
            reason,
        };
        let proposed = creditable.propose(refund.stripe.amount, &refund.stripe_split);
        creditable.plan(split.unwrap_or(&proposed), &grounds, series, company.today())
    }
}

pub(super) fn run(run: Run) -> Result<Next> {
    for _ in 0..MAX_TURNS {
        let Some(refund) = run.read(|db| refunds::find(db, run.company.id, &run.job.subject))? else {
            return Ok(Next::Done);
        };
        if let Some(next) = turn(run, &refund)? {
            return Ok(next);
        }
    }
    bail!("the refund did not come to rest")
}

fn turn(run: Run, refund: &RefundRow) -> Result<Option<Next>> {
    let Some(sale) = refund.sale_id else { return Ok(Some(Next::Done)) };
    let (sale, documents) = run.read(|db| Ok((sales::get(db, sale)?, documents::of_sale(db, sale)?)))?;
    let mut own = documents.iter().filter(|document| document.refund_id == Some(refund.id));
    let open = own.clone().find(|note| note.is_open()).cloned();
    // A credit note that may or may not have been e-mailed is not worth a person's time, nor a second message.
    let unsent = own.find(|note| note.step == Step::Final && note.mail == Mail::Due);
    if refund.credit == Credit::Review || (refund.credit != Credit::Approved && open.is_none() && unsent.is_none()) {
        return Ok(Some(Next::Done));
    }
    let catalog = run.company.catalog()?;
    accounts::confirm(run.app, run.company, &catalog)?;
    let steps = Steps::new(run, &catalog)?;
    if let Some(row) = &open
        && steps.stop_if_stranded(row)?
    {
        return Ok(Some(Next::Done));
    }
    let flow = match (open, unsent) {
        (Some(row), _) if refund.credit != Credit::Approved => steps.withdraw(row, refund.stripe.created_at)?,
        (Some(row), _) if row.step != Step::Creating => steps.resume(row)?,
        (None, Some(note)) => super::receipt::follow_up(&steps, &sale, note, &[])?,
        (earlier, _) => begin(&steps, &sale, refund, earlier)?,
    };
    match flow {
        Flow::Moved => Ok(None),
        Flow::Wait(until) => Ok(Some(Next::Wait(until))),
        Flow::Drafted(drafted) => drafted_note(&steps, &sale, refund, *drafted),
    }
}

/// The invoice as the provider shows it now. When it no longer stands, that is recorded instead.
fn read_invoice(steps: &Steps, row: &DocumentRow) -> Result<Option<Document>> {
    let invoice = steps.provider.read(row.kind, row.provider_id.as_deref().context("the invoice has no id")?)?;
    let invoice = invoice.filter(|invoice| invoice.state == DocumentState::Final);
    if invoice.is_none() {
        steps.run.write(|db| record::cancelled(db, &mut row.clone()))?;
    }
    Ok(invoice)
}

fn begin(steps: &Steps, sale: &SaleRow, refund: &RefundRow, earlier: Option<DocumentRow>) -> Result<Flow> {
    let Run { app, company, .. } = steps.run;
    if let Some(until) = steps.lag(earlier.as_ref(), refund.stripe.created_at)? {
        return Ok(Flow::Wait(until));
    }
    let (approval, ledgers) =
        steps.run.read(|db| Ok((refunds::approval(db, refund.id)?, Ledger::of_sale(db, sale.id, Some(refund.id))?)))?;
    let approved = approval.and_then(|approval| {
        Some((ledgers.into_iter().find(|ledger| ledger.invoice.id == approval.invoice_id)?, approval))
    });
    let planned = approved.ok_or(ReasonCode::CreditExceeds.into()).and_then(|(ledger, approval)| {
        if ledger.invoice.account != steps.catalog.account {
            return Err(ReasonCode::OutcomeUnknown.with("step", "account"));
        }
        let series = company.policy().series_for(steps.catalog, DocumentKind::NC, company.today())?;
        let plan = ledger.plan_note(company, refund, approval.split.as_deref(), &approval.reason, series);
        let plan = plan.map_err(|_| ReasonCode::CreditExceeds)?;
        Ok((plan, ledger.invoice))
    });
    let (plan, invoice_row) = match (planned, earlier.clone()) {
        (Ok(planned), _) => planned,
        (Err(_), Some(earlier)) => return steps.withdraw(earlier, refund.stripe.created_at),
        (Err(reason), None) => {
            company.forget_catalog();
            return steps.run.write(|db| stop(db, refund, reason, "")).map(|()| Flow::Moved);
        }
    };
    let Some(invoice) = read_invoice(steps, &invoice_row)? else { return Ok(Flow::Moved) };
    let row = DocumentRow {
        refund_id: Some(refund.id),
        parent_id: Some(invoice_row.id),
        ..record::intent(company, sale, steps.catalog, &plan, reversals::reference(refund, sale), app.now())
    };
    steps.begin(Intent {
        row,
        plan,
        addressee: Addressee::BuyerOf(&invoice),
        trail: Trail::since(refund.stripe.created_at),
        earlier,
        still_wanted: &|db| Ok(refunds::get(db, refund.id)?.version == refund.version),
    })
}

/// Before the irreversible step, reads the refund and the invoice's other credit notes again.
fn drafted_note(
    steps: &Steps,
    sale: &SaleRow,
    refund: &RefundRow,
    (row, plan, draft): (DocumentRow, Plan, Document),
) -> Result<Option<Next>> {
    let Run { company, .. } = steps.run;
    let withdraw = |row| steps.withdraw(row, refund.stripe.created_at).map(|_| None);
    // After a rollback, any refund of the sale may have a credit note that the search does not show yet.
    if let Some(until) = steps.lag(None, sale.paid_at)? {
        return Ok(Some(Next::Wait(until)));
    }
    let fresh = company.stripe.refund(&refund.stripe.id)?;
    let invoice_row = steps.run.read(|db| documents::get(db, row.parent_id.context("the note has no invoice")?))?;
    let Some(invoice) = read_invoice(steps, &invoice_row)? else { return withdraw(row) };
    let mut notes = steps.provider.credit_notes(&invoice)?;
    notes.retain(|note| note.id != draft.id);
    let unlinked = draft.parent_number.as_ref().is_some_and(|parent| Some(parent) != invoice.number.as_ref());
    let (still_good, objection) = steps.run.write(|db| {
        reversals::save_refund(db, company.id, &fresh)?;
        let by_hand = record_credit_notes(db, company, steps.catalog, sale, &invoice_row, &notes)?;
        let objection =
            by_hand.first().map(|number| mismatch("credit", number)).or(unlinked.then(|| mismatch("terms", "draft")));
        // Stopping here, and not after the draft is withdrawn, keeps a crash from turning the objection into consent.
        if let Some(reason) = &objection {
            stop(db, &refunds::get(db, refund.id)?, reason.clone(), "")?;
        }
        record::difference(db, &row, steps.differs(&row, &plan, &draft))?;
        // Credit notes that came to light since it was planned may have left less of some line.
        let ledgers = Ledger::of_sale(db, sale.id, Some(refund.id))?;
        let fits = ledgers.iter().any(|it| it.invoice.id == invoice_row.id && it.creditable().has_room_for(&plan));
        Ok((fits && refunds::get(db, refund.id)?.credit == Credit::Approved, objection))
    })?;
    if objection.is_some() || !still_good || (row.finalise && row.date != company.today()) {
        withdraw(row)
    } else if row.finalise {
        steps.finalise(row, &draft).map(|_| None)
    } else {
        Ok(Some(Next::Again(steps.run.next_look(row.created_at))))
    }
}

/// Brings the record of an invoice's credit notes up to what the provider shows.
/// Returns the numbers of the new ones that belong to no refund that we know.
pub fn record_credit_notes(
    db: &Db,
    company: &Company,
    catalog: &Catalog,
    sale: &SaleRow,
    invoice: &DocumentRow,
    notes: &[Document],
) -> Result<Vec<String>> {
    let amount = documents::plan(db, invoice.id)?.map_or(invoice.total, |plan| plan.amount);
    let mut added = Vec::new();
    for note in notes {
        match (documents::at_provider(db, &catalog.account, &note.id)?, note.state) {
            (None, DocumentState::Final) => {
                added.push(
                    ByHand::new(company, catalog, note, (amount, invoice.total)).save(db, sale, Some(invoice.id))?.id,
                );
            }
            (Some(mut known), DocumentState::Cancelled) if known.step == Step::Final => {
                record::cancelled(db, &mut known)?
            }
            _ => {}
        }
    }
    reversals::refresh(db, sale.id)?;
    let rows = added.into_iter().map(|id| documents::get(db, id)).collect::<Result<Vec<_>>>()?;
    Ok(rows.into_iter().filter(|row| row.refund_id.is_none()).filter_map(|row| row.number).collect())
}

/// Sends an approved refund to review. One that a person has since dealt with is left as it is.
pub(super) fn stop(db: &Db, refund: &RefundRow, reason: Reason, detail: &str) -> Result<()> {
    let (Some(sale), Credit::Approved) = (refund.sale_id, refund.credit) else { return Ok(()) };
    let note = TimelineEvent::CreditStopped.note().with("id", &refund.stripe.id).with("reasons", reason.code);
    note.detail(detail).add(db, sale)?;
    refunds::set_credit(db, refund.id, Credit::Review, &[reason])
}

pub(super) fn attempt_failed(db: &Db, job: &Job, detail: &str, is_last: bool) -> Result<()> {
    let Some(refund @ RefundRow { sale_id: Some(sale), .. }) = refunds::find(db, job.lane.owner.into(), &job.subject)?
    else {
        return Ok(());
    };
    TimelineEvent::AttemptFailed.note().with("attempt", job.attempts + 1).detail(detail).add(db, sale)?;
    if is_last { stop(db, &refund, ReasonCode::ProviderFailed.into(), "") } else { Ok(()) }
}

//! Takes one sale as far as it can go: to its invoice, its receipt and its e-mail, or to a person.

use std::cell::OnceCell;
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;

use super::error::{FailedAttempt, MAX_ATTEMPTS};
use super::issuing::{self, Clearance, Draft, Guard, Intent, Issuer, LookupScope, Planned, Recipient, Subject, Task};
use super::vat_proof::{self, Proof};
use super::{JobError, JobResult, Run, current, late_guard, planning, read_sale, summaries, terms, thresholds};
use crate::fiscal::lifecycle::{SaleEvent, SaleState};
use crate::fiscal::money::Exchange;
use crate::fiscal::{Decisions, Doubt, Reason, Sale, SkipReason, Source, TermsStatus, Verdict};
use crate::queue::{Job, Next};
use crate::store::Db;
use crate::store::billing::documents::{self, Mail, NewDocument};
use crate::store::billing::sale_documents::SaleDocuments;
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::timeline::TimelineEvent;
use crate::store::billing::{decisions, restore_holds, threshold_holds};
use crate::store::review::findings::{self, FindingKind};
use crate::transitions::{self, Author, document};

pub(super) fn run(run: Run) -> JobResult<Next> {
    let next = issuing::drive::<SaleToIssue>(run)?;
    if next == Next::Done {
        run.app.recent_sales.forget(run.company, &run.job.subject);
    }
    Ok(next)
}

pub(super) fn attempt_failed(db: &Db, job: &Job, attempt: &FailedAttempt, is_last: bool) -> Result<()> {
    let Some(sale) = SaleToIssue::find(db, job)? else { return Ok(()) };
    let entry = TimelineEvent::AttemptFailed.entry().with("attempt", job.attempts + 1);
    entry.detail(&attempt.detail).add(db, sale.row.id)?;
    // A person may have left it with nothing to do while the attempt ran.
    if is_last && sale.task().is_some() {
        sale.stop(db, vec![attempt.reason.clone()])?;
    }
    Ok(())
}

struct SaleToIssue {
    row: SaleRow,
    documents: SaleDocuments,
    /// As Stripe has it. It is read at most once a turn.
    at_stripe: OnceCell<Arc<Sale>>,
}

impl Subject for SaleToIssue {
    const MAX_TURNS: usize = 16;

    fn load(db: &Db, run: Run) -> Result<Option<Self>> {
        Self::find(db, run.job)
    }

    fn sale(&self) -> &SaleRow {
        &self.row
    }

    fn arose_at(&self) -> Timestamp {
        self.row.arose_at
    }

    fn is_unchanged(&self, db: &Db) -> Result<bool> {
        sales::is_unchanged(db, &self.row)
    }

    fn task(&self) -> Option<Task<'_>> {
        let open = self.documents.open_invoice();
        match self.row.state {
            SaleState::Pending | SaleState::Draft => Some(open.map_or(Task::Begin, Task::Resume)),
            SaleState::Withdrawing(_) | SaleState::WithdrawalStuck(..) => open.map(Task::Withdraw),
            SaleState::Issued => self.documents.invoice_to_follow_up().map(Task::FollowUp),
            SaleState::Review(_) | SaleState::FollowUpStuck(_) | SaleState::Skipped(_) => None,
        }
    }

    fn plan(&self, issuer: &Issuer) -> JobResult<Planned> {
        let run = issuer.run;
        let sale = self.at_stripe(run)?;
        let follows_the_choice = self.documents.current_invoices().next().is_none();
        let has_other_choice =
            follows_the_choice && terms::choice_has_changed(&self.row, &self.documents, sale, run.company.policy());
        if has_other_choice || current::has_changed(&self.row, sale) {
            run.write(|db| read_sale::record(db, run.company, sale))?;
            return Ok(Planned::Reload);
        }
        let decisions = run.read(|db| decisions::in_force(db, &self.row))?;
        let mut verdict = self.verdict(run, sale, &decisions)?;
        let mut held_for = Vec::new();
        // Its invoice may be at the provider, and it takes a plan to recognise it.
        if let Verdict::Review(reasons) = &verdict
            && reasons.iter().all(Reason::follows_a_restore)
        {
            held_for.clone_from(reasons);
            verdict = self.verdict(run, sale, &Decisions { not_invoiced_elsewhere: true, ..decisions.clone() })?;
        }
        let (plan, party) = match verdict {
            Verdict::Issue(plan, party) => (*plan, *party),
            Verdict::Review(reasons) => return Ok(Planned::Stop(reasons)),
            Verdict::Skip(_) if self.documents.open_invoice().is_some() => return Ok(Planned::Withdraw),
            Verdict::Skip(reason) => {
                run.write(|db| self.skip(db, run, reason))?;
                return Ok(Planned::Reload);
            }
        };
        thresholds::follow_plan(run, &self.row, sale, &party)?;
        summaries::follow_plan(run, &self.row, sale, &party)?;
        if held_for.is_empty() {
            match vat_proof::require(run, &self.row, &plan, &party, &decisions)? {
                Proof::Settled => {}
                Proof::AwaitedUntil(until) => return Ok(Planned::Wait(until)),
                Proof::Refused(reason) => return Ok(Planned::Stop(vec![reason])),
            }
        }
        let buyer_hash = run.company.buyer_hash(&party);
        if decisions.buyer.is_some() {
            let email_hash = party.email.as_deref().map(|email| run.company.email_hash(email));
            run.write(|db| sales::set_hashes(db, self.row.id, buyer_hash, email_hash))?;
        }
        Ok(Planned::Issue(Box::new(Intent {
            document: NewDocument { buyer_hash, ..issuer.new_document(&self.row, &plan, self.row.reference()) },
            plan,
            recipient: Recipient::Buyer(Box::new(party)),
            correction: decisions.buyer,
            scope: self.lookup_scope(run, sale)?,
            held_for,
        })))
    }

    fn guard(&self, issuer: &Issuer) -> JobResult<Guard> {
        let run = issuer.run;
        let decisions = run.read(|db| decisions::in_force(db, &self.row))?;
        if !late_guard::applies(run, &self.row, &decisions) {
            return Ok(Guard::Clear);
        }
        let exchange = self.exchange(run, &decisions)?;
        late_guard::check(issuer, &self.row, self.at_stripe(run)?, &decisions, exchange.as_ref())
    }

    fn stop(&self, db: &Db, reasons: Vec<Reason>) -> Result<()> {
        threshold_holds::follow(db, &self.row, &reasons)?;
        let mut former_invoices = String::new();
        if reasons.contains(&Reason::MaybeInvoicedElsewhere { doubt: Doubt::InvoicedByOtherCompany }) {
            former_invoices = sales::invoices_of_other_companies(db, &self.row)?.join(", ");
        } else if reasons.iter().any(Reason::follows_a_restore)
            && let Some(hold) = restore_holds::of_sale(db, &self.row)?
        {
            former_invoices = hold.documents;
        }
        transitions::sale::apply(db, self.row.id, &SaleEvent::Stopped(reasons), Author::machine(&former_invoices))
    }

    fn clear(&self, issuer: &Issuer, draft: &Draft) -> JobResult<Clearance> {
        let run = issuer.run;
        if self.row.terms == Some(TermsStatus::Void) && self.row.paid_at.is_none() {
            return Ok(Clearance::Withdraw);
        }
        if self.has_issued_twin(issuer, draft)? {
            return Ok(Clearance::Withdraw);
        }
        if !draft.row.finalise {
            run.write(|db| {
                transitions::sale::apply(db, self.row.id, &SaleEvent::DraftKept, Author::MACHINE)?;
                document::set_mismatch(db, &draft.row, issuer.mismatch(&draft.row, &draft.plan, &draft.shown))
            })?;
            return Ok(Clearance::LeaveToPerson);
        }
        if draft.row.created_at <= run.app.started_at() {
            if let Some(until) = issuer.search_reliable_at(None, draft.row.created_at)? {
                return Ok(Clearance::Wait(until));
            }
            if issuer.is_overtaken(&draft.row, &self.lookup_scope(run, self.at_stripe(run)?)?)? {
                return Ok(Clearance::Withdraw);
            }
        }
        if !self.would_be_planned_today(run, draft)? {
            return Ok(Clearance::Withdraw);
        }
        if !late_guard::has_waited(run, draft.row.created_at) {
            return Ok(Clearance::Finalise);
        }
        Ok(match self.guard(issuer)? {
            Guard::Clear => Clearance::Finalise,
            Guard::Wait(until) => Clearance::Wait(until),
            Guard::Hold(_) => Clearance::Withdraw,
        })
    }
}

impl SaleToIssue {
    fn find(db: &Db, job: &Job) -> Result<Option<Self>> {
        let Some(row) = sales::find(db, job.lane.owner.into(), &job.subject)? else { return Ok(None) };
        let documents = documents::of_sale(db, row.id)?;
        Ok(Some(Self { row, documents, at_stripe: OnceCell::new() }))
    }

    fn skip(&self, db: &Db, run: Run, reason: SkipReason) -> Result<()> {
        if !self.is_unchanged(db)? || !current::has_current_settings(db, run.company)? {
            return Ok(());
        }
        transitions::sale::skip(db, self.row.id, reason)
    }

    fn at_stripe(&self, run: Run) -> JobResult<&Sale> {
        if let Some(sale) = self.at_stripe.get() {
            return Ok(sale);
        }
        let sale = current::recent_sale(run.app, run.company, &self.row)?;
        Ok(self.at_stripe.get_or_init(|| sale))
    }

    /// A person may have issued a copy of a draft that waited. The comparison with the provider gives the sign.
    fn has_issued_twin(&self, issuer: &Issuer, draft: &Draft) -> JobResult<bool> {
        let run = issuer.run;
        if !late_guard::has_waited(run, draft.row.created_at) {
            return Ok(false);
        }
        if !run.read(|db| findings::any_unexplained(db, run.company.id, FindingKind::DocumentWithoutPayment))? {
            return Ok(false);
        }
        issuer.is_overtaken(&draft.row, &LookupScope::since(self.row.arose_at))
    }

    /// Whether today's settings, decisions and date give this very draft, and have us finalise it.
    fn would_be_planned_today(&self, run: Run, draft: &Draft) -> JobResult<bool> {
        let sale = self.at_stripe(run)?;
        if !run.company.finalises(self.row.live) || current::has_changed(&self.row, sale) {
            return Ok(false);
        }
        if terms::choice_has_changed(&self.row, &self.documents, sale, run.company.policy()) {
            return Ok(false);
        }
        let decisions = run.read(|db| decisions::in_force(db, &self.row))?;
        let Verdict::Issue(plan, party) = self.verdict(run, sale, &decisions)? else { return Ok(false) };
        if run.read(|db| vat_proof::is_refused(db, self.row.id, &decisions))? {
            return Ok(false);
        }
        let correction = run.read(|db| documents::correction(db, draft.row.id))?;
        let has_same_buyer = run.company.buyer_hash(&party) == draft.row.buyer_hash && decisions.buyer == correction;
        let policy = run.company.policy();
        let has_same_follow_up = draft.row.wants_receipt == policy.issues_receipts(plan.kind)
            && (draft.row.mail != Mail::None) == policy.document.email;
        Ok(has_same_buyer && has_same_follow_up && *plan == draft.plan)
    }

    /// The planner's verdict, with the reason that only the claims can show.
    fn verdict(&self, run: Run, sale: &Sale, decisions: &Decisions) -> JobResult<Verdict> {
        let Run { app, company, .. } = run;
        let exchange = self.exchange(run, decisions)?;
        let verdict = planning::verdict(app, company, company.policy(), &self.row, sale, decisions, exchange.as_ref())?;
        Ok(run.read(|db| planning::with_conflicts(db, &self.row, verdict))?)
    }

    /// The rate that a person typed, or else the ECB's. It is stored with the sale.
    fn exchange(&self, run: Run, decisions: &Decisions) -> JobResult<Option<Exchange>> {
        let exchange = match decisions.exchange_rate {
            Some(per_euro) => Some(Exchange { per_euro, day: None }),
            None => match planning::ecb_exchange(run.app, run.company, &self.row) {
                // When the ECB stays out of reach, a person can type a rate.
                Err(JobError::Upstream(_)) if run.job.attempts + 1 >= MAX_ATTEMPTS => None,
                exchange => exchange?,
            },
        };
        if let Some(exchange) = &exchange
            && self.row.exchange.as_ref() != Some(exchange)
        {
            run.write(|db| sales::set_exchange(db, self.row.id, exchange))?;
        }
        Ok(exchange)
    }

    /// A payment can be a sale of its own, and later an invoice's. After a rollback, only the provider knows under
    /// which of the two it was issued.
    fn lookup_scope(&self, run: Run, sale: &Sale) -> JobResult<LookupScope> {
        let mut scope = LookupScope::since(self.row.arose_at.min(sale.earliest_at()));
        if self.row.source != Source::Invoice && self.row.arose_at <= run.app.started_at() {
            scope.other_sales = run.company.stripe.invoices_of(&self.row.stripe_id)?;
        }
        let attached = sale.payments.iter().filter(|payment| payment.attached_later);
        scope.other_sales.extend(attached.map(|payment| payment.id.clone()));
        Ok(scope)
    }
}

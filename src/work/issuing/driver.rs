//! The loop that takes a sale or a refund through the steps, one recorded step a turn.

use anyhow::{Result, anyhow};
use jiff::Timestamp;

use super::{Draft, Flow, Intent, Issuer};
use crate::fiscal::Reason;
use crate::fiscal::lifecycle::DocumentStep;
use crate::queue::Next;
use crate::store::Db;
use crate::store::billing::documents::DocumentRow;
use crate::store::billing::sales::SaleRow;
use crate::transitions::consequences;
use crate::work::{JobResult, Run, accounts};

/// What is being issued: a sale's invoice, or a refund's credit notes.
pub(in crate::work) trait Subject: Sized {
    /// Each turn records something, so a few are enough. The bound turns a fault into a failed attempt.
    const MAX_TURNS: usize;

    /// `None` when the job's subject is not known.
    fn load(db: &Db, run: Run) -> Result<Option<Self>>;

    fn sale(&self) -> &SaleRow;

    /// No document of it is older.
    fn arose_at(&self) -> Timestamp;

    /// Whether nobody has acted on it since it was loaded.
    fn is_unchanged(&self, db: &Db) -> Result<bool>;

    /// `None` when there is nothing to do.
    fn task(&self) -> Option<Task<'_>>;

    /// Plans its next document under today's settings.
    fn plan(&self, issuer: &Issuer) -> JobResult<Planned>;

    /// Looks for a document that may be its own although it lacks our reference.
    fn guard(&self, _issuer: &Issuer) -> JobResult<Guard> {
        Ok(Guard::Clear)
    }

    /// Records why it cannot be issued.
    fn stop(&self, db: &Db, reasons: Vec<Reason>) -> Result<()>;

    /// The last check before the irreversible call. It plans again, and compares that with the draft.
    fn clear(&self, issuer: &Issuer, draft: &Draft) -> JobResult<Clearance>;
}

pub(in crate::work) enum Task<'a> {
    Begin,
    /// Go on with a document that is under way.
    Resume(&'a DocumentRow),
    /// Make sure that nothing of this document is left at the provider.
    Withdraw(&'a DocumentRow),
    /// See to an issued document's receipt or e-mail.
    FollowUp(&'a DocumentRow),
}

pub(in crate::work) enum Planned {
    Issue(Box<Intent>),
    Stop(Vec<Reason>),
    /// It waits for an answer from elsewhere, at most until then.
    Wait(Timestamp),
    /// Planning recorded something, so the subject has to be loaded again.
    Reload,
    /// It needs no document after all, and an earlier intent has to be withdrawn first.
    Withdraw,
}

pub(in crate::work) enum Guard {
    Clear,
    /// The provider's documents are still being listed.
    Wait(Timestamp),
    Hold(Reason),
}

pub(in crate::work) enum Clearance {
    Finalise,
    /// The company leaves finalising to a person.
    LeaveToPerson,
    /// Today's settings, decisions or records would not produce this draft.
    Withdraw,
    /// The provider's search cannot be trusted before then.
    Wait(Timestamp),
}

impl Task<'_> {
    fn document(&self) -> Option<&DocumentRow> {
        match self {
            Self::Begin => None,
            Self::Resume(row) | Self::Withdraw(row) | Self::FollowUp(row) => Some(row),
        }
    }
}

pub(in crate::work) fn drive<S: Subject>(run: Run) -> JobResult<Next> {
    for _ in 0..S::MAX_TURNS {
        let Some(subject) = run.read(|db| S::load(db, run))? else { return Ok(Next::Done) };
        if let Some(next) = turn(run, &subject)? {
            return Ok(next);
        }
    }
    Err(anyhow!("the job did not come to rest").into())
}

/// `None` means that there may be more to do.
fn turn(run: Run, subject: &impl Subject) -> JobResult<Option<Next>> {
    let Some(task) = subject.task() else { return Ok(Some(Next::Done)) };
    // The job runs again at once, under the new ones.
    if run.settings_have_changed()? {
        return Ok(Some(Next::Keep));
    }
    let catalog = run.company.catalog()?;
    accounts::confirm(run.app, run.company, &catalog)?;
    let issuer = Issuer { run, provider: run.company.provider()?, catalog: &catalog };

    // A document in an account that the company no longer uses cannot be followed up, so a person must look.
    if let Some(row) = task.document().filter(|row| row.account != catalog.account) {
        run.write(|db| consequences::stop_owner(db, row, Reason::AccountChanged, ""))?;
        return Ok(Some(Next::Done));
    }
    let mut flow = match task {
        Task::Begin => issuer.begin(subject, None)?,
        Task::Resume(row) if matches!(row.step, DocumentStep::Creating { .. }) => issuer.begin(subject, Some(row))?,
        Task::Resume(row) => issuer.resume(row, subject.arose_at())?,
        Task::Withdraw(row) if issuer.would_issue_in_place_of(subject.sale(), row) => {
            issuer.withdraw_unless_deleted(subject.sale(), row)?
        }
        Task::Withdraw(row) => issuer.withdraw(row, subject.arose_at())?,
        Task::FollowUp(row) if row.wants_receipt && subject.sale().terms.is_some() => {
            issuer.issue_payment_receipt(subject.sale(), row)?
        }
        Task::FollowUp(row) if row.wants_receipt => issuer.issue_receipt(subject.sale(), row)?,
        Task::FollowUp(row) => issuer.send_email(subject.sale(), row)?,
    };
    loop {
        match flow {
            Flow::Continue => return Ok(None),
            Flow::End(next) => return Ok(Some(next)),
            Flow::Check(draft) => flow = conclude(&issuer, subject, &draft)?,
        }
    }
}

fn conclude(issuer: &Issuer, subject: &impl Subject, draft: &Draft) -> JobResult<Flow> {
    let run = issuer.run;
    match subject.clear(issuer, draft)? {
        Clearance::Finalise => {}
        Clearance::LeaveToPerson => return Ok(Flow::End(Next::Again(run.next_look(draft.row.created_at)))),
        Clearance::Withdraw => return issuer.withdraw(&draft.row, subject.arose_at()),
        Clearance::Wait(until) => return Ok(Issuer::wait_until(until)),
    }
    if let Some(until) = issuer.watch_for_rival(&draft.row, subject.arose_at())? {
        return Ok(Issuer::wait_until(until));
    }
    if let Some(until) = issuer.day_begins_at(draft.row.date)? {
        return Ok(Issuer::wait_until(until));
    }
    let address = issuer.address_for_finalising(subject.sale(), &draft.row)?;
    if run.settings_have_changed()? {
        return Ok(Flow::End(Next::Keep));
    }
    if !run.read(|db| subject.is_unchanged(db))? {
        return Ok(Flow::Continue);
    }
    issuer.finalise(draft, address.as_deref())
}

//! Closing a finding by saying why it is as it should be, and running again what failed.

use crate::app::{ActionResult, App};
use crate::job_kind::JobKind;
use crate::queue::jobs;
use crate::refusal::Refusal;
use crate::store::access::audit;
use crate::store::billing::events;
use crate::store::review::findings::{self, FindingKind};
use crate::store::{CompanyId, FindingId, SERVER};

pub fn explain(app: &App, actor: &str, id: FindingId, note: &str) -> ActionResult<()> {
    let note = super::note(note)?;
    app.try_write(|db| {
        let finding = findings::get(db, id)?.ok_or(Refusal::ChangedMeanwhile)?;
        findings::explain(db, id, actor, &note)?;
        if finding.kind == FindingKind::InvoiceOnTerms {
            super::terms::hold_explained(db, &finding.subject)?;
        }
        let company = unless_server(finding.company_id);
        audit::record(db, actor, company, "finding_explained", &format!("{} {}", finding.kind, finding.subject))?;
        Ok(())
    })
}

/// Runs an event's job again. It reads Stripe afresh, so this is safe for any event.
pub fn replay_event(app: &App, actor: &str, company: CompanyId, event_id: &str) -> ActionResult<()> {
    app.try_write(|db| {
        let not_replayable = Refusal::EventNotReplayable { id: event_id.to_owned() };
        let Some(event) = events::find(db, company, event_id)? else { return Err(not_replayable.into()) };
        let kind: JobKind = event.job_kind.as_ref().and_then(|kind| kind.parse().ok()).ok_or(not_replayable)?;
        kind.wake(db, company, &event.subject, event.created_at)?;
        audit::record(db, actor, Some(company), "event_replayed", event_id)?;
        Ok(())
    })
}

/// Tries at once whatever of the company's work is backing off or has given up.
pub fn try_now(app: &App, actor: &str, company: CompanyId) -> ActionResult<()> {
    app.try_write(|db| {
        crate::queue::lanes::release(db, company.into())?;
        jobs::wake_failing(db, company.into())?;
        audit::record(db, actor, unless_server(company), "work_retried", "")?;
        Ok(())
    })
}

/// The audit trail names no company for the server's own work.
fn unless_server(owner: CompanyId) -> Option<CompanyId> {
    if owner == SERVER { None } else { Some(owner) }
}

//! Closing a finding by saying why it is as it should be, and running again what failed.

use anyhow::Result;

use crate::app::App;
use crate::job_kind::JobKind;
use crate::queue::jobs;
use crate::refusal::Refusal;
use crate::store::access::audit;
use crate::store::billing::events;
use crate::store::review::findings;
use crate::store::{CompanyId, FindingId, SERVER};

pub fn explain(app: &App, actor: &str, id: FindingId, note: &str) -> Result<()> {
    let note = super::note(note)?;
    app.store.write(|db| {
        let finding = findings::get(db, id)?.ok_or(Refusal::ChangedMeanwhile)?;
        findings::explain(db, id, actor, &note)?;
        let company = Some(finding.company_id).filter(|&company| company != SERVER);
        audit::record(db, actor, company, "finding_explained", &format!("{} {}", finding.kind, finding.subject))
    })
}

/// Runs an event's job again. It reads Stripe afresh, so this is safe for any event.
pub fn replay_event(app: &App, actor: &str, company: CompanyId, event_id: &str) -> Result<()> {
    app.store.write(|db| {
        let event = events::find(db, company, event_id)?;
        let job = event.as_ref().and_then(|event| Some((event.job_kind.as_ref()?.parse::<JobKind>().ok()?, event)));
        let (kind, event) = job.ok_or_else(|| Refusal::EventNotReplayable { id: event_id.to_string() })?;
        kind.wake(db, company, &event.subject, event.created_at)?;
        audit::record(db, actor, Some(company), "event_replayed", event_id)
    })
}

/// Tries at once whatever of the company's work is backing off or has given up.
pub fn try_now(app: &App, actor: &str, company: CompanyId) -> Result<()> {
    app.store.write(|db| {
        crate::queue::lanes::release(db, company.into())?;
        jobs::wake_failing(db, company.into())?;
        audit::record(db, actor, Some(company).filter(|&company| company != SERVER), "work_retried", "")
    })
}

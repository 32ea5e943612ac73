//! Keeps access to a provider that ends it after some idle days, also while the company is paused.

use std::time::Duration;

use anyhow::Result;

use super::{JobResult, Run};
use crate::app::Settings;
use crate::job_kind::{JobKind, Lane};
use crate::queue::{Next, jobs, lanes};
use crate::store::{CompanyId, Db};

const INTERVAL: Duration = Duration::from_secs(24 * 3600);

/// Any call renews access that is due.
pub(super) fn run(run: Run) -> JobResult<Next> {
    if !is_needed(&run.company.settings) {
        return Ok(Next::Done);
    }
    run.company.provider()?.probe()?;
    Ok(Next::Again(run.app.now() + INTERVAL))
}

pub(super) fn schedule(db: &Db, company: CompanyId, settings: &Settings) -> Result<()> {
    if !is_needed(settings) {
        return Ok(());
    }
    lanes::define(db, Lane::Access.of(company), 1, false)?;
    let at = db.now + INTERVAL;
    jobs::schedule(db, &JobKind::KeepAccess.job(company, "", at), at)
}

fn is_needed(settings: &Settings) -> bool {
    settings
        .provider
        .as_ref()
        .is_some_and(|provider| provider.has_credentials() && provider.kind().access_lapses_when_idle)
}

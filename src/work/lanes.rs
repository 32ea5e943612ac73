//! Gives each company, and the server itself, its lanes and periodic jobs.

use anyhow::Result;
use strum::IntoEnumIterator;

use crate::app::{Platform, Settings};
use crate::job_kind::{JobKind, Lane};
use crate::queue::{jobs, lanes};
use crate::store::review::findings::{self, FindingKind};
use crate::store::review::problems::{self, ProblemCode};
use crate::store::{CompanyId, Db, SERVER};

const MAX_STRIPE_READS: u8 = 4;

/// Sets up a company's lanes and periodic jobs, and ends any back-off, since new settings may fix what failed.
pub fn define_lanes(db: &Db, company: CompanyId, settings: &Settings, platform: Option<&Platform>) -> Result<()> {
    let has_no_key = settings.stripe.access(platform).key.is_empty();
    lanes::define(db, Lane::Stripe.of(company), MAX_STRIPE_READS, has_no_key)?;
    lanes::define(db, Lane::Provider.of(company), 1, !settings.active)?;
    jobs::wake_failing(db, company.into())?;
    super::keep_access::schedule(db, company, settings)?;
    super::selftest::remind(db, company, settings)?;
    super::thresholds::remind(db, company, settings, settings.stripe.access(platform).live())?;
    // The next job raises it again if the new settings have not cured it.
    problems::clear(db, company, ProblemCode::ProviderNifDiffers, "")?;
    if settings.active {
        findings::close(db, company, FindingKind::SettingsRestored, "")?;
    }
    // The start date, the Stripe account or the series may have changed.
    JobKind::SweepEvents.wake(db, company, "", db.now)?;
    JobKind::SweepMovements.wake(db, company, "", db.now)?;
    if !findings::of_kind(db, company, FindingKind::SeriesUnusable)?.is_empty() {
        JobKind::CheckSeries.wake(db, company, "", db.now)?;
    }
    JobKind::schedule_periodic(db, company)
}

pub(super) fn define_server_lanes(db: &Db) -> Result<()> {
    for lane in Lane::iter().filter(|lane| lane.serves(SERVER)) {
        lanes::define(db, lane.of(SERVER), 1, false)?;
    }
    JobKind::schedule_periodic(db, SERVER)
}

//! Why Stripe or the provider cannot be read for a month that still needs it.

use anyhow::Result;

use super::MonthStatus;
use crate::app::Company;
use crate::job_kind::JobKind;
use crate::queue::jobs;
use crate::store::Db;
use crate::store::review::findings::{self, FindingKind};
use crate::store::review::problems::{self, ProblemCode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Problem(ProblemCode),
    /// A paused company's provider is not read.
    Paused,
    NoStripeKey,
    /// The last attempt failed although the service answers.
    StripeReadFailed,
    ProviderReadFailed,
}

impl Obstacle {
    /// Whether the jobs go on trying meanwhile.
    pub fn is_retried(self) -> bool {
        !matches!(self, Self::Paused | Self::NoStripeKey)
    }

    /// Empty when both sides are read, or nothing is known to stop the reading.
    pub fn all(db: &Db, company: &Company, status: &MonthStatus) -> Result<Vec<Self>> {
        let problems = problems::of_company(db, company.id)?;
        let (of_stripe, of_provider): (Vec<_>, Vec<_>) = problems.into_iter().partition(|&code| stops_stripe(code));
        let mut found = Vec::new();
        if !status.stripe.checked {
            if company.live.is_none() {
                found.push(Self::NoStripeKey);
            } else if of_stripe.is_empty() && has_failed(db, company, JobKind::SweepMovements)? {
                found.push(Self::StripeReadFailed);
            }
            found.extend(of_stripe.into_iter().map(Self::Problem));
        }
        if !status.provider.checked {
            if !company.settings.active {
                found.push(Self::Paused);
            } else if of_provider.is_empty() && has_failed(db, company, JobKind::Compare)? {
                found.push(Self::ProviderReadFailed);
            }
            found.extend(of_provider.into_iter().map(Self::Problem));
        }
        Ok(found)
    }
}

/// Every other problem holds the provider's lane.
fn stops_stripe(code: ProblemCode) -> bool {
    matches!(code, ProblemCode::StripeCredentialsRejected | ProblemCode::StripeUnavailable)
}

/// A job that has given up starts counting its attempts afresh, and leaves a finding.
fn has_failed(db: &Db, company: &Company, kind: JobKind) -> Result<bool> {
    if jobs::find(db, company.id.into(), kind.into(), "")?.is_some_and(|job| job.attempts > 0) {
        return Ok(true);
    }
    let given_up = findings::of_kind(db, company.id, FindingKind::JobFailed)?;
    Ok(given_up.iter().any(|finding| finding.args.get("job") == Some(&kind.to_string())))
}

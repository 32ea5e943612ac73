//! Why a run of a job failed. The runner decides from this what follows.

use anyhow::Result;

use crate::app::ActionError;
use crate::fiscal::Reason;
use crate::net::Failure;
use crate::refusal::Refusal;
use crate::store::review::problems::ProblemCode;

pub type JobResult<T> = Result<T, JobError>;

#[derive(Debug)]
pub enum JobError {
    /// A call to Stripe, the provider or the ECB failed.
    Upstream(Failure),
    /// Another company has the same Stripe account or series.
    AccountShared(Refusal),
    /// The provider's account has a NIF that is not the company's.
    AnothersAccount(Refusal),
    /// The clock is wrong, or another server is issuing the same sales. The text is the problem's detail.
    StopsServer(ProblemCode, String),
    /// The database failed, or the program has a fault.
    Internal(anyhow::Error),
}

impl From<Failure> for JobError {
    fn from(failure: Failure) -> Self {
        Self::Upstream(failure)
    }
}

impl From<anyhow::Error> for JobError {
    fn from(error: anyhow::Error) -> Self {
        Self::Internal(error)
    }
}

impl From<JobError> for ActionError {
    fn from(error: JobError) -> Self {
        match error {
            JobError::Upstream(failure) => Self::Upstream(failure),
            JobError::AccountShared(refusal) | JobError::AnothersAccount(refusal) => Self::Refused(refusal),
            JobError::StopsServer(code, _) => Self::Internal(anyhow::anyhow!("the server has stopped: {code}")),
            JobError::Internal(error) => Self::Internal(error),
        }
    }
}

pub const MAX_ATTEMPTS: u32 = 8;

/// The job's own failure.
pub(super) struct FailedAttempt {
    /// Why its sale or refund goes to review if this was the last attempt.
    pub reason: Reason,
    pub detail: String,
}

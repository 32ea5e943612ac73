//! What each provider's settings must be able to do.

use std::fmt::Debug;

use super::{Provider, ProviderDeps};
use crate::refusal::Refusal;
use crate::vault::Split;

/// The settings that are one provider's own: its addresses and credentials.
pub(super) trait AccountSettings: Split + Debug + Send + Sync {
    /// Refuses an address that requests may not go to.
    fn check_hosts(&self, extra_hosts: &[String]) -> Result<(), Refusal>;

    /// Refuses any other value that can never be right.
    fn check_values(&self) -> Result<(), Refusal> {
        Ok(())
    }

    /// Puts right a slip across several settings that can mean only one thing.
    fn tidy(&mut self) {}

    /// The requests a minute that the provider documents for this address. A stated pace does not lift it.
    fn documented_limit(&self) -> Option<f64> {
        None
    }

    fn has_credentials(&self) -> bool;

    /// Whether the form's chosen field is still empty.
    fn lacks_choice(&self) -> bool {
        false
    }

    fn account_hint(&self) -> String;

    fn open(&self, deps: ProviderDeps) -> Box<dyn Provider>;
}

//! The OAuth tokens of one account.

use serde::{Deserialize, Serialize};

/// Serialised only for the adapter's cache, which seals it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Tokens {
    pub access: String,
    pub refresh: String,
    /// In Unix seconds.
    pub renew_at: i64,
    /// Digests of the refresh tokens that the settings have given, which are spent. A restore can bring back any of them.
    pub given: Vec<String>,
}

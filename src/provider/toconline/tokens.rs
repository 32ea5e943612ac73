//! The OAuth tokens of one account.

use serde::{Deserialize, Serialize};

/// Serialised only for the adapter's cache, which seals it.
#[derive(Serialize, Deserialize)]
pub struct Tokens {
    pub access: String,
    pub refresh: Option<String>,
    /// In Unix seconds.
    pub renew_at: i64,
}

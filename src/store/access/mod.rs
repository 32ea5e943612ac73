//! Who may get in, and the record of what they did.

pub mod audit;
pub mod browsers;
pub mod recovery_codes;
pub(super) mod token_hash;
pub mod tokens;
pub mod users;

//! The database file itself: connections, the writer, upgrades, backups and keys.

pub mod backup;
pub(super) mod db;
mod health;
pub mod key_change;
pub mod keys;
pub(super) mod location;
mod reseal;
pub(super) mod row;
pub mod sealed;
pub(super) mod upgrade;
pub(super) mod writer;

//! The database file itself: connections, the writer, upgrades, backups and keys.

pub mod backup;
pub(super) mod db;
mod health;
pub mod keys;
pub(super) mod location;
pub(super) mod row;
pub(super) mod sealed;
pub(super) mod upgrade;
pub(super) mod writer;

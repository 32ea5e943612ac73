//! The database file itself: connections, the writer, migrations, backups and keys.

pub mod backup;
pub(super) mod db;
pub mod keys;
pub(super) mod location;
pub mod schema;
pub(super) mod writer;

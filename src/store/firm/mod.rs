//! The firm's companies and the server's settings, from set-up to erasure.

pub mod companies;
pub mod erasure;
pub mod exchanges;
pub mod export;
pub mod installation;
pub mod rehearsals;
pub mod removal;
pub mod selftests;
pub mod server_settings;
pub mod setup;
pub mod stored_times;
pub mod tax_usage;

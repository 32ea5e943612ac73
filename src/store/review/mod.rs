//! What needs a person, and the mail sent about it.

pub mod findings;
pub mod mail;
pub mod problems;
pub mod worklist;

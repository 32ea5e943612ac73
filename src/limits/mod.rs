//! Bounds on what a flood can take: how much at once, and how often. `docs/operation.md` lists each limit.

pub mod allocator;
mod counter;
pub mod heavy;
pub mod replies;
mod semaphore;

pub use counter::Counter;
pub use semaphore::{Permit, Semaphore};

pub const KIBIBYTE: usize = 1024;
pub const MEBIBYTE: usize = 1024 * KIBIBYTE;

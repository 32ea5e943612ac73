//! Bounds on what a flood can take: how much at once, and how often. `docs/operation.md` lists each limit.

pub mod allocator;
mod budget;
mod counter;

pub use budget::{Budget, Share};
pub use counter::Counter;

pub const KIBIBYTE: usize = 1024;
pub const MEBIBYTE: usize = 1024 * KIBIBYTE;

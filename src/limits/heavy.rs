//! Work that briefly takes tens of megabytes takes turns: a password's hash, a large reply's parse, a month's report.

use parking_lot::{ReentrantMutex, ReentrantMutexGuard};

use super::allocator;

static TURN: ReentrantMutex<()> = ReentrantMutex::new(());

/// Take it outside any transaction, and make no network call while holding it.
pub fn take_turn() -> ReentrantMutexGuard<'static, ()> {
    let turn = TURN.lock();
    // What the last such work left free may be in another thread's arena.
    allocator::trim();
    turn
}

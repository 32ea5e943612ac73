//! Has the allocator give freed memory back to the system.

/// Call it before any other thread starts.
///
/// Left to itself, glibc raises its threshold for mapping a block apart to the largest block freed so far. After one
/// password hash, each thread's arena would then keep every large block that it had held.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn return_freed_memory() {
    const MIN_MAPPED_BYTES: i32 = 128 * 1024;
    const MAX_SPARE_BYTES: i32 = 512 * 1024;
    /// An arena stays as large as its fullest moment while its last block is in use. The default is eight a core.
    const MAX_ARENAS: i32 = 4;

    // SAFETY: `mallopt` takes no pointer, and no other thread is allocating.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, MIN_MAPPED_BYTES);
        libc::mallopt(libc::M_TRIM_THRESHOLD, MAX_SPARE_BYTES);
        libc::mallopt(libc::M_ARENA_MAX, MAX_ARENAS);
    }
}

/// Other allocators have no such setting.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn return_freed_memory() {}

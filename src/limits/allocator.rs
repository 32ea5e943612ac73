//! Has the allocator give freed memory back to the system. Only glibc's needs telling.

cfg_if::cfg_if! {
    if #[cfg(all(target_os = "linux", target_env = "gnu"))] {
        /// Call it before any other thread starts.
        ///
        /// Left to itself, glibc raises its threshold for mapping a block apart to the largest block freed so far.
        /// After one password hash, each thread's arena would then keep every large block that it had held.
        pub fn configure() {
            const MIN_MAPPED_BYTES: i32 = 128 * 1024;
            const MAX_SPARE_BYTES: i32 = 512 * 1024;
            /// What one arena has free is of no use to the others. The default is eight for each core.
            const MAX_ARENAS: i32 = 4;

            // SAFETY: `mallopt` takes no pointer, and no other thread is allocating.
            unsafe {
                libc::mallopt(libc::M_MMAP_THRESHOLD, MIN_MAPPED_BYTES);
                libc::mallopt(libc::M_TRIM_THRESHOLD, MAX_SPARE_BYTES);
                libc::mallopt(libc::M_ARENA_MAX, MAX_ARENAS);
            }
        }

        /// Gives back the free pages between blocks that are in use, which glibc never does by itself.
        pub fn trim() {
            // SAFETY: `malloc_trim` takes no pointer, and locks each arena.
            unsafe { libc::malloc_trim(0) };
        }
    } else {
        pub fn configure() {}

        pub fn trim() {}
    }
}

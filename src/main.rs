fn main() -> std::process::ExitCode {
    #[cfg(all(target_env = "gnu", target_feature = "crt-static"))]
    use_built_in_resolver();
    faturista::main()
}

/// The package's static glibc has the hosts file and DNS built in. For any other source in `/etc/nsswitch.conf` it
/// would load the system's module, which is made for another glibc and can crash it.
#[cfg(all(target_env = "gnu", target_feature = "crt-static"))]
fn use_built_in_resolver() {
    use std::ffi::{c_char, c_int};

    unsafe extern "C" {
        fn __nss_configure_lookup(database: *const c_char, sources: *const c_char) -> c_int;
    }
    // SAFETY: both are C strings that live as long as the program, and no other thread has started.
    unsafe { __nss_configure_lookup(c"hosts".as_ptr(), c"files dns".as_ptr()) };
}

//! Keeps a long-lived process small.

/// Glibc gives each thread a heap of its own, which stays as large as it ever was. The server's threads take turns at
/// loading the project, so with thousands of tasks each heap would grow to hold one.
pub fn share_heaps_among_threads() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "no crate wraps this call")]
    // SAFETY: it takes two integers, and this setting may be changed at any time.
    unsafe {
        nix::libc::mallopt(nix::libc::M_ARENA_MAX, 2);
    }
}

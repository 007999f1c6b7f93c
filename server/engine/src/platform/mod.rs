//! All that differs between platforms, about files and about processes.

#[cfg(target_os = "linux")]
mod landlock;
mod memory;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod native;
#[cfg(target_os = "linux")]
mod read_only_mount;

#[cfg(target_os = "linux")]
pub use self::{landlock::deny_writes, read_only_mount::mount_read_only};
pub use memory::share_heaps_among_threads;
pub use native::*;

/// What the system says of one file. The times are in nanoseconds since 1970.
pub struct Status {
    pub number: u64,
    pub size: u64,
    /// When the file or its metadata last changed.
    pub changed: i128,
    pub modified: i128,
}

#[cfg(not(target_os = "linux"))]
pub fn deny_writes(_: &[std::path::PathBuf]) -> std::io::Result<()> {
    Ok(())
}

#[cfg(not(target_os = "linux"))]
pub fn mount_read_only(_: &[std::path::PathBuf]) -> std::io::Result<()> {
    Err(std::io::ErrorKind::Unsupported.into())
}

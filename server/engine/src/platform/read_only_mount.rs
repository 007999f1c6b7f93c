//! Makes some folders read-only for this process and all that it starts, in a mount namespace, on Linux.
//!
//! Unlike Landlock, this restricts no other folder, and covers permissions and times too. Many systems forbid it.

use nix::mount::{MsFlags, mount};
use nix::sched::{CloneFlags, unshare};
use nix::sys::statvfs::{FsFlags, statvfs};
use rustix::process::{getegid, geteuid};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// The process must have one thread. After a failure it may have lost its user id, and is fit for nothing else.
pub fn mount_read_only(folders: &[PathBuf]) -> io::Result<()> {
    enter_mount_namespace()?;
    // No other process is to see these mounts.
    mount_on_itself(Path::new("/"), MsFlags::MS_REC | MsFlags::MS_SLAVE)?;
    for folder in folders {
        mount_on_itself(folder, MsFlags::MS_BIND)?;
        let mut flags = MsFlags::MS_REMOUNT | MsFlags::MS_BIND | MsFlags::MS_RDONLY;
        // A user may not lift what the mount forbids already.
        let present = statvfs(folder)?.flags();
        flags.set(MsFlags::MS_NOSUID, present.contains(FsFlags::ST_NOSUID));
        flags.set(MsFlags::MS_NODEV, present.contains(FsFlags::ST_NODEV));
        flags.set(MsFlags::MS_NOEXEC, present.contains(FsFlags::ST_NOEXEC));
        mount_on_itself(folder, flags)?;
    }
    Ok(())
}

fn enter_mount_namespace() -> io::Result<()> {
    let user = geteuid();
    let group = getegid();
    if user.is_root() {
        // In a user namespace, root would lose its rights over other users' files.
        unshare(CloneFlags::CLONE_NEWNS)?;
        return Ok(());
    }
    unshare(CloneFlags::CLONE_NEWUSER | CloneFlags::CLONE_NEWNS)?;
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{0} {0} 1", user.as_raw()))?;
    fs::write("/proc/self/gid_map", format!("{0} {0} 1", group.as_raw()))
}

fn mount_on_itself(folder: &Path, flags: MsFlags) -> nix::Result<()> {
    mount(Some(folder), folder, None::<&str>, flags, None::<&str>)
}

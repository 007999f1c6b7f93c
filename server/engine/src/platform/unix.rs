//! Linux and macOS.

use rustix::process::{
    Pid, Signal, WaitOptions, kill_process, kill_process_group, setsid, test_kill_process_group, wait,
};
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use std::os::unix::fs::symlink;

pub const PYTHON: &str = "python3";
/// From the folder of a virtual environment.
pub const VIRTUAL_PYTHON: &str = "bin/python";

/// A path as git spells it, for the system.
pub fn from_git_path(bytes: Vec<u8>) -> OsString {
    OsString::from_vec(bytes)
}

pub fn to_git_path(path: &OsStr) -> Vec<u8> {
    path.as_bytes().to_owned()
}

/// A file's number, and when it or its metadata last changed, in nanoseconds.
pub fn identity(meta: &Metadata) -> (u64, i128) {
    (meta.ino(), i128::from(meta.ctime()) * 1_000_000_000 + i128::from(meta.ctime_nsec()))
}

pub fn is_executable(meta: &Metadata) -> bool {
    meta.mode() & 0o100 != 0
}

pub fn set_executable(path: &Path, executable: bool) -> io::Result<()> {
    let mode = fs::metadata(path)?.mode();
    fs::set_permissions(
        path,
        Permissions::from_mode(if executable { mode | (mode & 0o444) >> 2 } else { mode & !0o111 }),
    )
}

pub fn permission_bits(meta: &Metadata) -> u32 {
    meta.mode() & 0o7777
}

pub fn set_permission_bits(path: &Path, bits: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(bits))
}

/// Lets the owner of a folder list it and change it.
pub fn open_to_owner(folder: &Path, meta: &Metadata) -> io::Result<()> {
    if meta.mode() & 0o700 == 0o700 { Ok(()) } else { set_permission_bits(folder, permission_bits(meta) | 0o700) }
}

/// What tells this user from the others who share a temporary folder.
pub fn user() -> u32 {
    rustix::process::geteuid().as_raw()
}

pub fn is_writable(path: &Path) -> bool {
    rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok()
}

/// The one that an editor and an agent agree on, even if their `TMPDIR` differs.
pub fn shared_temporary_folder() -> PathBuf {
    PathBuf::from("/tmp")
}

pub fn is_own(meta: &Metadata) -> bool {
    meta.uid() == user()
}

/// Has a temporary file or folder made with these permissions, less the user's mask.
pub fn with_mode(builder: &mut tempfile::Builder, mode: u32) {
    builder.permissions(Permissions::from_mode(mode));
}

/// Returns once the folder's names are on the disk.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

/// Whether other machines can change this folder with no event here: NFS, SMB, or WSL's 9P.
pub fn is_remote(folder: &Path) -> bool {
    const REMOTE: [u64; 4] = [0x6969, 0xFF53_4D42, 0xFE53_4D42, 0x0102_1997];
    cfg!(target_os = "linux") && rustix::fs::statfs(folder).is_ok_and(|system| REMOTE.contains(&(system.f_type as u64)))
}

pub fn shell() -> PathBuf {
    "sh".into()
}

/// Keeps Ctrl-C from a helper that Ambit still needs in order to wind up.
pub fn shield_from_interrupts(command: &mut Command) {
    command.process_group(0);
}

/// As a shell reports it.
pub fn exit_code(status: ExitStatus) -> u8 {
    status.code().unwrap_or(128 + status.signal().unwrap_or(0)) as u8
}

/// A command and all that it starts, as its supervisor holds them.
pub struct ProcessTree(Pid);

impl ProcessTree {
    pub fn start(command: &mut Command) -> io::Result<(Self, Child)> {
        // With no terminal, a command can't stop to ask for a password, and Ctrl-C reaches only Ambit.
        let _ = setsid();
        #[cfg(target_os = "linux")]
        {
            let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
            // If a runaway test uses the memory up, the system ends that and not the user's editor.
            let _ = fs::write("/proc/self/oom_score_adj", "1000");
        }
        // A shell has its background jobs ignore interrupts, and the command would inherit that. A handler is not inherited.
        signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::new(AtomicBool::new(false)))?;
        let child = command.process_group(0).spawn()?;
        Ok((Self(Pid::from_child(&child)), child))
    }

    /// Does what Ctrl-C does in a terminal.
    pub fn interrupt(&self) {
        let _ = kill_process_group(self.0, Signal::INT);
    }

    /// Whether any process of the group is left. Those that have ended count until they are collected.
    pub fn is_running(&self) -> bool {
        while let Ok(Some(_)) = wait(WaitOptions::NOHANG) {}
        test_kill_process_group(self.0).is_ok()
    }

    pub fn ask_to_end(&self) {
        let _ = kill_process_group(self.0, Signal::TERM);
    }

    /// A build daemon that left the group outlives a run that ended by itself, as it does in a shell.
    pub fn end(self, has_exited: bool) {
        let _ = kill_process_group(self.0, Signal::KILL);
        if !has_exited {
            end_orphans();
        }
    }
}

/// On Linux, each descendant that left the group becomes this process's child when its parent ends.
fn end_orphans() {
    let me = std::process::id().to_string();
    let child = |entry: std::fs::DirEntry| {
        let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
        let parent = stat.rsplit_once(") ")?.1.split(' ').nth(1)?;
        Pid::from_raw(entry.file_name().to_str()?.parse().ok().filter(|_| parent == me)?)
    };
    loop {
        let children = std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child);
        if children.filter(|pid| kill_process(*pid, Signal::KILL).is_ok()).count() == 0 {
            return;
        }
        let _ = wait(WaitOptions::empty());
    }
}

//! Reading and writing files. All that differs between platforms about files is here.

use crate::error::{Doing, Result};
use ambit_core::path::RepoPath;
use ambit_core::text;
use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

/// A larger file is compared as a whole, not by line, and no copy of it is kept.
pub const MAX_COMPARED_BYTES: u64 = 16 << 20;

/// What tells one version of a file from the next without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    inode: u64,
    size: u64,
    changed: (i64, i64),
    modified: (i64, i64),
}

impl Stamp {
    pub fn of(meta: &Metadata) -> Self {
        let (changed, modified) = ((meta.ctime(), meta.ctime_nsec()), (meta.mtime(), meta.mtime_nsec()));
        Self { inode: meta.ino(), size: meta.len(), changed, modified }
    }

    pub fn at(path: &Path) -> Option<Self> {
        fs::symlink_metadata(path).ok().map(|meta| Self::of(&meta))
    }

    /// Whether any later write is sure to give another stamp. One within the clock's tick may not.
    pub fn is_settled(&self) -> bool {
        self.age_seconds() > 2
    }

    pub fn age_seconds(&self) -> i64 {
        SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |now| now.as_secs() as i64) - self.changed.0
    }

    /// Whether its modification time was set back, as `cp -p` and archives do.
    pub fn is_backdated(&self) -> bool {
        self.modified.0 < self.changed.0
    }
}

pub fn os_path(path: &RepoPath) -> OsString {
    OsString::from_vec(path.to_bytes())
}

pub fn os_text(bytes: &[u8]) -> &OsStr {
    OsStr::from_bytes(bytes)
}

pub fn repo_path(relative: impl AsRef<OsStr>) -> RepoPath {
    RepoPath::from_bytes(relative.as_ref().as_bytes())
}

pub fn is_executable(meta: &Metadata) -> bool {
    meta.mode() & 0o100 != 0
}

pub fn link_target(path: &Path) -> io::Result<Vec<u8>> {
    Ok(fs::read_link(path)?.into_os_string().into_vec())
}

pub fn symlink(target: impl AsRef<Path>, path: impl AsRef<Path>) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

pub fn set_executable(path: &Path, executable: bool) -> io::Result<()> {
    let mode = fs::metadata(path)?.mode();
    fs::set_permissions(
        path,
        Permissions::from_mode(if executable { mode | (mode & 0o444) >> 2 } else { mode & !0o111 }),
    )
}

/// Reads an ordinary file of at most `limit` bytes. A pipe or a device is refused, not waited for.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let meta = fs::metadata(path)?;
    if !meta.is_file() {
        return Err(io::Error::other("it is not an ordinary file"));
    } else if meta.len() > limit {
        return Err(io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("it is larger than the limit of {} MiB", limit >> 20),
        ));
    }
    let mut bytes = Vec::with_capacity(meta.len() as usize + 1);
    fs::File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn read_text(path: &Path) -> Option<String> {
    read(path, MAX_COMPARED_BYTES).ok().map(|bytes| text::decode(&bytes))
}

/// Replaces a file in one step, and returns once it is on the disk. It keeps its permissions.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let attempt = || {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        // The name is that of an editor's backup, so that no watcher takes it for a change.
        let mut file = tempfile::Builder::new()
            .prefix(".")
            .suffix("~")
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder)?;
        if let Some(old) = fs::symlink_metadata(path).ok().filter(Metadata::is_file) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        fs::File::open(folder)?.sync_all()
    };
    attempt().doing("write", path)
}

/// The names in a folder, each with whether it is a folder itself. A missing folder is empty.
pub fn children(folder: &Path) -> Vec<(RepoPath, bool)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| (repo_path(entry.file_name()), entry.file_type().is_ok_and(|kind| kind.is_dir()))).collect()
}

/// Whether other machines can change this folder with no event here: NFS, SMB, or WSL's 9P.
pub fn is_remote(folder: &Path) -> bool {
    const REMOTE: [u32; 4] = [0x6969, 0xFF53_4D42, 0xFE53_4D42, 0x0102_1997];
    cfg!(target_os = "linux") && rustix::fs::statfs(folder).is_ok_and(|system| REMOTE.contains(&(system.f_type as u32)))
}

pub fn is_readable(path: &Path) -> bool {
    fs::File::open(path).is_ok()
}

/// A folder that only this user can read, and that is removed when the value is dropped.
pub fn scratch() -> Result<tempfile::TempDir> {
    tempfile::Builder::new()
        .prefix("ambit-")
        .permissions(Permissions::from_mode(0o700))
        .tempdir()
        .doing("create a folder in", &std::env::temp_dir())
}

/// The file that a write to `path` would change. It need not exist, nor the links on the way lead anywhere.
pub fn real_path(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let (mut real, mut links) = (PathBuf::new(), 0);
    let mut rest: Vec<OsString> = path.iter().rev().map(OsString::from).collect();
    while let Some(part) = rest.pop() {
        if part == ".." {
            real.pop();
        } else if let Some(target) = fs::read_link(real.join(&part)).ok().filter(|_| links < MOST_LINKS) {
            rest.extend(target.iter().rev().map(OsString::from));
            links += 1;
        } else if part != "." {
            real.push(part);
        }
    }
    real
}

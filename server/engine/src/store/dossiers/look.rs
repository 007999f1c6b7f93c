//! Lists the folders of tasks and records, and tells the files that are known from those that are not.

use super::in_parallel;
use crate::disk::{self, Stamp};
use crate::git::Repo;
use crate::moment::Moment;
use crate::store::folders;
use ambit_core::basics::path::{LEDGER_DIR, RepoPath};
use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, DirEntry, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;

/// How many of a folder's entries are held at once.
const ENTRIES_AT_ONCE: usize = 2048;

/// A hash of a file's path and stamp. A link has none, nor a file so new that a further edit could keep its stamp.
pub type Version = Option<u64>;

/// What a look at every file found.
pub struct Found {
    /// The known versions that no file has any more.
    pub gone: HashSet<u64>,
    pub unknown: Vec<(RepoPath, Version)>,
}

/// The moment before a look at every file.
pub struct Look {
    began: Moment,
    /// A folder's stamp changes when a file in it is added, removed or replaced.
    folders: Vec<(RepoPath, Option<Stamp>)>,
    were_folders_at_rest: bool,
}

impl Look {
    pub fn begin(repo: &Repo) -> Self {
        let began = Moment::now();
        let folders = stamp_folders(repo);
        let were_folders_at_rest = folders.iter().all(|(_, stamp)| stamp.is_none_or(|stamp| stamp.is_past_its_tick()));
        Self { began, folders, were_folders_at_rest }
    }

    pub fn compare(&self, repo: &Repo, known: HashSet<u64>) -> Found {
        let settled_before = Stamp::settled_before();
        let mut found = Found { gone: known, unknown: vec![] };
        for (folder, _) in &self.folders {
            let look_at = |entry: DirEntry| {
                let name = entry.file_name();
                (version_of(folder, &name, entry.metadata(), settled_before), name)
            };
            let mut entries = fs::read_dir(repo.file(folder)).into_iter().flatten().flatten().peekable();
            while entries.peek().is_some() {
                for (version, name) in in_parallel(entries.by_ref().take(ENTRIES_AT_ONCE).collect(), look_at) {
                    if !version.is_some_and(|version| found.gone.remove(&version)) {
                        found.unknown.push((folder.join(disk::repo_path(name).as_str()), version));
                    }
                }
            }
        }
        found
    }

    pub fn still_serves(&self, repo: &Repo) -> bool {
        repo.is_fresh(self.began) && self.were_folders_at_rest && self.folders == stamp_folders(repo)
    }
}

pub fn version_at(repo: &Repo, path: &RepoPath) -> Version {
    let file = repo.file(path);
    version_of(&path.parent()?, file.file_name()?, file.symlink_metadata(), Stamp::settled_before())
}

fn version_of(folder: &RepoPath, name: &OsStr, meta: io::Result<Metadata>, settled_before: i128) -> Version {
    let meta = meta.ok()?;
    let stamp = Stamp::of(&meta);
    // Whether a link may be followed depends on more than its target's stamp.
    if meta.is_symlink() || stamp.changed >= settled_before {
        return None;
    }
    let mut hasher = DefaultHasher::new();
    (folder, name, stamp).hash(&mut hasher);
    Some(hasher.finish())
}

fn stamp_folders(repo: &Repo) -> Vec<(RepoPath, Option<Stamp>)> {
    let with_stamp = |folder: RepoPath| {
        let stamp = repo.file(&folder).metadata().ok().map(|meta| Stamp::of(&meta));
        (folder, stamp)
    };
    folders::task_folders(repo).chain([RepoPath::known(LEDGER_DIR)]).map(with_stamp).collect()
}

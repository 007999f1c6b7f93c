//! Holds what was parsed of some files, so that each is parsed again only when it has changed.

use crate::disk::Stamp;
use crate::git::Repo;
use ambit_core::basics::path::RepoPath;
use std::collections::HashMap;
use std::fs;

pub struct Parsed<T>(HashMap<RepoPath, Stamped<T>>);

struct Stamped<T> {
    /// This is `None` for a file that is missing, or so new that a further edit could leave its stamp the same.
    stamp: Option<Stamp>,
    value: T,
}

impl<T> Parsed<T> {
    /// Afterwards, this holds just `paths`, as they now are.
    pub fn refresh(&mut self, repo: &Repo, paths: impl IntoIterator<Item = RepoPath>, parse: impl Fn(&RepoPath) -> T) {
        let mut old = std::mem::take(&mut self.0);
        for path in paths {
            let stamp = settled_stamp(repo, &path);
            let value = match old.remove(&path) {
                Some(known) if stamp.is_some() && known.stamp == stamp => known.value,
                _ => parse(&path),
            };
            self.0.insert(path, Stamped { stamp, value });
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&RepoPath, &T)> {
        self.0.iter().map(|(path, stamped)| (path, &stamped.value))
    }
}

impl<T> Default for Parsed<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

pub fn settled_stamp(repo: &Repo, path: &RepoPath) -> Option<Stamp> {
    let stamp = Stamp::of(&fs::metadata(repo.file(path)).ok()?);
    if stamp.is_settled() { Some(stamp) } else { None }
}

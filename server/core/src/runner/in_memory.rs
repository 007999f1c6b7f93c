//! A checkout in memory, for tests.

use super::Disk;
use crate::basics::path::RepoPath;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Paths from the root, each with its text. The root is `/repo`, and the only program is uv.
pub struct InMemory<'a>(pub &'a [(&'a str, &'a str)]);

impl InMemory<'_> {
    pub fn paths(&self) -> BTreeSet<RepoPath> {
        self.0.iter().map(|(path, _)| RepoPath::known(path)).collect()
    }
}

impl Disk for InMemory<'_> {
    fn root(&self) -> &Path {
        Path::new("/repo")
    }

    fn absolute(&self, path: &RepoPath) -> PathBuf {
        self.root().join(path.as_str())
    }

    fn relative(&self, file: &Path) -> Option<RepoPath> {
        RepoPath::parse(file.strip_prefix(self.root()).ok()?.to_str()?).ok()
    }

    fn resolve(&self, path: &Path) -> Option<PathBuf> {
        if self.exists(path) { Some(path.to_owned()) } else { None }
    }

    fn exists(&self, path: &Path) -> bool {
        self.relative(path).is_some_and(|path| self.paths().iter().any(|file| file.is_within(path.as_str())))
    }

    fn is_file(&self, path: &Path) -> bool {
        self.read_text(path).is_some()
    }

    fn read_text(&self, file: &Path) -> Option<String> {
        let wanted = self.relative(file)?;
        self.0.iter().find(|(path, _)| *path == wanted.as_str()).map(|(_, text)| (*text).to_owned())
    }

    fn children(&self, folder: &RepoPath) -> Vec<RepoPath> {
        let all: BTreeSet<RepoPath> = self.paths().iter().flat_map(RepoPath::and_folders).collect();
        all.into_iter().filter(|path| path.parent().as_ref() == Some(folder)).collect()
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let Some(folder) = self.relative(folder) else { return vec![] };
        self.children(&folder).iter().map(|child| self.absolute(child)).collect()
    }

    fn variable(&self, _: &str) -> Option<OsString> {
        None
    }

    fn has_program(&self, program: &Path) -> bool {
        program == Path::new("uv")
    }
}

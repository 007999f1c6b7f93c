//! Which file of the repository a linter's report means.

use crate::basics::path::RepoPath;
use std::sync::Arc;

/// The files that a report may name.
pub trait ReportedFiles {
    /// The file of the repository that a printed path or URI means, with its text.
    fn locate(&self, printed: &str) -> Option<(RepoPath, Arc<str>)>;
    fn is_changed(&self, path: &RepoPath) -> bool;
}

/// The file that a path which leads nowhere most likely means: one printed in a container, or from another folder.
/// A guess counts only if it is a changed file, so a wrong one can't have a finding dropped.
pub fn guess_changed_file<'a>(
    printed: &str,
    mut changed: impl Iterator<Item = &'a RepoPath> + Clone,
    exists: impl Fn(&RepoPath) -> bool,
) -> Option<RepoPath> {
    let parts: Vec<&str> = printed.split('/').filter(|part| !matches!(*part, "" | "." | "..")).collect();
    let ending = format!("/{}", parts.join("/"));
    let with_that_ending: Vec<&RepoPath> = changed.clone().filter(|path| path.as_str().ends_with(&ending)).collect();
    if let [only] = with_that_ending[..] {
        return Some(only.clone());
    }
    let mut shortened = (0..parts.len()).map(|skipped| RepoPath::known(&parts[skipped..].join("/")));
    let longest = shortened.find(exists)?;
    changed.find(|path| **path == longest).cloned()
}

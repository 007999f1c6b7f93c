//! Finds the globs in task files that match nothing.

use crate::disk;
use crate::git::Repo;
use ambit_core::authored::scope_pattern::{Patterns, glob_folder};
use ambit_core::basics::path::RepoPath;
use ambit_core::lang::litter;
use ambit_core::project::Project;
use ambit_core::stored::base::Overlay;
use std::collections::{BTreeSet, VecDeque};

/// A glob that has not matched within this many names gets the benefit of the doubt.
const MOST_NAMES: usize = 2000;

/// The globs that have matched before, and so are not tried again.
#[derive(Default)]
pub struct MatchedGlobs(BTreeSet<String>);

impl MatchedGlobs {
    /// The globs of unfinished tasks that match no file, and no path in `overlays`: the task may be to delete them.
    pub fn unmatched(&mut self, repo: &Repo, project: &Project, overlays: &[&Overlay]) -> BTreeSet<String> {
        let mut unmatched = BTreeSet::new();
        for (task, file) in project.task_files.iter() {
            for glob in file.contract.files.iter().filter(|pattern| pattern.contains(['*', '?', '{'])) {
                if self.0.contains(glob) || unmatched.contains(glob) || project.state(task).is_finished() {
                    continue;
                }
                if may_match(repo, glob, overlays) {
                    self.0.insert(glob.clone());
                } else {
                    unmatched.insert(glob.clone());
                }
            }
        }
        unmatched
    }
}

fn may_match(repo: &Repo, glob: &String, overlays: &[&Overlay]) -> bool {
    let Some(top) = glob_folder(glob) else { return true };
    let patterns = Patterns::new([glob]);
    if overlays.iter().flat_map(|overlay| overlay.keys()).any(|path| patterns.matches(path)) {
        return true;
    }
    let mut pending = VecDeque::from([top]);
    let mut names_seen = 0;
    while let Some(folder) = pending.pop_front() {
        for (name, is_folder) in disk::children(&repo.file(&folder)) {
            let path = folder.join(name.as_str());
            names_seen += 1;
            if names_seen > MOST_NAMES || (!is_folder && patterns.matches(&path)) {
                return true;
            }
            if is_folder && !litter::is_tool_folder(name.as_str()) && may_reach_into(glob, &path) {
                pending.push_back(path);
            }
        }
    }
    false
}

fn may_reach_into(glob: &str, folder: &RepoPath) -> bool {
    glob.contains("**") || glob.contains('{') || folder.folders().count() <= glob.matches('/').count() + 1
}

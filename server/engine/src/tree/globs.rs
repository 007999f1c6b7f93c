//! Finds the globs in task files that match nothing.

use super::WorkTree;
use crate::disk;
use ambit_core::authored::scope_pattern::{Patterns, glob_folder};
use ambit_core::basics::path::RepoPath;
use ambit_core::lang::litter;
use ambit_core::project::Project;
use std::collections::{BTreeSet, VecDeque};

/// A glob that has not matched within this many names gets the benefit of the doubt.
const MOST_NAMES: usize = 2000;

impl WorkTree {
    pub(super) fn unmatched_globs(&mut self, project: &Project) -> BTreeSet<String> {
        let mut unmatched = BTreeSet::new();
        for (task, file) in project.task_files.iter() {
            for glob in file.contract.files.iter().filter(|pattern| pattern.contains(['*', '?', '{'])) {
                if self.matched_globs.contains(glob) || unmatched.contains(glob) || project.state(task).is_finished() {
                    continue;
                }
                let set = if self.may_match(glob) { &mut self.matched_globs } else { &mut unmatched };
                set.insert(glob.clone());
            }
        }
        unmatched
    }

    fn may_match(&self, glob: &String) -> bool {
        let Some(top) = glob_folder(glob) else { return true };
        let (patterns, mut pending, mut names) = (Patterns::new([glob]), VecDeque::from([top]), 0);
        // The task may be to delete them.
        if self.disk.keys().chain(self.base.overlay.keys()).any(|path| patterns.matches(path)) {
            return true;
        }
        let is_too_deep = |path: &RepoPath| {
            !glob.contains("**") && !glob.contains('{') && path.folders().count() > glob.matches('/').count() + 1
        };
        while let Some(folder) = pending.pop_front() {
            for (name, is_folder) in disk::children(&self.repo.file(&folder)) {
                let path = folder.join(name.as_str());
                names += 1;
                if names > MOST_NAMES || (!is_folder && patterns.matches(&path)) {
                    return true;
                } else if is_folder && !litter::is_tool_folder(name.as_str()) && !is_too_deep(&path) {
                    pending.push_back(path);
                }
            }
        }
        false
    }
}

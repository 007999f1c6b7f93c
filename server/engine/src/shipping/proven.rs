//! Finds the part of a task's proven change that its branch does not have yet.

use super::Shipper;
use crate::error::Result;
use crate::git::Objects;
use crate::tree::WorkTree;
use ambit_core::basics::change::Change;
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::path::RepoPath;
use ambit_core::decide::shipment::Proven;
use ambit_core::decide::shipped_files::edited_since_proof;
use ambit_core::project::Project;
use ambit_core::stored::base::{self, Overlay};

impl Shipper<'_> {
    /// The proven changes that the branch lacks. It refuses if the work tree no longer has one of them either.
    pub(super) fn still_to_commit(&self, branch: &str, proven: &Proven) -> Result<Overlay> {
        let mut tree = WorkTree::scan_against_head(self.repo, &Project::default())?;
        let tips = self.tips_of(branch)?;
        if let [_, pushed] = &tips[..]
            && tree.objects.entry(pushed.as_ref(), &proven.record)?.is_some()
        {
            return Ok(Overlay::new());
        }
        let tip = tips.first().and_then(Option::as_ref);
        let commit_of_record = match tip {
            Some(tip) => self.repo.commit_that_added(tip, &proven.record)?,
            None => None,
        };
        let mut due = Overlay::new();
        let mut edited = vec![];
        for (path, change) in &proven.changes {
            if tree.objects.entry(tip, path)? == change.after {
                continue;
            }
            if let Some(commit) = &commit_of_record
                && self.has_made(&mut tree.objects, commit, path, change)?
            {
                continue;
            }
            if tree.on_disk(path)? == change.after {
                due.insert(path.clone(), change.after.clone());
            } else {
                edited.push(path);
            }
        }
        if edited.is_empty() {
            return Ok(due);
        }
        Err(edited_since_proof(proven, &edited).into())
    }

    /// Whether a commit has the proven change, if need be on top of what a rebase has brought in.
    fn has_made(&self, objects: &mut Objects, commit: &ObjectId, path: &RepoPath, proven: &Change) -> Result<bool> {
        let after = objects.entry(Some(commit), path)?;
        if after == proven.after {
            return Ok(true);
        }
        let parent = self.repo.resolve_commit(&format!("{commit}^"))?;
        let made = Change { before: objects.entry(parent.as_ref(), path)?, after };
        let made_on_old_base = base::apply(&made, &proven.before, &mut objects.of_file(path));
        Ok(made_on_old_base.is_ok_and(|entry| entry == proven.after))
    }
}

//! Which of the attempts that were handed in are in a remote's default branch.

use crate::error::Result;
use crate::git::{Repo, records};
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::path::{LEDGER_DIR, RepoPath};
use ambit_core::project::Project;
use ambit_core::stored::record::may_hold_an_attempt;
use std::collections::HashSet;

#[derive(Default)]
pub struct MergedRecords {
    tips: Vec<ObjectId>,
    paths: HashSet<RepoPath>,
}

impl MergedRecords {
    /// Git is asked only while an attempt is unanswered, and a branch is listed again only if it has moved.
    pub fn mark(&mut self, repo: &Repo, project: &mut Project) -> Result<()> {
        if !project.has_handed_in_attempts() {
            return Ok(());
        }
        let tips = repo.remote_default_tips()?;
        if tips != self.tips {
            self.paths.clear();
            for tip in &tips {
                let ls_tree = repo.git(&["ls-tree", "-z", "--name-only", "--full-tree", tip.as_str(), "--"]);
                let listing = ls_tree.arg(format!("{LEDGER_DIR}/")).bytes()?;
                self.paths.extend(records(&listing).map(RepoPath::from_bytes).filter(may_hold_an_attempt));
            }
            self.tips = tips;
        }
        project.mark_merged(|path| self.paths.contains(path));
        Ok(())
    }
}

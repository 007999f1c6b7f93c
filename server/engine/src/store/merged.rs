//! Which of the attempts that were handed in are in a remote's default branch.

use crate::error::Result;
use crate::git::{Repo, records};
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::path::{LEDGER_DIR, RepoPath};
use ambit_core::stored::ledger::Ledger;
use std::collections::HashSet;

#[derive(Default)]
pub struct MergedRecords {
    tips: Vec<ObjectId>,
    paths: HashSet<RepoPath>,
}

impl MergedRecords {
    /// Git is asked only while an attempt is unanswered, and a branch is listed again only if it has moved.
    pub fn mark(&mut self, repo: &Repo, ledger: &mut Ledger) -> Result<()> {
        let mut attempts = ledger.unanswered();
        if attempts.is_empty() {
            return Ok(());
        }
        let tips = repo.remote_default_tips()?;
        if tips != self.tips {
            self.paths.clear();
            for tip in &tips {
                let ls_tree = repo.git(&["ls-tree", "-z", "--name-only", "--full-tree", tip.as_str(), "--"]);
                let listing = ls_tree.arg(format!("{LEDGER_DIR}/")).bytes()?;
                self.paths.extend(records(&listing).map(RepoPath::from_bytes));
            }
            self.tips = tips;
        }
        attempts.retain(|stored| self.paths.contains(&stored.path()));
        ledger.merged = attempts.iter().map(|stored| stored.id.clone()).collect();
        Ok(())
    }
}

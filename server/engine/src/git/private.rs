//! The files whose content someone with a clone can't read.

use super::{Repo, records};
use crate::error::Result;
use ambit_core::basics::path::RepoPath;
use ambit_core::lang::litter;
use std::collections::BTreeSet;
use std::iter;

/// These leave only the files that are under a filter other than Git LFS.
const FILTERED: [&str; 3] = [":(exclude,attr:!filter)", ":(exclude,attr:-filter)", ":(exclude,attr:filter=lfs)"];

impl Repo {
    /// The files that are uncommitted, ignored, or under a filter such as git-crypt's. An ignored folder stands for
    /// its files. Installed packages and caches hold nothing of the user's, and are left out.
    pub(crate) fn private_files(&self) -> Result<BTreeSet<RepoPath>> {
        let mut private: BTreeSet<RepoPath> = self.uncommitted()?.into_keys().collect();
        let filtered = self.git(&["--no-literal-pathspecs", "ls-files", "-z"]).args(FILTERED).bytes()?;
        private.extend(records(&filtered).map(RepoPath::from_bytes));
        let ignored =
            self.git(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]).bytes()?;
        for name in records(&ignored) {
            let path = RepoPath::from_bytes(name.strip_suffix(b"/").unwrap_or(name));
            if !self.is_in_a_tools_folder(&path) {
                private.insert(path);
            }
        }
        Ok(private)
    }

    fn is_in_a_tools_folder(&self, path: &RepoPath) -> bool {
        iter::once(path.clone()).chain(path.folders()).any(|folder| self.is_a_tools_folder(&folder))
    }

    fn is_a_tools_folder(&self, folder: &RepoPath) -> bool {
        if folder.is_root() {
            return false;
        }
        litter::is_tool_folder(folder.name())
            || litter::FOLDER_MARKERS.iter().any(|marker| self.file(&folder.join(marker)).exists())
    }
}

//! The files whose content someone with a clone can't read.

use super::records;
use crate::error::Result;
use crate::git::Repo;
use ambit_core::basics::path::RepoPath;
use ambit_core::lang::litter;
use std::collections::BTreeSet;

impl Repo {
    /// Those that are uncommitted, ignored, or under a filter such as git-crypt's. An ignored folder stands for its
    /// files. Installed packages and caches hold nothing of the user's, and are left out.
    pub(crate) fn private_files(&self) -> Result<BTreeSet<RepoPath>> {
        let mut private: BTreeSet<RepoPath> = self.uncommitted()?.into_keys().collect();
        let filtered = self.git(&["--no-literal-pathspecs", "ls-files", "-z"]);
        let filtered =
            filtered.args([":(exclude,attr:!filter)", ":(exclude,attr:-filter)", ":(exclude,attr:filter=lfs)"]);
        private.extend(records(&filtered.bytes()?).map(RepoPath::from_bytes));
        let ignored =
            self.git(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]).bytes()?;
        let ignored = records(&ignored).map(|name| RepoPath::from_bytes(name.strip_suffix(b"/").unwrap_or(name)));
        private.extend(ignored.filter(|path| !self.is_in_a_tools_folder(path)));
        Ok(private)
    }

    fn is_in_a_tools_folder(&self, path: &RepoPath) -> bool {
        [path.clone()].into_iter().chain(path.folders()).filter(|folder| !folder.is_root()).any(|folder| {
            litter::is_tool_folder(folder.name())
                || litter::FOLDER_MARKERS.iter().any(|marker| self.file(&folder.join(marker)).exists())
        })
    }
}

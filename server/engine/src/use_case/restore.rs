//! Bringing lost records back.

use super::{Outcome, Session};
use crate::error::{Doing, Result};
use crate::git::records;
use crate::{disk, store};
use ambit_core::basics::path::{AMBIT_DIR, RepoPath};
use ambit_core::decide;

impl Session<'_> {
    /// With `forgets`, it lets them go instead.
    pub fn restore(&self, forgets: bool) -> Result<Outcome> {
        let folder = self.repo.root().join(AMBIT_DIR);
        std::fs::create_dir_all(&folder).doing("create", &folder)?;
        let outcome = self.transact_writing(|project, occasion, writes| {
            if forgets {
                return Ok(decide::forget(project, occasion)?);
            }
            let unclean = self
                .repo
                .git(&["status", "--porcelain", "-z", "--no-renames", "--ignored", "-uall", "--", AMBIT_DIR])
                .bytes()?;
            let unclean: Vec<RepoPath> = records(&unclean).map(|line| RepoPath::from_bytes(&line[3..])).collect();
            let is_free = |path: &RepoPath, text: &str| {
                let file = self.repo.file(path);
                !file.exists() || (!unclean.contains(path) && disk::read_text(&file).is_some_and(|own| own != text))
            };
            let (decision, files) = decide::restore(project, &store::all_lines(&self.repo)?, is_free);
            files.into_iter().for_each(|(path, text)| writes.text(&self.repo, &path, &text));
            Ok(decision)
        });
        // If it stayed empty, it would pass for a set-up.
        let _ = std::fs::remove_dir(folder);
        outcome
    }
}

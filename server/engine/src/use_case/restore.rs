//! Bringing lost records back.

use super::{Outcome, Session};
use crate::error::{Doing, Result};
use crate::store;
use ambit_core::decide;
use ambit_core::path::AMBIT_DIR;

impl Session<'_> {
    /// With `forgets`, it lets them go instead.
    pub fn restore(&self, forgets: bool) -> Result<Outcome> {
        let folder = self.repo.root().join(AMBIT_DIR);
        std::fs::create_dir_all(&folder).doing("create", &folder)?;
        let outcome = self.transact_writing(|project, occasion, writes| {
            if forgets {
                return Ok(decide::forget(project, occasion)?);
            }
            let (decision, files) =
                decide::restore(project, &store::all_lines(&self.repo)?, |path| self.repo.file(path).exists());
            files.into_iter().for_each(|(path, text)| writes.text(&self.repo, &path, text));
            Ok(decision)
        });
        // If it stayed empty, it would pass for a set-up.
        let _ = std::fs::remove_dir(folder);
        outcome
    }
}

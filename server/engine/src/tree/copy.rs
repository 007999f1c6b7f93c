//! Makes a scratch copy of the work tree hold all, some or none of a task's change.

use super::WorkTree;
use crate::copy::{Holding, LeftOut, ScratchCopy};
use crate::error::Result;
use crate::process::Cancel;
use ambit_core::basics::change::Mode;
use ambit_core::basics::contract::Contract;
use ambit_core::basics::path::RepoPath;
use ambit_core::lang::syntax::Grammar;
use ambit_core::proof::replay::{Part, Stage};
use ambit_core::survey::Survey;

impl WorkTree {
    /// A copy with all that a command may need. It holds nothing sure until it is `reset`, or is given a stage.
    pub fn scratch_copy(&self) -> Result<ScratchCopy> {
        ScratchCopy::open(&self.repo, Holding::Everything, self.left_out_files())
    }

    /// A copy for a model to read: it has no ignored file, and no untracked one unless that `is_shared`.
    pub fn source_copy(&mut self, is_shared: impl Fn(&RepoPath) -> bool) -> Result<ScratchCopy> {
        let mut left_out = self.left_out_files();
        for path in self.disk.keys().cloned().collect::<Vec<_>>() {
            if !self.is_tracked(&path)? && !is_shared(&path) {
                left_out.insert(self.repo.file(&path));
            }
        }
        ScratchCopy::open(&self.repo, Holding::Source, left_out)
    }

    pub fn left_out_files(&self) -> LeftOut {
        self.left_out.iter().map(|path| self.repo.file(path)).collect()
    }

    /// Clears away what earlier runs did, and makes each changed path of the copy hold what `stage` calls for.
    pub fn set_stage(
        &mut self,
        copy: &mut ScratchCopy,
        stage: Stage,
        survey: &Survey,
        contract: &Contract,
        cancel: &Cancel,
    ) -> Result<()> {
        copy.reset(self, cancel)?;
        let (mut bases, mut contents) = (vec![], vec![]);
        for (path, changed) in &survey.changes {
            let change = &changed.change;
            if change.before.iter().chain(&change.after).any(|entry| entry.mode == Mode::Submodule) {
                continue;
            }
            let texts = Grammar::of(path).and_then(|_| self.texts(path, change));
            match stage.part(path, change, texts.as_ref(), contract) {
                Part::After => continue,
                Part::Before => bases.push((path.clone(), change.before.clone())),
                Part::Text(text) => contents.push((path.clone(), Some((Mode::File, text.into_bytes())))),
            }
            copy.remove(path)?;
        }
        contents.extend(self.checked_out(bases)?);
        for (path, content) in contents {
            if let Some((mode, bytes)) = content {
                copy.write(&path, mode, &bytes)?;
            }
        }
        Ok(())
    }
}

//! Runs the gates' fixes in a scratch copy, and takes from it only what they did to the task's own files.
//!
//! Nothing says which process wrote a file in the work tree, so a fix that ran there could not be told from the
//! user's own save.

use super::Outcome;
use super::trials::Trials;
use crate::copy::ScratchCopy;
use crate::error::Result;
use crate::platform;
use crate::runner;
use crate::store::{Content, Transaction};
use crate::tree::WorkTree;
use ambit_core::basics::change::Mode;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::{list, shell_word};
use ambit_core::proof::evidence::gates_to_mend;
use ambit_core::runner::Ending;
use ambit_core::stored::journal::Event;
use ambit_core::survey::scope::Reach;

use std::collections::BTreeMap;
use std::fs;

/// The bytes of the task's files, as the fixes found them.
type Originals = BTreeMap<RepoPath, Vec<u8>>;

impl Trials<'_> {
    /// Has each gate mend what needs no judgement, and proves the result.
    pub fn mend(&mut self) -> Result<Outcome> {
        let config = self.focus()?.config.clone();
        let gates = gates_to_mend(self.focus()?, &self.survey);
        if gates.is_empty() || self.survey.strays().next().is_some() {
            return Ok(Outcome::default());
        }
        let mut copy = self.tree.scratch_copy()?;
        copy.reset(&mut self.tree, &self.session.cancel)?;
        let open = self.survey.changes.keys().filter(|path| self.survey.scope.reach(path) == Reach::Whole);
        let originals: Originals = open.filter_map(|path| Some((path.clone(), copy.read(path)?))).collect();
        let own: Vec<&RepoPath> = originals.keys().collect();
        let mut has_doubt = false;
        for (name, fix) in &gates {
            (self.session.progress)(&format!("Running the fix of gate {name}"));
            let (ran, _) = runner::run_gate((copy.root(), &copy.env()), &config, fix, &own, &self.session.cancel)?;
            self.session.keep_output(&ran)?;
            match ran.ending {
                Ending::Exited(0) => {}
                // A linter exits so when faults are left that it can't fix.
                Ending::Exited(1) => has_doubt = true,
                _ => return Ok(not_taken(&format!("the fix of gate {name} broke off: {}", ran.result().message))),
            }
        }
        let fixed = self.fixed_files(&copy, &originals)?;
        let is_emptied = |(path, content): &&(RepoPath, Content)| {
            originals.contains_key(path) && content.as_ref().is_none_or(|(_, bytes)| bytes.is_empty())
        };
        if has_doubt && let Some((path, _)) = fixed.iter().find(is_emptied) {
            return Ok(not_taken(&format!("one of them failed, and emptied or deleted {path}.")));
        }
        drop(copy);
        let mut said = self.take_over(fixed, &originals)?;

        self.project = self.session.store.load()?;
        self.tree = WorkTree::scan(self.session.repo(), &self.project)?;
        self.survey = self.tree.survey(&self.project)?;
        said.problems = self.run_what_a_close_needs()?;
        Ok(said)
    }

    /// What the fixes made of the task's files, and the new files that they made inside its scope.
    fn fixed_files(&mut self, copy: &ScratchCopy, originals: &Originals) -> Result<Vec<(RepoPath, Content)>> {
        let mut fixed = vec![];
        for path in copy.touched_files(&mut self.tree)? {
            let is_new = self.tree.on_disk(&path)?.is_none() && self.survey.scope.reach(&path) == Reach::Whole;
            if !is_new && !originals.contains_key(&path) {
                continue;
            }
            let is_executable =
                |file: &std::path::Path| file.metadata().is_ok_and(|meta| platform::is_executable(&meta));
            let mode = if is_executable(&copy.file(&path)) { Mode::Executable } else { Mode::File };
            let keeps_mode = is_executable(&self.session.repo().file(&path)) == (mode == Mode::Executable);
            match copy.read(&path) {
                Some(bytes) if originals.get(&path) == Some(&bytes) && keeps_mode => {}
                Some(bytes) => fixed.push((path, Some((mode, bytes)))),
                None if !is_new && !copy.file(&path).exists() => fixed.push((path, None)),
                None => {}
            }
        }
        Ok(fixed)
    }

    /// A file that was saved while the fixes ran stays as it was saved.
    fn take_over(&mut self, mut fixed: Vec<(RepoPath, Content)>, originals: &Originals) -> Result<Outcome> {
        let repo = self.session.repo();
        let transaction = Transaction::begin(&self.session.store)?;
        let mut writes = self.tree.writes(&fixed);
        let is_saved_since = |path: &RepoPath| match originals.get(path) {
            Some(original) => fs::read(repo.file(path)).ok().as_ref() != Some(original),
            None => repo.file(path).symlink_metadata().is_ok(),
        };
        let saved: Vec<RepoPath> =
            fixed.extract_if(.., |(path, _)| is_saved_since(path)).map(|(path, _)| path).collect();
        saved.iter().for_each(|path| writes.leave_alone(path));
        let mut said = Outcome::default();
        if !saved.is_empty() {
            said.message = format!("{} changed while the gates' fixes ran, and is left as it is.", list(&saved));
        }
        if fixed.is_empty() {
            return Ok(said);
        }
        self.tree.check_way(&fixed)?;
        transaction.commit_with(vec![Event::Reverted(self.tree.back_up(&fixed)?)], writes)?;
        let paths = || fixed.iter().map(|(path, _)| path);
        let words: Vec<String> = paths().map(shell_word).collect();
        let rewrote = format!(
            "The gates' fixes rewrote {}. `ambit revert --undo {}` takes that back.",
            list(paths()),
            words.join(" ")
        );
        Ok(said.then(Outcome::said(rewrote)))
    }
}

fn not_taken(reason: &str) -> Outcome {
    Outcome::said(format!("The changes made by the gates' fixes were discarded, because {reason}"))
}

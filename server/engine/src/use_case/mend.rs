//! Runs a command that may rewrite files, and puts back those that it had no right to.

use super::trials::Trials;
use super::{Outcome, Session};
use crate::error::Result;
use crate::process::Ran;
use crate::runner;
use crate::store::Transaction;
use crate::tree::WorkTree;
use ambit_core::change::{Change, Mode};
use ambit_core::config::{Config, Gate};
use ambit_core::decide;
use ambit_core::journal::{Event, Revert};
use ambit_core::path::RepoPath;
use ambit_core::scope::{Reach, is_lock_file};
use ambit_core::text::list;

impl Trials<'_> {
    /// Has each gate mend what needs no judgement, in the task's own files, and proves the result.
    pub fn mend(&mut self) -> Result<Outcome> {
        let (focus, mut said) = (self.focus()?, Outcome::default());
        let gates = focus.gates_to_mend(&self.survey);
        if gates.is_empty() || self.survey.strays().next().is_some() {
            return Ok(said);
        }
        let is_own =
            |path: &&RepoPath| self.survey.scope.reach(path) == Reach::Whole && self.session.repo.file(path).is_file();
        let own: Vec<&RepoPath> = self.survey.changes.keys().filter(is_own).collect();
        for (name, fix) in &gates {
            (self.session.progress)(&format!("Running the fix of gate {name}"));
            self.session.keep_output(&self.session.run_guarded(fix, focus.config, &own)?.0)?;
        }
        let (mut after, project) = (WorkTree::scan(&self.session.repo, &self.project)?, self.session.project()?);
        let mut mended = after.moved_since(&mut self.tree)?;
        mended.retain(|path, _| self.survey.changes.contains_key(path));
        if !mended.is_empty() {
            said.message =
                format!("The gates' fixes rewrote {}. `ambit revert --undo` takes that back.", list(mended.keys()));
        }
        (self.survey, self.tree, self.project) = (after.survey(&project)?, after, project);
        said.problems = self.run(decide::checks_to_close(&self.project, self.focus()?, &self.survey)?)?;
        Ok(said)
    }
}

impl Session<'_> {
    /// `gate` may change only the `open` files. Returns the others that it rewrote. Every version that
    /// is overwritten, by it or here, is kept for `revert --undo`.
    pub(super) fn run_guarded(&self, gate: &Gate, config: &Config, open: &[&RepoPath]) -> Result<(Ran, Vec<RepoPath>)> {
        let project = self.project()?;
        let mut before = WorkTree::scan_against(&self.repo, &project, None)?;
        let kept_files = before
            .small_uncommitted_files()
            .chain(open.iter().map(|path| (*path).clone()))
            .collect::<std::collections::BTreeSet<_>>();
        let saved = before.back_up(&kept_files.into_iter().map(|path| (path, None)).collect::<Vec<_>>())?;
        let ran = runner::run_gate((self.repo.root(), &vec![]), config, gate, open, &self.cancel);
        let (mut contents, mut mended, mut by_products) = (vec![], vec![], ambit_core::base::Overlay::new());
        let mut after = WorkTree::scan_against(&self.repo, &project, None)?;
        for (path, now) in after.moved_since(&mut before)? {
            let kept = saved.iter().find(|it| it.path == path).and_then(|it| it.change.before.clone());
            let entry = kept
                .clone()
                .or(before.on_disk(&path)?)
                .filter(|entry| entry.mode != Mode::Submodule && !is_lock_file(&path));
            if open.contains(&&path) {
                mended.push(Revert { path, change: Change { before: kept, after: now } });
            } else if !open.is_empty()
                && after
                    .moved(&project, &path, entry.is_some() && !project.journal.by_products.contains_key(&path))?
                    .is_by_product(&Default::default())
            {
                by_products.insert(path, now);
            } else if entry.is_some() {
                contents.extend(after.contents(vec![(path, entry)], kept.is_some())?);
            }
        }
        let reverts = [after.back_up(&contents)?, mended].into_iter().filter(|it| !it.is_empty()).map(Event::Reverted);
        let events: Vec<Event> =
            reverts.chain((!by_products.is_empty()).then_some(Event::Littered(by_products))).collect();
        Transaction::begin(&self.repo)?.commit_with(events, after.writes(&contents))?;
        Ok((ran?.0, contents.into_iter().map(|(path, _)| path).collect()))
    }
}

//! What it means when files differ after one of Ambit's runs.
//!
//! Nothing says which process wrote a file. So each one is taken for the run's own output, a by-product, or else for
//! an edit, by what it is and where it is.

use super::Batch;
use super::mend::Mending;
use crate::basics::path::RepoPath;
use crate::basics::text::list;
use crate::lang::manifest::is_lock_file;
use crate::lang::{litter, role};
use crate::problem::{Code, Problem};
use crate::stored::base::Overlay;
use crate::stored::journal::CheckResult;
use crate::survey::scope::{Reach, Scope};
use std::collections::BTreeSet;

/// What a run did to the work tree.
#[derive(Default)]
pub struct RunEffects {
    pub by_products: Overlay,
    pub edited: Vec<RepoPath>,
}

/// Why a command was run, which settles which of the files that it wrote count as edits.
#[derive(Clone, Copy)]
pub enum RunPurpose<'a> {
    /// Its result is recorded for the exact tree that it ran on, so every edit counts.
    Evidence,
    /// Its result is only reported, as for a pull request, an audit or a suggested gate. It may add files and bring
    /// lock files up to date, and must leave the source alone.
    Report,
    /// It is a gate's fix, and its edits are wanted: those to the task's own files, and new files inside the scope.
    Fix { mending: &'a Mending, scope: &'a Scope },
}

/// What a path was before a run wrote to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BeforeRun {
    Source,
    NoSource,
}

/// A file that differs after a run in the work tree.
pub struct MovedFile<'a> {
    pub path: &'a RepoPath,
    pub is_tracked: bool,
    pub was_by_product: bool,
    /// Whether it was one of the task's changes before the run.
    pub was_changed: bool,
    pub is_in_tracked_folder: bool,
}

impl RunPurpose<'_> {
    /// Whether the run has edited `path`, which it wrote and which is no by-product.
    pub fn counts_as_edit(self, path: &RepoPath, before: BeforeRun) -> bool {
        match self {
            Self::Evidence => true,
            Self::Report => before == BeforeRun::Source && !is_lock_file(path),
            Self::Fix { mending, scope } => {
                mending.original(path).is_some() || (before == BeforeRun::NoSource && scope.reach(path) == Reach::Whole)
            }
        }
    }
}

impl MovedFile<'_> {
    /// Whether this is the run's own output. Source code is taken for an edit, unless it is in a new folder of output.
    pub fn is_by_product(&self, scope: &Scope) -> bool {
        if self.is_tracked || scope.reach(self.path) != Reach::Nothing {
            return false;
        }
        if self.was_by_product {
            return true;
        }
        let is_in_output =
            !self.is_in_tracked_folder && self.path.folders().any(|folder| litter::is_output_folder(folder.name()));
        let is_source = role::is_code(self.path) && !is_in_output;
        !self.was_changed && !is_source
    }
}

impl RunEffects {
    /// Those of the `touched` files that were edited during a run for evidence, and then put back as they were.
    ///
    /// That voids a run too, but only once for each file, since a run may do it by itself. `known` has the files that
    /// have voided one already.
    pub fn undone_edits(&self, batch: &Batch, touched: &[RepoPath], known: &BTreeSet<RepoPath>) -> Vec<RepoPath> {
        if batch.is_gate() {
            return vec![];
        }
        let still_differs: BTreeSet<&RepoPath> = self.by_products.keys().chain(&self.edited).collect();
        let is_news = |path: &RepoPath| !still_differs.contains(path) && !known.contains(path) && !is_lock_file(path);
        touched.iter().filter(|path| is_news(path)).cloned().collect()
    }
}

/// What ran before the checks of a run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BeforeChecks {
    Build,
    Nothing,
}

/// A tool brings a lock file up to date once, and then leaves it alone. A runner's `build` may also generate code that
/// git tracks: the first try changes that, and the second shows that it is written again each time.
pub fn deserves_another_try(edited: &[RepoPath], before_checks: BeforeChecks, tries: usize) -> bool {
    if edited.is_empty() {
        return false;
    }
    match before_checks {
        BeforeChecks::Build => tries < 3,
        BeforeChecks::Nothing => tries < 2 && edited.iter().all(is_lock_file),
    }
}

/// The result of a check that changed the files that it checks.
pub fn rewrote(edited: &[RepoPath]) -> CheckResult {
    CheckResult::error(format!(
        "it rewrote {}, as a formatter does. Look at that change: it has to pass without making one.",
        list(edited)
    ))
}

pub fn void_problem(edited: &[RepoPath]) -> Problem {
    Problem::new(Code::TreeMoved, format!("The run counts for nothing, because {} changed while it ran.", list(edited)))
        .hint("Run it again. If the run itself changes that file every time, have it write somewhere that git ignores.")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::authored::config::Config;

    fn scope() -> Scope {
        Scope::new(&BTreeSet::from(["src/**".to_owned()]), &Config::default())
    }

    fn paths(names: &[&str]) -> Vec<RepoPath> {
        names.iter().map(|name| RepoPath::known(name)).collect()
    }

    fn new_file(path: &RepoPath) -> MovedFile<'_> {
        MovedFile { path, is_tracked: false, was_by_product: false, was_changed: false, is_in_tracked_folder: false }
    }

    #[test]
    fn only_an_untracked_file_outside_the_scope_that_is_no_code_is_a_by_product() {
        let report = RepoPath::known("report.txt");
        assert!(new_file(&report).is_by_product(&scope()));
        assert!(!MovedFile { is_tracked: true, ..new_file(&report) }.is_by_product(&scope()));
        assert!(!MovedFile { was_changed: true, ..new_file(&report) }.is_by_product(&scope()));
        assert!(!new_file(&RepoPath::known("src/report.txt")).is_by_product(&scope()));
        assert!(!new_file(&RepoPath::known("helper.py")).is_by_product(&scope()));
    }

    #[test]
    fn each_purpose_counts_its_own_edits() {
        let scope = scope();
        let mending = Mending::new([(RepoPath::known("src/own.rs"), vec![])].into());
        let counted_for = |purpose: RunPurpose| {
            let files = [
                ("src/own.rs", BeforeRun::Source),
                ("src/other.rs", BeforeRun::Source),
                ("src/new.rs", BeforeRun::NoSource),
                ("new.rs", BeforeRun::NoSource),
                ("Cargo.lock", BeforeRun::Source),
            ];
            files.map(|(name, before)| purpose.counts_as_edit(&RepoPath::known(name), before))
        };
        assert_eq!(counted_for(RunPurpose::Evidence), [true; 5]);
        assert_eq!(counted_for(RunPurpose::Report), [true, true, false, false, false]);
        assert_eq!(
            counted_for(RunPurpose::Fix { mending: &mending, scope: &scope }),
            [true, false, true, false, false]
        );
    }

    #[test]
    fn an_edit_that_was_undone_voids_a_run_only_once() {
        let effects = RunEffects { edited: paths(&["edited.rs"]), ..RunEffects::default() };
        let touched = paths(&["Cargo.lock", "edited.rs", "known.rs", "undone.rs"]);
        let known = BTreeSet::from([RepoPath::known("known.rs")]);
        assert_eq!(effects.undone_edits(&Batch::Run("make".into()), &touched, &known), paths(&["undone.rs"]));
    }

    #[test]
    fn only_a_run_that_built_or_that_edited_nothing_but_lock_files_is_tried_again() {
        let tries =
            |edited: &[&str], before| (1..9).find(|&tries| !deserves_another_try(&paths(edited), before, tries));
        assert_eq!(tries(&["Cargo.lock"], BeforeChecks::Nothing), Some(2));
        assert_eq!(tries(&["Cargo.lock", "src/lib.rs"], BeforeChecks::Nothing), Some(1));
        assert_eq!(tries(&["src/generated.rs"], BeforeChecks::Build), Some(3));
        assert_eq!(tries(&[], BeforeChecks::Build), Some(1));
    }
}

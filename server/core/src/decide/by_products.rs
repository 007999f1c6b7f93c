//! Tells changes from the by-products of Ambit's own runs.

use super::run_effects::{BeforeRun, MovedFile, RunEffects, RunPurpose};
use crate::basics::change::{Change, Entry};
use crate::basics::path::RepoPath;
use crate::project::Project;
use crate::stored::base::Overlay;
use crate::survey::Survey;
use crate::survey::comparison::Comparison;
use crate::survey::facts::{Commits, Disk};
use crate::survey::scope::{Reach, Scope};
use std::collections::{BTreeMap, BTreeSet};

/// The by-products that the journal knows of, each as its run left it.
#[derive(Clone, Copy)]
pub struct KnownByProducts<'a>(&'a Overlay);

/// A run that is still under way, or was killed before it was recorded.
pub struct UnrecordedRun<'a> {
    /// The task's changed paths at the run's start.
    pub changed_before: BTreeSet<RepoPath>,
    pub may_have_written: Box<dyn Fn(&RepoPath) -> bool + 'a>,
}

/// Where the disk differs from the base.
#[derive(Default)]
pub struct Differences {
    pub changes: BTreeMap<RepoPath, Change>,
    pub by_products: Vec<RepoPath>,
}

/// What a survey makes of its by-products.
pub struct SetAside {
    /// The overlay of the disk with each by-product put back as the base has it. Evidence holds for this.
    pub disk_without: Overlay,
    /// The by-products that git could commit, which the user is told of.
    pub in_sight: Vec<RepoPath>,
}

impl<'journal> KnownByProducts<'journal> {
    pub fn of(project: &'journal Project) -> Self {
        Self(&project.journal.by_products)
    }
    /// Nothing inside the `scope` is a by-product.
    pub fn differences<C: Commits>(
        self,
        tree: &mut Comparison<C, impl Disk>,
        scope: &Scope,
        run: Option<&UnrecordedRun>,
    ) -> Result<Differences, C::Error> {
        let disk_side = tree.disk_side;
        let paths: BTreeSet<&RepoPath> = disk_side.overlay.keys().chain(tree.base_side.base.overlay.keys()).collect();
        let mut differences = Differences::default();
        for path in paths {
            let change = Change { before: tree.base_side.in_base(path)?, after: tree.on_disk(path)? };
            if change.before == change.after
                || (tree.base_side.baseline.is_none() && disk_side.overlooked.contains(path))
            {
                continue;
            }
            let is_being_made = match run {
                Some(run) if (run.may_have_written)(path) => {
                    self.moved_file(tree, path, |path| run.changed_before.contains(path))?.is_by_product(scope)
                }
                _ => false,
            };
            let is_declared = scope.reach(path) != Reach::Nothing;
            if is_being_made || (!is_declared && self.has(tree, path, &change.after)?) {
                differences.by_products.push(path.clone());
            } else {
                differences.changes.insert(path.clone(), change);
            }
        }
        Ok(differences)
    }

    /// What a run did to the work tree. `moved` is what differs between the scans on each side of it, and `survey` is
    /// from before it.
    pub fn effects_of_run<C: Commits, D: Disk>(
        self,
        before: &mut Comparison<C, D>,
        after: &mut Comparison<C, D>,
        moved: Overlay,
        survey: &Survey,
        purpose: RunPurpose,
    ) -> Result<RunEffects, C::Error> {
        let mut effects = RunEffects::default();
        for (path, entry) in moved {
            let file = self.moved_file(after, &path, |path| survey.changes.contains_key(path))?;
            if file.is_by_product(&survey.scope) {
                effects.by_products.insert(path, entry);
                continue;
            }
            let was =
                if file.was_changed || before.is_tracked(&path)? { BeforeRun::Source } else { BeforeRun::NoSource };
            if purpose.counts_as_edit(&path, was) {
                effects.edited.push(path);
            }
        }
        Ok(effects)
    }

    /// What the disk has at those of `paths` that are no known by-product.
    pub fn others_among<'a, C: Commits>(
        self,
        tree: &mut Comparison<C, impl Disk>,
        paths: impl Iterator<Item = &'a RepoPath>,
    ) -> Result<Overlay, C::Error> {
        let mut others = Overlay::new();
        for path in paths {
            let entry = tree.on_disk(path)?;
            if !self.has(tree, path, &entry)? {
                others.insert(path.clone(), entry);
            }
        }
        Ok(others)
    }

    /// A run's output stays a by-product until it is tracked, or is edited outside a run while git can see it.
    fn has<C: Commits>(
        self,
        tree: &mut Comparison<C, impl Disk>,
        path: &RepoPath,
        entry: &Option<Entry>,
    ) -> Result<bool, C::Error> {
        let Some(as_made) = self.0.get(path) else { return Ok(false) };
        Ok(!tree.is_tracked(path)? && (entry.is_none() || entry == as_made || tree.is_hidden(path)?))
    }

    /// `was_changed` says whether a path was one of the task's changes before the run.
    fn moved_file<'a, C: Commits>(
        self,
        tree: &mut Comparison<C, impl Disk>,
        path: &'a RepoPath,
        was_changed: impl Fn(&RepoPath) -> bool,
    ) -> Result<MovedFile<'a>, C::Error> {
        let was_changed = was_changed(path);
        Ok(MovedFile {
            path,
            is_tracked: tree.is_tracked(path)?,
            was_by_product: !was_changed && self.0.contains_key(path),
            was_changed,
            is_in_tracked_folder: tree.base_side.head_has_folder(&path.parent().unwrap_or_default())?,
        })
    }
}

pub fn set_aside<C: Commits>(
    tree: &mut Comparison<C, impl Disk>,
    by_products: Vec<RepoPath>,
) -> Result<SetAside, C::Error> {
    let mut disk_without = tree.disk_side.overlay.clone();
    let mut in_sight = vec![];
    for path in by_products {
        disk_without.insert(path.clone(), tree.base_side.in_base(&path)?);
        if tree.on_disk(&path)?.is_some() && !tree.is_hidden(&path)? {
            in_sight.push(path);
        }
    }
    Ok(SetAside { disk_without, in_sight })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::survey::sample::{SampleTree, file, path, paths, scope};

    /// The journal knows `report.txt`, with the text `1`.
    fn changed(tree: &mut SampleTree, files: &[&str], run: Option<&UnrecordedRun>) -> BTreeSet<RepoPath> {
        let known = [(path("report.txt"), file("1"))].into();
        let differences = KnownByProducts(&known).differences(&mut tree.compare(), &scope(files), run);
        differences.unwrap().changes.into_keys().collect()
    }

    #[test]
    fn a_by_product_becomes_a_change_once_it_is_declared_or_added() {
        let mut tree = SampleTree::started(&[]);
        tree.write("report.txt", "1");
        assert_eq!(changed(&mut tree, &[], None), paths(&[]));
        assert_eq!(changed(&mut tree, &["report.txt"], None), paths(&["report.txt"]));
        tree.disk_side.staged = paths(&["report.txt"]);
        assert_eq!(changed(&mut tree, &[], None), paths(&["report.txt"]));
    }

    #[test]
    fn an_edited_by_product_is_a_change_only_while_git_can_see_it() {
        let mut tree = SampleTree::started(&[]);
        tree.write("report.txt", "2");
        assert_eq!(changed(&mut tree, &[], None), paths(&["report.txt"]));
        tree.disk.ignored_now = paths(&["report.txt"]);
        assert_eq!(changed(&mut tree, &[], None), paths(&[]));
    }

    #[test]
    fn an_unrecorded_run_excuses_only_the_new_output_that_it_may_have_written() {
        let mut tree = SampleTree::started(&[]);
        for name in ["earlier.txt", "helper.py", "later.txt", "output.txt"] {
            tree.write(name, "1");
        }
        let may_have_written = Box::new(|path: &RepoPath| path.name() != "later.txt");
        let run = UnrecordedRun { changed_before: paths(&["earlier.txt"]), may_have_written };
        assert_eq!(changed(&mut tree, &[], Some(&run)), paths(&["earlier.txt", "helper.py", "later.txt"]));
    }

    #[test]
    fn a_file_that_git_overlooks_is_a_change_only_in_a_task() {
        for (mut tree, expected) in
            [(SampleTree::committed(&[]), paths(&[])), (SampleTree::started(&[]), paths(&["a"]))]
        {
            tree.write("a", "2");
            tree.disk_side.overlooked = paths(&["a"]);
            assert_eq!(changed(&mut tree, &[], None), expected);
        }
    }

    #[test]
    fn evidence_holds_without_any_by_product_and_only_those_in_sight_are_listed() {
        let mut tree = SampleTree::started(&[]);
        tree.write("hidden.txt", "1");
        tree.write("seen.txt", "1");
        tree.disk.ignored_now = paths(&["hidden.txt"]);
        let aside = set_aside(&mut tree.compare(), vec![path("hidden.txt"), path("seen.txt")]).unwrap();
        assert_eq!(aside.disk_without, [(path("hidden.txt"), None), (path("seen.txt"), None)].into());
        assert_eq!(aside.in_sight, [path("seen.txt")]);
    }
}

//! Takes a task's baseline: the work tree as it is, less the changes that the task adopts.

use super::changes::is_known_by_product;
use super::{WorkTree, overwrite, record};
use crate::disk::Stamp;
use crate::error::Result;
use crate::git::{Repo, records};
use ambit_core::basics::change::{Change, Entry};
use ambit_core::basics::id::{ObjectId, TaskId};
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::spelling;
use ambit_core::decide::{Beginning, others_changes};
use ambit_core::lang::role;
use ambit_core::project::Project;
use ambit_core::stored::base::{self, Baseline, Blobs, Overlay};
use ambit_core::stored::record::{Body, Handoff};
use ambit_core::survey::offer::{Offer, Tracking};
use ambit_core::survey::scope::{Reach, Scope};
use std::collections::{BTreeMap, BTreeSet};
use std::mem;

pub struct NewBaseline {
    pub baseline: Baseline,
    /// The files that had changed already, and now count as the task's.
    pub adopted: Vec<RepoPath>,
}

/// A baseline while it is being taken.
struct Taking<'a> {
    tree: WorkTree,
    project: &'a Project,
    beginning: &'a Beginning<'a>,
    from: Option<&'a ObjectId>,
    earlier: Option<&'a Handoff>,
    /// The base, as an overlay on HEAD.
    overlay: Overlay,
    unoffered: BTreeSet<RepoPath>,
}

/// The task adopts the changes inside its scope that no other task owns, and its own `earlier` work. Changes are
/// measured from the commit `from`, or else from HEAD.
pub fn take(
    repo: &Repo,
    project: &Project,
    beginning: &Beginning,
    from: Option<&ObjectId>,
    earlier: Option<&Handoff>,
) -> Result<NewBaseline> {
    let mut tree = WorkTree::scan_against_head(repo, project)?;
    let overlay = disk_without_by_products(&mut tree, project)?;
    let mut taking = Taking { tree, project, beginning, from, earlier, overlay, unoffered: BTreeSet::new() };
    taking.adopt_unowned_changes()?;
    taking.adopt_earlier_work()?;
    taking.finish()
}

/// What differs from the commit `from`, or else from HEAD, and is no other task's work.
pub fn unowned_changes(
    tree: &mut WorkTree,
    project: &Project,
    task: &TaskId,
    from: Option<&ObjectId>,
) -> Result<BTreeMap<RepoPath, Change>> {
    let from = from.or(tree.head.commit.as_ref()).cloned();
    let mut changes = tree.objects.diff(from.as_ref(), tree.head.commit.as_ref())?;
    for (path, after) in disk_without_by_products(tree, project)? {
        if !tree.overlooked.contains(&path) {
            let before = tree.objects.entry(from.as_ref(), &path)?;
            changes.insert(path, Change { before, after });
        }
    }
    let owned = others_changes(project, task, |stored, recorded| {
        let Some(change) = changes.get(&recorded.path) else { return false };
        match stored.body() {
            // The file has changed again since that task closed. Its part is still to be taken out, unless the
            // starting commit has its receipt, and so its work too.
            Body::Receipt(_) if recorded.change.after != change.after => {
                tree.objects.entry(from.as_ref(), &stored.path()).is_ok_and(|record| record.is_none())
            }
            Body::Drop(_) => false,
            _ => true,
        }
    });
    for (path, theirs) in owned {
        let change = changes.get_mut(path).expect("only changed paths were admitted");
        let is_just_theirs = theirs.iter().any(|theirs| theirs.after == change.after);
        change.before = if is_just_theirs {
            change.after.clone()
        } else {
            base::advance(&change.before, &change.after, &theirs, &mut tree.objects.of_file(path))
        };
    }
    changes.retain(|_, change| change.before != change.after);
    Ok(changes)
}

impl Taking<'_> {
    fn adopt_unowned_changes(&mut self) -> Result<()> {
        let offer = &self.beginning.offer;
        let unowned = unowned_changes(&mut self.tree, self.project, &self.beginning.task, self.from)?;
        let mut scope = self.beginning.scope.clone();
        scope.note_changed(unowned.keys());
        for (path, change) in &unowned {
            let is_earlier_work =
                self.earlier.is_some_and(|work| work.changes.iter().any(|recorded| recorded.path == *path));
            let is_offered = is_earlier_work || is_offered(&mut self.tree, offer, path)?;
            let base = match scope.reach(path) {
                Reach::Whole if is_offered || !offer.ships => change.before.clone(),
                Reach::Symbols(_) => without_own_edits(&mut self.tree, &scope, path, change),
                Reach::Whole | Reach::Nothing => change.after.clone(),
            };
            let stays_in_base = base != change.before;
            let is_shared_anyway = self.project.is_part_of_a_plan(path) || role::is_shared_notes(path);
            if self.tree.disk.contains_key(path) && (stays_in_base || !is_offered) && !is_shared_anyway {
                self.unoffered.insert(path.clone());
            }
            if base != change.after {
                self.overlay.insert(path.clone(), base);
            }
        }
        Ok(())
    }

    /// Takes the task's earlier changes back out of the base.
    fn adopt_earlier_work(&mut self) -> Result<()> {
        let Some(work) = self.earlier else { return Ok(()) };
        // All that differs from a ref is adopted already, so only work that the ref has is still to be undone.
        if let Some(from) = self.from
            && !self.has_own_work(from)?
        {
            return Ok(());
        }
        for recorded in &work.changes {
            let path = &recorded.path;
            let so_far = match self.overlay.get(path) {
                Some(entry) => entry.clone(),
                None => self.tree.in_head(path)?,
            };
            // Work that was never committed has just been adopted whole, and is undone already.
            if so_far == recorded.change.before {
                continue;
            }
            let undone = match base::apply(&recorded.change.reversed(), &so_far, &mut self.tree.objects.of_file(path)) {
                Ok(undone) => undone,
                Err(_) if self.from.is_some() => so_far,
                Err(_) => recorded.change.before.clone(),
            };
            self.overlay.insert(path.clone(), undone);
        }
        Ok(())
    }

    /// Whether `commit` has a record of this task's work.
    fn has_own_work(&mut self, commit: &ObjectId) -> Result<bool> {
        for stored in self.project.ledger.about_task(&self.beginning.task) {
            if stored.body().work().is_some() && self.tree.objects.entry(Some(commit), &stored.path())?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn finish(mut self) -> Result<NewBaseline> {
        let tree = &mut self.tree;
        let mut adopted = vec![];
        let mut overlay = Overlay::new();
        for (path, entry) in mem::take(&mut self.overlay) {
            if self.earlier.is_none() && entry != tree.on_disk(&path)? {
                adopted.push(path.clone());
            }
            if entry != tree.in_head(&path)? {
                overlay.insert(path, entry);
            }
        }
        record::keep_contents(tree, &overlay)?;
        let branches = tree.repo.branches()?;
        let permissions = overwrite::restricted_permissions(&tree.repo, overlay.keys());
        let baseline = Baseline {
            commit: tree.head.commit.clone(),
            overlay,
            is_from_ref: self.from.is_some(),
            ignore_rules: tree.untracked_ignore_rules()?,
            branch: tree.head.branch.clone(),
            other_branches: branches.keys().filter(|name| tree.head.branch.as_ref() != Some(name)).cloned().collect(),
            tips: branches.into_values().chain(tree.repo.remote_tips()?).collect(),
            reflog_mark: tree.repo.reflog(1)?.pop().map(|entry| entry.mark),
            suspects: suspects(&tree.repo)?,
            unoffered: self.unoffered,
            permissions,
            ..Baseline::default()
        };
        Ok(NewBaseline { baseline, adopted })
    }
}

fn disk_without_by_products(tree: &mut WorkTree, project: &Project) -> Result<Overlay> {
    let mut overlay = Overlay::new();
    for (path, entry) in tree.disk.clone() {
        if !is_known_by_product(tree, project, &path, &entry)? {
            overlay.insert(path, entry);
        }
    }
    Ok(overlay)
}

/// A file that is committed, or gone, has nothing to give away, and so counts as offered.
fn is_offered(tree: &mut WorkTree, offer: &Offer, path: &RepoPath) -> Result<bool> {
    if !matches!(tree.disk.get(path), Some(Some(_))) {
        return Ok(true);
    }
    let tracking = match tree.in_head(path)? {
        Some(_) => Tracking::Committed,
        None if tree.staged.contains(path) => Tracking::Added,
        None => Tracking::Untracked,
    };
    Ok(offer.covers(path, tracking))
}

/// A changed file with just those edits undone that are in the scope's symbols.
fn without_own_edits(tree: &mut WorkTree, scope: &Scope, path: &RepoPath, change: &Change) -> Option<Entry> {
    let after = change.after.as_ref()?;
    let Some((old_text, new_text)) = tree.texts(path, change) else { return change.after.clone() };
    let base_text = scope.without_own_edits(path, &old_text, &new_text);
    if base_text == old_text {
        return change.before.clone();
    }
    if base_text == new_text {
        return change.after.clone();
    }
    let mut blobs = tree.objects.of_file(path);
    let old_bytes = change.before.as_ref().and_then(|entry| blobs.read(&entry.id)).unwrap_or_default();
    Some(Entry { mode: after.mode, id: blobs.add(spelling::respell(&old_bytes, &base_text)) })
}

/// Git compares a file's change time in whole seconds, so it can miss an edit that keeps the
/// size and modification time of a file that was staged within this very second.
fn suspects(repo: &Repo) -> Result<BTreeSet<RepoPath>> {
    if Stamp::at(&repo.git_dir().join("index")).is_none_or(|index| index.age_seconds() > 1) {
        return Ok(BTreeSet::new());
    }
    let is_suspect = |path: &RepoPath| {
        Stamp::at(&repo.file(path)).is_some_and(|stamp| stamp.is_backdated() && stamp.age_seconds() <= 1)
    };
    let listing = repo.git(&["ls-files", "-z"]).bytes()?;
    Ok(records(&listing).map(RepoPath::from_bytes).filter(is_suspect).collect())
}

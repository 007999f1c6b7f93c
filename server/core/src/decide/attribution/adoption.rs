//! What a task adopts at its start. Its baseline is the work tree as it is, less those changes.

use super::Position;
use super::others::{changes_in, others_work};
use crate::basics::change::{Change, Entry};
use crate::basics::id::{ObjectId, TaskId};
use crate::basics::path::RepoPath;
use crate::basics::spelling;
use crate::decide::by_products::KnownByProducts;
use crate::lang::role;
use crate::project::Project;
use crate::stored::base::{self, Baseline, Blobs, Overlay};
use crate::stored::record::{Body, Handoff};
use crate::survey::comparison::{BaseSide, Comparison};
use crate::survey::facts::{Commits, Disk};
use crate::survey::offer::{Offer, Tracking};
use crate::survey::scope::{Reach, Scope};
use std::collections::{BTreeMap, BTreeSet};

/// A task that is about to get a baseline.
pub struct Adopter<'a> {
    pub task: &'a TaskId,
    pub scope: &'a Scope,
    pub offer: &'a Offer,
    /// Changes are measured from this commit, or else from HEAD.
    pub from: Option<&'a ObjectId>,
    /// The work that it did before, if that is known only from a record.
    pub earlier: Option<&'a Handoff>,
}

pub struct NewBaseline {
    pub baseline: Baseline,
    /// The files that had changed already, and now count as the task's.
    pub adopted: Vec<RepoPath>,
}

impl Adopter<'_> {
    /// The task adopts the changes inside its scope that no other task owns, and its own earlier work.
    ///
    /// The baseline has only what follows from that. It says nothing yet of commits, branches or ignore rules.
    pub fn adopt<C: Commits>(
        &self,
        tree: &mut Comparison<C, impl Disk>,
        project: &Project,
    ) -> Result<NewBaseline, C::Error> {
        let mut overlay = disk_without_by_products(tree, project)?;
        let unoffered = self.adopt_unowned_changes(tree, project, &mut overlay)?;
        let entangled = self.adopt_earlier_work(&mut tree.base_side, project, &mut overlay)?;

        let is_from_ref = self.from.is_some() || !entangled.is_empty();
        let mut baseline = Baseline { is_from_ref, unoffered, ..Baseline::default() };
        let mut adopted = vec![];
        for (path, entry) in overlay {
            if self.earlier.is_none() && entry != tree.on_disk(&path)? {
                adopted.push(path.clone());
            }
            if entry != tree.base_side.in_head(&path)? {
                baseline.overlay.insert(path, entry);
            }
        }
        Ok(NewBaseline { baseline, adopted })
    }

    /// Takes those changes out of `overlay`. Returns the files with uncommitted content that nobody offered.
    fn adopt_unowned_changes<C: Commits>(
        &self,
        tree: &mut Comparison<C, impl Disk>,
        project: &Project,
        overlay: &mut Overlay,
    ) -> Result<BTreeSet<RepoPath>, C::Error> {
        let unowned = unowned_changes(tree, project, self.task, self.from)?;
        let mut scope = self.scope.clone();
        scope.note_changed(unowned.keys());
        let mut unoffered = BTreeSet::new();
        for (path, change) in &unowned {
            let is_earlier_work =
                self.earlier.is_some_and(|work| work.changes.iter().any(|recorded| recorded.path == *path));
            let is_offered = is_earlier_work || is_offered(tree, self.offer, path)?;
            let base = match scope.reach(path) {
                Reach::Whole if is_offered || !self.offer.ships => change.before.clone(),
                Reach::Symbols(_) => without_own_edits(tree, &scope, path, change),
                Reach::Whole | Reach::Nothing => change.after.clone(),
            };
            let stays_in_base = base != change.before;
            let is_shared_anyway = project.is_part_of_a_plan(path) || role::is_shared_notes(path);
            if tree.disk_side.overlay.contains_key(path) && (stays_in_base || !is_offered) && !is_shared_anyway {
                unoffered.insert(path.clone());
            }
            if base != change.after {
                overlay.insert(path.clone(), base);
            }
        }
        Ok(unoffered)
    }

    /// Takes the task's earlier changes back out of `overlay`. Returns the files in which later work conflicts with
    /// them. What it did to the same lines is taken out along with them.
    fn adopt_earlier_work<C: Commits>(
        &self,
        base_side: &mut BaseSide<C>,
        project: &Project,
        overlay: &mut Overlay,
    ) -> Result<Vec<RepoPath>, C::Error> {
        let mut entangled = vec![];
        let Some(work) = self.earlier else { return Ok(entangled) };
        // All that differs from a ref is adopted already, so only work that the ref has is still to be undone.
        if let Some(from) = self.from
            && !self.has_work_in(base_side.commits, project, from)?
        {
            return Ok(entangled);
        }
        for recorded in &work.changes {
            let path = &recorded.path;
            let so_far = base_side.in_overlay(overlay, path)?;
            // Work that was never committed has just been adopted whole, and is undone already.
            if so_far == recorded.change.before {
                continue;
            }
            let mut blobs = base_side.commits.of_file(path);
            let undone = match base::apply(&recorded.change.reversed(), &so_far, &mut blobs) {
                Ok(undone) => undone,
                Err(_) if self.from.is_some() => so_far,
                Err(_) => {
                    entangled.push(path.clone());
                    let Change { before, after } = &recorded.change;
                    let later_work = Change { before: after.clone(), after: so_far };
                    base::apply_clear_parts(&later_work, before, &mut blobs).unwrap_or_else(|_| before.clone())
                }
            };
            overlay.insert(path.clone(), undone);
        }
        Ok(entangled)
    }

    /// Whether `commit` has a record of this task's work.
    fn has_work_in<C: Commits>(&self, commits: &mut C, project: &Project, commit: &ObjectId) -> Result<bool, C::Error> {
        for stored in project.ledger.about_task(self.task) {
            if stored.body().work().is_some() && commits.has_record(Some(commit), stored)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Notes where a task starts. Every other branch there is belongs to other work, and so does every commit so far.
pub fn note_start(
    baseline: &mut Baseline,
    head: Position,
    branches: BTreeMap<String, ObjectId>,
    remote_tips: Vec<ObjectId>,
) {
    baseline.commit = head.commit.cloned();
    baseline.branch = head.branch.map(str::to_owned);
    baseline.other_branches = branches.keys().filter(|name| head.branch != Some(name)).cloned().collect();
    baseline.tips = branches.into_values().chain(remote_tips).collect();
}

/// What differs from the commit `from`, or else from HEAD, and is no other task's work.
pub fn unowned_changes<C: Commits>(
    tree: &mut Comparison<C, impl Disk>,
    project: &Project,
    task: &TaskId,
    from: Option<&ObjectId>,
) -> Result<BTreeMap<RepoPath, Change>, C::Error> {
    let head = tree.base_side.head;
    let from = from.or(head);
    let mut changes = tree.base_side.commits.diff(from, head)?;
    let uncommitted = disk_without_by_products(tree, project)?;
    let commits = &mut *tree.base_side.commits;
    for (path, after) in uncommitted {
        if !tree.disk_side.overlooked.contains(&path) {
            let before = commits.entry(from, &path)?;
            changes.insert(path, Change { before, after });
        }
    }
    let owned = changes_in(others_work(project, task, commits, from, &changes), |stored, recorded| {
        let Some(change) = changes.get(&recorded.path) else { return false };
        match stored.body() {
            // The file has changed again since that task closed. Its part is still to be taken out, unless the
            // starting commit has its receipt, and so its work too.
            _ if stored.proven_work().is_some() && recorded.change.after != change.after => {
                matches!(commits.has_record(from, stored), Ok(false))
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
            base::advance(&change.before, &change.after, &theirs, &mut commits.of_file(path))
        };
    }
    changes.retain(|_, change| change.before != change.after);
    Ok(changes)
}

fn disk_without_by_products<C: Commits>(
    tree: &mut Comparison<C, impl Disk>,
    project: &Project,
) -> Result<Overlay, C::Error> {
    KnownByProducts::of(project).others_among(tree, tree.disk_side.overlay.keys())
}

/// A file that is committed, or gone, has nothing to give away, and so counts as offered.
fn is_offered<C: Commits>(
    tree: &mut Comparison<C, impl Disk>,
    offer: &Offer,
    path: &RepoPath,
) -> Result<bool, C::Error> {
    if !matches!(tree.disk_side.overlay.get(path), Some(Some(_))) {
        return Ok(true);
    }
    let tracking = match tree.base_side.in_head(path)? {
        Some(_) => Tracking::Committed,
        None if tree.disk_side.staged.contains(path) => Tracking::Added,
        None => Tracking::Untracked,
    };
    Ok(offer.covers(path, tracking))
}

/// A changed file with just those edits undone that are in the scope's symbols.
fn without_own_edits(
    tree: &mut Comparison<impl Commits, impl Disk>,
    scope: &Scope,
    path: &RepoPath,
    change: &Change,
) -> Option<Entry> {
    let after = change.after.as_ref()?;
    let Some((old_text, new_text)) = tree.texts(path, change) else { return change.after.clone() };
    let base_text = scope.without_own_edits(path, &old_text, &new_text);
    if base_text == old_text {
        return change.before.clone();
    }
    if base_text == new_text {
        return change.after.clone();
    }
    let mut blobs = tree.base_side.commits.of_file(path);
    let old_bytes = change.before.as_ref().and_then(|entry| blobs.read(&entry.id)).unwrap_or_default();
    Some(Entry { mode: after.mode, id: blobs.add(spelling::respell(&old_bytes, &base_text)) })
}

//! Which of a task's changed files can't be committed for it.

use super::Unshippable;
use super::comparison::Comparison;
use super::facts::{Commits, Disk};
use crate::basics::change::Change;
use crate::basics::path::RepoPath;
use crate::lang::role;
use crate::stored::base::Baseline;
use std::collections::BTreeMap;

/// With no task in focus nothing is shipped, so there are none.
pub fn among<C: Commits>(
    tree: &mut Comparison<C, impl Disk>,
    changes: &BTreeMap<RepoPath, Change>,
) -> Result<BTreeMap<RepoPath, Unshippable>, C::Error> {
    let mut reasons = BTreeMap::new();
    let Some(baseline) = tree.base_side.baseline else { return Ok(reasons) };
    for (path, change) in changes {
        if let Some(reason) = why_unshippable(tree, baseline, path, change)? {
            reasons.insert(path.clone(), reason);
        }
    }
    Ok(reasons)
}

fn why_unshippable<C: Commits>(
    tree: &mut Comparison<C, impl Disk>,
    baseline: &Baseline,
    path: &RepoPath,
    change: &Change,
) -> Result<Option<Unshippable>, C::Error> {
    if tree.disk_side.edited_submodules.contains(path) {
        return Ok(Some(Unshippable::EditedSubmodule));
    }
    if change.after.is_none() {
        return Ok(None);
    }
    if baseline.unoffered.contains(path) && tree.base_side.in_head(path)? == tree.base_side.in_starting_commit(path)? {
        return Ok(Some(Unshippable::EarlierContent));
    }
    if role::may_be_private(path) && !tree.is_tracked(path)? {
        return Ok(Some(Unshippable::MayBePrivate));
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::survey::sample::{SampleTree, edit, path, paths};

    fn reason(tree: &mut SampleTree, name: &str, change: Change) -> Option<Unshippable> {
        among(&mut tree.compare(), &[(path(name), change)].into()).unwrap().into_values().next()
    }

    #[test]
    fn content_that_nobody_offered_is_held_back_until_the_file_is_committed_or_deleted() {
        let mut tree = SampleTree::started(&[("a.rs", "1")]);
        tree.baseline().unoffered = paths(&["a.rs"]);
        assert_eq!(reason(&mut tree, "a.rs", edit("2", "3")), Some(Unshippable::EarlierContent));
        assert_eq!(reason(&mut tree, "a.rs", Change { after: None, ..edit("2", "3") }), None);
        tree.head = tree.git.commit("next", &["start"], &[("a.rs", "2")]);
        assert_eq!(reason(&mut tree, "a.rs", edit("2", "3")), None);
    }

    #[test]
    fn a_file_with_a_private_name_is_held_back_until_it_is_added() {
        let mut tree = SampleTree::started(&[]);
        assert_eq!(reason(&mut tree, ".env", edit("1", "2")), Some(Unshippable::MayBePrivate));
        tree.disk_side.staged = paths(&[".env"]);
        assert_eq!(reason(&mut tree, ".env", edit("1", "2")), None);
    }

    #[test]
    fn a_submodule_with_uncommitted_edits_is_held_back() {
        let mut tree = SampleTree::started(&[]);
        tree.disk_side.edited_submodules = paths(&["vendor"]);
        assert_eq!(reason(&mut tree, "vendor", edit("1", "2")), Some(Unshippable::EditedSubmodule));
    }
}

//! Takes a task's baseline: what the core has the task adopt, and what git and the disk say at that moment.

pub use ambit_core::decide::attribution::adoption::NewBaseline;

use super::{WorkTree, facts, ignore, overwrite, record};
use crate::disk::Stamp;
use crate::error::Result;
use crate::git::{Repo, records};
use ambit_core::basics::change::Change;
use ambit_core::basics::id::{ObjectId, TaskId};
use ambit_core::basics::path::RepoPath;
use ambit_core::decide::Beginning;
use ambit_core::decide::attribution::adoption::{self, Adopter};
use ambit_core::project::Project;
use ambit_core::stored::base::UntrackedIgnoreRules;
use ambit_core::stored::record::Handoff;
use std::collections::{BTreeMap, BTreeSet};
use std::thread;

/// The task adopts the changes inside its scope that no other task owns, and its own `earlier` work. Changes are
/// measured from the commit `from`, or else from HEAD.
pub fn take(
    repo: &Repo,
    project: &Project,
    beginning: &Beginning,
    from: Option<&ObjectId>,
    earlier: Option<&Handoff>,
) -> Result<NewBaseline> {
    let (tree, refs) = thread::scope(|scope| {
        let refs = scope.spawn(|| Result::Ok((repo.branches()?, repo.remote_tips()?, repo.reflog(1)?.pop())));
        (WorkTree::scan_against_head(repo, project), refs.join().expect("reading refs does not panic"))
    });
    let mut tree = tree?;
    let (branches, remote_tips, last_move) = refs?;
    let adopter = Adopter { task: &beginning.task, scope: &beginning.scope, offer: &beginning.offer, from, earlier };
    let NewBaseline { mut baseline, adopted } = adopter.adopt(&mut tree.compare(), project)?;
    record::keep_contents(&tree, &baseline.overlay)?;
    adoption::note_start(&mut baseline, facts::position(&tree.head), branches, remote_tips);
    baseline.permissions = overwrite::private_permissions(repo, baseline.overlay.keys());
    baseline.ignore_rules = untracked_ignore_rules(&mut tree)?;
    baseline.reflog_mark = last_move.map(|entry| entry.mark);
    baseline.suspects = suspects(repo)?;
    Ok(NewBaseline { baseline, adopted })
}

/// What differs from the commit `from`, or else from HEAD, and is no other task's work.
pub fn unowned_changes(
    tree: &mut WorkTree,
    project: &Project,
    task: &TaskId,
    from: Option<&ObjectId>,
) -> Result<BTreeMap<RepoPath, Change>> {
    adoption::unowned_changes(&mut tree.compare(), project, task, from)
}

/// The rules that the scan met and that no commit or overlay holds.
fn untracked_ignore_rules(tree: &mut WorkTree) -> Result<UntrackedIgnoreRules> {
    let mut rules = UntrackedIgnoreRules { excludes: tree.settings.excludes(), ..Default::default() };
    for folder in tree.ignore.folders_with_rules() {
        if tree.on_disk(&folder.join(ignore::GITIGNORE))?.is_none() {
            let text = ignore::gitignore_on_disk(&tree.repo, &folder);
            rules.folders.insert(folder, text);
        }
    }
    Ok(rules)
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

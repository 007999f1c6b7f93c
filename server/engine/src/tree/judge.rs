//! Has the core judge each change, and reads a file's text only where the verdict needs it.

use super::WorkTree;
use crate::disk;
use crate::error::Result;
use ambit_core::basics::change::Change;
use ambit_core::basics::path::RepoPath;
use ambit_core::lang::syntax::Source;
use ambit_core::survey::JudgedChange;
use ambit_core::survey::judging::{self, Tally};
use ambit_core::survey::moved_breaches;
use ambit_core::survey::scope::{Scope, Sides};
use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

pub fn each(
    tree: &mut WorkTree,
    scope: &Scope,
    changes: BTreeMap<RepoPath, Change>,
) -> Result<BTreeMap<RepoPath, Arc<JudgedChange>>> {
    let mut earlier = mem::take(&mut tree.memory.verdicts);
    let mut verdicts = BTreeMap::new();
    let mut tally = Tally::default();
    for (path, change) in changes {
        let reach = scope.reach(&path);
        let judged = if tally.needs_text(&path, &reach, &tree.memory.kb.rules) {
            let judged = match earlier.remove(&path) {
                Some(known) if judging::still_holds(&known, &change, &reach) => known,
                _ => Arc::new(with_text(tree, scope, &path, change)?),
            };
            tree.memory.verdicts.insert(path.clone(), judged.clone());
            judged
        } else {
            Arc::new(with_sides(tree, scope, &path, change, None)?)
        };
        tally.count(&judged.verdict);
        verdicts.insert(path, judged);
    }
    moved_breaches::forget_among(&mut verdicts);
    Ok(verdicts)
}

fn with_text(tree: &mut WorkTree, scope: &Scope, path: &RepoPath, change: Change) -> Result<JudgedChange> {
    let mut judged;
    if let Some((before, after)) = tree.texts(path, &change) {
        let before = Source::new(path, before);
        let after = Source::new(path, after);
        let sides = Sides { before: &before, after: &after, is_being_typed: false };
        judged = with_sides(tree, scope, path, change, Some(&sides))?;
    } else {
        judged = with_sides(tree, scope, path, change, None)?;
        judged.is_binary = disk::read_text(&tree.repo.file(path)).is_some_and(|text| text.contains('\0'));
    }
    judged.is_hidden = tree.compare().is_hidden(path)?;
    Ok(judged)
}

fn with_sides(
    tree: &mut WorkTree,
    scope: &Scope,
    path: &RepoPath,
    change: Change,
    sides: Option<&Sides>,
) -> Result<JudgedChange> {
    let drops_earlier_work = judging::drops_earlier_work(&mut tree.compare().base_side, path, &change)?;
    let judged = JudgedChange::of(scope, &tree.memory.kb.rules, path, change, sides);
    Ok(JudgedChange { is_binary: false, is_hidden: false, drops_earlier_work, ..judged })
}

//! Has the core judge each change, and reads a file's text only where the verdict needs it.

use super::WorkTree;
use crate::disk;
use crate::error::Result;
use ambit_core::basics::change::Change;
use ambit_core::basics::path::RepoPath;
use ambit_core::lang::syntax::{Grammar, Source};
use ambit_core::project::kb::Kb;
use ambit_core::survey::scope::{Reach, Scope, ScopeVerdict, Sides};
use ambit_core::survey::weakening::Effect;
use ambit_core::survey::{FILES_LISTED, JudgedChange};
use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

/// How many changes have been judged so far, by verdict.
#[derive(Default)]
struct Tally {
    inside: usize,
    outside: usize,
}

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
        let judged = if needs_text(&path, &reach, &tally, &tree.memory.kb) {
            let judged = match earlier.remove(&path) {
                Some(known) if still_holds(&known, &change, &reach) => known,
                _ => Arc::new(with_text(tree, scope, &path, change)?),
            };
            tree.memory.verdicts.insert(path.clone(), judged.clone());
            judged
        } else {
            Arc::new(with_sides(tree, scope, &path, change, None)?)
        };
        if judged.verdict == ScopeVerdict::Inside {
            tally.inside += 1;
        } else {
            tally.outside += 1;
        }
        verdicts.insert(path, judged);
    }
    Ok(verdicts)
}

/// Past the files that are listed one by one, a text is read only if a rule may object to it.
fn needs_text(path: &RepoPath, reach: &Reach, tally: &Tally, kb: &Kb) -> bool {
    match reach {
        Reach::Symbols(_) => true,
        Reach::Nothing => tally.outside < FILES_LISTED,
        Reach::Whole => {
            tally.inside < FILES_LISTED
                || Effect::needs_text(path)
                || (Grammar::of(path).is_some() && !kb.rules.is_empty())
        }
    }
}

/// A companion such as a lock file comes into the scope, or leaves it, when another file changes.
fn still_holds(known: &JudgedChange, change: &Change, reach: &Reach) -> bool {
    if known.change != *change {
        return false;
    }
    match reach {
        Reach::Symbols(_) => true,
        Reach::Whole => known.verdict == ScopeVerdict::Inside,
        Reach::Nothing => known.verdict != ScopeVerdict::Inside,
    }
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
    judged.is_hidden = tree.is_hidden(path)?;
    Ok(judged)
}

fn with_sides(
    tree: &mut WorkTree,
    scope: &Scope,
    path: &RepoPath,
    change: Change,
    sides: Option<&Sides>,
) -> Result<JudgedChange> {
    let drops_earlier_work = match &tree.baseline {
        Some(baseline) if baseline.overlay.contains_key(path) => {
            tree.objects.entry(baseline.commit.as_ref(), path)? == change.after
        }
        _ => false,
    };
    let judged = JudgedChange::of(scope, &tree.memory.kb.rules, path, change, sides);
    Ok(JudgedChange { is_binary: false, is_hidden: false, drops_earlier_work, ..judged })
}

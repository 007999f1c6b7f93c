//! A breach in code that a task only moved or renamed is not the task's doing.

use super::breach::Breach;
use super::{JudgedChange, Survey};
use crate::authored::rule::Rule;
use crate::authored::rule_pattern::Hit;
use crate::basics::id::Digest;
use crate::basics::path::RepoPath;
use crate::basics::text::squeeze;
use crate::lang::syntax::Source;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// What a breach is known by in another place. Both digests cover its rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// A digest of the code round the breach, which a rename leaves alone.
    code: Digest,
    /// A digest of the breach and the name of its function, which an edit beside it leaves alone.
    place: Option<Digest>,
}

impl Origin {
    pub(super) fn of(rule: &Rule, hit: &Hit, source: &Source) -> Self {
        let first = hit.lines.first;
        let Some(symbol) = source.symbol_at(first).filter(|symbol| !symbol.is_container) else {
            let lines = source.text().lines().skip(first as usize - 1).take((hit.lines.last - first) as usize + 1);
            return Self { code: Digest::of(&(&rule.id, lines.map(squeeze).collect::<Vec<_>>())), place: None };
        };
        let head = if symbol.line == first { "" } else { &hit.head };
        Self {
            code: Digest::of(&(&rule.id, head, source.digest_without_name(symbol))),
            place: Some(Digest::of(&(&rule.id, head, symbol.path.last()))),
        }
    }

    fn is_same(&self, other: &Self) -> bool {
        self.code == other.code || (self.place.is_some() && self.place == other.place)
    }
}

/// Takes each breach that came from another changed file out of the file that has it now.
pub fn forget_among(changes: &mut BTreeMap<RepoPath, Arc<JudgedChange>>) {
    let mut removed: Vec<Origin> = changes.values().flat_map(|changed| changed.removed_breaches.clone()).collect();
    for changed in changes.values_mut() {
        if !removed.is_empty() && !changed.breaches.is_empty() {
            forget(&mut Arc::make_mut(changed).breaches, &mut removed);
        }
    }
}

/// The breaches of an editor's buffer, apart from those that came from another changed file.
pub fn not_moved_in(survey: &Survey, path: &RepoPath, changed: &JudgedChange) -> Vec<Breach> {
    let others = survey.changes.iter().filter(|(other, _)| *other != path);
    let mut breaches = changed.breaches.clone();
    forget(&mut breaches, &mut others.flat_map(|(_, other)| other.removed_breaches.clone()).collect());
    breaches
}

/// Each removed breach stands for one new one, so a copy is still new.
pub(super) fn forget(breaches: &mut Vec<Breach>, removed: &mut Vec<Origin>) {
    breaches.retain(|breach| {
        let Some(at) = removed.iter().position(|origin| origin.is_same(&breach.origin)) else { return true };
        removed.swap_remove(at);
        false
    });
}

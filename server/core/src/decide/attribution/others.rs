//! The changes that other tasks have recorded.

use crate::basics::change::{Change, RecordedChange};
use crate::basics::id::{ObjectId, TaskId};
use crate::basics::path::RepoPath;
use crate::project::Project;
use crate::stored::ledger::sort_oldest_first;
use crate::stored::record::StoredRecord;
use crate::stored::shelf::{Card, Clue, Clues};
use crate::survey::facts::Commits;
use std::collections::BTreeMap;

/// The record of work of each other task that may have a part in `changes`, oldest first. A finished task has none if
/// the commit `since` has that record, unless it left a file just as that is now.
pub fn others_work<'a>(
    project: &'a Project,
    task: &TaskId,
    commits: &mut impl Commits,
    since: Option<&ObjectId>,
    changes: &BTreeMap<RepoPath, Change>,
) -> Vec<&'a StoredRecord> {
    let changed: Clues = changes.keys().map(Clue::Changed).collect();
    let left: Clues = changes.iter().map(|(path, change)| Clue::Left(path, &change.after)).collect();
    let may_have_a_part = |card: &Card| {
        if card.has_any(&left) {
            return true;
        }
        card.has_any(&changed) && !matches!(commits.entry(since, card.record_of_work()), Ok(Some(_)))
    };
    let ledger = &project.ledger;
    let others = ledger.tasks(may_have_a_part).filter(|other| *other != task);
    let standing = others.flat_map(|other| ledger.standing(other));
    let mut records: Vec<&StoredRecord> = standing.map(|stored| ledger.record_of_work(stored)).collect();
    sort_oldest_first(&mut records);
    records
}

/// The changes in these records that `counts` admits, by path.
pub fn changes_in(
    records: Vec<&StoredRecord>,
    mut counts: impl FnMut(&StoredRecord, &RecordedChange) -> bool,
) -> BTreeMap<&RepoPath, Vec<&Change>> {
    let mut changes: BTreeMap<&RepoPath, Vec<&Change>> = BTreeMap::new();
    for stored in records {
        let Some(work) = stored.body().work() else { continue };
        for recorded in &work.changes {
            if counts(stored, recorded) {
                changes.entry(&recorded.path).or_default().push(&recorded.change);
            }
        }
    }
    changes
}

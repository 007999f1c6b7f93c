//! Puts changes in the form that the ledger keeps, and stores their contents for later merges and reverts.

use super::WorkTree;
use crate::disk::{self, MAX_COMPARED_BYTES};
use crate::error::Result;
use ambit_core::basics::change::{Change, ChangedLines, Entry, RecordedChange};
use ambit_core::basics::id::Digest;
use ambit_core::basics::path::RepoPath;
use ambit_core::survey::Survey;
use std::mem;

/// All of a survey's changes. It stores nothing.
pub fn all(tree: &mut WorkTree, survey: &Survey) -> Vec<RecordedChange> {
    each(tree, survey.changes.iter().map(|(path, judged)| (path, &judged.change)))
}

/// All of a survey's changes, with both sides of each stored.
pub fn keep_all(tree: &mut WorkTree, survey: &Survey) -> Result<Vec<RecordedChange>> {
    let changes = all(tree, survey);
    keep_both_sides(tree, &changes)?;
    Ok(changes)
}

/// A survey's changes at `sorted_paths`, with both sides of each stored.
pub fn keep_some(tree: &mut WorkTree, survey: &Survey, sorted_paths: &[RepoPath]) -> Result<Vec<RecordedChange>> {
    let chosen = survey.changes.iter().filter(|(path, _)| sorted_paths.binary_search(path).is_ok());
    let changes = each(tree, chosen.map(|(path, judged)| (path, &judged.change)));
    keep_both_sides(tree, &changes)?;
    Ok(changes)
}

pub(super) fn each<'a>(
    tree: &mut WorkTree,
    changes: impl Iterator<Item = (&'a RepoPath, &'a Change)>,
) -> Vec<RecordedChange> {
    let mut earlier = mem::take(&mut tree.memory.lines);
    let mut recorded = vec![];
    for (path, change) in changes {
        let lines = match earlier.remove(path) {
            Some((known, lines)) if known == *change => lines,
            _ => lines_of(tree, path, change),
        };
        tree.memory.lines.insert(path.clone(), (change.clone(), lines.clone()));
        recorded.push(RecordedChange { path: path.clone(), change: change.clone(), lines });
    }
    recorded
}

/// A task with a manual criterion needs these at every look, so they are kept with a survey's other answers.
fn lines_of(tree: &mut WorkTree, path: &RepoPath, change: &Change) -> Option<ChangedLines> {
    let after = tree.compare().text_after(path, change)?;
    let question = Digest::of(&("lines", path, change, Digest::of_bytes(after.as_bytes())));
    if let Some(lines) = tree.recall_answer(&question) {
        return Some(lines);
    }
    let lines = ChangedLines::between(&tree.compare().text_before(path, change)?, &after);
    if let Some(answers) = &mut tree.memory.answers {
        answers.put(question, &lines);
    }
    Some(lines)
}

/// Stores the given contents privately, where they are not committed.
pub(super) fn keep_contents<'a>(
    tree: &WorkTree,
    entries: impl IntoIterator<Item = (&'a RepoPath, &'a Option<Entry>)>,
) -> Result<()> {
    let mut files = vec![];
    let mut ids = vec![];
    for (path, entry) in entries {
        let Some(entry) = entry else { continue };
        if can_be_kept_from_disk(tree, path, entry) {
            files.push(path);
        }
        ids.push(&entry.id);
    }
    tree.objects.keep_files_as_added(&files)?;
    tree.objects.keep_made(ids)
}

fn keep_both_sides(tree: &WorkTree, changes: &[RecordedChange]) -> Result<()> {
    let sides =
        changes.iter().flat_map(|RecordedChange { path, change, .. }| [(path, &change.before), (path, &change.after)]);
    keep_contents(tree, sides)
}

fn can_be_kept_from_disk(tree: &WorkTree, path: &RepoPath, entry: &Entry) -> bool {
    if tree.disk_side.overlay.get(path).and_then(Option::as_ref) != Some(entry) {
        return false;
    }
    let file = tree.repo.file(path);
    let is_small = file.symlink_metadata().is_ok_and(|meta| meta.is_file() && meta.len() <= MAX_COMPARED_BYTES);
    is_small && disk::is_readable(&file)
}

//! Puts finished tasks on the shelf, and takes off those of which a card no longer tells all.

use super::Project;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::stored::record::{StoredRecord, Unreadable};
use crate::stored::shelf::{Card, Ending, Papers, Shelf};
use std::collections::HashSet;
use std::sync::Arc;

impl Project {
    /// The project must have its journal and its other records by now, since either may have more to say of a task.
    pub fn set_shelf(&mut self, shelf: Shelf) {
        let ledger = Arc::make_mut(&mut self.ledger);
        ledger.shelf = shelf;
        let merged = ledger.shelf.cards().filter(|card| matches!(card.ending, Ending::Merged(_)));
        ledger.merged.extend(merged.map(|card| card.standing.clone()));

        let recorded_elsewhere = self.ledger.unshelved_tasks().chain(self.journal.work.keys());
        let in_use = recorded_elsewhere.filter(|task| self.card(task).is_some()).cloned().collect::<HashSet<TaskId>>();
        self.unshelve(|card| in_use.contains(&card.task));
    }

    pub fn card(&self, task: &TaskId) -> Option<&Card> {
        self.ledger.shelf.card(task)
    }

    pub fn unshelve(&mut self, is_wanted: impl Fn(&Card) -> bool) {
        if !self.ledger.shelf.cards().any(&is_wanted) {
            return;
        }
        for (task, papers) in Arc::make_mut(&mut self.ledger).shelf.take(is_wanted) {
            self.add_task(task, papers);
        }
    }

    /// Says which of the attempts that were handed in are done, going by whether the record at a path was merged.
    pub fn mark_merged(&mut self, is_merged: impl Fn(&RepoPath) -> bool) {
        self.unshelve(|card| matches!(&card.ending, Ending::Merged(path) if !is_merged(path)));
        let ledger = Arc::make_mut(&mut self.ledger);
        for stored in ledger.unanswered().into_iter().cloned().collect::<Vec<_>>() {
            if is_merged(&stored.path()) {
                ledger.merged.insert(stored.id);
            } else {
                ledger.merged.remove(&stored.id);
            }
        }
    }

    /// Whether [`Self::mark_merged`] has anything to decide.
    pub fn has_handed_in_attempts(&self) -> bool {
        !self.ledger.merged.is_empty() || !self.ledger.unanswered().is_empty()
    }

    /// Reads a record in place of the file at `path`.
    pub fn overlay_record(&mut self, path: &RepoPath, read: &Result<StoredRecord, Unreadable>) {
        let task = read.as_ref().ok().and_then(|stored| stored.body().task());
        self.unshelve(|card| Some(&card.task) == task);
        let ledger = Arc::make_mut(&mut self.ledger);
        ledger.problems.retain(|problem| problem.path.as_ref() != Some(path));
        ledger.add_file(path, read);
    }

    pub(crate) fn add_task(&mut self, task: TaskId, papers: Papers) {
        if let Some(file) = papers.file {
            Arc::make_mut(&mut self.unshelved_files).insert(task, file);
        }
        for stored in papers.records {
            Arc::make_mut(&mut self.ledger).add(stored);
        }
    }
}

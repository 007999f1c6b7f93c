//! As much of a project as it takes to judge an edit.

use crate::authored::config::{Config, ConfigFile};
use crate::authored::task_file::TaskFile;
use crate::basics::id::TaskId;
use crate::project::{Focus, Project};
use crate::stored::journal::Journal;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The config, and the contract of the task in focus. It may lack the ledger, the features, the rules and every other
/// task, so it says nothing about them.
pub struct FocusTerms {
    partial: Project,
}

impl FocusTerms {
    /// The terms that the journal has locked. If the files say otherwise, a newer approval may be in the ledger, and
    /// only the whole project can tell.
    pub fn from_journal(
        journal: Journal,
        config_file: ConfigFile,
        read_task: impl FnOnce(&TaskId) -> TaskFile,
    ) -> Option<Self> {
        let mut task_files = BTreeMap::new();
        if let Some(task) = &journal.focus {
            task_files.insert(task.clone(), Arc::new(read_task(task)));
        }
        let partial = Project {
            config_file: Arc::new(config_file),
            unshelved_files: Arc::new(task_files),
            journal: Arc::new(journal),
            ..Project::default()
        };
        if !partial.approved_config()?.matches_file {
            return None;
        }
        if let Some(task) = &partial.journal.focus
            && !partial.approved_contract(task)?.matches_file
        {
            return None;
        }
        Some(Self { partial })
    }

    pub fn from_project(project: Project) -> Self {
        Self { partial: project }
    }

    /// A project to open and survey the work tree with, to learn whether a path counts and is in scope. Any other
    /// answer that it gives may be wrong.
    pub fn partial_project_for_scope(&self) -> &Project {
        &self.partial
    }

    pub(super) fn focus(&self) -> Option<Focus<'_>> {
        self.partial.focus()
    }

    pub(super) fn config(&self) -> Option<&Config> {
        self.partial.config()
    }

    pub(super) fn config_file(&self) -> &ConfigFile {
        &self.partial.config_file
    }
}

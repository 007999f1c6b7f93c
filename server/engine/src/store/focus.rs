//! Reads only what binds the task in focus, which takes the same time however many tasks there are.

use super::loader::{read_config, read_task};
use super::{Store, journal, stand_in};
use crate::error::Result;
use ambit_core::project::Project;
use std::sync::Arc;

/// The focus's part of the project, as the journal has it. If the files have moved on, all is read.
pub fn load_focus(store: &Store) -> Result<Project> {
    let repo = store.repo();
    if stand_in::has_to_catch_up(repo) {
        return store.load();
    }
    let journal = journal::read(repo)?;
    let task_files = journal.focus.iter().map(|task| (task.clone(), Arc::new(read_task(repo, &task.file())))).collect();
    let project = Project {
        config_file: Arc::new(read_config(repo)),
        task_files: Arc::new(task_files),
        journal: Arc::new(journal),
        ..Project::default()
    };
    let is_current = project.approved_config().is_some_and(|it| it.matches_file)
        && project.journal.focus.iter().all(|task| project.approved_contract(task).is_some_and(|it| it.matches_file));
    if is_current { Ok(project) } else { store.load() }
}

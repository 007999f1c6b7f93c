//! All that is stored about a repository's tasks, and the states that follow from it.
//!
//! [`Project`] holds the data. Each module here adds the queries about one subject.

pub mod approval;
mod attempts;
pub mod branches;
mod documents;
pub mod drift;
pub mod feature;
pub mod findings;
mod focus;
pub mod kb;
mod listing;
pub mod lists;
mod moved_specs;
pub mod open_items;
mod openspec_paths;
mod own_terms;
pub mod panel;
pub(crate) mod plan;
mod prompt;
mod requests;
pub mod requirement;
mod shelf;
pub mod source;
pub mod source_edits;
mod state;
mod tasks;
mod whereabouts;

pub use focus::Focus;
pub use listing::{Listing, TaskSummary};
pub use moved_specs::SpecSearch;
pub use state::State;

use crate::authored::config::ConfigFile;
use crate::authored::document::Document;
use crate::authored::feature_config::FeatureConfigFile;
use crate::authored::task_file::TaskFile;
use crate::authored::task_list::TaskList;
use crate::basics::id::{FeatureId, TaskId};
use crate::basics::list_path::is_task_list;
use crate::basics::path::{CONFIG, RepoPath};
use crate::basics::text::MAX_WRITTEN_BYTES;
use crate::problem::Problem;
use crate::stored::journal::Journal;
use crate::stored::ledger::Ledger;
use kb::Kb;
use lists::Lists;
use std::collections::BTreeMap;
use std::sync::Arc;

/// What people have written for Ambit and what Ambit has recorded. A clone shares all of it, and so is cheap.
#[derive(Clone, Debug, Default)]
pub struct Project {
    pub config_file: Arc<ConfigFile>,
    /// The files of the tasks that are not on the shelf. That takes in each one that is not finished.
    pub unshelved_files: Arc<BTreeMap<TaskId, Arc<TaskFile>>>,
    pub feature_configs: Arc<BTreeMap<FeatureId, FeatureConfigFile>>,
    /// The Markdown files that features and requirements are in, even those that are missing.
    pub documents: Arc<BTreeMap<RepoPath, Arc<Document>>>,
    pub lists: Lists,
    pub kb: Arc<Kb>,
    /// What is wrong with files that are meant for Ambit, and are none of those above.
    pub unread: Arc<Vec<Problem>>,
    pub ledger: Arc<Ledger>,
    pub journal: Arc<Journal>,
}

impl Project {
    /// Whether a change to this file can change the project.
    pub fn reads(&self, path: &RepoPath) -> bool {
        path.is_ambit_file() || self.documents.contains_key(path) || is_task_list(path)
    }

    /// Reads an editor's unsaved text in place of the file, and returns whether it did.
    /// It does not when no rule reads that file, or when the text is too long.
    pub fn overlay(&mut self, path: &RepoPath, text: &str) -> bool {
        if text.len() as u64 > MAX_WRITTEN_BYTES {
            return false;
        }
        if let Some(task) = TaskId::of_file(path) {
            let file = TaskFile::parse(&task, text);
            self.unshelve(|card| card.task == task);
            Arc::make_mut(&mut self.unshelved_files).insert(task, Arc::new(file));
        } else if path.as_str() == CONFIG {
            self.config_file = Arc::new(ConfigFile::parse(text));
        } else if let Some(list) = TaskList::parse(path, text) {
            self.lists.overlay(Arc::new(list));
        } else if self.documents.contains_key(path) {
            Arc::make_mut(&mut self.documents).insert(path.clone(), Arc::new(Document::parse(text)));
        } else if let Some(feature) = FeatureId::of_path(path)
            && feature.config_file() == *path
        {
            let file = FeatureConfigFile::parse(&feature, text);
            Arc::make_mut(&mut self.feature_configs).insert(feature, file);
        } else {
            return false;
        }
        true
    }
}

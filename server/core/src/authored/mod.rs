//! The files that people write, and their readers.

pub mod agent;
pub mod artefact;
pub mod config;
pub mod document;
pub mod feature_config;
pub mod layout;
pub mod rule;
pub mod rule_pattern;
pub mod scope_pattern;
pub mod task_file;
pub mod task_list;
pub mod yaml;

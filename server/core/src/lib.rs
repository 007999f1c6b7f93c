//! The rules of Ambit. Nothing here reads a file, starts a process, looks at a clock or knows the
//! Language Server Protocol: facts come in as values, and verdicts go out as values.

pub mod action;
pub mod actor;
pub mod approval;
pub mod base;
pub mod buffer;
pub mod change;
pub mod config;
pub mod contract;
pub mod decide;
pub mod diff;
pub mod evidence;
pub mod history;
pub mod id;
pub mod journal;
pub mod language;
pub mod ledger;
pub mod lens;
pub mod litter;
pub mod path;
pub mod problem;
pub mod project;
pub mod record;
pub mod red;
pub mod replay;
pub mod report;
pub mod review;
pub mod role;
pub mod scope;
pub mod status;
pub mod survey;
pub mod syntax;
pub mod task_file;
pub mod text;
pub mod timeline;
pub mod weakening;
mod yaml;

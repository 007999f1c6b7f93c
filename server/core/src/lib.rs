//! The rules of Ambit. Nothing here reads a file, starts a process, looks at a clock or knows the
//! Language Server Protocol: facts come in as values, and verdicts go out as values.

pub mod agent;
pub mod authored;
pub mod basics;
pub mod builds;
pub mod decide;
pub mod lang;
pub mod probe;
pub mod problem;
pub mod project;
pub mod proof;
pub mod pull_request;
pub mod review;
pub mod runner;
pub mod runtime;
pub mod status;
pub mod stored;
pub mod suite;
pub mod survey;
pub mod verdict;
pub mod view;

//! Compares a project's suites with and without a task's change.

pub mod affected;

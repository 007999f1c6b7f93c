//! A task's Markdown file. Broken input gives a value and a list of problems.

mod criteria;
#[cfg(test)]
mod tests;
mod write;

pub use write::{render, render_described, with_file_added, with_test_as_proof};

use super::layout::Layout;
use super::scope_pattern::read_pattern;
use super::yaml::Reader;
use crate::basics::contract::{Contract, Proof};
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::problem::{Code, Problem};
use std::collections::BTreeMap;

const KEYS: &[&str] = &["files", "blocked_by", "requirements", "agent", "title", "status"];
const DONE_WORDS: &[&str] = &["done", "complete", "completed", "closed", "finished", "implemented", "resolved"];

/// A task as its file now has it, which may not be the contract in force.
#[derive(Clone, Debug, PartialEq)]
pub struct TaskFile {
    pub title: String,
    /// The free text between the title and the criteria.
    pub description: String,
    /// The agent of the config that is to implement it.
    pub agent: Option<String>,
    /// As much as could be read.
    pub contract: Contract,
    pub places: Places,
    pub problems: Vec<Problem>,
}

/// The lines on which the parts of a task are written.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Places {
    pub title: u32,
    pub files: Option<u32>,
    pub dependencies: BTreeMap<TaskId, u32>,
    pub criteria: BTreeMap<String, u32>,
    /// What each line names, in order.
    pub mentions: Vec<(u32, Mention)>,
    /// Criteria whose box is ticked.
    pub ticked: Vec<String>,
    /// A `status` that says that the task is done.
    pub done_claim: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Mention {
    Files(String),
    Task(TaskId),
    Requirement(String),
    /// With the id of its criterion.
    Proof(String, Proof),
}

impl TaskFile {
    /// `text` has `\n` line ends, as [`crate::basics::text::decode`] gives it.
    pub fn parse(id: &TaskId, text: &str) -> Self {
        let path = id.file();
        let mut reader = Reader { path: &path, problems: vec![] };
        let mut task = Self::empty(id);
        let layout = Layout::of(text, &mut reader);
        let root = reader.parse(layout.front_matter, layout.lines_above_front_matter);
        for field in root.map(|root| reader.fields(root, "a task", KEYS)).unwrap_or_default() {
            for (line, value) in reader.texts(&field) {
                match field.key.as_str() {
                    "files" => {
                        let pattern = read_pattern(&mut reader, line, &value);
                        task.places.mentions.extend(pattern.clone().map(|pattern| (line, Mention::Files(pattern))));
                        task.contract.files.extend(pattern);
                    }
                    "blocked_by" => {
                        task.places.mentions.push((line, Mention::Task(TaskId::new(&value))));
                        task.places.dependencies.insert(TaskId::new(&value), line);
                    }
                    "requirements" => {
                        task.places.mentions.push((line, Mention::Requirement(value.clone())));
                        task.contract.requirements.insert(value);
                    }
                    "agent" => task.agent = Some(value),
                    "title" => (task.title, task.places.title) = (value, line),
                    _ => task.places.done_claim = DONE_WORDS.contains(&&*value.to_lowercase()).then_some(line),
                }
            }
            if field.key == "files" {
                task.places.files = Some(field.line);
            }
        }
        task.contract.blocked_by = task.places.dependencies.keys().cloned().collect();
        if let Some((line, title)) = layout.title() {
            (task.title, task.places.title) = (title, line);
        }
        let prose =
            layout.body.iter().filter(|line| line.number > task.places.title).take_while(|line| !line.opens_criteria());
        task.description = prose.map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n").trim().to_owned();
        task.contract.criteria = criteria::read(&layout, &mut task.places, &mut reader);
        task.problems = reader.problems;
        task
    }

    pub fn unreadable(id: &TaskId, problem: Problem) -> Self {
        Self { problems: vec![problem], ..Self::empty(id) }
    }

    fn empty(id: &TaskId) -> Self {
        let places = Places { title: 1, ..Places::default() };
        Self {
            title: id.to_string(),
            description: String::new(),
            agent: None,
            contract: Contract::default(),
            places,
            problems: vec![],
        }
    }

    /// The contract, when the file has no error.
    pub fn valid_contract(&self) -> Option<&Contract> {
        (!self.problems.iter().any(Problem::is_error)).then_some(&self.contract)
    }

    /// What keeps this file from being approved: its errors, or else the parts that it lacks.
    pub fn obstacles(&self, path: &RepoPath) -> Vec<Problem> {
        if self.valid_contract().is_none() {
            return self.problems.iter().filter(|problem| problem.is_error()).cloned().collect();
        }
        let mut lacks = vec![];
        if self.contract.files.is_empty() {
            lacks.push(
                Problem::new(Code::IncompleteTask, "This task declares no files.")
                    .at(path, self.places.files.unwrap_or(1))
                    .hint("List the paths, folders or globs that it may change under `files:`, between the `---` lines at the top."),
            );
        }
        if self.contract.criteria.is_empty() {
            lacks.push(
                Problem::new(Code::IncompleteTask, "This task has no acceptance criteria.")
                    .at(path, self.places.title)
                    .hint(
                        "Under `## Acceptance criteria`, add `- AC1: WHAT HOLDS`, and below it `  - test: FILE::NAME`.",
                    ),
            );
        }
        lacks
    }
}

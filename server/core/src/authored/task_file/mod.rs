//! A task's Markdown file. Broken input gives a value and a list of problems.

mod criteria;
mod edit;
mod item;
mod proof;
#[cfg(test)]
mod tests;
mod write;

pub use edit::{with_file_added, with_test_as_proof};
pub use write::{render, render_described};

use super::layout::Layout;
use super::scope_pattern::read_pattern;
use super::yaml::{Field, Reader};
use crate::basics::contract::{Contract, Proof};
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::problem::{Code, Problem};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const KEYS: &[&str] = &["files", "blocked_by", "requirements", "source", "source_text", "agent", "title", "status"];
const DONE_WORDS: &[&str] = &["done", "complete", "completed", "closed", "finished", "implemented", "resolved"];

/// A task as its file now has it, which may not be the contract in force.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskFile {
    pub title: String,
    /// The free text between the title and the criteria.
    pub description: String,
    /// The agent of the config that is to implement it.
    pub agent: Option<String>,
    /// This holds as much as could be read.
    pub contract: Contract,
    pub places: Places,
    /// Only a file that has none may be stored as it was parsed.
    #[serde(skip)]
    pub problems: Vec<Problem>,
}

/// The lines on which the parts of a task are written.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Places {
    pub title: u32,
    pub files: Option<u32>,
    pub source: Option<u32>,
    pub dependencies: BTreeMap<TaskId, u32>,
    pub criteria: BTreeMap<String, u32>,
    /// What each line names, in order.
    pub mentions: Vec<(u32, Mention)>,
    /// Criteria whose box is ticked.
    pub ticked: Vec<String>,
    /// A `status` that says that the task is done.
    pub done_claim: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mention {
    Files(String),
    Task(TaskId),
    Requirement(String),
    /// A proof, after the id of its criterion.
    Proof(String, Proof),
}

impl TaskFile {
    /// `text` has `\n` line ends, as [`crate::basics::text::decode`] gives it.
    pub fn parse(id: &TaskId, text: &str) -> Self {
        let path = id.file();
        let mut reader = Reader::new(&path);
        let mut task = Self::empty(id);
        let layout = Layout::of(text, &mut reader);
        for field in reader.parse_fields(layout.front_matter, layout.lines_above_front_matter, "a task", KEYS) {
            task.read_field(&field, &mut reader);
        }
        task.contract.source.take_if(|source| source.address.is_empty());
        task.contract.blocked_by = task.places.dependencies.keys().cloned().collect();
        if let Some((line, title)) = layout.title() {
            task.set_title(line, title);
        }
        task.description = description(&layout, task.places.title);
        task.contract.criteria = criteria::read(&layout, &mut task.places, &mut reader);
        task.problems = reader.problems;
        task
    }

    pub fn unreadable(id: &TaskId, problem: Problem) -> Self {
        Self { problems: vec![problem], ..Self::empty(id) }
    }

    /// The contract, when the file has no error.
    pub fn valid_contract(&self) -> Option<&Contract> {
        if self.problems.iter().any(Problem::is_error) { None } else { Some(&self.contract) }
    }

    /// What keeps this file from being approved: its errors, or else the parts that it lacks.
    pub fn obstacles(&self, path: &RepoPath) -> Vec<Problem> {
        if self.valid_contract().is_none() {
            return self.problems.iter().filter(|problem| problem.is_error()).cloned().collect();
        }
        let mut obstacles = vec![];
        if self.contract.files.is_empty() {
            let problem = Problem::new(Code::IncompleteTask, "This task declares no files.");
            let hint = "List the paths, folders or globs that it may change under `files:`, \
                        between the `---` lines at the top.";
            obstacles.push(problem.at(path, self.places.files.unwrap_or(1)).hint(hint));
        }
        if self.contract.criteria.is_empty() {
            let problem = Problem::new(Code::IncompleteTask, "This task has no acceptance criteria.");
            let hint = "Under `## Acceptance criteria`, add `- AC1: WHAT HOLDS`, and below it `  - test: FILE::NAME`.";
            obstacles.push(problem.at(path, self.places.title).hint(hint));
        }
        obstacles
    }

    fn empty(id: &TaskId) -> Self {
        Self {
            title: id.to_string(),
            description: String::new(),
            agent: None,
            contract: Contract::default(),
            places: Places { title: 1, ..Places::default() },
            problems: vec![],
        }
    }

    fn read_field(&mut self, field: &Field, reader: &mut Reader) {
        if field.key == "files" {
            self.places.files = Some(field.line);
        }
        for (line, value) in reader.texts(field) {
            match field.key.as_str() {
                "files" => {
                    if let Some(pattern) = read_pattern(reader, line, &value) {
                        self.places.mentions.push((line, Mention::Files(pattern.clone())));
                        self.contract.files.insert(pattern);
                    }
                }
                "blocked_by" => {
                    let dependency = TaskId::new(&value);
                    self.places.mentions.push((line, Mention::Task(dependency.clone())));
                    self.places.dependencies.insert(dependency, line);
                }
                "requirements" => {
                    self.places.mentions.push((line, Mention::Requirement(value.clone())));
                    self.contract.requirements.insert(value);
                }
                "source" => {
                    self.places.source = Some(line);
                    self.contract.source.get_or_insert_default().address = value;
                }
                "source_text" => self.contract.source.get_or_insert_default().text = Some(value),
                "agent" => self.agent = Some(value),
                "title" => self.set_title(line, value),
                "status" => {
                    let says_done = DONE_WORDS.contains(&value.to_lowercase().as_str());
                    self.places.done_claim = if says_done { Some(line) } else { None };
                }
                _ => {}
            }
        }
    }

    fn set_title(&mut self, line: u32, title: String) {
        self.title = title;
        self.places.title = line;
    }
}

fn description(layout: &Layout, title_line: u32) -> String {
    let after_title = layout.body.iter().filter(|line| line.number > title_line);
    let lines: Vec<&str> =
        after_title.take_while(|line| !line.opens_criteria()).map(|line| line.text.as_str()).collect();
    lines.join("\n").trim().to_owned()
}

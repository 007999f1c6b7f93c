//! A task's Markdown file. Broken input gives a value and a list of problems.

mod check;
mod criteria;
mod edit;
#[cfg(test)]
mod form_tests;
mod front_matter;
mod inline;
mod item;
mod lists;
mod outline;
mod plain_terms;
mod proof;
mod report;
mod sections;
#[cfg(test)]
mod tests;
mod topic;
mod write;
#[cfg(test)]
mod write_tests;

pub use edit::{with_file_added, with_test_as_proof};
pub use topic::Topic;
pub use write::{render, render_described};

use super::layout::{Kind, Layout, Line};
use super::scope_pattern::{Patterns, read_pattern};
use super::yaml::{Field, Reader};
use crate::basics::contract::{Contract, Proof};
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::problem::{Code, Problem};
use front_matter::FrontMatter;
use outline::{Form, Node, outline};
use plain_terms::PlainTerms;
use report::Report;
use sections::{Section, Sections};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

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
    /// Only a task that has records needs these, and its file is never stored as it was parsed.
    #[serde(skip)]
    pub plain_terms: PlainTerms,
}

/// The lines on which the parts of a task are written.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Places {
    pub title: u32,
    pub files: Option<u32>,
    pub source: Option<u32>,
    pub dependencies: BTreeMap<TaskId, u32>,
    /// The heading or the label that opens the first criteria.
    pub criteria_heading: Option<u32>,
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
        let mut report = Report::new(Reader::new(&path), text);
        let mut task = Self::empty(id);
        let layout = Layout::of(text, &mut report.reader);
        let front = FrontMatter::read(&layout, &mut report);
        for field in &front.fields {
            task.read_field(field, &mut report.reader);
        }
        task.contract.source.take_if(|source| source.address.is_empty());
        task.plain_terms = PlainTerms::new(task.contract.clone(), &layout.body);
        for field in &front.renamed {
            task.read_field(field, &mut report.reader);
        }
        task.read_body(&layout.body, front.criteria, &mut report);
        task.places.mentions.sort_by_key(|(line, _)| *line);
        task.problems = report.reader.problems;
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
            plain_terms: PlainTerms::default(),
        }
    }

    fn read_body(&mut self, body: &[Line], criteria_in_front_matter: Vec<Node>, report: &mut Report) {
        let nodes = outline(body);
        let opening_lines: Vec<u32> = body.iter().filter(|line| line.opens_criteria()).map(|it| it.number).collect();
        let title = title_in(&nodes, &opening_lines).map(|heading| (heading.line, title_text(heading, body)));
        let title_line = title.as_ref().map(|(line, _)| *line);
        if let Some((line, title)) = title {
            self.set_title(line, title);
        }
        let Sections { sections, mut free_text, criteria_line } = Sections::of(nodes, title_line, &opening_lines);
        self.places.criteria_heading = criteria_line;
        self.description = description(body, self.places.title, criteria_line);

        let mut criteria = vec![criteria_in_front_matter];
        let mut checks = vec![];
        for section in sections {
            match section.topic {
                Topic::Criteria => criteria.push(section.nodes),
                Topic::Checks => checks.push(section.nodes),
                Topic::Exclusions | Topic::Notes => criteria::report_criteria_in_aside(&section, report),
                Topic::Files | Topic::Dependencies => free_text.extend(self.read_list(section, report)),
            }
        }
        let mut list = criteria::List::new(&mut self.places, report);
        criteria.into_iter().for_each(|nodes| list.read_section(nodes));
        checks.into_iter().for_each(|nodes| list.read_checks(nodes));
        self.contract.criteria = list.finish();
        criteria::report_strays(&free_text, &self.places, report);
    }

    /// Reads a list of files or of dependencies, and returns the lines of it that name none.
    fn read_list(&mut self, section: Section, report: &mut Report) -> Vec<Node> {
        let entries = lists::entries(&section, report);
        let declared = Patterns::new(&self.contract.files);
        for (line, entry) in &entries {
            if section.topic == Topic::Dependencies {
                self.add_dependency(*line, entry);
            } else if !RepoPath::parse(entry).is_ok_and(|path| declared.matches(&path)) {
                self.places.files.get_or_insert(section.line);
                self.add_files(*line, entry, &mut report.reader);
            }
        }
        let is_read = |node: &Node| entries.binary_search_by_key(&node.line, |(line, _)| *line).is_ok();
        section.nodes.into_iter().filter(|node| !node.walk().into_iter().any(is_read)).collect()
    }

    fn add_files(&mut self, line: u32, typed: &str, reader: &mut Reader) {
        if let Some(pattern) = read_pattern(reader, line, typed) {
            self.places.mentions.push((line, Mention::Files(pattern.clone())));
            self.contract.files.insert(pattern);
        }
    }

    fn add_dependency(&mut self, line: u32, typed: &str) {
        let dependency = TaskId::new(typed);
        self.places.mentions.push((line, Mention::Task(dependency.clone())));
        self.places.dependencies.insert(dependency.clone(), line);
        self.contract.blocked_by.insert(dependency);
    }

    fn read_field(&mut self, field: &Field, reader: &mut Reader) {
        if field.key == "files" {
            self.places.files.get_or_insert(field.line);
        }
        for (line, value) in reader.texts(field) {
            match field.key.as_str() {
                "files" => self.add_files(line, &value, reader),
                "blocked_by" => self.add_dependency(line, &value),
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

/// The first heading, unless the criteria open before or with it, or it is a lesser one that names a part of the task.
fn title_in<'a>(nodes: &'a [Node], opening_lines: &[u32]) -> Option<&'a Node> {
    let first = nodes.iter().find(|node| node.is_heading())?;
    let topic = first.name_and_value().and_then(|(name, _)| Topic::of(name));
    let names_a_part =
        first.form != Form::Heading(1) && matches!(topic, Some(Topic::Files | Topic::Dependencies | Topic::Criteria));
    let follows_criteria = opening_lines.first().is_some_and(|line| *line <= first.line);
    if names_a_part || follows_criteria || first.text.is_empty() { None } else { Some(first) }
}

/// A title keeps a number or a sign at its start, which the outline takes for a bullet.
fn title_text(heading: &Node, body: &[Line]) -> String {
    match body.iter().find(|line| line.number == heading.line) {
        Some(line) if matches!(line.kind, Kind::Heading(_)) => line.heading().to_owned(),
        _ => heading.text.clone(),
    }
}

fn description(body: &[Line], title_line: u32, criteria_line: Option<u32>) -> String {
    let between = title_line + 1..criteria_line.unwrap_or(u32::MAX);
    let lines: Vec<&str> =
        body.iter().filter(|line| between.contains(&line.number)).map(|it| it.text.as_str()).collect();
    lines.join("\n").trim().to_owned()
}

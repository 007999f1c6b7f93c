//! How a task names a requirement, and what is wrong when the name leads to none.

use super::whereabouts::Found;
use super::{Project, State};
use crate::authored::document::{Requirement, id_key};
use crate::authored::task_file::Mention;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::basics::text::did_you_mean;
use crate::problem::{Code, Problem};
use crate::stored::shelf::{Card, Clue};
use std::collections::BTreeMap;

/// Where an entry of a task's `requirements` points. There may be no requirement there.
pub struct RequirementAddress<'a> {
    pub path: RepoPath,
    pub id: &'a str,
    /// The file that the entry names, where the requirement is no longer in that.
    moved_from: Option<RepoPath>,
}

impl<'a> RequirementAddress<'a> {
    pub fn new(path: RepoPath, id: &'a str) -> Self {
        Self { path, id, moved_from: None }
    }

    /// Whether it points to the requirement with this id in this file. Ids match in any letter case.
    pub fn points_to(&self, path: &RepoPath, id: &str) -> bool {
        self.is_in(path) && id_key(self.id) == id_key(id)
    }

    /// Whether it points to that requirement, or to the one of which that is a numbered criterion.
    pub fn covers(&self, path: &RepoPath, id: &str) -> bool {
        self.points_to(path, id) || (self.is_in(path) && self.has_criterion(id))
    }

    /// Whether its id is one of Kiro's, which only says where the requirement stood.
    pub(super) fn is_positional(&self) -> bool {
        self.id.bytes().take(2).any(|byte| byte.is_ascii_digit()) && !self.id.contains([' ', '-'])
    }

    fn is_in(&self, path: &RepoPath) -> bool {
        self.path == *path || self.moved_from.as_ref() == Some(path)
    }

    fn has_criterion(&self, id: &str) -> bool {
        self.is_positional() && id.strip_prefix(self.id).is_some_and(|rest| rest.starts_with('.'))
    }
}

/// Splits an entry of `requirements` into its file and its id. Either may have a `#` of its own, as "C# client" does.
pub fn split_entry(written: &str) -> Option<(&str, &str)> {
    match written.find(".md#") {
        Some(at) => Some((&written[..at + ".md".len()], &written[at + ".md#".len()..])),
        None => written.rsplit_once('#'),
    }
}

impl Project {
    /// Reads an entry of a task's `requirements`, such as `docs/spec.md#FR-001`, and follows it to where it now stands.
    pub fn requirement_address<'a>(&'a self, task: &TaskId, written: &'a str) -> Option<RequirementAddress<'a>> {
        let named = self.named_address(task, written)?;
        let (path, id) = match self.find_for(task, written, &named) {
            Some(found) => (found.path, found.requirement.id.as_str()),
            None => (self.merged_into(&named.path).unwrap_or(self.current_path(&named.path)), named.id),
        };
        if *path == named.path {
            return Some(RequirementAddress { id, ..named });
        }
        Some(RequirementAddress { path: path.clone(), id, moved_from: Some(named.path) })
    }

    /// The requirement that an entry of a task's `requirements` names, with the file that states it.
    pub fn requirement(&self, task: &TaskId, written: &str) -> Option<(&RepoPath, &Requirement)> {
        let found = self.find_for(task, written, &self.named_address(task, written)?)?;
        Some((found.path, found.requirement))
    }

    /// For each requirement of a file, by its id in capitals, the tasks that cover it and are not dropped.
    pub fn tasks_by_requirement(&self, path: &RepoPath) -> BTreeMap<String, Vec<&TaskId>> {
        let mut tasks: BTreeMap<String, Vec<&TaskId>> = BTreeMap::new();
        for (task, written) in self.named_requirements() {
            let Some(address) = self.requirement_address(task, written) else { continue };
            if !address.is_in(path) || self.state(task) == State::Dropped {
                continue;
            }
            tasks.entry(address.id.to_uppercase()).or_default().push(task);
            if address.is_positional() {
                for criterion in self.document(path).requirements.iter().filter(|it| address.has_criterion(&it.id)) {
                    tasks.entry(criterion.id.to_uppercase()).or_default().push(task);
                }
            }
        }
        for tasks in tasks.values_mut() {
            tasks.sort();
            tasks.dedup();
        }
        tasks
    }

    /// An entry just as it is written. In a feature, a bare id is one of that feature's spec.
    pub(super) fn named_address<'a>(&self, task: &TaskId, written: &'a str) -> Option<RequirementAddress<'a>> {
        let (path, id) = match split_entry(written) {
            Some((file, id)) => (RepoPath::parse(file).ok()?, id.trim()),
            None => (self.spec_of(&task.feature()?), written),
        };
        Some(RequirementAddress::new(self.beside_archived_list(task, &path).unwrap_or(path), id))
    }

    /// Reads the task's records only for a number that may have shifted.
    fn find_for(&self, task: &TaskId, written: &str, named: &RequirementAddress) -> Option<Found<'_>> {
        let as_it_stands = self.find(named, None);
        if !named.is_positional() {
            return as_it_stands;
        }
        if let (Some(card), Some(found)) = (self.card(task), as_it_stands)
            && card.has(Clue::BuiltFor(written, Some(&found.meaning())).id())
        {
            return as_it_stands;
        }
        let contract = self.task_file(task).map(|file| &file.contract).or_else(|| self.contract(task));
        self.find(named, contract.and_then(|contract| self.wording_to_follow(task, contract)?.get(written)))
    }

    /// Each entry of each task's `requirements`, as its file has them, or else its contract.
    pub(super) fn named_requirements(&self) -> Vec<(&TaskId, &String)> {
        let mut named = vec![];
        for task in self.unshelved_ids() {
            let contract = self.task_file(task).map(|file| &file.contract).or_else(|| self.contract(task));
            named.extend(contract.into_iter().flat_map(|it| &it.requirements).map(|written| (task, written)));
        }
        for card in self.ledger.shelf.cards() {
            named.extend(card.requirements.iter().map(|written| (&card.task, written)));
        }
        named
    }

    pub(crate) fn requirements_on<'a>(&'a self, card: &'a Card) -> impl Iterator<Item = RequirementAddress<'a>> {
        card.requirements.iter().filter_map(|written| self.requirement_address(&card.task, written))
    }

    /// The line of the task's file that has this entry of `requirements`.
    pub(super) fn line_of_requirement(&self, task: &TaskId, written: &str) -> u32 {
        let Some(file) = self.task_file(task) else { return 1 };
        for (line, mention) in &file.places.mentions {
            if matches!(mention, Mention::Requirement(entry) if entry == written) {
                return *line;
            }
        }
        1
    }
}

/// A problem for each entry of a task file's `requirements` that names nothing, or more than one thing.
pub fn unknown_requirements(project: &Project, task: &TaskId) -> Vec<Problem> {
    let Some(file) = project.task_file(task) else { return vec![] };
    let mut problems = vec![];
    for written in &file.contract.requirements {
        if let Some(problem) = unknown_requirement(project, task, written) {
            problems.push(problem.at(&task.file(), project.line_of_requirement(task, written)));
        }
    }
    problems
}

fn unknown_requirement(project: &Project, task: &TaskId, written: &str) -> Option<Problem> {
    let problem = |cause: &str| Problem::new(Code::UnknownRequirement, format!("The requirement `{written}` {cause}."));
    let address = project.requirement_address(task, written);
    let document = address.as_ref().and_then(|address| project.documents.get(&address.path));
    let (Some(RequirementAddress { path, id, .. }), Some(document)) = (address, document) else {
        return Some(problem("names no file").hint("Write it as FILE#ID, such as `docs/spec.md#FR-001`."));
    };
    if let Some(fault) = &document.fault {
        return Some(problem(&format!("is in {path}, which {fault}")).hint("Write that file, or correct the name."));
    }
    let Some(requirement) = document.requirement(id) else {
        let suggestion = did_you_mean(id, document.requirements.iter().map(|stated| stated.id.as_str()));
        let usual = "State it there as `- **FR-001**: ...` or `### FR-001 ...`, or take it out of `requirements`.";
        return Some(problem(&format!("is not in {path}")).hint(suggestion.unwrap_or(usual.into())));
    };
    let second_line = requirement.twin?;
    let cause = format!("is stated twice in {path}, on lines {} and {second_line}", requirement.lines.first);
    Some(problem(&cause).hint("Give each its own id."))
}

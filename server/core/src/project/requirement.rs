//! How a task names a requirement, and what is wrong when the name leads to none.

use super::{Project, State};
use crate::authored::document::Requirement;
use crate::authored::task_file::Mention;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::basics::text::did_you_mean;
use crate::problem::{Code, Problem};
use crate::stored::shelf::Card;
use std::collections::BTreeMap;

/// Where an entry of a task's `requirements` points. There may be no requirement there.
pub struct RequirementAddress<'a> {
    pub path: RepoPath,
    pub id: &'a str,
}

impl RequirementAddress<'_> {
    /// Whether it points to the requirement with this id in this file. Ids match in any letter case.
    pub fn points_to(&self, path: &RepoPath, id: &str) -> bool {
        self.path == *path && self.id.eq_ignore_ascii_case(id)
    }
}

impl Project {
    /// Reads an entry of a task's `requirements`, such as `docs/spec.md#FR-001`.
    /// In a feature, a bare id is one of that feature's spec.
    pub fn requirement_address<'a>(&self, task: &TaskId, written: &'a str) -> Option<RequirementAddress<'a>> {
        match written.rsplit_once('#') {
            Some((file, id)) => Some(RequirementAddress { path: RepoPath::parse(file).ok()?, id: id.trim() }),
            None => Some(RequirementAddress { path: self.spec_of(&task.feature()?), id: written }),
        }
    }

    /// The requirement that an entry of a task's `requirements` names, with the file that states it.
    pub fn requirement(&self, task: &TaskId, written: &str) -> Option<(&RepoPath, &Requirement)> {
        let address = self.requirement_address(task, written)?;
        let (path, document) = self.documents.get_key_value(&address.path)?;
        Some((path, document.requirement(address.id)?))
    }

    /// For each requirement of a file, by its id in capitals, the tasks that name it and are not dropped.
    pub fn tasks_by_requirement(&self, path: &RepoPath) -> BTreeMap<String, Vec<&TaskId>> {
        let mut tasks: BTreeMap<String, Vec<&TaskId>> = BTreeMap::new();
        for (task, written) in self.named_requirements() {
            let Some(address) = self.requirement_address(task, written) else { continue };
            if address.path == *path && self.state(task) != State::Dropped {
                tasks.entry(address.id.to_uppercase()).or_default().push(task);
            }
        }
        tasks.values_mut().for_each(|tasks| tasks.sort());
        tasks
    }

    /// Each entry of each task's `requirements`, as its file has them, or else its contract.
    fn named_requirements(&self) -> Vec<(&TaskId, &String)> {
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

    pub(crate) fn requirements_on<'a>(&self, card: &'a Card) -> impl Iterator<Item = RequirementAddress<'a>> {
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
    let (Some(RequirementAddress { path, id }), Some(document)) = (address, document) else {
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

//! From a task to what it names, and back.

use super::{Cursor, Sources, mention_at};
use crate::authored::document::Requirement;
use crate::authored::scope_pattern::split_symbol;
use crate::authored::task_file::Mention;
use crate::basics::contract::TestRef;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::lang::syntax::Source;
use crate::project::Project;
use crate::stored::shelf::{Card, Clue};
use std::sync::Arc;

/// A file and a line in it.
type Place = (RepoPath, u32);

/// Where the file, symbol, task, requirement or test that is named at the cursor is.
pub fn definition(project: &Project, files: &impl Sources, cursor: Cursor) -> Option<Place> {
    let task = TaskId::of_file(cursor.path)?;
    match mention_at(project, &task, cursor)? {
        Mention::Files(pattern) => place_of_pattern(files, pattern),
        Mention::Task(written) => {
            let dependency = project.dependency(&task, written);
            Some((dependency.file(), project.task_file(&dependency)?.places.title))
        }
        Mention::Requirement(written) => {
            let (path, requirement) = project.requirement(&task, written)?;
            Some((path.clone(), requirement.lines.first))
        }
        Mention::Proof(_, proof) => place_of_test(files, proof.test()?),
    }
}

/// The lines of task files that name the test, the requirement or the task at the cursor.
pub fn references(project: &Project, files: &impl Sources, cursor: Cursor) -> Vec<Place> {
    let (path, line) = definition(project, files, cursor).unwrap_or((cursor.path.clone(), cursor.line));
    let referent = Referent::at(project, files, path, line);
    let mut places = vec![];
    for (task, file) in project.task_files(|card| referent.may_be_named_by(project, card)) {
        for (line, mention) in &file.places.mentions {
            if referent.is_named_by(project, task, mention) {
                places.push((task.file(), *line));
            }
        }
    }
    places
}

/// A pattern that names no symbol, or one that can't be found, leads to the top of its file.
fn place_of_pattern(files: &impl Sources, pattern: &str) -> Option<Place> {
    let (path, name) = split_symbol(pattern).unwrap_or((RepoPath::known(pattern), ""));
    let source = files.source(&path)?;
    let ending = format!("::{}", name.replace('.', "::"));
    let symbol = source.symbols().iter().find(|symbol| format!("::{}", symbol.name()).ends_with(&ending));
    Some((path, symbol.map_or(1, |symbol| symbol.line)))
}

fn place_of_test(files: &impl Sources, test: &TestRef) -> Option<Place> {
    let source = files.source(&test.file)?;
    Some((test.file.clone(), source.test_symbol(test).map_or(1, |symbol| symbol.line)))
}

/// A place, with whatever is there that a task could name.
struct Referent<'a> {
    path: RepoPath,
    line: u32,
    source: Option<Arc<Source>>,
    task: Option<TaskId>,
    requirement: Option<&'a Requirement>,
}

impl<'a> Referent<'a> {
    fn at(project: &'a Project, files: &impl Sources, path: RepoPath, line: u32) -> Self {
        let stated = &project.document(&path).requirements;
        Self {
            source: files.source(&path),
            task: TaskId::of_file(&path),
            requirement: stated.iter().find(|requirement| requirement.lines.first == line),
            path,
            line,
        }
    }

    fn may_be_named_by(&self, project: &Project, card: &Card) -> bool {
        card.has(Clue::Proves(&self.path).id())
            || self.task.as_ref().is_some_and(|task| card.has(Clue::WaitsFor(task.name()).id()))
            || self
                .requirement
                .is_some_and(|own| project.requirements_on(card).any(|it| it.points_to(&self.path, &own.id)))
    }

    /// Whether a mention in the file of `task` leads here.
    fn is_named_by(&self, project: &Project, task: &TaskId, mention: &Mention) -> bool {
        match mention {
            Mention::Task(written) => self.task.as_ref().is_some_and(|own| *own == project.dependency(task, written)),
            Mention::Requirement(written) => {
                let Some(requirement) = self.requirement else { return false };
                let address = project.requirement_address(task, written);
                address.is_some_and(|address| address.points_to(&self.path, &requirement.id))
            }
            Mention::Proof(_, proof) => proof.test().is_some_and(|test| self.is_test(test)),
            Mention::Files(_) => false,
        }
    }

    fn is_test(&self, test: &TestRef) -> bool {
        let Some(source) = &self.source else { return false };
        test.file == self.path && source.test_symbol(test).is_some_and(|symbol| symbol.line == self.line)
    }
}

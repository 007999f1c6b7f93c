//! From a task to what it names, and back.

use super::{Cursor, mention};
use crate::authored::scope_pattern::split_symbol;
use crate::authored::task_file::Mention;
use crate::basics::files::Files;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::lang::syntax::Source;
use crate::project::Project;
use crate::status::FocusStatus;

/// A file and a line in it.
type Place = (RepoPath, u32);

pub fn definition(project: &Project, files: &impl Files, cursor: Cursor) -> Option<Place> {
    let task = TaskId::of_file(cursor.path)?;
    let in_file = |path: &RepoPath, line: &dyn Fn(&Source) -> Option<u32>| {
        Some((path.clone(), line(&Source::new(path, files.text(path)?)).unwrap_or(1)))
    };
    match mention(project, &task, cursor)? {
        Mention::Files(pattern) => {
            let (path, name) = split_symbol(pattern).unwrap_or((RepoPath::known(pattern), ""));
            let name = format!("::{}", name.replace('.', "::"));
            in_file(&path, &|source| {
                Some(source.symbols().iter().find(|it| format!("::{}", it.name()).ends_with(&name))?.line)
            })
        }
        Mention::Task(written) => {
            let other = project.dependency(&task, written);
            Some((other.file(), project.task_file(&other)?.places.title))
        }
        Mention::Requirement(written) => {
            project.requirement(&task, written).map(|(path, found)| (path.clone(), found.lines.first))
        }
        Mention::Proof(_, proof) => {
            let test = proof.test()?;
            in_file(&test.file, &|source| Some(source.test_symbol(test)?.line))
        }
    }
}

/// The lines of task files that name the test, the requirement or the task at the cursor.
pub fn references(project: &Project, files: &impl Files, cursor: Cursor) -> Vec<Place> {
    let (path, line) = definition(project, files, cursor).unwrap_or((cursor.path.clone(), cursor.line));
    let (own_task, source) = (TaskId::of_file(&path), Source::new(&path, files.text(&path).unwrap_or_default()));
    let stated = project.document(&path).requirements.iter().find(|it| it.lines.first == line);
    let names_it = |task: &TaskId, mention: &Mention| match mention {
        Mention::Task(written) => own_task.is_some() && own_task == Some(project.dependency(task, written)),
        Mention::Requirement(written) => project
            .locate(task, written)
            .zip(stated)
            .is_some_and(|((file, id), stated)| file == path && stated.id.eq_ignore_ascii_case(id)),
        Mention::Proof(_, proof) => proof
            .test()
            .is_some_and(|test| test.file == path && source.test_symbol(test).is_some_and(|it| it.line == line)),
        Mention::Files(_) => false,
    };
    let mentions =
        project.task_files.iter().flat_map(|(task, file)| file.places.mentions.iter().map(move |it| (task, it)));
    mentions.filter(|(task, (_, it))| names_it(task, it)).map(|(task, (line, _))| (task.file(), *line)).collect()
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading {
    pub name: String,
    pub detail: String,
    pub line: u32,
    pub parts: Vec<Heading>,
}

/// A task's files and criteria, each with its evidence.
pub fn outline(project: &Project, focus: Option<&FocusStatus>, task: &TaskId) -> Option<Vec<Heading>> {
    let (file, focus) = (project.task_file(task)?, focus.filter(|focus| focus.id == *task));
    let parts = |name_of: &dyn Fn(&Mention) -> Option<String>| {
        let part = |(line, it): &(u32, Mention)| {
            Some(Heading { name: name_of(it)?, detail: String::new(), line: *line, parts: vec![] })
        };
        file.places.mentions.iter().filter_map(part).collect()
    };
    let patterns = parts(&|it| if let Mention::Files(pattern) = it { Some(pattern.clone()) } else { None });
    let mut headings = Vec::from_iter(file.places.files.map(|line| Heading {
        name: "files".into(),
        detail: String::new(),
        line,
        parts: patterns,
    }));
    for criterion in &file.contract.criteria {
        let status = focus.and_then(|focus| focus.criteria.iter().find(|it| it.id == criterion.id));
        headings.push(Heading {
            name: format!("{}: {}", criterion.id, criterion.text),
            detail: status.map(|it| it.label()).unwrap_or_default(),
            line: project.line_of(task, Some(&criterion.id)),
            parts: parts(&|it| {
                if let Mention::Proof(id, proof) = it { (*id == criterion.id).then(|| proof.to_string()) } else { None }
            }),
        });
    }
    Some(headings)
}

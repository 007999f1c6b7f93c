//! The outline of a task's file, which an editor shows as its symbols.

use crate::authored::task_file::{Mention, TaskFile};
use crate::basics::id::TaskId;
use crate::project::Project;
use crate::status::FocusStatus;
use crate::view::criterion_status;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading {
    pub name: String,
    pub detail: String,
    pub line: u32,
    pub parts: Vec<Heading>,
}

/// A task's files, and its criteria with their evidence.
pub fn outline(project: &Project, focus: Option<&FocusStatus>, task: &TaskId) -> Option<Vec<Heading>> {
    let file = project.task_file(task)?;
    let mut headings = vec![];
    if let Some(line) = file.places.files {
        headings.push(Heading { parts: patterns(file), ..Heading::new("files".to_owned(), line) });
    }
    for criterion in &file.contract.criteria {
        let id = &criterion.id;
        headings.push(Heading {
            name: format!("{id}: {}", criterion.text),
            detail: criterion_status(focus, task, id).map(|status| status.label()).unwrap_or_default(),
            line: project.line_of(task, Some(id)),
            parts: proofs(file, id),
        });
    }
    Some(headings)
}

impl Heading {
    fn new(name: String, line: u32) -> Self {
        Self { name, detail: String::new(), line, parts: vec![] }
    }
}

fn patterns(file: &TaskFile) -> Vec<Heading> {
    let mut headings = vec![];
    for (line, mention) in &file.places.mentions {
        if let Mention::Files(pattern) = mention {
            headings.push(Heading::new(pattern.clone(), *line));
        }
    }
    headings
}

fn proofs(file: &TaskFile, criterion: &str) -> Vec<Heading> {
    let mut headings = vec![];
    for (line, mention) in &file.places.mentions {
        if let Mention::Proof(id, proof) = mention
            && id == criterion
        {
            headings.push(Heading::new(proof.to_string(), *line));
        }
    }
    headings
}

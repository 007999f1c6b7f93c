//! GitHub's Spec Kit: `specs/NNN-name/tasks.md`, with items such as `- [ ] T002 [P] [US1] text`.

use super::checklist::{self, Unnumbered};
use super::{Citations, Citing, Format, document_at};
use crate::basics::files::Files;

pub const FORMAT: Format =
    Format { name: "Spec Kit", read: |text, list| checklist::read(text, list, Unnumbered::Remark), requirements };

/// The user story of the item's tag, and each requirement that it mentions by id.
fn requirements(files: &dyn Files, item: &Citing) -> Citations {
    let path = item.folder.join("spec.md");
    let spec = document_at(files, &path).unwrap_or_default();
    let mut citations = Citations::default();
    for word in item.text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-') {
        let has_shape = word.starts_with(|c: char| c.is_ascii_uppercase()) && word.contains(char::is_numeric);
        match spec.requirement(word) {
            Some(requirement) if has_shape && requirement.twin.is_none() => {
                citations.found.push(format!("{path}#{}", requirement.id))
            }
            _ if has_shape && word.starts_with("FR-") => citations.missing.push(word.to_owned()),
            _ => {}
        }
    }
    citations
}

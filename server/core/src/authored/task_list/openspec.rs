//! OpenSpec: `openspec/changes/NAME/tasks.md`, with items such as `- [ ] 1.1 text`, beside the change's deltas.

use super::checklist::{self, Unnumbered};
use super::{Citations, Citing, Format, document_at};
use crate::authored::document::{IdKind, Requirement, mentions};
use crate::basics::files::Files;
use crate::basics::list_path::MOST_DEPTH;
use crate::basics::path::RepoPath;

pub const FORMAT: Format =
    Format { name: "OpenSpec", read: |text, list| checklist::read(text, list, Unnumbered::Item), requirements };

/// The change's requirements that the item names, or its only one. The item that finishes the change is for them all.
/// An earlier one is not, since people still edit the deltas as they work, and each edit would be drift.
fn requirements(files: &dyn Files, item: &Citing) -> Citations {
    let mut stated = vec![];
    for path in deltas_in(files, &item.folder.join("specs"), MOST_DEPTH) {
        let requirements = document_at(files, &path).unwrap_or_default().requirements;
        let is_to_build =
            |requirement: &Requirement| matches!(requirement.kind, IdKind::Name(_)) && requirement.twin.is_none();
        stated.extend(requirements.into_iter().filter(is_to_build).map(|requirement| (path.clone(), requirement.id)));
    }
    if stated.len() > 1 && !item.is_last {
        stated.retain(|(_, name)| mentions(item.text, name));
    }
    Citations { found: stated.iter().map(|(path, name)| format!("{path}#{name}")).collect(), missing: vec![] }
}

fn deltas_in(files: &dyn Files, folder: &RepoPath, depth: usize) -> Vec<RepoPath> {
    let mut deltas = vec![];
    for (name, is_folder) in files.children(folder) {
        let path = folder.join(name.as_str());
        if is_folder && depth > 0 {
            deltas.extend(deltas_in(files, &path, depth - 1));
        } else if path.name() == "spec.md" {
            deltas.push(path);
        }
    }
    deltas
}

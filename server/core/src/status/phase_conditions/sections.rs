//! Whether one document of a plan has the sections that it needs.

use super::{incomplete, incomplete_setting};
use crate::authored::artefact::{Artefact, Part, REQUIREMENTS};
use crate::authored::document::Document;
use crate::basics::text::list;
use crate::problem::Problem;
use crate::project::feature::Feature;

/// A problem for each section that the document lacks, or one if it is missing or empty as a whole.
pub(super) fn unfilled(feature: Feature, artefact: Artefact) -> Vec<Problem> {
    let path = feature.path_of(artefact);
    let document = feature.document(artefact);
    if let Some(fault) = &document.fault {
        // The document may not exist, so the problem goes on the setting that calls for it.
        let problem = incomplete_setting(feature, "tier", format!("{path} {fault}."));
        let headings = list(artefact.parts().iter().map(|part| part.heading));
        return vec![problem.hint(format!("Write it, with these sections: {headings}."))];
    }
    if artefact.needed_parts().is_empty() && !document.has_text() {
        let problem = incomplete(format!("{} is not filled in.", path.name())).at(&path, document.title_line());
        return vec![problem.hint(artefact.parts()[0].guidance)];
    }
    let mut problems = vec![];
    for part in artefact.needed_parts() {
        let Some(lack) = describe_lack(document, part) else { continue };
        let line = document.section(part.names).map_or(document.title_line(), |section| section.line);
        problems.push(incomplete(format!("{} {lack}.", path.name())).at(&path, line).hint(part.guidance));
    }
    problems
}

/// The words that follow the document's name in a message, if it lacks this part.
fn describe_lack(document: &Document, part: &Part) -> Option<String> {
    // Requirements count wherever they are stated, so their section itself need not exist.
    if part.heading == REQUIREMENTS.heading {
        if document.listed_requirements().any(|requirement| !requirement.text.is_empty()) {
            return None;
        }
        return Some("states no requirement with an id".to_owned());
    }
    match document.section(part.names) {
        None => Some(format!("has no section “{}”", part.heading)),
        Some(section) if section.lines.is_empty() => Some(format!("has nothing under “{}”", part.heading)),
        Some(_) => None,
    }
}

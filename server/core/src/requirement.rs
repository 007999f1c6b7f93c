//! The requirements that a Markdown file states, and how a task names one.

use crate::id::TaskId;
use crate::path::{FEATURES_DIR, RepoPath};
use crate::text::squeeze;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirement {
    pub id: String,
    pub line: u32,
    pub text: String,
}

/// The file that a task's `requirements` entry is in, and its id there: `docs/spec.md#FR-001`, or
/// in a feature, a bare id of that feature's spec.
pub fn locate<'a>(task: &TaskId, written: &'a str) -> Option<(RepoPath, &'a str)> {
    match written.rsplit_once('#') {
        Some((file, id)) => Some((RepoPath::parse(file).ok()?, id.trim())),
        None => Some((RepoPath::known(FEATURES_DIR).join(task.feature()?).join("spec.md"), written)),
    }
}

/// Each heading, list item, table row or paragraph that starts with an id such as `FR-001`.
pub fn requirements(markdown: &str) -> Vec<Requirement> {
    let lines: Vec<&str> = markdown.lines().collect();
    let (mut found, mut is_fenced): (Vec<Requirement>, _) = (vec![], false);
    for (at, line) in lines.iter().enumerate() {
        is_fenced ^= line.trim_start().starts_with("```");
        let Some((id, rest)) = split_id(line).filter(|(id, _)| !is_fenced && found.iter().all(|known| known.id != *id))
        else {
            continue;
        };
        // A heading's text is all under it; an item's, the lines that go on from it.
        let is_own = |next: &&&str| match line.starts_with('#') {
            true => !next.starts_with('#'),
            false => {
                !next.trim().is_empty() && (next.starts_with([' ', '\t']) || next.starts_with(char::is_alphabetic))
            }
        };
        let more = lines[at + 1..].iter().take_while(|next| is_own(next) && split_id(next).is_none());
        let text = squeeze(&[rest].iter().chain(more).copied().collect::<Vec<_>>().join(" "));
        found.push(Requirement { id: id.to_owned(), line: at as u32 + 1, text });
    }
    found
}

fn split_id(line: &str) -> Option<(&str, &str)> {
    let bare = line.trim_start_matches(|c: char| c.is_ascii_digit() || c.is_whitespace() || "#-*+|>_`.)[]".contains(c));
    let (id, rest) = bare.split_at(bare.find(|c: char| !c.is_ascii_alphanumeric() && c != '-').unwrap_or(bare.len()));
    let (letters, digits) = id.rsplit_once('-')?;
    let is_id =
        !letters.is_empty() && letters.len() <= 12 && letters.chars().all(|c| c.is_ascii_uppercase() || c == '-');
    let text = rest.trim_matches(|c: char| c.is_whitespace() || "*_`:|—–-".contains(c));
    (is_id && digits.starts_with(|c: char| c.is_ascii_digit())).then_some((id, text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_write_one_reads_the_same() {
        for written in [
            "- **FR-001**: Limit the\n  rate",
            "### FR-001 — Limit\n\nthe rate",
            "| FR-001 | Limit the rate |",
            "1. FR-001: Limit the rate",
        ] {
            let found = requirements(&format!("# Spec\n{written}\n- FR-002: Other\n```\nFR-003\n```\nSee FR-004.\n"));
            assert_eq!(found[0], Requirement { id: "FR-001".into(), line: 2, text: "Limit the rate".into() });
            assert_eq!(found.len(), 2);
        }
    }
}

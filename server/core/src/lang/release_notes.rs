//! The small files in which changesets and towncrier collect the notes for the next release.

use super::role;
use crate::basics::path::RepoPath;

/// Folders that hold nothing but notes, whatever they are named.
const NOTE_FOLDERS: &[&str] = &["newsfragments", "changelog.d"];
const USUAL_KINDS: &str = "added breaking bug bugfix change changed contrib deprecated deprecation doc docs enhancement \
    feat feature fix fixed improvement internal misc packaging performance removal removed security trivial vendor";

/// Whether the file is one such note, going by its path. A note among a test's data is not.
pub fn is_release_note(path: &RepoPath) -> bool {
    let name = path.name();
    let folder = path.as_str().rsplit('/').nth(1).unwrap_or_default();
    let is_note = if folder == ".changeset" {
        name.ends_with(".md") && name != "README.md"
    } else {
        is_of_towncrier(folder, name)
    };
    is_note && !role::is_in_test_folder(path) && !path.as_str().contains("__fixtures__/")
}

/// The name is an issue's number, or `+` and any word; then a kind; then perhaps a counter, and an extension for text.
fn is_of_towncrier(folder: &str, name: &str) -> bool {
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_text = |part: &str| matches!(part, "md" | "rst" | "txt");
    let mut parts = name.split('.');
    let issue = parts.next().unwrap_or_default();
    let is_about_the_folder = issue.is_empty() || issue == "README" || name.to_lowercase().contains("template");
    if NOTE_FOLDERS.contains(&folder) && !is_about_the_folder && name.rsplit('.').next().is_some_and(is_text) {
        return true;
    }
    if folder.is_empty() || !(is_number(issue) || issue.starts_with('+')) {
        return false;
    }
    let has_usual_kind = parts.next().is_some_and(|kind| USUAL_KINDS.split_whitespace().any(|usual| usual == kind));
    has_usual_kind && parts.all(|part| is_number(part) || is_text(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notes_are_told_from_their_neighbours() {
        let notes = ".changeset/brave-owls.md web/.changeset/a.md changelog/123.bugfix.rst news/+x1.feature \
            docs/changes/12.doc.2.md src/pkg/newsfragments/gh-4.speed.rst changelog.d/7.removal changelog.d/2024_me_fix.md";
        let others = ".changeset/README.md .changeset/config.json tests/repo/.changeset/a.md __fixtures__/a/.changeset/a.md \
            news/2024.launch.md changelog/README.rst changelog.d/build.py changelog.d/1.fix.sh changelog.d/_template.rst \
            migrations/0001.fix.sql 1.fix.md newsfragments/.gitignore";
        for path in notes.split_whitespace() {
            assert!(is_release_note(&RepoPath::known(path)), "{path}");
        }
        for path in others.split_whitespace() {
            assert!(!is_release_note(&RepoPath::known(path)), "{path}");
        }
    }
}

//! Finds the files and folders that an item names, among words that only look like paths.

use crate::basics::path::RepoPath;
use crate::lang::role;
use std::collections::BTreeSet;

const PRODUCTS: &[&str] = &["node", "next", "nuxt", "vue", "react", "express", "three", "d3", "chart", "nest", "pdf"];
/// A larger folder, as in "run mypy on src/", would open too much to the task.
const MOST_FILES_IN_A_FOLDER: usize = 25;
const LONGEST_EXTENSION: usize = 10;

/// `home` is the package that the text is about. What it names in `plan_folder` is for reading, and is left out.
pub fn named_paths(
    text: &str,
    files: &BTreeSet<RepoPath>,
    home: &RepoPath,
    plan_folder: Option<&RepoPath>,
) -> BTreeSet<RepoPath> {
    let project = Project { files, home };
    let mut paths = BTreeSet::new();
    for word in words_outside_code_blocks(text) {
        let Ok(path) = RepoPath::parse(word) else { continue };
        if path.is_root()
            || plan_folder.is_some_and(|plan| project.has(&plan.join(path.as_str())) && is_a_document(word))
        {
            continue;
        }
        let found = if word.contains('/') { project.with_folder(word, &path) } else { project.by_name(&path) };
        paths.extend(found);
    }
    paths.retain(|path| !plan_folder.is_some_and(|plan| path.is_within(plan.as_str())));
    paths.retain(|path| !path.is_in_ambit_dir() && !path.is_within(".git"));
    let only_says_where = |folder: &RepoPath| {
        let has_named_file = paths.iter().any(|other| other != folder && other.is_within(folder.as_str()));
        has_named_file || project.files_in(folder).nth(MOST_FILES_IN_A_FOLDER).is_some()
    };
    paths.iter().filter(|path| !only_says_where(path)).cloned().collect()
}

struct Project<'a> {
    files: &'a BTreeSet<RepoPath>,
    home: &'a RepoPath,
}

impl Project<'_> {
    fn with_folder(&self, word: &str, path: &RepoPath) -> Option<RepoPath> {
        let in_home = self.home.join(path.as_str());
        if let Some(existing) = [&in_home, path].into_iter().find(|candidate| self.has(candidate)) {
            // A route such as `/api` may have a folder's name.
            let is_route = word.starts_with('/') && !word.ends_with('/') && !self.files.contains(existing);
            return if is_route { None } else { Some(existing.clone()) };
        }
        // Words such as "Actor/" or "and/or" are no folders.
        let is_new_folder = word.ends_with('/') && path.as_str().contains('/');
        if !has_extension(path) && !is_new_folder {
            return None;
        }
        if word.starts_with('/') {
            // This is a route, or a path on its writer's machine.
            let endings = word.match_indices('/').map(|(at, _)| RepoPath::known(&word[at + 1..]));
            let mut in_a_known_folder = endings.filter(|ending| ending.parent().is_some_and(|it| self.has_folder(&it)));
            return if has_extension(path) { in_a_known_folder.next() } else { None };
        }
        let top = path.as_str().split('/').next()?;
        if top.trim_start_matches('.').contains('.') || is_a_product(path) {
            return None;
        }
        if self.has_folder(&RepoPath::known(top)) && !self.has_folder(&self.home.join(top)) {
            return Some(path.clone());
        }
        match self.ending_in(path)[..] {
            [] => Some(in_home),
            [only] => Some(only.clone()),
            _ => None,
        }
    }

    fn by_name(&self, name: &RepoPath) -> Option<RepoPath> {
        if !has_extension(name) && !role::is_code(name) {
            return None;
        }
        let in_home = self.home.join(name.as_str());
        if self.files.contains(&in_home) {
            return Some(in_home);
        }
        match self.ending_in(name)[..] {
            [] if role::is_source(name) && !name.stem().is_empty() && !is_a_product(name) => Some(in_home),
            [only] => Some(only.clone()),
            _ => None,
        }
    }

    fn ending_in(&self, path: &RepoPath) -> Vec<&RepoPath> {
        let ends_so = |file: &&RepoPath| {
            file.as_str().strip_suffix(path.as_str()).is_some_and(|start| start.is_empty() || start.ends_with('/'))
        };
        self.files.iter().filter(ends_so).take(2).collect()
    }

    fn has(&self, path: &RepoPath) -> bool {
        self.files.contains(path) || self.has_folder(path)
    }

    fn has_folder(&self, folder: &RepoPath) -> bool {
        !folder.is_root() && self.files_in(folder).next().is_some()
    }

    fn files_in(&self, folder: &RepoPath) -> impl Iterator<Item = &RepoPath> {
        self.files.range(folder.join("")..).take_while(|file| file.is_within(folder.as_str()))
    }
}

/// The words that could be paths. A line number or a symbol after a colon is cut off.
fn words_outside_code_blocks(text: &str) -> Vec<&str> {
    let is_separator = |c: char| c.is_whitespace() || !c.is_ascii() || "`\"',;|".contains(c);
    let mut words = vec![];
    for prose in text.split("```").step_by(2) {
        for (part, is_code) in prose.split('`').zip([false, true].into_iter().cycle()) {
            if is_code && !part.contains(' ') {
                words.push(part);
            } else {
                words.extend(part.split("](").flat_map(|piece| piece.split(is_separator)));
            }
        }
    }
    words.retain(|word| !word.contains("://"));
    let mut words: Vec<&str> = words.into_iter().map(without_punctuation).collect();
    words.retain(|word| !word.contains(['*', '{', '<', '>', '$', '=', '@', '?', '~', '\\']) && !word.contains(".."));
    words.retain(|word| word.matches('(').count() == word.matches(')').count());
    words
}

fn without_punctuation(word: &str) -> &str {
    let word = word.trim_start_matches(['(', '[', '*']);
    let word = word.split([':', '#']).next().unwrap_or_default();
    word.trim_end_matches(['.', ')', ']', '*', '!', '?'])
}

fn has_extension(path: &RepoPath) -> bool {
    path.extension().is_some_and(|extension| {
        extension.len() <= LONGEST_EXTENSION
            && extension.starts_with(|c: char| c.is_ascii_lowercase())
            && extension.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
    })
}

/// A plan's folder may have a `src/` or a `README.md` of its own, and an item then means the project's.
fn is_a_document(word: &str) -> bool {
    !word.eq_ignore_ascii_case("README.md") && (word.ends_with(".md") || word.starts_with("contracts/"))
}

/// Recognises a name such as "Node.js".
fn is_a_product(path: &RepoPath) -> bool {
    let is_capitalised = path.stem().starts_with(char::is_uppercase);
    let is_bare = path.parent().is_some_and(|folder| folder.is_root());
    let is_known = PRODUCTS.contains(&path.stem().to_lowercase().as_str());
    path.extension() == Some("js") && ((is_bare && is_capitalised) || (is_known && (is_bare || is_capitalised)))
}

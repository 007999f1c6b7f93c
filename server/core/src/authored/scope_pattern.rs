//! Paths, folders and globs, as `files` and `free` take them.

use super::yaml::{MAX_DEPTH, Reader};
use crate::basics::path::RepoPath;
use crate::lang::language;
use crate::lang::syntax::Grammar;
use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};
use std::collections::{BTreeSet, HashMap, HashSet};

const MAX_LENGTH: usize = 4096;
const QUOTES: [char; 5] = ['`', '“', '”', '‘', '’'];

#[derive(Clone, Debug, Default)]
pub struct Patterns {
    literals: HashSet<String>,
    globs: GlobSet,
}

impl Patterns {
    pub fn new<'a>(patterns: impl IntoIterator<Item = &'a String>) -> Self {
        let literals: HashSet<String> = patterns.into_iter().cloned().collect();
        let mut builder = GlobSetBuilder::new();
        for glob in literals.iter().flat_map(|pattern| globs(pattern).unwrap_or_default()) {
            builder.add(glob);
        }
        Self { literals, globs: builder.build().unwrap_or_default() }
    }

    pub fn matches(&self, path: &RepoPath) -> bool {
        let path = path.as_str();
        let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        folders.chain([path]).any(|prefix| self.literals.contains(prefix)) || self.globs.is_match(path)
    }
}

/// One spelling for each meaning, so that contracts compare by meaning.
pub fn normalise_pattern(typed: &str) -> Result<String, String> {
    let typed = typed.trim().trim_matches(QUOTES);
    if typed.len() > MAX_LENGTH || typed.matches('{').count() > MAX_DEPTH {
        return Err(format!("An entry is longer than {MAX_LENGTH} bytes, or has more than {MAX_DEPTH} braces"));
    } else if typed.starts_with('!') {
        return Err(format!("`{typed}` excludes files, and a scope can only include them"));
    }
    if let Some(slip) = slip(typed) {
        return Err(format!("`{typed}` {slip}"));
    }
    let mut pattern = RepoPath::parse(typed)?.as_str().to_owned();
    if pattern.is_empty() {
        pattern += "**";
    } else if typed.ends_with(['/', '\\']) && pattern.ends_with('*') && !pattern.ends_with("**") {
        pattern += "/**";
    }
    if let Some((file, symbol)) = pattern.rsplit_once('#').filter(|(_, symbol)| !symbol.contains('/')) {
        let file = RepoPath::known(file);
        let is_source = language::names().any(|name| language::is_written_in(&file, name));
        if is_source && Grammar::of(&file).is_none() {
            return Err(format!(
                "`{typed}` names a symbol, and Ambit knows those of Rust, Python, TypeScript, JavaScript and Go only"
            ));
        } else if is_source && (symbol.trim().is_empty() || pattern.contains('*')) {
            return Err(format!("`{typed}` must name one file, and one symbol after the #"));
        }
    }
    globs(&pattern).map_err(|error| format!("`{typed}` is not a valid glob: {}", error.kind()))?;
    Ok(pattern)
}

/// What a text is, when it is far more likely that than a file's name.
fn slip(typed: &str) -> Option<String> {
    let path = typed.split('#').next().unwrap_or_default();
    if path.contains(", ") && !path.contains('{') {
        Some("looks like several paths. Give each its own line; in a real name, write `?` for the space".into())
    } else if path.contains(char::is_control) {
        Some("has a control character. Between double quotes, a backslash makes one, so write `/`".into())
    } else if path.contains(" (") && path.ends_with(')') {
        Some("ends in a remark. Put a # before that; in a real name, write `?` for the space".into())
    } else {
        path.contains("::").then(|| format!("names a symbol, which is written `{}`", typed.replacen("::", "#", 1)))
    }
}

/// For a glob, the folder that holds all that it can match.
pub fn glob_folder(pattern: &str) -> Option<RepoPath> {
    let literal = pattern.split(['*', '?', '[', '{']).next()?;
    let is_glob = pattern.contains(['*', '?', '{']) && globs(pattern).is_ok_and(|globs| !globs.is_empty());
    is_glob.then(|| RepoPath::known(literal.rsplit_once('/').map_or("", |(folder, _)| folder)))
}

/// The plain paths among `patterns` that are not there, each with the name that it may be a slip for.
pub fn absent_paths(patterns: &BTreeSet<String>, names_in: impl Fn(&RepoPath) -> Vec<String>) -> Vec<String> {
    let plain = patterns.iter().filter(|pattern| globs(pattern).is_ok_and(|globs| globs.is_empty()));
    let paths: BTreeSet<RepoPath> =
        plain.map(|it| split_symbol(it).map_or_else(|| RepoPath::known(it), |(file, _)| file)).collect();
    let mut listings = HashMap::new();
    let absent = |path: RepoPath| {
        let names = listings.entry(path.parent().unwrap_or_default()).or_insert_with_key(&names_in);
        if names.iter().any(|name| name == path.name()) {
            return None;
        }
        let is_slip = |name: &&String| strsim::osa_distance(&name.to_lowercase(), &path.name().to_lowercase()) <= 1;
        Some(
            names
                .iter()
                .filter(is_slip)
                .min()
                .map_or(path.to_string(), |name| format!("{path} (did you mean {name}?)")),
        )
    };
    paths.into_iter().filter_map(absent).collect()
}

/// A pattern for just this file, whatever characters its name holds.
pub fn literal_pattern(path: &RepoPath) -> String {
    let is_at_an_end = |at: usize, c: char| at == 0 || at + c.len_utf8() == path.as_str().len();
    let escape = |(at, c): (usize, char)| match c {
        // A `?` stands for one byte.
        _ if c.is_control() || (is_at_an_end(at, c) && (c.is_whitespace() || QUOTES.contains(&c))) => {
            "?".repeat(c.len_utf8())
        }
        '*' | '?' | '{' | '}' => format!("[{c}]"),
        '\\' => "?".to_owned(),
        ' ' | ':' if slip(path.as_str()).is_some() => "?".to_owned(),
        _ => c.to_string(),
    };
    path.as_str().char_indices().map(escape).collect()
}

pub(crate) fn read_pattern(reader: &mut Reader, line: u32, typed: &str) -> Option<String> {
    let hint = "Give a path, a folder or a glob from the repository's root.";
    normalise_pattern(typed).map_err(|cause| reader.invalid(line, format!("{cause}."), hint)).ok()
}

/// The two halves of `FILE#SYMBOL`.
pub fn split_symbol(pattern: &str) -> Option<(RepoPath, &str)> {
    let (file, symbol) = pattern
        .match_indices('#')
        .map(|(at, _)| (RepoPath::known(&pattern[..at]), &pattern[at + 1..]))
        .find(|(file, _)| Grammar::of(file).is_some())?;
    Some((file, symbol.trim()))
}

fn globs(pattern: &str) -> Result<Vec<Glob>, globset::Error> {
    let (escaped, has_class) = escape_brackets(pattern);
    let has_choice = pattern.contains('{') && pattern.contains(',');
    if !(has_class || has_choice || pattern.contains(['*', '?'])) {
        return Ok(vec![]);
    }
    // `packages/*/src` names folders; `src/*` stays within one.
    let may_be_folder = !pattern.rsplit('/').next().unwrap_or_default().contains(['*', '?']);
    let forms = [Some(escaped.clone()), may_be_folder.then(|| format!("{escaped}/**"))];
    let build = |form: String| GlobBuilder::new(&form).literal_separator(true).backslash_escape(true).build();
    forms.into_iter().flatten().map(build).collect()
}

/// Web frameworks name folders `[id]`, so brackets are text unless they plainly hold a class:
/// ranges (`[a-z0-9]`), a negation (`[!_]`), an escape (`[*]`) or extensions (`*.[ch]`).
fn escape_brackets(pattern: &str) -> (String, bool) {
    let (mut escaped, mut has_class, mut rest) = (String::new(), false, pattern);
    while let Some((head, tail)) = rest.split_once('[') {
        escaped += head;
        let is_class = |(inner, _): &(&str, &str)| {
            let is_ranges = inner.as_bytes().chunks(3).all(|range| matches!(range, [from, b'-', to] if from < to));
            let is_escape = matches!(*inner, "*" | "?" | "{" | "}");
            !inner.is_empty() && (is_ranges || is_escape || inner.starts_with('!') || head.ends_with("*."))
        };
        match tail.split_once(']').filter(is_class) {
            Some((inner, after)) => (escaped, has_class, rest) = (format!("{escaped}[{inner}]"), true, after),
            None => (escaped, rest) = (escaped + "\\[", tail),
        }
    }
    (escaped + rest, has_class)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_what_people_mean() {
        let cases = [
            ("src/a.rs", "src/a.rs", "src/a.rs.bak"),
            ("src/", "src/deep/a.rs", "srcs/a.rs"),
            ("src/*.rs", "src/a.rs", "src/deep/a.rs"),
            ("src/*", "src/a.rs", "src/deep/a.rs"),
            ("src/*/", "src/deep/a.rs", "src/a.rs"),
            ("**/*.md", "README.md", "README.txt"),
            ("packages/*/src", "packages/a/src/x/y.ts", "packages/a/test/y.ts"),
            ("app/[id].ts", "app/[id].ts", "app/i.ts"),
            ("app/[user-id]/**", "app/[user-id]/page.tsx", "app/u/page.tsx"),
            ("app/[[...slug]]/*.tsx", "app/[[...slug]]/page.tsx", "app/s/page.tsx"),
            ("v[0-9]/*.[ch]", "v1/a.h", "vx/a.h"),
            ("src/{a,b}.rs", "src/b.rs", "src/c.rs"),
            ("{{name}}/a.py", "{{name}}/a.py", "name/a.py"),
            ("docs/C#/a.md", "docs/C#/a.md", "docs/C"),
            (&literal_pattern(&RepoPath::known("a, b (1)")), "a, b (1)", "a"),
            (&literal_pattern(&RepoPath::known("`a\tb’ ")), "`a\tb’ ", "a\tb"),
            (&literal_pattern(&RepoPath::known("“a”")), "“a”", "a"),
            ("“a.txt”", "a.txt", "b.txt"),
            (&literal_pattern(&RepoPath::known("a*.txt")), "a*.txt", "ab.txt"),
        ];
        for (typed, inside, outside) in cases {
            let patterns = Patterns::new([&normalise_pattern(typed).unwrap()]);
            assert!(patterns.matches(&RepoPath::known(inside)), "{typed} should match {inside}");
            assert!(!patterns.matches(&RepoPath::known(outside)), "{typed} should not match {outside}");
        }
    }

    #[test]
    fn patterns_that_would_mislead_are_refused() {
        for typed in ["!src/a.rs", "../a", "A.java#run", "src/*.rs#run", "a.py#", "src/{a,b", "src\new.py"] {
            assert!(normalise_pattern(typed).is_err(), "{typed}");
        }
    }
}

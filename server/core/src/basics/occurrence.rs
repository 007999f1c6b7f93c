//! Tells apart findings or breaches that read the same, so that a ruling stays with its own as the code moves.

use super::id::Digest;
use super::text::squeeze;
use serde::{Deserialize, Serialize};

/// A line that starts with one of these opens a block that has no name.
const CONTROL_WORDS: &[&str] = &[
    "case", "catch", "default", "do", "elif", "else", "elsif", "ensure", "except", "finally", "for", "foreach", "if",
    "loop", "match", "rescue", "return", "switch", "try", "unless", "when", "where", "while", "with",
];

/// Digests of the code that surrounds one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Surroundings {
    /// The named blocks that hold it.
    pub block: String,
    pub above: String,
    pub below: String,
}

/// One of several things in a file that read the same.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Occurrence {
    #[serde(flatten)]
    surroundings: Surroundings,
    is_alone_in_block: bool,
    /// How many have just these surroundings, and which of those it is, from 0.
    twins: usize,
    position: usize,
}

impl Surroundings {
    /// `at` counts from 0.
    pub fn of(lines: &[&str], at: usize) -> Self {
        let above = at.checked_sub(1).and_then(|above| lines.get(above));
        Self { block: block_of(lines, at), above: mark(above), below: mark(lines.get(at + 1)) }
    }
}

impl Occurrence {
    /// `alike` are in the order of their lines.
    pub fn among(alike: &[Surroundings], at: usize) -> Self {
        let own = &alike[at];
        Self {
            surroundings: own.clone(),
            is_alone_in_block: alike.iter().filter(|other| other.block == own.block).count() == 1,
            twins: alike.iter().filter(|other| *other == own).count(),
            position: alike[..at].iter().filter(|other| *other == own).count(),
        }
    }

    /// Whether this is surely the `earlier` one. Where that can't be told, it is not.
    pub fn is_still(&self, earlier: &Self) -> bool {
        if self.is_alone_in_block && earlier.is_alone_in_block {
            return self.surroundings.block == earlier.surroundings.block;
        }
        self.surroundings == earlier.surroundings && self.twins == earlier.twins && self.position == earlier.position
    }
}

/// A short digest of a line, whatever its spacing.
pub fn mark(line: Option<&&str>) -> String {
    Digest::of_bytes(squeeze(line.copied().unwrap_or_default()).as_bytes()).short().to_owned()
}

/// A digest of the names of the functions and types that hold a line, and of the other lines that give it its
/// meaning. It goes by indentation, so it serves every language, and code that does not parse.
pub fn block_of(lines: &[&str], at: usize) -> String {
    let mut indent = lines.get(at).map_or(0, |line| indent_of(line));
    let mut names = vec![];
    for line in lines[..at.min(lines.len())].iter().rev() {
        if indent == 0 {
            break;
        }
        if indent_of(line) < indent && line.trim_start().starts_with(is_in_a_name) {
            indent = indent_of(line);
            if let Some(name) = name_in(line.trim()) {
                names.push(name);
            }
        }
    }
    names.extend(rest_of_statement(lines, at).iter().map(|line| line.trim()).filter(|line| !line.is_empty()));
    Digest::of(&names).short().to_owned()
}

/// The arguments of a call that the line opens, or the code whose errors it handles.
fn rest_of_statement<'a>(lines: &'a [&'a str], at: usize) -> &'a [&'a str] {
    let Some(line) = lines.get(at) else { return &[] };
    let is_inside = |other: &&&str| other.trim().is_empty() || indent_of(other) > indent_of(line);
    let first_word = line.split(|c| !is_in_a_name(c)).find(|word| !word.is_empty());
    if matches!(first_word, Some("except" | "catch" | "rescue")) {
        return &lines[at - lines[..at].iter().rev().take_while(is_inside).count()..at];
    }
    if line.trim_end().ends_with(['(', ',']) {
        return &lines[at + 1..=at + lines[at + 1..].iter().take_while(is_inside).count()];
    }
    &[]
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// What a line that opens a block calls it: `parse` in `pub fn parse(text: &str) {`, or a test's title.
fn name_in(line: &str) -> Option<&str> {
    let words = |text| str::split(text, |c| !is_in_a_name(c)).filter(|word| !word.is_empty());
    if CONTROL_WORDS.contains(&words(line).next()?) {
        return None;
    }
    let call =
        line.match_indices('(').map(|(at, _)| at).find(|at| line[..*at].ends_with(|c| is_in_a_name(c) || c == '>'));
    match call {
        Some(at) if line[at + 1..].starts_with(['"', '\'', '`']) => line[at..].split(',').next(),
        Some(at) if line[..at].ends_with('>') => words(line[..at].split('<').next()?).next_back(),
        Some(at) => words(&line[..at]).next_back(),
        None => line.split(['=', '{', ':']).next().map(str::trim),
    }
}

fn is_in_a_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

#[cfg(test)]
mod tests {
    use super::*;

    fn block(text: &str) -> String {
        let lines: Vec<&str> = text.lines().collect();
        block_of(&lines, lines.iter().position(|line| line.contains("HERE")).unwrap())
    }

    #[test]
    fn a_block_is_known_by_its_name_alone() {
        let plain = block("def fake():\n    HERE\n");
        for same in [
            "async def fake(a, b):\n    if a:\n\n        HERE\n",
            "def fake(\n    a,\n) -> int:\n    HERE\n",
            "pub fn fake<T: Into<String>>(a: T) {\n    HERE\n",
            "func (r *Repo) fake() {\n\tHERE\n",
            "void fake()\n{\n  HERE\n",
        ] {
            assert_eq!(block(same), plain, "{same}");
        }
        for other in
            ["def real():\n    HERE\n", "class A:\n    def fake():\n        HERE\n", "def fake(): pass\nHERE\n"]
        {
            assert_ne!(block(other), plain, "{other}");
        }
        assert_ne!(block("it('a', () => {\n  HERE\n"), block("it('b', () => {\n  HERE\n"));
    }

    #[test]
    fn a_line_is_known_by_the_rest_of_its_statement() {
        let handler =
            |tried: &str| block(&format!("def f():\n    try:\n        {tried}\n    except HERE:\n        pass\n"));
        assert_ne!(handler("clean()"), handler("pay()"));
        assert_ne!(block("HERE(\n    'ls',\n)\n"), block("HERE(\n    input(),\n)\n"));
        assert_eq!(block("HERE(\n    'ls',\n)\n"), block("first()\nHERE(\n  'ls',\n)\nlast()\n"));
    }
}

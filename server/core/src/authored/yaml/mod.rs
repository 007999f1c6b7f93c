//! YAML as people type it, read into text values that know their line.

mod parser;
mod values;

pub(crate) use values::{choice, number, one_of};

use crate::basics::path::RepoPath;
use crate::basics::text::did_you_mean;
use crate::problem::{Code, Problem};
use parser::SyntaxError;

/// This limit holds for the lists and quotations of Markdown too.
pub const MAX_DEPTH: usize = 32;
/// One file gets at most this many errors, and no more warnings once it has this many problems.
const MOST_PROBLEMS: usize = 100;

#[derive(Clone, Debug)]
pub struct Node {
    pub line: u32,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub enum Value {
    Empty,
    Text(String),
    List(Vec<Node>),
    Map(Vec<Field>),
}

#[derive(Clone, Debug)]
pub struct Field {
    pub key: String,
    pub line: u32,
    pub node: Node,
}

/// Reads values of one file, and collects all that is wrong with them.
pub struct Reader<'a> {
    pub path: &'a RepoPath,
    pub problems: Vec<Problem>,
}

impl<'a> Reader<'a> {
    pub fn new(path: &'a RepoPath) -> Self {
        Self { path, problems: vec![] }
    }

    pub fn invalid(&mut self, line: u32, message: impl Into<String>, hint: impl Into<String>) {
        self.refuse(line, Problem::new(Code::InvalidFile, message).hint(hint));
    }

    pub fn refuse(&mut self, line: u32, error: Problem) {
        if self.problems.iter().filter(|problem| problem.is_error()).count() < MOST_PROBLEMS {
            self.problems.push(error.at(self.path, line));
        }
    }

    pub fn warn(&mut self, line: u32, problem: Problem) {
        if self.problems.len() < MOST_PROBLEMS {
            self.problems.push(problem.at(self.path, line));
        }
    }

    /// Parses `text` as a map, and returns its [fields](Self::fields). Text that is not valid YAML has none.
    pub fn parse_fields(&mut self, text: &str, lines_above: u32, what: &str, known: &[&str]) -> Vec<Field> {
        let Some(root) = self.parse(text, lines_above) else { return vec![] };
        self.fields(root, what, known)
    }

    /// Parses `text`, which starts after `lines_above` lines of its file.
    pub fn parse(&mut self, text: &str, lines_above: u32) -> Option<Node> {
        let text = "\n".repeat(lines_above as usize) + &parser::forgive(text);
        match parser::parse(&text) {
            Ok(node) => Some(node),
            Err(SyntaxError { line, cause }) => {
                // The parser may stop past the last line.
                let line = line.min(text.lines().count().max(1) as u32);
                let hint = "Check the indentation, and put quotes round a value that holds any of * [ ] { } : #";
                self.invalid(line, format!("This is not valid YAML: {cause}."), hint);
                None
            }
        }
    }

    /// The entries of a map, with their keys as typed.
    pub fn entries(&mut self, node: Node, what: &str) -> Vec<Field> {
        match node.value {
            Value::Empty => vec![],
            Value::Map(fields) => fields,
            _ => {
                let hint = "Write each one as `key: value`, with a space after the colon.";
                self.invalid(node.line, format!("Expected keys and values for {what}."), hint);
                vec![]
            }
        }
    }

    /// The entries of a map whose keys are `known`, in any letter case. Others get a warning.
    pub fn fields(&mut self, node: Node, what: &str, known: &[&str]) -> Vec<Field> {
        let mut fields: Vec<Field> = vec![];
        for field in self.entries(node, what) {
            let key = field.key.to_lowercase().replace(['-', ' '], "_");
            if fields.iter().any(|earlier| earlier.key == key) {
                self.invalid(field.line, format!("`{key}` is given twice."), "Keep one of them.");
            } else if known.contains(&key.as_str()) {
                fields.push(Field { key, ..field });
            } else {
                self.warn_of_unknown_key(&field, &key, what, known);
            }
        }
        fields
    }

    pub fn text(&mut self, field: &Field) -> Option<String> {
        match &field.node.value {
            Value::Text(text) => Some(text.trim().to_owned()),
            Value::Empty => None,
            _ => {
                let message = format!("`{}` takes one value.", field.key);
                self.invalid(field.line, message, "Put the value in quotes, on one line.");
                None
            }
        }
    }

    /// A list of texts, each with its line. A single text is a list of one.
    pub fn texts(&mut self, field: &Field) -> Vec<(u32, String)> {
        let items = match &field.node.value {
            Value::List(items) => items.as_slice(),
            _ => std::slice::from_ref(&field.node),
        };
        let mut texts = vec![];
        for item in items {
            match &item.value {
                Value::Text(text) if !text.trim().is_empty() => texts.push((item.line, text.trim().to_owned())),
                Value::Text(_) | Value::Empty => {}
                Value::List(_) | Value::Map(_) => {
                    let message = format!("Each item of `{}` must be plain text.", field.key);
                    let hint = "Put quotes round an item that starts with [ or {, or that holds a colon.";
                    self.invalid(item.line, message, hint);
                }
            }
        }
        texts
    }

    fn warn_of_unknown_key(&mut self, field: &Field, key: &str, what: &str, known: &[&str]) {
        // The search for a near key is slow, and is not made for a warning that would be dropped.
        if self.problems.len() >= MOST_PROBLEMS {
            return;
        }
        let all_keys = || format!("The known keys are {}.", known.join(", "));
        let hint = did_you_mean(key, known.iter().copied()).unwrap_or_else(all_keys);
        let message = format!("`{}` is not a key of {what}, and has no effect.", field.key);
        self.warn(field.line, Problem::new(Code::UnknownKey, message).hint(hint));
    }
}

/// Spells `text` as a YAML value that reads back as itself, in a block or between brackets.
pub fn quote(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "_-./*".contains(c))
        && text.starts_with(|c: char| c.is_alphanumeric() || "_.".contains(c))
        && !text.eq_ignore_ascii_case("null");
    if is_plain { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

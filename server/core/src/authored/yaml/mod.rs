//! YAML as people type it, read into text values that know their line.

use crate::basics::path::RepoPath;
use crate::basics::text::did_you_mean;
use crate::problem::{Code, Problem};
use granit_parser::{Event, Parser, ScalarStyle};

/// Of each kind, for one file.
const MOST_PROBLEMS: usize = 100;
/// For Markdown too.
pub const MAX_DEPTH: usize = 32;
const MAX_VALUE_KIB: usize = 16;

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

impl Reader<'_> {
    pub fn invalid(&mut self, line: u32, message: impl Into<String>, hint: impl Into<String>) {
        if self.problems.iter().filter(|it| it.is_error()).count() < MOST_PROBLEMS {
            self.problems.push(Problem::new(Code::InvalidFile, message).at(self.path, line).hint(hint));
        }
    }

    pub fn warn(&mut self, line: u32, problem: Problem) {
        if self.problems.len() < MOST_PROBLEMS {
            self.problems.push(problem.at(self.path, line));
        }
    }

    /// Parses `text`, which starts after `lines_above` lines of its file.
    pub fn parse(&mut self, text: &str, lines_above: u32) -> Option<Node> {
        let text = "\n".repeat(lines_above as usize) + &forgive(text);
        match build(&text) {
            Ok(node) => Some(node),
            Err((line, cause)) => {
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
            } else if self.problems.len() < MOST_PROBLEMS {
                let hint = did_you_mean(&key, known.iter().copied())
                    .unwrap_or_else(|| format!("The known keys are {}.", known.join(", ")));
                let message = format!("`{}` is not a key of {what}, and has no effect.", field.key);
                self.warn(field.line, Problem::new(Code::UnknownKey, message).hint(hint));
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
                _ => self.invalid(
                    item.line,
                    format!("Each item of `{}` must be plain text.", field.key),
                    "Put quotes round an item that starts with [ or {, or that holds a colon.",
                ),
            }
        }
        texts
    }
}

/// `text` as a YAML value that reads back as itself, in a block or between brackets.
pub fn quote(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "_-./*".contains(c))
        && text.starts_with(|c: char| c.is_alphanumeric() || "_.".contains(c))
        && !text.eq_ignore_ascii_case("null");
    if is_plain { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

/// Mends the slips that have only one meaning: tabs for indentation, a glob with no quotes, and
/// backticks for quotes.
fn forgive(text: &str) -> String {
    let mut mended = String::with_capacity(text.len());
    for line in text.replace(":\u{a0}", ": ").replace("-\u{a0}", "- ").lines() {
        let body = line.trim_start_matches([' ', '\t']);
        mended.push_str(&line[..line.len() - body.len()].replace('\t', "    "));
        let key = body.split_once(": ").filter(|(key, _)| key.chars().all(|c| c.is_alphanumeric() || c == '_'));
        let value = body.strip_prefix("- ").or(key.map(|(_, value)| value)).unwrap_or_default().trim_start();
        let lead = &body[..body.len() - value.len()];
        let value = value.split(" #").next().unwrap_or_default().trim_end();
        let flow = value.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let unticked =
            |text: &str| quote(text.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')).unwrap_or(text));
        match flow {
            _ if value.starts_with('`') && value.ends_with('`') => mended.extend([lead, &unticked(value)]),
            _ if value.starts_with('*') => mended.extend([lead, &quote(value)]),
            Some(items) if items.contains(['*', '`']) && !items.contains(['"', '\'', '{', '[']) => {
                let items: Vec<String> = items.split(',').map(|item| unticked(item.trim())).collect();
                mended.extend([lead, "[", &items.join(", "), "]"]);
            }
            _ => mended.push_str(body),
        }
        mended.push('\n');
    }
    mended
}

fn build(text: &str) -> Result<Node, (u32, String)> {
    // Each open collection: its line, and its children so far (a map's alternate key and value).
    let mut open: Vec<(u32, Vec<Node>)> = vec![];
    let (mut root, too_deep) = (None, format!("it nests more than {MAX_DEPTH} levels deep"));
    for item in Parser::new_from_str(text) {
        let (event, span) = item.map_err(|error| {
            let cause = match error.info() {
                info if info.contains("unknown anchor") => "a value that starts with * needs quotes".into(),
                info => info.replace("recursion limit exceeded", &too_deep),
            };
            (error.marker().line() as u32, cause)
        })?;
        let line = span.start.line() as u32;
        let node = match event {
            Event::Scalar { value, style, tag, .. } => {
                if tag.is_some() {
                    return Err((line, "a value that starts with ! needs quotes".into()));
                }
                if value.len() > MAX_VALUE_KIB << 10 {
                    return Err((line, format!("a value is longer than the limit of {MAX_VALUE_KIB} KiB")));
                }
                let is_null = matches!(style, ScalarStyle::Plain { .. }) && matches!(&*value, "" | "~" | "null");
                Node { line, value: if is_null { Value::Empty } else { Value::Text(value.into_owned()) } }
            }
            Event::SequenceStart { .. } | Event::MappingStart { .. } if open.len() == MAX_DEPTH => {
                return Err((line, too_deep));
            }
            Event::SequenceStart { .. } | Event::MappingStart { .. } => {
                open.push((line, vec![]));
                continue;
            }
            Event::SequenceEnd { .. } => {
                let (line, items) = open.pop().unwrap_or_default();
                Node { line, value: Value::List(items) }
            }
            Event::MappingEnd { .. } => {
                let (line, children) = open.pop().unwrap_or_default();
                Node { line, value: Value::Map(pair_up(children)?) }
            }
            Event::Alias { .. } => return Err((line, "Ambit does not follow aliases".into())),
            _ => continue,
        };
        match (open.last_mut(), &root, &node.value) {
            (Some((_, children)), ..) => children.push(node),
            (None, _, Value::Empty) => {}
            (None, None, _) => root = Some(node),
            (None, Some(_), _) => return Err((line, "a second document starts here".into())),
        }
    }
    Ok(root.unwrap_or(Node { line: 1, value: Value::Empty }))
}

fn pair_up(children: Vec<Node>) -> Result<Vec<Field>, (u32, String)> {
    let mut children = children.into_iter();
    let mut fields = vec![];
    while let (Some(key), Some(node)) = (children.next(), children.next()) {
        let Value::Text(name) = key.value else {
            return Err((key.line, "a key must be plain text".into()));
        };
        fields.push(Field { key: name, line: key.line, node });
    }
    Ok(fields)
}

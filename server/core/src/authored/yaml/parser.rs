//! Turns YAML's text into nodes, after mending the slips that have only one meaning.

use super::{Field, MAX_DEPTH, Node, Value, quote};
use granit_parser::{Event, Parser, ScalarStyle};

const MAX_VALUE_KIB: usize = 16;

pub struct SyntaxError {
    pub line: u32,
    pub cause: String,
}

/// A list or a map whose end has not been reached.
#[derive(Default)]
struct OpenCollection {
    line: u32,
    /// In a map, keys and values alternate.
    children: Vec<Node>,
}

/// Mends tabs for indentation, a glob with no quotes, and backticks for quotes. Each line keeps its number.
pub fn forgive(text: &str) -> String {
    let mut mended = String::with_capacity(text.len());
    for line in text.replace(":\u{a0}", ": ").replace("-\u{a0}", "- ").lines() {
        let body = line.trim_start_matches([' ', '\t']);
        let indent = &line[..line.len() - body.len()];
        mended.push_str(&indent.replace('\t', "    "));
        let (lead, value) = split_before_value(body);
        if let Some(quoted) = with_missing_quotes(value) {
            mended.push_str(lead);
            mended.push_str(&quoted);
        } else {
            mended.push_str(body);
        }
        mended.push('\n');
    }
    mended
}

pub fn parse(text: &str) -> Result<Node, SyntaxError> {
    let mut open: Vec<OpenCollection> = vec![];
    let mut root = None;
    for item in Parser::new_from_str(text) {
        let (event, span) =
            item.map_err(|error| SyntaxError::of_parser(error.marker().line() as u32, &error.info()))?;
        let line = span.start.line() as u32;
        let node = match event {
            Event::Scalar { tag: Some(_), .. } => {
                return Err(SyntaxError::new(line, "a value that starts with ! needs quotes"));
            }
            Event::Scalar { value, style, .. } => scalar(line, value.into_owned(), style)?,
            Event::SequenceStart { .. } | Event::MappingStart { .. } => {
                if open.len() == MAX_DEPTH {
                    return Err(SyntaxError::new(line, too_deep()));
                }
                open.push(OpenCollection { line, children: vec![] });
                continue;
            }
            Event::SequenceEnd { .. } => open.pop().unwrap_or_default().into_list(),
            Event::MappingEnd { .. } => open.pop().unwrap_or_default().into_map()?,
            Event::Alias { .. } => return Err(SyntaxError::new(line, "Ambit does not follow aliases")),
            _ => continue,
        };
        if let Some(parent) = open.last_mut() {
            parent.children.push(node);
        } else if !matches!(node.value, Value::Empty) {
            if root.is_some() {
                return Err(SyntaxError::new(line, "a second document starts here"));
            }
            root = Some(node);
        }
    }
    Ok(root.unwrap_or(Node { line: 1, value: Value::Empty }))
}

impl SyntaxError {
    fn new(line: u32, cause: impl Into<String>) -> Self {
        Self { line, cause: cause.into() }
    }

    /// Puts what the parser says in words that tell what to change.
    fn of_parser(line: u32, message: &str) -> Self {
        if message.contains("unknown anchor") {
            return Self::new(line, "a value that starts with * needs quotes");
        }
        Self::new(line, message.replace("recursion limit exceeded", &too_deep()))
    }
}

impl OpenCollection {
    fn into_list(self) -> Node {
        Node { line: self.line, value: Value::List(self.children) }
    }

    fn into_map(self) -> Result<Node, SyntaxError> {
        let mut children = self.children.into_iter();
        let mut fields = vec![];
        while let Some(key) = children.next()
            && let Some(node) = children.next()
        {
            let Value::Text(name) = key.value else {
                return Err(SyntaxError::new(key.line, "a key must be plain text"));
            };
            fields.push(Field { key: name, line: key.line, node });
        }
        Ok(Node { line: self.line, value: Value::Map(fields) })
    }
}

fn scalar(line: u32, text: String, style: ScalarStyle) -> Result<Node, SyntaxError> {
    if text.len() > MAX_VALUE_KIB << 10 {
        return Err(SyntaxError::new(line, format!("a value is longer than the limit of {MAX_VALUE_KIB} KiB")));
    }
    let is_null = matches!(style, ScalarStyle::Plain { .. }) && matches!(text.as_str(), "" | "~" | "null");
    Ok(Node { line, value: if is_null { Value::Empty } else { Value::Text(text) } })
}

fn too_deep() -> String {
    format!("it nests more than {MAX_DEPTH} levels deep")
}

/// Splits `- value` or `key: value`. Any other line has an empty value.
fn split_before_value(line: &str) -> (&str, &str) {
    let value = if let Some(item) = line.strip_prefix("- ") {
        item
    } else if let Some((key, value)) = line.split_once(": ")
        && key.chars().all(|c| c.is_alphanumeric() || c == '_')
    {
        value
    } else {
        ""
    };
    line.split_at(line.len() - value.trim_start().len())
}

/// Returns `None` if the value needs no mending. A mended value loses the comment after it.
fn with_missing_quotes(value: &str) -> Option<String> {
    let value = value.split(" #").next().unwrap_or_default().trim_end();
    if value.starts_with('*') || (value.starts_with('`') && value.ends_with('`')) {
        return Some(quote(without_backticks(value)));
    }
    let items = value.strip_prefix('[')?.strip_suffix(']')?;
    // A comma inside quotes or brackets does not end an item, so such a list is left to the parser.
    if !items.contains(['*', '`']) || items.contains(['"', '\'', '{', '[']) {
        return None;
    }
    let items: Vec<String> = items.split(',').map(|item| quote(without_backticks(item.trim()))).collect();
    Some(format!("[{}]", items.join(", ")))
}

fn without_backticks(text: &str) -> &str {
    text.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')).unwrap_or(text)
}

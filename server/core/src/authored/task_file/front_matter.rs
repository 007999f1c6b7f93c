//! The keys of a task's front matter, under their own names and under the others that people give them.

use super::check::{self, Label};
use super::inline::is_among;
use super::item::split_id;
use super::lists::{looks_like_a_path, means_nothing};
use super::outline::{Form, Node};
use super::report::Report;
use super::topic::Topic;
use crate::authored::layout::Layout;
use crate::authored::yaml::{self, Field, Value};

const KEYS: &[&str] = &["files", "blocked_by", "requirements", "source", "source_text", "agent", "title", "status"];
/// The keys by which the files that may change are sorted, or under which one of them is named.
const KEYS_OF_PATHS: &str = "add, allow, allowed, change, create, delete, edit, file, files, include, modify, new, \
    path, paths, remove, test, tests, update, write";
const KEYS_OF_REMARKS: &str = "action, description, note, purpose, reason, why";
const KEYS_OF_WORDS: &str = "criterion, desc, description, name, statement, summary, text, title, what";

#[derive(Default)]
pub struct FrontMatter {
    /// The fields that have the manual's names.
    pub fields: Vec<Field>,
    /// The fields that mean `files` or `blocked_by`, with those names.
    pub renamed: Vec<Field>,
    /// The criteria that it lists, as the items of a list in the body would be.
    pub criteria: Vec<Node>,
}

impl FrontMatter {
    pub fn read(layout: &Layout, report: &mut Report) -> Self {
        report_toml(layout, report);
        let mut front = Self::default();
        let Some(root) = report.reader.parse(layout.front_matter, layout.lines_above_front_matter) else {
            return front;
        };
        let line = root.line;
        let mut others = vec![];
        for field in report.reader.entries(root, "a task") {
            let has_own_name = KEYS.contains(&field.key.to_lowercase().replace(['-', ' '], "_").as_str());
            match Topic::of(&field.key) {
                Some(Topic::Criteria) => front.criteria.extend(items_of(&field.node)),
                Some(Topic::Files) => match paths_in(&field.node) {
                    Some(paths) if has_own_name => others.push(with_items(field, "files", paths)),
                    Some(paths) if field.key != "scope" || paths.iter().any(is_path) => {
                        front.renamed.push(with_items(field, "files", paths));
                    }
                    _ => others.push(field),
                },
                Some(Topic::Dependencies) if !has_own_name => {
                    let ids = report.reader.texts(&field).into_iter().filter(|(_, ids)| !means_nothing(ids));
                    let ids =
                        ids.flat_map(|(line, ids)| ids.split(',').map(|id| text_at(line, id)).collect::<Vec<_>>());
                    front.renamed.push(with_items(field, "blocked_by", ids.collect()));
                }
                _ => others.push(field),
            }
        }
        front.fields = report.reader.fields(yaml::Node { line, value: Value::Map(others) }, "a task", KEYS);
        front
    }
}

fn with_items(field: Field, key: &str, items: Vec<yaml::Node>) -> Field {
    Field { key: key.to_owned(), line: field.line, node: yaml::Node { line: field.line, value: Value::List(items) } }
}

fn text_at(line: u32, text: &str) -> yaml::Node {
    yaml::Node { line, value: Value::Text(text.to_owned()) }
}

fn is_path(node: &yaml::Node) -> bool {
    matches!(&node.value, Value::Text(text) if looks_like_a_path(text))
}

/// The paths of a list, or of a map such as `{modify: [a], create: [b]}`. Any other value gives `None`.
fn paths_in(node: &yaml::Node) -> Option<Vec<yaml::Node>> {
    let mut paths = vec![];
    match &node.value {
        Value::Empty | Value::Text(_) => paths.push(node.clone()),
        // A list in a list is a path such as `[id].ts` that lacks its quotes.
        Value::List(items) if items.iter().any(|item| matches!(item.value, Value::List(_))) => return None,
        Value::List(items) => {
            for item in items {
                paths.extend(paths_in(item)?);
            }
        }
        Value::Map(fields) => {
            for field in fields.iter().filter(|field| !is_among(&field.key, KEYS_OF_REMARKS)) {
                if !is_among(&field.key, KEYS_OF_PATHS) {
                    return None;
                }
                paths.extend(paths_in(&field.node)?);
            }
        }
    }
    Some(paths)
}

fn items_of(node: &yaml::Node) -> Vec<Node> {
    match &node.value {
        Value::Empty => vec![],
        Value::Text(text) => {
            let lines = text.lines().filter(|line| !line.trim().is_empty());
            lines.map(|line| Node::new(node.line, Form::Bullet, Node::of_line(node.line, line).text)).collect()
        }
        Value::List(items) => items.iter().flat_map(item_of).collect(),
        Value::Map(fields) => fields.iter().flat_map(items_of_field).collect(),
    }
}

/// A map in a list is one criterion: its id, its words, and its other keys under them.
fn item_of(node: &yaml::Node) -> Vec<Node> {
    let Value::Map(fields) = &node.value else { return items_of(node) };
    let mut id = String::new();
    let mut words = vec![];
    let mut children = vec![];
    for field in fields {
        match &field.node.value {
            Value::Text(text) if field.key == "id" => id = format!("{text}: "),
            Value::Text(text) if is_among(&field.key, KEYS_OF_WORDS) => words.push(text.trim()),
            _ => children.extend(items_of_field(field)),
        }
    }
    if split_id(&id).is_none() {
        id.clear();
    }
    let mut item = Node::new(node.line, Form::Bullet, id + &words.join(" "));
    if words.is_empty() && !children.is_empty() {
        let first = children.remove(0);
        item.text += &first.text;
        item.children = first.children;
    }
    item.children.extend(children);
    vec![item]
}

fn items_of_field(field: &Field) -> Vec<Node> {
    let Value::Text(text) = &field.node.value else {
        let mut label = Node::new(field.line, Form::Bullet, format!("{}:", field.key));
        label.children = items_of(&field.node);
        return vec![label];
    };
    let is_script = Label::of(&field.key).is_some() && text.trim().contains('\n');
    let value = if is_script { check::joined_commands(text.lines().map(str::trim)) } else { text.trim().to_owned() };
    vec![Node::new(field.line, Form::Bullet, format!("{}: {value}", field.key))]
}

fn report_toml(layout: &Layout, report: &mut Report) {
    let mut written = layout.body.iter().filter(|line| !line.text.is_empty());
    if let Some(opening) = written.next()
        && opening.text == "+++"
        && let Some(closing) = written.find(|line| line.text == "+++")
    {
        let fix = report.rewriting("Change it to YAML", opening.number..=closing.number, |toml| {
            let lines: Vec<String> =
                toml.lines().map(|line| line.replace("+++", "---").replacen(" = ", ": ", 1)).collect();
            lines.join("\n")
        });
        let hint = "Write it as YAML, between two lines of `---`.";
        report.error(opening.number, "Ambit does not read front matter in TOML.", hint, Some(fix));
    }
}

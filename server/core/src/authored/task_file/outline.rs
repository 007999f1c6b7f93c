//! A task's body as a tree. It goes by indentation, because people nest lists in ways that Markdown does not.

use super::inline::split_label;
use super::item::Item;
use crate::authored::layout::{Kind, Line};
use crate::authored::yaml::MAX_DEPTH;

/// One line, or one code block, with all that is under it.
#[derive(Clone, Debug)]
pub struct Node {
    pub line: u32,
    pub form: Form,
    /// The line as typed, without its indentation, its bullet, its checkbox or a heading's marks.
    pub text: String,
    pub follows_gap: bool,
    pub children: Vec<Node>,
    indent: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Heading(usize),
    Bullet,
    Checkbox { is_ticked: bool },
    Plain,
    Code(CodeBlock),
}

#[derive(Clone, Debug, PartialEq)]
pub struct CodeBlock {
    pub language: String,
    /// The lines between the fences that are not blank, trimmed, each with its number.
    pub lines: Vec<(u32, String)>,
    pub last_line: u32,
}

pub fn outline(body: &[Line]) -> Vec<Node> {
    let mut tree = Tree::default();
    let mut follows_gap = true;
    for lines in body.chunk_by(|line, next| matches!(line.kind, Kind::Fenced(_)) && line.kind == next.kind) {
        let Some(node) = node_of(lines) else {
            follows_gap = true;
            continue;
        };
        if !follows_gap && tree.completes_code_span(&node) {
            continue;
        }
        let is_block = matches!(node.form, Form::Heading(_) | Form::Code(_));
        tree.add(Node { follows_gap, ..node });
        follows_gap = is_block;
    }
    while !tree.open.is_empty() {
        tree.close_innermost();
    }
    tree.roots
}

impl Node {
    pub fn new(line: u32, form: Form, text: impl Into<String>) -> Self {
        Self { line, form, text: text.into(), follows_gap: false, children: vec![], indent: 0 }
    }

    /// Reads a line that may have a bullet or a checkbox.
    pub fn of_line(line: u32, text: &str) -> Self {
        // Pasted text may have a no-break space in an empty box.
        let text = text.replacen("[\u{a0}]", "[ ]", 1);
        let item = Item::of(&text);
        let form = if item.has_checkbox {
            Form::Checkbox { is_ticked: item.is_ticked }
        } else if item.is_listed {
            Form::Bullet
        } else {
            Form::Plain
        };
        Self { indent: item.indent, ..Self::new(line, form, item.text) }
    }

    pub fn is_heading(&self) -> bool {
        matches!(self.form, Form::Heading(_))
    }

    pub fn is_checkbox(&self) -> bool {
        matches!(self.form, Form::Checkbox { .. })
    }

    pub fn is_listed(&self) -> bool {
        self.form == Form::Bullet || self.is_checkbox()
    }

    pub fn is_indented(&self) -> bool {
        self.indent > 0
    }

    pub fn is_table_row(&self) -> bool {
        self.form == Form::Plain && self.text.starts_with('|')
    }

    pub fn code(&self) -> Option<&CodeBlock> {
        if let Form::Code(block) = &self.form { Some(block) } else { None }
    }

    /// Whether this is a line such as "All of these:" or "**Errors**", which only introduces what follows.
    pub fn is_lead_in(&self) -> bool {
        let is_all_bold = self.text.strip_prefix("**").is_some_and(|rest| rest.find("**") == rest.len().checked_sub(2));
        is_all_bold || self.text.trim_end_matches(['*', '_']).ends_with([':', '：'])
    }

    /// What this names and what it says of that, as in "Files: a.py". A heading or a lead-in may only name.
    pub fn name_and_value(&self) -> Option<(&str, &str)> {
        if let Some(parts) = split_label(&self.text) {
            return Some(parts);
        }
        if self.is_heading() || self.is_lead_in() { Some((&self.text, "")) } else { None }
    }

    /// This node and all that is under it, in order.
    pub fn walk(&self) -> Vec<&Node> {
        let mut nodes = vec![self];
        nodes.extend(self.children.iter().flat_map(Self::walk));
        nodes
    }

    fn holds(&self, next: &Node) -> bool {
        match (&self.form, &next.form) {
            (Form::Heading(level), Form::Heading(next_level)) => level < next_level,
            (Form::Heading(_), _) => true,
            (Form::Code(_), _) | (_, Form::Heading(_)) => false,
            _ => next.indent > self.indent,
        }
    }
}

#[derive(Default)]
struct Tree {
    roots: Vec<Node>,
    /// The nodes that may get more children, outermost first.
    open: Vec<Node>,
}

impl Tree {
    fn add(&mut self, node: Node) {
        while self.open.len() > MAX_DEPTH || self.open.last().is_some_and(|open| !open.holds(&node)) {
            self.close_innermost();
        }
        self.open.push(node);
    }

    /// Joins a line to the one above if the wrapping has cut a code span in two. Returns whether it did.
    fn completes_code_span(&mut self, node: &Node) -> bool {
        let is_open = |text: &str| text.matches('`').count() % 2 == 1;
        let Some(above) = self.open.last_mut() else { return false };
        if node.form != Form::Plain || !is_open(&above.text) || !is_open(&node.text) || node.is_table_row() {
            return false;
        }
        above.text = format!("{} {}", above.text, node.text);
        true
    }

    fn close_innermost(&mut self) {
        let Some(node) = self.open.pop() else { return };
        match self.open.last_mut() {
            Some(parent) => parent.children.push(node),
            None => self.roots.push(node),
        }
    }
}

/// `lines` is one line, or a whole code block. A blank line or a rule gives no node.
fn node_of(lines: &[Line]) -> Option<Node> {
    let first = lines.first()?;
    let node = Node::of_line(first.number, &first.text);
    match first.kind {
        Kind::Heading(level) => Some(heading(first.number, level, first.heading())),
        Kind::Fenced(_) => Some(Node { form: Form::Code(code_block(&node.text, lines)), text: String::new(), ..node }),
        Kind::Prose if node.text.chars().all(|c| "-=*_ ".contains(c)) => None,
        Kind::Prose => Some(jira_heading(&node).unwrap_or(node)),
    }
}

fn heading(line: u32, level: usize, text: &str) -> Node {
    Node::new(line, Form::Heading(level), Item::of(text).text)
}

/// Jira writes a heading as `h2. Name`.
fn jira_heading(node: &Node) -> Option<Node> {
    let (level, text) = node.text.strip_prefix('h')?.split_once(". ")?;
    let level = level.parse().ok()?;
    if node.form == Form::Plain && (1..=6).contains(&level) { Some(heading(node.line, level, text)) } else { None }
}

fn code_block(opening_fence: &str, lines: &[Line]) -> CodeBlock {
    let language = opening_fence.trim_start_matches(['`', '~']).split_whitespace().next().unwrap_or_default();
    let inside = lines.get(1..lines.len() - 1).unwrap_or_default();
    let written = inside.iter().filter(|line| !line.text.trim().is_empty());
    CodeBlock {
        language: language.to_lowercase(),
        lines: written.map(|line| (line.number, line.text.trim().to_owned())).collect(),
        last_line: lines[lines.len() - 1].number,
    }
}

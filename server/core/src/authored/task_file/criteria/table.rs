//! Turns the rows of a table into the items of a list.

use crate::authored::task_file::check::{self, Label};
use crate::authored::task_file::inline::{is_among, name_in};
use crate::authored::task_file::item::split_id;
use crate::authored::task_file::outline::{Form, Node};

const COLUMNS_OF_STATE: &str = "status, state, done, met";

/// Replaces each table that has a header. Other rows stay as they are.
pub fn with_tables_as_lists(nodes: Vec<Node>) -> Vec<Node> {
    let mut result = vec![];
    let mut header: Option<Vec<String>> = None;
    let mut nodes = nodes.into_iter().peekable();
    while let Some(node) = nodes.next() {
        let may_be_a_row = node.form == Form::Plain && node.text.contains('|');
        if may_be_a_row && nodes.next_if(is_rule_under_header).is_some() {
            header = Some(cells(&node.text));
        } else if may_be_a_row
            && !node.follows_gap
            && let Some(header) = &header
        {
            result.push(item_of(node, header));
        } else {
            header = None;
            result.push(node);
        }
    }
    result
}

/// A bar that is escaped, or inside backticks, does not end a cell.
pub fn cells(row: &str) -> Vec<String> {
    let mut cells = vec![String::new()];
    let mut is_in_code = false;
    for c in row.strip_prefix('|').unwrap_or(row).chars() {
        let last = cells.len() - 1;
        is_in_code ^= c == '`';
        if c == '|' && cells[last].ends_with('\\') {
            cells[last].pop();
        } else if c == '|' && !is_in_code {
            cells.push(String::new());
            continue;
        }
        cells[last].push(c);
    }
    cells.iter().map(|cell| cell.trim().to_owned()).collect()
}

pub fn is_rule_under_header(node: &Node) -> bool {
    node.text.contains('-') && node.text.contains('|') && node.text.chars().all(|c| "|-: ".contains(c))
}

fn item_of(row: Node, header: &[String]) -> Node {
    let mut item = Node::new(row.line, Form::Bullet, "");
    let mut id = String::new();
    let mut texts = vec![];
    for (column, cell) in cells(&row.text).into_iter().enumerate() {
        let name = header.get(column).map_or("", String::as_str);
        let is_number = column == 0 && !cell.contains(char::is_alphabetic);
        let as_id = format!("{}: ", cell.trim_matches(['*', '`']));
        if is_number || !cell.contains(char::is_alphanumeric) || is_among(&name_in(name), COLUMNS_OF_STATE) {
            continue;
        } else if column == 0 && split_id(&as_id).is_some_and(|(_, rest)| rest.is_empty()) {
            id = as_id;
        } else if !texts.is_empty() && Label::of(name).is_some() {
            item.children
                .extend(cell.split("<br>").map(|part| Node::new(row.line, Form::Bullet, labelled(name, part))));
        } else if !texts.is_empty() && (check::announces_output(name) || check::read(&cell).is_some()) {
            item.children.push(Node::new(row.line, Form::Bullet, labelled(name, &cell)));
        } else {
            texts.push(cell);
        }
    }
    item.text = id + &texts.join(" — ");
    item.children.extend(row.children);
    item
}

fn labelled(column_name: &str, cell: &str) -> String {
    if check::has_label(cell) { cell.trim().to_owned() } else { format!("{column_name}: {}", cell.trim()) }
}

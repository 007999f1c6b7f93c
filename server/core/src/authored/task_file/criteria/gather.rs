//! Puts under each criterion the lines that were written beside it and belong to it.

use super::scenario::{self, is_gherkin, is_scenario, scenarios_in, with_steps_joined};
use super::table::with_tables_as_lists;
use crate::authored::task_file::check::{self, Check, Label};
use crate::authored::task_file::item::criterion_id;
use crate::authored::task_file::outline::{CodeBlock, Form, Node};
use crate::authored::task_file::proof;
use crate::basics::contract::Proof;

/// The members of one list: criteria, groups of them, and whatever belongs to neither.
pub fn gather(nodes: Vec<Node>) -> Vec<Node> {
    let mut unfenced = vec![];
    for node in with_tables_as_lists(nodes) {
        match node.code() {
            Some(block) if is_gherkin(block) && !unfenced.last().is_some_and(names_one_scenario) => {
                unfenced.extend(scenarios_in(block));
            }
            Some(block)
                if unfenced.is_empty()
                    && let Some(criteria) = commented_commands(block) =>
            {
                unfenced.extend(criteria)
            }
            _ => unfenced.push(node),
        }
    }
    let mut members: Vec<Node> = vec![];
    for node in with_steps_joined(with_blocks_under_labels(unfenced)) {
        let is_attached = belongs_to_last(&node, &members);
        match members.last_mut() {
            Some(last) if is_attached => last.children.push(node),
            _ => members.push(node),
        }
    }
    members
}

/// Puts a code block under the line above it, if that is a label such as "Verify:".
pub fn with_blocks_under_labels(nodes: Vec<Node>) -> Vec<Node> {
    let mut result: Vec<Node> = vec![];
    for node in nodes {
        match result.last_mut() {
            Some(last) if node.code().is_some() && bare_label(last).is_some() => last.children.push(node),
            _ => result.push(node),
        }
    }
    result
}

/// The kind of a label such as "Tests:", whose proofs are on the lines that follow.
pub fn bare_label(node: &Node) -> Option<Label> {
    let (name, "") = node.name_and_value()? else { return None };
    Label::of(name)
}

/// Whether this line is a proof and nothing else, or a label over proofs.
pub fn is_proof(node: &Node) -> bool {
    if bare_label(node).is_some() {
        return !node.children.is_empty() && !node.children.iter().any(Node::is_checkbox);
    }
    if let Some(block) = node.code() {
        return block.lines.iter().any(|(_, text)| check::is_checking_command(text.trim_start_matches("$ ")));
    }
    !node.is_heading() && criterion_id(&node.text).is_none() && check::read(&node.text).is_some()
}

/// Whether a proof is written at the end of this line, or anywhere under it.
pub fn has_proof(node: &Node) -> bool {
    check::split_ending(&node.text).is_some()
        || node.children.iter().rev().any(|child| is_proof(child) || has_proof(child))
}

/// Whether a line that has no bullet starts a criterion all the same.
pub fn starts_a_criterion(node: &Node) -> bool {
    criterion_id(&node.text).is_some() || is_scenario(node) || scenario::has_outcome(node)
}

/// The criteria of a block in which each comment says what the commands under it prove.
fn commented_commands(block: &CodeBlock) -> Option<Vec<Node>> {
    let mut criteria = vec![];
    for lines in block.lines.chunk_by(|_, (_, next)| !next.starts_with("# ")) {
        let [(line, comment), commands @ ..] = lines else { return None };
        let command = check::joined_commands(commands.iter().map(|(_, text)| text.as_str()));
        let mut criterion = Node::new(*line, Form::Bullet, comment.strip_prefix("# ")?);
        if !check::is_command(&command) {
            return None;
        }
        criterion.children.push(Node::new(commands[0].0, Form::Bullet, proof::spell(&Proof::Run(command))));
        criteria.push(criterion);
    }
    if criteria.is_empty() { None } else { Some(criteria) }
}

fn names_one_scenario(node: &Node) -> bool {
    node.form == Form::Plain && node.children.is_empty() && starts_a_criterion(node)
}

fn belongs_to_last(node: &Node, members: &[Node]) -> bool {
    let Some((last, earlier)) = members.split_last() else { return false };
    let last_is_a_criterion = last.is_listed() || starts_a_criterion(last);
    if last.is_heading() || last.code().is_some() || node.is_heading() {
        return false;
    }
    if !is_proof(node) {
        let follows_words = !last.children.last().is_some_and(|child| is_proof(child) || has_proof(child));
        let is_wrapped = node.form == Form::Plain && !node.follows_gap && last_is_a_criterion && follows_words;
        let is_its_scenario = node.code().is_some_and(is_gherkin);
        let stands_alone = node.is_lead_in() || node.is_table_row() || starts_a_criterion(node);
        return is_its_scenario || (is_wrapped && !stands_alone);
    }
    if last.is_lead_in() && !last_is_a_criterion && node.is_listed() {
        return false;
    }
    match proof::parse(&node.text) {
        // Words after "Manual:" that follow a criterion with a proof are a criterion of their own.
        Some(Ok(Proof::Manual)) => return !(has_proof(last) && node.name_and_value().is_some()),
        Some(Ok(_)) => return true,
        _ => {}
    }
    let is_announced = check::is_announced(&node.text) || bare_label(node).is_some();
    if node.is_listed() {
        // Beside the criteria, "Test: it works" is one of them.
        let names_no_proof =
            matches!(check::read(&node.text), Some(Check::ByHand | Check::Unclear { guess: Proof::Manual, .. }));
        return node.form == Form::Bullet && node.name_and_value().is_some() && is_announced && !names_no_proof;
    }
    // After a list whose items name no proofs, one that is set apart is not about the last item alone.
    let may_be_for_all = node.follows_gap && earlier.last().is_some_and(|item| item.is_listed() && !has_proof(item));
    !may_be_for_all && (is_announced || !has_proof(last))
}

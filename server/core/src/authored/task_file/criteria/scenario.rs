//! Makes one criterion of a scenario, or of a run of Given, When and Then.

use crate::authored::task_file::check;
use crate::authored::task_file::inline::{has_any_word, is_among, name_in, split_label};
use crate::authored::task_file::item::criterion_id;
use crate::authored::task_file::outline::{CodeBlock, Form, Node};

const SCENARIO: &str = "scenario, scenario outline, scenario template, szenario, escenario, scénario, cenário, 场景";
/// These limits keep the reading of a very long file quick.
const MOST_STEPS_BEFORE_THEN: usize = 20;
const MOST_STEPS_AFTER_THEN: usize = 5;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Step {
    And,
    Given,
    When,
    Then,
}

pub fn is_scenario(node: &Node) -> bool {
    split_label(&node.text).is_some_and(|(label, _)| is_among(&name_in(label), SCENARIO))
}

pub fn is_step(node: &Node) -> bool {
    step_of(node).is_some()
}

/// Whether these steps, or this one line, go on as far as a Then.
pub fn has_outcome(node: &Node) -> bool {
    is_step(node) && says_then(node)
}

pub fn is_gherkin(block: &CodeBlock) -> bool {
    let starts_a_scenario = |(line, text): &(u32, String)| {
        let node = Node::new(*line, Form::Plain, text);
        is_scenario(&node) || step_of(&node) == Some(Step::Given)
    };
    is_among(&block.language, "gherkin, feature, cucumber") || block.lines.iter().any(starts_a_scenario)
}

/// The scenarios of a block. What comes before the first, such as a feature's name and background, goes with it.
pub fn scenarios_in(block: &CodeBlock) -> Vec<Node> {
    let mut scenarios: Vec<Node> = vec![];
    let mut above = vec![];
    let has_names = block.lines.iter().any(|(line, text)| is_scenario(&Node::new(*line, Form::Plain, text)));
    let mut last_step = Step::Then;
    for (index, (line, text)) in block.lines.iter().enumerate() {
        let mut node = Node::new(*line, Form::Bullet, text.trim_start_matches(['#', ' ']));
        let step = step_of(&node);
        let starts_anew = last_step == Step::Then && matches!(step, Some(Step::Given | Step::When));
        if is_scenario(&node) || (!has_names && starts_anew) {
            node.children = std::mem::take(&mut above);
            scenarios.push(node);
        } else if !heads_next_scenario(&block.lines, index)
            && let Some(scenario) = scenarios.last_mut()
        {
            scenario.children.push(node);
        } else {
            above.push(node);
        }
        if let Some(step @ (Step::Given | Step::When | Step::Then)) = step {
            last_step = step;
        }
    }
    scenarios.extend(above);
    scenarios
}

/// Whether this line is one of the comments and tags between a blank line and a scenario.
fn heads_next_scenario(lines: &[(u32, String)], index: usize) -> bool {
    let is_remark = |(_, text): &&(u32, String)| text.starts_with(['#', '@']);
    let first = index + 1 - lines[..=index].iter().rev().take(MOST_STEPS_AFTER_THEN).take_while(is_remark).count();
    let next = index + lines[index..].iter().take(MOST_STEPS_AFTER_THEN).take_while(is_remark).count();
    let Some((line, text)) = lines.get(next) else { return false };
    let follows_gap = |at: usize| at == 0 || lines[at - 1].0 + 1 < lines[at].0;
    next > index && follows_gap(first) && !follows_gap(next) && is_scenario(&Node::new(*line, Form::Plain, text))
}

/// Puts each run of steps under its first, and that under the line above if that names a scenario or a criterion.
pub fn with_steps_joined(nodes: Vec<Node>) -> Vec<Node> {
    let mut joined: Vec<Node> = vec![];
    let mut rest = nodes.into_iter();
    while !rest.as_slice().is_empty() {
        let (length, reached) = run_of_steps(rest.as_slice());
        let mut run: Vec<Node> = rest.by_ref().take(length).collect();
        if reached == Step::Then {
            let later_steps = run.split_off(1);
            run[0].children.extend(later_steps);
        }
        match joined.last_mut() {
            Some(above) if is_step(&run[0]) && awaits_steps(above) => above.children.extend(run),
            _ => joined.extend(run),
        }
    }
    joined
}

fn awaits_steps(node: &Node) -> bool {
    let is_a_name = is_scenario(node) || (node.form == Form::Plain && criterion_id(&node.text).is_some());
    is_a_name && !node.is_heading() && !node.children.iter().rev().take(MOST_STEPS_AFTER_THEN).any(has_outcome)
}

/// How many of `nodes`, of which there is at least one, may be the steps of one scenario, and how far those get.
fn run_of_steps(nodes: &[Node]) -> (usize, Step) {
    let Some(mut reached @ (Step::Given | Step::When)) = step_of(&nodes[0]) else { return (1, Step::And) };
    if has_outcome(&nodes[0]) {
        return (1, Step::Then);
    }
    let mut length = 1;
    for node in &nodes[1..] {
        let Some(step) = step_of(node) else { break };
        let has_proof = nodes[length - 1].children.iter().any(|child| check::read(&child.text).is_some());
        let is_whole_by_itself = step != Step::Then && has_outcome(node);
        let goes_on = step == Step::And || step > reached || (step == reached && step != Step::When);
        if !goes_on || is_whole_by_itself || (has_proof && reached == Step::Then) {
            break;
        }
        if step > reached {
            reached = step;
        }
        length += 1;
    }
    (length, reached)
}

fn says_then(node: &Node) -> bool {
    has_any_word(&node.text, "then") || node.children.iter().take(MOST_STEPS_BEFORE_THEN).any(says_then)
}

fn step_of(node: &Node) -> Option<Step> {
    if node.is_heading() {
        return None;
    }
    let first_word = node.text.trim_start_matches(['*', '_']).split([' ', '*', '_', ':']).next()?;
    match first_word.to_lowercase().as_str() {
        "given" => Some(Step::Given),
        "when" => Some(Step::When),
        "then" => Some(Step::Then),
        "and" | "but" => Some(Step::And),
        _ => None,
    }
}

//! Reports what would otherwise be passed over: text among the criteria, and criteria or proofs outside them.

use super::gather::has_proof;
use super::table::cells;
use crate::authored::task_file::check::{self, Check};
use crate::authored::task_file::inline::has_any_word;
use crate::authored::task_file::item::criterion_id;
use crate::authored::task_file::outline::Node;
use crate::authored::task_file::report::Report;
use crate::authored::task_file::sections::Section;
use crate::authored::task_file::topic::Topic;
use crate::authored::task_file::{Places, proof};
use crate::basics::id::TaskId;

const MAKE_A_CRITERION: &str = "Make it a criterion";
const WORDS_FOR_CRITERIA: &str = "cases, checks, criteria, invariants, requirements, scenarios";
const COUNT_THIS_PART: &str = "Count this part among the criteria";
const HOW_TO_LIST: &str = "Start a criterion with `- `. Put a note above the criteria, or under a heading of its own.";

/// Reports a line or a block that is among the criteria, and is no part of one.
pub fn report_unread(node: &Node, report: &mut Report) {
    if let Some(block) = node.code() {
        let fix = report.rewriting(MAKE_A_CRITERION, node.line..=block.last_line, |typed| {
            format!("- As shown here:\n  {}", typed.replace('\n', "\n  "))
        });
        report.error(node.line, "This block is among the criteria, and is part of none.", HOW_TO_LIST, Some(fix));
    } else if node.is_table_row() {
        let fix = report.rewriting(MAKE_A_CRITERION, node.line..=node.line, |_| {
            format!("- {}", cells(node.text.trim_end_matches('|')).join(" — "))
        });
        let hint = "Give the table a header, or write each criterion as a list item: `- AC1: WHAT HOLDS`.";
        report.error(node.line, "Ambit does not read criteria from a table with no header.", hint, Some(fix));
    } else {
        let fix = report.replacing(MAKE_A_CRITERION, node.line, &node.text, &format!("- {}", node.text));
        report.warn(node.line, "This is among the criteria, and is not read as one.", HOW_TO_LIST, fix);
    }
}

/// Reports a checkbox or a proof in a part such as "Out of scope" that is among the criteria.
pub fn report_criteria_in_aside(aside: &Section, report: &mut Report) {
    let names_a_proof = |node: &Node| {
        let has_label = check::is_announced(&node.text) && matches!(check::read(&node.text), Some(Check::Proofs(_)));
        has_label || check::split_ending(&node.text).is_some_and(|(_, ending, _)| check::is_announced(ending))
    };
    for node in aside.nodes.iter().flat_map(Node::walk) {
        let message = format!("This looks like part of a criterion, and under “{}” it would not count.", aside.name);
        let hint = "Move it up among the criteria, or write it as a plain note.";
        let fix = report.replacing(COUNT_THIS_PART, aside.line, &aside.name, "More acceptance criteria");
        if node.is_checkbox() || names_a_proof(node) || criterion_id(&node.text).is_some() {
            report.error(node.line, message, hint, fix);
        } else if aside.topic == Topic::Notes && has_any_word(&node.text, "must, shall") {
            report.warn(node.line, message, hint, fix);
        }
    }
}

/// A criterion or a proof is never dropped silently: one under another heading is an error.
pub fn report_strays(nodes: &[Node], places: &Places, report: &mut Report) {
    for node in nodes {
        report_strays_in(node, node, places, report);
    }
}

/// `section` is the nearest heading above the node, or else the outermost line that it is under.
fn report_strays_in(node: &Node, section: &Node, places: &Places, report: &mut Report) {
    let starts_with_label = node.text.split(' ').next().is_some_and(|word| word.contains(':'));
    let is_set_apart = node.is_listed() || node.is_heading() || starts_with_label;
    let has_unread_id = criterion_id(&node.text).is_some_and(|id| !places.criteria.contains_key(&id));
    let is_below_criteria = places.criteria.values().next().is_some_and(|line| *line < node.line);
    if (is_set_apart && has_unread_id) || is_plainly_a_proof(node) || (is_below_criteria && is_nested_check(node)) {
        let fix = report.rewriting(COUNT_THIS_PART, section.line..=section.line, |typed| {
            if section.is_heading() && section.line != places.title && section.line != node.line {
                as_heading_of_criteria(section)
            } else if section.line == places.title {
                format!("{typed}\n\n## Acceptance criteria")
            } else {
                format!("## Acceptance criteria\n\n{typed}")
            }
        });
        let hint = "Move it under the heading `## Acceptance criteria`.";
        report.error(node.line, "This is outside the acceptance criteria, and would not count.", hint, Some(fix));
    }
    warn_of_dependency_in_a_sentence(node, places, report);
    warn_of_keys_in_a_block(node, report);
    let problems_before = report.reader.problems.len();
    for child in &node.children {
        let is_under_title = node.is_heading() && node.line == places.title;
        let section = if node.is_heading() { node } else { section };
        report_strays_in(child, if is_under_title { child } else { section }, places, report);
    }
    let is_over_a_list = node.is_heading() && node.children.iter().any(Node::is_listed);
    let is_reported = report.reader.problems.len() > problems_before;
    let looks_like_criteria = || {
        has_any_word(&node.text, WORDS_FOR_CRITERIA) || node.children.iter().any(|it| it.is_checkbox() && has_proof(it))
    };
    if is_below_criteria && is_over_a_list && !is_reported && looks_like_criteria() {
        let fix = report.rewriting(COUNT_THIS_PART, node.line..=node.line, |_| as_heading_of_criteria(node));
        let hint = "If it is only a note, move it above the criteria.";
        report.warn(node.line, "This list is outside the acceptance criteria, and does not count.", hint, Some(fix));
    }
}

fn warn_of_dependency_in_a_sentence(node: &Node, places: &Places, report: &mut Report) {
    const PLAIN: [&str; 4] = ["It depends on `", "task depends on `", "It is blocked by `", "task is blocked by `"];
    // These may as well be about a library, unless the sentence speaks of an order.
    const LOOSE: [&str; 6] = ["Needs `", "needs `", "Requires `", "requires `", "After `", "after `"];
    let speaks_of_order = has_any_word(&node.text, "done, finished, first, land, landed, lands, merged");
    let mut openings = PLAIN.iter().chain(if speaks_of_order { &LOOSE[..] } else { &[] });
    let named = openings.find_map(|opening| node.text.split_once(opening)?.1.split_once('`'));
    let Some((name, _)) = named else { return };
    if !name.contains([' ', '.', '(']) && !places.dependencies.contains_key(&TaskId::new(name)) {
        let fix = report.rewriting(&format!("Wait for `{name}`"), node.line..=node.line, |typed| {
            format!("{typed}\n\nDepends on: `{name}`\n")
        });
        let hint = "If that is a task, list it under `blocked_by`.";
        report.warn(node.line, "Ambit takes no dependency from a sentence.", hint, Some(fix));
    }
}

fn warn_of_keys_in_a_block(node: &Node, report: &mut Report) {
    let Some(block) = node.code() else { return };
    let is_a_key = |(_, text): &(u32, String)| {
        let key = text.split_once(':').map_or("", |(key, _)| key);
        matches!(Topic::of(key), Some(Topic::Files | Topic::Dependencies))
    };
    // A file that has front matter only quotes such a block.
    if report.line(1) == "---"
        || !matches!(block.language.as_str(), "yaml" | "yml")
        || !block.lines.iter().any(is_a_key)
    {
        return;
    }
    let fix = report.rewriting("Make it the front matter", 1..=block.last_line, |typed| {
        let lines: Vec<&str> = typed.lines().collect();
        let (above, fenced) = lines.split_at(node.line as usize - 1);
        format!("---\n{}\n---\n{}", fenced[1..fenced.len() - 1].join("\n"), above.join("\n"))
    });
    let hint = "Put these keys between two lines of `---` at the top of the file.";
    report.warn(node.line, "Ambit reads no keys from a code block.", hint, Some(fix));
}

fn as_heading_of_criteria(heading: &Node) -> String {
    format!("## Acceptance criteria ({})", heading.text)
}

/// A step in a note may start with "Run:" too, so a proof that names no test counts only if it is laid out as one.
fn is_plainly_a_proof(node: &Node) -> bool {
    if !node.is_listed() {
        return false;
    }
    let Some(Ok(proof)) = proof::parse(&node.text) else { return false };
    proof.test().is_some() || (node.is_indented() && node.text.starts_with(char::is_lowercase))
}

fn is_nested_check(node: &Node) -> bool {
    let has_other_label = check::is_announced(&node.text) && proof::parse(&node.text).is_none();
    let is_nested = node.is_listed() && node.is_indented();
    is_nested && has_other_label && node.text.contains(':') && matches!(check::read(&node.text), Some(Check::Proofs(_)))
}

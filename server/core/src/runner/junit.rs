//! Reads JUnit XML. Counters are ignored, since runners disagree on them: only cases count.

use super::{Case, CaseResult, Report, printed_place};
use roxmltree::{Document, Node, ParsingOptions};

const MAX_DEPTH: usize = 100;

/// A report that is empty, cut off or not XML has no cases and is not whole.
/// With `in_full`, a failure's message is its whole text and not its summary.
pub fn parse(xml: &str, in_full: bool) -> Report {
    // Runners copy terminal escapes from failure messages into their XML, which forbids them.
    let legal: String =
        xml.chars().filter(|c| !c.is_control() || c.is_whitespace() && !"\x0b\x0c".contains(*c)).collect();
    if is_too_deep(&legal) {
        return Report::unreadable(xml, format!("it nests more than {MAX_DEPTH} levels deep"));
    }
    let document = match Document::parse_with_options(
        legal.trim_start(),
        ParsingOptions { allow_dtd: true, ..Default::default() },
    ) {
        Ok(document) => document,
        Err(error) => return Report::unreadable(xml, error),
    };
    let cases = document
        .descendants()
        .filter(|node| node.tag_name().name().eq_ignore_ascii_case("testcase"))
        .map(|node| case(node, in_full))
        .collect();
    Report { cases, is_whole: true, ..Report::default() }
}

/// The parser calls itself for each level, and has no limit of its own.
fn is_too_deep(xml: &str) -> bool {
    let (mut depth, mut rest) = (0usize, xml);
    while let Some((_, tag)) = rest.split_once('<').filter(|_| depth <= MAX_DEPTH) {
        let end =
            [("![CDATA[", "]]>"), ("!--", "-->")].iter().find(|(start, _)| tag.starts_with(start)).map(|(_, end)| *end);
        // A `>` may stand in an attribute, and a `<` may not.
        let (inside, after) = end
            .map_or(tag.split_at(tag.find('<').unwrap_or(tag.len())), |end| tag.split_once(end).unwrap_or((tag, "")));
        if inside.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !inside.starts_with(['!', '?']) && !inside.trim_end().ends_with("/>") {
            depth += 1;
        }
        rest = after;
    }
    depth > MAX_DEPTH
}

fn case(node: Node, in_full: bool) -> Case {
    let by_status = match node.attribute("status").map(str::to_lowercase).as_deref() {
        None | Some("run" | "passed" | "pass" | "success" | "ok") => CaseResult::Passed,
        Some("failed" | "fail" | "failure") => CaseResult::Failed,
        Some(_) => CaseResult::Skipped,
    };
    let result_of = |child: &Node| match child.tag_name().name().to_lowercase().as_str() {
        "failure" | "rerunfailure" => Some(CaseResult::Failed),
        "error" | "rerunerror" => Some(CaseResult::Broken),
        "flakyfailure" | "flakyerror" => Some(CaseResult::Flaky),
        "skipped" => Some(CaseResult::Skipped),
        _ => None,
    };
    let worst = node.children().filter_map(|child| Some((result_of(&child)?, child))).max_by_key(|(result, _)| *result);
    let detail = worst.and_then(|(_, child)| child.text()).unwrap_or_default();
    let summary = worst
        .and_then(|(_, child)| child.attribute("message").or(child.attribute("type").filter(|_| detail.is_empty())));
    let summary = summary.filter(|message| !message.is_empty() && (!in_full || detail.is_empty()));
    let is_expected = worst.is_some_and(|(_, child)| child.attribute("type") == Some("pytest.xfail"));
    Case {
        // Node calls every class `test`, and nests suites for its blocks.
        suite: match node.attribute("classname").unwrap_or_default() {
            "test" => node
                .ancestors()
                .filter(|it| it.has_tag_name("testsuite"))
                .filter_map(|it| it.attribute("name"))
                .collect::<Vec<_>>()
                .join(" < "),
            class => class.to_owned(),
        },
        name: node.attribute("name").unwrap_or_default().to_owned(),
        line: None,
        result: worst.map_or(by_status, |(result, _)| result.max(by_status)),
        message: match summary {
            _ if is_expected => "expected to fail".to_owned(),
            Some("collection failure") | None => detail.to_owned(),
            Some(summary) => summary.to_owned(),
        },
        places: detail.lines().filter_map(place).collect(),
    }
}

/// `path:line` at the start of a line of a stack trace, or Python's `File "path", line N`.
fn place(line: &str) -> Option<super::Printed> {
    let quoted = line.split_once("File \"").and_then(|(_, rest)| rest.split_once("\", line "));
    match quoted {
        Some((path, rest)) => printed_place(&format!("{path}:{rest}")),
        None => printed_place(line),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_failure_counts_in_any_letter_case() {
        let report = super::parse("<TestCase name='a'><Failure>no</Failure></TestCase>", false);
        assert_eq!(report.cases[0].result, super::CaseResult::Failed);
    }
}

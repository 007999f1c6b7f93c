//! Which results of a SARIF report hold a task up, and when a report can't be trusted to be whole.

use crate::fixture::{CONFIG, Repo};
use serde_json::{Value, json};

/// A task that has edited `a.py`, for which its gate prints `report`. Without the edit it prints `report_on_base`.
fn edited_with_reports(report_on_base: String, report: String) -> Repo {
    let mut repo = Repo::with(&[(CONFIG, "gates: {lint: {run: 'true', findings: sarif}}\n"), ("a.py", "")]);
    repo.gate_reports(
        "lint",
        move |files| if files.read("a.py").is_empty() { report_on_base.clone() } else { report.clone() },
    );
    repo.start_task("t", &["a.py"], &["run: true"]);
    repo.write("a.py", "eval(text)\n");
    repo
}

/// On the base, the gate reports only a result in a file outside the repository.
fn edited_with_report(report: String) -> Repo {
    edited_with_reports(report_at("file:///usr/include/old.h"), report)
}

/// A log of one run, which has no results unless `fields` gives it some.
fn report_of_run(fields: Value) -> String {
    let run = overwritten(json!({ "tool": { "driver": { "name": "lint" } }, "results": [] }), fields);
    json!({ "version": "2.1.0", "runs": [run] }).to_string()
}

/// A log of one result, which is an error in `a.py` unless `fields` says otherwise.
fn report_of_result(fields: Value) -> String {
    let result = json!({ "ruleId": "R1", "level": "error", "message": { "text": "It is unsafe" }, "locations": [place("a.py")] });
    report_of_run(json!({ "results": [overwritten(result, fields)] }))
}

fn report_at(uri: &str) -> String {
    report_of_result(json!({ "locations": [place(uri)] }))
}

fn place(uri: &str) -> Value {
    json!({ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": { "startLine": 1 } } })
}

fn overwritten(mut object: Value, fields: Value) -> Value {
    for (name, value) in fields.as_object().unwrap() {
        object[name] = value.clone();
    }
    object
}

#[test]
fn a_result_that_is_still_open_is_a_finding() {
    for report in [
        report_of_run(json!({})) + &report_at("a.py"),
        report_of_result(json!({ "kind": "review", "level": "none" })),
        report_of_result(json!({ "suppressions": [{ "kind": "external", "status": "rejected" }] })),
        report_of_result(json!({ "suppressions": [{ "kind": "external", "status": "underReview" }] })),
    ] {
        edited_with_report(report).agent().close().refused(&["finding"]).says("[finding] a.py:1");
    }
}

#[test]
fn a_message_is_filled_in_with_its_arguments() {
    let report = report_of_result(json!({ "message": { "text": "{0} is unsafe", "arguments": ["eval"] } }));
    edited_with_report(report).agent().close().refused(&["finding"]).says("eval is unsafe");
}

#[test]
fn a_result_with_no_place_in_the_repository_is_shown_in_the_config() {
    for report in [report_of_result(json!({ "locations": [] })), report_at("nowhere.py")] {
        edited_with_report(report).agent().close().refused(&["finding"]).says("[finding] .ambit/config.yml:1");
    }
}

#[test]
fn a_result_that_is_settled_or_was_there_before_is_no_finding() {
    for report in [
        format!("[INFO] Starting\n{}", report_of_result(json!({ "suppressions": [{ "kind": "inSource" }] }))),
        report_of_result(json!({ "kind": "pass" })),
        report_of_result(json!({ "baselineState": "absent" })),
        report_at("file:///usr/include/old.h"),
    ] {
        edited_with_report(report).agent().close().ok();
    }
}

#[test]
fn a_report_that_may_be_incomplete_is_no_pass() {
    let error = json!({ "level": "error", "message": { "text": "Lost" } });
    for report in [
        report_of_run(json!({ "invocations": [{ "executionSuccessful": false }] })),
        report_of_run(
            json!({ "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": [error] }] }),
        ),
        report_of_run(json!({ "externalPropertyFileReferences": { "results": [{ "location": { "uri": "more" } }] } })),
        report_of_run(json!({ "results": null })),
        json!({ "version": "2.1.0", "runs": null }).to_string(),
        format!("{}\n{}", report_of_run(json!({})), &report_at("a.py")[..60]),
    ] {
        edited_with_report(report).agent().close().refused(&["gate-failed"]);
    }
}

#[test]
fn a_coverage_gap_goes_straight_to_the_implementer() {
    let gap = json!({ "ruleId": "uncovered-line", "message": { "text": "No test reaches this" }, "locations": [place("a.py")] });
    let report = report_of_run(json!({ "tool": { "driver": { "name": "cov" } }, "results": [gap] }));
    let mut repo = edited_with_reports(report.clone(), report);
    repo.agent().close().refused(&["finding"]);
    assert_eq!(repo.findings(), ["1 accepted"]);
    repo.agent().brief("").ok().says("Fix a.py:1: No test reaches this");
}

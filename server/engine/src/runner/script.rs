//! Vitest, jest and `node --test`. Each takes a test's name only as a pattern, so whole files run.

use super::{Bench, Test, TestRun};
use crate::process::Cancelled;
use ambit_core::authored::config::RunnerKind;
use ambit_core::runner::Case;
use ambit_core::runner::jest;
use std::collections::BTreeSet;
use std::path::Path;

const NODE_REPORTER: &str = include_str!("node_reporter.mjs");
const VITEST_LINES: &str = "--includeTaskLocation";

pub fn run(bench: &Bench, tests: &[Test]) -> Result<Vec<TestRun>, Cancelled> {
    let (report_file, reporter) = (bench.scratch.join("report.json"), bench.scratch.join("reporter.mjs"));
    let to = |option: &str, file: &Path| format!("{option}={}", file.display());
    let output = to("--outputFile", &report_file);
    // A threshold of coverage is for the whole suite, and a part of it would fall short.
    let options: &[&str] = match bench.runner.kind {
        RunnerKind::Vitest => &[
            "--run",
            "--reporter=default",
            "--reporter=json",
            &output,
            VITEST_LINES,
            "--allowOnly",
            "--coverage.enabled=false",
            "--no-cache",
        ],
        RunnerKind::Jest => {
            &["--ci", "--coverage=false", "--json", &output, "--testLocationInResults", "--runTestsByPath"]
        }
        _ => {
            // If this fails, node says that the reporter is missing.
            let _ = std::fs::write(&reporter, NODE_REPORTER);
            &[
                "--test-reporter=spec",
                "--test-reporter-destination=stdout",
                &to("--test-reporter", &reporter),
                &to("--test-reporter-destination", &report_file),
            ]
        }
    };
    let mut job = bench.job();
    let files: BTreeSet<String> = tests.iter().map(|test| bench.argument(&test.name.file)).collect();
    job.args = options.iter().map(|option| (*option).to_owned()).chain(files.iter().cloned()).collect();
    // Under `CI`, a snapshot that is missing fails and is not written.
    job.env.extend([("CI", Some("true".into())), ("NODE_TEST_CONTEXT", None)]);
    let dir = bench.dir();
    let (mut ran, mut json) = bench.run_for_report(&job, &report_file)?;
    // An older vitest refuses the options that it lacks, one at a time.
    while let Some(at) = job.args.iter().position(|option| json.is_empty() && is_refused(option, &ran.output)) {
        job.args.remove(at);
        (ran, json) = bench.run_for_report(&job, &report_file)?;
    }
    let mut report = jest::parse(&json);
    if bench.runner.kind == RunnerKind::Vitest && !job.args.iter().any(|option| option == VITEST_LINES) {
        // These are then the lines of failures, not of tests.
        for case in &mut report.cases {
            case.places.extend(case.line.take().map(|line| (case.suite.clone(), line)));
        }
    }

    // From version 21 on, node reads each path as a glob.
    let is_missed =
        |file: &String| file.contains('[') && !report.cases.iter().any(|case| Path::new(&case.suite) == dir.join(file));
    if bench.runner.kind == RunnerKind::Node && report.build_errors.is_empty() && files.iter().any(is_missed) {
        job.args.splice(options.len().., files.iter().map(|file| file.replace('[', "[[]")));
        let (again, json) = bench.run_for_report(&job, &report_file)?;
        (ran, report) = (again, jest::parse(&json));
    }
    let is_case_of = |case: &Case, test: Test| {
        Path::new(&case.suite) == bench.file(&test.name.file) && jest::is_case_of(case, test.found)
    };
    Ok(vec![bench.judge(ran, &report, &[&dir], tests, is_case_of)])
}

fn is_refused(option: &str, output: &str) -> bool {
    [VITEST_LINES, "--no-cache"].contains(&option)
        && output.contains(&format!("Unknown option `{}`", option.replace("no-", "")))
}

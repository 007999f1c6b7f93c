//! pytest, through its JUnit XML.

use super::{Bench, Test, TestRun};
use crate::process::Cancelled;
use ambit_core::runner::Ending;
use ambit_core::runner::pytest;

pub fn run(bench: &Bench, tests: &[Test]) -> Result<Vec<TestRun>, Cancelled> {
    let mut job = bench.job();
    let report_file = bench.scratch.join("pytest.xml");
    job.args = vec![format!("--junitxml={}", report_file.display()), "--junitprefix=".into(), "--color=no".into()];
    // What pytest captures goes to a file with no limit. Ambit's own capture has one.
    job.args.push("--capture=no".into());
    for setting in [format!("cache_dir={}", bench.scratch.join("cache").display()), "xfail_strict=true".into()] {
        job.args.extend(["-o".into(), setting]);
    }
    let mut ids: Vec<String> = tests
        .iter()
        .map(|test| format!("{}::{}", bench.argument(&test.name.file), test.found.path.join("::")))
        .collect();
    ids.sort();
    // A class, or a test with its parameters, runs what it holds; naming both would run that twice.
    ids.dedup_by(|inner, outer| {
        inner.strip_prefix(&**outer).is_some_and(|rest| rest.is_empty() || rest.starts_with([':', '[']))
    });
    job.args.extend(ids);
    // Python takes a cached module for fresh if its source kept its size within the same second.
    job.env.push(("PYTHONDONTWRITEBYTECODE", Some("1".into())));
    if bench.runner.command.is_none() {
        // As `python -m pytest` does, so that both ways of running a project's tests work.
        job.extend_path("PYTHONPATH", vec![], Some(bench.dir()));
    }
    let (mut ran, mut xml) = bench.run_for_report(&job, &report_file)?;
    if ran.ending == Ending::Exited(1) && ran.output.contains("FAIL Required test coverage") {
        // That threshold is for the whole suite. The option is known only where the plugin is installed.
        job.args.insert(0, "--no-cov".into());
        (ran, xml) = bench.run_for_report(&job, &report_file)?;
    } else if xml.is_empty() && ran.output.trim_end().ends_with("No module named pytest") {
        // As a shell says that a program is missing.
        ran.ending = Ending::Exited(127);
    }
    let report = pytest::parse(&xml);
    let is_case_of = |case: &_, test: Test| pytest::is_case_of(case, &test.name.file, &test.found.path);

    // One unknown name or broken import stops pytest before any test, so those get a run each.
    let may_retry = tests.len() > 1 && report.is_whole && matches!(ran.ending, Ending::Exited(_));
    let (unreported, reported): (Vec<Test>, Vec<Test>) =
        tests.iter().partition(|test| may_retry && !report.cases.iter().any(|case| is_case_of(case, **test)));
    let mut runs = vec![bench.judge(ran, &report, &[&bench.dir(), bench.site.root], &reported, is_case_of)];
    for test in unreported {
        runs.extend(run(bench, &[test])?);
    }
    Ok(runs)
}

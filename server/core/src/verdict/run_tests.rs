//! Takes a runner through its steps for some tests.

use super::command::command_result;
use super::test::{RunReader, no_such_test};
use crate::basics::contract::TestRef;
use crate::runner::{Bench, Cancelled, Ending, Execution, Group, Obstacle, Run, Test};
use crate::stored::journal::CheckResult;

/// One command, and what it showed about each test that it was for.
pub struct TestRun {
    /// There is none if the answer was known without running anything.
    pub execution: Option<Execution>,
    pub results: Vec<(TestRef, CheckResult)>,
}

/// Runs tests together where the runner can. Each test has its result in exactly one of the runs.
pub fn run_tests(bench: &Bench, tests: Vec<Test>) -> Result<Vec<TestRun>, Cancelled> {
    let plan = bench.setup.kind.runner().plan(bench, tests)?;
    let mut runs = vec![];
    for (test, obstacle) in plan.cannot_run {
        runs.push(not_run(&test, obstacle));
    }
    for group in plan.groups {
        runs.extend(run_group(bench, group)?);
    }
    Ok(runs)
}

fn not_run(test: &Test, obstacle: Obstacle) -> TestRun {
    let (execution, result) = match obstacle {
        Obstacle::NoSuchTest => (None, no_such_test(test)),
        Obstacle::FailedCommand { message, execution } => {
            let cause = command_result(&execution.ending, &execution.output).message;
            (Some(execution), CheckResult::error(format!("{message}: {cause}")))
        }
        Obstacle::Other(message) => (None, CheckResult::error(message)),
    };
    TestRun { execution, results: vec![(test.name.clone(), result)] }
}

fn run_group(bench: &Bench, group: Group) -> Result<Vec<TestRun>, Cancelled> {
    let runner = bench.setup.kind.runner();
    let run = runner.run(bench, &group)?;
    let may_run_alone = runner.stops_at_one_bad_test() && group.tests.len() > 1 && has_finished(&run);
    let reader = RunReader { run: &run, printed_from: &group.printed_from, disk: bench.setup.disk };
    let mut results = vec![];
    let mut unreported = vec![];
    for test in &group.tests {
        let cases = runner.cases_of(&bench.setup, test, &run.report);
        if cases.is_empty() && may_run_alone {
            unreported.push(Test::new(test.name, test.found));
        } else {
            results.push((test.name.clone(), reader.result(test, &cases)));
        }
    }
    let mut runs = vec![TestRun { execution: Some(run.execution), results }];
    for test in unreported {
        runs.extend(run_tests(bench, vec![test])?);
    }
    Ok(runs)
}

fn has_finished(run: &Run) -> bool {
    run.report.is_whole && matches!(run.execution.ending, Ending::Exited(_))
}

//! pytest: the statements that each test runs, and a fork of the process that has collected the tests for each fault.

use super::{CoverageTool, PLAIN, Probing, exchange, replace_arg};
use crate::basics::path::RepoPath;
use crate::runner::{Bench, Cancelled, Command, SearchPath};

const SCRIPTS: &[(&str, &str)] = &[
    ("ambit_marks.py", include_str!("scripts/ambit_marks.py")),
    ("ambit_probe.py", include_str!("scripts/ambit_probe.py")),
    ("ambit_swap.py", include_str!("scripts/ambit_swap.py")),
];

pub const PYTEST: Probing = Probing {
    coverage: Some(CoverageTool { record, read: exchange::read_coverage }),
    prepare_trial,
    // Rewritten assertions only explain a failure, and to rewrite them takes longer than many suites.
    shortcut: |command| command.arg("--assert=plain"),
    stop_at_first_failure: |command| replace_arg(command, "--maxfail=0", "--maxfail=1"),
    ..PLAIN
};

/// pytest-cov would slow the tests down, and its threshold would fail a run that no test fails.
fn prepare_trial(bench: &Bench, command: &mut Command) {
    bench.host.write_scratch_file("ambit_no_cov.py", include_str!("scripts/ambit_no_cov.py"));
    command.args(["-p", "ambit_no_cov", "--tb=line"]);
    let first = vec![bench.host.scratch_path("")];
    command.search_paths.push(SearchPath { variable: "PYTHONPATH", first, last: None });
}

fn record(bench: &Bench, wanted: &[RepoPath], command: &mut Command) -> Result<(), Cancelled> {
    for (name, text) in SCRIPTS {
        bench.host.write_scratch_file(name, text);
    }
    command.set_env("AMBIT_PROBE", exchange::open(bench, wanted));
    command.args(["-p", "ambit_probe"]);
    // A fork does not clear its temporary folders away.
    command.arg(format!("--basetemp={}", bench.host.scratch_path("tmp").display()));
    Ok(())
}

//! `cargo test`, through the text that it prints.

use crate::runner::shared::cargo_targets::{self, MANIFEST, SEVERAL_BINARIES};
use crate::runner::shared::libtest;
use crate::runner::{
    Bench, Cancelled, Case, Clue, Command, CopySettings, Detected, Execution, Group, Languages, LikelyGate, Plan,
    ProjectFiles, Report, Setup, Test, TestRunner,
};
use std::path::Path;

const LANGUAGES: &[&str] = &["rust"];
const GATES: &[(&str, &str)] =
    &[("rustfmt", "cargo fmt --all --check"), ("clippy", "cargo clippy --workspace --all-targets -- -D warnings")];

pub struct Cargo;

impl TestRunner for Cargo {
    fn name(&self) -> &'static str {
        "cargo"
    }

    fn languages(&self) -> Languages {
        Languages::Only(LANGUAGES)
    }

    /// One runner serves every crate below it, since each test is run by its own manifest.
    fn detect(&self, project: &ProjectFiles) -> Vec<Detected> {
        let dirs = project.outermost_folders_with(&[MANIFEST]);
        dirs.into_iter().map(|dir| Detected::new(dir, Clue::Available)).collect()
    }

    fn likely_gates(&self, _: &ProjectFiles, detected: &[Detected]) -> Vec<LikelyGate> {
        let mut gates = vec![];
        for Detected { dir, .. } in detected {
            for &(name, run) in GATES {
                gates.push(LikelyGate { name, run: run.to_owned(), dir: dir.clone(), languages: LANGUAGES });
            }
        }
        gates
    }

    fn base_command(&self, setup: &Setup) -> Command {
        setup.command_or("cargo test")
    }

    fn version_command(&self, _: &Setup) -> Option<Command> {
        Some(Command::new("cargo --version"))
    }

    fn plan<'a>(&self, bench: &Bench, tests: Vec<Test<'a>>) -> Result<Plan<'a>, Cancelled> {
        cargo_targets::plan(bench, tests)
    }

    fn command(&self, bench: &Bench, group: &Group) -> Command {
        let mut command = self.base_command(&bench.setup);
        command.args(&group.args);
        command.args(["--color=never", "--", "--format=pretty", "--color=never"]);
        command.args(cargo_targets::test_filters(group));
        command.remove_env("RUST_TEST_NOCAPTURE");
        command
    }

    fn read_report(&self, execution: &mut Execution) -> Report {
        let mut report = libtest::parse(&execution.output);
        if execution.output.lines().filter(|line| announces_a_binary(line)).count() > 1 {
            report.objection = Some(SEVERAL_BINARIES);
        }
        report
    }

    fn cases_of<'report>(&self, _: &Setup, test: &Test, report: &'report Report) -> Vec<&'report Case> {
        cargo_targets::cases_of(test, report)
    }

    fn set_up_copy(&self, cache: &Path, settings: &mut CopySettings) {
        for variable in ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"] {
            settings.env.push((variable, Some(cache.join("target").into())));
        }
    }
}

fn announces_a_binary(line: &str) -> bool {
    line.starts_with("     Running ") || line.starts_with("   Doc-tests ")
}

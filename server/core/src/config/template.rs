//! The config that `ambit init` writes.

use super::{Approvals, Runner, RunnerKind, VERSION};
use crate::yaml::quote;

pub fn template(approvals: Approvals, runners: &[Runner]) -> String {
    let approvals = if approvals == Approvals::Person { "person" } else { "anyone" };
    let kinds: Vec<&str> = RunnerKind::ALL.iter().map(|kind| kind.name()).collect();
    let kinds = kinds.join(", ");
    let mut listed = String::new();
    for runner in runners {
        listed += &format!("  - kind: {}\n", runner.kind.name());
        if let Some(command) = &runner.command {
            listed += &format!("    command: {}\n", quote(command));
        }
        if !runner.dir.is_root() {
            listed += &format!("    dir: {}\n", quote(runner.dir.as_str()));
        }
    }
    if runners.is_empty() {
        listed = "#  - kind: pytest\n#    command: uv run pytest\n".to_owned();
    }
    let lint = match runners.first().map(|runner| runner.kind) {
        Some(RunnerKind::Cargo) => "cargo clippy -- -D warnings",
        Some(RunnerKind::Pytest) => "ruff check .",
        None => "make lint",
    };
    format!(
        "\
version: {VERSION}

# Who may approve tasks and widen their scope: person, or anyone (for unattended runs).
approvals: {approvals}

# What runs the tests that criteria name: {kinds}.
runners:
{listed}
# Paths that need no task and are never flagged.
# free: [CHANGELOG.md]

# Commands that must pass before a task closes.
# gates:
#   lint:
#     run: {lint}
"
    )
}

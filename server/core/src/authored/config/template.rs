//! The config that `ambit init` writes.

use super::{Approvals, Gate, Runner, RunnerKind, VERSION};
use crate::authored::yaml::quote;

/// A gate that the project seems to have.
#[derive(Clone, Debug)]
pub struct Suggestion {
    pub name: String,
    pub gate: Gate,
    /// Nothing until it has been tried; then, if it failed, why.
    pub trial: Option<Result<(), String>>,
}

pub fn template(approvals: Approvals, runners: &[Runner], gates: &[Suggestion]) -> String {
    let approvals = if approvals == Approvals::Person { "person" } else { "anyone" };
    let kinds = RunnerKind::ALL.iter().map(|kind| kind.name()).collect::<Vec<_>>().join(", ");
    let field = |key: &str, value: Option<&str>| {
        value
            .filter(|value| !value.is_empty())
            .map(|value| format!("    {key}: {}\n", quote(value)))
            .unwrap_or_default()
    };
    let runner = |it: &Runner| {
        let fields =
            [("command", it.command.as_deref()), ("dir", Some(it.dir.as_str())), ("reports", it.reports.as_deref())];
        format!("  - kind: {}\n{}", it.kind.name(), fields.map(|(key, value)| field(key, value)).concat())
    };
    let gate = |it: &Suggestion| {
        let languages = it.gate.languages.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
        let text = format!(
            "  {}:\n{}{}    languages: [{languages}]\n",
            quote(&it.name),
            field("run", Some(&it.gate.run)),
            field("dir", Some(it.gate.dir.as_str()))
        );
        let commented: String = text.lines().map(|line| format!("#{line}\n")).collect();
        match &it.trial {
            Some(Ok(())) => text,
            Some(Err(cause)) => {
                format!("#  # Off, because it fails already: {}\n{commented}", crate::basics::text::squeeze(cause))
            }
            None => commented,
        }
    };
    let or = |listed: String, example: &str| if listed.is_empty() { example.to_owned() } else { listed };
    let runners = or(runners.iter().map(runner).collect(), "#  - kind: pytest\n#    command: uv run pytest\n");
    let untried = if gates.iter().any(|it| it.trial.is_none()) {
        " `ambit init --try-gates` turns on those that pass."
    } else {
        ""
    };
    let gates = or(gates.iter().map(gate).collect(), "#  lint:\n#    run: make lint\n");
    format!(
        "\
version: {VERSION}

# Who may approve tasks and widen their scope: person, or anyone (for unattended runs).
approvals: {approvals}

# Paths that need no task and are never flagged.
# free: [CHANGELOG.md]

# What runs the tests that criteria name: {kinds}.
runners:
{runners}
# Commands that must pass before a task closes.{untried}
gates:
{gates}"
    )
}

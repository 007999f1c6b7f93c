//! Reads the config file.

use super::{Approvals, Config, Format, Gate, RedPolicy, Runner, RunnerKind, VERSION};
use crate::authored::agent::{Agent, AgentRole, Preset};
use crate::authored::scope_pattern::read_pattern;
use crate::authored::yaml::{Field, Node, Reader, Value};
use crate::basics::path::{CONFIG, RepoPath};
use crate::basics::text::did_you_mean;
use crate::lang::language;
use crate::problem::Problem;
use std::collections::{BTreeMap, BTreeSet};

const KEYS: &[&str] = &["version", "approvals", "red", "free", "companions", "runners", "gates", "agents", "timeout"];

/// The config as the file now has it, which may not be the one in force.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ConfigFile {
    /// Nothing when the file is missing or has an error.
    pub config: Option<Config>,
    pub gate_lines: BTreeMap<String, u32>,
    pub problems: Vec<Problem>,
}

impl ConfigFile {
    pub fn parse(text: &str) -> Self {
        let path = RepoPath::known(CONFIG);
        let mut reader = Reader { path: &path, problems: vec![] };
        let mut config = Config::default();
        let mut gate_lines = BTreeMap::new();
        let root = reader.parse(text, 0);
        for field in root.map(|root| reader.fields(root, "the config", KEYS)).unwrap_or_default() {
            match field.key.as_str() {
                "version" => version(&mut reader, &field),
                "approvals" => {
                    let choices = [("person", Approvals::Person), ("anyone", Approvals::Anyone)];
                    config.approvals = choice(&mut reader, &field, &choices).unwrap_or_default();
                }
                "red" => {
                    let choices =
                        [("any", RedPolicy::Any), ("replayed", RedPolicy::Any), ("observed", RedPolicy::Observed)];
                    config.red = choice(&mut reader, &field, &choices);
                }
                "free" => config.free = patterns(&mut reader, &field),
                "timeout" => config.timeout = seconds(&mut reader, &field),
                "companions" => {
                    for entry in reader.entries(field.node, "`companions`") {
                        let key = read_pattern(&mut reader, entry.line, &entry.key);
                        config.companions.extend(key.map(|key| (key, patterns(&mut reader, &entry))));
                    }
                }
                "agents" => {
                    let entries = reader.entries(field.node, "`agents`").into_iter();
                    config.agents =
                        entries.filter_map(|entry| Some((entry.key.clone(), agent(&mut reader, entry)?))).collect();
                }
                "runners" => {
                    let nodes = match field.node.value {
                        Value::List(nodes) => nodes,
                        Value::Empty => vec![],
                        _ => vec![field.node],
                    };
                    config.runners = nodes.into_iter().filter_map(|node| runner(&mut reader, node)).collect();
                }
                _ => {
                    for entry in reader.entries(field.node, "`gates`") {
                        if gate_lines.insert(entry.key.clone(), entry.line).is_some() {
                            let message = format!("There are two gates named `{}`.", entry.key);
                            reader.invalid(entry.line, message, "Rename one of them.");
                        }
                        config.gates.insert(entry.key.clone(), gate(&mut reader, entry));
                    }
                }
            }
        }
        let problems = reader.problems;
        Self { config: (!problems.iter().any(Problem::is_error)).then_some(config), gate_lines, problems }
    }

    pub fn unreadable(problem: Problem) -> Self {
        Self { problems: vec![problem], ..Self::default() }
    }
}

fn version(reader: &mut Reader, field: &Field) {
    let Some(typed) = reader.text(field) else { return };
    match typed.parse::<u32>() {
        Ok(VERSION) => {}
        Ok(newer) if newer > VERSION => {
            let message = format!("This config is version {newer}, and this Ambit reads version {VERSION}.");
            reader.invalid(field.line, message, "Upgrade Ambit.");
        }
        _ => reader.invalid(field.line, format!("`{typed}` is not a version."), format!("Write `version: {VERSION}`.")),
    }
}

fn runner(reader: &mut Reader, node: Node) -> Option<Runner> {
    let line = node.line;
    let fields = match node.value {
        Value::Text(_) => vec![Field { key: "kind".into(), line, node }],
        _ => reader.fields(node, "a runner", &["kind", "command", "dir", "reports", "report", "timeout"]),
    };
    let kinds: Vec<_> = RunnerKind::ALL.iter().map(|kind| (kind.name(), *kind)).collect();
    let Some(kind) = fields.iter().find(|field| field.key == "kind" && !matches!(field.node.value, Value::Empty))
    else {
        reader.invalid(line, "This runner has no `kind`.", "Add one, such as `kind: pytest`.");
        return None;
    };
    let mut runner = Runner::new(choice(reader, kind, &kinds)?, RepoPath::default());
    for field in &fields {
        match field.key.as_str() {
            "command" => runner.command = reader.text(field),
            "dir" => runner.dir = folder(reader, field),
            "reports" | "report" => {
                runner.reports = reader.text(field).and_then(|glob| read_pattern(reader, field.line, &glob))
            }
            "timeout" => runner.timeout = seconds(reader, field),
            _ => {}
        }
    }
    if runner.kind == RunnerKind::Junit && runner.command.is_none() {
        reader.invalid(
            line,
            "A junit runner needs a `command`.",
            "Give one that writes JUnit XML to $AMBIT_REPORT, or to the glob in `reports`.",
        );
    }
    Some(runner)
}

fn gate(reader: &mut Reader, entry: Field) -> Gate {
    let fields = match entry.node.value {
        Value::Text(_) => vec![Field { key: "run".into(), line: entry.line, node: entry.node }],
        _ => reader.fields(entry.node, "a gate", &["run", "dir", "languages", "findings", "fix", "timeout"]),
    };
    let mut gate = Gate::default();
    for field in &fields {
        match field.key.as_str() {
            "run" => gate.run = reader.text(field).unwrap_or_default(),
            "fix" => gate.fix = reader.text(field),
            "findings" => gate.findings = choice(reader, field, Format::CHOICES),
            "dir" => gate.dir = folder(reader, field),
            "timeout" => gate.timeout = seconds(reader, field),
            _ => {
                let known: Vec<_> = language::names().map(|name| (name, name.to_owned())).collect();
                for (line, typed) in reader.texts(field) {
                    gate.languages.extend(one_of(reader, line, "a language", &typed, &known));
                }
            }
        }
    }
    if gate.run.is_empty() {
        reader.invalid(entry.line, format!("The gate `{}` has no command.", entry.key), "Add `run: COMMAND`.");
    }
    gate
}

fn agent(reader: &mut Reader, entry: Field) -> Option<Agent> {
    let Field { key: name, line, node } = entry;
    let fields = match &node.value {
        Value::Text(text) => {
            let is_preset = Preset::CHOICES.iter().any(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
            vec![Field { key: if is_preset { "preset" } else { "run" }.into(), line, node }]
        }
        _ => reader.fields(node, "an agent", &["role", "preset", "args", "run", "timeout", "within", "most_files"]),
    };
    let role =
        fields.iter().find(|field| field.key == "role").and_then(|field| reader.text(field)).unwrap_or(name.clone());
    let role = one_of(reader, line, "a role", &role, AgentRole::CHOICES)?;
    let mut agent =
        Agent { role, preset: None, args: None, run: None, timeout: None, within: BTreeSet::new(), most_files: None };
    for field in &fields {
        match field.key.as_str() {
            "preset" => agent.preset = choice(reader, field, Preset::CHOICES),
            "args" => agent.args = reader.text(field),
            "run" => agent.run = reader.text(field),
            "timeout" => agent.timeout = seconds(reader, field),
            "within" => agent.within = patterns(reader, field),
            "most_files" => agent.most_files = number(reader, field),
            _ => {}
        }
    }
    if agent.preset.is_some() == agent.run.is_some() {
        reader.invalid(
            line,
            format!("The agent `{name}` needs a `preset` or a `run`, and not both."),
            "The presets are claude, codex and pi.",
        );
    } else if role == AgentRole::Judge && agent.within.is_empty() {
        reader.invalid(
            line,
            "A judge needs a limit on what it may allow.",
            "List the paths that it may allow under `within`.",
        );
    }
    Some(agent)
}

pub(crate) fn number(reader: &mut Reader, field: &Field) -> Option<usize> {
    let typed = reader.text(field)?;
    let hint = format!("Write a whole number, such as `{}: 20`.", field.key);
    typed.parse().map_err(|_| reader.invalid(field.line, format!("`{typed}` is not a number."), hint)).ok()
}

pub(crate) fn choice<T: Clone>(reader: &mut Reader, field: &Field, choices: &[(&str, T)]) -> Option<T> {
    let typed = reader.text(field)?;
    one_of(reader, field.line, &format!("a value of `{}`", field.key), &typed, choices)
}

pub(crate) fn one_of<T: Clone>(
    reader: &mut Reader,
    line: u32,
    what: &str,
    typed: &str,
    choices: &[(&str, T)],
) -> Option<T> {
    let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(typed));
    if chosen.is_none() {
        let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
        let hint = did_you_mean(typed, names.clone()).unwrap_or_else(|| format!("Use one of {}.", names.join(", ")));
        reader.invalid(line, format!("`{typed}` is not {what}."), hint);
    }
    chosen.map(|(_, value)| value.clone())
}

fn patterns(reader: &mut Reader, field: &Field) -> BTreeSet<String> {
    let typed = reader.texts(field);
    typed.iter().filter_map(|(line, text)| read_pattern(reader, *line, text)).collect()
}

fn folder(reader: &mut Reader, field: &Field) -> RepoPath {
    RepoPath::parse(&reader.text(field).unwrap_or_default()).unwrap_or_else(|cause| {
        reader.invalid(field.line, format!("{cause}."), "Give a folder from the repository's root.");
        RepoPath::default()
    })
}

fn seconds(reader: &mut Reader, field: &Field) -> Option<u64> {
    let typed = reader.text(field)?;
    let seconds = typed.trim_end_matches('s').trim().parse::<u32>().ok().filter(|&seconds| seconds > 0);
    if seconds.is_none() {
        reader.invalid(
            field.line,
            format!("`{typed}` is not a number of seconds."),
            "Write, for example, `timeout: 600`.",
        );
    }
    seconds.map(u64::from)
}

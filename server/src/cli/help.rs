//! The front page of `--help`: the commands of a first task, then the rest by topic.

use super::args::Arguments;
use clap::CommandFactory;

pub const TOPICS: &[(&str, &[&str])] = &[
    ("A first task", &["init", "new", "verify", "status", "close"]),
    ("More with tasks", &["start", "next", "list", "log", "pause", "reopen", "drop", "restore"]),
    ("Decisions", &["approve", "reject", "allow", "revert", "disown", "attest", "accept"]),
    ("Agents", &["setup", "doctor", "brief", "request", "run"]),
    ("Features", &["feature", "reconcile", "trace", "report", "publish"]),
    ("Review and rules", &["check", "review", "audit", "kb", "learn"]),
    ("For editors, agents and shells", &["lsp", "hook", "mcp", "schema", "completions", "demo"]),
];

const EXAMPLE: &str = r#"
  ambit init
  ambit new "Fix the limit" --file src/limit.py --test tests/test_limit.py::test_sixth --start
  ambit verify     # see the test fail, then make it pass
  ambit close
"#;

pub const EXIT_CODES: &str = "Exit codes: 0 for success, 1 for a refusal or problems found, 2 when it could not run.";

pub fn command() -> clap::Command {
    let command = Arguments::command();
    let bold = *command.get_styles().get_header();
    let mut page = "{about}\n\n{usage-heading} {usage}\n".to_owned();
    for (at, (topic, names)) in TOPICS.iter().enumerate() {
        page += &format!("\n{bold}{topic}:{bold:#}\n");
        let about = |name: &str| {
            command.find_subcommand(name).and_then(clap::Command::get_about).expect("each command says what it does")
        };
        page.extend(names.iter().map(|name| format!("  {name:12} {}\n", about(name))));
        page.extend((at == 0).then_some(EXAMPLE));
    }
    command.help_template(format!(
        "{page}\n{bold}Options:{bold:#}\n{{options}}\n\n`ambit help COMMAND` says more. {EXIT_CODES}\n"
    ))
}

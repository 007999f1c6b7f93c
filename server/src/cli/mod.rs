//! The command line: arguments in, one use case, text or JSON and an exit code out.

mod args;
mod check;
mod flags;
mod help;
#[cfg(test)]
mod reference;
pub mod render;

use crate::starters::STARTERS;
use ambit_core::basics::id::TypedName;
use ambit_core::basics::text::list;
use ambit_core::problem::Problem;
use ambit_core::stored::actor::Via;
use ambit_engine::Store;
use ambit_engine::use_case;
use ambit_engine::use_case::{Outcome, Session};
use ambit_engine::{Cancel, Error, Repo, Result};
use args::{Arguments, Command};
use clap::FromArgMatches;
use flags::Format;
use serde_json::{Value, json};
use signal_hook::consts::{SIGINT, SIGTERM};
use std::io::{IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

const REFUSED: u8 = 1;
const COULD_NOT_RUN: u8 = 2;

/// A command's result, in the form that was asked for.
enum Reply {
    Json(Value),
    /// For standard output, and for standard error.
    Text(String, String),
}

pub fn run() -> ExitCode {
    let parse = || Arguments::from_arg_matches(&help::command().get_matches()).unwrap_or_else(|error| error.exit());
    let Arguments { command, json } = Arguments::of_hook().unwrap_or_else(parse);
    let json = json || matches!(&command, Command::Check(check) if check.format == Format::Json);
    let (reply, code) = match command {
        Command::Supervise { words } => return ambit_engine::supervise(&words),
        Command::Lsp { .. } => crate::lsp::serve(),
        Command::Hook { runtime } => (Reply::Json(crate::agent::hook(runtime)), 0),
        Command::Mcp => return crate::agent::mcp::serve(),
        Command::Schema { feature: true } => (Reply::Json(ambit_core::authored::config::feature_schema()), 0),
        Command::Schema { .. } => (Reply::Json(ambit_core::authored::config::schema()), 0),
        Command::Completions { shell } => {
            let mut script = vec![];
            clap_complete::generate(shell, &mut help::command(), "ambit", &mut script);
            (Reply::Text(String::from_utf8_lossy(&script).into_owned(), String::new()), 0)
        }
        Command::Demo => return crate::demo::run(),
        command => execute(command, json).unwrap_or_else(|error| {
            let code = if matches!(error, Error::Refused(_)) { REFUSED } else { COULD_NOT_RUN };
            (outcome(Outcome { problems: error.problems(), ..Outcome::default() }, json, None).0, code)
        }),
    };
    match reply {
        Reply::Json(value) => print(&format!("{value:#}\n")),
        Reply::Text(out, error) => {
            print(&out);
            let _ = anstream::stderr().write_all(error.as_bytes());
        }
    }
    ExitCode::from(code)
}

/// A reader that has gone, such as `head`, is no fault.
pub fn print(text: &str) {
    let _ = anstream::stdout().write_all(text.as_bytes());
}

fn execute(command: Command, json: bool) -> Result<(Reply, u8)> {
    let here = std::env::current_dir().unwrap_or_else(|_| ".".into());
    let repo = Repo::of_this_process(&here)?;
    let progress = |what: &str| {
        if !json {
            let _ = writeln!(anstream::stderr(), "{}", render::dim(what));
        }
    };
    let via = if std::io::stdin().is_terminal() { Via::Terminal } else { Via::Script };
    let session = Session {
        folder: repo.relative(&here).unwrap_or_default(),
        store: Store::new(repo),
        via,
        cancel: Cancel::default(),
        progress: &progress,
        output: &|_| {},
    };
    if matches!(
        command,
        Command::Verify { .. }
            | Command::Close { .. }
            | Command::Check(_)
            | Command::Init { .. }
            | Command::Reconcile { .. }
            | Command::Audit { .. }
            | Command::Publish { .. }
            | Command::Start { .. }
            | Command::Reopen { .. }
            | Command::Reject { .. }
            | Command::New(_)
    ) {
        for signal in [SIGINT, SIGTERM] {
            // The first signal winds the run up; a second one does not wait.
            let _ = signal_hook::flag::register_conditional_default(signal, session.cancel.0.clone());
            let _ = signal_hook::flag::register(signal, session.cancel.0.clone());
        }
    }
    let logs = session.repo().state_dir();
    let logs = Some(logs.strip_prefix(&here).unwrap_or(&logs));
    let id = |task: Option<String>| task.as_deref().map(TypedName::new);
    let report = |value: &dyn Fn() -> Value, text: &dyn Fn() -> String| {
        Ok((if json { Reply::Json(value()) } else { Reply::Text(text(), String::new()) }, 0))
    };
    let done = match command {
        Command::Status => {
            let (project, status) = use_case::status(&session.store)?;
            return report(&|| json!(status), &|| render::status(&project, &status, logs));
        }
        Command::List => {
            let listing = use_case::list_tasks(&session.store)?;
            return report(&|| json!(listing), &|| render::listing(&listing));
        }
        Command::Trace { target } => {
            let traces = use_case::trace_requirements(&session, target.as_deref())?;
            return report(&|| json!({ "traces": traces }), &|| {
                render::lines(&ambit_core::view::trace::outline(&traces))
            });
        }
        Command::Next => {
            let project = session.store.load()?;
            let ready = project.ready();
            return report(&|| json!({ "task": ready.first(), "ready": ready }), &|| render::next(&project, &ready));
        }
        Command::Brief { task } => {
            let brief = use_case::brief(&session, id(task).as_ref())?;
            return report(&|| json!({ "brief": brief }), &|| render::lines(&brief));
        }
        Command::Doctor => {
            let checks = use_case::doctor(&session)?;
            let is_well = checks.iter().all(|check| check.ok != Some(false));
            let (reply, _) = report(&|| json!({ "ok": is_well, "checks": checks }), &|| render::doctor(&checks))?;
            return Ok((reply, if is_well { 0 } else { REFUSED }));
        }
        Command::Log { task } => {
            let moments = use_case::history(&session.store, id(task).as_ref())?;
            return report(&|| json!({ "events": moments }), &|| render::log(&moments));
        }
        Command::Verify { criterion } => {
            let (done, status) = use_case::verify(&session, None, criterion.as_deref())?;
            return Ok(match outcome(done, json, logs) {
                (Reply::Json(mut value), code) => {
                    value["task"] = json!(status);
                    (Reply::Json(value), code)
                }
                (Reply::Text(out, error), code) => (Reply::Text(render::criteria(&status) + &out, error), code),
            });
        }
        Command::Revert { undo: true, paths, .. } => {
            use_case::undo_revert(&session, &use_case::undo_of(&session, &paths)?)
        }
        Command::Revert { paths, dry_run, .. } => {
            let preview = use_case::preview_revert(&session, &paths)?;
            if dry_run {
                return report(&|| json!({ "diff": preview.diff }), &|| render::diff(&preview.diff));
            }
            use_case::may_revert(&session, &session.store.load()?, &paths)?;
            print(&if json { String::new() } else { render::diff(&preview.diff) });
            use_case::revert(&session, &paths, &preview, None)
        }
        Command::Check(arguments) => return check::run(&session, &arguments, json),
        Command::Init { unattended, try_gates } => init(&session, unattended, try_gates),
        Command::Accept { problem, note } => use_case::accept(&session, None, &problem, Some(&note)),
        Command::New(new) => use_case::new_task(&session, &new.into()),
        Command::Start { task, from } => use_case::start(&session, id(task).as_ref(), from.as_deref()),
        Command::Close { task, note } => use_case::close(&session, id(task).as_ref(), note.as_deref()),
        Command::Feature(args::Feature::New(new)) => {
            use_case::new_feature(&session, &new.title, new.id.as_deref(), &new.settings())
        }
        Command::Reconcile { target, reopen, note } => {
            use_case::reconcile(&session, target.as_deref(), reopen, note.as_deref())
        }
        Command::Publish { target, message } => use_case::publish(&session, id(target).as_ref(), message.as_deref()),
        Command::Report { feature, output } => {
            crate::html::write(&session, id(feature).as_ref(), output.map(|file| here.join(file))).map(|(it, _)| it)
        }
        Command::Review { ruling: None, .. } => {
            let (findings, text) = use_case::list_findings(&session.store)?;
            return report(&|| findings.clone(), &|| render::lines(&text));
        }
        Command::Review { ruling: Some(status), findings, note, rule } => {
            use_case::rule_on(&session, &findings, status, note.as_deref(), rule.as_deref())
        }
        Command::Learn { answer: Some(answer), rule: Some(rule), note } => {
            use_case::answer_proposal(&session, &rule, answer, note.as_deref())
        }
        Command::Learn { .. } => {
            let proposals = use_case::rule_proposals(&session.store)?;
            return report(&|| json!({ "proposals": proposals }), &|| {
                render::lines(&ambit_core::review::learn::describe(&proposals))
            });
        }
        Command::Kb(args::Kb::Test) => use_case::test_rules(&session.store),
        Command::Kb(args::Kb::Starters) => use_case::add_starters(&session, STARTERS),
        Command::Kb(args::Kb::Prompts) => use_case::write_prompts(&session),
        Command::Run { phase, target } => {
            let say = |said: &str| drop(anstream::stderr().write_all(render::lines(said).as_bytes()));
            use_case::run_agent(&session, &phase, id(target).as_ref(), &say)
        }
        Command::Restore { forget } => use_case::restore(&session, forget),
        Command::Audit { since } => use_case::audit_merged(&session, &since),
        Command::Approve { target } => use_case::approve(&session, target.as_deref()),
        Command::Request { paths, note } => use_case::request(&session, &paths, &note),
        Command::Reject { paths, note } => use_case::reject(&session, &paths, Some(&note)),
        Command::Setup { runtime, remove } => use_case::setup(&session, runtime, !remove),
        Command::Allow { paths } => use_case::allow(&session, &paths),
        Command::Disown { paths, note } => use_case::disown(&session, &paths, note.as_deref()),
        Command::Attest { criterion, note } => use_case::attest(&session, None, &criterion, Some(&note)),
        Command::Pause { note } => use_case::pause(&session, None, note.as_deref()),
        Command::Reopen { task, from } => use_case::reopen(&session, &TypedName::new(&task), from.as_deref()),
        Command::Drop { task, note } => use_case::drop_task(&session, id(task).as_ref(), Some(&note)),
        Command::Lsp { .. }
        | Command::Demo
        | Command::Completions { .. }
        | Command::Schema { .. }
        | Command::Hook { .. }
        | Command::Mcp
        | Command::Supervise { .. } => {
            unreachable!("these need no repository")
        }
    };
    Ok(outcome(done?, json, logs))
}

fn init(session: &Session, unattended: bool, try_gates: bool) -> Result<Outcome> {
    let (mut outcome, gates) = use_case::init(session, unattended, STARTERS)?;
    if try_gates {
        outcome.message += &format!("\n{}", use_case::try_gates(session)?.message);
    } else if !gates.is_empty() {
        outcome.message += &format!(
            "\nThese could be gates: {}.\n`ambit init --try-gates` runs them, and turns on those that pass.",
            list(gates)
        );
    }
    outcome.message += match ambit_core::status::config_change(&session.store.load()?) {
        Some(_) => "\nNext: `ambit approve config`, which puts the config in force as it now stands.",
        None => "\nNext: ambit new \"Title\" --file PATH --test FILE::NAME --start",
    };
    Ok(outcome)
}

/// `logs` is the folder that the problems' logs are in.
fn outcome(outcome: Outcome, json: bool, logs: Option<&Path>) -> (Reply, u8) {
    let code = if outcome.problems.is_empty() { 0 } else { REFUSED };
    let problems: &[Problem] = &outcome.problems;
    let reply = if json {
        Reply::Json(json!({ "ok": code == 0, "message": outcome.message, "problems": problems, "path": outcome.file }))
    } else {
        Reply::Text(render::lines(&outcome.message), render::problems(problems, logs))
    };
    (reply, code)
}

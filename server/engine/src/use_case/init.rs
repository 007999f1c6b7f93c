//! Setting a repository up.

use super::{Outcome, Session};
use crate::error::{Doing, Result};
use crate::runner;
use crate::store::{Transaction, Writes};
use crate::tree::WorkTree;
use ambit_core::authored::config::{Approvals, Config, Gate, Suggestion, template};
use ambit_core::basics::path::{AMBIT_DIR, CONFIG, KB_DIR, RepoPath};
use ambit_core::basics::text::list;
use ambit_core::lang::manifest::is_lock_file;
use ambit_core::problem::Refusal;
use ambit_core::project::kb::{self, Starters};
use ambit_core::stored::journal::{self, CheckResult, Event};

/// Writes the config, with the gates that it finds commented out. Also returns their commands.
pub fn init(session: &Session, unattended: bool, starters: Starters) -> Result<(Outcome, Vec<String>)> {
    let path = RepoPath::known(CONFIG);
    crate::store::require_in_checkout(session.repo())?;
    let (runners, gates) = runner::detect(session.repo())?;
    let dir = session.repo().root().join(AMBIT_DIR);
    std::fs::create_dir_all(&dir).doing("create", &dir)?;
    let transaction = Transaction::begin(&session.store)?;
    let context = session.context(&transaction.project)?;
    let said = |message: String| Outcome { file: Some(path.clone()), ..Outcome::said(message) };
    if session.repo().file(&path).exists() {
        let hint = format!("Write `approvals: anyone` in {CONFIG}, and have a person run `ambit approve config`.");
        return match unattended && context.policy == Approvals::Person {
            true => Err(Refusal::request("Ambit is set up already, with approvals by a person.", hint).into()),
            false => Ok((said(format!("Ambit is set up already, in {CONFIG}.")), vec![])),
        };
    }
    let approvals = if unattended { Approvals::Anyone } else { Approvals::Person };
    let (mut writes, rules) = (Writes::default(), kb::starters(starters, &runner::grammars(session.repo())?));
    writes.new_text(session.repo(), &path, &template(approvals, &runners, &gates));
    let rules = rules.into_iter().filter(|(path, text)| writes.new_text(session.repo(), path, text)).count();
    transaction.commit_with(Vec::from_iter(context.by.is_person().then_some(Event::Initialised(approvals))), writes)?;
    let names = runners.iter().map(|it| {
        if it.dir.is_root() { it.kind.name().to_owned() } else { format!("{} in {}", it.kind.name(), it.dir) }
    });
    let found = match list(names) {
        none if none.is_empty() => "It found no test runner: add one there, or prove criteria with `run:`".to_owned(),
        found if runners.iter().any(|it| runner::lacks_pytest(session.repo(), it)) => {
            format!("Tests run with {found}.\npytest is not installed yet. It runs the tests of unittest too")
        }
        found => format!("Tests run with {found}"),
    };
    Ok((
        said(format!(
            "Wrote {CONFIG}{}. {found}.",
            if rules > 0 { format!(", and {rules} starter rules in {KB_DIR}") } else { String::new() }
        )),
        gates.into_iter().map(|it| format!("`{}`", it.gate.run)).collect(),
    ))
}

/// Runs the gates that `init` finds, and turns on those that pass.
pub fn try_gates(session: &Session) -> Result<Outcome> {
    let (runners, untried) = runner::detect(session.repo())?;
    let (mut gates, mut lines) = (untried.clone(), vec![]);
    for Suggestion { name, gate, trial } in &mut gates {
        (session.progress)(&format!("Trying gate {name}: {}", gate.run));
        let result = try_gate(session, gate)?;
        let cause = result.message.lines().next().unwrap_or_default().to_owned();
        let passes = result.outcome == journal::CheckOutcome::Passed;
        lines.push(format!(
            "The gate {name} (`{}`) {}",
            gate.run,
            if passes {
                "passes.".into()
            } else {
                format!("fails already, and stays off: {}", result.message.replace('\n', "\n  "))
            }
        ));
        *trial = Some(if passes { Ok(()) } else { Err(cause) });
    }
    let transaction = Transaction::begin(&session.store)?;
    let (project, path) = (&transaction.project, RepoPath::known(CONFIG));
    let approvals = project.config_file.config.as_ref().map(|config| config.approvals).unwrap_or_default();
    let mut writes = Writes::default();
    let turn_on = |text: &str| {
        let is_untouched = text == template(approvals, &runners, &untried);
        Ok(if is_untouched { template(approvals, &runners, &gates) } else { text.to_owned() })
    };
    if gates.is_empty() {
        lines.push("Ambit found no gate to try.".into());
    } else if writes.edit(session.repo(), &path, turn_on)?.is_some() {
        transaction.commit_with(vec![], writes)?;
        lines.push(format!("Updated {CONFIG}."));
    } else {
        lines.push(format!(
            "{CONFIG} has been edited, so it is left as it is. Add the gates that you want under `gates`."
        ));
    }
    Ok(Outcome { file: Some(path), ..Outcome::said(lines.join("\n")) })
}

/// Nobody chose this command, so it runs in a scratch copy.
fn try_gate(session: &Session, gate: &Gate) -> Result<CheckResult> {
    let mut tree = WorkTree::scan_against(session.repo(), &session.store.load()?, None)?;
    let mut copy = tree.scratch_copy()?;
    copy.reset(&mut tree, &session.cancel)?;
    let (ran, _) = runner::run_gate((copy.root(), &copy.env()), &Config::default(), gate, &[], &session.cancel)?;
    let mut rewritten = vec![];
    for path in copy.touched_files(&mut tree)? {
        let is_source = tree.on_disk(&path)?.is_some() && !is_lock_file(&path);
        if is_source && copy.read(&path) != std::fs::read(session.repo().file(&path)).ok() {
            rewritten.push(path);
        }
    }
    if rewritten.is_empty() {
        return Ok(ran.result());
    }
    Ok(CheckResult::error(format!("it rewrote {} in a scratch copy. Your files are as they were.", list(rewritten))))
}

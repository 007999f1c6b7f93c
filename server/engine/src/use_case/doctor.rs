//! Checks git, the runners, the editors and the hooks.

use super::Session;
use crate::error::Result;
use crate::git::Repo;
use crate::git::Settings;
use crate::use_case::setup::has_hooks;
use crate::{disk, platform, runner, store};
use ambit_core::agent::Moment;
use ambit_core::basics::files::Files;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::{list, squeeze};
use ambit_core::runtime::Runtime;
use ambit_core::stored::journal::CheckOutcome;
use serde::Serialize;

const OLDEST_GIT: [u32; 2] = [2, 36];

#[derive(Clone, Debug, Serialize)]
pub struct Diagnosis {
    pub subject: String,
    /// Nothing for what is neither right nor wrong.
    pub ok: Option<bool>,
    pub message: String,
}

pub fn doctor(session: &Session) -> Result<Vec<Diagnosis>> {
    let mut all = vec![];
    let mut add = |subject: &str, ok, message: String| all.push(Diagnosis { subject: subject.into(), ok, message });
    let git = session.repo().git(&["--version"]).text()?;
    let version: Vec<u32> = git.split([' ', '.']).filter_map(|part| part.parse().ok()).take(2).collect();
    let is_new_enough = version[..] >= OLDEST_GIT[..];
    add(
        "git",
        Some(is_new_enough),
        if is_new_enough { git } else { format!("{git} is too old. Install 2.36 or later.") },
    );

    let project = session.store.load()?;
    let faults = project.config_file.problems.iter().chain(&project.ledger.problems).filter(|it| it.is_error());
    let faults = list(faults.map(|it| format!("{}: {}", it.place().unwrap_or_default(), squeeze(&it.to_string()))));
    add(
        "state",
        Some(faults.is_empty()),
        if faults.is_empty() { "the config, the ledger and the journal can be read".into() } else { faults },
    );
    let config = project.config().cloned().unwrap_or_default();
    for it in &config.runners {
        let subject = format!("{} in {}", it.kind.name(), it.dir);
        if project.approved_config().is_none() {
            add(&subject, None, "it was not tried, since no config is approved yet. Run `ambit approve config`".into());
            continue;
        }
        match runner::probe(session.repo().root(), it, &session.cancel)?.map(|ran| (ran.result(), ran)) {
            Some((result, ran)) if result.outcome == CheckOutcome::Passed => {
                add(&subject, Some(true), ran.output.lines().next().unwrap_or_default().into())
            }
            Some((result, ran)) => {
                add(&subject, Some(false), format!("`{}` failed: {}", ran.command, squeeze(&result.message)))
            }
            None => add(&subject, None, "its command runs the whole suite, so it was not tried".into()),
        }
    }

    if let Some((ok, message)) = commit_hook(session.repo())? {
        add("commit hook", Some(ok), message);
    }

    let editors = list(["code", "cursor", "nvim", "hx", "emacs"].into_iter().filter(|name| runner::is_on_path(name)));
    match store::has_called(session.repo(), "editor") {
        true => add("editor", Some(true), "one has run Ambit's server here".into()),
        false if editors.is_empty() => add("editor", None, "none has run Ambit's server here".into()),
        false => add("editor", None, format!("none has run Ambit's server here; it could be set up in {editors}")),
    }
    let installed: Vec<Runtime> =
        Runtime::ALL.into_iter().filter(|runtime| has_hooks(session.repo(), *runtime)).collect();
    for runtime in &installed {
        let has_fired = |name: &&str| store::has_called(session.repo(), &format!("{}.{name}", runtime.name()));
        let (fired, silent): (Vec<&str>, Vec<&str>) = Moment::<()>::NAMES.into_iter().partition(has_fired);
        let files = [runtime.hook_file(), RepoPath::known(".claude/settings.local.json")]
            .into_iter()
            .filter(|it| runtime.is_set_by(it));
        let switch = list(files.filter_map(|path| {
            Some(format!("`{}` in {path}", Runtime::switched_off_by(&session.repo().text(&path)?)?))
        }));
        let (ok, message) = match (list(fired), list(silent)) {
            _ if !switch.is_empty() => (Some(false), format!("they are turned off by {switch}")),
            _ if !runner::is_on_path("ambit") => (Some(false), "`ambit` is not on PATH, so they do nothing".into()),
            (fired, _) if fired.is_empty() => (Some(false), format!("none has ever fired. {}", runtime.trust_step())),
            (fired, silent) if silent.is_empty() => (Some(true), format!("each has fired: {fired}")),
            (fired, silent) => (None, format!("fired: {fired}; never yet: {silent}")),
        };
        add(&format!("{} hooks", runtime.name()), ok, message);
    }
    if installed.is_empty() {
        add("hooks", None, "none is installed; `ambit setup RUNTIME` does that".into());
    }
    Ok(all)
}

/// Whether git runs the hook in its usual folder, if that one runs `ambit check`.
fn commit_hook(repo: &Repo) -> Result<Option<(bool, String)>> {
    let usual = repo.common_dir().join("hooks");
    let hook = usual.join("pre-commit");
    if !disk::read_text(&hook).is_some_and(|text| text.contains("ambit check")) {
        return Ok(None);
    }
    Ok(Some(match Settings::read(repo)?.hooks_path {
        Some(folder) if disk::real_path(&repo.root().join(&folder)) != usual => (
            false,
            format!(
                "git does not run .git/hooks/pre-commit, because core.hooksPath is {folder}. Put `ambit check` in the hook that it does run; with husky, that is .husky/pre-commit"
            ),
        ),
        _ if cfg!(unix) && !hook.metadata().is_ok_and(|meta| platform::is_executable(&meta)) => {
            (false, "git does not run .git/hooks/pre-commit, because it is not executable. Use `chmod +x`".into())
        }
        _ => (true, "git runs `ambit check` before each commit".into()),
    }))
}

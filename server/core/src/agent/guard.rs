//! Objections to an edit or a command, before it is made.

use crate::authored::config::Approvals;
use crate::basics::diff;
use crate::basics::id::TaskId;
use crate::basics::path::{CONFIG, LEDGER_DIR, RepoPath};
use crate::basics::text::{list, shell_word};
use crate::lang::role;
use crate::problem::Problem;
use crate::project::{Focus, Project};
use crate::survey::scope::{Reach, Scope};

const PERSONS_ACTS: &[&str] =
    &["approve", "reject", "allow", "disown", "accept", "attest", "revert", "drop", "reconcile"];

/// What a tool is about to do to a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    Write(String),
    /// Each old text, its new one, and whether that is for every place that has it.
    Replace(Vec<(String, String, bool)>),
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Objection {
    Firm(String),
    /// It holds if a change to this file counts at all: git may ignore it, or be in a rebase.
    IfItCounts(String),
    /// The file is open in part, so it depends on the edit.
    IfItStrays,
}

impl Edit {
    /// The file's text afterwards, if that can be told.
    pub fn result(&self, now: &str) -> Option<String> {
        let replace = |text: String, (old, new, all): &(String, String, bool)| {
            (!old.is_empty() && text.contains(old)).then(|| text.replacen(old, new, if *all { usize::MAX } else { 1 }))
        };
        let result = match self {
            Self::Write(text) => text.clone(),
            Self::Replace(steps) => steps.iter().try_fold(now.to_owned(), replace)?,
            Self::Unknown => return None,
        };
        Some(crate::basics::text::unify_line_ends(&result).into_owned())
    }
}

/// `result` gives the file's text after the edit. `holds_hooks` is whether it sets Ambit's hooks up.
pub fn objection(
    project: &Project,
    path: &RepoPath,
    result: impl Fn() -> Option<String>,
    holds_hooks: bool,
) -> Option<Objection> {
    let firm = |reason: String| Some(Objection::Firm(reason));
    if path.is_within(".git") {
        let is_journal = path.as_str().split('/').any(|part| part == "ambit");
        return is_journal.then(|| {
            Objection::Firm(format!(
                "{path} is Ambit's journal, which only Ambit writes. `ambit verify` records evidence."
            ))
        });
    } else if path.is_within(LEDGER_DIR) {
        return firm(format!(
            "{path} is in Ambit's ledger, which only Ambit writes. `ambit close` writes the receipt."
        ));
    } else if path.as_str() == CONFIG
        || crate::project::kb::is_guidance(path)
        || holds_hooks
        || project.features().iter().any(|it| it.plan().is_some() && it.id.config_file() == *path)
    {
        return firm(format!(
            "{path} decides how Ambit checks this work, so only a person changes it. Tell the user what it needs."
        ));
    } else if let Some((task, approved)) = TaskId::of_file(path)
        .and_then(|task| Some((project.approved_contract(&task)?, task)))
        .map(|(it, task)| (task, it))
    {
        let keeps_contract = result().is_some_and(|text| approved.stored.body().approves_text(&text));
        return (!keeps_contract).then(|| Objection::Firm(format!(
            "{path} has the approved definition of task {task}. For more files, run `ambit request PATH --note \"WHY\"`; for other criteria, ask the user."
        )));
    }
    let Some(focus) = project.focus() else {
        let config = project.config().cloned().unwrap_or_default();
        let is_free = Scope::new(&Default::default(), &config).is_free(path) || role::is_prose(path);
        return (!is_free).then(|| Objection::IfItCounts(format!(
            "No Ambit task is in focus, so {path} may not be edited yet. Run `ambit next` to see what can start, or draft a task: \
             `ambit new \"Title\" --file {} --test FILE::NAME --start`. If that needs a person's approval, ask the user for it.",
            shell_word(path)
        )));
    };
    match Scope::new(&focus.contract.files, focus.config).reach(path) {
        Reach::Whole => None,
        Reach::Symbols(_) => Some(Objection::IfItStrays),
        Reach::Nothing => Some(Objection::IfItCounts(stray_objection(focus, path, None))),
    }
}

/// `symbol` is the one that the edit hits, in a file that is open in part.
pub fn stray_objection(focus: Focus, path: &RepoPath, symbol: Option<&str>) -> String {
    let wanted = symbol.map_or_else(|| path.to_string(), |symbol| format!("{path}#{symbol}"));
    let next =
        match focus.work.requests.iter().rfind(|request| request.pattern == wanted).map(|request| &request.rejection) {
            Some(Some(reason)) => format!("A person rejected the request for it: {reason}"),
            Some(None) => "The request for it awaits a person's answer. Go on with the rest, or ask the user.".into(),
            None => format!(
                "If the task needs it, run `ambit request {} --note \"WHY\"`, and a person will answer.",
                shell_word(&wanted)
            ),
        };
    format!("{wanted} is outside task {}, which may change only {}. {next}", focus.id, list(&focus.contract.files))
}

/// An edit that takes a stray back is welcome.
pub fn is_nearer_to_base(base: &str, now: &str, result: Option<&str>) -> bool {
    now != base && result.is_none_or(|result| diff::distance(base, result) < diff::distance(base, now))
}

/// Shell is not parsed. Only a command that plainly runs one of a person's acts is denied.
pub fn shell_objection(command: &str, policy: impl FnOnce() -> Approvals) -> Option<String> {
    let before_document = command.split("<<").next().unwrap_or_default();
    let spaced = before_document.replace(['\n', ';', '|', '&', '(', ')'], " ; ");
    let words = shlex::split(&spaced)?;
    let act = words.split(|word| word == ";").find_map(|words| {
        let is_prefix = |word: &&String| {
            word.contains('=')
                || word.starts_with(|c: char| c.is_ascii_digit())
                || ["env", "command", "exec", "sudo", "time", "timeout", "nohup", "then", "do", "!", "{"]
                    .contains(&word.as_str())
        };
        let mut words = words.iter().skip_while(is_prefix).map(String::as_str);
        words.next().filter(|program| program.rsplit('/').next() == Some("ambit"))?;
        let is_harmless = words.clone().any(|word| matches!(word, "--help" | "-h" | "--dry-run"));
        words.find(|word| !word.starts_with('-')).filter(|act| PERSONS_ACTS.contains(act) && !is_harmless)
    })?;
    (policy() == Approvals::Person).then(|| format!("`ambit {act}` needs a person, so an agent can't run it. Ask the user to run it in their own terminal or editor."))
}

pub fn unreadable_state(problems: &[Problem]) -> String {
    let causes: Vec<String> = problems
        .iter()
        .map(|it| format!("{} {it}", it.place().unwrap_or_default()).trim().replace('\n', " "))
        .collect();
    format!("Ambit can't read its own state, so it allows no edit. Ask the user to fix this: {}", causes.join(" "))
}

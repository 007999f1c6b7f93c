//! Completion in shells. The shell's script calls the program, so that it can offer the repository's own tasks.

use super::grammar;
use ambit_engine::{Repo, Store, use_case};
use clap::{Arg, Command, ValueHint};
use clap_complete::env::Shells;
use clap_complete::{ArgValueCandidates, CompleteEnv, CompletionCandidate, Shell};
use std::env;

/// The shell's script sets this when it asks for completions.
const VARIABLE: &str = "AMBIT_COMPLETE";
const PROGRAM: &str = "ambit";

/// Answers and exits, if it is the shell's script that has started this process.
pub fn answer_if_asked() {
    CompleteEnv::with_factory(|| grammar::command().mut_subcommands(with_candidates)).var(VARIABLE).complete();
}

pub fn script(shell: Shell) -> String {
    let shells = Shells::builtins();
    let completer = shells.completer(&shell.to_string()).expect("each shell has a script");
    let mut script = vec![];
    completer.write_registration(VARIABLE, PROGRAM, PROGRAM, PROGRAM, &mut script).expect("memory can be written");
    if shell == Shell::Zsh {
        // From `fpath`, the script is first run to complete a word, and would only register itself.
        script.extend(b"[[ $funcstack[1] != _ambit ]] || _clap_dynamic_completer_ambit \"$@\"\n");
    }
    String::from_utf8_lossy(&script).into_owned()
}

fn with_candidates(command: Command) -> Command {
    let name = command.get_name().to_owned();
    command.mut_args(|argument| {
        if name == "approve" && argument.is_positional() {
            argument.add(ArgValueCandidates::new(|| {
                ["config", "kb"].map(CompletionCandidate::new).into_iter().chain(tasks()).collect()
            }))
        } else if has_name(&argument, &["task", "target", "blocked_by"]) {
            argument.add(ArgValueCandidates::new(tasks))
        } else if has_name(&argument, &["paths", "files", "tests", "keeps", "path", "file", "test"]) {
            argument.value_hint(ValueHint::AnyPath)
        } else {
            argument
        }
    })
}

/// Whether the argument's field, or the word that `--help` shows for its value, is one of these.
fn has_name(argument: &Arg, names: &[&str]) -> bool {
    let shown = argument.get_value_names().into_iter().flatten().map(|name| name.to_lowercase());
    shown.chain([argument.get_id().to_string()]).any(|name| names.contains(&name.as_str()))
}

/// Outside a repository that is set up, there are none.
fn tasks() -> Vec<CompletionCandidate> {
    // The shell hands its words over as they were typed.
    let typed_folder = env::args().skip_while(|word| word != "-C").nth(1).unwrap_or_default();
    let folder = typed_folder.trim_matches(['\'', '"']).replace("\\ ", " ");
    let repo = env::current_dir().ok().and_then(|here| Repo::of_this_process(&here.join(folder)).ok());
    let Some(Ok(listing)) = repo.map(|repo| use_case::list_tasks(&Store::new(repo))) else { return vec![] };
    let candidate = |id: &str, help: String| CompletionCandidate::new(id).help(Some(help.into()));
    let tasks = listing.tasks.iter().map(|task| candidate(task.id.as_str(), format!("{}: {}", task.state, task.title)));
    let features =
        listing.features.iter().map(|feature| candidate(feature.id.as_str(), format!("feature: {}", feature.title)));
    tasks.chain(features).collect()
}

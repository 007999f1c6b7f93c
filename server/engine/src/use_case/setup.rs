//! Adds Ambit to a runtime's settings in the repository, and takes it out again.

use super::{Outcome, Session};
use crate::error::Result;
use crate::git::Repo;
use crate::store::{Transaction, Writes, uneditable};
use ambit_core::basics::files::Files;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::{self, list};
use ambit_core::runtime::Runtime;
use std::collections::BTreeSet;

/// Nothing is written unless every file can be merged with.
pub fn setup(session: &Session, runtime: Runtime, is_wanted: bool) -> Result<Outcome> {
    let (name, project) = (runtime.name(), session.store.load()?);
    if !is_wanted {
        session.context(&project)?.needs_person("take Ambit's hooks out", &format!("setup {name} --remove"))?;
    }
    let others =
        Runtime::ALL.into_iter().filter(|other| !is_wanted && *other != runtime && has_hooks(session.repo(), *other));
    let shared: Vec<_> =
        others.flat_map(Runtime::parts).map(|(path, part)| (link_target(session.repo(), &path), part)).collect();
    let (mut writes, mut files) = (Writes::default(), BTreeSet::new());
    for (path, part) in runtime.parts() {
        if !shared.contains(&(link_target(session.repo(), &path), part.clone())) {
            let set = |text: &str| part.set(text, is_wanted).map_err(|cause| uneditable(&path, &cause));
            files.extend(writes.edit(session.repo(), &path, set)?);
        }
    }
    Transaction::begin(&session.store)?.commit_with(vec![], writes)?;
    let words: Vec<String> = files.iter().map(text::shell_word).collect();
    let strays = project
        .focus()
        .filter(|_| !words.is_empty())
        .map(|focus| format!("These are no part of task {}. `ambit disown {}` says so.", focus.id, words.join(" ")));
    Ok(Outcome::said(match (list(files.iter()), is_wanted) {
        (none, true) if none.is_empty() => format!("Ambit is set up for {name} already."),
        (none, false) if none.is_empty() => format!("Ambit is not set up for {name}."),
        (files, true) => format!(
            "Added Ambit to {files}.\n{} Then `ambit doctor` says whether the hooks fire.",
            runtime.trust_step()
        ),
        (files, false) => format!("Took Ambit out of {files}."),
    })
    .then(Outcome::said(strays.unwrap_or_default())))
}

pub(super) fn has_hooks(repo: &Repo, runtime: Runtime) -> bool {
    repo.text(&runtime.hook_file()).is_some_and(|text| Runtime::is_installed_in(&text))
}

/// `CLAUDE.md` is often a link to `AGENTS.md`.
fn link_target(repo: &Repo, path: &RepoPath) -> Option<RepoPath> {
    repo.target_of(path).ok()
}

//! Runs the gates' fixes in a scratch copy, and takes from it only what they did to the task's own files.
//!
//! Nothing says which process wrote a file in the work tree, so a fix that ran there could not be told from the
//! user's own save.

use super::Outcome;
use super::trials::Trials;
use crate::builds::Place;
use crate::copy::ScratchCopy;
use crate::error::Result;
use crate::git::Repo;
use crate::store::{Content, Store, Transaction};
use crate::tree::{WorkTree, overwrite};
use crate::{platform, runner};
use ambit_core::authored::config::Gate;
use ambit_core::basics::change::Mode;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::list;
use ambit_core::decide::mend::{Discarded, Mending, describe_rewritten, due_fixes, files_to_fix};
use ambit_core::decide::run_effects::RunPurpose;
use ambit_core::stored::journal::{Check, Event};
use ambit_core::survey::scope::Scope;
use std::fs;
use std::path::Path;

/// What the fixes came to.
enum Fixed {
    Files(Mending, Vec<(RepoPath, Content)>),
    Nothing(Discarded),
}

/// Has each gate mend what needs no judgement, and proves the result.
pub fn mend(trials: &mut Trials) -> Result<Outcome> {
    let fixes = due_fixes(trials.focus()?, &trials.survey);
    if fixes.is_empty() {
        return Ok(Outcome::default());
    }
    let outcome = match fix_in_copy(trials, &fixes)? {
        Fixed::Files(mending, files) => take_over(&trials.session.store, &mut trials.tree, &mending, files)?,
        Fixed::Nothing(discarded) => return Ok(Outcome::said(discarded.to_string())),
    };
    trials.look_again()?;
    Ok(outcome.with_problems(trials.run_what_a_close_needs()?))
}

fn fix_in_copy(trials: &mut Trials, fixes: &[(String, Gate)]) -> Result<Fixed> {
    let session = trials.session;
    let config = trials.focus()?.config.clone();
    let mut copy = ScratchCopy::for_commands(&trials.tree, &config)?;
    copy.reset(&mut trials.tree, &session.cancel)?;
    let originals = files_to_fix(&trials.survey).filter_map(|path| Some((path.clone(), copy.read(path)?)));
    let mut mending = Mending::new(originals.collect());
    let mut builder = copy.builder(Place::Copy, session.progress);
    for (name, fix) in fixes {
        // A fix that needed the build says so itself if that has failed.
        builder.prepare(&copy.site(&trials.survey, &session.cancel), &mut trials.tree, &Check::Gate(name.clone()))?;
        (session.progress)(&format!("Running the fix of gate {name}"));
        let (ran, _) = runner::run_gate(copy.root(), &copy.env(), &config, fix, &mending.own_files(), &session.cancel)?;
        session.keep_output(&ran)?;
        if let Err(discarded) = mending.note_ending(name, &ran.ending, || ran.result().message) {
            return Ok(Fixed::Nothing(discarded));
        }
    }
    let files = fixed_files(&copy, &mut trials.tree, &mending, &trials.survey.scope)?;
    for (path, content) in &files {
        if let Err(discarded) = mending.admit(path, content.as_ref().map(|(_, bytes)| bytes.as_slice())) {
            return Ok(Fixed::Nothing(discarded));
        }
    }
    Ok(Fixed::Files(mending, files))
}

/// What the fixes made of the task's files, and the new files that they made inside its scope.
fn fixed_files(
    copy: &ScratchCopy,
    tree: &mut WorkTree,
    mending: &Mending,
    scope: &Scope,
) -> Result<Vec<(RepoPath, Content)>> {
    let mut fixed = vec![];
    for path in copy.edited_files(tree, RunPurpose::Fix { mending, scope })? {
        let Some(bytes) = copy.read(&path) else {
            if tree.on_disk(&path)?.is_some() && !copy.file(&path).exists() {
                fixed.push((path, None));
            }
            continue;
        };
        let mode = mode_of(&copy.file(&path));
        if mending.original(&path) != Some(&bytes) || mode != mode_of(&tree.repo().file(&path)) {
            fixed.push((path, Some((mode, bytes))));
        }
    }
    Ok(fixed)
}

/// Writes the fixed files to the work tree. One that was saved while the fixes ran stays as it was saved.
fn take_over(
    store: &Store,
    tree: &mut WorkTree,
    mending: &Mending,
    mut fixed: Vec<(RepoPath, Content)>,
) -> Result<Outcome> {
    let repo = store.repo();
    let transaction = Transaction::begin(store)?;
    // The writes note each file's stamp before it is compared, so a save at any later moment refuses them.
    let mut writes = overwrite::writes(tree, &fixed);
    let mut saved = vec![];
    for (path, _) in fixed.extract_if(.., |(path, _)| is_saved_since(repo, mending, path)) {
        writes.leave_alone(&path);
        saved.push(path);
    }
    let mut outcome = Outcome::default();
    if !saved.is_empty() {
        outcome.message = format!("{} changed while the gates' fixes ran, and is left as it is.", list(&saved));
    }
    if fixed.is_empty() {
        return Ok(outcome);
    }
    overwrite::check_way(repo, &fixed)?;
    let overwritten = overwrite::back_up(repo, &mut tree.objects, &fixed)?;
    transaction.commit_with(vec![Event::Reverted(overwritten)], writes)?;
    let paths: Vec<&RepoPath> = fixed.iter().map(|(path, _)| path).collect();
    Ok(outcome.then(Outcome::said(describe_rewritten(&paths))))
}

fn is_saved_since(repo: &Repo, mending: &Mending, path: &RepoPath) -> bool {
    match mending.original(path) {
        Some(original) => fs::read(repo.file(path)).ok().as_deref() != Some(original),
        None => repo.file(path).symlink_metadata().is_ok(),
    }
}

fn mode_of(file: &Path) -> Mode {
    if file.metadata().is_ok_and(|meta| platform::is_executable(&meta)) { Mode::Executable } else { Mode::File }
}

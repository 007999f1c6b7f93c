//! Which of the overwritten files an undo brings back.

use crate::basics::path::RepoPath;
use crate::basics::text::{list, shell_word};
use crate::problem::Refusal;
use crate::project::Project;
use crate::stored::journal::Revert;

/// What a person asked to have back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Undo {
    /// What the last revert in the task in focus overwrote.
    Last,
    /// What the revert with this number overwrote.
    Numbered(usize),
    /// The version of each of these files, or of those in these folders, that was last overwritten.
    Files(Vec<RepoPath>),
}

/// The files to bring back, each with the number of its revert.
pub fn select_undo<'a>(project: &'a Project, undo: &Undo) -> Result<Vec<(usize, &'a Revert)>, Refusal> {
    let reverts = &project.journal.reverts;
    let chosen = match undo {
        Undo::Numbered(number) => files_of(reverts, *number),
        Undo::Last => last_revert(project)?.map_or(vec![], |number| files_of(reverts, number)),
        Undo::Files(paths) => last_reverts_of(reverts, paths)?,
    };
    if chosen.is_empty() {
        return Err(Refusal::request("There is no revert to undo.", "`ambit log` shows what happened."));
    }
    Ok(chosen)
}

fn files_of(reverts: &[Vec<Revert>], number: usize) -> Vec<(usize, &Revert)> {
    reverts.get(number).into_iter().flatten().map(|file| (number, file)).collect()
}

fn last_reverts_of<'a>(reverts: &'a [Vec<Revert>], paths: &[RepoPath]) -> Result<Vec<(usize, &'a Revert)>, Refusal> {
    let mut chosen = vec![];
    for path in paths {
        let is_meant = |file: &Revert| file.path.is_within(path.as_str());
        let Some(number) = reverts.iter().rposition(|files| files.iter().any(is_meant)) else {
            let message = format!("No revert of {path} is left to undo.");
            return Err(Refusal::request(message, "`ambit log` shows what happened."));
        };
        chosen.extend(files_of(reverts, number).into_iter().filter(|(_, file)| is_meant(file)));
    }
    // A file may be named both by itself and by its folder. Its latest revert counts.
    chosen.sort_by_key(|(number, file)| (&file.path, std::cmp::Reverse(*number)));
    chosen.dedup_by_key(|(_, file)| &file.path);
    Ok(chosen)
}

/// A revert in another task is undone only by name, because its files may hold that task's finished work.
fn last_revert(project: &Project) -> Result<Option<usize>, Refusal> {
    let reverts = &project.journal.reverts;
    let Some(last) = reverts.iter().rposition(|files| !files.is_empty()) else { return Ok(None) };
    let focus = project.focus().map(|focus| focus.id);
    let is_the_focuss = |files: &Vec<Revert>| files.iter().any(|file| file.task.as_ref() == focus);
    if is_the_focuss(&reverts[last]) {
        return Ok(Some(last));
    }
    if focus.is_some()
        && let Some(own) = reverts.iter().rposition(is_the_focuss)
    {
        return Ok(Some(own));
    }
    let paths = || reverts[last].iter().map(|file| &file.path);
    let whose = match &reverts[last][0].task {
        Some(task) => format!("in task {task}, which is {}", project.state(task)),
        None => "before this task".to_owned(),
    };
    let words: Vec<String> = paths().map(shell_word).collect();
    Err(Refusal::request(
        format!("The last revert, of {}, was made {whose}.", list(paths())),
        format!("To bring that back all the same, run `ambit revert --undo {}`.", words.join(" ")),
    ))
}

/// Whether undoing the revert `then` would overwrite newer work. `now` says what is there.
pub fn is_edited_since_revert(now: &Revert, then: &Revert) -> bool {
    now.change.before != then.change.after && now.change.before != then.change.before
}

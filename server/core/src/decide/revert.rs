//! What a revert may put back, what it records, and what a person is told of it.

use super::{Decision, RequestContext, is_edited_since_revert};
use crate::basics::change::{Change, Entry, Mode};
use crate::basics::id::ObjectId;
use crate::basics::path::RepoPath;
use crate::basics::text::{list, shell_word};
use crate::problem::{Code, Problem, Refusal};
use crate::stored::journal::{Event, Revert};

pub fn require_person(context: &RequestContext, typed: &[String]) -> Result<(), Refusal> {
    let words: Vec<String> = typed.iter().map(shell_word).collect();
    context.needs_person("revert a file", &format!("revert {}", words.join(" ")))
}

/// Whether either side of the change is a repository of its own, which Ambit never writes to.
pub fn is_of_submodule(change: &Change) -> bool {
    change.before.iter().chain(&change.after).any(|entry| entry.mode == Mode::Submodule)
}

/// What reverting `change` leaves at `path`.
pub fn base_to_restore(path: &RepoPath, change: &Change) -> Result<Option<Entry>, Refusal> {
    if is_of_submodule(change) {
        let word = shell_word(path);
        let message = format!("{path} is a repository of its own, which Ambit does not write to.");
        let hint = format!("Put it back with git: `git -C {word} stash -u`, then `git submodule update {word}`.");
        return Err(Refusal::request(message, hint));
    }
    Ok(change.before.clone())
}

pub fn changed_since_preview() -> Problem {
    Problem::new(Code::TreeMoved, "A file changed after its diff was shown, so nothing was reverted.")
        .hint("Run it again, and look at the new diff.")
}

/// Splits the revert of a file that an editor holds `unsaved` text of, so that an undo first brings that text back.
///
/// `on_disk` becomes the step from the saved file to that text. The step from there to the base is returned.
pub fn split_at_unsaved(on_disk: &mut Revert, unsaved: ObjectId) -> Revert {
    let is_executable = on_disk.change.before.as_ref().is_some_and(|entry| entry.mode == Mode::Executable);
    let mode = if is_executable { Mode::Executable } else { Mode::File };
    let mut from_editor = on_disk.clone();
    from_editor.change.before = Some(Entry { mode, id: unsaved });
    on_disk.change.after = from_editor.change.before.clone();
    from_editor
}

/// `still_staged` are those of the `reverted` files whose change git's index still has.
pub fn describe(reverted: &[&RepoPath], still_staged: &[RepoPath]) -> String {
    let mut message = format!("Reverted {}. `ambit revert --undo` takes that back.", list(reverted));
    if !still_staged.is_empty() {
        let words: Vec<String> = still_staged.iter().map(shell_word).collect();
        message += &format!(
            "\nThe change is still staged or committed. To take it out of git too, run `git add {}` and commit.",
            words.join(" ")
        );
    }
    message
}

/// Those of the `chosen` files that were edited since their revert. `now` says what each holds, in the same order.
pub fn edited_since(chosen: &[(usize, &Revert)], now: &[Revert]) -> Vec<RepoPath> {
    let mut edited = vec![];
    for ((_, then), now) in chosen.iter().zip(now) {
        if is_edited_since_revert(now, then) {
            edited.push(now.path.clone());
        }
    }
    edited
}

/// An undo that overwrites newer work is recorded as a revert, so that it can be undone in its turn.
pub fn undo(chosen: &[(usize, &Revert)], overwritten: Vec<Revert>) -> Decision {
    let mut message = format!("Restored {}.", list(chosen.iter().map(|(_, file)| &file.path)));
    let edited = edited_since(chosen, &overwritten);
    if edited.is_empty() {
        let restored = chosen.iter().map(|(number, file)| (*number, file.path.clone())).collect();
        return Decision { events: vec![Event::Restored(restored)], message };
    }
    message += &format!(
        "\n{} had changed since the revert. Another `ambit revert --undo` brings that version back.",
        list(edited)
    );
    Decision { events: vec![Event::Reverted(overwritten)], message }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(digit: &str) -> ObjectId {
        ObjectId::parse(&digit.repeat(40)).unwrap()
    }

    fn overwrite(before: &str, after: &str) -> Revert {
        let script = |digit| Some(Entry { mode: Mode::Executable, id: id(digit) });
        let change = Change { before: script(before), after: script(after) };
        Revert { path: RepoPath::known("run.sh"), change, permissions: Default::default(), task: None }
    }

    #[test]
    fn unsaved_text_is_a_step_between_the_saved_file_and_the_base() {
        let mut on_disk = overwrite("1", "3");
        let from_editor = split_at_unsaved(&mut on_disk, id("2"));
        assert_eq!(on_disk.change, overwrite("1", "2").change);
        assert_eq!(from_editor.change, overwrite("2", "3").change);
    }

    #[test]
    fn an_undo_that_overwrites_newer_work_can_be_undone() {
        let revert = overwrite("1", "2");
        let chosen = [(0, &revert)];
        assert!(matches!(undo(&chosen, vec![overwrite("2", "1")]).events[..], [Event::Restored(_)]));
        assert!(matches!(undo(&chosen, vec![overwrite("3", "1")]).events[..], [Event::Reverted(_)]));
    }

    #[test]
    fn a_submodule_is_not_reverted() {
        let change = Change { before: None, after: Some(Entry { mode: Mode::Submodule, id: id("1") }) };
        assert!(base_to_restore(&RepoPath::known("vendor"), &change).is_err());
    }
}

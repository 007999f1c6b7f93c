//! Putting files back to their base, and taking that back.

use super::{Outcome, Session};
use crate::disk::{self, MAX_COMPARED_BYTES, Stamp};
use crate::error::Result;
use crate::git::Repo;
use crate::git::records;
use crate::store::Store;
use crate::store::{Content, Transaction};
use crate::tree::WorkTree;
use ambit_core::basics::change::{Entry, Mode};
use ambit_core::basics::id::Digest;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::spelling;
use ambit_core::basics::text::{self, list, shell_word};
use ambit_core::decide::{self, Undo};
use ambit_core::problem::{Code, Problem, Refusal};
use ambit_core::project::Project;
use ambit_core::status::next_step::require_focus;
use ambit_core::stored::base::Blobs;
use ambit_core::stored::journal::{Event, Revert};

/// What a revert would do, as a person is shown it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RevertPreview {
    /// From what is on disk to what the revert would leave.
    pub diff: String,
    /// A digest of both sides. The revert is refused for any others.
    pub seen: Digest,
}

/// What an undo would do.
pub struct UndoPreview {
    pub files: Vec<RepoPath>,
    /// Those of them that have been edited since the revert.
    pub edited: Vec<RepoPath>,
}

pub fn preview_revert(session: &Session, typed: &[String]) -> Result<RevertPreview> {
    let (_, contents) = plan_revert(session, &session.store.load()?, typed)?;
    let seen = digest_of_sides(session.repo(), &contents);
    Ok(RevertPreview {
        diff: contents.iter().map(|(path, content)| diff_to_base(session.repo(), path, content)).collect(),
        seen,
    })
}

/// `unsaved` is what an editor holds of the one file. It is kept too, and an undo brings it back first.
pub fn revert(session: &Session, typed: &[String], shown: &RevertPreview, unsaved: Option<&str>) -> Result<Outcome> {
    let transaction = Transaction::begin(&session.store)?;
    may_revert(session, &transaction.project, typed)?;
    let (mut tree, contents) = plan_revert(session, &transaction.project, typed)?;
    let writes = tree.writes_of_base(&contents);
    if digest_of_sides(session.repo(), &contents) != shown.seen {
        let problem =
            Problem::new(Code::TreeMoved, "A file changed after its diff was shown, so nothing was reverted.");
        return Err(problem.hint("Run it again, and look at the new diff.").into());
    }
    let mut reverts = vec![tree.back_up(&contents)?];
    if let (Some(text), [on_disk]) = (unsaved, &mut reverts[0][..]) {
        let from_buffer = keep_unsaved(session.repo(), &mut tree, on_disk, text)?;
        on_disk.change.after = from_buffer.change.before.clone();
        reverts.push(vec![from_buffer]);
    }
    let number = transaction.project.journal.reverts.len() + reverts.len() - 1;
    transaction.commit_with(reverts.into_iter().map(Event::Reverted).collect(), writes)?;
    let paths: Vec<&RepoPath> = contents.iter().map(|(path, _)| path).collect();
    let mut message = format!("Reverted {}. `ambit revert --undo` takes that back.", list(&paths));
    let staged = still_staged(session.repo(), &tree, &paths)?;
    if !staged.is_empty() {
        message += &format!(
            "\nThe change is still staged or committed. To take it out of git too, run `git add {}` and commit.",
            staged.join(" ")
        );
    }
    Ok(Outcome { revert: Some(number), ..Outcome::said(message) })
}

fn keep_unsaved(repo: &Repo, tree: &mut WorkTree, on_disk: &Revert, text: &str) -> Result<Revert> {
    let saved = disk::read(&repo.file(&on_disk.path), MAX_COMPARED_BYTES).unwrap_or_default();
    let id = tree.objects.add(spelling::respell(&saved, text));
    tree.objects.keep_made([&id])?;
    let is_executable = on_disk.change.before.as_ref().is_some_and(|entry| entry.mode == Mode::Executable);
    let mut from_buffer = on_disk.clone();
    from_buffer.change.before = Some(Entry { mode: if is_executable { Mode::Executable } else { Mode::File }, id });
    Ok(from_buffer)
}

/// Those of the `reverted` files whose change git's index still has, as words for a shell.
fn still_staged(repo: &Repo, tree: &WorkTree, reverted: &[&RepoPath]) -> Result<Vec<String>> {
    let unstaged = repo.git(&["diff", "--name-only", "--no-renames", "--no-relative", "-z"]).bytes()?;
    let was_clean = |path: &RepoPath| tree.baseline().is_none_or(|baseline| !baseline.overlay.contains_key(path));
    let paths = records(&unstaged).map(RepoPath::from_bytes);
    Ok(paths
        .filter(|path| reverted.contains(&path) && !path.is_ambit_file() && was_clean(path))
        .map(shell_word)
        .collect())
}

pub fn may_revert(session: &Session, project: &Project, typed: &[String]) -> Result<()> {
    let words: Vec<String> = typed.iter().map(shell_word).collect();
    Ok(session.context(project)?.needs_person("revert a file", &format!("revert {}", words.join(" ")))?)
}

/// With nothing `typed`, the undo is of the last revert.
pub fn undo_of(session: &Session, typed: &[String]) -> Result<Undo> {
    Ok(if typed.is_empty() { Undo::Last } else { Undo::Files(session.paths(typed)?) })
}

pub fn preview_undo(store: &Store, undo: &Undo) -> Result<UndoPreview> {
    let repo = store.repo();
    let project = store.load()?;
    let chosen = decide::select_undo(&project, undo)?;
    let places: Vec<(RepoPath, Content)> = chosen.iter().map(|(_, file)| (file.path.clone(), None)).collect();
    let now = WorkTree::open(repo, &project, None)?.back_up(&places)?;
    Ok(UndoPreview { edited: edited_since(&now, &chosen), files: places.into_iter().map(|(path, _)| path).collect() })
}

pub fn undo_revert(session: &Session, undo: &Undo) -> Result<Outcome> {
    let transaction = Transaction::begin(&session.store)?;
    let project = &transaction.project;
    session.context(project)?.needs_person("undo a revert", "revert --undo")?;
    let chosen = decide::select_undo(project, undo)?;
    let mut tree = WorkTree::open(session.repo(), project, None)?;
    let earlier = chosen.iter().map(|(_, file)| (file.path.clone(), file.change.before.clone())).collect();
    let contents = tree.as_stored(earlier)?;
    tree.check_way(&contents)?;
    let mut writes = tree.writes(&contents);
    chosen.iter().for_each(|(_, file)| writes.permissions.extend(file.permissions.clone()));
    let overwritten = tree.back_up(&contents)?;
    let edited = edited_since(&overwritten, &chosen);
    let mut message = format!("Restored {}.", list(contents.iter().map(|(path, _)| path)));
    let event = if edited.is_empty() {
        Event::Restored(chosen.iter().map(|(number, file)| (*number, file.path.clone())).collect())
    } else {
        message += &format!(
            "\n{} had changed since the revert. Another `ambit revert --undo` brings that version back.",
            list(edited)
        );
        Event::Reverted(overwritten)
    };
    transaction.commit_with(vec![event], writes)?;
    Ok(Outcome::said(message))
}

/// A very large file is known by its stamp.
fn digest_of_sides(repo: &Repo, contents: &[(RepoPath, Content)]) -> Digest {
    let sides = |(path, content): &(RepoPath, Content)| {
        let file = repo.file(path);
        let now = match disk::link_target(&file).or_else(|_| disk::read(&file, MAX_COMPARED_BYTES)) {
            Ok(bytes) => Digest::of_bytes(&bytes),
            Err(_) => Digest::of(&Stamp::at(&file).map(|stamp| stamp.version())),
        };
        (path.clone(), now, content.as_ref().map(|(_, bytes)| Digest::of_bytes(bytes)))
    };
    Digest::of(&contents.iter().map(sides).collect::<Vec<_>>())
}

fn plan_revert(session: &Session, project: &Project, typed: &[String]) -> Result<(WorkTree, Vec<(RepoPath, Content)>)> {
    let (approved, sources): (Vec<RepoPath>, Vec<RepoPath>) =
        session.paths(typed)?.into_iter().partition(RepoPath::is_ambit_file);
    let mut tree = WorkTree::scan(session.repo(), project)?;
    let mut contents = vec![];
    for path in approved {
        let text = project.approved_text(&path)?;
        let saved = disk::read(&session.repo().file(&path), MAX_COMPARED_BYTES).unwrap_or_default();
        contents.push((path, Some((Mode::File, spelling::respell(&saved, &text)))));
    }
    if !sources.is_empty() {
        let (survey, mut bases) = (tree.survey(project)?, vec![]);
        for path in decide::select_changes(project, require_focus(project, None)?, &survey, &sources)? {
            let change = &survey.changes[&path].change;
            if change.before.iter().chain(&change.after).any(|entry| entry.mode == Mode::Submodule) {
                let word = shell_word(&path);
                let hint =
                    format!("Put it back with git: `git -C {word} stash -u`, then `git submodule update {word}`.");
                return Err(Refusal::request(
                    format!("{path} is a repository of its own, which Ambit does not write to."),
                    hint,
                )
                .into());
            }
            bases.push((path, change.before.clone()));
        }
        contents.extend(tree.checked_out(bases)?);
    }
    tree.check_way(&contents)?;
    Ok((tree, contents))
}

fn diff_to_base(repo: &Repo, path: &RepoPath, content: &Content) -> String {
    let file = repo.file(path);
    let now = disk::link_target(&file).or_else(|_| disk::read(&file, MAX_COMPARED_BYTES)).ok();
    let as_text = |bytes: Option<&Vec<u8>>| bytes.map(|bytes| text::decode(bytes)).unwrap_or_default();
    let (old, new) = (as_text(now.as_ref()), as_text(content.as_ref().map(|(_, bytes)| bytes)));
    if old == new || old.contains('\0') || new.contains('\0') || (now.is_none() && file.is_file()) {
        return format!("{path} is {}\n", if content.is_some() { "put back whole" } else { "deleted" });
    }
    ambit_core::basics::diff::unified(path, &old, &new)
}

fn edited_since(now: &[Revert], chosen: &[(usize, &Revert)]) -> Vec<RepoPath> {
    let edited = now.iter().zip(chosen).filter(|(now, (_, then))| decide::is_edited_since_revert(now, then));
    edited.map(|(now, _)| now.path.clone()).collect()
}

//! Putting files back to their base.

use super::{Outcome, Session};
use crate::disk::{self, MAX_COMPARED_BYTES, Stamp};
use crate::error::Result;
use crate::git::{Objects, Repo, records};
use crate::store::{Content, Transaction};
use crate::tree::{WorkTree, checkout, overwrite, survey};
use ambit_core::basics::change::Mode;
use ambit_core::basics::id::{Digest, ObjectId};
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::unified::unified;
use ambit_core::basics::{spelling, text};
use ambit_core::decide;
use ambit_core::decide::revert::{base_to_restore, changed_since_preview, describe, require_person, split_at_unsaved};
use ambit_core::project::Project;
use ambit_core::status::next_step::require_focus;
use ambit_core::stored::base::Blobs;
use ambit_core::stored::journal::Event;
use std::path::Path;

/// What a revert would do, as a person is shown it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RevertPreview {
    /// The diff goes from what is on disk to what the revert would leave.
    pub diff: String,
    /// A digest of both sides. The revert is refused for any others.
    pub seen: Digest,
}

/// What a revert is to write, and the scan that it was worked out from.
struct RevertPlan {
    tree: WorkTree,
    contents: Vec<(RepoPath, Content)>,
}

impl RevertPlan {
    fn preview(&self) -> RevertPreview {
        let repo = self.tree.repo();
        let diff = self.contents.iter().map(|(path, content)| diff_to_base(repo, path, content)).collect();
        RevertPreview { diff, seen: digest_of_sides(repo, &self.contents) }
    }
}

pub fn may_revert(session: &Session, project: &Project, typed: &[String]) -> Result<()> {
    Ok(require_person(&session.context(project)?, typed)?)
}

pub fn preview_revert(session: &Session, typed: &[String]) -> Result<RevertPreview> {
    let (project, tree) = WorkTree::load_and_scan(&session.store)?;
    Ok(plan_revert(tree, &project, session.paths(typed)?)?.preview())
}

/// Shows the diff and reverts, with no question between the two. So the second look is only at the typed paths.
pub fn show_and_revert(session: &Session, typed: &[String], show: impl FnOnce(&str)) -> Result<Outcome> {
    let (project, tree) = WorkTree::load_and_scan(&session.store)?;
    let paths = session.paths(typed)?;
    let plan = plan_revert(tree, &project, paths.clone())?;
    may_revert(session, &project, typed)?;
    let preview = plan.preview();
    show(&preview.diff);
    revert_after_look(session, typed, &preview, None, |project| plan.tree.scan_again_at(project, &paths))
}

/// `unsaved` is what an editor holds of the one file. It is kept too, and an undo brings it back first.
pub fn revert(session: &Session, typed: &[String], shown: &RevertPreview, unsaved: Option<&str>) -> Result<Outcome> {
    revert_after_look(session, typed, shown, unsaved, |project| WorkTree::scan(session.repo(), project))
}

fn revert_after_look(
    session: &Session,
    typed: &[String],
    shown: &RevertPreview,
    unsaved: Option<&str>,
    look: impl FnOnce(&Project) -> Result<WorkTree>,
) -> Result<Outcome> {
    let repo = session.repo();
    let transaction = Transaction::begin(&session.store)?;
    session.require_as_shown_in(&transaction.project)?;
    may_revert(session, &transaction.project, typed)?;
    let tree = look(&transaction.project)?;
    let RevertPlan { mut tree, contents } = plan_revert(tree, &transaction.project, session.paths(typed)?)?;
    // The writes note each file's stamp before it is compared, so a save at any later moment refuses them.
    let writes = overwrite::writes_of_base(&tree, &contents);
    if digest_of_sides(repo, &contents) != shown.seen {
        return Err(changed_since_preview().into());
    }
    let mut overwritten = overwrite::back_up(repo, &mut tree.objects, &contents)?;
    let events = if let Some(text) = unsaved
        && let [on_disk] = &mut overwritten[..]
    {
        let kept = keep_unsaved(&mut tree.objects, &repo.file(&on_disk.path), text)?;
        let from_editor = split_at_unsaved(on_disk, kept);
        vec![Event::Reverted(overwritten), Event::Reverted(vec![from_editor])]
    } else {
        vec![Event::Reverted(overwritten)]
    };
    let number = transaction.project.journal.reverts.len() + events.len() - 1;
    transaction.commit_with(events, writes)?;

    let reverted: Vec<&RepoPath> = contents.iter().map(|(path, _)| path).collect();
    let message = describe(&reverted, &still_staged(&tree, &reverted)?);
    Ok(Outcome { revert: Some(number), ..Outcome::said(message) })
}

/// One of Ambit's own files goes back to its approved text, and any other to the base of the task in focus.
fn plan_revert(mut tree: WorkTree, project: &Project, paths: Vec<RepoPath>) -> Result<RevertPlan> {
    let repo = &tree.repo().clone();
    let (ambit_files, sources): (Vec<RepoPath>, Vec<RepoPath>) = paths.into_iter().partition(RepoPath::is_ambit_file);
    let mut contents = vec![];
    for path in ambit_files {
        let approved = project.approved_text(&path)?;
        let bytes = spelt_as_saved(&repo.file(&path), &approved);
        contents.push((path, Some((Mode::File, bytes))));
    }
    if !sources.is_empty() {
        let survey = survey::take(&mut tree, project)?;
        let mut bases = vec![];
        for path in decide::select_changes(project, require_focus(project, None)?, &survey, &sources)? {
            let base = base_to_restore(&path, &survey.changes[&path].change)?;
            bases.push((path, base));
        }
        contents.extend(checkout::as_git_would(&mut tree, bases)?);
    }
    overwrite::check_way(repo, &contents)?;
    Ok(RevertPlan { tree, contents })
}

fn keep_unsaved(objects: &mut Objects, file: &Path, text: &str) -> Result<ObjectId> {
    let id = objects.add(spelt_as_saved(file, text));
    objects.keep_made([&id])?;
    Ok(id)
}

/// `text` with the encoding and the line ends that `file` has.
fn spelt_as_saved(file: &Path, text: &str) -> Vec<u8> {
    let saved = disk::read(file, MAX_COMPARED_BYTES).unwrap_or_default();
    spelling::respell(&saved, text)
}

/// Those of the `reverted` files whose change git's index still has.
fn still_staged(tree: &WorkTree, reverted: &[&RepoPath]) -> Result<Vec<RepoPath>> {
    let unstaged = tree.repo().git(&["diff", "--name-only", "--no-renames", "--no-relative", "-z"]).bytes()?;
    let was_clean = |path: &RepoPath| tree.baseline().is_none_or(|baseline| !baseline.overlay.contains_key(path));
    let paths = records(&unstaged).map(RepoPath::from_bytes);
    Ok(paths.filter(|path| reverted.contains(&path) && !path.is_ambit_file() && was_clean(path)).collect())
}

fn digest_of_sides(repo: &Repo, contents: &[(RepoPath, Content)]) -> Digest {
    let mut sides = vec![];
    for (path, content) in contents {
        let file = repo.file(path);
        let now = match bytes_on_disk(&file) {
            Some(bytes) => Digest::of_bytes(&bytes),
            // A very large file is known by its stamp.
            None => Digest::of(&Stamp::at(&file).map(|stamp| stamp.version())),
        };
        let base = content.as_ref().map(|(_, bytes)| Digest::of_bytes(bytes));
        sides.push((path, now, base));
    }
    Digest::of(&sides)
}

fn diff_to_base(repo: &Repo, path: &RepoPath, content: &Content) -> String {
    let file = repo.file(path);
    let bytes = bytes_on_disk(&file);
    let is_unread = bytes.is_none() && file.is_file();
    let now = bytes.map(|bytes| text::decode(&bytes)).unwrap_or_default();
    let base = content.as_ref().map(|(_, bytes)| text::decode(bytes)).unwrap_or_default();
    if is_unread || now == base || now.contains('\0') || base.contains('\0') {
        let fate = if content.is_some() { "put back whole" } else { "deleted" };
        return format!("{path} is {fate}\n");
    }
    unified(path, &now, &base)
}

/// A link's target, or the content of a file that is not too large to compare.
fn bytes_on_disk(file: &Path) -> Option<Vec<u8>> {
    disk::link_target(file).or_else(|_| disk::read(file, MAX_COMPARED_BYTES)).ok()
}

use crate::adapter::cli::{CliRequest, Terminal};
use crate::adapter::editor::{EditorRequest, at_most_one, required_path, typed_path};
use crate::adapter::menu::{Field, Menu};
use crate::editor::{Call, OpenFile};
use crate::output::{Form, Printout, print, render};
use ambit_core::basics::id::Digest;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::{excerpt, list};
use ambit_core::basics::unified::unified;
use ambit_core::decide::{Undo, unsaved_problem};
use ambit_core::project::Project;
use ambit_engine::use_case::{self, Outcome, RevertPreview};
use ambit_engine::{Result, read_text};
use clap::Args;
use serde::Deserialize;
use serde_json::json;

/// Undo the task's changes to files, showing the diff first (needs a person)
#[derive(Args, Default, Deserialize)]
#[serde(default)]
pub struct Revert {
    /// Changed files; a folder means the strays in it
    #[arg(required_unless_present = "undo")]
    #[serde(rename = "path", deserialize_with = "at_most_one")]
    paths: Vec<String>,
    /// Only show the diff
    #[arg(long)]
    #[serde(skip)]
    dry_run: bool,
    /// Bring back what this task's last revert overwrote; or with paths, the last revert of each
    #[arg(long, conflicts_with = "dry_run")]
    undo: bool,
    /// The number of the revert to undo, as its answer gave it.
    #[arg(skip)]
    #[serde(rename = "revert")]
    number: Option<usize>,
}

impl CliRequest for Revert {
    fn run_in_terminal(self, terminal: &Terminal) -> Result<Printout> {
        let session = terminal.session;
        if self.undo {
            let undo = use_case::undo_of(session, &self.paths)?;
            return Ok(terminal.outcome(&use_case::undo_revert(session, &undo)?));
        }
        if self.dry_run {
            let preview = use_case::preview_revert(session, &self.paths)?;
            return Ok(terminal.report(|| json!({ "diff": preview.diff }), || render::diff(&preview.diff)));
        }
        let show = |diff: &str| {
            if terminal.form == Form::Text {
                print(&render::diff(diff));
            }
        };
        Ok(terminal.outcome(&use_case::show_and_revert(session, &self.paths, show)?))
    }
}

impl EditorRequest for Revert {
    const MENU: Option<Menu> =
        Some(Menu::titled("Revert This File to Its Base").icon("discard").fields(&[Field::CURRENT_FILE]).flag("undo"));

    fn run_in_editor(self, call: &Call) -> Result<Outcome> {
        if !self.undo {
            return revert_in_editor(call, &[required_path(&self.paths)?]);
        }
        let undo = match self.number {
            Some(number) => Undo::Numbered(number),
            None => {
                let named = self.paths.iter().filter(|path| !path.is_empty());
                let typed: Vec<String> = named.map(|path| typed_path(path)).collect();
                use_case::undo_of(call.session, &typed)?
            }
        };
        undo_in_editor(call, &undo)
    }
}

/// Reverts one file, which may have unsaved edits.
fn revert_in_editor(call: &Call, typed: &[String; 1]) -> Result<Outcome> {
    let session = call.session;
    use_case::may_revert(session, &session.store.load()?, typed)?;
    let path = session.repo().typed_path(&session.folder, &typed[0])?;
    match confirmed_loss(call, typed, &path)? {
        Loss::OnDisk(preview) => use_case::revert(session, typed, &preview, None),
        Loss::InEditor(unsaved) => discard_edits(call, unsaved),
        Loss::Both(preview, unsaved) => revert_with_edits(call, typed, &preview, unsaved),
    }
}

/// Asks again for as long as the file changes while the question is open.
fn confirmed_loss(call: &Call, typed: &[String], path: &RepoPath) -> Result<Loss> {
    let mut shown = Loss::find(call, typed, path)?;
    loop {
        call.confirm(&shown.question(path), "Revert", shown.digest(path))?;
        call.session.require_as_shown()?;
        let now = Loss::find(call, typed, path)?;
        if now == shown {
            return Ok(now);
        }
        shown = now;
    }
}

/// Ambit keeps no copy of these edits, since the editor's own undo brings them back.
fn discard_edits(call: &Call, Unsaved { file, wanted }: Unsaved) -> Result<Outcome> {
    if !call.editor.replace(&file, wanted) {
        return Err(unsaved_problem(&file.path).into());
    }
    Ok(Outcome::said(format!("Reverted the unsaved edits in {}.", file.path)))
}

fn revert_with_edits(call: &Call, typed: &[String], preview: &RevertPreview, unsaved: Unsaved) -> Result<Outcome> {
    let Unsaved { file, wanted } = unsaved;
    // Once it is saved, the editor follows the file through the revert and its undo, with no conflict.
    let is_worth_saving = call.editor.abilities.saves && !file.is_behind_disk && file.text != wanted;
    if is_worth_saving && call.editor.save(vec![file.uri.clone()]) {
        let preview = use_case::preview_revert(call.session, typed)?;
        return use_case::revert(call.session, typed, &preview, None);
    }
    let mut outcome = use_case::revert(call.session, typed, preview, Some(&file.text))?;
    call.memory.remember_replaced(&file.uri);
    if !call.editor.replace(&file, wanted) {
        outcome.problems.push(unsaved_problem(&file.path).hint("Have the editor read the file again."));
    }
    Ok(outcome)
}

fn undo_in_editor(call: &Call, undo: &Undo) -> Result<Outcome> {
    let files = use_case::preview_undo(&call.session.store, undo)?.files;
    call.require_saved(|path| files.contains(path))?;
    // Saving may have changed the files, so this is looked at only now.
    let edited = use_case::preview_undo(&call.session.store, undo)?.edited;
    if !edited.is_empty() {
        let question =
            format!("{} has changed since the revert. Replace it?\nAmbit keeps that version too.", list(&edited));
        call.confirm(&question, "Replace", Digest::of(&edited))?;
    }
    let open_before = call.open_files();
    let outcome = use_case::undo_revert(call.session, undo)?;
    for file in open_before {
        if files.contains(&file.path) && call.memory.take_replaced(&file.uri) {
            catch_up_with_disk(call, &file);
        }
    }
    Ok(outcome)
}

/// A document that a revert edited may still count as unsaved in the editor, which then does not read it again.
fn catch_up_with_disk(call: &Call, before: &OpenFile) {
    let Some(on_disk) = read_text(&call.session.repo().file(&before.path)) else { return };
    let is_unchanged = call.open_files().iter().any(|now| now.uri == before.uri && now.text == before.text);
    if is_unchanged && before.text != on_disk {
        call.editor.replace(before, on_disk);
    }
}

/// All that a revert would take away.
#[derive(PartialEq)]
enum Loss {
    OnDisk(RevertPreview),
    InEditor(Unsaved),
    Both(RevertPreview, Unsaved),
}

/// A document with unsaved edits.
#[derive(PartialEq)]
struct Unsaved {
    file: OpenFile,
    /// The text that the document is to have after the revert.
    wanted: String,
}

impl Loss {
    fn find(call: &Call, typed: &[String], path: &RepoPath) -> Result<Self> {
        let project = call.session.store.load()?;
        let unsaved = Unsaved::find(call, &project, path);
        let preview = use_case::preview_revert(call.session, typed);
        let Some(unsaved) = unsaved else { return Ok(Self::OnDisk(preview?)) };
        Ok(match preview {
            Ok(preview) => Self::Both(preview, unsaved),
            Err(_) => Self::InEditor(unsaved),
        })
    }

    fn on_disk(&self) -> Option<&RevertPreview> {
        match self {
            Self::OnDisk(preview) | Self::Both(preview, _) => Some(preview),
            Self::InEditor(_) => None,
        }
    }

    fn in_editor(&self) -> Option<&Unsaved> {
        match self {
            Self::InEditor(unsaved) | Self::Both(_, unsaved) => Some(unsaved),
            Self::OnDisk(_) => None,
        }
    }

    fn question(&self, path: &RepoPath) -> String {
        let editor_diff = self.in_editor().map(|unsaved| unified(path, &unsaved.file.text, &unsaved.wanted));
        let in_editor = changed_lines(editor_diff.as_deref().unwrap_or_default());
        let mut only_on_disk = changed_lines(self.on_disk().map_or("", |preview| &preview.diff));
        only_on_disk.retain(|line| !in_editor.contains(line));
        format!("Revert {path}?\n{}", excerpt(&[in_editor, only_on_disk].concat().join("\n")))
    }

    fn digest(&self, path: &RepoPath) -> Digest {
        let on_disk = self.on_disk().map(|preview| &preview.seen);
        let in_editor = self.in_editor().map(|unsaved| &unsaved.file.text);
        Digest::of(&(path, on_disk, in_editor))
    }
}

impl Unsaved {
    fn find(call: &Call, project: &Project, path: &RepoPath) -> Option<Self> {
        let file = call.unsaved(path)?;
        let wanted = if path.is_ambit_file() {
            project.approved_text(path).ok().or_else(|| read_text(&call.session.repo().file(path)))?
        } else {
            file.base.clone()?
        };
        Some(Self { file, wanted })
    }
}

/// The lines of a unified diff that add or remove something.
fn changed_lines(diff: &str) -> Vec<&str> {
    let is_heading_or_context =
        |line: &str| ["--- a/", "+++ b/", "@@", " "].iter().any(|start| line.starts_with(start));
    diff.lines().filter(|line| !is_heading_or_context(line)).collect()
}

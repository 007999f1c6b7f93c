//! Reverts a file that may have unsaved edits, and takes that back.

use super::{OpenFile, Run};
use crate::lsp::convert::path_argument;
use ambit_core::basics::diff;
use ambit_core::basics::id::Digest;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::{excerpt, list};
use ambit_core::decide::{Undo, unsaved_problem};
use ambit_engine::Result;
use ambit_engine::use_case;
use ambit_engine::use_case::{Outcome, RevertPreview};
use tower_lsp_server::gen_lsp_types::Uri;

/// All that a revert would take away.
#[derive(PartialEq)]
struct Loss {
    /// Nothing when only the editor has a change.
    on_disk: Option<RevertPreview>,
    /// The document with unsaved edits, and the text that it is to have.
    unsaved: Option<(OpenFile, String)>,
}

impl Run<'_> {
    /// It asks again for as long as the file changes while the question is open.
    pub(super) fn revert(&self, typed: &[String; 1]) -> Result<Outcome> {
        let session = &self.session;
        use_case::may_revert(session, &session.store.load()?, typed)?;
        let path = session.repo().typed_path(&session.folder, &typed[0])?;
        let mut loss = self.loss(typed, &path)?;
        loop {
            self.confirm(&loss.question(&path), "Revert", loss.digest(&path))?;
            let shown = std::mem::replace(&mut loss, self.loss(typed, &path)?);
            if loss == shown {
                break;
            }
        }
        let only_unsaved = Outcome { message: format!("Reverted the unsaved edits in {path}."), ..Outcome::default() };
        let Some((file, wanted)) = loss.unsaved else {
            return loss.on_disk.map_or(Ok(only_unsaved), |preview| use_case::revert(session, typed, &preview, None));
        };
        let Some(preview) = loss.on_disk else {
            // The editor's own undo brings these back.
            let is_replaced = self.editor.replace(file.uri, file.whole, wanted);
            return if is_replaced { Ok(only_unsaved) } else { Err(unsaved_problem(&path).into()) };
        };
        // Once it is saved, the editor follows the file through the revert and its undo, with no conflict.
        if self.editor.abilities.saves
            && !file.is_behind_disk
            && file.text != wanted
            && self.editor.save(vec![file.uri.clone()])
        {
            return use_case::revert(session, typed, &use_case::preview_revert(session, typed)?, None);
        }
        let mut outcome = use_case::revert(session, typed, &preview, Some(&file.text))?;
        self.context.replaced.lock().expect("nothing panics under this lock").insert(file.uri.clone());
        if !self.editor.replace(file.uri, file.whole, wanted) {
            outcome.problems.push(unsaved_problem(&path).hint("Have the editor read the file again."));
        }
        Ok(outcome)
    }

    fn loss(&self, typed: &[String; 1], path: &RepoPath) -> Result<Loss> {
        let (session, project) = (&self.session, self.session.store.load()?);
        let unsaved = self.unsaved(path).and_then(|file| {
            let wanted = if path.is_ambit_file() {
                project.approved_text(path).ok().or_else(|| ambit_engine::read_text(&session.repo().file(path)))
            } else {
                file.base.clone()
            };
            Some((file, wanted?))
        });
        match use_case::preview_revert(session, typed) {
            Err(refusal) if unsaved.is_none() => Err(refusal),
            on_disk => Ok(Loss { on_disk: on_disk.ok(), unsaved }),
        }
    }

    pub(super) fn undo_revert(&self) -> Result<Outcome> {
        let (session, arguments) = (&self.session, &self.request.arguments);
        let named = arguments.path.iter().filter(|path| !path.is_empty());
        let typed: Vec<String> = named.map(|path| path_argument(path).display().to_string()).collect();
        let undo =
            arguments.revert.map_or_else(|| use_case::undo_of(session, &typed), |number| Ok(Undo::Numbered(number)))?;
        let files = use_case::preview_undo(&session.store, &undo)?.files;
        self.require_saved(|path| files.contains(path))?;
        let edited = use_case::preview_undo(&session.store, &undo)?.edited;
        if !edited.is_empty() {
            let question =
                format!("{} has changed since the revert. Replace it?\nAmbit keeps that version too.", list(&edited));
            self.confirm(&question, "Replace", Digest::of(&edited))?;
        }
        let open = self.sync();
        let outcome = use_case::undo_revert(session, &undo)?;
        // A document that a revert edited may still count as unsaved in the editor, which then does not read it again.
        for file in open.into_iter().filter(|file| files.contains(&file.path) && self.was_replaced(&file.uri)) {
            if let Some(text) = ambit_engine::read_text(&session.repo().file(&file.path))
                && self.sync().iter().any(|now| now.uri == file.uri && now.text == file.text && now.text != text)
            {
                self.editor.replace(file.uri, file.whole, text);
            }
        }
        Ok(outcome)
    }

    /// Whether a revert has edited this document since an undo last asked.
    fn was_replaced(&self, uri: &Uri) -> bool {
        self.context.replaced.lock().expect("nothing panics under this lock").remove(uri)
    }
}

impl Loss {
    fn question(&self, path: &RepoPath) -> String {
        let in_editor = self.unsaved.as_ref().map(|(file, wanted)| diff::unified(path, &file.text, wanted));
        let in_editor = changed_lines(in_editor.as_deref().unwrap_or_default());
        let mut only_on_disk = changed_lines(self.on_disk.as_ref().map_or("", |preview| &preview.diff));
        only_on_disk.retain(|line| !in_editor.contains(line));
        format!("Revert {path}?\n{}", excerpt(&[in_editor, only_on_disk].concat().join("\n")))
    }

    fn digest(&self, path: &RepoPath) -> Digest {
        Digest::of(&(path, self.on_disk.as_ref().map(|it| &it.seen), self.unsaved.as_ref().map(|(file, _)| &file.text)))
    }
}

fn changed_lines(diff: &str) -> Vec<&str> {
    diff.lines().filter(|line| !["--- a/", "+++ b/", "@@", " "].iter().any(|start| line.starts_with(start))).collect()
}

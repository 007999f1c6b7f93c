//! A file that is open in an editor: whether it has unsaved edits, and what they mean for the scope.

use crate::basics::change::{Change, Entry, Mode};
use crate::basics::id::ObjectId;
use crate::basics::list_path::is_task_list;
use crate::basics::path::RepoPath;
use crate::lang::role::{FileRole, may_be_product_or_tests};
use crate::lang::syntax::{Abridged, Source};
use crate::problem::{Code, Problem};
use crate::project::Project;
use crate::project::findings::finding_problems;
use crate::status::file_problems;
use crate::stored::finding::Finding;
use crate::survey::scope::{Reach, Scope, ScopeVerdict, Sides};
use crate::survey::weakening::Effect;
use crate::survey::{JudgedChange, Survey};
use std::cell::RefCell;
use std::sync::Arc;

/// What the disk and git say about an open file.
#[derive(Debug)]
pub struct OnDisk {
    /// Whether changes to the file count. Those to an ignored file do not.
    pub counts: bool,
    pub base: Option<Entry>,
    /// The text of `base`, unless that is too large to compare by line.
    pub base_text: Option<Arc<Source>>,
    /// The file's text, which is empty if it is missing. It is left out when the editor may decode it differently.
    pub text: Option<Arc<str>>,
}

#[derive(Debug)]
pub struct Buffer {
    current: Arc<Source>,
    /// The text when it was last known to be saved. A buffer that still has it holds no edit, even
    /// if another process has since changed the file.
    pristine: Arc<Source>,
    disk: Option<Arc<OnDisk>>,
    /// The text of the base. It outlasts a new reading of the disk, so that a save does not have it parsed again.
    base: Option<Arc<Source>>,
    /// Whether it was saved after the disk was last read.
    is_ahead_of_disk: bool,
    /// Whether it has been neither saved nor compared with the disk.
    is_new: bool,
    /// The two sides as they were last compared, if that was in part.
    abridged: RefCell<Option<Abridged>>,
}

impl Buffer {
    /// `text` has `\n` line ends and no byte order mark.
    pub fn open(path: &RepoPath, text: &str) -> Self {
        let current = Arc::new(Source::new(path, text));
        Self {
            pristine: current.clone(),
            current,
            disk: None,
            base: None,
            is_ahead_of_disk: false,
            is_new: true,
            abridged: RefCell::default(),
        }
    }

    pub fn source(&self) -> &Source {
        &self.current
    }

    pub fn on_disk(&self) -> Option<&OnDisk> {
        self.disk.as_deref()
    }

    pub fn edit(&mut self, text: &str) {
        self.current = Arc::new(self.current.edited(text));
        self.count_as_saved_if_on_disk();
    }

    pub fn save(&mut self) {
        if self.is_unsaved() {
            self.is_ahead_of_disk = true;
        }
        self.pristine = self.current.clone();
        self.is_new = false;
    }

    /// Takes in what the disk holds. Being given the same `Arc` again means that the file was not read anew.
    pub fn see_disk(&mut self, disk: Arc<OnDisk>) {
        // An editor may open a buffer that holds edits already, restored from its last session.
        // One that holds the base holds none: another process wrote the file just after it was read.
        if self.is_new
            && !disk.has_base_text(self.pristine.text())
            && let Some(text) = &disk.text
        {
            self.pristine = Arc::new(self.current.edited(text.clone()));
        }
        self.is_new = false;
        let was_read_anew = self.disk.as_ref().is_none_or(|known| !Arc::ptr_eq(known, &disk));
        if was_read_anew {
            self.is_ahead_of_disk = false;
        }
        if self.base.as_deref().map(Source::text) != disk.base_text.as_deref().map(Source::text) {
            self.base = disk.base_text.clone();
        }
        self.disk = Some(disk);
        self.count_as_saved_if_on_disk();
    }

    pub fn is_unsaved(&self) -> bool {
        !is_same_text(self.pristine.text(), self.current.text())
    }

    /// Whether another process has changed the file since the editor last read or saved it.
    pub fn is_behind_disk(&self) -> bool {
        !self.is_ahead_of_disk && self.text_on_disk().is_some_and(|text| !is_same_text(text, self.pristine.text()))
    }

    /// The problems to show in the file. They are the `saved` ones, unless those are not about this text.
    pub fn problems(&self, project: &Project, survey: &Survey, path: &RepoPath, saved: &[Problem]) -> Vec<Problem> {
        let Some(mut problems) = self.problems_of_change(project, survey, path, saved) else {
            return saved.to_vec();
        };
        // The project reads such a file from the buffer, so what it says of the text is up to date already.
        if project.reads(path) {
            let is_about_text = |problem: &&Problem| match problem.code {
                Code::OutOfScope | Code::NoActiveTask | Code::Finding => false,
                Code::UnprovenClaim => !is_task_list(path),
                _ => true,
            };
            problems.extend(saved.iter().filter(is_about_text).cloned());
        }
        if saved.iter().any(|problem| problem.code == Code::Finding) {
            problems.extend(self.moved_findings(project, path));
        }
        problems
    }

    fn text_on_disk(&self) -> Option<&str> {
        self.disk.as_ref()?.text.as_deref()
    }

    fn count_as_saved_if_on_disk(&mut self) {
        if self.text_on_disk().is_some_and(|text| is_same_text(text, self.current.text())) {
            // An undo to the saved text keeps the syntax tree that there is of it.
            if self.pristine.text() != self.current.text() {
                self.pristine = self.current.clone();
            }
            self.is_ahead_of_disk = false;
        }
    }

    /// The problems with what the buffer changes, or `None` if the `saved` ones hold as they are.
    fn problems_of_change(
        &self,
        project: &Project,
        survey: &Survey,
        path: &RepoPath,
        saved: &[Problem],
    ) -> Option<Vec<Problem>> {
        let is_unsaved = self.is_unsaved();
        if (is_unsaved || self.is_ahead_of_disk || is_unlisted_stray(project, survey, path, saved))
            && let Some(problems) = self.judge(project, survey, path)
        {
            return Some(problems);
        }
        if !is_unsaved {
            return None;
        }
        // The edits can't be judged, so the saved problems stay, less those that `problems` adds by itself.
        if project.reads(path) {
            return Some(vec![]);
        }
        Some(saved.iter().filter(|problem| problem.code != Code::Finding).cloned().collect())
    }

    /// Judges the buffer as if it were saved. That can't be done for an ignored file, before the disk
    /// has been read, or for a change that is not one of text.
    fn judge(&self, project: &Project, survey: &Survey, path: &RepoPath) -> Option<Vec<Problem>> {
        let disk = self.on_disk()?;
        if !disk.counts {
            return None;
        }
        let saved = survey.changes.get(path).map(Arc::as_ref);
        let before = self.text_before(disk, saved);
        if is_same_text(before.text(), self.current.text()) {
            // A new empty file, or a new mode, is still a change when the text is as it was.
            let is_still_changed = saved.is_some_and(|saved| disk.base.is_none() || saved.change.changes_mode());
            return if is_still_changed { None } else { Some(vec![]) };
        }
        let trimmed = self.without_added_line_end(before);
        let mut sides = Sides { before, after: trimmed.as_ref().unwrap_or(&self.current), is_being_typed: true };
        let mut abridged = self.abridged.borrow_mut();
        *abridged = abridge(project, &survey.scope, path, &sides, abridged.take());
        if let Some(abridged) = &*abridged {
            sides = Sides { before: &abridged.before, after: &abridged.after, ..sides };
        }
        let change = unsaved_change(disk, saved);
        let mut changed = JudgedChange::of(&survey.scope, &project.kb.rules, path, change, Some(&sides));
        changed.is_hidden = saved.is_some_and(|saved| saved.is_hidden);
        Some(file_problems(project, survey, path, &changed))
    }

    /// The text that the buffer is compared with.
    fn text_before<'a>(&'a self, disk: &'a OnDisk, saved: Option<&JudgedChange>) -> &'a Source {
        // A file that has not changed is its own base, and the editor's decoding of it is the one to go by.
        if disk.text.is_none() && saved.is_none() {
            return &self.pristine;
        }
        match &self.base {
            Some(base) if base.text() != self.pristine.text() => base,
            // Where the two are alike, one syntax tree serves for both.
            _ => &self.pristine,
        }
    }

    /// Some editors add a last line end to the text that they send, which is no edit.
    fn without_added_line_end(&self, before: &Source) -> Option<Source> {
        if before.text().ends_with('\n') {
            return None;
        }
        let text = self.current.text().strip_suffix('\n')?;
        Some(self.current.edited(text))
    }

    /// The open findings of this file, on the lines that they have in the buffer.
    fn moved_findings(&self, project: &Project, path: &RepoPath) -> Vec<Problem> {
        let line_of = |finding: &Finding| {
            if finding.path == *path { Some(finding.place_in(self.current.text())) } else { None }
        };
        finding_problems(project, &project.subjects_in_hand(), line_of)
    }
}

impl OnDisk {
    fn has_base_text(&self, text: &str) -> bool {
        self.base.is_some() && self.base_text.as_ref().is_some_and(|base| is_same_text(base.text(), text))
    }
}

/// A file of tests is read whole, since any of its helpers may bear on a test. Some others need no parsing.
fn abridge(
    project: &Project,
    scope: &Scope,
    path: &RepoPath,
    sides: &Sides,
    earlier: Option<Abridged>,
) -> Option<Abridged> {
    if FileRole::of(path) != FileRole::Code || may_be_product_or_tests(path) {
        return None;
    }
    match scope.reach(path) {
        Reach::Whole if project.kb.rules.is_empty() && !Effect::needs_text(path) => None,
        Reach::Whole => Abridged::of(sides.before, sides.after, &[], earlier),
        Reach::Symbols(names) => Abridged::of(sides.before, sides.after, names, earlier),
        Reach::Nothing => None,
    }
}

/// Whether the file is a stray past the end of the capped list. It is still marked while the user looks at it.
fn is_unlisted_stray(project: &Project, survey: &Survey, path: &RepoPath, saved: &[Problem]) -> bool {
    saved.is_empty()
        && survey.changes.get(path).is_some_and(|changed| changed.verdict != ScopeVerdict::Inside)
        && project.focus().is_some()
}

/// The change that saving would make. The new content is never hashed, so its id is a placeholder.
fn unsaved_change(disk: &OnDisk, saved: Option<&JudgedChange>) -> Change {
    let latest = saved.and_then(|saved| saved.change.after.as_ref()).or(disk.base.as_ref());
    let mode = latest.map_or(Mode::File, |entry| entry.mode);
    Change { before: disk.base.clone(), after: Some(Entry { mode, id: ObjectId::from_raw(&[0; 20]) }) }
}

/// Whether two texts are the same, but for a last line end.
fn is_same_text(a: &str, b: &str) -> bool {
    a.strip_suffix('\n').unwrap_or(a) == b.strip_suffix('\n').unwrap_or(b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_that_is_saved_before_the_disk_is_first_read_holds_no_edit() {
        for is_saved in [false, true] {
            let mut buffer = Buffer::open(&RepoPath::known("a.txt"), "typed\n");
            if is_saved {
                buffer.save();
            }
            buffer.see_disk(Arc::new(OnDisk {
                counts: true,
                base: None,
                base_text: None,
                text: Some("formatted\n".into()),
            }));
            assert_eq!(buffer.is_unsaved(), !is_saved);
        }
    }
}

//! A file that is open in an editor: whether it has unsaved edits, and what they mean for the scope.

use crate::basics::change::{Change, Entry, Mode};
use crate::basics::id::ObjectId;
use crate::basics::path::RepoPath;
use crate::lang::syntax::Source;
use crate::problem::{Code, Problem};
use crate::project::Project;
use crate::project::findings::finding_problems;
use crate::status::file_problems;
use crate::stored::finding::Finding;
use crate::survey::scope::{ScopeVerdict, Sides};
use crate::survey::{JudgedChange, Survey};
use std::sync::Arc;

/// What the disk and git say about an open file.
#[derive(Debug)]
pub struct OnDisk {
    /// False for an ignored file.
    pub counts: bool,
    pub base: Option<Entry>,
    /// Nothing when it is too large to compare by line.
    pub base_text: Option<Source>,
    /// Empty when the file is missing, and nothing when the editor may decode it differently.
    pub text: Option<Arc<str>>,
}

#[derive(Debug)]
pub struct Buffer {
    now: Arc<Source>,
    /// The text when it was last known to be saved. A buffer that still has it holds no edit, even
    /// if another process has since changed the file.
    pristine: Arc<Source>,
    disk: Option<Arc<OnDisk>>,
    /// Whether it was saved after the disk was last read.
    is_ahead_of_disk: bool,
    /// Whether it has been neither saved nor compared with the disk.
    is_new: bool,
}

impl Buffer {
    /// `text` has `\n` line ends and no byte order mark.
    pub fn open(path: &RepoPath, text: &str) -> Self {
        let now = Arc::new(Source::new(path, text));
        Self { pristine: now.clone(), now, disk: None, is_ahead_of_disk: false, is_new: true }
    }

    pub fn source(&self) -> &Source {
        &self.now
    }

    pub fn on_disk(&self) -> Option<&OnDisk> {
        self.disk.as_deref()
    }

    pub fn edit(&mut self, text: &str) {
        self.now = Arc::new(self.now.edited(text));
        self.settle();
    }

    pub fn save(&mut self) {
        self.is_ahead_of_disk |= self.is_unsaved();
        (self.pristine, self.is_new) = (self.now.clone(), false);
    }

    pub fn see_disk(&mut self, disk: Arc<OnDisk>) {
        // An editor may open a buffer that holds edits already, restored from its last session.
        // One that holds the base holds none: another process wrote the file just after it was read.
        let is_base = disk.base.is_some()
            && disk.base_text.as_ref().is_some_and(|base| is_same(base.text(), self.pristine.text()));
        if let (true, Some(text), false) = (std::mem::take(&mut self.is_new), &disk.text, is_base) {
            self.pristine = Arc::new(self.now.edited(text.clone()));
        }
        self.is_ahead_of_disk &= self.disk.as_ref().is_some_and(|known| Arc::ptr_eq(known, &disk));
        self.disk = Some(disk);
        self.settle();
    }

    fn settle(&mut self) {
        if self.disk.as_ref().and_then(|disk| disk.text.as_deref()).is_some_and(|text| is_same(text, self.now.text())) {
            (self.pristine, self.is_ahead_of_disk) = (self.now.clone(), false);
        }
    }

    pub fn is_unsaved(&self) -> bool {
        !is_same(self.pristine.text(), self.now.text())
    }

    /// Whether another process has changed the file since the editor last read or saved it.
    pub fn is_behind_disk(&self) -> bool {
        let on_disk = self.disk.as_ref().and_then(|disk| disk.text.as_deref());
        !self.is_ahead_of_disk && on_disk.is_some_and(|text| !is_same(text, self.pristine.text()))
    }

    /// The file's problems: the `saved` ones, unless it has unsaved edits.
    pub fn problems(&self, project: &Project, survey: &Survey, path: &RepoPath, saved: &[Problem]) -> Vec<Problem> {
        // A stray past the end of a capped list is still marked in the file that the user looks at.
        let is_unlisted = saved.is_empty()
            && survey.changes.get(path).is_some_and(|it| it.verdict != ScopeVerdict::Inside)
            && project.focus().is_some();
        let own = (self.is_unsaved() || self.is_ahead_of_disk || is_unlisted)
            .then(|| self.own_problems(project, survey, path));
        let Some(mut own) = own.flatten().or_else(|| {
            self.is_unsaved()
                .then(|| saved.iter().filter(|it| it.code != Code::Finding && !project.reads(path)).cloned().collect())
        }) else {
            return saved.to_vec();
        };
        // What is said of a spec's text has been worked out from the buffer already.
        let is_of_text = |it: &&Problem| {
            !matches!(it.code, Code::OutOfScope | Code::NoActiveTask | Code::Finding) && project.reads(path)
        };
        own.extend(saved.iter().filter(is_of_text).cloned());
        if saved.iter().any(|it| it.code == Code::Finding) {
            let line = |it: &Finding| (it.path == *path).then(|| it.place_in(self.now.text()));
            own.extend(finding_problems(project, &project.subjects_in_hand(), line));
        }
        own
    }

    fn own_problems(&self, project: &Project, survey: &Survey, path: &RepoPath) -> Option<Vec<Problem>> {
        let disk = self.disk.as_ref().filter(|disk| disk.counts)?;
        let saved = survey.changes.get(path);
        let before = disk.base_text.as_ref().filter(|_| disk.text.is_some() || saved.is_some());
        // Where the two are alike, one tree serves for both.
        let before = before.filter(|base| base.text() != self.pristine.text()).unwrap_or(&self.pristine);
        if is_same(before.text(), self.now.text()) {
            return saved.is_none_or(|saved| disk.base.is_some() && !saved.change.changes_mode()).then(Vec::new);
        }
        let mode = saved
            .and_then(|saved| saved.change.after.as_ref())
            .or(disk.base.as_ref())
            .map_or(Mode::File, |entry| entry.mode);
        let change =
            Change { before: disk.base.clone(), after: Some(Entry { mode, id: ObjectId::from_raw(&[0; 20]) }) };
        // Some editors add a last line end to the text that they send.
        let trimmed = self
            .now
            .text()
            .strip_suffix('\n')
            .filter(|_| !before.text().ends_with('\n'))
            .map(|text| self.now.edited(text));
        let sides = Sides { before, after: trimmed.as_ref().unwrap_or(&self.now), is_being_typed: true };
        let is_hidden = saved.is_some_and(|saved| saved.is_hidden);
        Some(file_problems(
            project,
            survey,
            path,
            &JudgedChange {
                is_hidden,
                ..JudgedChange::of(&survey.scope, &project.kb.rules, path, change, Some(&sides))
            },
        ))
    }
}

fn is_same(a: &str, b: &str) -> bool {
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

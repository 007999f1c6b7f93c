//! Looks at git's index in place of the disk, to judge what a commit would hold.

use crate::error::Result;
use crate::git::{Objects, Repo, records};
use ambit_core::basics::change::{Entry, Mode};
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text;
use ambit_core::project::Project;
use ambit_core::stored::base::{Blobs, Overlay};
use ambit_core::stored::record::StoredRecord;
use ambit_core::survey::comparison::DiskSide;
use std::path::Path;

/// Where the index differs from HEAD. For `git commit -a` or with paths, git gives its hooks an `index` of their own.
pub fn staged_changes(repo: &Repo, index: Option<&Path>) -> Result<Overlay> {
    let mut diff = repo.git(&["diff", "--cached", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-relative"]);
    diff = diff.args(["--no-ext-diff", "--no-color", "--ignore-submodules=none", "--diff-filter=u"]);
    if let Some(index) = index {
        diff = diff.env("GIT_INDEX_FILE", index);
    }
    let listing = diff.bytes()?;
    let mut fields = records(&listing);
    let mut staged = Overlay::new();
    while let Some(header) = fields.next()
        && let Some(path) = fields.next()
    {
        staged.insert(RepoPath::from_bytes(path), staged_entry(&String::from_utf8_lossy(header)));
    }
    Ok(staged)
}

/// The disk side of a work tree that has just what is `staged`.
pub(super) fn as_disk_side(staged: &Overlay) -> DiskSide {
    let mut overlay = staged.clone();
    overlay.retain(|path, _| !path.is_ambit_file());
    DiskSide { overlay, is_of_index: true, staged: staged.keys().cloned().collect(), ..DiskSide::default() }
}

/// Has the project read its files as they are `staged`, and not as the disk has them.
pub(super) fn read_into_project(project: &mut Project, objects: &mut Objects, staged: &Overlay) {
    for (path, entry) in staged {
        if project.reads(path)
            && let Some(entry) = entry
            && entry.mode.is_regular()
            && let Some(bytes) = objects.of_file(path).read(&entry.id)
        {
            read_staged_text(project, path, &text::decode(&bytes));
        }
    }
}

/// Reads `:OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS`. A deletion has no mode that is known here.
fn staged_entry(header: &str) -> Option<Entry> {
    let words: Vec<&str> = header.split(' ').collect();
    let [_, octal, _, id, ..] = words[..] else { return None };
    let modes = [Mode::File, Mode::Executable, Mode::Symlink, Mode::Submodule];
    let mode = modes.into_iter().find(|mode| mode.octal() == octal)?;
    Some(Entry { mode, id: ObjectId::parse(id)? })
}

fn read_staged_text(project: &mut Project, path: &RepoPath, text: &str) {
    if path.is_record() {
        project.overlay_record(path, &StoredRecord::parse(text));
    } else {
        project.overlay(path, text);
    }
}

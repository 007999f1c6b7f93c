//! The two sides of a change that is not the work tree's, as git has stored them.

use crate::git::Objects;
use ambit_core::basics::change::{Change, Entry};
use ambit_core::basics::path::RepoPath;
use ambit_core::stored::base::Blobs;
use ambit_core::survey::comparison::as_text;

/// Returns `None` if a side is not text, or if git does not have it.
pub fn stored_texts(objects: &mut Objects, path: &RepoPath, change: &Change) -> Option<(String, String)> {
    if !change.is_regular() {
        return None;
    }
    let mut text_of = |side: &Option<Entry>| match side {
        Some(entry) => as_text(&objects.of_file(path).read(&entry.id)?),
        None => Some(String::new()),
    };
    Some((text_of(&change.before)?, text_of(&change.after)?))
}

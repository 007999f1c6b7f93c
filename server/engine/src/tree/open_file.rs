//! Reads a file that is open in an editor.

use super::{WorkTree, nested};
use crate::disk;
use crate::error::Result;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text;
use ambit_core::lang::syntax::Source;
use ambit_core::stored::base::Blobs;
use ambit_core::view::buffer::OnDisk;
use std::sync::Arc;

/// All that an editor needs to judge keystrokes in a file without asking again.
pub fn read(tree: &mut WorkTree, path: &RepoPath) -> Result<OnDisk> {
    let file = tree.repo.file(path);
    let saved = if file.exists() { disk::read_text(&file) } else { Some(String::new()) };
    let base = tree.in_base(path)?;
    let base_text = if base == tree.on_disk(path)? {
        // An unchanged file is its own base, with any filter's work already done.
        saved.clone()
    } else if let Some(entry) = &base {
        tree.objects.of_file(path).read(&entry.id).map(|bytes| text::decode(&bytes))
    } else {
        Some(String::new())
    };
    let text = match saved {
        Some(text) if !text.contains([char::REPLACEMENT_CHARACTER, '\0']) => Some(Arc::from(text)),
        _ => None,
    };
    Ok(OnDisk {
        counts: tree.counts(path)? && nested::repository_holding(&tree.repo, path).is_none(),
        base,
        base_text: base_text.map(|text| Arc::new(Source::new(path, text))),
        text,
    })
}

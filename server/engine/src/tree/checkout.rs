//! Reads the bytes that stored entries stand for, so that they can be written to the work tree or to a copy.

use super::WorkTree;
use crate::disk::{self, MAX_COMPARED_BYTES};
use crate::error::{Doing, Result};
use crate::git::Objects;
use crate::scratch::Scratch;
use crate::store::Content;
use ambit_core::basics::change::Entry;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::spelling::respell;
use ambit_core::decide::overwrite;
use std::fs;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// The bytes of entries as a checkout would write them.
pub fn as_git_would(tree: &mut WorkTree, entries: Vec<(RepoPath, Option<Entry>)>) -> Result<Vec<(RepoPath, Content)>> {
    let mut files = vec![];
    let mut others = vec![];
    for (path, entry) in entries {
        match entry {
            Some(entry) if entry.mode.is_regular() => files.push((path, entry)),
            other => others.push((path, other)),
        }
    }
    let mut contents = as_stored(&mut tree.objects, others)?;
    if files.is_empty() {
        return Ok(contents);
    }
    for (path, entry) in &files {
        require_content(&mut tree.objects, path, entry)?;
    }
    let scratch = Scratch::new()?;
    tree.objects.check_out(files.iter().map(|(path, entry)| (path, entry)), scratch.path())?;
    for (path, entry) in files {
        let file = scratch.path().join(disk::os_path(&path));
        let bytes = with_own_line_ends(tree, &path, fs::read(&file).doing("read", &file)?)?;
        contents.push((path, Some((entry.mode, bytes))));
    }
    contents.sort_by(|(a, _), (b, _)| a.cmp(b));
    Ok(contents)
}

/// The bytes of entries with no filter or conversion of line ends.
pub fn as_stored(objects: &mut Objects, entries: Vec<(RepoPath, Option<Entry>)>) -> Result<Vec<(RepoPath, Content)>> {
    let mut contents = vec![];
    for (path, entry) in entries {
        let mut content = None;
        if let Some(entry) = entry {
            require_content(objects, &path, &entry)?;
            content = Some((entry.mode, objects.stored(&entry.id)?));
        }
        contents.push((path, content));
    }
    Ok(contents)
}

fn require_content(objects: &mut Objects, path: &RepoPath, entry: &Entry) -> Result<()> {
    if objects.has(&entry.id)? {
        return Ok(());
    }
    Err(overwrite::no_copy_of(path).into())
}

/// Where git takes CRLF and LF for the same, a file keeps the line ends that it has on disk.
fn with_own_line_ends(tree: &mut WorkTree, path: &RepoPath, bytes: Vec<u8>) -> Result<Vec<u8>> {
    let saved = disk::read(&tree.repo.file(path), MAX_COMPARED_BYTES).unwrap_or_default();
    let Ok(old) = str::from_utf8(&saved) else { return Ok(bytes) };
    let Ok(new) = str::from_utf8(&bytes) else { return Ok(bytes) };
    let would_lose_crlf = old.contains("\r\n") && !new.contains('\r');
    if !would_lose_crlf || new.starts_with(BYTE_ORDER_MARK) != old.starts_with(BYTE_ORDER_MARK) {
        return Ok(bytes);
    }
    let id_with_lf = tree.objects.id_of("blob", old.replace("\r\n", "\n").as_bytes());
    if tree.on_disk(path)?.is_some_and(|entry| entry.id == id_with_lf) {
        return Ok(respell(&saved, new.trim_start_matches(BYTE_ORDER_MARK)));
    }
    Ok(bytes)
}

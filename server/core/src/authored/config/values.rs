//! Reads single values, and reports one that is not of the right sort.

use crate::authored::scope_pattern::read_pattern;
use crate::authored::yaml::{Field, Reader};
use crate::basics::path::RepoPath;
use std::collections::BTreeSet;

pub(super) fn patterns(reader: &mut Reader, field: &Field) -> BTreeSet<String> {
    let typed = reader.texts(field);
    typed.iter().filter_map(|(line, text)| read_pattern(reader, *line, text)).collect()
}

pub(super) fn pattern(reader: &mut Reader, field: &Field) -> Option<String> {
    let typed = reader.text(field)?;
    read_pattern(reader, field.line, &typed)
}

pub(super) fn folder(reader: &mut Reader, field: &Field) -> RepoPath {
    match RepoPath::parse(&reader.text(field).unwrap_or_default()) {
        Ok(folder) => folder,
        Err(cause) => {
            reader.invalid(field.line, format!("{cause}."), "Give a folder from the repository's root.");
            RepoPath::default()
        }
    }
}

pub(super) fn seconds(reader: &mut Reader, field: &Field) -> Option<u64> {
    let typed = reader.text(field)?;
    if let Ok(seconds @ 1..) = typed.trim_end_matches('s').trim().parse::<u32>() {
        return Some(seconds.into());
    }
    let message = format!("`{typed}` is not a number of seconds.");
    reader.invalid(field.line, message, "Write, for example, `timeout: 600`.");
    None
}

//! Reads single values, and reports one that is not of the right sort.

use crate::authored::scope_pattern::read_pattern;
use crate::authored::yaml::{Field, Reader};
use crate::basics::path::RepoPath;
use crate::basics::text::did_you_mean;
use std::collections::BTreeSet;

pub(crate) fn number(reader: &mut Reader, field: &Field) -> Option<usize> {
    let typed = reader.text(field)?;
    let Ok(number) = typed.parse() else {
        let hint = format!("Write a whole number, such as `{}: 20`.", field.key);
        reader.invalid(field.line, format!("`{typed}` is not a number."), hint);
        return None;
    };
    Some(number)
}

pub(crate) fn choice<T: Clone>(reader: &mut Reader, field: &Field, choices: &[(&str, T)]) -> Option<T> {
    let typed = reader.text(field)?;
    one_of(reader, field.line, &format!("a value of `{}`", field.key), &typed, choices)
}

/// Letter case does not matter. `what` says what the value should have been, as in "a language".
pub(crate) fn one_of<T: Clone>(
    reader: &mut Reader,
    line: u32,
    what: &str,
    typed: &str,
    choices: &[(&str, T)],
) -> Option<T> {
    if let Some((_, value)) = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(typed)) {
        return Some(value.clone());
    }
    let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
    let hint = did_you_mean(typed, names.clone()).unwrap_or_else(|| format!("Use one of {}.", names.join(", ")));
    reader.invalid(line, format!("`{typed}` is not {what}."), hint);
    None
}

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

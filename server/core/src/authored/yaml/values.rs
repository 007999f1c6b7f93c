//! Reads numbers and choices, and reports a value that is not one.

use super::{Field, Reader};
use crate::basics::text::did_you_mean;

pub(crate) fn number(reader: &mut Reader, field: &Field) -> Option<usize> {
    let typed = reader.text(field)?;
    let Ok(number) = typed.parse() else {
        let hint = format!("Write a whole number, such as `{}: 20`.", field.key);
        reader.invalid(field.line, format!("`{typed}` is not a whole number of 0 or more."), hint);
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

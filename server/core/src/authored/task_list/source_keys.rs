//! Changes which item a task's file names, and leaves all else as it was.

use crate::authored::task_file::TaskFile;
use crate::authored::yaml::quote;
use crate::basics::contract::{Contract, TaskSource};
use crate::basics::id::TaskId;

/// Returns `None` if the file's layout allows no such edit.
pub fn with_source(task: &TaskId, text: &str, source: Option<&TaskSource>) -> Option<String> {
    let wanted =
        Contract { source: source.cloned().map(Box::new), ..TaskFile::parse(task, text).valid_contract()?.clone() };
    let mut edited = String::new();
    let mut is_in_old_value = false;
    let mut rules_seen = 0;
    for line in text.split_inclusive('\n') {
        rules_seen += usize::from(line.starts_with("---"));
        let opens_a_key = rules_seen == 1 && (line.starts_with("source:") || line.starts_with("source_text:"));
        is_in_old_value = opens_a_key || (is_in_old_value && line.starts_with(' '));
        if !is_in_old_value {
            edited += line;
        } else if line.starts_with("source:")
            && let Some(TaskSource { address, text }) = source
        {
            edited += &format!("source: {}\n", quote(address));
            edited.extend(text.iter().map(|said| format!("source_text: {}\n", quote(said))));
        }
    }
    if TaskFile::parse(task, &edited).valid_contract() == Some(&wanted) { Some(edited) } else { None }
}

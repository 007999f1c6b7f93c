//! Makes small edits to a task file that a person wrote, and leaves all else as it was.
//!
//! People lay a file out in many ways, so several edits are tried. Each is read back, and the first that has just the
//! wanted effect is taken.

use super::{Mention, Places, TaskFile, proof};
use crate::authored::yaml::quote;
use crate::basics::contract::{Contract, Criterion, Proof, TestRef};
use crate::basics::id::TaskId;

/// A criterion's text may go on for this many lines before its proofs.
const LONGEST_CRITERION: usize = 20;

/// Returns `text` with one more entry in `files`, or `None` if the file's layout allows no such edit.
pub fn with_file_added(id: &TaskId, text: &str, pattern: &str) -> Option<String> {
    let task = TaskFile::parse(id, text);
    let mut wanted = task.valid_contract()?.clone();
    if !wanted.files.insert(pattern.to_owned()) {
        return Some(text.to_owned());
    }
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let key_index = task.places.files? as usize - 1;
    let item = quote(pattern);
    let mut candidates = vec![];
    let front_matter_index = lines.iter().position(|line| !line.trim().is_empty())?;
    let has_front_matter = lines[front_matter_index].starts_with("---");
    let mut above_key = lines[front_matter_index + 1..key_index.max(front_matter_index + 1)].iter();
    if has_front_matter && !above_key.any(|line| line.starts_with("---")) {
        candidates = ways_to_add_item(&lines, key_index, &item);
    } else if let Some(last) = last_item_of_block(&lines, key_index) {
        candidates.push(with_line_after(&lines, last, &format!("{}- `{pattern}`\n", indent_of(lines[last]))));
    }
    // However the others are listed, one more may go under `files`.
    if has_front_matter {
        candidates.push(with_line_after(&lines, front_matter_index, &format!("files:\n  - {item}\n")));
    } else {
        candidates.push(format!("---\nfiles:\n  - {item}\n---\n{text}"));
    }
    // Files that are sorted, as under `modify:` and `create:`, take it under a key of its own.
    candidates.push(with_line_after(
        &lines,
        key_index,
        &format!("{}allow: [{item}]\n", indent_below(&lines, key_index)),
    ));
    first_that_reads_as(&wanted, id, candidates)
}

/// Returns `text` with `test` as a proof of a criterion: in place of its one test or `manual`, or else
/// beside its other proofs. Returns `None` if the file's layout allows no such edit.
pub fn with_test_as_proof(id: &TaskId, text: &str, criterion_id: &str, test: &TestRef) -> Option<String> {
    let task = TaskFile::parse(id, text);
    let mut wanted = task.valid_contract()?.clone();
    let criterion = wanted.criteria.iter_mut().find(|criterion| criterion.id.eq_ignore_ascii_case(criterion_id))?;
    let old_proof = take_replaceable_proof(criterion);
    let new_proof = match old_proof {
        Some(Proof::Keeps(_)) => Proof::Keeps(test.clone()),
        _ => Proof::Test(test.clone()),
    };
    criterion.proofs.insert(new_proof.clone());

    let lines: Vec<String> = text.lines().map(|line| format!("{line}\n")).collect();
    let lines: Vec<&str> = lines.iter().map(String::as_str).collect();
    let criterion_index = *task.places.criteria.get(&criterion.id)? as usize - 1;
    let old_test = old_proof.as_ref().and_then(Proof::test).map(TestRef::to_string);
    let candidates = match old_proof.and_then(|old| index_of_proof(&task.places, &criterion.id, old)) {
        Some(index) => {
            let own_line = format!("{}- {}\n", indent_of(lines[index]), proof::spell(&new_proof));
            // The old test may share its line with the criterion's words.
            let in_place = old_test.map(|old| lines[index].replace(&old, &test.to_string()));
            [own_line].into_iter().chain(in_place).map(|line| with_line_replaced(&lines, index, &line)).collect()
        }
        None => ways_to_add_proof(&lines, criterion_index, &new_proof),
    };
    let mut edited = first_that_reads_as(&wanted, id, candidates)?;
    if !text.ends_with('\n') {
        edited.pop();
    }
    Some(edited)
}

fn first_that_reads_as(wanted: &Contract, id: &TaskId, candidates: Vec<String>) -> Option<String> {
    candidates.into_iter().find(|text| TaskFile::parse(id, text).valid_contract() == Some(wanted))
}

/// The value of the key may be a block of items, a list in brackets, or a single item.
fn ways_to_add_item(lines: &[&str], key_index: usize, item: &str) -> Vec<String> {
    let mut candidates = vec![];
    if let Some(last) = last_item_of_block(lines, key_index) {
        candidates.push(with_line_after(lines, last, &format!("{}- {item}\n", indent_of(lines[last]))));
    }
    let key_line = lines[key_index];
    if let Some((before, after)) = key_line.rsplit_once(']') {
        candidates.push(with_line_replaced(lines, key_index, &format!("{before}, {item}]{after}")));
    }
    if let Some((before, after)) = key_line.split_once('[') {
        candidates.push(with_line_replaced(lines, key_index, &format!("{before}[{item}, {after}")));
    }
    if let Some((key, value)) = key_line.split_once(':') {
        candidates.push(with_line_replaced(lines, key_index, &format!("{key}:\n  - {}\n  - {item}\n", value.trim())));
    }
    candidates
}

fn last_item_of_block(lines: &[&str], key_index: usize) -> Option<usize> {
    let mut last_item = None;
    for (index, line) in lines.iter().enumerate().skip(key_index + 1) {
        let line = line.trim_start();
        if line.starts_with("- ") {
            last_item = Some(index);
        } else if !line.is_empty() && !line.starts_with('#') {
            break;
        }
    }
    last_item
}

/// The proof goes after the criterion's text, which may end on any of the lines that follow.
fn ways_to_add_proof(lines: &[&str], criterion_index: usize, proof: &Proof) -> Vec<String> {
    let new_line = format!("{}  - {}\n", indent_of(lines[criterion_index]), proof::spell(proof));
    let possible_ends = (criterion_index..lines.len()).take(LONGEST_CRITERION + 1);
    possible_ends.map(|index| with_line_after(lines, index, &new_line)).collect()
}

/// A test can stand for a criterion's one proof that is not a command. Of several, none is taken.
fn take_replaceable_proof(criterion: &mut Criterion) -> Option<Proof> {
    let replaceable: Vec<&Proof> = criterion.proofs.iter().filter(|proof| !matches!(proof, Proof::Run(_))).collect();
    let [only] = replaceable[..] else { return None };
    criterion.proofs.take(&only.clone())
}

/// Returns `None` for the `manual` of a criterion that names no proof, which is on no line.
fn index_of_proof(places: &Places, criterion_id: &str, proof: Proof) -> Option<usize> {
    let sought = Mention::Proof(criterion_id.to_owned(), proof);
    let (line, _) = places.mentions.iter().find(|(_, mention)| *mention == sought)?;
    Some(*line as usize - 1)
}

fn with_line_replaced(lines: &[&str], index: usize, new_line: &str) -> String {
    [&lines[..index], &[new_line], &lines[index + 1..]].concat().concat()
}

fn with_line_after(lines: &[&str], index: usize, new_line: &str) -> String {
    [&lines[..=index], &[new_line], &lines[index + 1..]].concat().concat()
}

fn indent_below<'a>(lines: &[&'a str], index: usize) -> &'a str {
    lines.get(index + 1).map_or("", |line| indent_of(line))
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

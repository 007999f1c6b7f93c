//! Writes a new task file, and makes small edits to one that a person wrote.

use super::{Mention, TaskFile};
use crate::authored::yaml::quote;
use crate::basics::contract::{Contract, Proof, TestRef};
use crate::basics::id::TaskId;
use crate::basics::text::squeeze;

pub fn render(title: &str, contract: &Contract) -> String {
    render_described(title, "", contract)
}

/// `description` is Markdown.
pub fn render_described(title: &str, description: &str, contract: &Contract) -> String {
    let mut text = String::from("---\nfiles:\n");
    text.extend(contract.files.iter().map(|file| format!("  - {}\n", quote(file))));
    if contract.files.is_empty() {
        text += "  # - src/example.py\n  # - docs/**\n";
    }
    let dependencies: Vec<String> = contract.blocked_by.iter().map(|id| quote(id.as_str())).collect();
    let requirements: Vec<String> = contract.requirements.iter().map(|id| quote(id)).collect();
    for (key, items) in [("blocked_by", dependencies), ("requirements", requirements)] {
        text.extend((!items.is_empty()).then(|| format!("{key}: [{}]\n", items.join(", "))));
    }
    let description = if description.is_empty() { String::new() } else { format!("{}\n\n", description.trim()) };
    text += &format!("---\n# {}\n\n{description}## Acceptance criteria\n\n", squeeze(title));
    for criterion in &contract.criteria {
        text += &format!("- {}: {}\n", criterion.id, squeeze(&criterion.text));
        text.extend(criterion.proofs.iter().map(|proof| format!("  - {}\n", fenced(proof))));
    }
    if contract.criteria.is_empty() {
        text += "<!--\n- AC1: What must hold\n  - test: tests/test_example.py::test_name\n\n\
                 Other proofs are keeps: FILE::NAME, run: COMMAND and manual.\n-->\n";
    }
    text
}

/// A command goes between backticks when Markdown would otherwise read something into it.
fn fenced(proof: &Proof) -> String {
    match proof {
        Proof::Run(command) if command.contains('`') => format!("run: `` {command} ``"),
        Proof::Run(command) if command.contains(['<', '*', '_']) => format!("run: `{command}`"),
        _ => proof.to_string(),
    }
}

/// `text` with one more entry in `files`, and all else as it was. Nothing when the file's layout
/// allows no such edit: each attempt is read back to see that it has just that effect.
pub fn with_file_added(id: &TaskId, text: &str, pattern: &str) -> Option<String> {
    let task = TaskFile::parse(id, text);
    let mut wanted = task.valid_contract()?.clone();
    if !wanted.files.insert(pattern.to_owned()) {
        return Some(text.to_owned());
    }
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let key = task.places.files? as usize - 1;
    let item = quote(pattern);
    let replace = |at: usize, line: String| [lines[..at].concat(), line, lines[at + 1..].concat()].concat();
    let is_item = |at: &usize| lines[*at].trim_start().starts_with("- ");
    let is_aside = |at: &usize| lines[*at].trim().is_empty() || lines[*at].trim_start().starts_with('#');

    let last_item = (key + 1..lines.len()).take_while(|at| is_item(at) || is_aside(at)).filter(is_item).last();
    let in_block = last_item.map(|at| {
        let indent = &lines[at][..lines[at].len() - lines[at].trim_start().len()];
        replace(at, format!("{}{indent}- {item}\n", lines[at]))
    });
    let at_end_of_brackets =
        lines[key].rsplit_once(']').map(|(head, rest)| replace(key, format!("{head}, {item}]{rest}")));
    let at_start_of_brackets =
        lines[key].split_once('[').map(|(head, rest)| replace(key, format!("{head}[{item}, {rest}")));
    let from_single = lines[key]
        .split_once(':')
        .map(|(name, value)| replace(key, format!("{name}:\n  - {}\n  - {item}\n", value.trim())));
    let attempts = [in_block, at_end_of_brackets, at_start_of_brackets, from_single];
    attempts.into_iter().flatten().find(|edited| TaskFile::parse(id, edited).valid_contract() == Some(&wanted))
}

/// `text` with `test` as a proof of a criterion: in place of its one test or `manual`, or else
/// beside its other proofs. Nothing when the file's layout allows no such edit.
pub fn with_test_as_proof(id: &TaskId, text: &str, criterion: &str, test: &TestRef) -> Option<String> {
    let task = TaskFile::parse(id, text);
    let mut wanted = task.valid_contract()?.clone();
    let own = wanted.criteria.iter_mut().find(|it| it.id.eq_ignore_ascii_case(criterion))?;
    let old = match own.proofs.iter().filter(|proof| !matches!(proof, Proof::Run(_))).collect::<Vec<_>>()[..] {
        [only] => own.proofs.take(&only.clone()),
        _ => None,
    };
    let new = if matches!(old, Some(Proof::Keeps(_))) { Proof::Keeps(test.clone()) } else { Proof::Test(test.clone()) };
    own.proofs.insert(new.clone());
    let (first, id_of_own) = (*task.places.criteria.get(&own.id)? as usize, own.id.clone());
    let old_line = task
        .places
        .mentions
        .iter()
        .find(|(_, it)| old.as_ref().is_some_and(|old| *it == Mention::Proof(id_of_own.clone(), old.clone())));
    let lines: Vec<String> = text.lines().map(|line| format!("{line}\n")).collect();
    let indent = |line: &str| line[..line.len() - line.trim_start().len()].to_owned();
    let attempts: Vec<String> = match old_line.map(|(line, _)| *line as usize - 1) {
        Some(at) => {
            vec![format!("{}{}- {new}\n{}", lines[..at].concat(), indent(&lines[at]), lines[at + 1..].concat())]
        }
        // The criterion's text may go on for some lines.
        None => (first..=lines.len().min(first + 20))
            .map(|at| {
                format!("{}{}  - {new}\n{}", lines[..at].concat(), indent(&lines[first - 1]), lines[at..].concat())
            })
            .collect(),
    };
    let mut edited =
        attempts.into_iter().find(|edited| TaskFile::parse(id, edited).valid_contract() == Some(&wanted))?;
    if !text.ends_with('\n') {
        edited.pop();
    }
    Some(edited)
}

//! Writes a new task file.

use crate::authored::yaml::quote;
use crate::basics::contract::{Contract, Criterion, Proof};
use crate::basics::id::TaskId;
use crate::basics::text::squeeze;

const EXAMPLE_FILES: &str = "  # - src/example.py\n  # - docs/**\n";
const EXAMPLE_CRITERIA: &str = "<!--\n- AC1: What must hold\n  - test: tests/test_example.py::test_name\n\n\
                                Other proofs are keeps: FILE::NAME, run: COMMAND and manual.\n-->\n";

pub fn render(title: &str, contract: &Contract) -> String {
    render_described(title, "", contract)
}

/// `description` is Markdown.
pub fn render_described(title: &str, description: &str, contract: &Contract) -> String {
    let mut text = format!("---\n{}---\n# {}\n\n", front_matter(contract), squeeze(title));
    if !description.is_empty() {
        text += &format!("{}\n\n", description.trim());
    }
    text += "## Acceptance criteria\n\n";
    if contract.criteria.is_empty() {
        text += EXAMPLE_CRITERIA;
    }
    for criterion in &contract.criteria {
        text += &criterion_lines(criterion);
    }
    text
}

fn front_matter(contract: &Contract) -> String {
    let mut text = String::new();
    if let Some(source) = &contract.source {
        text += &format!("source: {}\n", quote(&source.address));
        text.extend(source.text.iter().map(|said| format!("source_text: {}\n", quote(said))));
    }
    text += "files:\n";
    if contract.files.is_empty() {
        text += EXAMPLE_FILES;
    }
    for file in &contract.files {
        text += &format!("  - {}\n", quote(file));
    }
    if !contract.blocked_by.is_empty() {
        text += &list_line("blocked_by", contract.blocked_by.iter().map(TaskId::as_str));
    }
    if !contract.requirements.is_empty() {
        text += &list_line("requirements", contract.requirements.iter().map(String::as_str));
    }
    text
}

fn list_line<'a>(key: &str, items: impl Iterator<Item = &'a str>) -> String {
    let items: Vec<String> = items.map(quote).collect();
    format!("{key}: [{}]\n", items.join(", "))
}

fn criterion_lines(criterion: &Criterion) -> String {
    let mut text = format!("- {}: {}\n", criterion.id, squeeze(&criterion.text));
    for proof in &criterion.proofs {
        text += &format!("  - {}\n", proof_text(proof));
    }
    text
}

/// A command goes between backticks when Markdown would otherwise read something into it.
fn proof_text(proof: &Proof) -> String {
    match proof {
        Proof::Run(command) if command.contains('`') => format!("run: `` {command} ``"),
        Proof::Run(command) if command.contains(['<', '*', '_']) => format!("run: `{command}`"),
        _ => proof.to_string(),
    }
}

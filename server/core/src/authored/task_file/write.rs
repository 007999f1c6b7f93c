//! Writes a new task file.

use super::inline::escape;
use super::{TaskFile, proof};
use crate::authored::yaml::quote;
use crate::basics::contract::{Contract, Criterion, Proof};
use crate::basics::id::TaskId;
use crate::basics::text::{squeeze, unify_line_ends};

const CRITERIA_HEADING: &str = "## Acceptance criteria\n\n";
const EXAMPLE_FILES: &str = "  # - src/example.py\n  # - docs/**\n";
const EXAMPLE_CRITERIA: &str = "<!--\n- AC1: What must hold\n  - test: tests/test_example.py::test_name\n\n\
                                Other proofs are keeps: FILE::NAME, run: COMMAND and manual.\n-->\n";

pub fn render(title: &str, contract: &Contract) -> String {
    render_described(title, "", contract)
}

/// `description` is Markdown. Whatever it, the title and the criteria say, the file reads back as just `contract`.
pub fn render_described(title: &str, description: &str, contract: &Contract) -> String {
    let title = squeeze(&without_nul(title));
    let mut text = format!("---\n{}", front_matter(contract));
    let mut heading = format!("# {title}\n\n");
    if !is_only_free_text(&heading) {
        text += &format!("title: {}\n", quote(&title));
        heading.clear();
    }
    text += &format!("---\n{heading}");
    let description = without_nul(unify_line_ends(description).trim());
    if is_only_free_text(&format!("{heading}{description}\n\n")) {
        text += format!("{description}\n\n").trim_start();
    } else {
        text += &fenced(&description);
    }
    text += CRITERIA_HEADING;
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
    let words = squeeze(&without_nul(&criterion.text));
    let with_proofs = |words: &str| {
        let proofs: String = criterion.proofs.iter().map(|it| format!("  - {}\n", proof::spell(it))).collect();
        format!("- {}: {words}\n{proofs}", criterion.id)
    };
    let plain = with_proofs(&words);
    let meant = Criterion { text: words.clone(), ..criterion.clone() };
    if reads_as(&format!("{CRITERIA_HEADING}{plain}"), &meant) { plain } else { with_proofs(&escape(&words)) }
}

/// Whether this start of a body gives no term and no problem, and leaves the criteria below it as they are.
fn is_only_free_text(markdown: &str) -> bool {
    // These marks would be lost to a comment or a tag that was left open.
    let sample = Criterion { id: "AC1".into(), text: "<!-- -->".into(), proofs: [Proof::Manual].into() };
    let body = format!("{markdown}{CRITERIA_HEADING}- AC1: {}\n", escape(&sample.text));
    // The two lines of an empty front matter come first.
    let own_heading_line = markdown.lines().count() as u32 + 3;
    reads_as(&body, &sample) && parse_body(&body).places.criteria_heading == Some(own_heading_line)
}

fn reads_as(body: &str, criterion: &Criterion) -> bool {
    let task = parse_body(body);
    task.problems.is_empty() && task.contract == Contract { criteria: vec![criterion.clone()], ..Contract::default() }
}

fn parse_body(body: &str) -> TaskFile {
    TaskFile::parse(&TaskId::new("new"), &format!("---\n---\n{body}"))
}

fn fenced(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}text\n{text}\n{fence}\n\n")
}

/// A file with this character in it is not read as text.
fn without_nul(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

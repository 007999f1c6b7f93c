//! Proposes rules from what the ledger shows again and again. No model has a part in it.

use super::generalise::generalise;
use crate::authored::rule::Rule;
use crate::authored::scope_pattern::literal_pattern;
use crate::authored::yaml::quote;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::basics::text::{count, prose};
use crate::lang::language::Language;
use crate::lang::syntax::{Grammar, Source};
use crate::problem::Severity;
use crate::problem::disposition::Disposition;
use crate::project::Project;
use crate::project::findings::Case;
use crate::project::kb::path_of;
use crate::stored::finding::{Finding, FindingSource};
use crate::stored::record::Body;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// Twice is a habit, where a person has ruled. With no ruling it takes more, and in more than one task.
const MIN_RULED: usize = 2;
const MIN_RAISED: usize = 3;
const EXAMPLES_SHOWN: usize = 5;
/// Each pair of fixed lines is parsed and compared, so only this many are tried.
const PAIRS_TRIED: usize = 100;
const FENCE: &str = "```";

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Proposal {
    pub id: String,
    pub why: String,
    pub evidence: Vec<String>,
    /// The text of the rule's file.
    pub text: String,
}

pub fn proposals(project: &Project) -> Vec<Proposal> {
    let mut by_category: BTreeMap<&str, Vec<Case>> = BTreeMap::new();
    for case in project.cases() {
        if !project.is_settled(case.finding) {
            by_category.entry(&case.finding.category).or_default().push(case);
        }
    }
    let mut proposals = vec![];
    for (category, cases) in &by_category {
        let name = TaskId::from_title(category).map_or("finding".into(), |id| id.to_string());
        if let Some(proposal) = from_rejected_findings(project, &name, cases) {
            proposals.push(proposal);
        }
        if let Some(proposal) = from_real_findings(project, &name, cases) {
            proposals.push(proposal);
        }
    }
    proposals.retain(|proposal| !is_answered(project, proposal));
    proposals
}

/// A rule that keeps findings like these rejected ones from being raised.
pub fn settling(id: String, cases: &[&Case]) -> Proposal {
    let categories = join_distinct(cases.iter().map(|case| quote(&case.finding.category)), ", ");
    let files = join_distinct(cases.iter().map(|case| quote(&files_to_settle(case.finding))), ", ");
    let up_to = match cases.iter().map(|case| case.finding.severity).min() {
        Some(Severity::Error) => "error",
        Some(Severity::Warning) => "warning",
        _ => "note",
    };
    let category = prose(&cases[0].finding.category);
    let reasons = join_distinct(cases.iter().filter_map(|case| case.note).map(prose), "; ");
    let text = format!(
        "---\nseverity: note\nfiles: [{files}]\nsettles: [{categories}]\nup_to: {up_to}\n---\n\
         # Findings of {category} are not faults here\n\nA person said: {reasons}\n"
    );
    let why = format!("A person rejected this {}.", count(cases.len(), "time", "times"));
    Proposal { id, why, evidence: evidence(cases), text }
}

pub fn describe(proposals: &[Proposal]) -> String {
    if proposals.is_empty() {
        return "Nothing has come up often enough to make a rule of.\n".into();
    }
    let mut text = String::new();
    for proposal in proposals {
        text += &format!("{}: {}\n", proposal.id, proposal.why);
        for line in proposal.evidence.iter().take(EXAMPLES_SHOWN) {
            text += &format!("  • {line}\n");
        }
        text.push('\n');
        for line in proposal.text.lines() {
            text += &format!("    {line}\n");
        }
        text.push('\n');
    }
    text + "A person answers with `ambit learn accept|edit|reject RULE`.\n"
}

/// Whether the rule has been written already, or a person has declined it.
fn is_answered(project: &Project, proposal: &Proposal) -> bool {
    let declines = |body: &Body| matches!(body, Body::Declined { rule, .. } if *rule == proposal.id);
    project.kb.written.contains_key(&path_of(&proposal.id))
        || project.ledger.kb.iter().any(|record| declines(record.body()))
}

fn from_rejected_findings(project: &Project, name: &str, cases: &[Case]) -> Option<Proposal> {
    let rejected: Vec<&Case> =
        cases.iter().filter(|case| case.status == Disposition::Rejected && !case.finding.is_security).collect();
    if rejected.len() < MIN_RULED {
        return None;
    }
    // An earlier rule for the same category may cover other files, so this one gets an id of its own.
    let mut id = format!("learnt/allow-{name}");
    let mut number = 1;
    while project.kb.approved.contains_key(&path_of(&id)) {
        number += 1;
        id = format!("learnt/allow-{name}-{number}");
    }
    Some(settling(id, &rejected))
}

/// A rule with a pattern is preferred, since Ambit can check that by itself.
fn from_real_findings(project: &Project, name: &str, cases: &[Case]) -> Option<Proposal> {
    let is_real = |case: &&Case| case.status != Disposition::Rejected && !project.is_flagged_live(case.finding);
    let real: Vec<&Case> = cases.iter().filter(is_real).collect();
    let fixed: Vec<&Case> = real.iter().copied().filter(|case| is_fixed(case)).collect();
    if let Some(proposal) = with_best_pattern(&fixed) {
        return Some(proposal);
    }
    let id = format!("learnt/avoid-{name}");
    if fixed.len() >= MIN_RULED {
        return Some(avoiding(id, &fixed, None));
    }
    if real.len() >= MIN_RAISED && real.iter().any(|case| case.subject != real[0].subject) {
        return Some(avoiding(id, &real, None));
    }
    None
}

fn is_fixed(case: &Case) -> bool {
    case.status == Disposition::Accepted && case.fix.is_some()
}

/// A tool's category is one check, so it is settled for the folder. A model's is broad, so only for the file.
fn files_to_settle(finding: &Finding) -> String {
    if finding.source == FindingSource::Tool
        && let Some(extension) = finding.path.extension()
    {
        let folder = literal_pattern(&finding.path.parent().unwrap_or_default());
        return RepoPath::known(&folder).join(&format!("*.{extension}")).to_string();
    }
    literal_pattern(&finding.path)
}

/// A rule against what these cases did. Without the sections of a pattern, it is limited to files like theirs.
fn avoiding(id: String, cases: &[&Case], pattern_sections: Option<&str>) -> Proposal {
    let times = count(cases.len(), "time", "times");
    let why = if cases.iter().all(|case| is_fixed(case)) {
        format!("This was accepted and fixed {times}.")
    } else {
        format!("This was raised {times}.")
    };
    let mut text = String::from("---\nseverity: warning\n");
    if pattern_sections.is_none() {
        text += &format!("files: [{}]\n", quote(&narrowest_glob(cases)));
    }
    text += &format!("---\n# Avoid what was found as {}\n\n{why}", prose(&cases[0].finding.category));
    let with_message = cases.iter().filter(|case| case.finding.has_message()).take(EXAMPLES_SHOWN);
    let messages = join_distinct(with_message.map(|case| prose(&case.finding.message)), "; ");
    if !messages.is_empty() {
        text += &format!(" Reviews said: {messages}");
    }
    text.push('\n');
    text += pattern_sections.unwrap_or_default();
    Proposal { id, why, evidence: evidence(cases), text }
}

/// A rule with the pattern that most of the fixed lines share, if that tells them from their fixes.
fn with_best_pattern(fixed: &[&Case]) -> Option<Proposal> {
    let pairs =
        fixed.iter().enumerate().flat_map(|(at, first)| fixed[at + 1..].iter().map(move |second| [*first, *second]));
    let proposals = pairs.take(PAIRS_TRIED).filter_map(|pair| with_pattern_of(pair, fixed));
    proposals.max_by_key(|proposal| proposal.evidence.len())
}

fn with_pattern_of(pair: [&Case; 2], fixed: &[&Case]) -> Option<Proposal> {
    let [first, second] = pair;
    let grammar = Grammar::of(&first.finding.path)?;
    if Grammar::of(&second.finding.path) != Some(grammar) {
        return None;
    }
    let language = grammar.language();
    let faulty_lines = [faulty_line(first)?, faulty_line(second)?];
    let pattern = generalise(&first.finding.path, &faulty_lines)?;
    let fixes = pair.iter().filter_map(|case| case.fix?.replacement).filter(|fix| !fix.contains(FENCE));
    let sections = pattern_sections(language, &pattern, &faulty_lines, fixes.collect());
    // A tool's category says what is wrong. Of a model's finding, only the code does.
    let subject = if first.finding.source == FindingSource::Tool { &first.finding.category } else { language.name };
    let id = format!("learnt/avoid-{}", TaskId::from_title(&format!("{subject} {pattern}"))?);
    let rule = Rule::parse(&path_of(&id), &avoiding(id.clone(), &pair, Some(&sections)).text);
    let caught: Vec<&Case> = fixed.iter().copied().filter(|case| catches(&rule, case)).collect();
    if caught.len() < MIN_RULED || !rule.problems().is_empty() {
        return None;
    }
    Some(avoiding(id, &caught, Some(&sections)))
}

/// The line that a finding was about, if it can be put into a code block.
fn faulty_line<'a>(case: &Case<'a>) -> Option<&'a str> {
    let code = case.finding.code.as_deref()?;
    if code.contains(FENCE) { None } else { Some(code) }
}

fn catches(rule: &Rule, case: &Case) -> bool {
    let Some(pattern) = rule.pattern() else { return false };
    faulty_line(case).is_some_and(|line| pattern.matches(&Source::new(&case.finding.path, line)))
}

fn pattern_sections(language: &Language, pattern: &str, faulty_lines: &[&str], fixes: Vec<&str>) -> String {
    let name = language.name;
    let block = |line: &str| format!("\n```{name}\n{line}\n```\n");
    let mut text = format!("\n## Pattern\n\n```yaml\nlanguage: {name}\nrule:\n  pattern: {}\n```\n", quote(pattern));
    text += "\n## Must match\n";
    text.extend(faulty_lines.iter().copied().map(block));
    text += "\n## Must not match\n";
    text.extend(fixes.into_iter().map(block));
    // A rule needs an example that must not match, and the fixes may be unknown.
    let commented_out = format!("{} {}", language.syntax.line_comment.trim_end(), faulty_lines[0]);
    text + &block(&commented_out)
}

/// The narrowest glob over the files of all the cases.
fn narrowest_glob(cases: &[&Case]) -> String {
    let paths = || cases.iter().map(|case| &case.finding.path);
    let first = &cases[0].finding.path;
    let folder = first.folders().find(|folder| paths().all(|path| path.is_within(folder.as_str()))).unwrap_or_default();
    let mut glob = if folder.is_root() { "**".to_owned() } else { format!("{}/**", globset::escape(folder.as_str())) };
    if let Some(extension) = first.extension()
        && paths().all(|path| path.extension() == Some(extension))
    {
        glob += &format!("/*.{extension}");
    }
    glob
}

fn evidence(cases: &[&Case]) -> Vec<String> {
    cases.iter().map(|case| line_of_evidence(case)).collect()
}

fn line_of_evidence(case: &Case) -> String {
    let Finding { path, line, message, .. } = case.finding;
    let note = case.note.map(|note| format!(" ({note})")).unwrap_or_default();
    format!("{}, {path}:{line}: {message} — {}{note}", case.subject, case.status)
}

/// Joins the texts in alphabetical order, each of them once.
fn join_distinct(texts: impl Iterator<Item = String>, separator: &str) -> String {
    let distinct: BTreeSet<String> = texts.collect();
    distinct.into_iter().collect::<Vec<_>>().join(separator)
}

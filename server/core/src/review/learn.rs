//! Proposes rules from what the ledger shows again and again. No model has a part in it.

use super::generalise::generalise;
use crate::authored::rule::Rule;
use crate::authored::rule_pattern::language_name;
use crate::authored::scope_pattern::literal_pattern;
use crate::authored::yaml::quote;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::basics::text::{count, prose};
use crate::lang::syntax::Grammar;
use crate::problem::Severity;
use crate::problem::disposition::Disposition;
use crate::project::Project;
use crate::project::findings::Case;
use crate::project::kb::path_of;
use crate::stored::finding::FindingSource;
use crate::stored::record::Body;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// Twice is a habit, where a person has ruled. With no ruling it takes more, and in more than one task.
const RULED: usize = 2;
const RAISED: usize = 3;
const EXAMPLES: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Proposal {
    pub id: String,
    pub why: String,
    pub evidence: Vec<String>,
    /// The rule's file.
    pub text: String,
}

pub fn proposals(project: &Project) -> Vec<Proposal> {
    let mut by_category: BTreeMap<&str, Vec<Case>> = BTreeMap::new();
    for case in project.cases().into_iter().filter(|case| !project.is_settled(case.finding)) {
        by_category.entry(&case.finding.category).or_default().push(case);
    }
    let mut all = vec![];
    for (category, cases) in &by_category {
        let name = TaskId::from_title(category).map_or("finding".into(), |id| id.to_string());
        let rejected: Vec<&Case> =
            cases.iter().filter(|it| it.status == Disposition::Rejected && !it.finding.is_security).collect();
        // An earlier rule for the same category may cover other files.
        let mut ids =
            (1..).map(|n| format!("learnt/allow-{name}{}", if n > 1 { format!("-{n}") } else { String::new() }));
        let id = ids.find(|id| !project.kb.approved.contains_key(&path_of(id))).filter(|_| rejected.len() >= RULED);
        all.extend(id.map(|id| settling(id, &rejected)));
        let real: Vec<&Case> = cases
            .iter()
            .filter(|it| it.status != Disposition::Rejected && !project.is_flagged_live(it.finding))
            .collect();
        let fixed: Vec<&Case> =
            real.iter().copied().filter(|it| it.status == Disposition::Accepted && it.fix.is_some()).collect();
        let is_recurring = real.len() >= RAISED && real.iter().map(|it| it.subject).collect::<BTreeSet<_>>().len() > 1;
        let in_words = || {
            let cases = if fixed.len() >= RULED { &fixed } else { &real };
            (fixed.len() >= RULED || is_recurring).then(|| avoiding(format!("learnt/avoid-{name}"), cases, ""))
        };
        all.extend(structural(&fixed).or_else(in_words));
    }
    let is_declined = |it: &Proposal| {
        project.ledger.kb.iter().any(|stored| matches!(stored.body(), Body::Declined { rule, .. } if *rule == it.id))
    };
    all.retain(|it| !project.kb.written.contains_key(&path_of(&it.id)) && !is_declined(it));
    all
}

/// A rule that keeps findings like these rejected ones from being raised.
pub fn settling(id: String, cases: &[&Case]) -> Proposal {
    let categories: BTreeSet<String> = cases.iter().map(|it| quote(&it.finding.category)).collect();
    let categories = categories.into_iter().collect::<Vec<_>>().join(", ");
    // A tool's category is one check, and is settled for the folder. A model's is broad, so only for the file.
    let place = |it: &&Case| match (
        &it.finding.path,
        it.finding.path.extension().filter(|_| it.finding.source == FindingSource::Tool),
    ) {
        (path, Some(extension)) => RepoPath::known(&literal_pattern(&path.parent().unwrap_or_default()))
            .join(&format!("*.{extension}"))
            .to_string(),
        (path, None) => literal_pattern(path),
    };
    let places: BTreeSet<String> = cases.iter().map(place).map(|it| quote(&it)).collect();
    let up_to = match cases.iter().map(|it| it.finding.severity).min() {
        Some(Severity::Error) => "error",
        Some(Severity::Warning) => "warning",
        _ => "note",
    };
    let reasons: BTreeSet<String> = cases.iter().filter_map(|it| Some(prose(it.note?))).collect();
    let text = format!(
        "---\nseverity: note\nfiles: [{}]\nsettles: [{categories}]\nup_to: {up_to}\n---\n# Findings of {} are not faults here\n\nA person said: {}\n",
        places.into_iter().collect::<Vec<_>>().join(", "),
        prose(&cases[0].finding.category),
        reasons.into_iter().collect::<Vec<_>>().join("; ")
    );
    Proposal {
        id,
        why: format!("A person rejected this {}.", count(cases.len(), "time", "times")),
        evidence: evidence(cases),
        text,
    }
}

fn avoiding(id: String, cases: &[&Case], pattern: &str) -> Proposal {
    let finding = cases[0].finding;
    let messages: BTreeSet<String> = cases
        .iter()
        .filter(|it| it.finding.has_message())
        .take(EXAMPLES)
        .map(|it| prose(&it.finding.message))
        .collect();
    let times = count(cases.len(), "time", "times");
    let is_fixed = cases.iter().all(|it| it.status == Disposition::Accepted && it.fix.is_some());
    let why =
        if is_fixed { format!("This was accepted and fixed {times}.") } else { format!("This was raised {times}.") };
    let files = if pattern.is_empty() { format!("files: [{}]\n", files_of(cases)) } else { String::new() };
    let said = messages.into_iter().collect::<Vec<_>>().join("; ");
    let said = if said.is_empty() { said } else { format!(" Reviews said: {said}") };
    let text = format!(
        "---\nseverity: warning\n{files}---\n# Avoid what was found as {}\n\n{why}{said}\n{pattern}",
        prose(&finding.category)
    );
    Proposal { id, why, evidence: evidence(cases), text }
}

/// The pattern that most of the fixed lines share, if it tells them from their fixes.
fn structural(fixed: &[&Case]) -> Option<Proposal> {
    let code = |case: &Case<'_>| case.finding.code.clone().filter(|code| !code.contains("```"));
    let pairs =
        fixed.iter().enumerate().flat_map(|(at, a)| fixed[at + 1..].iter().map(move |b| (a, b))).take(EXAMPLES * 20);
    let proposal = |(a, b): (&&Case, &&Case)| {
        let (file, grammar) =
            (&a.finding.path, Grammar::of(&a.finding.path).filter(|own| Some(*own) == Grammar::of(&b.finding.path))?);
        let shape = generalise(file, &[&code(a)?, &code(b)?])?;
        let language = language_name(grammar);
        let blocks =
            |lines: Vec<String>| lines.iter().map(|line| format!("\n```{language}\n{line}\n```\n")).collect::<String>();
        let mut good: Vec<String> = [a, b]
            .iter()
            .filter_map(|it| it.fix.flatten())
            .filter(|it| !it.contains("```"))
            .map(str::to_owned)
            .collect();
        good.push(format!("{} {}", if grammar == Grammar::Python { "#" } else { "//" }, code(a)?));
        let pattern = format!(
            "\n## Pattern\n\n```yaml\nlanguage: {language}\nrule:\n  pattern: {}\n```\n\n## Must match\n{}\n## Must not match\n{}",
            quote(&shape),
            blocks(vec![code(a)?, code(b)?]),
            blocks(good)
        );
        // A tool's category says what is wrong; of a model's finding, only the code does.
        let subject = if a.finding.source == FindingSource::Tool { &a.finding.category } else { language };
        let id = format!("learnt/avoid-{}", TaskId::from_title(&format!("{subject} {shape}"))?);
        let rule = Rule::parse(&path_of(&id), &avoiding(id.clone(), &[a, b], &pattern).text);
        let fits = |it: &&Case| {
            code(it)
                .zip(rule.pattern())
                .is_some_and(|(code, own)| own.matches(&crate::lang::syntax::Source::new(&it.finding.path, code)))
        };
        let cases: Vec<&Case> = fixed.iter().copied().filter(fits).collect();
        (rule.problems().is_empty() && cases.len() >= RULED).then(|| avoiding(id, &cases, &pattern))
    };
    pairs.filter_map(proposal).max_by_key(|it| it.evidence.len())
}

/// The narrowest glob over all of their files.
fn files_of(cases: &[&Case]) -> String {
    let paths: Vec<&RepoPath> = cases.iter().map(|it| &it.finding.path).collect();
    let folder =
        paths[0].folders().find(|folder| paths.iter().all(|path| path.is_within(folder.as_str()))).unwrap_or_default();
    let extension = paths[0].extension().filter(|own| paths.iter().all(|path| path.extension() == Some(own)));
    let literal = if folder.is_root() { String::new() } else { format!("{}/", globset::escape(folder.as_str())) };
    quote(&format!("{literal}**{}", extension.map(|it| format!("/*.{it}")).unwrap_or_default()))
}

fn evidence(cases: &[&Case]) -> Vec<String> {
    let line = |it: &&Case| {
        let note = it.note.map(|note| format!(" ({note})")).unwrap_or_default();
        format!("{}, {}:{}: {} — {}{note}", it.subject, it.finding.path, it.finding.line, it.finding.message, it.status)
    };
    cases.iter().map(line).collect()
}

pub fn describe(proposals: &[Proposal]) -> String {
    let one = |it: &Proposal| {
        let evidence: String = it.evidence.iter().take(EXAMPLES).map(|line| format!("  • {line}\n")).collect();
        format!(
            "{}: {}\n{evidence}\n{}\n",
            it.id,
            it.why,
            it.text.lines().map(|line| format!("    {line}\n")).collect::<String>()
        )
    };
    match proposals {
        [] => "Nothing has come up often enough to make a rule of.\n".into(),
        _ => {
            proposals.iter().map(one).collect::<String>()
                + "A person answers with `ambit learn accept|edit|reject RULE`.\n"
        }
    }
}

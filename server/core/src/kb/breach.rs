//! Where a change breaks a rule's pattern. What was there before the change is not its doing.

use super::Rule;
use super::pattern::{Hit, nodes_on, tree_of};
use crate::action::{Action, Command};
use crate::diff::Hunk;
use crate::id::Digest;
use crate::path::RepoPath;
use crate::problem::{Code, Problem, Severity};
use crate::record::{Matter, Ruling};
use crate::scope::Sides;
use crate::syntax::{Grammar, Source};
use crate::text::{Lines, shell_word};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Breach {
    pub rule: Arc<Rule>,
    pub hit: Hit,
}

impl PartialEq for Breach {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.rule, &other.rule) && self.hit == other.hit
    }
}

impl Breach {
    /// What a person's acceptance of it is recorded as.
    pub fn matter(&self, path: &RepoPath) -> Matter {
        Matter::Breach { rule: self.rule.id.clone(), path: path.clone(), code: Digest::of(&self.hit.head) }
    }
}

/// Each acceptance is for one breach, however many read the same.
pub fn unaccepted<'a>(
    path: &'a RepoPath,
    breaches: &'a [Breach],
    rulings: &'a [Ruling],
) -> impl Iterator<Item = &'a Breach> {
    let mut left: Vec<&Matter> = rulings.iter().map(|ruling| &ruling.matter).collect();
    breaches.iter().filter(move |it| {
        left.iter().position(|matter| **matter == it.matter(path)).map(|at| left.remove(at)).is_none()
    })
}

pub fn breaches(rules: &[Arc<Rule>], path: &RepoPath, sides: &Sides, hunks: &[Hunk]) -> Vec<Breach> {
    let Some(grammar) = Grammar::of(path).filter(|_| !hunks.is_empty()) else { return vec![] };
    let rules: Vec<&Arc<Rule>> =
        rules.iter().filter(|it| it.covers(path) && it.pattern().is_some_and(|it| it.serves(grammar))).collect();
    // Lines that were only taken away may have left the code on either side of them lacking.
    let round = |range: &std::ops::Range<usize>| Lines {
        first: range.start as u32 + u32::from(!range.is_empty()),
        last: range.end.max(range.start + 1) as u32,
    };
    let find = |source: &Source, lines: Vec<Lines>| {
        let Some((grammar, tree)) = rules.first().and_then(|_| tree_of(source)) else { return vec![] };
        let nodes = nodes_on(&tree, &lines);
        let hits = |rule: &&Arc<Rule>| {
            rule.pattern()
                .into_iter()
                .flat_map(|it| it.hits(grammar, &nodes))
                .map(|hit| Breach { rule: (*rule).clone(), hit })
                .collect::<Vec<_>>()
        };
        rules.iter().flat_map(hits).collect::<Vec<Breach>>()
    };
    let mut found = find(sides.after, hunks.iter().map(|hunk| round(&hunk.added)).collect());
    if !found.is_empty() {
        for old in find(sides.before, hunks.iter().map(|hunk| round(&hunk.removed)).collect()) {
            let is_it = |new: &Breach| new.rule.id == old.rule.id && new.hit.head == old.hit.head;
            let is_kept =
                |new: &Breach| hunks.iter().all(|hunk| !hunk.added.contains(&(new.hit.lines.first as usize - 1)));
            let same = found.iter().position(|new| is_it(new) && is_kept(new)).or_else(|| found.iter().position(is_it));
            same.map(|at| found.remove(at));
        }
    }
    found.sort_by_key(|it| it.hit.lines);
    found
}

pub fn breach_problems(path: &RepoPath, breaches: &[Breach], rulings: &[Ruling]) -> Vec<Problem> {
    let problem = |Breach { rule, hit }: &Breach| {
        let way_out =
            format!("If the rule is wrong here, a person runs `ambit accept {} --note \"WHY\"`.", shell_word(&rule.id));
        let hint = [rule.fix.as_str(), if rule.severity == Severity::Error { &way_out } else { "" }].join(" ");
        let problem =
            Problem::new(Code::Rule, format!("{}: {}. {}", rule.id, rule.title.trim_end_matches('.'), rule.reason))
                .at(path, hit.lines.first)
                .see(&rule.path, 1, "The rule")
                .offer(
                    Action::new(Command::Accept, format!("Accept this breach of {}", rule.id))
                        .problem(format!("{}@{path}", rule.id)),
                );
        Problem {
            severity: rule.severity,
            fix: hit.fix.clone(),
            hint: Some(hint.trim().to_owned()).filter(|it| !it.is_empty()),
            ..problem
        }
    };
    unaccepted(path, breaches, rulings).take(crate::survey::FILES_LISTED).map(problem).collect()
}

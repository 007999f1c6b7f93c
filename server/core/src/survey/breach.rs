//! Where a change breaks a rule's pattern. What was there before the change is not its doing.

use super::scope::Sides;
use crate::authored::rule::Rule;
use crate::authored::rule_pattern::{Hit, nodes_on, tree_of};
use crate::basics::diff::{self, Hunk};
use crate::basics::id::Digest;
use crate::basics::occurrence::{Occurrence, Surroundings, block_of};
use crate::basics::path::RepoPath;
use crate::basics::text::{Lines, shell_word, squeeze};
use crate::lang::syntax::{Grammar, Source};
use crate::problem::action::{Action, Command};
use crate::problem::{Code, Problem, Severity};
use crate::stored::record::{Ruling, Waiver};
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Breach {
    pub rule: Arc<Rule>,
    pub hit: Hit,
    /// Whether the pattern may match here, in code that Ambit can't parse.
    pub is_unsure: bool,
    /// What tells it from the file's other new breaches that read the same.
    occurrence: Occurrence,
}

impl PartialEq for Breach {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.rule, &other.rule) && self.hit == other.hit
    }
}

impl Breach {
    /// What a person's acceptance of it is recorded as.
    pub fn waiver(&self, path: &RepoPath) -> Waiver {
        Waiver::Breach {
            rule: self.rule.id.clone(),
            path: path.clone(),
            code: Digest::of(&self.hit.head),
            occurrence: Some(self.occurrence.clone()),
        }
    }

    /// What `ambit accept` takes for this one alone.
    pub fn name(&self, path: &RepoPath) -> String {
        format!("{}@{path}:{}", self.rule.id, self.hit.lines.first)
    }

    fn is_accepted_by(&self, path: &RepoPath, waiver: &Waiver) -> bool {
        let Waiver::Breach { rule, path: own, code, occurrence } = waiver else { return false };
        *rule == self.rule.id
            && own == path
            && *code == Digest::of(&self.hit.head)
            && occurrence.as_ref().is_none_or(|earlier| self.occurrence.is_still(earlier))
    }
}

/// Each acceptance is for one breach, however many read the same.
pub fn unaccepted<'a>(
    path: &'a RepoPath,
    breaches: &'a [Breach],
    rulings: &'a [Ruling],
) -> impl Iterator<Item = &'a Breach> {
    let mut left: Vec<&Waiver> = rulings.iter().map(|ruling| &ruling.waiver).collect();
    breaches.iter().filter(move |it| {
        left.iter().position(|waiver| it.is_accepted_by(path, waiver)).map(|at| left.remove(at)).is_none()
    })
}

pub fn breaches(rules: &[Arc<Rule>], path: &RepoPath, sides: &Sides, hunks: &[Hunk]) -> Vec<Breach> {
    let rules = rules_for(rules, path);
    if hunks.is_empty() || rules.is_empty() {
        return vec![];
    }
    let parsed = tree_of(sides.after);
    // Lines that were only taken away may have left the code on either side of them lacking.
    let round = |range: &Range<usize>| Lines {
        first: range.start as u32 + u32::from(!range.is_empty()),
        last: range.end.max(range.start + 1) as u32,
    };
    let lines: Vec<Lines> = hunks.iter().map(|hunk| round(&hunk.added)).collect();
    let nodes = parsed.as_ref().map(|(grammar, tree)| (*grammar, nodes_on(tree, &lines)));
    let mut found = vec![];
    for rule in &rules {
        let touched = rule
            .pattern()
            .zip(nodes.as_ref())
            .map(|(pattern, (grammar, nodes))| pattern.hits(*grammar, nodes))
            .unwrap_or_default();
        for head in touched.iter().map(|hit| &hit.head).collect::<BTreeSet<_>>() {
            found.extend(told_apart(rule, new_hits(rule, head, sides, hunks), sides.after));
        }
        if rule.severity == Severity::Error && !sides.is_being_typed {
            found.extend(unsure(told_apart(rule, possible_hits(rule, &touched, sides.after, hunks), sides.after)));
        }
    }
    found.sort_by_key(|it| it.hit.lines);
    found
}

/// For a source file that can't be read as text: a doubt, if a rule that blocks the close covers it.
pub fn unreadable(rules: &[Arc<Rule>], path: &RepoPath) -> Vec<Breach> {
    let rules = rules_for(rules, path);
    let Some(rule) = rules.iter().find(|rule| rule.severity == Severity::Error) else { return vec![] };
    let whole_file = Hit { lines: Lines::one(1), head: String::new(), fix: None };
    unsure(told_apart(rule, vec![whole_file], &Source::new(path, "")))
}

fn rules_for(rules: &[Arc<Rule>], path: &RepoPath) -> Vec<Arc<Rule>> {
    let Some(grammar) = Grammar::of(path) else { return vec![] };
    let applies = |rule: &&Arc<Rule>| rule.covers(path) && rule.pattern().is_some_and(|it| it.serves(grammar));
    rules.iter().filter(applies).cloned().collect()
}

/// The hits that start with `head` and that the base lacks. Each old hit stands for one of them: at best the one on
/// its own line, or else one in the same function, which a diff may have lined up with another.
fn new_hits(rule: &Rule, head: &str, sides: &Sides, hunks: &[Hunk]) -> Vec<Hit> {
    let mut old = hits_with_head(rule, head, sides.before);
    let mut new = hits_with_head(rule, head, sides.after);
    for (needs_line, needs_block) in [(true, true), (false, true), (true, false)] {
        old.retain(|(old_hit, old_block)| {
            let line = diff::line_after(hunks, old_hit.lines.first as usize - 1);
            let is_it = |(hit, block): &(Hit, String)| {
                (!needs_line || line == Some(hit.lines.first as usize - 1)) && (!needs_block || block == old_block)
            };
            new.iter().position(is_it).map(|at| new.remove(at)).is_none()
        });
    }
    new.into_iter().map(|(hit, _)| hit).collect()
}

/// Each with the block that it is in. Only the lines that could start one are searched.
fn hits_with_head(rule: &Rule, head: &str, source: &Source) -> Vec<(Hit, String)> {
    let word = head.split(' ').max_by_key(|word| word.len()).unwrap_or_default();
    let lines: Vec<&str> = source.text().lines().collect();
    let candidates = lines.iter().zip(1..).filter(|(line, _)| line.contains(word));
    let candidates: Vec<Lines> = candidates.map(|(_, number)| Lines::one(number)).collect();
    if candidates.is_empty() {
        return vec![];
    }
    let (Some(pattern), Some((grammar, tree))) = (rule.pattern(), tree_of(source)) else { return vec![] };
    let hits = pattern.hits(grammar, &nodes_on(&tree, &candidates)).into_iter().filter(|hit| hit.head == head);
    hits.map(|hit| {
        let block = block_of(&lines, hit.lines.first as usize - 1);
        (hit, block)
    })
    .collect()
}

/// The new lines that can't be parsed, and that have a word which the pattern looks for.
fn possible_hits(rule: &Rule, sure: &[Hit], source: &Source, hunks: &[Hunk]) -> Vec<Hit> {
    let unparsed = source.unparsed_lines();
    if unparsed.is_empty() {
        return vec![];
    }
    let (lines, words) = (diff::lines(source.text()), rule.telltale_words());
    let mut hits = vec![];
    for at in hunks.iter().flat_map(|hunk| hunk.added.clone()) {
        let number = at as u32 + 1;
        let is_unjudged =
            unparsed.iter().any(|it| it.contains(number)) && !sure.iter().any(|it| it.lines.contains(number));
        if is_unjudged && words.iter().any(|word| lines[at].contains(word)) {
            hits.push(Hit { lines: Lines::one(number), head: squeeze(lines[at]), fix: None });
        }
    }
    hits
}

fn told_apart(rule: &Arc<Rule>, hits: Vec<Hit>, source: &Source) -> Vec<Breach> {
    if hits.is_empty() {
        return vec![];
    }
    let lines: Vec<&str> = source.text().lines().collect();
    let alike: Vec<Surroundings> =
        hits.iter().map(|hit| Surroundings::of(&lines, hit.lines.first as usize - 1)).collect();
    let breach =
        |(at, hit)| Breach { rule: rule.clone(), hit, is_unsure: false, occurrence: Occurrence::among(&alike, at) };
    hits.into_iter().enumerate().map(breach).collect()
}

fn unsure(breaches: Vec<Breach>) -> Vec<Breach> {
    breaches.into_iter().map(|breach| Breach { is_unsure: true, ..breach }).collect()
}

pub fn breach_problems(path: &RepoPath, breaches: &[Breach], rulings: &[Ruling]) -> Vec<Problem> {
    let problem = |breach: &Breach| {
        let Breach { rule, hit, .. } = breach;
        let accept = format!("a person runs `ambit accept {} --note \"WHY\"`.", shell_word(breach.name(path)));
        let (message, hint) = if breach.is_unsure {
            (
                format!("{}: Ambit can't parse this code, so it can't tell whether it keeps the rules.", rule.id),
                format!("Fix any syntax error. If there is none, or the file is too large, {accept}"),
            )
        } else {
            let way_out = format!("If the rule is wrong here, {accept}");
            (
                format!("{}: {}. {}", rule.id, rule.title.trim_end_matches('.'), rule.reason),
                [rule.fix.as_str(), if rule.severity == Severity::Error { &way_out } else { "" }].join(" "),
            )
        };
        let problem = Problem::new(Code::Rule, message).at(path, hit.lines.first).see(&rule.path, 1, "The rule").offer(
            Action::new(Command::Accept, format!("Accept this violation of {}", rule.id)).problem(breach.name(path)),
        );
        Problem {
            severity: rule.severity,
            fix: hit.fix.clone(),
            hint: Some(hint.trim().to_owned()).filter(|it| !it.is_empty()),
            ..problem
        }
    };
    unaccepted(path, breaches, rulings).take(super::FILES_LISTED).map(problem).collect()
}

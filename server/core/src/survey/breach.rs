//! Where a change breaks a rule's pattern. What was there before the change is not its doing.

use super::FILES_LISTED;
use super::moved_breaches::Origin;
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
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Breach {
    pub rule: Arc<Rule>,
    pub hit: Hit,
    /// Whether the pattern only may match here, in code that Ambit can't parse.
    pub is_unsure: bool,
    /// This tells the breach from the file's other new ones that read the same.
    occurrence: Occurrence,
    pub(super) origin: Origin,
}

/// A breach that only names its rule.
#[derive(Serialize, Deserialize)]
pub(super) struct KeptBreach {
    rule: RepoPath,
    hit: Hit,
    is_unsure: bool,
    /// This is JSON, since a form with no field names can't hold it as records spell it.
    occurrence: String,
    origin: Origin,
}

impl KeptBreach {
    pub fn of(breach: &Breach) -> Self {
        let Breach { rule, hit, is_unsure, occurrence, origin } = breach.clone();
        let occurrence = serde_json::to_string(&occurrence).expect("an occurrence has text keys");
        Self { rule: rule.path.clone(), hit, is_unsure, occurrence, origin }
    }

    pub fn restore(self, rules: &[Arc<Rule>]) -> Option<Breach> {
        let Self { rule, hit, is_unsure, occurrence, origin } = self;
        let rule = rules.iter().find(|in_force| in_force.path == rule)?.clone();
        Some(Breach { rule, hit, is_unsure, occurrence: serde_json::from_str(&occurrence).ok()?, origin })
    }
}

impl PartialEq for Breach {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.rule, &other.rule) && self.hit == other.hit
    }
}

impl Breach {
    /// What is recorded when a person accepts this breach.
    pub fn waiver(&self, path: &RepoPath) -> Waiver {
        Waiver::Breach {
            rule: self.rule.id.clone(),
            path: path.clone(),
            code: Digest::of(&self.hit.head),
            occurrence: Some(self.occurrence.clone()),
        }
    }

    /// The name by which `ambit accept` takes this breach alone.
    pub fn name(&self, path: &RepoPath) -> String {
        format!("{}@{path}:{}", self.rule.id, self.hit.lines.first)
    }

    fn is_accepted_by(&self, path: &RepoPath, waiver: &Waiver) -> bool {
        let Waiver::Breach { rule, path: waived_path, code, occurrence } = waiver else { return false };
        *rule == self.rule.id
            && waived_path == path
            && *code == Digest::of(&self.hit.head)
            && occurrence.as_ref().is_none_or(|earlier| self.occurrence.is_still(earlier))
    }

    fn problem(&self, path: &RepoPath) -> Problem {
        let rule = &self.rule;
        let accept = Action::new(Command::Accept, format!("Accept this violation of {}: let it stay", rule.id));
        let problem = Problem::new(Code::Rule, self.message())
            .at(path, self.hit.lines.first)
            .see(&rule.path, 1, "The rule")
            .offer(accept.problem(self.name(path)));
        Problem { severity: rule.severity, fix: self.hit.fix.clone(), hint: self.hint(path), ..problem }
    }

    fn message(&self) -> String {
        let rule = &self.rule;
        if self.is_unsure {
            format!("{}: Ambit can't parse this code, so it can't tell whether it keeps the rules.", rule.id)
        } else {
            format!("{}: {}. {}", rule.id, rule.title.trim_end_matches('.'), rule.reason)
        }
    }

    fn hint(&self, path: &RepoPath) -> Option<String> {
        let accept = format!("a person runs `ambit accept {} --note \"WHY\"`.", shell_word(self.name(path)));
        if self.is_unsure {
            return Some(format!("Fix any syntax error. If there is none, or the file is too large, {accept}"));
        }
        let mut hint = self.rule.fix.clone();
        if self.rule.severity == Severity::Error {
            hint += &format!(" If the rule is wrong here, {accept}");
        }
        let hint = hint.trim();
        if hint.is_empty() { None } else { Some(hint.to_owned()) }
    }
}

pub fn breaches(rules: &[Arc<Rule>], path: &RepoPath, sides: &Sides, hunks: &[Hunk]) -> Vec<Breach> {
    let rules = rules_for(rules, path);
    if hunks.is_empty() || rules.is_empty() {
        return vec![];
    }
    let tree = tree_of(sides.after);
    let lines: Vec<Lines> = hunks.iter().map(touched_lines).collect();
    let nodes = tree.as_ref().map(|tree| nodes_on(tree, &lines)).unwrap_or_default();
    let mut breaches = vec![];
    for rule in rules {
        let touched = rule.pattern().map(|pattern| pattern.hits(&nodes)).unwrap_or_default();
        let heads: BTreeSet<&String> = touched.iter().map(|hit| &hit.head).collect();
        for head in heads {
            breaches.extend(told_apart(rule, new_hits(rule, head, sides, hunks), sides.after));
        }
        if rule.severity == Severity::Error && !sides.is_being_typed {
            let possible = possible_hits(rule, &touched, sides.after, hunks);
            breaches.extend(unsure(told_apart(rule, possible, sides.after)));
        }
    }
    breaches.sort_by_key(|breach| breach.hit.lines);
    breaches
}

/// Where the breaches were that a change took out of a file. They are those that undoing it would bring in.
pub(super) fn removed_breaches(rules: &[Arc<Rule>], path: &RepoPath, sides: &Sides, hunks: &[Hunk]) -> Vec<Origin> {
    if hunks.iter().all(|hunk| hunk.removed.is_empty()) {
        return vec![];
    }
    let undone = Sides { before: sides.after, after: sides.before, is_being_typed: false };
    let hunks: Vec<Hunk> =
        hunks.iter().map(|hunk| Hunk { removed: hunk.added.clone(), added: hunk.removed.clone() }).collect();
    breaches(rules, path, &undone, &hunks).into_iter().map(|breach| breach.origin).collect()
}

/// A source file that can't be read as text is in doubt, if a rule that blocks the close covers it.
pub fn unreadable(rules: &[Arc<Rule>], path: &RepoPath) -> Vec<Breach> {
    let rules = rules_for(rules, path);
    let Some(rule) = rules.iter().find(|rule| rule.severity == Severity::Error) else { return vec![] };
    let whole_file = Hit { lines: Lines::one(1), head: String::new(), fix: None };
    unsure(told_apart(rule, vec![whole_file], &Source::new(path, "")))
}

/// Each acceptance is for one breach, however many read the same.
pub fn unaccepted<'a>(
    path: &'a RepoPath,
    breaches: &'a [Breach],
    rulings: &'a [Ruling],
) -> impl Iterator<Item = &'a Breach> {
    let mut unused: Vec<&Waiver> = rulings.iter().map(|ruling| &ruling.waiver).collect();
    breaches
        .iter()
        .filter(move |breach| take_first(&mut unused, |waiver| breach.is_accepted_by(path, waiver)).is_none())
}

pub fn breach_problems(path: &RepoPath, breaches: &[Breach], rulings: &[Ruling]) -> Vec<Problem> {
    unaccepted(path, breaches, rulings).take(FILES_LISTED).map(|breach| breach.problem(path)).collect()
}

fn rules_for<'a>(rules: &'a [Arc<Rule>], path: &RepoPath) -> Vec<&'a Arc<Rule>> {
    let Some(grammar) = Grammar::of(path) else { return vec![] };
    let applies =
        |rule: &&Arc<Rule>| rule.covers(path) && rule.pattern().is_some_and(|pattern| pattern.serves(grammar));
    rules.iter().filter(applies).collect()
}

/// Lines that were only taken away may have left the code on either side of them lacking.
fn touched_lines(hunk: &Hunk) -> Lines {
    let start = hunk.added.start as u32;
    if hunk.added.is_empty() {
        Lines { first: start, last: start + 1 }
    } else {
        Lines { first: start + 1, last: hunk.added.end as u32 }
    }
}

struct PlacedHit {
    hit: Hit,
    /// The function or other block that the hit is in.
    block: String,
}

/// What shows that a hit after the change is one that was there before it.
#[derive(Clone, Copy)]
enum Likeness {
    LineAndBlock,
    /// A diff may have lined the hit's line up with another.
    Block,
    Line,
}

/// The hits that start with `head` and that the base lacks. Each old hit stands for the new one that is most like it.
fn new_hits(rule: &Rule, head: &str, sides: &Sides, hunks: &[Hunk]) -> Vec<Hit> {
    let mut old_hits = hits_with_head(rule, head, sides.before);
    let mut new_hits = hits_with_head(rule, head, sides.after);
    for likeness in [Likeness::LineAndBlock, Likeness::Block, Likeness::Line] {
        old_hits.retain(|old| take_counterpart(old, &mut new_hits, likeness, hunks).is_none());
    }
    new_hits.into_iter().map(|new| new.hit).collect()
}

fn take_counterpart(
    old: &PlacedHit,
    new_hits: &mut Vec<PlacedHit>,
    likeness: Likeness,
    hunks: &[Hunk],
) -> Option<PlacedHit> {
    let line_now = diff::line_after(hunks, line_index(&old.hit));
    let is_on_that_line = |new: &PlacedHit| line_now == Some(line_index(&new.hit));
    take_first(new_hits, |new| match likeness {
        Likeness::LineAndBlock => is_on_that_line(new) && new.block == old.block,
        Likeness::Block => new.block == old.block,
        Likeness::Line => is_on_that_line(new),
    })
}

/// Only the lines that have the longest word of `head` are searched.
fn hits_with_head(rule: &Rule, head: &str, source: &Source) -> Vec<PlacedHit> {
    let word = head.split(' ').max_by_key(|word| word.len()).unwrap_or_default();
    if !source.text().contains(word) {
        return vec![];
    }
    let lines: Vec<&str> = source.text().lines().collect();
    let with_word = lines.iter().zip(1..).filter(|(line, _)| line.contains(word));
    let candidates: Vec<Lines> = with_word.map(|(_, number)| Lines::one(number)).collect();
    let Some(pattern) = rule.pattern() else { return vec![] };
    let Some(tree) = tree_of(source) else { return vec![] };
    let hits = pattern.hits(&nodes_on(&tree, &candidates)).into_iter().filter(|hit| hit.head == head);
    hits.map(|hit| PlacedHit { block: block_of(&lines, line_index(&hit)), hit }).collect()
}

/// The new lines that can't be parsed, and that have a word which the pattern looks for.
fn possible_hits(rule: &Rule, sure_hits: &[Hit], source: &Source, hunks: &[Hunk]) -> Vec<Hit> {
    let unparsed = source.unparsed_lines();
    if unparsed.is_empty() {
        return vec![];
    }
    let lines = diff::lines(source.text());
    let words = rule.telltale_words();
    let mut hits = vec![];
    for at in hunks.iter().flat_map(|hunk| hunk.added.clone()) {
        let number = at as u32 + 1;
        let is_unjudged = unparsed.iter().any(|lines| lines.contains(number))
            && !sure_hits.iter().any(|hit| hit.lines.contains(number));
        if is_unjudged && words.iter().any(|word| lines[at].contains(word)) {
            hits.push(Hit { lines: Lines::one(number), head: squeeze(lines[at]), fix: None });
        }
    }
    hits
}

/// Makes a breach of each hit, with what tells it from the others.
fn told_apart(rule: &Arc<Rule>, hits: Vec<Hit>, source: &Source) -> Vec<Breach> {
    if hits.is_empty() {
        return vec![];
    }
    let lines: Vec<&str> = source.text().lines().collect();
    let alike: Vec<Surroundings> = hits.iter().map(|hit| Surroundings::of(&lines, line_index(hit))).collect();
    let mut breaches = vec![];
    for (at, hit) in hits.into_iter().enumerate() {
        let origin = Origin::of(rule, &hit, source);
        breaches.push(Breach {
            rule: rule.clone(),
            hit,
            is_unsure: false,
            origin,
            occurrence: Occurrence::among(&alike, at),
        });
    }
    breaches
}

fn unsure(breaches: Vec<Breach>) -> Vec<Breach> {
    breaches.into_iter().map(|breach| Breach { is_unsure: true, ..breach }).collect()
}

/// The hit's first line, counted from 0.
fn line_index(hit: &Hit) -> usize {
    hit.lines.first as usize - 1
}

fn take_first<T>(items: &mut Vec<T>, is_wanted: impl Fn(&T) -> bool) -> Option<T> {
    let at = items.iter().position(is_wanted)?;
    Some(items.remove(at))
}

//! The project's rules and prompts. Those in force are the approved ones, whatever the files now say.

use crate::authored::rule::{Rule, id_of};
use crate::basics::id::Digest;
use crate::basics::path::{KB_DIR, PROMPTS_DIR, RepoPath};
use crate::basics::text::shell_word;
use crate::lang::syntax::Grammar;
use crate::problem::action::ApprovalTarget;
use crate::problem::action::{Action, Command};
use crate::problem::{Code, Problem};
use crate::stored::ledger::live;
use crate::stored::record::{Body, RuleTexts, StoredRecord};
use std::sync::{Arc, OnceLock};

#[derive(Debug, Default)]
pub struct Kb {
    pub written: RuleTexts,
    pub approved: RuleTexts,
    /// The approvals that the next one supersedes.
    pub live: Vec<Digest>,
    /// In force. One that was never approved lends only its pattern, which can only ask for more.
    pub rules: Vec<Arc<Rule>>,
    /// As the files have them.
    pub drafts: Vec<Arc<Rule>>,
    faults: OnceLock<Vec<Problem>>,
}

pub fn is_guidance(path: &RepoPath) -> bool {
    id_of(path).is_some()
        || (path.is_within(PROMPTS_DIR) && path.extension() == Some("md") && !path.name().starts_with('.'))
}

/// Without what an editor adds or takes away when it saves.
pub fn normalise(text: &str) -> String {
    text.trim().lines().map(|line| format!("{}\n", line.trim_end())).collect()
}

pub fn path_of(id: &str) -> RepoPath {
    RepoPath::known(KB_DIR).join(&format!("{id}.md"))
}

/// The id and the text of each rule that comes with Ambit.
pub type Starters = &'static [(&'static str, &'static str)];

/// The starter rules for a project that has files of these grammars.
pub fn starters(all: Starters, grammars: &[Grammar]) -> Vec<(RepoPath, &'static str)> {
    let fits = |(path, text): &(RepoPath, &str)| {
        Rule::parse(path, text).pattern().is_some_and(|it| grammars.iter().any(|own| it.serves(*own)))
    };
    all.iter().map(|(id, text)| (path_of(id), *text)).filter(fits).collect()
}

impl Kb {
    /// `known` is an earlier one, whose compiled patterns are kept.
    pub fn new(written: RuleTexts, approvals: Vec<&StoredRecord>, known: &Arc<Self>) -> Arc<Self> {
        let (approvals, mut approved) = (live(approvals), RuleTexts::new());
        for (path, text) in approvals
            .iter()
            .flat_map(|it| if let Body::KbApproval { files, .. } = it.body() { Some(files) } else { None })
            .flatten()
        {
            // After a merge, the approval that matches the file holds.
            if !approved.contains_key(path) || written.get(path) == Some(text) {
                approved.insert(path.clone(), text.clone());
            }
        }
        let is_retired = |path: &RepoPath| {
            approvals.iter().any(|it| matches!(it.body(), Body::KbApproval { retired, .. } if retired.contains(path)))
        };
        approved.retain(|path, _| written.contains_key(path) || !is_retired(path));
        let live: Vec<Digest> = approvals.iter().map(|stored| stored.id.clone()).collect();
        if (&written, &approved, &live) == (&known.written, &known.approved, &known.live) {
            return known.clone();
        }
        let parse = |(path, text): (&RepoPath, &String)| {
            let kept = known.drafts.iter().find(|it| it.path == *path && known.written.get(path) == Some(text));
            id_of(path).map(|_| kept.cloned().unwrap_or_else(|| Arc::new(Rule::parse(path, text))))
        };
        let drafts: Vec<Arc<Rule>> = written.iter().filter_map(parse).collect();
        let is_as_approved =
            |rule: &&Arc<Rule>| approved.get(&rule.path).is_none_or(|text| *text == written[&rule.path]);
        let held = approved.iter().filter(|(path, text)| written.get(*path) != Some(text)).filter_map(parse);
        let rules = drafts.iter().filter(is_as_approved).cloned().chain(held).collect();
        Arc::new(Self { written, approved, live, rules, drafts, faults: OnceLock::new() })
    }

    pub fn approved_rules(&self) -> impl Iterator<Item = &Arc<Rule>> {
        self.rules.iter().filter(|rule| self.approved.contains_key(&rule.path))
    }

    /// A rule that is as it was approved was tested then.
    pub fn faults(&self) -> &[Problem] {
        let untested = self.drafts.iter().filter(|rule| self.approved.get(&rule.path) != self.written.get(&rule.path));
        self.faults.get_or_init(|| untested.flat_map(|rule| rule.problems()).collect())
    }

    /// The files that are written and were never approved.
    pub fn new_files(&self) -> impl Iterator<Item = &RepoPath> {
        self.written.keys().filter(|path| !self.approved.contains_key(*path))
    }

    pub fn edit_problems(&self) -> Vec<Problem> {
        let problem = |path: &RepoPath| {
            let what = if self.written.contains_key(path) { "was edited" } else { "is missing" };
            Problem::new(Code::ContractChanged, format!("This file {what}, so its approved text stays in force."))
                .at(path, 1)
                .hint(format!("Have a person run `ambit approve kb`, or `ambit revert {}`.", shell_word(path)))
                .offer(approval())
                .offer(Action::new(Command::Revert, "Restore the approved text").path(path))
        };
        self.approved
            .iter()
            .filter(|(path, text)| self.written.get(*path) != Some(text))
            .map(|(path, _)| problem(path))
            .collect()
    }

    /// Before any work has begun, the first approval of a task takes them in.
    pub fn problems(&self, has_begun: bool) -> Vec<Problem> {
        let new = self.new_files().filter(|_| has_begun).map(|path| {
            Problem::new(
                Code::Unapproved,
                "Until a person approves this, its text is not given to agents, and it suppresses no finding.",
            )
            .at(path, 1)
            .hint("Run `ambit approve kb`.")
            .offer(approval())
        });
        self.faults().iter().cloned().chain(self.edit_problems()).chain(new).collect()
    }
}

fn approval() -> Action {
    Action::new(Command::Approve, "Approve the rules and prompts as they now stand").approving(ApprovalTarget::Kb)
}

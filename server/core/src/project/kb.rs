//! The project's rules and prompts. Those in force are the approved ones, whatever the files now say.

use crate::authored::rule::{Rule, id_of};
use crate::basics::id::Digest;
use crate::basics::path::{KB_DIR, PROMPTS_DIR, RepoPath};
use crate::basics::text::shell_word;
use crate::lang::syntax::Grammar;
use crate::problem::action::{Action, ApprovalTarget, Command};
use crate::problem::{Code, Problem};
use crate::stored::journal::Journal;
use crate::stored::ledger::Ledger;
use crate::stored::ledger::{ids_of, live};
use crate::stored::record::{Body, RuleTexts, StoredRecord};
use std::sync::{Arc, OnceLock};

/// The knowledge base: the rules and the prompts, both as they are written and as they were approved.
#[derive(Debug, Default)]
pub struct Kb {
    pub written: RuleTexts,
    pub approved: RuleTexts,
    /// The approvals that the next one supersedes.
    pub live: Vec<Digest>,
    /// The rules in force. One that was never approved lends only its pattern, which can only ask for more.
    pub rules: Vec<Arc<Rule>>,
    /// The rules as their files now have them.
    pub drafts: Vec<Arc<Rule>>,
    faults: OnceLock<Vec<Problem>>,
}

/// The id and the text of each rule that comes with Ambit.
pub type Starters = &'static [(&'static str, &'static str)];

/// Whether the file is a rule or a prompt.
pub fn is_guidance(path: &RepoPath) -> bool {
    if id_of(path).is_some() {
        return true;
    }
    path.is_within(PROMPTS_DIR) && path.extension() == Some("md") && !path.name().starts_with('.')
}

/// Evens out the white space that an editor adds or takes away when it saves.
pub fn normalise(text: &str) -> String {
    text.trim().lines().map(|line| format!("{}\n", line.trim_end())).collect()
}

/// The file of the rule with this id.
pub fn path_of(id: &str) -> RepoPath {
    RepoPath::known(KB_DIR).join(&format!("{id}.md"))
}

/// The file and the text of each starter rule that suits a project with files of these grammars.
pub fn starters(all: Starters, grammars: &[Grammar]) -> Vec<(RepoPath, &'static str)> {
    let mut suitable = vec![];
    for &(id, text) in all {
        let path = path_of(id);
        let rule = Rule::parse(&path, text);
        if rule.pattern().is_some_and(|pattern| grammars.iter().any(|grammar| pattern.serves(*grammar))) {
            suitable.push((path, text));
        }
    }
    suitable
}

/// The approvals of rules that count. A task in focus keeps those that it began with, even if their files are gone.
pub fn approvals<'a>(ledger: &'a Ledger, journal: &'a Journal) -> Vec<&'a StoredRecord> {
    let mut approvals: Vec<&StoredRecord> = ledger.kb.iter().collect();
    if journal.focus.is_some() {
        approvals.extend(&journal.kb_approvals);
    }
    approvals.retain(|record| record.body().is_approval());
    approvals
}

impl Kb {
    /// It covers the rules in force.
    pub fn digest(&self) -> Digest {
        Digest::of(&(&self.written, &self.approved))
    }

    /// Compiling a pattern is slow, so whatever has not changed is taken over from the `earlier` knowledge base.
    pub fn new(written: RuleTexts, approvals: Vec<&StoredRecord>, earlier: &Arc<Self>) -> Arc<Self> {
        let approvals = live(approvals);
        let approved = approved_texts(&approvals, &written);
        let live = ids_of(approvals);
        if written == earlier.written && approved == earlier.approved && live == earlier.live {
            return earlier.clone();
        }
        let mut drafts = vec![];
        let mut rules = vec![];
        for (path, text) in &written {
            let Some(rule) = earlier.reuse_or_parse(path, text) else { continue };
            if approved.get(path).is_none_or(|approved_text| approved_text == text) {
                rules.push(rule.clone());
            }
            drafts.push(rule);
        }
        // The approved text of a rule stays in force when its file is edited or deleted.
        for (path, text) in &approved {
            if written.get(path) != Some(text)
                && let Some(rule) = earlier.reuse_or_parse(path, text)
            {
                rules.push(rule);
            }
        }
        Arc::new(Self { written, approved, live, rules, drafts, faults: OnceLock::new() })
    }

    pub fn approved_rules(&self) -> impl Iterator<Item = &Arc<Rule>> {
        self.rules.iter().filter(|rule| self.approved.contains_key(&rule.path))
    }

    /// The files that are written and were never approved.
    pub fn new_files(&self) -> impl Iterator<Item = &RepoPath> {
        self.written.keys().filter(|path| !self.approved.contains_key(*path))
    }

    /// What is wrong with the rules that are new or edited. The others were tested when they were approved.
    pub fn faults(&self) -> &[Problem] {
        let untested = self.drafts.iter().filter(|rule| self.approved.get(&rule.path) != self.written.get(&rule.path));
        self.faults.get_or_init(|| untested.flat_map(|rule| rule.problems()).collect())
    }

    /// A problem for each approved file that was edited or deleted.
    pub fn edit_problems(&self) -> Vec<Problem> {
        let mut problems = vec![];
        for (path, approved_text) in &self.approved {
            let what = match self.written.get(path) {
                Some(text) if text == approved_text => continue,
                Some(_) => "was edited",
                None => "is missing",
            };
            let message = format!("This file {what}, so its approved text stays in force.");
            let problem = Problem::new(Code::ContractChanged, message)
                .at(path, 1)
                .hint(format!("Have a person run `ambit approve kb`, or `ambit revert {}`.", shell_word(path)))
                .offer(approve_action())
                .offer(Action::new(Command::Revert, "Restore the approved text").path(path));
            problems.push(problem);
        }
        problems
    }

    /// A problem for each file that was never approved.
    pub fn new_file_problems(&self) -> Vec<Problem> {
        let message = "Until a person approves this, its text is not given to agents, and it suppresses no finding.";
        let problem = |path| {
            Problem::new(Code::Unapproved, message).at(path, 1).hint("Run `ambit approve kb`.").offer(approve_action())
        };
        self.new_files().map(problem).collect()
    }

    /// The rule that `text` states, or `None` if the file is a prompt.
    fn reuse_or_parse(&self, path: &RepoPath, text: &String) -> Option<Arc<Rule>> {
        id_of(path)?;
        if self.written.get(path) == Some(text)
            && let Some(rule) = self.drafts.iter().find(|rule| rule.path == *path)
        {
            return Some(rule.clone());
        }
        Some(Arc::new(Rule::parse(path, text)))
    }
}

/// The texts that the live approvals hold between them. Only a merge leaves more than one approval.
fn approved_texts(approvals: &[&StoredRecord], written: &RuleTexts) -> RuleTexts {
    let mut approved = RuleTexts::new();
    let mut all_retired = vec![];
    for stored in approvals {
        let Body::KbApproval { files, retired, .. } = stored.body() else { continue };
        all_retired.extend(retired);
        for (path, text) in files {
            // Where two approvals disagree, the one that matches the file holds.
            if !approved.contains_key(path) || written.get(path) == Some(text) {
                approved.insert(path.clone(), text.clone());
            }
        }
    }
    for path in all_retired {
        if !written.contains_key(path) {
            approved.remove(path);
        }
    }
    approved
}

fn approve_action() -> Action {
    Action::new(Command::Approve, "Approve the rules and prompts as they now stand").approving(ApprovalTarget::Kb)
}

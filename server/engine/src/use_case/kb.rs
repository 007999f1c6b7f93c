//! The project's rules and prompts: starting them, testing them, and learning more.

use super::{Outcome, Session};
use crate::error::Result;
use crate::git::Repo;
use crate::runner;
use crate::store::Store;
use crate::store::Writes;
use ambit_core::authored::agent::AgentRole;
use ambit_core::basics::path::{KB_DIR, PROMPTS_DIR, RepoPath};
use ambit_core::basics::text::count;
use ambit_core::decide;
use ambit_core::problem::Refusal;
use ambit_core::project::kb;
use ambit_core::review::learn::{Proposal, proposals};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProposalAnswer {
    Accept,
    /// Write the rule's file, to be changed and then approved.
    Edit,
    Reject,
}

pub fn add_starters(session: &Session, starters: kb::Starters) -> Result<Outcome> {
    let rules = session.write_new(kb::starters(starters, &runner::grammars(session.repo())?))?;
    let rules = count(rules.len(), "starter rule", "starter rules");
    Ok(Outcome::said(format!("Added {rules} to {KB_DIR}. `ambit approve kb` approves the rules as they are now.")))
}

pub fn write_prompts(session: &Session) -> Result<Outcome> {
    let prompts = count(
        session.write_new(AgentRole::CHOICES.iter().map(|(_, it)| (it.prompt_file(), it.prompt())))?.len(),
        "prompt",
        "prompts",
    );
    Ok(Outcome::said(format!("Wrote {prompts} to {PROMPTS_DIR}. Edit them, then run `ambit approve kb`.")))
}

pub fn test_rules(store: &Store) -> Result<Outcome> {
    let kb = store.load()?.kb;
    let examples = count(kb.drafts.iter().map(|rule| rule.example_count()).sum(), "example", "examples");
    let problems: Vec<_> = kb.drafts.iter().flat_map(|rule| rule.problems()).collect();
    let verdict = if problems.is_empty() { "all pass".into() } else { count(problems.len(), "problem", "problems") };
    Ok(Outcome {
        problems,
        ..Outcome::said(format!("{} with {examples}: {verdict}.", count(kb.drafts.len(), "rule", "rules")))
    })
}

/// A file that can't be read as a rule may have that name.
pub(super) fn write_rule(repo: &Repo, path: &RepoPath, text: &str, writes: &mut Writes) -> Result<()> {
    if writes.new_text(repo, path, text) {
        return Ok(());
    }
    Err(Refusal::request(format!("{path} is there already."), "Move it away, or give the rule another name.").into())
}

pub fn rule_proposals(store: &Store) -> Result<Vec<Proposal>> {
    Ok(proposals(&store.load()?))
}

pub fn answer_proposal(session: &Session, typed: &str, answer: ProposalAnswer, note: Option<&str>) -> Result<Outcome> {
    let mut file = None;
    let outcome = session.transact_writing(|project, context, writes| {
        let proposal = decide::find_proposal(project, typed)?;
        if answer == ProposalAnswer::Reject {
            return Ok(decide::decline(context, &proposal, note)?);
        }
        let (mut decision, (path, text)) = decide::adopt(project, context, &proposal)?;
        write_rule(session.repo(), &path, &text, writes)?;
        if answer == ProposalAnswer::Edit {
            decision =
                decide::Decision { events: vec![], message: format!("Edit {path}, then run `ambit approve kb`.") };
            file = Some(path);
        }
        Ok(decision)
    })?;
    Ok(Outcome { file, ..outcome })
}

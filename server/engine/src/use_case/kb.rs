//! The project's rules and prompts: starting them, testing them, and learning more.

use super::session::write_new;
use super::{Outcome, Session};
use crate::error::Result;
use crate::git::Repo;
use crate::runner;
use crate::store::{Store, Writes};
use ambit_core::authored::agent::AgentRole;
use ambit_core::basics::path::{KB_DIR, PROMPTS_DIR, RepoPath};
use ambit_core::basics::text::count;
use ambit_core::decide::{self, Decision};
use ambit_core::problem::{Problem, Refusal};
use ambit_core::project::kb::{self, Starters};
use ambit_core::review::learn::{Proposal, proposals};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProposalAnswer {
    Accept,
    /// Write the rule's file, to be changed and then approved.
    Edit,
    Reject,
}

pub fn add_starters(session: &Session, starters: Starters) -> Result<Outcome> {
    let written = write_new(&session.store, kb::starters(starters, &runner::grammars(session.repo())?))?;
    let rules = count(written.len(), "starter rule", "starter rules");
    Ok(Outcome::said(format!("Added {rules} to {KB_DIR}. `ambit approve kb` approves the rules as they are now.")))
}

pub fn write_prompts(session: &Session) -> Result<Outcome> {
    let files = AgentRole::CHOICES.iter().map(|(_, role)| (role.prompt_file(), role.prompt()));
    let written = write_new(&session.store, files)?;
    let prompts = count(written.len(), "prompt", "prompts");
    Ok(Outcome::said(format!("Wrote {prompts} to {PROMPTS_DIR}. Edit them, then run `ambit approve kb`.")))
}

pub fn test_rules(store: &Store) -> Result<Outcome> {
    let kb = store.load()?.kb;
    let rules = count(kb.drafts.len(), "rule", "rules");
    let examples = count(kb.drafts.iter().map(|rule| rule.example_count()).sum(), "example", "examples");
    let problems: Vec<Problem> = kb.drafts.iter().flat_map(|rule| rule.problems()).collect();
    let verdict = if problems.is_empty() { "all pass".into() } else { count(problems.len(), "problem", "problems") };
    Ok(Outcome::said(format!("{rules} with {examples}: {verdict}.")).with_problems(problems))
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
        let (adoption, (path, text)) = decide::adopt(project, context, &proposal)?;
        write_rule(session.repo(), &path, &text, writes)?;
        if answer == ProposalAnswer::Accept {
            return Ok(adoption);
        }
        let message = format!("Edit {path}, then run `ambit approve kb`.");
        file = Some(path);
        Ok(Decision::said(message))
    })?;
    Ok(Outcome { file, ..outcome })
}

/// It overwrites nothing: a file that can't be read as a rule may have the new rule's name.
pub(super) fn write_rule(repo: &Repo, path: &RepoPath, text: &str, writes: &mut Writes) -> Result<()> {
    if writes.new_text(repo, path, text) {
        return Ok(());
    }
    Err(Refusal::request(format!("{path} is there already."), "Move it away, or give the rule another name.").into())
}

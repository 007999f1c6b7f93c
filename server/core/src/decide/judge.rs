//! A model's verdict on a scope request. It can grant only what was asked for, inside the config's bounds.

use super::{Decision, RequestContext};
use crate::authored::agent::Agent;
use crate::authored::scope_pattern::{Patterns, glob_folder};
use crate::basics::path::RepoPath;
use crate::basics::text::{excerpt, list, squeeze};
use crate::project::panel::Member;
use crate::project::{Focus, Project};
use crate::review::answer::{self, JudgeVerdict};
use crate::stored::actor::Actor;
use crate::stored::actor::AgentMark;
use crate::stored::journal::{Event, ScopeRequest};
use crate::stored::record::Body;

const MOST_FILES: usize = 3;

/// The open requests that a judge may decide: each for one file inside its bounds, while it has room.
pub fn requests_for_judge<'a>(
    focus: Focus<'a>,
    judge: &Agent,
    is_folder: impl Fn(&RepoPath) -> bool,
) -> Vec<&'a ScopeRequest> {
    let granted = focus.work.approvals.iter().filter(|it| matches!(it.record.by.agent, Some(AgentMark::Judge(_))));
    let used: usize =
        granted.map(|it| if let Body::Approval { amendments, .. } = it.body() { amendments.len() } else { 0 }).sum();
    let bounds = Patterns::new(&judge.within);
    let is_inside = |it: &&ScopeRequest| {
        let path = RepoPath::known(it.pattern.split('#').next().unwrap_or_default());
        // A name with no extension may be a folder that is yet to be made.
        glob_folder(&it.pattern).is_none() && path.extension().is_some() && !is_folder(&path) && bounds.matches(&path)
    };
    focus.open_requests().filter(is_inside).take(judge.most_files.unwrap_or(MOST_FILES).saturating_sub(used)).collect()
}

/// The paths that a verdict grants.
pub fn granted(verdict: &JudgeVerdict, asked: &[String]) -> Result<Vec<String>, String> {
    if let Some(other) = verdict.paths.iter().find(|path| !asked.contains(path)) {
        return Err(format!("`{other}` was not asked for"));
    }
    Ok(match verdict.decision {
        answer::Decision::Accept => asked.to_vec(),
        answer::Decision::Narrow => verdict.paths.clone(),
        answer::Decision::Reject => vec![],
    })
}

/// `asked` are the requests that are still open and inside the bounds. Its reason goes to the agent, and into no contract.
pub fn apply_verdict(
    project: &Project,
    context: &RequestContext,
    focus: Focus,
    (name, _): Member,
    asked: &[String],
    (grants, reason): (&[String], &str),
) -> Decision {
    let context = RequestContext {
        by: Actor { agent: Some(AgentMark::Judge(name.clone())), ..context.by.clone() },
        ..context.clone()
    };
    let (allowed, rejected): (Vec<&String>, Vec<&String>) = asked.iter().partition(|path| grants.contains(path));
    let (mut contract, note) = (focus.contract.clone(), squeeze(&excerpt(reason)));
    contract.files.extend(allowed.iter().map(|path| (*path).clone()));
    let approval =
        (!allowed.is_empty()).then(|| Event::Recorded(super::approve::reseal(project, &context, focus.id, contract)));
    let rejections = rejected.iter().map(|path| Event::RequestRejected {
        pattern: (*path).clone(),
        note: note.clone(),
        by: context.by.clone(),
    });
    let said = [("allowed", &allowed), ("rejected", &rejected)].into_iter().filter(|(_, paths)| !paths.is_empty());
    let said: Vec<String> = said.map(|(verb, paths)| format!("{verb} {}", list(paths))).collect();
    Decision {
        events: approval.into_iter().chain(rejections).collect(),
        message: format!("The judge {}: {note}", said.join(", and ")),
    }
}

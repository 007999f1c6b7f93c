//! Rounds of review, a person's rulings on findings, and the rules that come of them.

use super::{Decision, RequestContext, given};
use crate::authored::rule::{Rule, id_of};
use crate::basics::path::RepoPath;
use crate::basics::text::{did_you_mean, list};
use crate::problem::Refusal;
use crate::problem::disposition::Disposition;
use crate::project::Project;
use crate::project::findings::{Case, RuledFinding};
use crate::project::kb;
use crate::review::learn::{Proposal, proposals, settling};
use crate::stored::journal::Event;
use crate::stored::record::{Body, RuleTexts, StoredRecord};
use crate::stored::round::{FindingRuling, Round};
use std::collections::BTreeSet;

/// A rule's file, which is written with the decision.
pub type NewRule = (RepoPath, String);

pub fn record_round(project: &Project, context: &RequestContext, round: Round) -> StoredRecord {
    let earlier = project.rounds(&round.subject).into_iter().map(|(stored, _)| stored.id.clone()).collect();
    context.seal(earlier, Body::Review(Box::new(round)))
}

/// `rule` names a rule to make of a rejection.
pub fn rule_on(
    project: &Project,
    context: &RequestContext,
    (ids, status): (&BTreeSet<String>, Disposition),
    note: Option<&str>,
    rule: Option<&str>,
) -> Result<(Decision, Option<NewRule>), Refusal> {
    let all = project.all_findings();
    let chosen: Vec<&RuledFinding> = all.iter().filter(|it| ids.contains(&it.finding.id)).collect();
    context.needs_person("decide on a finding", "review")?;
    let note =
        if status == Disposition::Rejected { Some(super::reason_to_reject(context, "", note)?) } else { given(note) };
    let ruling = |it: &&RuledFinding| {
        let earlier = project
            .finding_rulings(it.subject, &it.finding.id)
            .into_iter()
            .map(|(stored, _)| stored.id.clone())
            .collect();
        let ruling =
            FindingRuling { subject: it.subject.clone(), finding: it.finding.id.clone(), status, note: note.clone() };
        Event::Recorded(context.seal(earlier, Body::FindingRuling(ruling)))
    };
    let mut decision = Decision {
        events: chosen.iter().map(ruling).collect(),
        message: chosen.iter().map(|it| it.finding).fold(format!("Marked as {status}:"), |text, it| {
            text + &format!("\n  {} {}:{}: {}", it.id, it.path, it.line, it.message)
        }),
    };
    let Some(name) = rule else { return Ok((decision, None)) };
    if status != Disposition::Rejected || chosen.iter().any(|it| it.finding.is_security) {
        return Err(Refusal::request(
            "Only a rejection becomes a rule, and never that of a security finding.",
            "Leave out `--rule`.",
        ));
    }
    let cases: Vec<Case> = chosen
        .iter()
        .map(|it| Case { subject: it.subject, finding: it.finding, status, note: note.as_deref(), fix: None })
        .collect();
    let usual = || {
        format!(
            "learnt/allow-{}-{}",
            crate::basics::id::TaskId::from_title(&cases[0].finding.category)
                .map(|it| it.to_string())
                .unwrap_or_default(),
            cases[0].finding.id
        )
    };
    let proposal = settling(if name.is_empty() { usual() } else { name.to_owned() }, &cases.iter().collect::<Vec<_>>());
    let (adoption, file) = adopt(project, context, &proposal)?;
    decision.events.extend(adoption.events);
    decision.message += &format!("\n{}", adoption.message);
    Ok((decision, Some(file)))
}

pub fn find_proposal(project: &Project, typed: &str) -> Result<Proposal, Refusal> {
    let all = proposals(project);
    if [typed, &format!("learnt/{typed}")].iter().any(|id| project.kb.approved.contains_key(&kb::path_of(id))) {
        return Err(Refusal::request(
            format!("The rule {typed} is in force already."),
            "To change it, edit its file and run `ambit approve kb`.",
        ));
    }
    let near = did_you_mean(typed, all.iter().map(|it| it.id.as_str()));
    let found = all.into_iter().find(|it| it.id == typed || it.id.strip_prefix("learnt/") == Some(typed));
    found.ok_or_else(|| {
        Refusal::request(format!("There is no proposal `{typed}`."), near.unwrap_or("`ambit learn` lists them.".into()))
    })
}

/// Puts a proposed rule in force, and no other edit to the rules with it.
pub fn adopt(project: &Project, context: &RequestContext, proposal: &Proposal) -> Result<(Decision, NewRule), Refusal> {
    context.needs_person("accept a rule", &format!("learn accept {}", proposal.id))?;
    let path = RepoPath::parse(kb::path_of(&proposal.id).as_str())
        .ok()
        .filter(|path| id_of(path).is_some() && !project.kb.written.contains_key(path));
    let path = path.ok_or_else(|| {
        Refusal::request(
            format!("`{}` is taken, or is no name for a rule.", proposal.id),
            "Name it as TOPIC/RULE, such as style/long-lines.",
        )
    })?;
    let text = kb::normalise(&proposal.text);
    let rule = Rule::parse(&path, &text);
    Refusal::unless_empty(rule.problems())?;
    let mut files = project.kb.approved.clone();
    files.insert(path.clone(), text.clone());
    let mut message = format!("The rule {} is in force, in {path}.", proposal.id);
    message.extend(
        (!rule.settles.is_empty())
            .then(|| format!("\nFindings of {} are no longer raised in {}.", list(&rule.settles), list(&rule.files))),
    );
    Ok((Decision { events: vec![Event::Recorded(seal_kb(project, context, files))], message }, (path, text)))
}

pub fn decline(context: &RequestContext, proposal: &Proposal, note: Option<&str>) -> Result<Decision, Refusal> {
    let note = super::reason_to_reject(context, "", note)?;
    let record = context.seal(vec![], Body::Declined { rule: proposal.id.clone(), note });
    Ok(Decision {
        events: vec![Event::Recorded(record)],
        message: format!("{} will not be proposed again.", proposal.id),
    })
}

/// The rules and prompts as they are written. Nothing when that is what is approved.
pub(super) fn kb_approval(project: &Project, context: &RequestContext) -> Result<Option<StoredRecord>, Refusal> {
    let kb = &project.kb;
    Refusal::unless_empty(kb.faults().iter().filter(|it| it.is_error()).cloned().collect())?;
    Ok((kb.written != kb.approved).then(|| seal_kb(project, context, kb.written.clone())))
}

/// The first approval of a config takes in the rules that came with it.
pub(super) fn first_kb_approval(project: &Project, context: &RequestContext) -> Option<StoredRecord> {
    let is_first = project.approved_config().is_none() && project.kb.live.is_empty();
    is_first.then(|| kb_approval(project, context).ok()).flatten().flatten()
}

fn seal_kb(project: &Project, context: &RequestContext, files: RuleTexts) -> StoredRecord {
    let earlier = &project.kb.approved;
    let retired: BTreeSet<RepoPath> = earlier.keys().filter(|path| !files.contains_key(*path)).cloned().collect();
    let changed = files.iter().filter(|(path, text)| earlier.get(*path) != Some(text));
    let change = |(path, text): (&RepoPath, &String)| match earlier.get(path) {
        Some(old) => {
            format!("edited {path}: {}", crate::basics::contract::amendments(&lines(old), &lines(text)).join(" "))
        }
        None => format!("+ {path}"),
    };
    let amendments = changed.map(change).chain(retired.iter().map(|path| format!("- {path}"))).collect();
    context.seal(project.kb.live.clone(), Body::KbApproval { files, retired, amendments })
}

fn lines(text: &str) -> Vec<String> {
    text.lines().map(str::to_owned).collect()
}

//! Rounds of review, a person's rulings on findings, and the rules that come of them.

use super::{Decision, RequestContext, given};
use crate::authored::rule::{Rule, id_of};
use crate::basics::contract::amendments;
use crate::basics::path::RepoPath;
use crate::basics::text::{did_you_mean, list};
use crate::decide::TaskId;
use crate::problem::Refusal;
use crate::problem::disposition::Disposition;
use crate::project::findings::{Case, RuledFinding};
use crate::project::{Project, kb};
use crate::review::learn::{Proposal, proposals, settling};
use crate::stored::finding::Finding;
use crate::stored::journal::Event;
use crate::stored::ledger::ids_of;
use crate::stored::record::{Body, RuleTexts, StoredRecord};
use crate::stored::round::{FindingRuling, Round};
use std::collections::BTreeSet;

/// A rule's file, which is written with the decision.
pub type NewRule = (RepoPath, String);

pub fn record_round(project: &Project, context: &RequestContext, round: Round) -> StoredRecord {
    let earlier = project.rounds(&round.subject).into_iter().map(|(stored, _)| stored);
    context.seal(ids_of(earlier), Body::Review(Box::new(round)))
}

/// Records a person's decision on findings. `rule` names a rule to make of a rejection; if it is empty, Ambit names it.
pub fn rule_on(
    project: &Project,
    context: &RequestContext,
    ids: &BTreeSet<String>,
    status: Disposition,
    note: Option<&str>,
    rule: Option<&str>,
) -> Result<(Decision, Option<NewRule>), Refusal> {
    context.needs_person("decide on a finding", "review")?;
    let note = match status {
        Disposition::Rejected => Some(super::reason_to_reject(context, "", note)?),
        _ => given(note),
    };
    let mut chosen = project.all_findings();
    chosen.retain(|ruled| ids.contains(&ruled.finding.id));

    let mut decision = Decision { events: vec![], message: format!("Marked as {status}:") };
    let mut cases = vec![];
    for &RuledFinding { subject, finding, .. } in &chosen {
        let earlier = project.finding_rulings(subject, &finding.id).into_iter().map(|(stored, _)| stored);
        let ruling =
            FindingRuling { subject: subject.clone(), finding: finding.id.clone(), status, note: note.clone() };
        decision.events.push(Event::Recorded(context.seal(ids_of(earlier), Body::FindingRuling(ruling))));
        decision.message += &format!("\n  {} {}:{}: {}", finding.id, finding.path, finding.line, finding.message);
        cases.push(Case { subject, finding, status, note: note.as_deref(), fix: None });
    }

    let Some(name) = rule else { return Ok((decision, None)) };
    if status != Disposition::Rejected || cases.iter().any(|case| case.finding.is_security) {
        let message = "Only a rejection becomes a rule, and never that of a security finding.";
        return Err(Refusal::request(message, "Leave out `--rule`."));
    }
    let name = if name.is_empty() { usual_rule_name(cases[0].finding) } else { name.to_owned() };
    let proposal = settling(name, &cases.iter().collect::<Vec<_>>());
    let (adoption, file) = adopt(project, context, &proposal)?;
    decision.events.extend(adoption.events);
    decision.message += &format!("\n{}", adoption.message);
    Ok((decision, Some(file)))
}

/// A proposal may be named with or without its topic, `learnt/`.
pub fn find_proposal(project: &Project, typed: &str) -> Result<Proposal, Refusal> {
    let with_topic = format!("learnt/{typed}");
    let is_in_force = |id: &str| project.kb.approved.contains_key(&kb::path_of(id));
    if is_in_force(typed) || is_in_force(&with_topic) {
        let hint = "To change it, edit its file and run `ambit approve kb`.";
        return Err(Refusal::request(format!("The rule {typed} is in force already."), hint));
    }
    let mut all = proposals(project);
    if let Some(at) = all.iter().position(|proposal| proposal.id == typed || proposal.id == with_topic) {
        return Ok(all.swap_remove(at));
    }
    let hint = did_you_mean(typed, all.iter().map(|proposal| proposal.id.as_str()));
    Err(Refusal::request(
        format!("There is no proposal `{typed}`."),
        hint.unwrap_or("`ambit learn` lists them.".into()),
    ))
}

/// Puts a proposed rule in force, and no other edit to the rules with it.
pub fn adopt(project: &Project, context: &RequestContext, proposal: &Proposal) -> Result<(Decision, NewRule), Refusal> {
    context.needs_person("accept a rule", &format!("learn accept {}", proposal.id))?;
    let path = match RepoPath::parse(kb::path_of(&proposal.id).as_str()) {
        Ok(path) if id_of(&path).is_some() && !project.kb.written.contains_key(&path) => path,
        _ => {
            let message = format!("`{}` is taken, or is no name for a rule.", proposal.id);
            return Err(Refusal::request(message, "Name it as TOPIC/RULE, such as style/long-lines."));
        }
    };
    let text = kb::normalise(&proposal.text);
    let rule = Rule::parse(&path, &text);
    Refusal::unless_empty(rule.problems())?;

    let mut message = format!("The rule {} is in force, in {path}.", proposal.id);
    if !rule.settles.is_empty() {
        message += &format!("\nFindings of {} are no longer raised in {}.", list(&rule.settles), list(&rule.files));
    }
    let mut files = project.kb.approved.clone();
    files.insert(path.clone(), text.clone());
    let events = vec![Event::Recorded(seal_kb(project, context, files))];
    Ok((Decision { events, message }, (path, text)))
}

pub fn decline(context: &RequestContext, proposal: &Proposal, note: Option<&str>) -> Result<Decision, Refusal> {
    let note = super::reason_to_reject(context, "", note)?;
    let record = context.seal(vec![], Body::Declined { rule: proposal.id.clone(), note });
    Ok(Decision {
        events: vec![Event::Recorded(record)],
        message: format!("{} will not be proposed again.", proposal.id),
    })
}

/// Approves the rules and prompts as they are written, unless that is what is approved already.
pub(super) fn kb_approval(project: &Project, context: &RequestContext) -> Result<Option<StoredRecord>, Refusal> {
    let kb = &project.kb;
    Refusal::unless_empty(kb.faults().iter().filter(|fault| fault.is_error()).cloned().collect())?;
    if kb.written == kb.approved {
        return Ok(None);
    }
    Ok(Some(seal_kb(project, context, kb.written.clone())))
}

/// The first approval of a config takes in the rules that came with it, unless one of them is faulty.
pub(super) fn first_kb_approval(project: &Project, context: &RequestContext) -> Option<StoredRecord> {
    if !project.approves_first_rules_too() {
        return None;
    }
    kb_approval(project, context).unwrap_or(None)
}

fn seal_kb(project: &Project, context: &RequestContext, files: RuleTexts) -> StoredRecord {
    let earlier = &project.kb.approved;
    let mut changes = vec![];
    for (path, text) in &files {
        match earlier.get(path) {
            None => changes.push(format!("+ {path}")),
            Some(old) if old == text => {}
            Some(old) => changes.push(format!("edited {path}: {}", amendments(&lines(old), &lines(text)).join(" "))),
        }
    }
    let retired: BTreeSet<RepoPath> = earlier.keys().filter(|path| !files.contains_key(*path)).cloned().collect();
    changes.extend(retired.iter().map(|path| format!("- {path}")));
    context.seal(project.kb.live.clone(), Body::KbApproval { files, retired, amendments: changes })
}

fn usual_rule_name(finding: &Finding) -> String {
    let category = TaskId::from_title(&finding.category).map(|id| id.to_string()).unwrap_or_default();
    format!("learnt/allow-{category}-{}", finding.id)
}

fn lines(text: &str) -> Vec<String> {
    text.lines().map(str::to_owned).collect()
}

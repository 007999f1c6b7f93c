//! The audits of a merged change and of its fixes. They end when all that is left was there before,
//! and at no count of rounds.

use super::identity::{identify, predecessors};
use crate::basics::diff::Hunk;
use crate::basics::files::Files;
use crate::basics::id::{ObjectId, TaskId};
use crate::basics::path::RepoPath;
use crate::basics::text::{count, list};
use crate::lang::syntax::Source;
use crate::problem::Problem;
use crate::problem::disposition::Disposition;
use crate::project::findings::Observations;
use crate::project::{Project, State};
use crate::status::feature_audit::{FollowUp, free_task_id};
use crate::stored::finding::{Finding, FindingSource, contract_to_mend};
use crate::stored::record::{Receipt, Ruling};
use crate::stored::round::{MergeAudit, Round};
use crate::stored::subject::Subject;
use crate::survey::Survey;
use crate::survey::breach::{Breach, breaches, unaccepted};
use crate::survey::scope::Sides;
use std::collections::{BTreeMap, BTreeSet};

/// What stands for the gate in a finding that a rule raised.
const RULES: &str = "kb";

/// A change that closes the fix for a finding, or touches its file, goes on with the audit that raised that finding.
/// Any other begins a new one.
pub fn subject_of(
    project: &Project,
    since: &ObjectId,
    closed: &[TaskId],
    is_touched: impl Fn(&Finding) -> bool,
) -> Subject {
    let is_answered = |finding: &Finding| {
        let Some(task) = &finding.task else { return false };
        finding.is_caused && (closed.contains(task) || (!project.state(task).is_finished() && is_touched(finding)))
    };
    let goes_on = |round: &Round| {
        round.open.iter().any(is_answered) || round.merge_audit.as_ref().is_some_and(|audit| audit.since == *since)
    };
    let audits = project.ledger.merge_audits();
    let known = audits.filter(|subject| project.rounds(subject).iter().any(|(_, round)| goes_on(round))).min();
    known.cloned().unwrap_or_else(|| Subject::merge_audit(since))
}

/// The findings of tools and rules that an audit answers for. An old fault elsewhere is none of this change's
/// business, unless an earlier round has it already. `closed` are the receipts in the change.
pub fn own_findings(
    project: &Project,
    files: &impl Files,
    subject: &Subject,
    closed: &[&Receipt],
    survey: &Survey,
    mut reported: Vec<Finding>,
) -> Vec<Finding> {
    let known = findings_of(project, subject);
    reported.retain(|new| {
        new.is_caused || survey.changes.contains_key(&new.path) || known.iter().any(|old| old.key() == new.key())
    });

    let rulings: Vec<Ruling> = closed.iter().flat_map(|receipt| &receipt.work.rulings).cloned().collect();
    for (path, changed) in &survey.changes {
        for Breach { rule, hit, .. } in unaccepted(path, &changed.breaches, &rulings) {
            let finding = Finding {
                severity: rule.severity,
                is_security: rule.id.starts_with("security/"),
                ..Finding::new(RULES, &rule.id, path.clone(), hit.lines.first, &rule.title)
            };
            reported.push(finding.placed(&files.text(path).unwrap_or_default()));
        }
    }

    // No gate reports these again, so it takes a look at the file to know that they are still there.
    for old in known.into_iter().filter(|old| old.source == FindingSource::Tool) {
        let text = files.text(&old.path).unwrap_or_default();
        let is_still_there =
            if old.gate == RULES { is_still_breached(project, old, text) } else { old.is_silenced_in(&text) };
        if is_still_there {
            reported.push(old.clone());
        }
    }
    reported
}

/// One round of an audit, with a task drafted for each file that has findings and no task yet.
pub fn audit(
    project: &Project,
    subject: Subject,
    since: &ObjectId,
    closed: Vec<TaskId>,
    survey: &Survey,
    observed: Observations,
) -> (Round, Vec<FollowUp>) {
    let Observations { seen, gates, reviewers, unheard, findings: mut open } = observed;
    open.retain(|finding| !project.is_settled(finding));
    for task in &closed {
        drop_overruled(project, &task.into(), &mut open);
    }
    identify(project, &subject, &seen, &mut open);
    open.dedup_by(|a, b| a.key() == b.key() && a.line == b.line && a.message == b.message);

    let mut earlier = findings_of(project, &subject);
    let filed: Vec<&Finding> = project.ledger.merge_audits().flat_map(|audit| findings_of(project, audit)).collect();
    for finding in &mut open {
        // A line that the change wrote was not there before, whatever a model says.
        let is_on_new_line = finding.source == FindingSource::Model && survey.has_written(&finding.path, finding.line);
        // What an earlier round caused, and its fix left, is in this round's base and is still this audit's business.
        let was_caused = earlier.iter().any(|old| old.is_caused && old.key() == finding.key());
        finding.is_caused |= is_on_new_line || was_caused;
        let mut tasks = filed.iter().filter(|old| old.key() == finding.key()).filter_map(|old| old.task.as_ref());
        finding.task = tasks.find(|task| project.state(task) != State::Done).cloned();
    }

    earlier.retain(|old| open.iter().all(|new| new.id != old.id));
    let mut fixed = BTreeMap::new();
    for old in earlier {
        let its_task_is_done = old.task.as_ref().is_some_and(|task| project.state(task) == State::Done);
        let its_gate_is_silent = old.source == FindingSource::Tool && old.is_caused && gates.contains(&old.gate);
        if its_task_is_done || its_gate_is_silent {
            fixed.insert(old.id.clone(), None);
        } else {
            open.push(old.clone());
        }
    }
    let follow_ups = draft_tasks(project, &subject, since, &mut open);

    let is_last = open.iter().all(|finding| !finding.is_caused || is_dismissed(project, &subject, finding));
    let audit = MergeAudit {
        round: round_number(project, &subject, since),
        since: since.clone(),
        ended_at: if is_last { closed.last().cloned() } else { None },
        tasks: closed,
        is_terminal: is_last,
    };
    (Round { subject, seen, reviewers, unheard, open, fixed, merge_audit: Some(audit) }, follow_ups)
}

/// Gives each open finding that has no task the one that is drafted for it. What the change caused comes first.
fn draft_tasks(project: &Project, subject: &Subject, since: &ObjectId, open: &mut [Finding]) -> Vec<FollowUp> {
    let mut groups: BTreeMap<(bool, RepoPath), Vec<&mut Finding>> = BTreeMap::new();
    for finding in open {
        if finding.task.is_none() && !is_dismissed(project, subject, finding) {
            groups.entry((!finding.is_caused, finding.path.clone())).or_default().push(finding);
        }
    }
    let mut follow_ups: Vec<FollowUp> = vec![];
    for ((were_there_before, path), findings) in groups {
        let (verb, origin) = if were_there_before {
            ("Fix old faults in", "They were there before the change.")
        } else {
            ("Fix the change to", "The change caused them.")
        };
        let title = format!("{verb} {}", path.name());
        let id = free_task_id(project, None, &title, &follow_ups);
        let contract = contract_to_mend(&path, findings.iter().map(|finding| &**finding));
        let why = format!(
            "An audit of what was merged since {} found these. {origin} Give each a test where you can.",
            since.short()
        );
        for finding in findings {
            finding.task = Some(id.clone());
        }
        follow_ups.push(FollowUp { id, title, why, contract });
    }
    follow_ups
}

/// Auditing the same change again is the same round.
fn round_number(project: &Project, subject: &Subject, since: &ObjectId) -> usize {
    let audits = project.rounds(subject).into_iter().filter_map(|(_, round)| round.merge_audit.as_ref());
    match audits.max_by_key(|audit| audit.round) {
        None => 1,
        Some(last) if last.since == *since => last.round,
        Some(last) => last.round + 1,
    }
}

fn findings_of<'a>(project: &'a Project, subject: &Subject) -> Vec<&'a Finding> {
    project.findings(subject).into_iter().map(|ruled| ruled.finding).collect()
}

/// What a person rejected or noted in a task is not raised again when that task is merged.
fn drop_overruled(project: &Project, task: &Subject, open: &mut Vec<Finding>) {
    let known = findings_of(project, task);
    let is_overruled = |old: &Finding| project.ruled_finding(task, old).status > Disposition::Accepted;
    // A model says the same thing in other words each time.
    let is_repeated = |old: &Finding, new: &Finding| {
        new.source == FindingSource::Model
            && old.key() == new.key()
            && old.block == new.block
            && old.severity <= new.severity
    };
    let mut predecessors = predecessors(&known, open).into_iter();
    open.retain(|new| {
        let same = predecessors.next().flatten();
        !same.is_some_and(is_overruled) && !known.iter().any(|old| is_repeated(old, new) && is_overruled(old))
    });
}

fn is_dismissed(project: &Project, subject: &Subject, finding: &Finding) -> bool {
    let is_overruled = project.ruled_finding(subject, finding).status > Disposition::Accepted;
    is_overruled || finding.task.as_ref().is_some_and(|task| project.state(task) == State::Dropped)
}

/// Whether a rule's pattern still matches at the line of an earlier round's finding. `text` is that of its file.
fn is_still_breached(project: &Project, finding: &Finding, text: String) -> bool {
    let Some(line) = finding.line_in(&text) else { return false };
    let before = Source::new(&finding.path, "");
    let after = Source::new(&finding.path, text);
    let sides = Sides { before: &before, after: &after, is_being_typed: false };
    let that_line = Hunk { removed: 0..0, added: line as usize - 1..line as usize };
    let found = breaches(&project.kb.rules, &finding.path, &sides, &[that_line]);
    found.iter().any(|breach| breach.rule.id == finding.category && breach.hit.lines.first == line)
}

/// The verdict in words, and the findings that call for another round.
pub fn describe(project: &Project, round: &Round) -> (String, Vec<Problem>) {
    let Some(audit) = &round.merge_audit else { return Default::default() };
    let open: Vec<&Finding> =
        round.open.iter().filter(|finding| !is_dismissed(project, &round.subject, finding)).collect();
    let (caused, old): (Vec<&Finding>, Vec<&Finding>) = open.iter().partition(|finding| finding.is_caused);

    let mut message = format!("Round {}", audit.round);
    if caused.is_empty() {
        message += " is the last: nothing that the change caused is open.";
        if let Some(task) = &audit.ended_at {
            message += &format!(" The rounds ended with task {task}.");
        }
    } else {
        let findings = count(caused.len(), "open finding", "open findings");
        message +=
            &format!(": the change caused {findings}, so another round is needed after {}.", list(tasks_of(&caused)));
    }
    if !old.is_empty() {
        let findings = count(old.len(), "finding", "findings");
        message += &format!("\nThere before the change, and filed in {}: {findings}.", list(tasks_of(&old)));
    }
    let cases = project.cases();
    let ever_raised: Vec<&Finding> =
        cases.iter().filter(|case| *case.subject == round.subject).map(|case| case.finding).collect();
    for task in tasks_of(&ever_raised).difference(&tasks_of(&open)) {
        if project.exists(task) && !project.state(task).is_finished() {
            message += &format!(
                "\nWhat task {task} was drafted for is gone, or overruled. `ambit drop {task} --note \"WHY\"` ends it."
            );
        }
    }
    (message, caused.iter().map(|finding| caused_problem(project, &round.subject, finding)).collect())
}

fn tasks_of<'a>(findings: &[&'a Finding]) -> BTreeSet<&'a TaskId> {
    findings.iter().filter_map(|finding| finding.task.as_ref()).collect()
}

fn caused_problem(project: &Project, subject: &Subject, finding: &Finding) -> Problem {
    let effect =
        if finding.changes_behaviour { "Its fix changes behaviour" } else { "Its fix leaves behaviour as it is" };
    let task = finding.task.as_ref().map(ToString::to_string).unwrap_or_default();
    let reject = format!("ambit review reject {} --note \"WHY\"", finding.id);
    let hint = format!("{effect}. Do task {task} and audit that, or a person runs `{reject}`.");
    project.ruled_finding(subject, finding).problem(finding.line).hint(hint)
}

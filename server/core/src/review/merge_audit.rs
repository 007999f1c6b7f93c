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
use crate::status::feature_audit::FollowUp;
use crate::status::feature_audit::free_task_id;
use crate::stored::finding::contract_to_mend;
use crate::stored::finding::{Finding, FindingSource};
use crate::stored::record::Receipt;
use crate::stored::round::{MergeAudit, Round};
use crate::stored::subject::Subject;
use crate::survey::Survey;
use crate::survey::breach::{Breach, breaches, unaccepted};
use crate::survey::scope::Sides;
use std::collections::{BTreeMap, BTreeSet};

/// What stands for the gate in a finding that a rule raised.
const RULES: &str = "kb";

/// A change that closes the fix for a finding, or touches its file, goes on with that finding's cascade.
pub fn subject_of(
    project: &Project,
    since: &ObjectId,
    closed: &[TaskId],
    is_touched: impl Fn(&Finding) -> bool,
) -> Subject {
    let fixes = |it: &Finding| {
        it.is_caused
            && it
                .task
                .as_ref()
                .is_some_and(|task| closed.contains(task) || (!project.state(task).is_finished() && is_touched(it)))
    };
    let goes_on =
        |round: &Round| round.open.iter().any(fixes) || round.merge_audit.as_ref().is_some_and(|it| it.since == *since);
    let known =
        project.ledger.merge_audits().filter(|it| project.rounds(it).iter().any(|(_, round)| goes_on(round))).min();
    known.cloned().unwrap_or_else(|| Subject::merge_audit(since))
}

/// The findings of tools and rules that an audit answers for. An old fault elsewhere is none of this
/// change's business, unless the cascade has it already. `closed` are the receipts in the change.
pub fn own_findings(
    project: &Project,
    files: &impl Files,
    (subject, closed): (&Subject, &[&Receipt]),
    survey: &Survey,
    mut reported: Vec<Finding>,
) -> Vec<Finding> {
    let known: Vec<&Finding> = project.findings(subject).iter().map(|it| it.finding).collect();
    reported.retain(|it| {
        it.is_caused || survey.changes.contains_key(&it.path) || known.iter().any(|old| old.key() == it.key())
    });
    let accepted: Vec<_> = closed.iter().flat_map(|it| it.work.rulings.iter().cloned()).collect();
    for (path, changed) in &survey.changes {
        for Breach { rule, hit, .. } in unaccepted(path, &changed.breaches, &accepted) {
            let finding = Finding {
                severity: rule.severity,
                is_security: rule.id.starts_with("security/"),
                ..Finding::new(RULES, &rule.id, path.clone(), hit.lines.first, &rule.title)
            };
            reported.push(finding.placed(&files.text(path).unwrap_or_default()));
        }
    }
    let is_still_there = |it: &&Finding| match it.source {
        FindingSource::Tool if it.gate == RULES => is_still_breached(project, files, it),
        FindingSource::Tool => it.is_silenced_in(&files.text(&it.path).unwrap_or_default()),
        FindingSource::Model => false,
    };
    reported.extend(known.into_iter().filter(is_still_there).cloned());
    reported
}

pub fn audit(
    project: &Project,
    subject: Subject,
    since: &ObjectId,
    (closed, survey): (Vec<TaskId>, &Survey),
    observed: Observations,
) -> (Round, Vec<FollowUp>) {
    let (earlier, mut open) = (project.findings(&subject), observed.findings);
    open.retain(|it| !project.is_settled(it));
    closed.iter().for_each(|task| drop_overruled(project, &task.into(), &mut open));
    identify(project, &subject, &observed.seen, &mut open);
    open.dedup_by(|a, b| (a.key(), a.line, &a.message) == (b.key(), b.line, &b.message));
    let is_dismissed = |it: &Finding| is_dismissed(project, &subject, it);
    let filed: Vec<&Finding> =
        project.ledger.merge_audits().flat_map(|it| project.findings(it)).map(|it| it.finding).collect();
    for finding in &mut open {
        // A line that the change wrote was not there before, whatever a model says.
        finding.is_caused |= finding.source == FindingSource::Model && survey.has_written(&finding.path, finding.line);
        // What an earlier round caused, and its fix left, is in this round's base and still the cascade's.
        finding.is_caused |= earlier.iter().any(|old| old.finding.is_caused && old.finding.key() == finding.key());
        let tasks = filed.iter().filter(|old| old.key() == finding.key()).filter_map(|old| old.task.as_ref());
        finding.task = tasks.into_iter().find(|task| project.state(task) != State::Done).cloned();
    }
    let mut fixed = BTreeMap::new();
    for old in
        earlier.iter().map(|it| it.finding).filter(|old| open.iter().all(|new| new.id != old.id)).collect::<Vec<_>>()
    {
        let is_done = old.task.as_ref().is_some_and(|task| project.state(task) == State::Done);
        match is_done || (old.source == FindingSource::Tool && old.is_caused && observed.gates.contains(&old.gate)) {
            true => drop(fixed.insert(old.id.clone(), None)),
            false => open.push(old.clone()),
        }
    }

    let mut groups: BTreeMap<(bool, RepoPath), Vec<&mut Finding>> = BTreeMap::new();
    for finding in open.iter_mut().filter(|it| it.task.is_none() && !is_dismissed(it)) {
        groups.entry((!finding.is_caused, finding.path.clone())).or_default().push(finding);
    }
    let mut drafts: Vec<FollowUp> = vec![];
    for ((was_there, path), findings) in groups {
        let title = format!("{} {}", if was_there { "Fix old faults in" } else { "Fix the change to" }, path.name());
        let id = free_task_id(project, None, &title, &drafts);
        let contract = contract_to_mend(&path, findings.iter().map(|it| &**it));
        let origin = if was_there { "They were there before the change." } else { "The change caused them." };
        let why = format!(
            "An audit of what was merged since {} found these. {origin} Give each a test where you can.",
            &since.as_str()[..12]
        );
        findings.into_iter().for_each(|it| it.task = Some(id.clone()));
        drafts.push(FollowUp { id, title, why, contract });
    }

    let is_terminal = open.iter().all(|it| !it.is_caused || is_dismissed(it));
    let last = project
        .rounds(&subject)
        .into_iter()
        .filter_map(|(_, round)| round.merge_audit.as_ref())
        .max_by_key(|it| it.round);
    let merge_audit = MergeAudit {
        round: last.map_or(1, |it| it.round + usize::from(it.since != *since)),
        since: since.clone(),
        ended_at: closed.last().filter(|_| is_terminal).cloned(),
        tasks: closed,
        is_terminal,
    };
    (
        Round {
            subject,
            seen: observed.seen,
            reviewers: observed.reviewers,
            unheard: observed.unheard,
            open,
            fixed,
            merge_audit: Some(merge_audit),
        },
        drafts,
    )
}

/// What a person overruled in a task is not raised again when that task is merged.
fn drop_overruled(project: &Project, task: &Subject, open: &mut Vec<Finding>) {
    let known: Vec<&Finding> = project.findings(task).iter().map(|it| it.finding).collect();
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

fn is_dismissed(project: &Project, subject: &Subject, it: &Finding) -> bool {
    project.ruled_finding(subject, it).status > Disposition::Accepted
        || it.task.as_ref().is_some_and(|task| project.state(task) == State::Dropped)
}

/// Whether a rule's pattern still matches at the line of an earlier round's finding.
fn is_still_breached(project: &Project, files: &impl Files, finding: &Finding) -> bool {
    let after = Source::new(&finding.path, files.text(&finding.path).unwrap_or_default());
    let Some(line) = finding.line_in(after.text()).map(|line| line as usize) else { return false };
    let sides = Sides { before: &Source::new(&finding.path, ""), after: &after, is_being_typed: false };
    let found = breaches(&project.kb.rules, &finding.path, &sides, &[Hunk { removed: 0..0, added: line - 1..line }]);
    found.iter().any(|it| it.rule.id == finding.category && it.hit.lines.first as usize == line)
}

/// The verdict in words, and the findings that keep the cascade going.
pub fn describe(project: &Project, round: &Round) -> (String, Vec<Problem>) {
    let open = round.open.iter().filter(|it| !is_dismissed(project, &round.subject, it));
    let (caused, old): (Vec<&Finding>, Vec<&Finding>) = open.partition(|it| it.is_caused);
    let tasks = |all: &[&Finding]| list(all.iter().filter_map(|it| it.task.as_ref()).collect::<BTreeSet<_>>());
    let Some(MergeAudit { round: n, ended_at, .. }) = &round.merge_audit else { return Default::default() };
    let mut message = match (&caused[..], ended_at) {
        ([], Some(task)) => {
            format!("Round {n} is the last: nothing that the change caused is open. The rounds ended with task {task}.")
        }
        ([], None) => format!("Round {n} is the last: nothing that the change caused is open."),
        _ => format!(
            "Round {n}: the change caused {}, so another round is needed after {}.",
            count(caused.len(), "open finding", "open findings"),
            tasks(&caused)
        ),
    };
    message.extend((!old.is_empty()).then(|| {
        format!("\nThere before the change, and filed in {}: {}.", tasks(&old), count(old.len(), "finding", "findings"))
    }));
    let is_needed = |task: &&TaskId| caused.iter().chain(&old).any(|it| it.task.as_ref() == Some(*task));
    let drafted =
        project.cases().into_iter().filter(|it| *it.subject == round.subject).filter_map(|it| it.finding.task.as_ref());
    for task in drafted
        .filter(|task| !is_needed(task) && project.exists(task) && !project.state(task).is_finished())
        .collect::<BTreeSet<_>>()
    {
        message += &format!(
            "\nWhat task {task} was drafted for is gone, or overruled. `ambit drop {task} --note \"WHY\"` ends it."
        );
    }
    let problem = |it: &&Finding| {
        let effect =
            if it.changes_behaviour { "Its fix changes behaviour" } else { "Its fix leaves behaviour as it is" };
        let task = it.task.as_ref().map(ToString::to_string).unwrap_or_default();
        project.ruled_finding(&round.subject, it).problem(it.line).hint(format!(
            "{effect}. Do task {task} and audit that, or a person runs `ambit review reject {} --note \"WHY\"`.",
            it.id
        ))
    };
    (message, caused.iter().map(problem).collect())
}

//! Taking the focus: starting, resuming and reopening.

use super::approve::{config_approval, task_approval};
use super::{Decision, RequestContext, unknown_keys};
use crate::basics::change::{Change, RecordedChange};
use crate::basics::id::TaskId;
use crate::basics::id::TypedName;
use crate::basics::path::RepoPath;
use crate::basics::text::{list, shell_word};
use crate::problem::{Code, Problem, Refusal};
use crate::project::{Project, State};
use crate::status::next_step::how_to_begin;
use crate::status::{blocked_problems, config_change, contract_change};
use crate::stored::base::Baseline;
use crate::stored::journal::{Event, Start, Work};
use crate::stored::record::{Body, Handoff, StoredRecord};
use crate::survey::offer::Offer;
use crate::survey::scope::{Reach, Scope};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A start that may go ahead, once the engine has taken its baseline.
pub struct Beginning<'a> {
    pub task: TaskId,
    pub scope: Scope,
    pub offer: Offer,
    pub origin: Origin<'a>,
    /// The approvals to lock, and the records that this start makes.
    approvals: Vec<StoredRecord>,
    records: Vec<StoredRecord>,
    warnings: String,
}

pub enum Origin<'a> {
    New,
    /// It was paused in this work tree, or has the focus already.
    Here(&'a Work),
    /// Earlier work is known only from a handoff or a receipt.
    Ledger(&'a Handoff),
}

pub fn start<'a>(
    project: &'a Project,
    context: &RequestContext,
    task: Option<&TypedName>,
) -> Result<Beginning<'a>, Refusal> {
    let task = task.map_or_else(|| obvious_task(project), |task| project.resolve(task))?;
    if project.state(&task).is_finished() {
        let message = format!("Task {task} is {}.", project.state(&task));
        return Err(Refusal::request(
            message,
            format!("To work on it again, run `ambit reopen {}`.", shell_word(&task)),
        ));
    }
    let mut problems = vec![];
    if project.focus().is_none_or(|focus| *focus.id != task) {
        problems.extend(contract_change(project, &task));
        problems.extend(config_change(project));
    }
    let standing = project.ledger.standing(&task);
    // A handoff that someone else wrote since means that the baseline here is out of date.
    let is_current = |work: &&Work| {
        let is_known = |stored: &&StoredRecord| {
            stored.body().work().is_none()
                || work.draft.as_ref() == Some(&stored.id)
                || work.handoff.as_ref() == Some(&stored.id)
        };
        project.journal.focus.as_ref() == Some(&task) || standing.iter().all(is_known)
    };
    let origin = match (project.journal.work.get(&task).filter(is_current), project.last_work(&task)) {
        (Some(work), _) => Origin::Here(work),
        (None, Some(handoff)) => Origin::Ledger(handoff),
        (None, None) => Origin::New,
    };
    begin(project, context, task, origin, problems)
}

pub fn reopen<'a>(project: &'a Project, context: &RequestContext, task: &TypedName) -> Result<Beginning<'a>, Refusal> {
    let task = project.resolve(task)?;
    match project.state(&task) {
        State::Done => {}
        State::Dropped => context.needs_person("reopen a dropped task", &format!("reopen {}", shell_word(&task)))?,
        state => {
            return Err(Refusal::request(
                format!("Task {task} is {state}, not done."),
                format!("Run `ambit start {}`.", shell_word(&task)),
            ));
        }
    }
    let supersedes = project.ledger.standing(&task).iter().map(|stored| stored.id.clone()).collect();
    let reopening = context.seal(supersedes, Body::Reopening { task: task.clone() });
    let origin = project.last_work(&task).map_or(Origin::New, Origin::Ledger);
    let mut beginning = begin(project, context, task, origin, vec![])?;
    beginning.records.push(reopening);
    Ok(beginning)
}

fn obvious_task(project: &Project) -> Result<TaskId, Refusal> {
    let ready = project.ready();
    let begun: Vec<_> = ready.iter().filter(|task| task.state == State::InProgress).collect();
    match (&ready[..], &begun[..]) {
        ([first, ..], _) if first.focus => Ok(first.id.clone()),
        ([only], _) | (_, &[only]) => Ok(only.id.clone()),
        ([], _) if !project.drift().is_empty() => Err(Refusal(crate::project::drift::drift_problems(project))),
        ([], _) => Err(Refusal::request("No task is ready to start.", how_to_begin(project))),
        _ => {
            let message = format!("Several tasks are ready: {}.", list(ready.iter().map(|task| &task.id)));
            Err(Refusal::request(message, "Name one: `ambit start TASK`."))
        }
    }
}

fn begin<'a>(
    project: &Project,
    context: &RequestContext,
    task: TaskId,
    origin: Origin<'a>,
    mut problems: Vec<Problem>,
) -> Result<Beginning<'a>, Refusal> {
    if let Some(focus) = project.focus().filter(|focus| *focus.id != task) {
        let problem = Problem::new(Code::FocusTaken, format!("Task {} has the focus.", focus.id));
        problems.insert(0, problem.hint("Run `ambit close` or `ambit pause` first."));
    }
    let (mut approvals, mut records) = (vec![], vec![]);
    let in_force =
        [project.approved_config().map(|it| it.stored), project.approved_contract(&task).map(|it| it.stored)];
    for (approved, is_config) in in_force.into_iter().zip([true, false]) {
        let first =
            || if is_config { config_approval(project, context) } else { task_approval(project, context, &task) };
        match approved.map_or_else(first, |stored| Ok(stored.clone())) {
            Ok(stored) => {
                records.extend(approved.is_none().then(|| stored.clone()));
                approvals.push(stored);
            }
            Err(Refusal(more)) => problems.extend(more),
        }
    }
    for problem in [super::plan_problems(project, &task), blocked_problems(project, &task)].concat() {
        if !problems.contains(&problem) {
            problems.push(problem);
        }
    }
    Refusal::unless_empty(problems)?;
    records.extend(super::findings::first_kb_approval(project, context));
    if !records.is_empty() {
        context.needs_person("start a task that is not approved yet", &format!("approve {}", shell_word(&task)))?;
    }
    let (scope, contract) = match (approvals[0].body(), approvals[1].body()) {
        (Body::ConfigApproval { config, .. }, Body::Approval { contract, .. }) => {
            (Scope::new(&contract.files, config), contract.clone())
        }
        _ => unreachable!("the config's approval comes first, then the task's"),
    };
    let rejection = crate::status::tasks::rejection_problem(project, &task).map(|it| format!("\n{}", it.message));
    Ok(Beginning {
        offer: Offer { contract, ships: project.ships(&task), is_by_person: context.by.is_person() },
        warnings: unknown_keys(project, Some(&task)) + &rejection.unwrap_or_default(),
        task,
        scope,
        origin,
        approvals,
        records,
    })
}

impl Beginning<'_> {
    /// `adopted` are the files that had changed already and now count as the task's.
    pub fn decision(self, context: &RequestContext, baseline: Baseline, adopted: &[RepoPath]) -> Decision {
        let is_reopening = self.records.iter().any(|stored| !stored.body().is_approval());
        let (verb, carried) = match self.origin {
            Origin::New => ("Started", None),
            Origin::Here(_) => ("Resumed", None),
            Origin::Ledger(handoff) => ("Resumed", Some(handoff)),
        };
        let mut message = format!("{} task {}.", if is_reopening { "Reopened" } else { verb }, self.task);
        if !adopted.is_empty() {
            message += &format!("\nIt takes over the changes already made to {}.", list(adopted));
        }
        let is_withheld = |path: &&RepoPath| !adopted.contains(path) && self.scope.reach(path) == Reach::Whole;
        let withheld = list(baseline.unoffered.iter().filter(is_withheld));
        if self.offer.ships && !withheld.is_empty() {
            message += &format!(
                "\nWhat is uncommitted in these stays out of its commits, unless a person runs `ambit allow PATH`: {withheld}."
            );
        }
        message += &self.warnings;
        let start = Start {
            task: self.task,
            by: context.by.clone(),
            baseline: Arc::new(baseline),
            approvals: self.approvals,
            resumes: matches!(self.origin, Origin::Here(_)),
            reds: carried.map(|handoff| handoff.reds.clone()).unwrap_or_default(),
            rulings: carried.map(|handoff| handoff.rulings.clone()).unwrap_or_default(),
        };
        let events = self.records.into_iter().map(Event::Recorded).chain([Event::Started(Box::new(start))]);
        Decision { events: events.collect(), message }
    }
}

/// By path and oldest first, the changes of other tasks in those records that `counts` admits.
pub fn others_changes<'a>(
    project: &'a Project,
    task: &TaskId,
    mut counts: impl FnMut(&StoredRecord, &RecordedChange) -> bool,
) -> BTreeMap<&'a RepoPath, Vec<&'a Change>> {
    let others = project.ledger.tasks().filter(|other| *other != task);
    let mut records: Vec<&StoredRecord> = others.flat_map(|other| project.ledger.standing(other)).collect();
    records.sort_by_key(|stored| (stored.record.at, &stored.id));
    let mut changes: BTreeMap<&RepoPath, Vec<&Change>> = BTreeMap::new();
    for stored in records {
        for recorded in stored.body().work().into_iter().flat_map(|work| &work.changes) {
            if counts(stored, recorded) {
                changes.entry(&recorded.path).or_default().push(&recorded.change);
            }
        }
    }
    changes
}

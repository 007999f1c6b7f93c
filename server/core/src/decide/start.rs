//! Taking the focus: starting, resuming and reopening.

use super::{Decision, RequestContext, unknown_keys};
use crate::authored::config::Approvals;
use crate::basics::id::{TaskId, TypedName};
use crate::basics::list_path::is_task_list;
use crate::basics::path::{CONFIG, KB_DIR, RepoPath};
use crate::basics::text::{list, shell_word};
use crate::decide::approve::first_kb_approval_by_person;
use crate::decide::seal::{config_approval, may_approve_task, task_approval};
use crate::problem::{Code, Problem, Refusal};
use crate::project::drift::drift_problems;
use crate::project::{Project, State};
use crate::status::next_step::how_to_begin;
use crate::status::tasks::rejection_problem;
use crate::status::{blocked_problems, config_change, contract_change};
use crate::stored::base::Baseline;
use crate::stored::journal::{Event, Start, Work};
use crate::stored::ledger::ids_of;
use crate::stored::record::{Body, Handoff, StoredRecord};
use crate::survey::offer::Offer;
use crate::survey::scope::{Reach, Scope};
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
    let task = match task {
        Some(typed) => project.resolve(typed)?,
        None => obvious_task(project)?,
    };
    let state = project.state(&task);
    if state.is_finished() {
        let hint = format!("To work on it again, run `ambit reopen {}`.", shell_word(&task));
        return Err(Refusal::request(project.describe_state(&task), hint));
    }
    let has_focus_already = project.focus().is_some_and(|focus| *focus.id == task);
    let mut problems = vec![];
    if !has_focus_already {
        problems = [contract_change(project, &task), config_change(project)].into_iter().flatten().collect();
    }
    if project.handed_in(&task).is_some() {
        return begin_again(project, context, task, problems);
    }
    let origin = origin_of(project, &task);
    begin(project, context, task, origin, problems)
}

pub fn reopen<'a>(project: &'a Project, context: &RequestContext, task: &TypedName) -> Result<Beginning<'a>, Refusal> {
    let task = project.resolve(task)?;
    match project.state(&task) {
        State::Done => {}
        State::Implemented if project.handed_in(&task).is_some() => {}
        State::Dropped => context.needs_person("reopen a dropped task", &format!("reopen {}", shell_word(&task)))?,
        state => {
            let hint = format!("Run `ambit start {}`.", shell_word(&task));
            return Err(Refusal::request(format!("Task {task} is {state}, not done."), hint));
        }
    }
    begin_again(project, context, task, vec![])
}

/// Takes back a close, a drop, or an attempt that was handed in.
fn begin_again<'a>(
    project: &'a Project,
    context: &RequestContext,
    task: TaskId,
    problems: Vec<Problem>,
) -> Result<Beginning<'a>, Refusal> {
    let reopening = context.seal(ids_of(project.ledger.standing(&task)), Body::Reopening { task: task.clone() });
    let origin = project.last_work(&task).map_or(Origin::New, Origin::Ledger);
    let mut beginning = begin(project, context, task, origin, problems)?;
    beginning.records.push(reopening);
    Ok(beginning)
}

fn origin_of<'a>(project: &'a Project, task: &TaskId) -> Origin<'a> {
    if let Some(work) = project.journal.work.get(task) {
        // A pause or an attempt that someone else recorded since means that the baseline here is out of date.
        let standing = project.ledger.standing(task);
        let is_overtaken = standing.iter().any(|stored| stored.body().work().is_some() && !work.knows_of(&stored.id));
        if project.journal.focus.as_ref() == Some(task) || !is_overtaken {
            return Origin::Here(work);
        }
    }
    project.last_work(task).map_or(Origin::New, Origin::Ledger)
}

/// The task that `start` means with no name: the focus, the only one that is ready, or the only one that is begun.
fn obvious_task(project: &Project) -> Result<TaskId, Refusal> {
    let ready = project.ready();
    let Some(first) = ready.first() else {
        Refusal::unless_empty(drift_problems(project))?;
        return Err(Refusal::request("No task is ready to start.", how_to_begin(project)));
    };
    if first.focus || ready.len() == 1 {
        return Ok(first.id.clone());
    }
    let begun: Vec<_> = ready.iter().filter(|task| task.state == State::InProgress).collect();
    if let [only] = begun[..] {
        return Ok(only.id.clone());
    }
    let message = format!("Several tasks are ready: {}.", list(ready.iter().map(|task| &task.id)));
    Err(Refusal::request(message, "Name one: `ambit start TASK`."))
}

/// `problems` are those that the caller has found already, so that a refusal gives every reason at once.
fn begin<'a>(
    project: &Project,
    context: &RequestContext,
    task: TaskId,
    origin: Origin<'a>,
    mut problems: Vec<Problem>,
) -> Result<Beginning<'a>, Refusal> {
    if let Some(focus) = project.focus()
        && *focus.id != task
    {
        let problem = Problem::new(Code::FocusTaken, format!("Task {} has the focus.", focus.id));
        problems.insert(0, problem.hint("Run `ambit close` or `ambit pause` first."));
    }

    let mut approvals = vec![];
    let mut first_approvals = vec![];
    match project.approved_config() {
        Some(approved) => approvals.push(approved.stored.clone()),
        None => first_approvals.push(config_approval(project, context)),
    }
    match project.approved_contract(&task) {
        Some(approved) => approvals.push(approved.stored.clone()),
        None => first_approvals.push(task_approval(project, context, &task)),
    }
    let mut records = vec![];
    for approval in first_approvals {
        match approval {
            Ok(record) => records.push(record),
            Err(Refusal(more)) => problems.extend(more),
        }
    }
    for problem in [super::plan_problems(project, &task), blocked_problems(project, &task)].concat() {
        if !problems.contains(&problem) {
            problems.push(problem);
        }
    }
    Refusal::unless_empty(problems)?;

    approvals.extend(records.iter().cloned());
    // The config's approval comes first, then the task's.
    approvals.sort_by_key(|approval| approval.body().task().is_some());
    records.extend(first_kb_approval_by_person(project, context));
    let act = "start a task that is not approved yet";
    match &records[..] {
        [] => {}
        [only] if only.body().task().is_some() => may_approve_task(project, context, &task, act)?,
        _ if context.policy == Approvals::Review && project.approved_config().is_none() => {
            context.needs_person("approve the config, which no one has yet", "approve config")?
        }
        _ => context.needs_person(act, &format!("approve {}", shell_word(&task)))?,
    }

    let (Body::ConfigApproval { config, .. }, Body::Approval { contract, .. }) =
        (approvals[0].body(), approvals[1].body())
    else {
        unreachable!("a start that is not refused has both approvals")
    };
    let scope = Scope::of(contract, config);
    let offer = Offer { contract: contract.clone(), ships: project.ships(&task), is_by_person: context.by.is_person() };
    let mut warnings = unknown_keys(project, Some(&task));
    if let Some(rejection) = rejection_problem(project, &task) {
        warnings += &format!("\n{}", rejection.message);
    }
    Ok(Beginning { task, scope, offer, origin, approvals, records, warnings })
}

impl Beginning<'_> {
    /// `adopted` are the files that had changed already and now count as the task's.
    pub fn decision(self, context: &RequestContext, baseline: Baseline, adopted: &[RepoPath]) -> Decision {
        let message = self.message(&baseline, adopted);
        let mut start = Start {
            task: self.task,
            by: context.by.clone(),
            baseline: Arc::new(baseline),
            approvals: self.approvals,
            resumes: matches!(self.origin, Origin::Here(_)),
            reds: vec![],
            rulings: vec![],
        };
        if let Origin::Ledger(handoff) = self.origin {
            start.reds = handoff.reds.clone();
            start.rulings = handoff.rulings.clone();
        }
        let mut events: Vec<Event> = self.records.into_iter().map(Event::Recorded).collect();
        events.push(Event::Started(Box::new(start)));
        Decision { events, message }
    }

    fn message(&self, baseline: &Baseline, adopted: &[RepoPath]) -> String {
        let verb = if self.records.iter().any(|stored| matches!(stored.body(), Body::Reopening { .. })) {
            "Reopened"
        } else if matches!(self.origin, Origin::New) {
            "Started"
        } else {
            "Resumed"
        };
        let mut message = format!("{verb} task {}.", self.task);
        if self.records.iter().any(|stored| matches!(stored.body(), Body::ConfigApproval { .. })) {
            let has_rules = self.records.iter().any(|stored| matches!(stored.body(), Body::KbApproval { .. }));
            let what = if has_rules { format!("{CONFIG} and the rules in {KB_DIR}") } else { CONFIG.to_owned() };
            message += &format!("\nAs the first start here, it also approves {what}.");
        }
        let taken_over = list(adopted.iter().filter(|path| !is_task_list(path)));
        if !taken_over.is_empty() {
            message += &format!("\nIt takes over the changes already made to {taken_over}.");
        }
        let is_withheld = |path: &&RepoPath| !adopted.contains(path) && self.scope.reach(path) == Reach::Whole;
        let withheld = list(baseline.unoffered.iter().filter(is_withheld));
        if self.offer.ships && !withheld.is_empty() {
            message += &format!(
                "\nWhat is uncommitted in these stays out of its commits, unless a person runs `ambit allow PATH`: {withheld}."
            );
        }
        message + &self.warnings
    }
}

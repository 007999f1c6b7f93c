//! What goes into each commit and pull request of a feature that has a branch strategy.

use crate::authored::artefact::Artefact;
use crate::authored::feature_config::{BranchStrategy, Phase};
use crate::basics::change::{Change, RecordedChange};
use crate::basics::id::TaskId;
use crate::basics::list_path::is_task_list;
use crate::basics::path::{CONFIG, GLOSSARY, RepoPath};
use crate::basics::text::{markdown, shell_word, squeeze};
use crate::problem::{Code, Problem};
use crate::project::branches::integration_branch;
use crate::project::feature::Feature;
use crate::project::{Project, State};
use crate::status::feature_audit::mark_of;
use crate::stored::feature_record::Step;
use crate::stored::ledger::sort_oldest_first;
use crate::stored::record::{Body, Receipt, StoredRecord};
use crate::survey::Survey;
use crate::view::trace;
use std::collections::{BTreeMap, BTreeSet};

/// One step of a feature, as git and the forge should have it.
#[derive(Clone, Debug, PartialEq)]
pub struct Shipment {
    pub branch: String,
    pub message: String,
    /// What `ambit publish` takes to make this shipment, if it can.
    pub target: Option<String>,
    /// The files of the plan, and the records.
    pub files: BTreeSet<RepoPath>,
    pub proven: Option<Proven>,
    pub pull_request: Option<PullRequest>,
    /// Whether the request's base is the integration branch, and not the trunk.
    pub owns_base: bool,
}

/// A task's code, as its last close proved it.
#[derive(Clone, Debug, PartialEq)]
pub struct Proven {
    /// The file of that close's record.
    pub record: RepoPath,
    pub changes: BTreeMap<RepoPath, Change>,
    pub how_to_prove_again: String,
}

impl Shipment {
    /// Has the commit's message start with `subject`. Its trailers stay.
    pub fn reword(&mut self, subject: &str) {
        let trailers = self.message.split_once("\n\n").map_or("", |(_, trailers)| trailers);
        self.message = format!("{}\n\n{trailers}", subject.trim());
    }

    pub fn how_to_reword(&self) -> String {
        match &self.target {
            Some(target) => format!("run `ambit publish {target} --message \"TEXT\"`."),
            None => "first make the commit by hand, with `git commit`.".to_owned(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct PullRequest {
    pub base: String,
    pub title: String,
    pub body: String,
    pub is_draft: bool,
}

/// The plan and the records that every one of a feature's branches needs, with the records of `task`.
pub fn shared_files(feature: Feature, task: Option<&TaskId>) -> BTreeSet<RepoPath> {
    let kb = &feature.project.kb;
    let records = feature.project.ledger.records(|card| feature.has_task(&card.task));
    let records = records.filter(|stored| is_shared(feature, task, stored.body()));
    let mut files: BTreeSet<RepoPath> = records.map(StoredRecord::path).collect();
    files.extend([feature.id.config_file(), RepoPath::known(CONFIG), RepoPath::known(GLOSSARY)]);
    files.extend(Artefact::ALL.map(|artefact| feature.id.folder().join(artefact.file_name())));
    files.extend(kb.approved.keys().filter(|path| kb.written.get(*path) == kb.approved.get(*path)).cloned());
    files.extend(feature.chain());
    files.extend(feature.tasks().iter().map(|task| task.file()));
    files
}

/// A task has none if its feature has no branch strategy, or before its first close.
pub fn task_shipment(feature: Feature, task: &TaskId) -> Option<Shipment> {
    let project = feature.project;
    let branch = feature.branch_of(task)?;
    let receipt = project.receipt(task).or(project.pending_attempt(task))?;
    let proven = proven_code(project, receipt)?;
    let mut files = shared_files(feature, Some(task));
    files.retain(|path| !proven.changes.contains_key(path));
    files.extend(receipt.contract.source.iter().filter_map(|source| Some(project.item_of(source)?.list.path.clone())));
    files.extend(receipt.work.changes.iter().map(|recorded| recorded.path.clone()).filter(is_task_list));

    let state = project.state(task);
    let title = squeeze(&receipt.work.title);
    let message = format!("{title}\n\nAmbit-Task: {task}\nAmbit-State: {state}\n");
    let has_own_branch = feature.strategy() == BranchStrategy::PerTask;
    let pull_request = if has_own_branch {
        let body = trace::task_markdown(project, receipt);
        PullRequest { base: integration_branch(feature.id), title, body, is_draft: state != State::Done }
    } else {
        feature_pull_request(feature)?
    };
    Some(Shipment {
        branch,
        message,
        target: Some(shell_word(task)),
        files,
        proven: Some(proven),
        pull_request: Some(pull_request),
        owns_base: has_own_branch,
    })
}

/// On a single branch, work builds on the tasks that were closed before it, so those must be committed first.
/// These are the shipments, oldest first, whose records are among the `uncommitted` files.
pub fn overdue_shipments(feature: Feature, before: Option<&TaskId>, uncommitted: &BTreeSet<RepoPath>) -> Vec<Shipment> {
    if feature.strategy() != BranchStrategy::SingleBranch {
        return vec![];
    }
    let mut records: Vec<&StoredRecord> = feature.project.ledger.records(|card| feature.has_task(&card.task)).collect();
    records.retain(|stored| uncommitted.contains(&stored.path()));
    sort_oldest_first(&mut records);
    let mut shipments = vec![];
    for stored in records {
        let Some(task) = stored.body().task() else { continue };
        if task.feature().as_ref() != Some(feature.id) {
            continue;
        }
        let Some(shipment) = task_shipment(feature, task) else { continue };
        if shipment.proven.as_ref().is_none_or(|proven| proven.record != stored.path()) {
            continue;
        }
        if Some(task) == before {
            break;
        }
        shipments.push(shipment);
    }
    shipments
}

/// The integration branch. It is offered to the trunk only once a person has let the feature ship.
pub fn feature_shipment(feature: Feature) -> Option<Shipment> {
    if feature.plan()?.feature_config.branch_strategy == BranchStrategy::None {
        return None;
    }
    let phase = feature.phase();
    let verb = match (phase, feature.record?.step) {
        (Phase::Shipped, _) => "Ship",
        (_, Step::Closed(Phase::Implement)) => "Finish the tasks of",
        (_, Step::Closed(Phase::Audit)) => "Audit",
        _ => "Plan",
    };
    let title = squeeze(&feature.title());
    Some(Shipment {
        branch: integration_branch(feature.id),
        message: format!("{verb} “{title}”\n\nAmbit-Feature: {}\nAmbit-Phase: {phase}\n", feature.id),
        target: Some(shell_word(feature.id)),
        files: shared_files(feature, None),
        proven: None,
        pull_request: if phase == Phase::Shipped { feature_pull_request(feature) } else { None },
        owns_base: false,
    })
}

/// The edits that the integration branch lacks, since what is pushed must be what was proven. `survey` is against HEAD.
pub fn uncommitted_problems(feature: Feature, survey: &Survey) -> Vec<Problem> {
    if feature.strategy() == BranchStrategy::None {
        return vec![];
    }
    let Some(plan) = feature.plan() else { return vec![] };
    let shared = shared_files(feature, None);
    let branch = integration_branch(feature.id);
    let mut problems = vec![];
    for (path, changed) in &survey.changes {
        let is_new_file = changed.change.before.is_none();
        let predates_feature = plan.origin.uncommitted.contains(&mark_of(path, &changed.change.after));
        if is_new_file || predates_feature || shared.contains(path) || survey.scope.is_free(path) {
            continue;
        }
        let is_this_edit = |recorded: &RecordedChange| recorded.path == *path && recorded.change == changed.change;
        let hint = match feature.receipts().into_iter().find(|receipt| receipt.work.changes.iter().any(is_this_edit)) {
            Some(receipt) => format!("Run `ambit publish {}`.", shell_word(&receipt.work.task)),
            None => format!(
                "Undo it, or make it in a task: `ambit new \"Title\" --feature {} --changed`.",
                shell_word(feature.id)
            ),
        };
        let message = format!("{path} has an edit that the branch {branch} lacks.");
        problems.push(Problem::new(Code::Unpublished, message).at(path, 1).hint(hint));
    }
    problems
}

pub fn unmerged_problem(feature: Feature, task: &TaskId, branch: &str) -> Problem {
    let integration = integration_branch(feature.id);
    Problem::new(Code::Unmerged, format!("Task {task} is done on {branch}, which is not merged into {integration}."))
        .at(&task.file(), feature.project.line_of(task, None))
        .hint(format!("Merge its pull request, or run `git switch {integration} && git merge {}`.", shell_word(branch)))
}

fn is_shared(feature: Feature, task: Option<&TaskId>, body: &Body) -> bool {
    if let Body::Feature(record) = body {
        return record.feature == *feature.id;
    }
    // The config and the rules hold on every branch.
    let Some(subject) = body.subject() else { return true };
    if task.is_some() && subject.task() == task {
        return true;
    }
    // The record of a close is committed only with the code that it proves.
    let goes_with_code = body.attempt().is_some();
    let stays_on_task_branch =
        body.is_standing() && !matches!(body, Body::Drop(_)) && feature.strategy() == BranchStrategy::PerTask;
    subject.feature().as_ref() == Some(feature.id) && !goes_with_code && !stays_on_task_branch
}

fn proven_code(project: &Project, receipt: &Receipt) -> Option<Proven> {
    let task = &receipt.work.task;
    let mut attempts: Vec<&StoredRecord> =
        project.ledger.about_task(task).iter().filter(|stored| stored.body().attempt().is_some()).collect();
    sort_oldest_first(&mut attempts);
    let record = attempts.iter().find(|stored| stored.body().attempt() == Some(receipt))?.path();

    // A later attempt may take back a change that an earlier one committed.
    let mut changes = BTreeMap::new();
    for recorded in attempts.iter().filter_map(|stored| stored.body().work()).flat_map(|work| &work.changes) {
        changes.insert(recorded.path.clone(), recorded.change.reversed());
    }
    for recorded in &receipt.work.changes {
        changes.insert(recorded.path.clone(), recorded.change.clone());
    }
    // A list is ticked after the proof, so it is committed as the plan is.
    changes.retain(|path, _| !is_task_list(path));
    let mut steps = "`ambit close`".to_owned();
    if project.state(task) == State::Done {
        steps = format!("`ambit reopen {}`, and then {steps}", shell_word(task));
    }
    let how_to_prove_again = format!("Look at that change, and run {steps}, which proves it as it now is.");
    Some(Proven { record, changes, how_to_prove_again })
}

fn feature_pull_request(feature: Feature) -> Option<PullRequest> {
    let mut body = format!("**Objective:** {}\n", markdown(&feature.objective()));
    if feature.record?.audit.is_some() && feature.phase() >= Phase::Ship {
        body += "\nThe audit found it complete.\n";
    }
    for receipt in feature.receipts() {
        body += &format!("\n{}", trace::task_markdown(feature.project, receipt));
    }
    Some(PullRequest {
        base: feature.plan()?.origin.trunk.clone(),
        title: squeeze(&feature.title()),
        body,
        is_draft: feature.phase() != Phase::Shipped,
    })
}

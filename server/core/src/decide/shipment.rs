//! Under a branch strategy: the names of the branches, and what goes into each commit and pull request.

use crate::authored::feature_config::{BranchStrategy, Phase};
use crate::basics::change::{Change, RecordedChange};
use crate::basics::id::TaskId;
use crate::basics::path::{CONFIG, GLOSSARY, RepoPath};
use crate::basics::text::{markdown, shell_word, squeeze};
use crate::problem::{Code, Problem};
use crate::project::State;
use crate::project::branches::integration_branch;
use crate::project::feature::Feature;
use crate::stored::record::{Body, StoredRecord};
use crate::survey::{JudgedChange, Survey};
use crate::view::trace;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// One step of a feature, as git and the forge should have it.
#[derive(Clone, Debug, PartialEq)]
pub struct Shipment {
    pub branch: String,
    pub message: String,
    /// What `ambit publish` takes to make this shipment, if it can.
    pub target: Option<String>,
    /// The plan and the records.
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

/// The plan and the records that every one of its branches needs, with the records of `task`.
pub fn shared_files(feature: Feature, task: Option<&TaskId>) -> BTreeSet<RepoPath> {
    let (project, tasks) = (feature.project, feature.tasks());
    let is_wanted = |stored: &&StoredRecord| match (stored.body().subject(), stored.body()) {
        (Some(own), body) => {
            let is_branch_bound =
                body.is_standing() && !matches!(body, Body::Drop(_)) && feature.strategy() == BranchStrategy::PerTask;
            // The record of a close is committed only with the code that it proves.
            let goes_alone = !is_branch_bound && body.attempt().is_none();
            (task.is_some() && own.task() == task) || (own.feature().as_ref() == Some(feature.id) && goes_alone)
        }
        (None, Body::Feature(record)) => record.feature == *feature.id,
        (None, _) => true,
    };
    let records = project.ledger.all().filter(is_wanted).map(StoredRecord::path);
    let own = [feature.id.config_file(), RepoPath::known(CONFIG), RepoPath::known(GLOSSARY)];
    let templates = crate::authored::artefact::Artefact::ALL.map(|it| feature.id.folder().join(it.file_name()));
    records
        .chain(own)
        .chain(templates)
        .chain(
            project
                .kb
                .approved
                .keys()
                .filter(|path| project.kb.written.get(*path) == project.kb.approved.get(*path))
                .cloned(),
        )
        .chain(feature.chain())
        .chain(tasks.iter().map(|task| task.file()))
        .collect()
}

/// Nothing under `none`, or before the task's first close.
pub fn task_shipment(feature: Feature, task: &TaskId) -> Option<Shipment> {
    let (project, branch) = (feature.project, feature.branch_of(task)?);
    let receipt = project.receipt(task).or(project.draft(task))?;
    let is_done = project.state(task) == State::Done;
    let title = squeeze(&receipt.work.title);
    let mut attempts: Vec<&StoredRecord> =
        project.ledger.about_task(task).iter().filter(|it| it.body().attempt().is_some()).collect();
    attempts.sort_by_key(|stored| stored.record.at);
    // A later attempt may take back a change that an earlier one committed.
    let earlier = attempts.iter().filter_map(|stored| stored.body().work()).flat_map(|work| &work.changes);
    let mut changes: BTreeMap<RepoPath, Change> = earlier.map(|it| (it.path.clone(), it.change.reversed())).collect();
    changes.extend(receipt.work.changes.iter().map(|it| (it.path.clone(), it.change.clone())));
    let record = attempts.iter().find(|stored| stored.body().attempt() == Some(receipt))?.path();
    let again = if is_done { format!("`ambit reopen {}`, and then ", shell_word(task)) } else { String::new() };
    let how_to_prove_again =
        format!("Look at that change, and run {again}`ambit close`, which proves it as it now is.");
    let mut files = shared_files(feature, Some(task));
    files.retain(|path| !changes.contains_key(path));
    let pull_request = match feature.strategy() {
        BranchStrategy::PerTask => PullRequest {
            base: integration_branch(feature.id),
            title: title.clone(),
            body: trace::task_markdown(project, receipt),
            is_draft: !is_done,
        },
        _ => feature_pull_request(feature)?,
    };
    let message = format!("{title}\n\nAmbit-Task: {task}\nAmbit-State: {}\n", project.state(task));
    Some(Shipment {
        branch,
        message,
        target: Some(shell_word(task)),
        files,
        proven: Some(Proven { record, changes, how_to_prove_again }),
        pull_request: Some(pull_request),
        owns_base: feature.strategy() == BranchStrategy::PerTask,
    })
}

/// On one branch, work builds on the tasks that were closed before it. These are theirs, oldest first, whose
/// records are among the `uncommitted` files.
pub fn overdue_shipments(feature: Feature, before: Option<&TaskId>, uncommitted: &BTreeSet<RepoPath>) -> Vec<Shipment> {
    if feature.strategy() != BranchStrategy::SingleBranch {
        return vec![];
    }
    let mut records: Vec<&StoredRecord> =
        feature.project.ledger.all().filter(|it| uncommitted.contains(&it.path())).collect();
    records.sort_by_key(|stored| stored.record.at);
    let mut shipments = vec![];
    for stored in records {
        let Some(task) = stored.body().task().filter(|task| task.feature().as_ref() == Some(feature.id)) else {
            continue;
        };
        let is_of_record = |it: &Shipment| it.proven.as_ref().is_some_and(|proven| proven.record == stored.path());
        let Some(shipment) = task_shipment(feature, task).filter(is_of_record) else { continue };
        if Some(task) == before {
            break;
        }
        shipments.push(shipment);
    }
    shipments
}

/// The integration branch. It is offered to the trunk only once a person has let the feature ship.
pub fn feature_shipment(feature: Feature) -> Option<Shipment> {
    feature.plan().filter(|plan| plan.feature_config.branch_strategy != BranchStrategy::None)?;
    let phase = feature.phase();
    let verb = match feature.record?.step {
        _ if phase == Phase::Shipped => "Ship",
        crate::stored::feature_record::Step::Closed(Phase::Implement) => "Finish the tasks of",
        crate::stored::feature_record::Step::Closed(Phase::Audit) => "Audit",
        _ => "Plan",
    };
    Some(Shipment {
        branch: integration_branch(feature.id),
        message: format!(
            "{verb} “{}”\n\nAmbit-Feature: {}\nAmbit-Phase: {phase}\n",
            squeeze(&feature.title()),
            feature.id
        ),
        target: Some(shell_word(feature.id)),
        files: shared_files(feature, None),
        proven: None,
        pull_request: feature_pull_request(feature).filter(|_| phase == Phase::Shipped),
        owns_base: false,
    })
}

fn feature_pull_request(feature: Feature) -> Option<PullRequest> {
    let tasks: String = feature
        .receipts()
        .iter()
        .map(|receipt| format!("\n{}", trace::task_markdown(feature.project, receipt)))
        .collect();
    let verdict = feature
        .record?
        .audit
        .as_ref()
        .filter(|_| feature.phase() >= Phase::Ship)
        .map(|_| "\nThe audit found it complete.\n");
    Some(PullRequest {
        base: feature.plan()?.origin.trunk.clone(),
        title: squeeze(&feature.title()),
        body: format!("**Objective:** {}\n{}{tasks}", markdown(&feature.objective()), verdict.unwrap_or_default()),
        is_draft: feature.phase() != Phase::Shipped,
    })
}

/// What is pushed must be what was proven. `survey` is against HEAD.
pub fn uncommitted_problems(feature: Feature, survey: &Survey) -> Vec<Problem> {
    let Some(plan) = feature.plan().filter(|_| feature.strategy() != BranchStrategy::None) else { return vec![] };
    let shared = shared_files(feature, None);
    let edited = survey.changes.iter().filter(|(path, it)| {
        let was_there =
            plan.origin.uncommitted.contains(&crate::status::feature_audit::mark_of(path, &it.change.after));
        it.change.before.is_some() && !was_there && !shared.contains(*path) && !survey.scope.is_free(path)
    });
    let problem = |(path, changed): (&RepoPath, &Arc<JudgedChange>)| {
        let is_it = |recorded: &RecordedChange| recorded.path == *path && recorded.change == changed.change;
        let hint = match feature.receipts().into_iter().find(|receipt| receipt.work.changes.iter().any(is_it)) {
            Some(receipt) => format!("Run `ambit publish {}`.", shell_word(&receipt.work.task)),
            None => format!(
                "Undo it, or make it in a task: `ambit new \"Title\" --feature {} --changed`.",
                shell_word(feature.id)
            ),
        };
        Problem::new(
            Code::Unpublished,
            format!("{path} has an edit that the branch {} lacks.", integration_branch(feature.id)),
        )
        .at(path, 1)
        .hint(hint)
    };
    edited.map(problem).collect()
}

pub fn unmerged_problem(feature: Feature, task: &TaskId, branch: &str) -> Problem {
    let integration = integration_branch(feature.id);
    Problem::new(Code::Unmerged, format!("Task {task} is done on {branch}, which is not merged into {integration}."))
        .at(&task.file(), feature.project.line_of(task, None))
        .hint(format!("Merge its pull request, or run `git switch {integration} && git merge {}`.", shell_word(branch)))
}

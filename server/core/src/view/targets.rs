//! What a command may be meant for when a person runs it by name, and not from something that shows its target.

use super::shown::open_requests;
use crate::authored::feature_config::Phase;
use crate::basics::contract::amendments;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::basics::text::squeeze;
use crate::basics::unified::unified;
use crate::problem::Problem;
use crate::problem::action::{Action, ApprovalTarget, Command};
use crate::project::Project;
use crate::project::drift::drift_problems;
use crate::project::feature::Feature;
use crate::project::kb::{self, Starters};
use crate::project::source_edits::source_problems;
use crate::status::plan_edits::plan_edit_problems;
use std::collections::BTreeSet;

/// The actions to choose among. Each title names its target.
#[derive(Debug)]
pub struct Targets {
    pub question: &'static str,
    pub actions: Vec<Action>,
    /// What to say if there is none.
    pub when_none: &'static str,
}

pub fn to_reject(project: &Project) -> Targets {
    let reject = |title: String| Action::new(Command::Reject, title);
    let mut actions = vec![];
    for task in project.journal.work.keys() {
        for request in open_requests(project, task) {
            let title = format!("The request of task {task} for {}: {}", request.pattern, squeeze(&request.note));
            actions.push(reject(title).task(task).path(&RepoPath::known(&request.pattern)));
        }
    }
    for task in implemented(project) {
        actions.push(reject(format!("Attempt {} at task {task}", project.attempts(task))).task(task));
    }
    for feature in project.features() {
        if feature.awaits_sign_off() {
            actions
                .push(reject(format!("The {} of feature {}", what_is_judged(feature), feature.id)).feature(feature.id));
        }
    }
    Targets { question: "What is rejected?", actions, when_none: "No request, attempt or plan awaits an answer." }
}

/// The task in focus comes first, and then those that are implemented.
pub fn to_close(project: &Project) -> Targets {
    let focus = project.focus().map(|focus| focus.id);
    let others = implemented(project).into_iter().filter(|task| Some(*task) != focus);
    let close = |task: &TaskId| {
        Action::new(Command::Close, format!("{} ({task}, {})", project.title(task), project.state(task))).task(task)
    };
    let actions = focus.into_iter().chain(others).map(close).collect();
    Targets { question: "The task to close", actions, when_none: "No task is in focus or implemented." }
}

pub fn to_reconcile(project: &Project) -> Targets {
    let actions = offered(&drift_problems(project), Command::Reconcile);
    Targets { question: "What is to be done about the drift?", actions, when_none: "Nothing has drifted." }
}

/// `problems` are those of the work tree.
pub fn to_accept(problems: &[Problem]) -> Targets {
    let actions = offered(problems, Command::Accept);
    Targets { question: "What may stay as it is?", actions, when_none: "No problem awaits a person's acceptance." }
}

pub fn to_decide_on(project: &Project, finding: &str) -> Targets {
    let findings = project.all_findings();
    let actions = findings.iter().filter(|ruled| ruled.finding.id == finding).flat_map(|ruled| ruled.rulings());
    Targets { question: "What is to follow?", actions: actions.collect(), when_none: "That finding is gone." }
}

/// What a person judges at a feature's gate.
pub fn what_is_judged(feature: Feature) -> &'static str {
    if feature.phase() == Phase::Ship { "result" } else { "plan" }
}

/// All that was edited after its approval, and new rules. The config is last, as it says who may approve the rest.
pub fn edits_to_approve(project: &Project) -> Vec<ApprovalTarget> {
    let mut targets = vec![];
    for task in project.unshelved_files.keys() {
        if project.approved_contract(task).is_some() && !project.state(task).is_finished() {
            targets.push(ApprovalTarget::Task(task.into()));
        }
    }
    targets.extend(project.unshipped_features().iter().map(|feature| ApprovalTarget::Task(feature.id.typed_name())));
    if project.approved_config().is_some() {
        targets.extend([ApprovalTarget::Kb, ApprovalTarget::Config]);
    }
    targets.retain(|target| !unapproved_change(project, target).is_empty());
    targets
}

/// The tasks that are ready for their first approval, and a config that has had none.
pub fn drafts_to_approve(project: &Project) -> Targets {
    let mut actions = vec![];
    for (task, file) in project.unshelved_files.iter() {
        let is_new = project.approved_contract(task).is_none() && !project.state(task).is_finished();
        if is_new && file.obstacles(&task.file()).is_empty() {
            let action = Action::new(Command::Approve, format!("{} ({task})", file.title));
            actions.push(action.approving(ApprovalTarget::Task(task.into())));
        }
    }
    if project.approved_config().is_none() {
        actions.push(Action::new(Command::Approve, "The config").approving(ApprovalTarget::Config));
    }
    Targets { question: "What is approved?", actions, when_none: "Nothing has changed since the last approval." }
}

/// The question to put before an approval, with all that it would put in force on the lines below.
pub fn approval_question(project: &Project, target: &ApprovalTarget, starters: Starters) -> Option<String> {
    let mut lines = unapproved_change(project, target);
    if lines.is_empty() {
        return None;
    }
    let what = match target {
        ApprovalTarget::Config => "the config".to_owned(),
        ApprovalTarget::Kb => "the rules and prompts".to_owned(),
        ApprovalTarget::Task(name) if project.named_feature(name).is_some() => format!("feature {name}"),
        ApprovalTarget::Task(name) => {
            if project.approved_config().is_none() {
                lines.push("\nThe config is approved with it:".to_owned());
                lines.extend(config_change(project));
            }
            format!("task {name}")
        }
    };
    if *target != ApprovalTarget::Kb && project.approves_first_rules_too() {
        lines.extend(first_rules(project, starters));
    }
    Some(format!("Approve this for {what}?\n{}", lines.join("\n")))
}

fn unapproved_change(project: &Project, target: &ApprovalTarget) -> Vec<String> {
    match target {
        ApprovalTarget::Config => config_change(project),
        ApprovalTarget::Kb => rules_change(project),
        ApprovalTarget::Task(name) => match project.named_feature(name) {
            Some(feature) => plan_edit_problems(feature).into_iter().map(|problem| problem.message).collect(),
            None => project.resolve(name).map(|task| contract_change(project, &task)).unwrap_or_default(),
        },
    }
}

fn contract_change(project: &Project, task: &TaskId) -> Vec<String> {
    let Some(written) = project.task_file(task).and_then(|file| file.valid_contract()) else { return vec![] };
    let approved = project.approved_contract(task).map(|approved| approved.terms.terms()).unwrap_or_default();
    let mut lines = amendments(&approved, &written.terms());
    let mut source_edits = source_problems(project, task);
    source_edits.retain(|problem| !problem.actions.is_empty());
    lines.extend(source_edits.into_iter().map(|problem| problem.message));
    for rewording in project.reworded(task) {
        lines.push(format!("{}:{}", rewording.requirement, rewording.describe()));
    }
    lines
}

fn config_change(project: &Project) -> Vec<String> {
    let Some(written) = &project.config_file.config else { return vec![] };
    let approved = project.approved_config().map(|approved| approved.terms.terms()).unwrap_or_default();
    amendments(&approved, &written.terms())
}

fn rules_change(project: &Project) -> Vec<String> {
    let kb = &project.kb;
    let mut diffs = vec![];
    for path in kb.written.keys().chain(kb.approved.keys()).collect::<BTreeSet<_>>() {
        let approved = kb.approved.get(path).map_or("", String::as_str);
        let written = kb.written.get(path).map_or("", String::as_str);
        if approved != written {
            diffs.push(unified(path, approved, written));
        }
    }
    diffs
}

/// A starter rule that is as Ambit wrote it is only named. Any other text is shown whole.
fn first_rules(project: &Project, starters: Starters) -> Vec<String> {
    let mut lines = vec!["\nThese rules and prompts are approved with it:".to_owned()];
    for (path, text) in &project.kb.written {
        if starters.iter().any(|(id, starter)| kb::path_of(id) == *path && kb::normalise(starter) == *text) {
            lines.push(format!("+ {path}, as Ambit wrote it"));
        } else {
            lines.push(unified(path, "", text));
        }
    }
    lines
}

fn implemented(project: &Project) -> Vec<&TaskId> {
    let awaits_answer = |task: &&TaskId| project.pending_attempt(task).is_some() && !project.state(task).is_finished();
    project.ledger.unshelved_tasks().filter(awaits_answer).collect()
}

fn offered(problems: &[Problem], command: Command) -> Vec<Action> {
    let mut actions: Vec<Action> = vec![];
    for action in problems.iter().flat_map(|problem| &problem.actions) {
        if action.command == command && !actions.iter().any(|known| known.does_the_same_as(action)) {
            actions.push(action.clone());
        }
    }
    actions
}

//! Binds an act to what was shown. An action that an editor shows carries a digest of the state that it is about, and
//! is refused once that state has changed.

use crate::authored::feature_config::Phase;
use crate::basics::id::{Digest, FeatureId, TaskId};
use crate::basics::path::RepoPath;
use crate::basics::text::unify_line_ends;
use crate::problem::action::{Action, ApprovalTarget, Command};
use crate::problem::{Problem, Refusal};
use crate::project::feature::Feature;
use crate::project::source_edits::source_problems;
use crate::project::{Focus, Project};
use crate::stored::journal::ScopeRequest;
use crate::stored::ledger::{ids_of, live};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Gives the text of a file of the work tree.
pub type TextOf<'a> = &'a dyn Fn(&RepoPath) -> Option<String>;

/// An action that names its own task, so that it never falls back on the focus.
#[derive(Clone, Debug, PartialEq)]
pub struct BoundAction {
    pub action: Action,
    /// An action that only shows something, or that may be repeated at no loss, has none.
    pub shown: Option<Shown>,
}

/// The state that an action was offered in. An editor hands it back unread.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shown {
    about: Matter,
    digest: Digest,
}

/// The part of a project that an act depends on. It leaves out evidence, which the act's own runs may add to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Matter {
    /// Where the task stands, and whether it has the focus.
    Task(TaskId),
    /// That, and the task's terms as they are written and as they are approved.
    Terms(TaskId),
    Criterion(TaskId, String),
    /// The task's change to one file.
    Change(TaskId, RepoPath),
    Request(TaskId, String),
    /// Where the feature stands, and in `propose`, the plan that is to be judged.
    Phase(FeatureId),
    Plan(FeatureId),
    Config,
    Rules,
    Finding(String),
    Drift(TaskId),
}

impl BoundAction {
    pub fn of(project: &Project, action: Action) -> Self {
        let action = with_its_task(project, action);
        let shown = Matter::of(project, &action).map(|about| Shown::now(project, about, &|_| None));
        Self { action, shown }
    }

    /// A quick fix that lets a change stay is also bound to the text of the file that has the change.
    pub fn fixing(project: &Project, text_of: TextOf, problem: &Problem, action: Action) -> Self {
        let mut bound = Self::of(project, action);
        if matches!(bound.action.command, Command::Accept | Command::Disown)
            && let Some(task) = &bound.action.task
            && let Some(path) = &problem.path
        {
            bound.shown = Some(Shown::now(project, Matter::Change(task.clone(), path.clone()), text_of));
        }
        bound
    }
}

impl Shown {
    pub fn require_current(&self, project: &Project, text_of: TextOf) -> Result<(), Refusal> {
        if *self == Self::now(project, self.about.clone(), text_of) {
            return Ok(());
        }
        let message = format!("{} since this was shown, so nothing was done.", self.about.what_happened());
        Err(Refusal::request(message, "Look at it as it is now, and choose again."))
    }

    fn now(project: &Project, about: Matter, text_of: TextOf) -> Self {
        Self { digest: Digest::of(&about.state(project, text_of)), about }
    }
}

impl Matter {
    fn of(project: &Project, action: &Action) -> Option<Self> {
        if let Some(target) = &action.approves {
            return Some(Self::of_approval(project, target));
        }
        match action.command {
            Command::Review => return action.problem.clone().map(Self::Finding),
            Command::Approve if action.task.is_none() => return action.feature.clone().map(Self::Plan),
            Command::Close | Command::Reject if action.task.is_none() => {
                return action.feature.clone().map(Self::Phase);
            }
            _ => {}
        }
        let task = action.task.clone()?;
        match action.command {
            Command::Approve | Command::Prove => Some(Self::Terms(task)),
            Command::Attest => Some(Self::Criterion(task, action.criterion.clone()?)),
            Command::Reconcile => Some(Self::Drift(task)),
            Command::Allow | Command::Reject => match &action.path {
                Some(pattern) if open_request(project, &task, pattern.as_str()).is_some() => {
                    Some(Self::Request(task, pattern.to_string()))
                }
                _ => Some(Self::Task(task)),
            },
            Command::Start
            | Command::Close
            | Command::Pause
            | Command::Reopen
            | Command::Drop
            | Command::Probe
            | Command::Revert
            | Command::Disown
            | Command::Accept => Some(Self::Task(task)),
            Command::New
            | Command::Verify
            | Command::Log
            | Command::Diff
            | Command::Trace
            | Command::Report
            | Command::Review
            | Command::Restore => None,
        }
    }

    fn of_approval(project: &Project, target: &ApprovalTarget) -> Self {
        match target {
            ApprovalTarget::Config => Self::Config,
            ApprovalTarget::Kb => Self::Rules,
            ApprovalTarget::Task(name) => match project.named_feature(name) {
                Some(feature) => Self::Plan(feature.id.clone()),
                None => Self::Terms(name.as_task_id()),
            },
        }
    }

    fn state(&self, project: &Project, text_of: TextOf) -> Value {
        match self {
            Self::Task(task) => standing(project, task),
            Self::Terms(task) => json!([standing(project, task), terms(project, task)]),
            Self::Criterion(task, id) => {
                let mut criteria = project.contract(task).into_iter().flat_map(|contract| &contract.criteria);
                json!([standing(project, task), criteria.find(|criterion| criterion.id == *id)])
            }
            Self::Change(task, path) => {
                // An editor may write other line ends than it shows, and add a last one.
                let text = text_of(path).map(|text| unify_line_ends(&text).trim_end().to_owned());
                json!([standing(project, task), text])
            }
            Self::Request(task, pattern) => json!(open_request(project, task, pattern).map(|request| &request.note)),
            Self::Phase(id) => json!(project.feature(id).map(phase)),
            Self::Plan(id) => json!(project.feature(id).map(plan)),
            Self::Config => config(project),
            Self::Rules => json!([project.kb.live, project.kb.written]),
            Self::Finding(id) => {
                let findings = project.all_findings();
                let mut named = findings.iter().filter(|ruled| ruled.finding.id == *id);
                json!(named.next().map(|ruled| (ruled.status, ruled.note)))
            }
            Self::Drift(task) => json!(project.drift_of(task)),
        }
    }

    fn what_happened(&self) -> String {
        match self {
            Self::Task(task) | Self::Terms(task) | Self::Criterion(task, _) => format!("Task {task} has changed"),
            Self::Change(task, path) => format!("{path} or task {task} has changed"),
            Self::Request(task, pattern) => format!("The request of task {task} for {pattern} was answered or changed"),
            Self::Phase(id) | Self::Plan(id) => format!("Feature {id} has changed"),
            Self::Config => "The config has changed".to_owned(),
            Self::Rules => "The rules have changed".to_owned(),
            Self::Finding(id) => format!("Finding {id} was decided or fixed"),
            Self::Drift(task) => format!("The drift of task {task} was answered or has changed"),
        }
    }
}

/// The requests of a task that await an answer, whether it is in focus or paused.
pub fn open_requests<'a>(project: &'a Project, task: &'a TaskId) -> Vec<&'a ScopeRequest> {
    project.tasks_in_hand().filter(|in_hand| in_hand.id == task).flat_map(Focus::open_requests).collect()
}

fn open_request<'a>(project: &'a Project, task: &'a TaskId, pattern: &str) -> Option<&'a ScopeRequest> {
    open_requests(project, task).into_iter().find(|request| request.pattern == pattern)
}

/// An action that names no task, and would act on the focus, is for the task that has the focus as it is shown.
fn with_its_task(project: &Project, action: Action) -> Action {
    let acts_on_focus = match action.command {
        Command::Allow | Command::Disown | Command::Accept | Command::Probe | Command::Pause | Command::Verify => true,
        Command::Close | Command::Reject => action.feature.is_none(),
        Command::Revert => action.path.as_ref().is_some_and(|path| !path.is_ambit_file()),
        _ => false,
    };
    match project.focus() {
        Some(focus) if acts_on_focus && action.task.is_none() => action.task(focus.id),
        _ => action,
    }
}

fn standing(project: &Project, task: &TaskId) -> Value {
    json!([ids_of(project.ledger.standing(task)), project.journal.focus.as_ref() == Some(task)])
}

fn terms(project: &Project, task: &TaskId) -> Value {
    let written = project.task_file(task).map(|file| (&file.contract, project.wording(task, &file.contract)));
    let approvals = project.approved_contract(task).map(|approved| approved.live);
    // The approval of a task takes in a config that was never approved.
    let first_config = if project.approved_config().is_none() { config(project) } else { Value::Null };
    let source_edits: Vec<String> = source_problems(project, task).into_iter().map(|problem| problem.message).collect();
    json!([written, approvals, first_config, source_edits])
}

fn config(project: &Project) -> Value {
    match project.approved_config() {
        Some(approved) => json!([project.config_file.config, approved.live]),
        // The first approval of a config takes in the rules.
        None => json!([project.config_file.config, project.kb.written]),
    }
}

fn phase(feature: Feature) -> Value {
    if feature.phase() == Phase::Propose {
        return plan(feature);
    }
    json!([latest_records(feature), feature.phase()])
}

fn plan(feature: Feature) -> Value {
    json!([latest_records(feature), feature.plan_digest(), feature.proposed()])
}

fn latest_records(feature: Feature) -> Vec<Digest> {
    ids_of(live(feature.project.ledger.about_feature(feature.id).iter().collect()))
}

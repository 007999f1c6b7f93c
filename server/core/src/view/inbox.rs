//! All that awaits a person, with the one command that answers each thing.

use crate::authored::config::Approvals;
use crate::authored::feature_config::Phase;
use crate::basics::id::{Digest, FeatureId, TaskId};
use crate::basics::path::{CONFIG, RepoPath};
use crate::basics::text::{count, shell_word};
use crate::problem::action::{Action, ApprovalTarget, Command};
use crate::problem::disposition::Disposition;
use crate::problem::{Code, Problem};
use crate::project::drift::{drift_problems, rewording_problems};
use crate::project::feature::Feature;
use crate::project::source_edits::source_problems;
use crate::project::{Focus, Project, State};
use crate::pull_request::Review;
use crate::status::phase_conditions::plan_obstacles;
use crate::status::plan_edits::plan_edit_problems;
use crate::status::tasks::request_problem;
use crate::status::{config_change, contract_change};
use crate::stored::record::{Body, StoredRecord};
use jiff::Timestamp;
use serde::Serialize;
use std::collections::HashSet;
use std::path::PathBuf;

/// One work tree of the repository.
pub struct TreeState {
    pub root: PathBuf,
    pub project: Project,
    pub policy: Approvals,
    pub written_at: WrittenAt,
}

/// Says when one of a work tree's files was last written.
pub type WrittenAt = Box<dyn Fn(&RepoPath) -> Option<Timestamp> + Send>;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct InboxItem {
    pub kind: Kind,
    pub task: Option<TaskId>,
    pub feature: Option<FeatureId>,
    /// A sentence, then any detail on further lines.
    pub message: String,
    pub since: Timestamp,
    pub work_tree: PathBuf,
    /// The shell command that says yes to it, from any of the work trees.
    pub command: String,
    /// The file in `work_tree` that it is about, with a line.
    pub place: Option<(RepoPath, u32)>,
    /// The word by which an answer names it.
    #[serde(skip)]
    pub target: Option<String>,
    /// It stays the same for as long as the same thing awaits. For an implemented task, it is the id of the attempt.
    #[serde(skip)]
    pub digest: Digest,
    #[serde(skip)]
    pub answers: Vec<Action>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Implemented,
    Request,
    /// A task, the config, a plan or the rules are new or edited.
    Approval,
    Finding,
    Drift,
    Gate,
    /// A work tree can't be read, so what awaits there is not known.
    Unreadable,
}

/// Oldest first. What several work trees have is listed for the first of them, and not at all once one has an answer.
pub fn items(trees: &[TreeState]) -> Vec<InboxItem> {
    let mut seen = HashSet::new();
    let mut items = vec![];
    for tree in trees {
        let gatherer = Gatherer { tree, project: &tree.project, all_trees: trees };
        items.extend(gatherer.all().into_iter().filter(|item| seen.insert(item.digest.clone())));
    }
    items.sort_by_key(|item| item.since);
    items
}

impl InboxItem {
    pub fn of_lost_work_tree(root: PathBuf, now: Timestamp) -> Self {
        let cause = format!("{} is gone. If it was moved, run `git worktree repair` in its new place.", root.display());
        Self { command: "git worktree prune".to_owned(), ..Self::of_unreadable(root, &[awaiting(cause)], now) }
    }
    pub fn of_unreadable(root: PathBuf, problems: &[Problem], now: Timestamp) -> Self {
        let cause = problems.first().map_or("", |problem| &problem.message);
        Self {
            kind: Kind::Unreadable,
            task: None,
            feature: None,
            message: format!("Ambit can't tell what awaits in this work tree. {cause}"),
            since: now,
            command: format!("ambit -C {} doctor", shell_word(root.display())),
            place: None,
            target: None,
            digest: Digest::of(&root.display().to_string()),
            work_tree: root,
            answers: vec![],
        }
    }
}

struct Gatherer<'a> {
    tree: &'a TreeState,
    project: &'a Project,
    all_trees: &'a [TreeState],
}

impl Gatherer<'_> {
    fn all(&self) -> Vec<InboxItem> {
        let project = self.project;
        let mut items = Vec::from_iter(self.config());
        items.extend(
            project.kb.edit_problems().iter().map(|problem| self.of_problem(Kind::Approval, problem, "approve", "kb")),
        );
        for task in project.unshelved_ids().into_iter().filter(|task| !project.state(task).is_finished()) {
            let of_task = [self.implemented(task), self.terms(task)].into_iter().flatten();
            items.extend(of_task.map(|item| InboxItem { task: Some(task.clone()), feature: task.feature(), ..item }));
        }
        items.extend(self.requests());
        items.extend(self.findings());
        for (rewording, problem) in project.drift().into_iter().zip(drift_problems(project)) {
            let item = self.of_problem(Kind::Drift, &problem, "reconcile --reopen", rewording.task.as_str());
            items.push(InboxItem { feature: rewording.task.feature(), task: Some(rewording.task), ..item });
        }
        for feature in project.unshipped_features() {
            items.extend(self.feature(feature).map(|item| InboxItem { feature: Some(feature.id.clone()), ..item }));
        }
        items
    }

    fn config(&self) -> Option<InboxItem> {
        let problem = match (self.project.approved_config(), &self.project.config_file.config) {
            (Some(_), _) => config_change(self.project)?,
            (None, Some(config)) if self.tree.policy != Approvals::Anyone => {
                let message = format!("The config is not approved yet:\n{}", config.terms().join("\n"));
                let approve = Action::new(Command::Approve, "Approve the config").approving(ApprovalTarget::Config);
                awaiting(message).at(&RepoPath::known(CONFIG), 1).offer(approve)
            }
            (None, _) => return None,
        };
        Some(self.of_problem(Kind::Approval, &problem, "approve", "config"))
    }

    fn implemented(&self, task: &TaskId) -> Option<InboxItem> {
        let project = self.project;
        // One that builds on a rejected task waits for the agent, and not for a person.
        if project.state(task) != State::Implemented || !project.open_dependencies(task).is_empty() {
            return None;
        }
        let stored =
            project.ledger.standing(task).into_iter().rfind(|stored| matches!(stored.body(), Body::Attempt(_)))?;
        if self.is_answered_elsewhere(task, stored) {
            return None;
        }
        let attempt = stored.body().attempt()?;
        let files = count(attempt.work.changes.len(), "file", "files");
        let mut message = format!("Task {task} is implemented, with {files} changed: {}", attempt.work.title);
        message.extend(Review::of_receipt(attempt).leading_notices().iter().map(|notice| format!("\n{notice}")));
        let problem = awaiting(message)
            .at(&task.file(), project.line_of(task, None))
            .offer(Action::new(Command::Close, format!("Close task {task}")).task(task))
            .offer(Action::new(Command::Reject, format!("Reject task {task}")).task(task));
        // A feature's task is accepted while it has the focus.
        let is_paused = attempt.to_judge.is_none() && project.focus().is_none_or(|focus| focus.id != task);
        let item = self.of_problem(Kind::Implemented, &problem, "close", task.as_str());
        let command = if is_paused {
            format!("{} && {}", self.command("start", task.as_str()), item.command)
        } else {
            item.command.clone()
        };
        Some(InboxItem { since: stored.record.at, digest: stored.id.clone(), command, ..item })
    }

    /// A task's definition that no one has approved as it is now written, and that no agent can.
    fn terms(&self, task: &TaskId) -> Option<InboxItem> {
        let project = self.project;
        let written = project.task_file(task)?.valid_contract()?;
        let is_approved_elsewhere = |tree: &TreeState| {
            tree.root != self.tree.root
                && tree.project.approved_contract(task).is_some_and(|approved| approved.terms == written)
        };
        let problem = match project.approved_contract(task) {
            Some(approved) if approved.matches_file => {
                let mut problems = rewording_problems(project, task).into_iter().chain(source_problems(project, task));
                problems.find(|problem| !problem.actions.is_empty())?
            }
            _ if project.agent_may_approve(task) || self.all_trees.iter().any(is_approved_elsewhere) => return None,
            Some(_) => contract_change(project, task)?,
            None => self.new_terms(task)?,
        };
        Some(self.of_problem(Kind::Approval, &problem, "approve", task.as_str()))
    }

    /// A feature's tasks are approved with its plan, and under `review` a task waits only for the config.
    fn new_terms(&self, task: &TaskId) -> Option<Problem> {
        let project = self.project;
        let file = project.task_file(task)?;
        let needs_no_approval = match self.tree.policy {
            Approvals::Anyone => true,
            Approvals::Review => project.approved_config().is_none(),
            Approvals::Person => false,
        };
        if needs_no_approval || project.feature_of(task).is_some() || !file.obstacles(&task.file()).is_empty() {
            return None;
        }
        let mut lines = vec![format!("Task {task} is not approved yet: {}", file.title)];
        if project.is_reviewed_afterwards(task) {
            lines.extend(project.why_terms_need_person(task, &file.contract, &[]));
        }
        lines.extend(file.contract.terms());
        let approve = Action::new(Command::Approve, format!("Approve task {task}")).task(task);
        Some(awaiting(lines.join("\n")).at(&task.file(), project.line_of(task, None)).offer(approve))
    }

    fn requests(&self) -> Vec<InboxItem> {
        self.project.tasks_in_hand().flat_map(|in_hand| self.requests_of(in_hand)).collect()
    }

    fn requests_of(&self, focus: Focus) -> Vec<InboxItem> {
        let task = focus.id;
        let mut items = vec![];
        for request in focus.open_requests() {
            let problem = request_problem(focus, request).at(&task.file(), self.project.files_line(task));
            let item = self.of_problem(Kind::Request, &problem, "allow", &request.pattern);
            let digest = Digest::of(&(task, &request.pattern, request.at));
            items.push(InboxItem {
                task: Some(task.clone()),
                feature: task.feature(),
                since: request.at,
                command: format!("{} --task {}", item.command, shell_word(task)),
                digest,
                ..item
            });
        }
        items
    }

    fn findings(&self) -> Vec<InboxItem> {
        let mut items = vec![];
        for ruled in self.project.all_findings().iter().filter(|ruled| ruled.status == Disposition::Pending) {
            let item =
                self.of_problem(Kind::Finding, &ruled.problem(ruled.finding.line), "review accept", &ruled.finding.id);
            let since = self.project.rounds(ruled.subject).first().map_or(item.since, |(stored, _)| stored.record.at);
            items.push(InboxItem {
                task: ruled.subject.task().cloned(),
                feature: ruled.subject.feature(),
                since,
                ..item
            });
        }
        items
    }

    fn feature(&self, feature: Feature) -> Option<InboxItem> {
        let id = feature.id;
        let phase = feature.phase();
        if phase != Phase::Propose
            && let Some(edit) = plan_edit_problems(feature).first()
        {
            return Some(self.of_problem(Kind::Approval, edit, "approve", id.as_str()));
        }
        if !feature.awaits_sign_off() || (phase == Phase::Propose && !plan_obstacles(feature).is_empty()) {
            return None;
        }
        let what = if phase == Phase::Propose { "has a plan to approve" } else { "is ready to ship" };
        let (path, line) = feature.home();
        let problem = awaiting(format!("Feature {id} {what}: {}", feature.title()))
            .at(&path, line)
            .offer(Action::new(Command::Close, format!("Close {phase} of feature {id}")).feature(id))
            .offer(Action::new(Command::Reject, format!("Reject {phase} of feature {id}")).feature(id));
        let item = self.of_problem(Kind::Gate, &problem, "close", id.as_str());
        let since = self.project.ledger.about_feature(id).iter().map(|stored| stored.record.at).max();
        Some(InboxItem { since: since.unwrap_or(item.since), ..item })
    }

    fn is_answered_elsewhere(&self, task: &TaskId, attempt: &StoredRecord) -> bool {
        let mut records = self.all_trees.iter().flat_map(|tree| tree.project.ledger.about_task(task));
        records.any(|later| later.record.supersedes.contains(&attempt.id))
    }

    /// The item dates from the last write to the problem's file, and `ambit VERB TARGET` answers it.
    fn of_problem(&self, kind: Kind, problem: &Problem, verb: &str, target: &str) -> InboxItem {
        let line = problem.lines.map_or(1, |lines| lines.first);
        InboxItem {
            kind,
            task: None,
            feature: None,
            message: match &problem.path {
                Some(path) if problem.code == Code::ContractChanged => format!("{path}: {}", problem.message),
                _ => problem.message.clone(),
            },
            since: problem.path.as_ref().and_then(&self.tree.written_at).unwrap_or_default(),
            work_tree: self.tree.root.clone(),
            command: self.command(verb, target),
            place: problem.path.clone().map(|path| (path, line)),
            target: Some(target.to_owned()),
            digest: Digest::of(&(&problem.path, &problem.message)),
            answers: problem.actions.clone(),
        }
    }

    fn command(&self, verb: &str, target: &str) -> String {
        let folder = if self.all_trees.len() > 1 {
            format!(" -C {}", shell_word(self.tree.root.display()))
        } else {
            String::new()
        };
        format!("ambit{folder} {verb} {}", shell_word(target))
    }
}

fn awaiting(message: String) -> Problem {
    Problem::new(Code::NeedsPerson, message)
}

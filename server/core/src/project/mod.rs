//! All that is stored about a repository's tasks, and the states that follow from it.

pub mod approval;
pub mod attempts;
pub mod branches;
pub mod drift;
pub mod feature;
pub mod findings;
pub mod kb;
pub mod panel;
pub mod requests;
pub mod requirement;

use crate::authored::config::{Config, ConfigFile};
use crate::authored::document::Document;
use crate::authored::feature_config::{FeatureConfig, FeatureConfigFile, Tier};
use crate::authored::task_file::TaskFile;
use crate::basics::contract::Contract;
use crate::basics::contract::Criterion;
use crate::basics::contract::Proof;
use crate::basics::id::TypedName;
use crate::basics::id::{FeatureId, TaskId};
use crate::basics::path::{CONFIG, RepoPath};
use crate::basics::text::{MAX_WRITTEN_BYTES, did_you_mean};
use crate::problem::{Problem, Refusal};
use crate::stored::base::Baseline;
use crate::stored::journal::{Journal, Work};
use crate::stored::ledger::Ledger;
use crate::stored::record::Waiver;
use crate::stored::record::{Body, Handoff, Receipt, StoredRecord};
use feature::FeatureSummary;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Project {
    pub config_file: Arc<ConfigFile>,
    pub task_files: Arc<BTreeMap<TaskId, Arc<TaskFile>>>,
    pub feature_configs: Arc<BTreeMap<FeatureId, FeatureConfigFile>>,
    /// The Markdown files that features and requirements are in, even those that are missing.
    pub documents: Arc<BTreeMap<RepoPath, Arc<Document>>>,
    pub kb: Arc<kb::Kb>,
    /// What is wrong with files that are meant for Ambit, and are none of those above.
    pub unread: Arc<Vec<Problem>>,
    pub ledger: Arc<Ledger>,
    pub journal: Arc<Journal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Review,
    Implemented,
    InProgress,
    Todo,
    Blocked,
    Done,
    Dropped,
}

/// The task being worked on, with the terms that bind it.
#[derive(Clone, Copy, Debug)]
pub struct Focus<'a> {
    pub id: &'a TaskId,
    pub work: &'a Work,
    pub contract: &'a Contract,
    pub config: &'a Config,
    /// Its feature's.
    pub feature_config: Option<&'a FeatureConfig>,
    /// Whether an attempt awaits a person's word.
    pub has_attempt: bool,
    /// Whether a close commits and pushes.
    pub ships: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub tasks: Vec<TaskSummary>,
    pub features: Vec<FeatureSummary>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskSummary {
    pub id: TaskId,
    pub title: String,
    pub state: State,
    pub focus: bool,
    /// The dependencies that are not done.
    pub waits_for: Vec<TaskId>,
}

impl Focus<'_> {
    /// Whether it takes two closes: one to `implemented`, and a person's to `done`.
    pub fn needs_sign_off(&self) -> bool {
        self.feature_config.is_some_and(|feature_config| feature_config.tier != Tier::Small)
    }
}

impl State {
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Done | Self::Dropped)
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Review => "review",
            Self::Implemented => "implemented",
            Self::InProgress => "in-progress",
            Self::Todo => "todo",
            Self::Blocked => "blocked",
            Self::Done => "done",
            Self::Dropped => "dropped",
        })
    }
}

impl Project {
    pub fn task_file(&self, task: &TaskId) -> Option<&TaskFile> {
        self.task_files.get(task).map(Arc::as_ref)
    }

    /// Whether a change to this file can change the project.
    pub fn reads(&self, path: &RepoPath) -> bool {
        path.is_ambit_file() || self.documents.contains_key(path)
    }

    /// Whether approvals and the drift gate hold this file, so that it needs no task. Any draft can name any
    /// file as its spec, so that alone is not enough.
    pub fn is_part_of_a_plan(&self, path: &RepoPath) -> bool {
        if path.is_ambit_file() {
            return true;
        }
        let is_markdown = path.extension().is_some_and(|it| matches!(&*it.to_lowercase(), "md" | "markdown"));
        let is_of_a_feature = || self.features().into_iter().any(|feature| feature.chain().contains(path));
        is_markdown && self.documents.get(path).is_some_and(|it| !it.requirements.is_empty() || is_of_a_feature())
    }

    /// Reads an editor's unsaved text in place of the file. False when no rule reads that file.
    pub fn overlay(&mut self, path: &RepoPath, text: &str) -> bool {
        match TaskId::of_file(path) {
            _ if text.len() as u64 > MAX_WRITTEN_BYTES => return false,
            Some(task) => {
                drop(Arc::make_mut(&mut self.task_files).insert(task.clone(), Arc::new(TaskFile::parse(&task, text))))
            }
            None if path.as_str() == CONFIG => self.config_file = Arc::new(ConfigFile::parse(text)),
            None if self.documents.contains_key(path) => {
                drop(Arc::make_mut(&mut self.documents).insert(path.clone(), Arc::new(Document::parse(text))))
            }
            None => match FeatureId::of_path(path).filter(|id| id.config_file() == *path) {
                Some(id) => drop(
                    Arc::make_mut(&mut self.feature_configs).insert(id.clone(), FeatureConfigFile::parse(&id, text)),
                ),
                None => return false,
            },
        }
        true
    }

    pub fn focus(&self) -> Option<Focus<'_>> {
        let (id, work) = self.focus_work()?;
        Some(Focus {
            id,
            work,
            contract: self.approved_contract(id)?.terms,
            config: self.approved_config()?.terms,
            feature_config: self.feature_of(id).map(|it| it.feature_config),
            has_attempt: self.draft(id).is_some(),
            ships: self.ships(id),
        })
    }

    /// Whether Ambit commits and pushes this task's work.
    pub fn ships(&self, task: &TaskId) -> bool {
        self.feature_of(task).and_then(|feature| feature.branch_of(task)).is_some()
    }

    pub fn baseline(&self) -> Option<Arc<Baseline>> {
        self.focus().map(|focus| focus.work.baseline.clone())
    }

    /// A pull that brings the task's receipt ends the focus.
    pub(crate) fn focus_work(&self) -> Option<(&TaskId, &Work)> {
        let (id, work) = self.journal.work.get_key_value(self.journal.focus.as_ref()?)?;
        (!self.recorded_state(id).is_some_and(State::is_finished)).then_some((id, work))
    }

    /// The task that a typed name means: that id, in any letter case, or the one task of that name
    /// in a feature.
    pub fn resolve(&self, typed: &TypedName) -> Result<TaskId, Refusal> {
        let exact = typed.as_task_id();
        if self.exists(&exact) {
            return Ok(exact);
        }
        let ids = self.ids();
        let name = typed.as_str().to_lowercase();
        let fits = |id: &&&TaskId| {
            let id = id.as_str().to_lowercase();
            id == name || id.split_once('/').is_some_and(|(_, task)| task == name)
        };
        if let [only] = ids.iter().filter(fits).collect::<Vec<_>>()[..] {
            return Ok((*only).clone());
        }
        let hint = did_you_mean(typed.as_str(), ids.iter().map(|id| id.as_str()));
        Err(Refusal::request(
            format!("There is no task `{typed}`."),
            hint.unwrap_or("`ambit list` shows the tasks.".into()),
        ))
    }

    pub fn exists(&self, task: &TaskId) -> bool {
        self.task_files.contains_key(task)
            || self.recorded_state(task).is_some()
            || self.journal.focus.as_ref() == Some(task)
    }

    pub fn ids(&self) -> BTreeSet<&TaskId> {
        let without_file =
            self.ledger.tasks().chain(&self.journal.focus).filter(|task| !self.task_files.contains_key(*task));
        self.task_files.keys().chain(without_file.filter(|task| self.exists(task))).collect()
    }

    pub fn state(&self, task: &TaskId) -> State {
        // A new draft awaits a person again.
        let is_redrafted = || {
            let drafts = self.ledger.standing(task).into_iter().filter(|stored| stored.body().attempt().is_some());
            let reviews = self.rounds(&task.into());
            drafts
                .into_iter()
                .any(|draft| reviews.iter().all(|(review, _)| draft.record.supersedes.contains(&review.id)))
        };
        match self.recorded_state(task) {
            state
                if !state.is_some_and(State::is_finished)
                    && !self.open_findings(&task.into()).is_empty()
                    && !is_redrafted() =>
            {
                State::Review
            }
            Some(state) => state,
            None if self.journal.work.contains_key(task) => State::InProgress,
            None if self.open_dependencies(task).is_empty()
                && self.feature_of(task).is_none_or(|it| it.plan().is_some()) =>
            {
                State::Todo
            }
            None => State::Blocked,
        }
    }

    /// After a merge, any receipt that is not superseded means done.
    fn recorded_state(&self, task: &TaskId) -> Option<State> {
        let standing = self.ledger.standing(task);
        let has = |is_kind: fn(&Body) -> bool| standing.iter().any(|stored| is_kind(stored.body()));
        if has(|body| matches!(body, Body::Receipt(_))) {
            Some(State::Done)
        } else if has(|body| matches!(body, Body::Drop(_))) {
            Some(State::Dropped)
        } else if has(|body| matches!(body, Body::Attempt(_))) {
            Some(State::Implemented)
        } else {
            (!standing.is_empty()).then_some(State::InProgress)
        }
    }

    pub fn receipt(&self, task: &TaskId) -> Option<&Receipt> {
        self.ledger.standing(task).into_iter().find_map(StoredRecord::receipt)
    }

    /// Where work on a task was last left: its receipt or handoff, even behind a reopening.
    pub fn last_work(&self, task: &TaskId) -> Option<&Handoff> {
        let (records, standing) = (self.ledger.about_task(task), self.ledger.standing(task));
        let behind =
            records.iter().filter(|earlier| standing.iter().any(|later| later.record.supersedes.contains(&earlier.id)));
        let receipt = self.receipt(task).map(|receipt| &receipt.work);
        // A pause leaves a draft standing, and is the later of the two.
        let pauses = standing.iter().copied().filter(|stored| stored.body().attempt().is_none());
        receipt.or_else(|| pauses.chain(standing.iter().copied()).chain(behind).find_map(|stored| stored.body().work()))
    }

    /// The approved contract, or for a task that has none, as much as its file gives.
    pub fn contract(&self, task: &TaskId) -> Option<&Contract> {
        self.approved_contract(task).map(|approved| approved.terms).or_else(|| Some(&self.task_file(task)?.contract))
    }

    pub fn title(&self, task: &TaskId) -> String {
        let recorded = || match self.approved_contract(task).map(|approved| approved.stored.body()) {
            Some(Body::Approval { title, .. }) => Some(title.clone()),
            _ => self.last_work(task).map(|work| work.title.clone()),
        };
        self.task_file(task).map(|file| file.title.clone()).or_else(recorded).unwrap_or_else(|| task.to_string())
    }

    /// A dependency as `task` means it: in a feature, a bare name is first a task of that feature.
    pub fn dependency(&self, task: &TaskId, written: &TaskId) -> TaskId {
        let sibling = task.feature().map(|feature| feature.task(written.as_str()));
        sibling.filter(|sibling| self.exists(sibling)).unwrap_or_else(|| written.clone())
    }

    pub fn open_dependencies(&self, task: &TaskId) -> Vec<TaskId> {
        let written = self.contract(task).into_iter().flat_map(|contract| &contract.blocked_by);
        let dependencies = written.map(|written| self.dependency(task, written));
        dependencies.filter(|dependency| self.recorded_state(dependency) != Some(State::Done)).collect()
    }

    pub fn summary(&self, task: &TaskId) -> TaskSummary {
        let state = self.state(task);
        TaskSummary {
            id: task.clone(),
            title: self.title(task),
            state,
            focus: !state.is_finished() && self.journal.focus.as_ref() == Some(task),
            waits_for: if state.is_finished() { vec![] } else { self.open_dependencies(task) },
        }
    }

    /// Every task: the focus, then by state and id.
    pub fn list(&self) -> Vec<TaskSummary> {
        let mut tasks: Vec<TaskSummary> = self.ids().into_iter().map(|task| self.summary(task)).collect();
        tasks.sort_by_key(|task| (!task.focus, task.state));
        tasks
    }

    pub fn listing(&self) -> Listing {
        Listing { tasks: self.list(), features: self.features().iter().map(|it| it.summary()).collect() }
    }

    /// The tasks that can be worked on now: the focus, paused ones, then those not begun, with
    /// drafts that are not complete last.
    pub fn ready(&self) -> Vec<TaskSummary> {
        let mut tasks = self.list();
        tasks.retain(|task| {
            task.focus || (!task.state.is_finished() && task.state != State::Blocked && task.waits_for.is_empty())
        });
        let is_draft = |id: &TaskId| self.task_file(id).is_none_or(|file| !file.obstacles(&id.file()).is_empty());
        tasks.sort_by_cached_key(|task| !task.focus && is_draft(&task.id));
        tasks
    }

    /// The line of a criterion, or the title's when the file no longer has it.
    pub fn line_of(&self, task: &TaskId, criterion: Option<&str>) -> u32 {
        let Some(file) = self.task_file(task) else { return 1 };
        criterion.and_then(|id| file.places.criteria.get(id)).copied().unwrap_or(file.places.title)
    }

    pub fn files_line(&self, task: &TaskId) -> u32 {
        self.task_file(task).and_then(|file| file.places.files).unwrap_or(1)
    }

    /// A done task's proofs, less those whose tests a person let a later task weaken.
    pub fn standing_proofs<'a>(&'a self, receipt: &'a Receipt) -> Vec<(&'a Criterion, &'a Proof)> {
        let closed_at = self.ledger.standing(&receipt.work.task).iter().map(|stored| stored.record.at).max();
        let later =
            self.ledger.all().filter(|stored| Some(stored.record.at) > closed_at).filter_map(StoredRecord::receipt);
        let weakened: Vec<&Waiver> = later.flat_map(|it| &it.work.rulings).map(|ruling| &ruling.waiver).collect();
        let proofs = receipt.contract.criteria.iter().flat_map(|it| it.proofs.iter().map(move |proof| (it, proof)));
        proofs.filter(|(_, proof)| !weakened.iter().any(|waiver| waiver.retires(proof))).collect()
    }
}

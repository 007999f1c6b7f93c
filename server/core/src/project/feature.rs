//! A feature: tasks that move through fixed phases together, under the same settings.

use super::{Project, State};
use crate::authored::feature_config::{FeatureConfig, FeatureConfigFile, Phase, Tier};
use crate::basics::id::{Digest, FeatureId, TaskId, TypedName};
use crate::basics::path::RepoPath;
use crate::basics::text::did_you_mean;
use crate::problem::Refusal;
use crate::stored::feature_record::{FeatureRecord, Plan};
use crate::stored::ledger::live;
use crate::stored::record::{Receipt, StoredRecord};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy)]
pub struct Feature<'a> {
    pub project: &'a Project,
    pub id: &'a FeatureId,
    pub file: Option<&'a FeatureConfigFile>,
    pub record: Option<&'a FeatureRecord>,
    /// The settings in force. They are the approved ones, or the file's until there are any.
    pub feature_config: &'a FeatureConfig,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FeatureSummary {
    pub id: FeatureId,
    pub title: String,
    pub phase: Phase,
    pub tier: Tier,
    pub path: RepoPath,
    pub done: usize,
    pub tasks: usize,
    /// Whether a person has to close its phase.
    #[serde(rename = "is_at_gate")]
    pub awaits_sign_off: bool,
}

impl Project {
    /// A folder of tasks with no `config.yml` is not a feature, but only a way to group them.
    pub fn feature(&self, id: &FeatureId) -> Option<Feature<'_>> {
        let records = live(self.ledger.about_feature(id).iter().collect());
        // Where merged branches disagree, the one that is behind counts.
        let record = records.into_iter().filter_map(StoredRecord::feature).min_by_key(|record| record.phase);
        let (id, file) = match self.feature_configs.get_key_value(id) {
            Some((id, file)) => (id, Some(file)),
            None => (&record?.feature, None),
        };
        let feature_config = match record.and_then(|record| record.plan.as_ref()) {
            Some(plan) => &plan.feature_config,
            None => &file?.feature_config,
        };
        Some(Feature { project: self, id, file, record, feature_config })
    }

    pub fn feature_of(&self, task: &TaskId) -> Option<Feature<'_>> {
        self.feature(&task.feature()?)
    }

    pub fn features(&self) -> Vec<Feature<'_>> {
        let ids: BTreeSet<&FeatureId> = self.feature_configs.keys().chain(self.ledger.features()).collect();
        ids.into_iter().filter_map(|id| self.feature(id)).collect()
    }

    pub fn unshipped_features(&self) -> Vec<Feature<'_>> {
        let mut features = self.features();
        features.retain(|feature| feature.phase() != Phase::Shipped);
        features
    }

    /// The feature that a typed name or path means. A task of just that name takes precedence.
    pub fn named_feature(&self, typed: &TypedName) -> Option<Feature<'_>> {
        if self.exists(&typed.as_task_id()) {
            return None;
        }
        let name = match feature_of_typed_path(typed) {
            Some(id) => id.as_str().to_lowercase(),
            None => typed.as_str().to_lowercase(),
        };
        self.features().into_iter().find(|feature| feature.id.as_str().to_lowercase() == name)
    }

    /// The feature that a request names, or if it names none, the one that it obviously means.
    pub fn require_feature(&self, typed: Option<&TypedName>) -> Result<Feature<'_>, Refusal> {
        const HINT: &str = "`ambit list` shows them, and `ambit feature new` begins one.";
        let Some(typed) = typed else {
            return self.obvious_feature().ok_or_else(|| Refusal::request("Name a feature.", HINT));
        };
        if let Some(feature) = self.named_feature(typed) {
            return Ok(feature);
        }
        let suggestion = did_you_mean(typed.as_str(), self.features().iter().map(|feature| feature.id.as_str()));
        Err(Refusal::request(format!("There is no feature `{typed}`."), suggestion.unwrap_or(HINT.into())))
    }

    /// The feature of the task in focus, or else the only one that has not shipped, or else the only one.
    fn obvious_feature(&self) -> Option<Feature<'_>> {
        if let Some(feature) = self.focus().and_then(|focus| self.feature_of(focus.id)) {
            return Some(feature);
        }
        if let [only] = self.unshipped_features()[..] {
            return Some(only);
        }
        if let [only] = self.features()[..] {
            return Some(only);
        }
        None
    }
}

impl<'a> Feature<'a> {
    /// What a person last approved.
    pub fn plan(self) -> Option<&'a Plan> {
        self.record?.plan.as_ref()
    }

    /// The settings as they are written, which the next approval would put in force.
    pub fn proposed(self) -> &'a FeatureConfig {
        self.file.and_then(FeatureConfigFile::valid).unwrap_or(self.feature_config)
    }

    pub fn phase(self) -> Phase {
        let Some(record) = self.record else { return Phase::Explore };
        // A task that is added or reopened takes the feature back to `implement`.
        if record.phase > Phase::Implement && record.outcomes != self.outcomes() {
            return Phase::Implement;
        }
        record.phase
    }

    /// Whether only a person can close the phase that the feature is in.
    pub fn awaits_sign_off(self) -> bool {
        matches!(self.phase(), Phase::Propose | Phase::Ship)
    }

    /// The tasks that have a file, and those that were approved or worked on and have lost theirs.
    pub fn tasks(self) -> BTreeSet<&'a TaskId> {
        // Task files are sorted by id, so those of one feature are next to each other.
        let first_possible = TaskId::new(&format!("{}/", self.id));
        let cards = self.project.ledger.shelf.cards_from(&first_possible).take_while(|card| self.has_task(&card.task));
        let shelved = cards.filter(|card| card.has_file).map(|card| &card.task);
        let from_first = self.project.unshelved_files.range(first_possible..).map(|(task, _)| task);
        let written = from_first.take_while(|task| self.has_task(task));
        let approved = self.plan().into_iter().flat_map(|plan| &plan.tasks);
        let worked_on = self.record.into_iter().flat_map(|record| record.outcomes.keys());
        written.chain(shelved).chain(approved).chain(worked_on).collect()
    }

    /// Whether the task's id puts it in this feature.
    pub fn has_task(self, task: &TaskId) -> bool {
        task.feature().as_ref() == Some(self.id)
    }

    /// The tasks that are not dropped.
    pub fn live_tasks(self) -> Vec<&'a TaskId> {
        self.tasks().into_iter().filter(|task| self.project.state(task) != State::Dropped).collect()
    }

    /// For each task, the ids of the records that say where it stands.
    pub fn outcomes(self) -> BTreeMap<TaskId, Vec<Digest>> {
        self.tasks().into_iter().map(|task| (task.clone(), self.project.ledger.standing_ids(task))).collect()
    }

    pub fn receipts(self) -> Vec<&'a Receipt> {
        self.tasks().into_iter().filter_map(|task| self.project.receipt(task)).collect()
    }

    pub fn summary(self) -> FeatureSummary {
        let tasks = self.live_tasks();
        let (path, _line) = self.home();
        FeatureSummary {
            id: self.id.clone(),
            title: self.title(),
            phase: self.phase(),
            tier: self.feature_config.tier,
            path,
            done: tasks.iter().filter(|task| self.project.state(task) == State::Done).count(),
            tasks: tasks.len(),
            awaits_sign_off: self.awaits_sign_off(),
        }
    }
}

/// The feature whose folder a typed path is in. A path that ends in `#ID` names a requirement instead.
fn feature_of_typed_path(typed: &TypedName) -> Option<FeatureId> {
    let path = RepoPath::parse(typed.as_str()).ok()?;
    if path.name().contains('#') {
        return None;
    }
    FeatureId::of_path(&path)
}

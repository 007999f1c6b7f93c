//! A feature: tasks that move through fixed phases together, under one set of dials.

use super::{Project, State};
use crate::authored::artefact::{self, Artefact};
use crate::authored::document::{Digests, Document};
use crate::authored::feature_config::{FeatureConfig, FeatureConfigFile, Phase, Tier};
use crate::basics::id::TypedName;
use crate::basics::id::{Digest, FeatureId, TaskId};
use crate::basics::path::{GLOSSARY, RepoPath};
use crate::basics::text::did_you_mean;
use crate::problem::Refusal;
use crate::stored::feature_record::{FeatureRecord, Plan};
use crate::stored::ledger::live;
use crate::stored::record::Receipt;
use crate::stored::record::StoredRecord;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

static NO_DOCUMENT: LazyLock<Document> = LazyLock::new(|| Document::unreadable("does not exist".into()));

#[derive(Clone, Copy)]
pub struct Feature<'a> {
    pub project: &'a Project,
    pub id: &'a FeatureId,
    pub file: Option<&'a FeatureConfigFile>,
    pub record: Option<&'a FeatureRecord>,
    /// Those in force: the approved ones, or before that, the file's.
    pub feature_config: &'a FeatureConfig,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    /// A folder of tasks with no `config.yml` is only a way to group them.
    pub fn feature(&self, id: &FeatureId) -> Option<Feature<'_>> {
        // Where merged branches disagree, the one that is behind counts.
        let record = live(self.ledger.about_feature(id).iter().collect())
            .into_iter()
            .filter_map(StoredRecord::feature)
            .min_by_key(|it| it.phase);
        let file = self.feature_configs.get_key_value(id);
        let feature_config = record
            .and_then(|it| Some(&it.plan.as_ref()?.feature_config))
            .or(file.map(|(_, file)| &file.feature_config))?;
        let id = file.map(|(id, _)| id).or(record.map(|it| &it.feature))?;
        Some(Feature { project: self, id, file: file.map(|(_, file)| file), record, feature_config })
    }

    pub fn feature_of(&self, task: &TaskId) -> Option<Feature<'_>> {
        self.feature(&task.feature()?)
    }

    pub fn features(&self) -> Vec<Feature<'_>> {
        let ids: BTreeSet<&FeatureId> = self.feature_configs.keys().chain(self.ledger.features()).collect();
        ids.into_iter().filter_map(|id| self.feature(id)).collect()
    }

    /// The feature that a typed name or path means. A task of just that name comes first.
    pub fn named_feature(&self, typed: &TypedName) -> Option<Feature<'_>> {
        let by_path = RepoPath::parse(typed.as_str())
            .ok()
            .filter(|path| !path.name().contains('#'))
            .and_then(|path| FeatureId::of_path(&path));
        let name = by_path.as_ref().map_or(typed.as_str(), FeatureId::as_str).to_lowercase();
        self.features()
            .into_iter()
            .find(|it| it.id.as_str().to_lowercase() == name && !self.exists(&typed.as_task_id()))
    }

    /// With no name: the focus's, or the only one that has not shipped, or the only one.
    pub fn require_feature(&self, typed: Option<&TypedName>) -> Result<Feature<'_>, Refusal> {
        let all = self.features();
        let open: Vec<Feature> = all.iter().copied().filter(|it| it.phase() != Phase::Shipped).collect();
        let only = match (&open[..], &all[..]) {
            ([only], _) | (_, [only]) => Some(*only),
            _ => None,
        };
        let obvious = || self.focus().and_then(|focus| self.feature_of(focus.id)).or(only);
        typed.map_or_else(obvious, |typed| self.named_feature(typed)).ok_or_else(|| {
            let near = typed.and_then(|typed| did_you_mean(typed.as_str(), all.iter().map(|it| it.id.as_str())));
            let message = typed.map_or("Name a feature.".into(), |typed| format!("There is no feature `{typed}`."));
            Refusal::request(
                message,
                near.unwrap_or("`ambit list` shows them, and `ambit feature new` begins one.".into()),
            )
        })
    }

    /// It follows the file, so that a spec can move before that is approved.
    pub fn spec_of(&self, id: &FeatureId) -> RepoPath {
        let feature_config = self
            .feature_configs
            .get(id)
            .and_then(FeatureConfigFile::valid)
            .or_else(|| Some(self.feature(id)?.feature_config));
        feature_config
            .and_then(|feature_config| feature_config.spec.clone())
            .unwrap_or_else(|| id.folder().join(Artefact::Spec.file_name()))
    }

    pub fn document(&self, path: &RepoPath) -> &Document {
        self.documents.get(path).map_or(&NO_DOCUMENT, AsRef::as_ref)
    }

    /// The Markdown files that the rules read. An intent, once read, may name more.
    pub fn wanted_documents(&self) -> BTreeSet<RepoPath> {
        let written = self.task_files.iter().map(|(task, file)| (task, &file.contract));
        let recorded = self.ledger.all().filter_map(|stored| stored.body().task().zip(stored.body().contract()));
        let named = written.chain(recorded).flat_map(|(task, contract)| {
            contract.requirements.iter().filter_map(|written| Some(self.locate(task, written)?.0))
        });
        let mut wanted: BTreeSet<RepoPath> = named.collect();
        for feature in self.features() {
            wanted.extend(Artefact::ALL.map(|artefact| feature.path_of(artefact)));
            wanted.extend(feature.decisions().into_iter().filter_map(|(_, path)| path));
            wanted.insert(RepoPath::known(GLOSSARY));
        }
        wanted
    }
}

impl<'a> Feature<'a> {
    pub fn plan(self) -> Option<&'a Plan> {
        self.record?.plan.as_ref()
    }

    /// A task that is added or reopened takes the feature back to `implement`.
    pub fn phase(self) -> Phase {
        match self.record {
            Some(record) if record.phase > Phase::Implement && record.outcomes != self.outcomes() => Phase::Implement,
            record => record.map_or(Phase::Explore, |record| record.phase),
        }
    }

    pub fn outcomes(self) -> BTreeMap<TaskId, Vec<Digest>> {
        let ids = |task: &TaskId| self.project.ledger.standing(task).iter().map(|stored| stored.id.clone()).collect();
        self.tasks().into_iter().map(|task| (task.clone(), ids(task))).collect()
    }

    /// Those that have a file, and those that were approved or worked on and lost theirs.
    pub fn tasks(self) -> BTreeSet<&'a TaskId> {
        let written = self.project.task_files.range(TaskId::new(&format!("{}/", self.id))..).map(|(task, _)| task);
        let recorded = self
            .plan()
            .into_iter()
            .flat_map(|plan| &plan.tasks)
            .chain(self.record.into_iter().flat_map(|it| it.outcomes.keys()));
        written.take_while(|task| task.feature().as_ref() == Some(self.id)).chain(recorded).collect()
    }

    pub fn live_tasks(self) -> Vec<&'a TaskId> {
        self.tasks().into_iter().filter(|task| self.project.state(task) != State::Dropped).collect()
    }

    /// The dials as they are written, which the next approval would put in force.
    pub fn proposed(self) -> &'a FeatureConfig {
        self.file.and_then(FeatureConfigFile::valid).unwrap_or(self.feature_config)
    }

    pub fn path_of(self, artefact: Artefact) -> RepoPath {
        match artefact {
            Artefact::Spec => self.project.spec_of(self.id),
            _ => self.id.folder().join(artefact.file_name()),
        }
    }

    pub fn document(self, artefact: Artefact) -> &'a Document {
        self.project.document(&self.path_of(artefact))
    }

    pub fn artefacts(self) -> impl Iterator<Item = Artefact> {
        Artefact::ALL.into_iter().filter(move |artefact| artefact.is_called_for(self.proposed()))
    }

    pub fn has_spec(self) -> bool {
        Artefact::Spec.is_called_for(self.proposed())
    }

    /// The place that stands for the feature as a whole.
    pub fn home(self) -> (RepoPath, u32) {
        let is_past_intent = self.record.is_some() && self.has_spec() && self.document(Artefact::Spec).fault.is_none();
        let artefact = if is_past_intent { Artefact::Spec } else { Artefact::Intent };
        (self.path_of(artefact), self.document(artefact).title_line())
    }

    /// Each item under the intent's "Decisions", with the record that it names.
    pub fn decisions(self) -> Vec<(u32, Option<RepoPath>)> {
        let resolve = |word: &str| {
            let file = word.split('#').next()?.trim_end_matches(['.', ',', ';']);
            let from = if file.starts_with("../") { self.id.folder() } else { RepoPath::default() };
            RepoPath::parse(from.join(file).as_str()).ok().filter(|path| path.extension() == Some("md"))
        };
        let items = self.document(Artefact::Intent).section(artefact::DECISIONS.names).map(|it| it.items());
        let named = |(line, item): (u32, String)| {
            (line, item.rsplit([' ', '(', ')', '[', ']', '`', '<', '>']).find_map(resolve))
        };
        items.into_iter().flatten().filter(|(_, item)| !says_none(item)).map(named).collect()
    }

    pub fn title(self) -> String {
        let title = self.document(Artefact::Intent).sections.first().map(|it| it.heading.clone());
        title.filter(|title| !title.eq_ignore_ascii_case("intent")).unwrap_or_else(|| self.id.to_string())
    }

    pub fn objective(self) -> String {
        self.document(Artefact::Intent).section(artefact::OBJECTIVE.names).map(|it| it.text()).unwrap_or_default()
    }

    pub fn awaits_sign_off(self) -> bool {
        matches!(self.phase(), Phase::Propose | Phase::Ship)
    }

    pub fn summary(self) -> FeatureSummary {
        let tasks = self.live_tasks();
        FeatureSummary {
            id: self.id.clone(),
            title: self.title(),
            phase: self.phase(),
            tier: self.feature_config.tier,
            path: self.home().0,
            done: tasks.iter().filter(|task| self.project.state(task) == State::Done).count(),
            tasks: tasks.len(),
            awaits_sign_off: self.awaits_sign_off(),
        }
    }

    pub fn receipts(self) -> Vec<&'a Receipt> {
        self.tasks().into_iter().filter_map(|task| self.project.receipt(task)).collect()
    }

    /// The requirements of its spec that no task names.
    pub fn uncovered(&self) -> Vec<&crate::authored::document::Requirement> {
        let covered = self.project.tasks_by_requirement(&self.path_of(Artefact::Spec));
        let listed = self.document(Artefact::Spec).listed_requirements().filter(|_| self.has_spec());
        listed.filter(|it| !covered.contains_key(&it.id.to_uppercase())).collect()
    }
}

pub(crate) fn says_none(item: &str) -> bool {
    let first =
        item.split(|c: char| !c.is_alphanumeric() && c != '/').find(|word| !word.is_empty()).unwrap_or_default();
    first.eq_ignore_ascii_case("none") || first.eq_ignore_ascii_case("n/a")
}

impl Feature<'_> {
    /// The documents of the plan, each derived from those before it.
    pub fn chain(self) -> Vec<RepoPath> {
        let mut chain: Vec<RepoPath> = self.artefacts().map(|artefact| self.path_of(artefact)).collect();
        chain.splice(1..1, self.decisions().into_iter().filter_map(|(_, path)| path));
        chain
    }

    pub fn digests(self) -> BTreeMap<RepoPath, Digests> {
        self.chain().into_iter().map(|path| (path.clone(), self.project.document(&path).digests.clone())).collect()
    }
}

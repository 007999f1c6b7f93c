//! The Markdown files that the rules read: specs, and the other documents of a feature's plan.

use super::Project;
use crate::authored::artefact::Artefact;
use crate::authored::document::Document;
use crate::authored::feature_config::FeatureConfigFile;
use crate::basics::id::{FeatureId, TaskId};
use crate::basics::path::{GLOSSARY, RepoPath};
use crate::lang::role::is_other_tools_plan;
use crate::stored::record::StoredRecord;
use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

static MISSING_DOCUMENT: LazyLock<Document> = LazyLock::new(Document::missing);

impl Project {
    /// The document at `path`, or moved from there. For a file that was not read, it is empty and has a `fault`.
    pub fn document(&self, path: &RepoPath) -> &Document {
        self.documents.get(self.current_path(path)).map_or(&MISSING_DOCUMENT, AsRef::as_ref)
    }

    /// Where a feature's spec is. The written settings decide, so that a spec can move before that is approved.
    pub fn spec_of(&self, feature: &FeatureId) -> RepoPath {
        let written = self.feature_configs.get(feature).and_then(FeatureConfigFile::valid);
        let settings = written.or_else(|| Some(self.feature(feature)?.feature_config));
        match settings.and_then(|settings| settings.spec.as_ref()) {
            Some(path) => path.clone(),
            None => feature.folder().join(Artefact::Spec.file_name()),
        }
    }

    /// The files with the requirements that tasks name. `documents` should hold these, and those of the features.
    pub fn documents_of_tasks(&self) -> BTreeSet<RepoPath> {
        let mut named: Vec<(&TaskId, &String)> = vec![];
        let written = self.unshelved_files.iter().map(|(task, file)| (task, &file.contract));
        let bodies = self.ledger.records(|_| false).map(StoredRecord::body);
        for (task, contract) in written.chain(bodies.filter_map(|body| body.task().zip(body.contract()))) {
            named.extend(contract.requirements.iter().map(|requirement| (task, requirement)));
        }
        for card in self.ledger.shelf.cards() {
            named.extend(card.requirements.iter().map(|requirement| (&card.task, requirement)));
        }
        // Many tasks name each requirement, and only a task's feature and its source bear on where that is.
        let mut seen = HashSet::new();
        named.retain(|(task, requirement)| {
            self.source_of(task).is_some() || seen.insert((task.feature(), *requirement))
        });
        let addresses = named.into_iter().filter_map(|(task, requirement)| self.named_address(task, requirement));
        addresses.map(|address| address.path).collect()
    }

    /// An intent may name more of them, so ask again after reading one.
    pub fn documents_of_features(&self) -> BTreeSet<RepoPath> {
        let mut wanted = BTreeSet::new();
        for feature in self.features() {
            wanted.extend(Artefact::ALL.map(|artefact| feature.path_of(artefact)));
            wanted.extend(feature.decision_records());
            wanted.insert(RepoPath::known(GLOSSARY));
        }
        wanted
    }

    /// Whether approvals and the drift gate hold this file, so that a change to it needs no task.
    pub fn is_part_of_a_plan(&self, path: &RepoPath) -> bool {
        if path.is_ambit_file() || is_other_tools_plan(path) {
            return true;
        }
        if !is_markdown(path) {
            return false;
        }
        let Some(document) = self.documents.get(self.current_path(path)) else { return false };
        // A task that nobody has approved can name any file as its spec, so being named is not enough.
        !document.requirements.is_empty() || self.features().into_iter().any(|feature| feature.chain().contains(path))
    }
}

fn is_markdown(path: &RepoPath) -> bool {
    path.extension().is_some_and(|extension| matches!(extension.to_lowercase().as_str(), "md" | "markdown"))
}

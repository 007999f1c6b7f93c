//! The documents of a feature's plan as they are now written, and what they say.

use super::feature::Feature;
use crate::authored::artefact::{Artefact, DECISIONS, OBJECTIVE, Part};
use crate::authored::document::{Digests, Document, Requirement};
use crate::basics::id::Digest;
use crate::basics::path::RepoPath;
use std::collections::BTreeMap;

/// An item under "Decisions" in a feature's intent.
pub(crate) struct Decision {
    pub line: u32,
    /// The Markdown file that the item names as the record of the decision.
    pub record: Option<RepoPath>,
}

impl<'a> Feature<'a> {
    /// The documents that the written settings call for. The intent is always the first.
    pub fn artefacts(self) -> impl Iterator<Item = Artefact> {
        Artefact::ALL.into_iter().filter(move |artefact| artefact.is_called_for(self.proposed()))
    }

    pub fn has_spec(self) -> bool {
        Artefact::Spec.is_called_for(self.proposed())
    }

    pub fn path_of(self, artefact: Artefact) -> RepoPath {
        match artefact {
            Artefact::Spec => self.project.spec_of(self.id),
            _ => self.id.folder().join(artefact.file_name()),
        }
    }

    /// Whether `path` is where one of the feature's own documents belongs. The record of a decision is not one.
    pub fn is_artefact(self, path: &RepoPath) -> bool {
        Artefact::ALL.into_iter().any(|artefact| self.path_of(artefact) == *path)
    }

    pub fn document(self, artefact: Artefact) -> &'a Document {
        self.project.document(&self.path_of(artefact))
    }

    /// The file and the line that stand for the feature as a whole.
    pub fn home(self) -> (RepoPath, u32) {
        let is_past_intent = self.record.is_some() && self.has_spec() && self.document(Artefact::Spec).fault.is_none();
        let artefact = if is_past_intent { Artefact::Spec } else { Artefact::Intent };
        (self.path_of(artefact), self.document(artefact).title_line())
    }

    /// The intent's first heading, unless that only says "Intent".
    pub fn title(self) -> String {
        match self.document(Artefact::Intent).sections.first() {
            Some(section) if !section.heading.eq_ignore_ascii_case("intent") => section.heading.clone(),
            _ => self.id.to_string(),
        }
    }

    pub fn objective(self) -> String {
        self.document(Artefact::Intent).section(OBJECTIVE.names).map(|section| section.text()).unwrap_or_default()
    }

    /// The documents of the plan, each derived from those before it. The records of decisions follow the intent.
    pub fn chain(self) -> Vec<RepoPath> {
        let mut chain = vec![self.path_of(Artefact::Intent)];
        chain.extend(self.decision_records());
        chain.extend(self.artefacts_after_intent().map(|artefact| self.path_of(artefact)));
        chain
    }

    /// A document that still says what was approved keeps the digests of that approval.
    pub fn digests(self) -> BTreeMap<RepoPath, Digests> {
        let mut digests = BTreeMap::new();
        for path in self.chain() {
            let document = self.project.document(&path);
            match self.plan().and_then(|plan| plan.documents.get(&path)) {
                Some(approved) if document.says_as(approved) => digests.insert(path, approved.clone()),
                _ => digests.insert(path, document.digests()),
            };
        }
        digests
    }

    /// A digest of all that the plan says, in its documents and in its tasks.
    pub fn plan_digest(self) -> Digest {
        let contract_of = |task| self.project.task_file(task).map(|file| &file.contract);
        let contracts: Vec<_> = self.tasks().into_iter().map(|task| (task, contract_of(task))).collect();
        let typed = |path: RepoPath| (path.clone(), self.project.document(&path).typed_digests());
        let documents: BTreeMap<RepoPath, Digests> = self.chain().into_iter().map(typed).collect();
        Digest::of(&(documents, contracts))
    }

    /// The requirements of the spec that no task names.
    pub fn uncovered_requirements(self) -> Vec<&'a Requirement> {
        if !self.has_spec() {
            return vec![];
        }
        let covered = self.project.tasks_by_requirement(&self.path_of(Artefact::Spec));
        let listed = self.document(Artefact::Spec).listed_requirements();
        listed.filter(|requirement| !covered.contains_key(&requirement.id.to_uppercase())).collect()
    }

    pub(crate) fn artefacts_after_intent(self) -> impl Iterator<Item = Artefact> {
        self.artefacts().skip(1)
    }

    /// The documents after the intent that are called for, and have no text yet.
    pub(crate) fn unwritten_artefacts(self) -> impl Iterator<Item = Artefact> {
        self.artefacts_after_intent().filter(move |artefact| !self.document(*artefact).has_text())
    }

    /// The items of a list in the intent, each with its line. An item that only says "None" is left out.
    pub(crate) fn intent_items(self, part: &Part) -> Vec<(u32, String)> {
        let Some(section) = self.document(Artefact::Intent).section(part.names) else { return vec![] };
        let mut items = section.items();
        items.retain(|(_line, item)| !says_none(item));
        items
    }

    pub(crate) fn decisions(self) -> Vec<Decision> {
        let items = self.intent_items(&DECISIONS);
        items.into_iter().map(|(line, item)| Decision { line, record: self.record_named_in(&item) }).collect()
    }

    pub(crate) fn decision_records(self) -> impl Iterator<Item = RepoPath> {
        self.decisions().into_iter().filter_map(|decision| decision.record)
    }

    /// The last Markdown file that an item names, whether bare, in a link or in code.
    fn record_named_in(self, item: &str) -> Option<RepoPath> {
        for word in item.rsplit([' ', '(', ')', '[', ']', '`', '<', '>']) {
            let without_anchor = word.split('#').next().unwrap_or(word);
            let file = without_anchor.trim_end_matches(['.', ',', ';']);
            let folder = if file.starts_with("../") { self.id.folder() } else { RepoPath::default() };
            if let Ok(path) = RepoPath::parse(folder.join(file).as_str())
                && path.extension() == Some("md")
            {
                return Some(path);
            }
        }
        None
    }
}

fn says_none(item: &str) -> bool {
    let mut words = item.split(|character: char| !character.is_alphanumeric() && character != '/');
    let first = words.find(|word| !word.is_empty()).unwrap_or_default();
    first.eq_ignore_ascii_case("none") || first.eq_ignore_ascii_case("n/a")
}

//! Holds each task to the wording of its requirements: as approved while it is open, and as built
//! once it is done.

use super::Project;
use super::openspec_paths::{DeltaPath, archive_of};
use super::whereabouts::Found;
use crate::authored::document::{Delta, IdKind, id_key};
use crate::basics::contract::Contract;
use crate::basics::id::{Digest, FeatureId, TaskId};
use crate::basics::path::RepoPath;
use crate::basics::text::{excerpt, shell_word};
use crate::problem::action::{Action, Command};
use crate::problem::{Code, Problem};
use crate::stored::ledger::live;
use crate::stored::record::{Body, Receipt, StatedRequirement, StoredRecord, Wording};
use crate::stored::shelf::{Card, Clue, ClueId, Ending};
use serde::Serialize;
use std::collections::HashMap;

/// A requirement that no longer says what a task was approved or built for.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rewording {
    pub task: TaskId,
    /// The entry of the task's `requirements`, as it is written there.
    pub requirement: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl Rewording {
    /// The old and the new text as the lines of a diff. Each line starts with a line break.
    pub fn describe(&self) -> String {
        let mut diff = String::new();
        if let Some(old) = &self.old {
            diff += &format!("\n- {}", excerpt(old));
        }
        if let Some(new) = &self.new {
            diff += &format!("\n+ {}", excerpt(new));
        }
        diff
    }

    fn what_happened(&self) -> &'static str {
        if self.new.is_some() { "has changed" } else { "is gone" }
    }
}

/// The requirements that changed under a done task. While there is one, no task starts or closes.
pub fn drift_problems(project: &Project) -> Vec<Problem> {
    project.drift().iter().map(|rewording| drift_problem(project, rewording)).collect()
}

/// The requirements that changed since an open task was approved.
pub fn rewording_problems(project: &Project, task: &TaskId) -> Vec<Problem> {
    project.reworded(task).iter().map(|rewording| rewording_problem(project, rewording)).collect()
}

impl Project {
    /// What the contract's requirements say now. One that can't be found is left out.
    pub fn wording(&self, task: &TaskId, contract: &Contract) -> Wording {
        let recorded = self.wording_to_follow(task, contract);
        let mut wording = Wording::new();
        for written in &contract.requirements {
            let old = recorded.and_then(|recorded| recorded.get(written));
            if let Some(found) = self.find_entry(task, written, old) {
                wording.insert(written.clone(), found.stated());
            }
        }
        wording
    }

    /// What the task's requirements said when it was built, or for one that is not done, when it was approved.
    pub(super) fn recorded_wording(&self, task: &TaskId) -> Option<&Wording> {
        match self.receipt(task) {
            Some(receipt) => self.accepted_wordings(task, receipt).first().copied(),
            None => self.approved_wording(task),
        }
    }

    /// The wording by which shifted numbers are followed. Whoever takes a number out of the list has gone over it,
    /// and so means the rest as they now stand.
    pub(super) fn wording_to_follow(&self, task: &TaskId, contract: &Contract) -> Option<&Wording> {
        if contract.requirements.is_empty() {
            return None;
        }
        let recorded = self.recorded_wording(task)?;
        if recorded.keys().all(|written| contract.requirements.contains(written)) { Some(recorded) } else { None }
    }

    /// What the task's requirements said when it was last approved.
    pub fn approved_wording(&self, task: &TaskId) -> Option<&Wording> {
        match self.approved_contract(task)?.stored.body() {
            Body::Approval { wording, .. } => Some(wording),
            _ => None,
        }
    }

    /// The requirements of an open task that changed since its approval.
    pub fn reworded(&self, task: &TaskId) -> Vec<Rewording> {
        let Some(approved) = self.approved_contract(task) else { return vec![] };
        if approved.terms.requirements.is_empty() || self.state(task).is_finished() {
            return vec![];
        }
        let Body::Approval { wording, .. } = approved.stored.body() else { return vec![] };
        self.rewordings_since(task, approved.terms, wording)
    }

    /// The drift of every done task, ordered by requirement and then by task.
    pub fn drift(&self) -> Vec<Rewording> {
        if self.documents.is_empty() {
            return vec![];
        }
        let tasks = self.ledger.tasks(self.drift_test());
        let mut drift: Vec<Rewording> = tasks.flat_map(|task| self.drift_of(task)).collect();
        drift.sort_by(|a, b| a.requirement.cmp(&b.requirement).then_with(|| a.task.cmp(&b.task)));
        drift
    }

    /// The requirements of a done task that changed or went since it was built.
    pub fn drift_of(&self, task: &TaskId) -> Vec<Rewording> {
        if self.card(task).is_some_and(|card| !self.drift_test()(card)) {
            return vec![];
        }
        let Some(receipt) = self.receipt(task) else { return vec![] };
        if receipt.contract.requirements.is_empty() {
            return vec![];
        }
        let wordings = self.accepted_wordings(task, receipt);
        let drifts = wordings.into_iter().map(|wording| self.rewordings_since(task, &receipt.contract, wording));
        let mut drift = drifts.min_by_key(Vec::len).unwrap_or_default();
        drift.retain(|rewording| !self.is_superseded(task, &rewording.requirement));
        drift
    }

    /// The latest reconciliations of a done task's receipts. Only a merge leaves more than one.
    pub fn reconciliations(&self, task: &TaskId) -> Vec<&StoredRecord> {
        let standing = self.ledger.standing(task);
        let reconciles_standing_receipt = |stored: &&StoredRecord| match stored.body() {
            Body::Reconciliation(reconciliation) => standing.iter().any(|record| record.id == reconciliation.receipt),
            _ => false,
        };
        live(self.ledger.about_task(task).iter().filter(reconciles_standing_receipt).collect())
    }

    /// Tells whether a task on the shelf may have drifted. Each requirement is looked up once, however many name it.
    pub(crate) fn drift_test(&self) -> impl FnMut(&Card) -> bool {
        let mut clues_by_feature: HashMap<Option<FeatureId>, HashMap<String, Vec<ClueId>>> = HashMap::new();
        move |card| {
            if card.ending == Ending::Dropped || card.requirements.is_empty() {
                return false;
            }
            let clues = clues_by_feature.entry(card.task.feature()).or_default();
            let is_as_built = |written: &String| {
                if !clues.contains_key(written) {
                    clues.insert(written.clone(), self.clues_of_being_built_for(&card.task, written));
                }
                clues[written].iter().any(|clue| card.has(*clue))
            };
            !card.requirements.iter().all(is_as_built)
        }
    }

    /// Each wording of its requirements that a done task counts as built for.
    pub(crate) fn accepted_wordings<'a>(&'a self, task: &TaskId, receipt: &'a Receipt) -> Vec<&'a Wording> {
        let mut wordings = vec![];
        for stored in self.reconciliations(task) {
            if let Body::Reconciliation(reconciliation) = stored.body() {
                wordings.push(&reconciliation.wording);
            }
        }
        if wordings.is_empty() {
            wordings.push(&receipt.wording);
        }
        // The spec of this branch may be older than that of the branch which has the receipt.
        if self.ledger.branch_with(task).is_some()
            && let Some(approved) = self.approved_wording(task)
        {
            wordings.push(approved);
        }
        wordings
    }

    pub(super) fn rewordings_since(&self, task: &TaskId, contract: &Contract, earlier: &Wording) -> Vec<Rewording> {
        let mut rewordings = vec![];
        for written in &contract.requirements {
            let old = earlier.get(written);
            let new = self.find_entry(task, written, old);
            let is_same = match (old, new) {
                (Some(old), Some(new)) => new.says(old),
                _ => old.is_none() && new.is_none(),
            };
            if !is_same {
                rewordings.push(Rewording {
                    task: task.clone(),
                    requirement: written.clone(),
                    old: old.map(|stated| stated.text.clone()),
                    new: new.map(|found| found.changed_part(old).1.text.clone()),
                });
            }
        }
        rewordings
    }

    fn find_entry(&self, task: &TaskId, written: &str, recorded: Option<&StatedRequirement>) -> Option<Found<'_>> {
        self.find(&self.named_address(task, written)?, recorded)
    }

    /// A card with one of these was built for the entry as it now stands. The second is for records of Ambit 0.1.
    fn clues_of_being_built_for(&self, task: &TaskId, written: &str) -> Vec<ClueId> {
        let Some(found) = self.find_entry(task, written, None) else { return vec![Clue::BuiltFor(written, None).id()] };
        let early_hash = found.document.early_text(found.requirement).map(|text| Digest::of_bytes(text.as_bytes()));
        let digests = [found.meaning()].into_iter().chain(early_hash);
        digests.map(|digest| Clue::BuiltFor(written, Some(&digest)).id()).collect()
    }

    /// Whether a later OpenSpec change has made the requirement what it now is, and a proven task was built for that.
    fn is_superseded(&self, task: &TaskId, written: &str) -> bool {
        let Some(named) = self.named_address(task, written) else { return false };
        let spec = self.merged_into(&named.path).unwrap_or(&named.path);
        if archive_of(spec).is_none() {
            return false;
        }
        let own_change = self.current_path(&named.path);
        let name = id_key(self.find(&named, None).map_or(named.id, |found| &found.requirement.id));
        let date_of = |path| DeltaPath::of(path).map_or("", |delta| delta.date());
        for (other, entry) in self.named_requirements() {
            let Some(theirs) = self.named_address(other, entry) else { continue };
            if self.merged_into(&theirs.path) != Some(spec) || id_key(theirs.id) != name {
                continue;
            }
            let Some(found) = self.find(&theirs, None) else { continue };
            let (change, delta) = found.delta.unwrap_or((found.path, found.requirement));
            let is_later_edit = matches!(delta.kind, IdKind::Name(Delta::Modified | Delta::Removed))
                && change != own_change
                && date_of(change) >= date_of(own_change);
            if is_later_edit
                && self.is_proven(other)
                && self.recorded_wording(other).and_then(|built| built.get(entry)).is_some_and(|it| found.says(it))
            {
                return true;
            }
        }
        false
    }

    /// The file and the line of a requirement, or for one that is gone, the nearest place that is left.
    fn place_of_requirement(&self, task: &TaskId, written: &str) -> (RepoPath, u32) {
        let recorded = self.recorded_wording(task).and_then(|wording| wording.get(written));
        if let Some(found) = self.find_entry(task, written, recorded) {
            let (path, requirement) = found.changed_part(recorded);
            return (path.clone(), requirement.lines.first);
        }
        if let Some(address) = self.requirement_address(task, written)
            && let Some(document) = self.documents.get(&address.path)
            && document.fault.is_none()
        {
            return (address.path, document.title_line());
        }
        (task.file(), self.line_of_requirement(task, written))
    }
}

fn drift_problem(project: &Project, rewording: &Rewording) -> Problem {
    let Rewording { task, requirement, .. } = rewording;
    let (path, line) = project.place_of_requirement(task, requirement);
    let happened = rewording.what_happened();
    let diff = rewording.describe();
    let reconcile = |title: String| Action::new(Command::Reconcile, title).task(task);
    Problem::new(Code::Drift, format!("{requirement} {happened}, and task {task} was built for it as it was:{diff}"))
        .at(&path, line)
        .hint("No task starts or closes until that is undone, or a person runs `ambit reconcile`.")
        .see(&task.file(), project.line_of_requirement(task, requirement), format!("Task {task}"))
        .offer(Action { reopen: true, ..reconcile(format!("Reconcile: reopen task {task}")) })
        .offer(reconcile(format!("Reconcile: the proofs of task {task} still suffice")))
}

fn rewording_problem(project: &Project, rewording: &Rewording) -> Problem {
    let Rewording { task, requirement, .. } = rewording;
    let (path, line) = project.place_of_requirement(task, requirement);
    let happened = rewording.what_happened();
    let diff = rewording.describe();
    Problem::new(Code::NeedsAnotherLook, format!("{requirement} {happened} since task {task} was approved:{diff}"))
        .at(&task.file(), project.line_of_requirement(task, requirement))
        .hint(format!("See that the task still fits, then have a person run `ambit approve {}`.", shell_word(task)))
        .see(&path, line, requirement)
        .offer(Action::new(Command::Approve, format!("Approve task {task} for the new wording")).task(task))
}

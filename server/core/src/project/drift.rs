//! Holds each task to the wording of its requirements: as approved while it is open, and as built
//! once it is done.

use super::Project;
use crate::authored::task_file::Mention;
use crate::basics::contract::Contract;
use crate::basics::id::{Digest, TaskId};
use crate::basics::path::RepoPath;
use crate::basics::text::{did_you_mean, excerpt, shell_word};
use crate::problem::action::{Action, Command};
use crate::problem::{Code, Problem};
use crate::stored::ledger::live;
use crate::stored::record::{Body, StatedRequirement, StoredRecord, Wording};
use serde::Serialize;

/// A requirement that no longer says what a task was approved or built for.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rewording {
    pub task: TaskId,
    pub requirement: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl Rewording {
    pub fn describe(&self) -> String {
        let side = |sign: &str, text: &Option<String>| text.as_ref().map(|text| format!("\n{sign} {}", excerpt(text)));
        side("-", &self.old).into_iter().chain(side("+", &self.new)).collect()
    }
}

impl Project {
    /// What the contract's requirements say now. One that can't be found is left out.
    pub fn wording(&self, task: &TaskId, contract: &Contract) -> Wording {
        let stated = |written: &String| {
            let text = self.requirement(task, written)?.1.text.clone();
            Some((written.clone(), StatedRequirement { hash: Digest::of_bytes(text.as_bytes()), text }))
        };
        contract.requirements.iter().filter_map(stated).collect()
    }

    pub fn approved_wording(&self, task: &TaskId) -> Option<&Wording> {
        match self.approved_contract(task)?.stored.body() {
            Body::Approval { wording, .. } => Some(wording),
            _ => None,
        }
    }

    fn rewordings(&self, task: &TaskId, contract: &Contract, then: &Wording) -> Vec<Rewording> {
        let now = self.wording(task, contract);
        let text = |wording: &Wording, written: &String| wording.get(written).map(|it| it.text.clone());
        let differs = |written: &&String| then.get(*written).map(|it| &it.hash) != now.get(*written).map(|it| &it.hash);
        let rewording = |it: &String| Rewording {
            task: task.clone(),
            requirement: it.clone(),
            old: text(then, it),
            new: text(&now, it),
        };
        contract.requirements.iter().filter(differs).map(rewording).collect()
    }

    /// The requirements of an open task that changed since its approval.
    pub fn reworded(&self, task: &TaskId) -> Vec<Rewording> {
        let approved = self.approved_contract(task).filter(|it| !it.terms.requirements.is_empty());
        let approved = approved.filter(|_| !self.state(task).is_finished()).zip(self.approved_wording(task));
        approved.map(|(approved, then)| self.rewordings(task, approved.terms, then)).unwrap_or_default()
    }

    /// The latest reconciliations of a done task's receipts: more than one only after a merge.
    pub fn reconciliations(&self, task: &TaskId) -> Vec<&StoredRecord> {
        let standing = self.ledger.standing(task);
        let is_current = |stored: &&StoredRecord| matches!(stored.body(), Body::Reconciliation(it) if standing.iter().any(|own| own.id == it.receipt));
        live(self.ledger.about_task(task).iter().filter(is_current).collect())
    }

    /// The requirements of a done task that changed or went since it was built.
    pub fn drift_of(&self, task: &TaskId) -> Vec<Rewording> {
        let Some(receipt) = self.receipt(task).filter(|it| !it.contract.requirements.is_empty()) else { return vec![] };
        let reconciled = self.reconciliations(task).into_iter().filter_map(|stored| match stored.body() {
            Body::Reconciliation(it) => Some(&it.wording),
            _ => None,
        });
        let mut built: Vec<&Wording> = reconciled.collect();
        built.extend(built.is_empty().then_some(&receipt.wording));
        // The spec of this branch may be older than that of the branch which has the receipt.
        built.extend(self.approved_wording(task).filter(|_| self.ledger.branch_with(task).is_some()));
        built
            .into_iter()
            .map(|then| self.rewordings(task, &receipt.contract, then))
            .min_by_key(Vec::len)
            .unwrap_or_default()
    }

    pub fn drift(&self) -> Vec<Rewording> {
        let tasks = self.ledger.tasks().filter(|_| !self.documents.is_empty());
        let mut drift: Vec<Rewording> = tasks.flat_map(|task| self.drift_of(task)).collect();
        drift.sort_by(|a, b| (&a.requirement, &a.task).cmp(&(&b.requirement, &b.task)));
        drift
    }

    fn line_of_requirement(&self, task: &TaskId, written: &str) -> u32 {
        let mut mentions = self.task_file(task).into_iter().flat_map(|file| &file.places.mentions);
        mentions.find(|(_, it)| matches!(it, Mention::Requirement(own) if own == written)).map_or(1, |(line, _)| *line)
    }

    /// A requirement's own place, or for one that is gone, the nearest that is left.
    fn place_of(&self, task: &TaskId, written: &str) -> (RepoPath, u32) {
        let readable = self
            .locate(task, written)
            .and_then(|(path, _)| self.documents.get_key_value(&path))
            .filter(|(_, it)| it.fault.is_none());
        match (self.requirement(task, written), readable) {
            (Some((path, found)), _) => (path.clone(), found.lines.first),
            (None, Some((path, document))) => (path.clone(), document.title_line()),
            (None, None) => (task.file(), self.line_of_requirement(task, written)),
        }
    }
}

/// While there is any, no task starts or closes.
pub fn drift_problems(project: &Project) -> Vec<Problem> {
    let problem = |it: Rewording| {
        let (task, name) = (&it.task, &it.requirement);
        let (path, line) = project.place_of(task, name);
        let what = if it.new.is_some() { "has changed" } else { "is gone" };
        let offer = |title: String| Action::new(Command::Reconcile, title).task(task);
        Problem::new(
            Code::Drift,
            format!("{name} {what}, and task {task} was built for it as it was:{}", it.describe()),
        )
        .at(&path, line)
        .hint("No task starts or closes until that is undone, or a person runs `ambit reconcile`.")
        .see(&task.file(), project.line_of_requirement(task, name), format!("Task {task}"))
        .offer(Action { reopen: true, ..offer(format!("Reconcile: reopen task {task}")) })
        .offer(offer(format!("Reconcile: the proofs of task {task} still suffice")))
    };
    project.drift().into_iter().map(problem).collect()
}

pub fn rewording_problems(project: &Project, task: &TaskId) -> Vec<Problem> {
    let problem = |it: Rewording| {
        let name = &it.requirement;
        let (path, line) = project.place_of(task, name);
        let what = if it.new.is_some() { "has changed" } else { "is gone" };
        Problem::new(Code::NeedsAnotherLook, format!("{name} {what} since task {task} was approved:{}", it.describe()))
            .at(&task.file(), project.line_of_requirement(task, name))
            .hint(format!("See that the task still fits, then have a person run `ambit approve {}`.", shell_word(task)))
            .see(&path, line, name)
            .offer(Action::new(Command::Approve, format!("Approve task {task} for the new wording")).task(task))
    };
    project.reworded(task).into_iter().map(problem).collect()
}

/// The entries of a task file's `requirements` that name nothing, or more than one thing.
pub fn unknown_requirements(project: &Project, task: &TaskId) -> Vec<Problem> {
    let problem = |written: &String| {
        let place =
            project.locate(task, written).and_then(|(path, id)| Some((project.documents.get(&path)?, path, id)));
        let (cause, hint) = match place {
            None => ("names no file".into(), Some("Write it as FILE#ID, such as `docs/spec.md#FR-001`.".into())),
            Some((document, path, id)) => match (&document.fault, document.requirement(id)) {
                (Some(fault), _) => {
                    (format!("is in {path}, which {fault}"), Some("Write that file, or correct the name.".into()))
                }
                (_, Some(found)) => (
                    format!("is stated twice in {path}, on lines {} and {}", found.lines.first, found.twin?),
                    Some("Give each its own id.".into()),
                ),
                (_, None) => (
                    format!("is not in {path}"),
                    did_you_mean(id, document.requirements.iter().map(|it| it.id.as_str())),
                ),
            },
        };
        let problem = Problem::new(Code::UnknownRequirement, format!("The requirement `{written}` {cause}."));
        let usual = "State it there as `- **FR-001**: ...` or `### FR-001 ...`, or take it out of `requirements`.";
        Some(problem.at(&task.file(), project.line_of_requirement(task, written)).hint(hint.unwrap_or(usual.into())))
    };
    project.task_file(task).into_iter().flat_map(|file| &file.contract.requirements).filter_map(problem).collect()
}

//! Edits to a plan that a person approved, and what was derived from the part that changed.

use crate::authored::artefact::Artefact;
use crate::authored::dials::Phase;
use crate::authored::document::Digests;
use crate::basics::contract::amendments;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::basics::text::{list, shell_word};
use crate::problem::action::{Action, Command};
use crate::problem::{Code, Problem};
use crate::project::feature::Feature;

impl Feature<'_> {
    pub fn edit_problems(self) -> Vec<Problem> {
        let Some(plan) = self.plan() else { return vec![] };
        let (mut problems, mut upstream) = (Vec::from_iter(self.dials_change()), vec![]);
        for path in self.chain() {
            let (now, then) = (self.project.document(&path), plan.documents.get(&path));
            // The wording of a requirement is held by the approvals of the tasks that name it.
            let part = |it: &'_ Digests| {
                if path == self.path_of(Artefact::Spec) { it.frame.clone() } else { it.whole.clone() }
            };
            let is_decision = !Artefact::ALL.iter().any(|artefact| self.path_of(*artefact) == path);
            if then.map(part) != Some(part(&now.digests)) {
                let message = format!("{} is not as a person approved it for feature {}.", path.name(), self.id);
                problems.push(self.to_approve(Code::ContractChanged, message).at(&path, now.title_line()));
            } else if !upstream.is_empty() && !is_decision {
                problems.push(self.derived(path.name(), &upstream).at(&path, now.title_line()));
            }
            upstream.extend((then != Some(&now.digests)).then_some(path));
        }
        problems.extend(self.tasks().into_iter().filter_map(|task| self.upstream_change(task)));
        problems
    }

    /// Why one of its tasks may not start or close.
    pub fn task_obstacles(self, task: &TaskId) -> Vec<Problem> {
        if self.plan().is_some() {
            return self.dials_change().into_iter().chain(self.upstream_change(task)).collect();
        }
        let message = format!("Task {task} can't start while feature {} is in its {} phase.", self.id, self.phase());
        vec![
            Problem::new(Code::Blocked, message)
                .at(&task.file(), self.project.line_of(task, None))
                .hint(self.next_step()),
        ]
    }

    /// A task that names requirements is derived from those. Any other is derived from the intent.
    fn upstream_change(self, task: &TaskId) -> Option<Problem> {
        let (project, plan) = (self.project, self.plan().filter(|_| self.phase() != Phase::Shipped)?);
        project.contract(task).filter(|it| {
            it.requirements.is_empty() && plan.tasks.contains(task) && !project.state(task).is_finished()
        })?;
        let mut sources = self.chain();
        sources.truncate(if self.has_spec() { 1 + self.decisions().len() } else { usize::MAX });
        sources.retain(|path| plan.documents.get(path) != Some(&project.document(path).digests));
        (!sources.is_empty())
            .then(|| self.derived(&format!("Task {task}"), &sources).at(&task.file(), project.line_of(task, None)))
    }

    fn dials_change(self) -> Option<Problem> {
        let (approved, written) = (&self.plan()?.dials, self.file.and_then(|file| file.valid()));
        let changes = match written {
            Some(written) if written == approved => return None,
            Some(written) => amendments(&approved.terms(), &written.terms()).join("\n"),
            None => "the file is missing, or can't be read".to_owned(),
        };
        let message = format!("The approved dials of feature {} stay in force, and these differ:\n{changes}", self.id);
        Some(self.to_approve(Code::ContractChanged, message).at(&self.id.dials_file(), 1))
    }

    fn derived(self, what: &str, upstream: &[RepoPath]) -> Problem {
        let message = format!(
            "{what} was derived from {}, which changed after the approval.",
            list(upstream.iter().map(RepoPath::name))
        );
        self.to_approve(Code::NeedsAnotherLook, message)
    }

    fn to_approve(self, code: Code, message: String) -> Problem {
        Problem::new(code, message)
            .hint(format!(
                "Undo the edit, or have a person look it over and run `ambit approve {}`.",
                shell_word(self.id)
            ))
            .offer(
                Action::new(Command::Approve, format!("Approve feature {} as it now stands", self.id)).feature(self.id),
            )
    }
}

//! Taking the focus.

use super::{Outcome, Session};
use crate::error::Result;
use crate::tree::WorkTree;
use ambit_core::decide::{self, Beginning, Decision, Occasion, Origin};
use ambit_core::id::{ObjectId, TaskId};
use ambit_core::problem::Refusal;
use ambit_core::project::Project;

impl Session<'_> {
    /// With `from`, changes inside the scope that were committed since that ref are the task's too.
    pub fn start(&self, task: Option<&TaskId>, from: Option<&str>) -> Result<Outcome> {
        self.transact(|project, occasion| self.begin(project, occasion, decide::start(project, occasion, task)?, from))
    }

    pub fn reopen(&self, task: &TaskId, from: Option<&str>) -> Result<Outcome> {
        self.transact(|project, occasion| self.begin(project, occasion, decide::reopen(project, occasion, task)?, from))
    }

    fn begin(
        &self,
        project: &Project,
        occasion: &Occasion,
        beginning: Beginning,
        from: Option<&str>,
    ) -> Result<Decision> {
        if let Some(operation) = self.repo.head()?.operation {
            return Err(Refusal::request(
                format!("A {operation} is under way."),
                "Finish or abort it, then start the task.",
            )
            .into());
        }
        let task = &beginning.task;
        let (baseline, adopted) = match beginning.origin {
            Origin::Here(_) if from.is_some() => {
                return Err(
                    Refusal::request(format!("Task {task} has its base already."), "Leave out `--from`.").into()
                );
            }
            Origin::Here(work) => {
                let was_paused = project.journal.focus.as_ref() != Some(task);
                let baseline = WorkTree::resume(&self.repo, project, task, &work.baseline, was_paused)?;
                if !was_paused && baseline == *work.baseline {
                    return Ok(Decision { events: vec![], message: format!("Task {task} has the focus already.") });
                }
                (baseline, vec![])
            }
            Origin::New | Origin::Ledger(_) => {
                let earlier = if let Origin::Ledger(work) = beginning.origin { Some(work) } else { None };
                let from = self.adoption_start(from)?;
                WorkTree::scan_against(&self.repo, project, None)?.take_baseline(
                    project,
                    task,
                    beginning.scope.clone(),
                    from.as_ref(),
                    earlier,
                )?
            }
        };
        self.repo.pin(task, baseline.commit.as_ref())?;
        Ok(beginning.decision(occasion, baseline, &adopted))
    }

    /// Where HEAD's history left that of `from`.
    pub(super) fn adoption_start(&self, from: Option<&str>) -> Result<Option<ObjectId>> {
        let Some(name) = from else { return Ok(None) };
        let bases = match (self.repo.resolve_commit(name)?, self.repo.head()?.commit) {
            (Some(commit), Some(head)) => self.repo.merge_bases(&head, &[commit])?,
            _ => vec![],
        };
        let unknown = || {
            Refusal::request(
                format!("`{name}` is not a commit that shares history with HEAD."),
                "Give a branch or a commit, such as `--from main`.",
            )
        };
        Ok(Some(bases.into_iter().next().ok_or_else(unknown)?))
    }
}

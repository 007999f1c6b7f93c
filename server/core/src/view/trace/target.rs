//! Narrows a trace down to the requirement, task, test or file that a user asked about.

use super::{Trace, TracedTask};
use crate::authored::config::Config;
use crate::basics::contract::TestRef;
use crate::basics::id::{TaskId, TypedName};
use crate::basics::path::RepoPath;
use crate::project::Project;
use crate::stored::shelf::Card;
use crate::survey::scope::{Reach, Scope};

/// What a user typed, read in each of the ways in which it may be meant.
pub(super) struct Target<'a> {
    project: &'a Project,
    typed: &'a str,
    /// The path that it names. That is the root if it is no path.
    path: RepoPath,
    task: Option<TaskId>,
}

impl<'a> Target<'a> {
    pub fn new(project: &'a Project, typed: &'a str, path: Option<RepoPath>) -> Self {
        Self { project, typed, path: path.unwrap_or_default(), task: project.named_task(&TypedName::new(typed)) }
    }

    /// Keeps the requirements that are meant with all their tasks, and the tasks that are meant with their requirements.
    pub fn narrow(&self, trace: &mut Trace) {
        trace.tasks.retain(|task| self.means_task(task));
        trace.requirements.retain_mut(|requirement| {
            if self.means_requirement(&requirement.path, &requirement.id) {
                return true;
            }
            requirement.tasks.retain(|task| self.means_task(task));
            !requirement.tasks.is_empty()
        });
    }

    /// Any task may have a file or a test that is meant.
    pub fn may_need(&self, card: &Card) -> bool {
        self.task.as_ref().is_none_or(|named| *named == card.task)
            || self.project.requirements_on(card).any(|address| self.means_requirement(&address.path, address.id))
    }

    fn means_requirement(&self, path: &RepoPath, id: &str) -> bool {
        id.eq_ignore_ascii_case(self.typed)
            || *path == self.path
            || format!("{path}#{id}").eq_ignore_ascii_case(self.path.as_str())
    }

    fn means_task(&self, task: &TracedTask) -> bool {
        if let Some(named) = &self.task {
            return *named == task.id;
        }
        if self.is_among_files_of(task) {
            return true;
        }
        let Some(contract) = self.project.contract(&task.id) else { return false };
        contract.tests().into_iter().any(|test| self.means_test(test))
    }

    /// Whether the path is a file of the task, a folder that has one, or a file that the task's patterns match.
    fn is_among_files_of(&self, task: &TracedTask) -> bool {
        if self.path.is_root() {
            return false;
        }
        if task.files.iter().any(|file| RepoPath::known(file).is_within(self.path.as_str())) {
            return true;
        }
        let scope = Scope::new(&task.files.iter().cloned().collect(), &Config::default());
        !scope.is_free(&self.path) && scope.reach(&self.path) != Reach::Nothing
    }

    fn means_test(&self, test: &TestRef) -> bool {
        test.file == self.path || test.to_string() == self.path.as_str() || test.name == self.typed
    }
}

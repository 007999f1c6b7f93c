//! Which of an editor's unsaved files hold a command up, since Ambit goes by what is on disk.

use crate::basics::id::{TaskId, TypedName};
use crate::basics::path::RepoPath;
use crate::project::Project;

/// The files that a command needs to have saved.
#[derive(Clone, Copy)]
pub enum MustBeSaved<'a> {
    /// All that bears on a run for this task or feature, which is every file but other tasks' drafts.
    Work { target: Option<&'a str> },
    /// The files that define the project: tasks, specs, rules and configs.
    Definitions,
    /// Every file that is not Ambit's own.
    Code,
    /// The file of the task in focus.
    FocusFile,
}

impl MustBeSaved<'_> {
    /// `load` is called only if the path alone can't tell. If it fails, the command will itself say why.
    pub fn includes(self, path: &RepoPath, load: impl FnOnce() -> Option<Project>) -> bool {
        match self {
            Self::Work { .. } if TaskId::of_file(path).is_none() => true,
            Self::Work { target } => {
                load().is_some_and(|project| is_focus_file(&project, path) || names_a_feature(&project, target))
            }
            Self::Definitions => load().is_some_and(|project| project.reads(path)),
            Self::Code => !path.is_ambit_file(),
            Self::FocusFile => load().is_some_and(|project| is_focus_file(&project, path)),
        }
    }
}

fn is_focus_file(project: &Project, path: &RepoPath) -> bool {
    project.focus().is_some_and(|focus| focus.id.file() == *path)
}

fn names_a_feature(project: &Project, target: Option<&str>) -> bool {
    target.is_some_and(|target| project.named_feature(&TypedName::new(target)).is_some())
}

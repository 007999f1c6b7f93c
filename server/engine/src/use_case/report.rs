//! Use cases that change nothing.

use super::Session;
use crate::disk;
use crate::error::Result;
use crate::store::{Loader, all_lines, remembered_list};
use crate::tree::WorkTree;
use ambit_core::base::Blobs;
use ambit_core::id::TaskId;
use ambit_core::path::RepoPath;
use ambit_core::project::{Project, TaskSummary};
use ambit_core::status::Status;
use ambit_core::timeline::{Moment, timeline};
use ambit_core::{agent, decide, text};

impl Session<'_> {
    /// All that is stored. It does not look at the work tree.
    pub fn project(&self) -> Result<Project> {
        Loader::default().load(&self.repo)
    }

    pub fn status(&self) -> Result<(Project, Status)> {
        let (project, mut tree) = WorkTree::load_and_scan(&self.repo, &mut Loader::default())?;
        let status = Status::of(&project, &tree.survey(&project)?);
        Ok((project, status))
    }

    /// What a file is measured against: its base, or for a task or the config, its approved text.
    pub fn base_text(&self, typed: &str) -> Result<(RepoPath, String)> {
        let (project, path) = (self.project()?, self.repo.typed_path(&self.folder, typed)?);
        if path.is_ambit_file() {
            let text = project.approved_text(&path).ok().or_else(|| disk::read_text(&self.repo.file(&path)));
            return Ok((path, text.unwrap_or_default()));
        }
        let mut tree = WorkTree::open(&self.repo, &project, project.baseline())?;
        let bytes = tree.in_base(&path)?.and_then(|entry| tree.objects.read(&entry.id));
        Ok((path, text::decode(&bytes.unwrap_or_default())))
    }

    /// It refuses where `start` would.
    pub fn brief(&self, task: Option<&TaskId>) -> Result<String> {
        let (project, mut tree) = WorkTree::load_and_scan(&self.repo, &mut Loader::default())?;
        let task = decide::start(&project, &self.occasion(&project)?, task)?.task;
        Ok(agent::brief(&project, &self.repo, &task, &tree.survey(&project)?))
    }

    pub fn list(&self) -> Result<Vec<TaskSummary>> {
        remembered_list(&self.repo, || Ok(self.project()?.list()))
    }

    /// What happened to one task, or to all.
    pub fn log(&self, task: Option<&TaskId>) -> Result<Vec<Moment>> {
        let project = self.project()?;
        let task = task.map(|task| project.resolve(task)).transpose()?;
        let mut moments = timeline(&all_lines(&self.repo)?, &project.ledger);
        moments.retain(|moment| task.is_none() || moment.task == task);
        Ok(moments)
    }
}

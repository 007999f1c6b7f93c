//! Under a branch strategy, a task's records are on its own branch until that is merged or pulled. They
//! are read from there, so that every branch and every linked work tree sees the same states.

use crate::error::{Error, Result};
use crate::git::{Objects, Repo, Settings};
use ambit_core::basics::id::{FeatureId, ObjectId};
use ambit_core::basics::path::{LEDGER_DIR, RepoPath};
use ambit_core::basics::text::{self, shell_word};
use ambit_core::project::Project;
use ambit_core::project::branches::keep_one_branch_each;
use ambit_core::project::branches::{integration_branch, task_branch_prefix};
use ambit_core::stored::base::Blobs;
use ambit_core::stored::record::{StoredRecord, Unreadable, is_record_of_a_task_in};
use std::sync::Arc;

#[derive(Default)]
pub struct BranchRecords {
    branches: Vec<Branch>,
    /// Each record comes with the first branch that has it. That of its own task counts before others.
    records: Vec<(String, StoredRecord)>,
}

/// An integration branch, or that of a task.
#[derive(PartialEq)]
struct Branch {
    feature: FeatureId,
    name: String,
    tip: ObjectId,
}

impl BranchRecords {
    /// Adds the branches' records to the project's ledger. They are read again only if a branch has moved.
    pub fn lend(&mut self, repo: &Repo, project: &mut Project) -> Result<()> {
        let branches = branches_of_features(repo, project)?;
        if branches.is_empty() {
            return Ok(());
        }
        // Ambit itself changes branches for these tasks, and their files may then be gone.
        let features: Vec<FeatureId> =
            project.features_with_branches().iter().map(|feature| feature.id.clone()).collect();
        project.unshelve(|card| card.task.feature().is_some_and(|feature| features.contains(&feature)));
        if branches != self.branches {
            self.records = read_records(repo, project, &branches)?;
            self.branches = branches;
        }
        project.unshelve(|card| self.records.iter().any(|(_, stored)| stored.body().task() == Some(&card.task)));
        Arc::make_mut(&mut project.ledger).borrow(&self.records);
        Ok(())
    }
}

impl Branch {
    /// The records of its own feature that this branch has.
    fn records(&self, objects: &mut Objects) -> Result<Vec<StoredRecord>> {
        let mut records = vec![];
        for path in objects.files_under(Some(&self.tip), &RepoPath::known(LEDGER_DIR))? {
            if !is_record_of_a_task_in(&self.feature, &path) {
                continue;
            }
            let entry = objects.entry(Some(&self.tip), &path)?;
            let Some(bytes) = entry.and_then(|entry| objects.of_file(&path).read(&entry.id)) else {
                return Err(unreadable_record(&self.name, &path));
            };
            match StoredRecord::parse(&text::decode(&bytes)) {
                Ok(record) => records.push(record),
                Err(Unreadable::Newer(_)) => return Err(newer_record(&self.name)),
                // A damaged record counts for nothing, on a branch as in the work tree.
                Err(Unreadable::Damaged(_)) => {}
            }
        }
        Ok(records)
    }
}

fn branches_of_features(repo: &Repo, project: &Project) -> Result<Vec<Branch>> {
    let mut branches = vec![];
    for feature in project.features_with_branches() {
        for (name, tip) in repo.branches_like(&[integration_branch(feature.id), task_branch_prefix(feature.id)])? {
            branches.push(Branch { feature: feature.id.clone(), name, tip });
        }
    }
    Ok(branches)
}

fn read_records(repo: &Repo, project: &Project, branches: &[Branch]) -> Result<Vec<(String, StoredRecord)>> {
    let mut objects = Objects::open(repo, &Settings::read(repo)?);
    let mut records = vec![];
    for branch in branches {
        for record in branch.records(&mut objects)? {
            records.push((branch.name.clone(), record));
        }
    }
    keep_one_branch_each(project, &mut records);
    Ok(records)
}

fn unreadable_record(branch: &str, path: &RepoPath) -> Error {
    Error::failed(
        format!("Git can't read the record {path} of the branch {branch}, so the state of its task is unknown."),
        format!("In a partial clone, `git diff --stat HEAD {} -- .ambit` fetches it.", shell_word(branch)),
    )
}

fn newer_record(branch: &str) -> Error {
    let message = format!("The branch {branch} has a record in a newer format than this Ambit reads.");
    Error::failed(message, "Upgrade Ambit.")
}

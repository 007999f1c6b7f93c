//! Under a branch strategy, a task's records are on its own branch until that is merged or pulled. They
//! are read from there, so that every branch and every linked work tree sees the same states.

use crate::error::{Error, Result};
use crate::git::Repo;
use crate::git::{Objects, Settings};
use ambit_core::authored::feature_config::BranchStrategy;
use ambit_core::basics::id::{FeatureId, ObjectId, TaskId};
use ambit_core::basics::path::{LEDGER_DIR, RepoPath};
use ambit_core::basics::text;
use ambit_core::project::Project;
use ambit_core::project::branches::integration_branch;
use ambit_core::project::branches::task_branch_prefix;
use ambit_core::stored::base::Blobs;
use ambit_core::stored::record::{StoredRecord, Unreadable};
use std::collections::HashSet;
use std::sync::Arc;

#[derive(Default)]
pub struct BranchRecords {
    tips: Vec<(FeatureId, String, ObjectId)>,
    /// Each with the first branch that has it, those of its own task before others.
    records: Vec<(String, StoredRecord)>,
}

impl BranchRecords {
    pub fn lend(&mut self, repo: &Repo, project: &mut Project) -> Result<()> {
        let mut tips = vec![];
        for feature in project.features().into_iter().filter(|it| it.strategy() != BranchStrategy::None) {
            let own = repo.branches_like(&[integration_branch(feature.id), task_branch_prefix(feature.id)])?;
            tips.extend(own.into_iter().map(|(name, tip)| (feature.id.clone(), name, tip)));
        }
        if tips.is_empty() {
            return Ok(());
        } else if tips != self.tips {
            (self.records, self.tips) = (read(repo, project, &tips)?, tips);
        }
        Arc::make_mut(&mut project.ledger).borrow(&self.records);
        Ok(())
    }
}

fn read(repo: &Repo, project: &Project, tips: &[(FeatureId, String, ObjectId)]) -> Result<Vec<(String, StoredRecord)>> {
    let mut objects = Objects::open(repo, &Settings::read(repo)?)?;
    let mut records = vec![];
    for (feature, branch, tip) in tips {
        let paths = objects.files_under(Some(tip), &RepoPath::known(LEDGER_DIR))?;
        for path in paths.iter().filter(|path| path.is_record() && path.name().starts_with(&format!("{feature}--"))) {
            let bytes = objects.entry(Some(tip), path)?.and_then(|entry| objects.of_file(path).read(&entry.id));
            match bytes.map(|bytes| StoredRecord::parse(&text::decode(&bytes))) {
                Some(Ok(stored)) => records.push((branch.clone(), stored)),
                Some(Err(Unreadable::Newer(_))) => {
                    return Err(Error::failed(
                        format!("The branch {branch} has a record in a newer format than this Ambit reads."),
                        "Upgrade Ambit.",
                    ));
                }
                None => {
                    return Err(Error::failed(
                        format!(
                            "Git can't read the record {path} of the branch {branch}, so the state of its task is unknown."
                        ),
                        format!(
                            "In a partial clone, `git diff --stat HEAD {} -- .ambit` fetches it.",
                            text::shell_word(branch)
                        ),
                    ));
                }
                // A damaged record counts for nothing, there as here.
                Some(Err(Unreadable::Damaged(_))) => {}
            }
        }
    }
    // The branch of a later task has the records of those before it, and its own work too.
    let home = |task: &TaskId| project.feature_of(task)?.branch_of(task);
    records.sort_by_key(|(branch, it)| it.body().task().and_then(home).is_none_or(|own| !branch.ends_with(&own)));
    let mut seen = HashSet::new();
    records.retain(|(_, stored)| seen.insert(stored.id.clone()));
    Ok(records)
}

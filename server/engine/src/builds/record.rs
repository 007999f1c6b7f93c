//! What a build was last run on in one checkout, and what it made. A record that is lost only costs a whole build.

use super::{Place, outputs};
use crate::disk;
use crate::error::{Doing, Result};
use crate::git::Repo;
use crate::tree::WorkTree;
use ambit_core::authored::config::{Config, Runner};
use ambit_core::basics::change::Entry;
use ambit_core::basics::id::{Digest, ObjectId};
use ambit_core::basics::path::RepoPath;
use ambit_core::builds::{Since, output};
use ambit_core::stored::base::Overlay;
use ambit_core::survey::Survey;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    /// What the last build that passed was given.
    pub source: Option<Source>,
    /// Files of which a build may have read another version since.
    pub unsure: BTreeSet<RepoPath>,
    pub outputs: BTreeSet<RepoPath>,
    /// A hash of the stamps under each path that must stay as that build left it.
    watched: BTreeMap<RepoPath, u64>,
}

/// All the source of a checkout.
#[derive(Serialize, Deserialize)]
pub struct Source {
    commit: Option<ObjectId>,
    overlay: Overlay,
}

pub fn records_of_work_tree(repo: &Repo) -> PathBuf {
    repo.state_dir().join("builds")
}

/// What the config's builds are known to have made, going by a folder of records.
pub fn outputs_in(records: &Path, config: &Config) -> BTreeSet<RepoPath> {
    let builders = config.runners.iter().filter(|runner| runner.build.is_some());
    builders.flat_map(|runner| Record::read(&file_of(records, runner)).outputs).collect()
}

pub fn file_of(records: &Path, runner: &Runner) -> PathBuf {
    records.join(format!("{}.json", Digest::of(&(&runner.dir, &runner.build)).short()))
}

impl Record {
    pub fn read(file: &Path) -> Self {
        fs::read(file).ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
    }

    /// One that is cut off reads as empty, so it need not be written in one step.
    pub fn save(&self, file: &Path) -> Result<()> {
        fs::create_dir_all(file.parent().unwrap_or(file)).doing("write", file)?;
        fs::write(file, serde_json::to_vec(self).expect("paths are text")).doing("write", file)
    }

    /// Notes how the outputs now are, and some other paths with them.
    pub fn watch(&mut self, root: &Path, others: impl Iterator<Item = RepoPath>) {
        self.outputs.retain(|path| root.join(disk::os_path(path)).symlink_metadata().is_ok());
        let paths = self.outputs.iter().filter(|path| !output::is_in_cache(path)).cloned().chain(others).collect();
        self.watched = outputs::versions(root, paths);
    }

    /// Returns `None` if no build has passed, or git no longer has the commit that it was given.
    pub fn since(&self, now: &Source, root: &Path, tree: &mut WorkTree) -> Option<Since> {
        let then = self.source.as_ref()?;
        let mut changed = then.differences(now, tree).ok()?;
        changed.extend(self.unsure.iter().cloned());
        let mut versions = outputs::versions(root, self.watched.keys().cloned().collect());
        versions.retain(|path, version| self.watched[path] != *version);
        Some(Since { changed, disturbed: versions.into_keys().collect() })
    }
}

impl Source {
    /// What runs have left about is no source.
    pub fn of(tree: &mut WorkTree, survey: &Survey, place: &Place) -> Result<Self> {
        let mut overlay = Overlay::new();
        for path in tree.uncommitted() {
            if !survey.by_products.contains(&path) {
                let entry = tree.on_disk(&path)?;
                overlay.insert(path, entry);
            }
        }
        if let Place::Stage(instead) | Place::Variant(instead) = place {
            overlay.extend(instead.clone());
        }
        Ok(Self { commit: tree.head.commit.clone(), overlay })
    }

    fn differences(&self, other: &Self, tree: &mut WorkTree) -> Result<BTreeSet<RepoPath>> {
        let committed = tree.objects.diff(self.commit.as_ref(), other.commit.as_ref())?;
        let mut differences = BTreeSet::new();
        for path in committed.keys().chain(self.overlay.keys()).chain(other.overlay.keys()) {
            if self.entry(path, tree)? != other.entry(path, tree)? {
                differences.insert(path.clone());
            }
        }
        Ok(differences)
    }

    fn entry(&self, path: &RepoPath, tree: &mut WorkTree) -> Result<Option<Entry>> {
        match self.overlay.get(path) {
            Some(entry) => Ok(entry.clone()),
            None => tree.objects.entry(self.commit.as_ref(), path),
        }
    }
}

//! Keeps the unpushed commits that a task started from, so that an amend and a `git gc` don't take its base.
//!
//! They are in a private pack. A ref would do the same, but `push --mirror` would publish it, with whatever the
//! user had amended away.

use crate::disk;
use crate::error::{Doing, Result};
use crate::git::Repo;
use ambit_core::basics::id::{Digest, ObjectId, TaskId};
use std::path::PathBuf;

const MOST_COMMITS: usize = 20;
/// Past this, as in the first commit of a large project, nothing is kept.
const MOST_OBJECTS: usize = 2000;

impl Repo {
    pub(super) fn starts_dir(&self) -> PathBuf {
        self.state_dir().join("starts")
    }

    pub(crate) fn keep_start(&self, task: &TaskId, commit: &ObjectId) -> Result<()> {
        let (start, older) = (commit.as_str(), format!("^{commit}~{MOST_COMMITS}"));
        let unpushed =
            self.git(&["rev-list", "--objects", "--no-object-names", "--filter=blob:limit=1m", "--missing=allow-any"]);
        let objects =
            unpushed.args(["--ignore-missing", start, &older, "--not", "--remotes"]).first_lines(MOST_OBJECTS + 1)?;
        self.forget_start(task);
        if objects.is_empty() || objects.len() > MOST_OBJECTS {
            return Ok(());
        }
        let folder = self.starts_dir();
        disk::create_private_folder(&folder)
            .and_then(|()| std::fs::create_dir_all(folder.join("pack")))
            .doing("create", &folder)?;
        let pack =
            self.git(&["pack-objects", "--quiet", "--window=0"]).args([folder.join("pack").join(pack_name(task))]);
        let written = pack.reading(&[self.common_dir().join("objects")]).env("GIT_OBJECT_DIRECTORY", &folder);
        // Git does not say which write failed.
        let written = written.feed((objects.join("\n") + "\n").as_bytes());
        written
            .map(drop)
            .map_err(|error| std::io::Error::other(error.problems().remove(0).message))
            .doing("write", &folder)
    }

    /// The task has ended whether or not this works.
    pub(crate) fn forget_start(&self, task: &TaskId) {
        let folder = self.starts_dir().join("pack");
        for (name, _) in disk::children(&folder) {
            if name.as_str().starts_with(&pack_name(task)) {
                let _ = std::fs::remove_file(folder.join(name.as_str()));
            }
        }
    }

    /// Whether git still has `start`, and the history and the folders that `tip` does not share with it.
    pub(crate) fn has_history(&self, start: &ObjectId, tip: Option<&ObjectId>) -> Result<bool> {
        let walk = self.git(&["rev-list", "--quiet", "--objects", "--filter=blob:none", start.as_str()]);
        Ok(walk.args(tip.map(|tip| format!("^{tip}"))).args(["--"]).answer()?.is_some())
    }
}

fn pack_name(task: &TaskId) -> String {
    format!("pack-{}", Digest::of(task).short())
}

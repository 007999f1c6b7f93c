//! Keeps the unpushed commits that a task started from, so that an amend and a `git gc` don't take its base.
//!
//! They are in a private pack. A ref would do the same, but `push --mirror` would publish it, with whatever the
//! user had amended away.

use super::Repo;
use crate::disk;
use crate::error::{Doing, Result};
use ambit_core::basics::id::{Digest, ObjectId, TaskId};
use std::path::PathBuf;
use std::{fs, io};

const MOST_COMMITS: usize = 20;
/// Past this, as in the first commit of a large project, nothing is kept.
const MOST_OBJECTS: usize = 2000;

impl Repo {
    pub(crate) fn keep_start(&self, task: &TaskId, commit: &ObjectId) -> Result<()> {
        let objects = self.unpushed_objects(commit)?;
        self.forget_start(task);
        if objects.is_empty() || objects.len() > MOST_OBJECTS {
            return Ok(());
        }
        self.write_pack(task, &objects)
    }

    /// The task has ended whether or not this works.
    pub(crate) fn forget_start(&self, task: &TaskId) {
        let folder = self.starts_dir().join("pack");
        for (name, _) in disk::children(&folder) {
            if name.as_str().starts_with(&pack_name(task)) {
                let _ = fs::remove_file(folder.join(name.as_str()));
            }
        }
    }

    pub(crate) fn starts_dir(&self) -> PathBuf {
        self.state_dir().join("starts")
    }

    /// The list stops as soon as it shows that there are too many to keep.
    fn unpushed_objects(&self, commit: &ObjectId) -> Result<Vec<String>> {
        let not_older = format!("^{commit}~{MOST_COMMITS}");
        self.git(&["rev-list", "--objects", "--no-object-names", "--filter=blob:limit=1m", "--missing=allow-any"])
            .args(["--ignore-missing", commit.as_str(), &not_older, "--not", "--remotes"])
            .first_lines(MOST_OBJECTS + 1)
    }

    fn write_pack(&self, task: &TaskId, objects: &[String]) -> Result<()> {
        let folder = self.starts_dir();
        disk::create_private_folder(&folder).doing("create", &folder)?;
        fs::create_dir_all(folder.join("pack")).doing("create", &folder)?;
        let pack_objects = self
            .git(&["pack-objects", "--quiet", "--window=0"])
            .arg(folder.join("pack").join(pack_name(task)))
            .reading(&[self.common_dir().join("objects")])
            .env("GIT_OBJECT_DIRECTORY", &folder);
        let input = objects.join("\n") + "\n";
        if let Err(error) = pack_objects.feed(input.as_bytes()) {
            // Git does not say which write failed.
            let cause = io::Error::other(error.problems().remove(0).message);
            return Err(cause).doing("write", &folder);
        }
        Ok(())
    }
}

fn pack_name(task: &TaskId) -> String {
    format!("pack-{}", Digest::of(task).short())
}

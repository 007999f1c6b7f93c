//! Answers what the core's rules ask of git and of the disk.

use super::ignore;
use crate::disk::{self, MAX_COMPARED_BYTES};
use crate::error::{Error, Result};
use crate::git::{Head, Objects, Repo, Settings};
use ambit_core::basics::change::{Change, Entry};
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::path::RepoPath;
use ambit_core::decide::attribution::{Journey, Position};
use ambit_core::lang::litter;
use ambit_core::stored::base::{Baseline, Blobs};
use ambit_core::survey::comparison::BaseSide;
use ambit_core::survey::facts::{Commits, Disk, PathKind};
use ambit_core::survey::left_out;
use std::collections::BTreeMap;

/// The work tree's files, with the ignore rules that have been read so far.
pub struct DiskReader<'a> {
    pub repo: &'a Repo,
    pub ignore: &'a mut ignore::Rules,
}

/// False when a change to `path` surely counts. It asks git nothing.
pub fn may_be_left_out(repo: &Repo, baseline: &Baseline, path: &RepoPath) -> bool {
    let mut ignore = ignore::Rules::without_git(baseline);
    left_out::may_be_left_out(baseline, &mut DiskReader { repo, ignore: &mut ignore }, path)
}

pub fn position(head: &Head) -> Position<'_> {
    Position { commit: head.commit.as_ref(), branch: head.branch.as_deref(), operation: head.operation }
}

pub fn journey<'a>(
    repo: &'a Repo,
    settings: &'a Settings,
    baseline: &'a Baseline,
    head: Position<'a>,
) -> Journey<'a, Repo> {
    Journey { history: repo, remotes: &settings.remotes, user_email: &settings.user_email, baseline, head }
}

impl Disk for DiskReader<'_> {
    fn bytes(&self, path: &RepoPath) -> Option<Vec<u8>> {
        disk::read(&self.repo.file(path), MAX_COMPARED_BYTES).ok()
    }

    fn gitignore(&self, folder: &RepoPath) -> String {
        ignore::gitignore_on_disk(self.repo, folder)
    }

    fn has_tool_marker(&self, folder: &RepoPath) -> bool {
        let dir = self.repo.file(folder);
        litter::FOLDER_MARKERS.iter().any(|marker| dir.join(marker).exists())
    }

    fn is_linked_work_tree(&self, folder: &RepoPath) -> bool {
        Repo::at(&self.repo.file(folder)).is_some_and(|nested| nested.common_dir() == self.repo.common_dir())
    }

    fn is_ignored_now(&mut self, path: &RepoPath, kind: PathKind) -> bool {
        self.ignore.match_now(self.repo, path, kind)
    }

    fn is_ignored_at_base<C: Commits>(
        &mut self,
        base_side: &mut BaseSide<C>,
        path: &RepoPath,
        kind: PathKind,
    ) -> std::result::Result<bool, C::Error> {
        self.ignore.match_at_base(self.repo, base_side, path, kind)
    }
}

impl Commits for Objects {
    type Error = Error;

    fn entry(&mut self, commit: Option<&ObjectId>, path: &RepoPath) -> Result<Option<Entry>> {
        Objects::entry(self, commit, path)
    }

    fn has_folder(&mut self, commit: Option<&ObjectId>, path: &RepoPath) -> Result<bool> {
        Objects::has_folder(self, commit, path)
    }

    fn diff(&mut self, from: Option<&ObjectId>, to: Option<&ObjectId>) -> Result<BTreeMap<RepoPath, Change>> {
        Objects::diff(self, from, to)
    }

    fn of_file<'a>(&'a mut self, path: &'a RepoPath) -> impl Blobs {
        Objects::of_file(self, path)
    }
}

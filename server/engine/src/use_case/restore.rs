//! Bringing lost records back, or letting them go.

use super::{Outcome, Session};
use crate::error::{Doing, Result};
use crate::git::{Repo, records};
use crate::store::Writes;
use crate::{disk, store};
use ambit_core::basics::path::{AMBIT_DIR, RepoPath};
use ambit_core::decide::{self, Decision};
use ambit_core::project::Project;
use std::fs;

pub fn restore(session: &Session) -> Result<Outcome> {
    let repo = session.repo();
    with_ambit_folder(repo, || session.transact_writing(|project, _, writes| write_lost_files(repo, project, writes)))
}

/// Stops reporting the lost records, and brings none of them back.
pub fn forget_lost(session: &Session) -> Result<Outcome> {
    with_ambit_folder(session.repo(), || session.transact(|project, context| Ok(decide::forget(project, context)?)))
}

/// A transaction needs Ambit's folder, which may have been lost too.
fn with_ambit_folder(repo: &Repo, transact: impl FnOnce() -> Result<Outcome>) -> Result<Outcome> {
    let folder = repo.root().join(AMBIT_DIR);
    fs::create_dir_all(&folder).doing("create", &folder)?;
    let outcome = transact();
    // If it stayed empty, it would pass for a set-up.
    let _ = fs::remove_dir(folder);
    outcome
}

fn write_lost_files(repo: &Repo, project: &Project, writes: &mut Writes) -> Result<Decision> {
    let uncommitted = uncommitted_ambit_files(repo)?;
    // A file may be written over only if git can bring it back.
    let is_free = |path: &RepoPath, text: &str| {
        let file = repo.file(path);
        !file.exists() || (!uncommitted.contains(path) && disk::read_text(&file).is_some_and(|saved| saved != text))
    };
    let (decision, files) = decide::restore(project, &store::all_lines(repo)?, is_free);
    for (path, text) in files {
        writes.text(repo, &path, &text);
    }
    Ok(decision)
}

fn uncommitted_ambit_files(repo: &Repo) -> Result<Vec<RepoPath>> {
    let status = repo.git(&["status", "--porcelain", "-z", "--no-renames", "--ignored", "-uall", "--", AMBIT_DIR]);
    // Each line has two letters and a space before its path.
    Ok(records(&status.bytes()?).map(|line| RepoPath::from_bytes(&line[3..])).collect())
}

//! A stand-in for the state folder, for a process whose sandbox keeps git's folder read-only, as Codex's does.
//!
//! Such a process works on a copy in the temporary folder, and the next one outside the sandbox takes in what it added.
//! Both hold the real folder's lock and catch up before they write, so the two journals never part ways.

use super::{journal, staging};
use crate::disk;
use crate::error::{Doing, Result};
use crate::git::{Repo, stand_in_for};
use crate::platform;
use ambit_core::basics::id::Digest;
use std::fs;
use std::io;
use std::path::Path;

/// In a stand-in that has not been taken in, this names the journal that it started from.
const ORIGIN: &str = "origin";

/// The journal refers to files in these folders, each of which is written once.
const FOLDERS: [&str; 4] = ["findings", "objects", "runs", "starts"];

pub(super) fn has_to_catch_up(repo: &Repo) -> bool {
    if repo.uses_stand_in() {
        return true;
    }
    let origin_file = stand_in_for(repo.git_dir()).join(ORIGIN);
    origin_file.metadata().is_ok_and(|meta| platform::is_own(&meta)) && repo.can_write_state()
}

/// The caller holds the lock.
pub(super) fn catch_up(repo: &Repo) -> Result<()> {
    if !has_to_catch_up(repo) {
        return Ok(());
    }
    let real = repo.real_state_dir();
    let stand_in = stand_in_for(repo.git_dir());
    let home = stand_in.parent().unwrap_or(&stand_in);
    disk::create_private_folder(home).doing("use", home)?;
    if repo.uses_stand_in() { renew(&stand_in, &real) } else { take_in(&stand_in, &real) }
}

/// Gives the stand-in what the real folder has. If the real journal has moved on, the stand-in starts again from it.
fn renew(stand_in: &Path, real: &Path) -> Result<()> {
    let real_journal = journal_digest(real)?;
    let continues_real_journal = has_origin(stand_in, &real_journal);
    copy_folders(real, stand_in)?;
    if continues_real_journal {
        return Ok(());
    }
    for stale in journal::files_in(stand_in)?.into_iter().chain([stand_in.join(staging::PLAN)]) {
        disk::remove_all(&stale).doing("remove", &stale)?;
    }
    copy_journal(real, stand_in)?;
    disk::write(&stand_in.join(ORIGIN), real_journal.as_bytes())
}

/// Gives the real folder what was added to the stand-in, if that continues the real journal.
fn take_in(stand_in: &Path, real: &Path) -> Result<()> {
    if has_origin(stand_in, &journal_digest(real)?) {
        copy_folders(stand_in, real)?;
        copy_journal(stand_in, real)?;
    }
    let origin_file = stand_in.join(ORIGIN);
    fs::remove_file(&origin_file).doing("remove", &origin_file)
}

fn has_origin(stand_in: &Path, journal_digest: &str) -> bool {
    fs::read_to_string(stand_in.join(ORIGIN)).is_ok_and(|origin| origin == journal_digest)
}

fn journal_digest(state_dir: &Path) -> Result<String> {
    let Some(latest) = journal::files_in(state_dir)?.pop() else { return Ok(String::new()) };
    Ok(Digest::of_bytes(&fs::read(&latest).doing("read", &latest)?).to_string())
}

/// The plan of a killed transaction goes first, and then the latest file, which holds the whole state.
fn copy_journal(from: &Path, to: &Path) -> Result<()> {
    let mut files = vec![];
    let plan = from.join(staging::PLAN);
    if plan.exists() {
        files.push(plan);
    }
    files.extend(journal::files_in(from)?.into_iter().rev());
    for file in files {
        let bytes = fs::read(&file).doing("read", &file)?;
        let target = to.join(file.file_name().unwrap_or_default());
        if !fs::read(&target).is_ok_and(|there| there == bytes) {
            disk::write(&target, &bytes)?;
        }
    }
    Ok(())
}

fn copy_folders(from: &Path, to: &Path) -> Result<()> {
    for name in FOLDERS {
        let target = to.join(name);
        copy_missing(&from.join(name), &target).doing("write", &target)?;
    }
    Ok(())
}

/// A file that was copied in part is missing too.
fn copy_missing(from: &Path, to: &Path) -> io::Result<()> {
    let meta = match from.symlink_metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        meta => meta?,
    };
    if meta.is_dir() {
        if !to.exists() {
            disk::create_private_folder(to)?;
        }
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            copy_missing(&from.join(&name), &to.join(&name))?;
        }
    } else if meta.is_file() && !to.metadata().is_ok_and(|there| there.len() >= meta.len()) {
        disk::remove_all(to)?;
        fs::copy(from, to)?;
    }
    Ok(())
}

//! Files that only spare work. One that is missing, cut off or altered reads as none, and a failure to write is no fault.

use super::Repo;
use crate::disk::{self, Stamp};
use crate::error::Result;
use ambit_core::basics::id::Digest;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::env;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// An editor's extension and the command line may each have their own program, and so may a project.
const PROGRAMS_KEPT: usize = 3;

/// What one build of Ambit has worked out may not be what another would, so each has a folder of its own.
static PROGRAM: LazyLock<Option<u64>> =
    LazyLock::new(|| Some(Stamp::at(&env::current_exe().ok()?)?.apart_from_links().version()));

pub fn recall_cached<T: DeserializeOwned>(repo: &Repo, name: &str) -> Option<T> {
    postcard::from_bytes(&read_sealed(&folder(repo)?.join(name))?).ok()
}

/// Nothing is written where Ambit keeps no state, as in a submodule or in the clone of a pull request's check.
pub fn keep_cached(repo: &Repo, name: &str, value: &impl Serialize) {
    if repo.state_dir().is_dir()
        && let Some(folder) = folder(repo)
        && let Ok(bytes) = postcard::to_stdvec(value)
        && (folder.exists() || make_room_for(&folder).is_ok())
    {
        let _ = write_sealed(&folder.join(name), &bytes);
    }
}

/// Keeps the answer to the last `question` that was asked under this name.
pub fn last_answer<T: Serialize + DeserializeOwned>(
    repo: &Repo,
    name: &str,
    question: &impl Serialize,
    work_out: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let question = Digest::of(question);
    if let Some((known, answer)) = recall_cached::<(Digest, T)>(repo, name)
        && known == question
    {
        return Ok(answer);
    }
    let answer = work_out()?;
    keep_cached(repo, name, &(question, &answer));
    Ok(answer)
}

pub fn read_sealed(file: &Path) -> Option<Vec<u8>> {
    let mut bytes = fs::read(file).ok()?;
    let seal = bytes.split_off(bytes.len().checked_sub(seal_of(file, &[]).len())?);
    if seal == seal_of(file, &bytes) { Some(bytes) } else { None }
}

/// A write that is cut off, or mixed with another, breaks the seal, so it need not be made in one step.
pub fn write_sealed(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut written = File::create(file)?;
    written.write_all(bytes)?;
    written.write_all(&seal_of(file, bytes))
}

/// Removes all but the `count` entries of a folder that changed last.
pub fn keep_latest(folder: &Path, count: usize) -> io::Result<()> {
    let mut entries: Vec<PathBuf> = disk::children(folder).iter().map(|(name, _)| folder.join(name.as_str())).collect();
    entries.sort_by_cached_key(|entry| Stamp::at(entry).map(|stamp| stamp.changed));
    entries.iter().rev().skip(count).try_for_each(|entry| disk::remove_all(entry))
}

/// It covers the file's name too, which says what the content is about.
fn seal_of(file: &Path, bytes: &[u8]) -> Vec<u8> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    Digest::of(&(name, Digest::of_bytes(bytes))).to_string().into_bytes()
}

fn folder(repo: &Repo) -> Option<PathBuf> {
    Some(repo.state_dir().join(format!("cache/{:016x}", (*PROGRAM)?)))
}

fn make_room_for(folder: &Path) -> io::Result<()> {
    keep_latest(folder.parent().unwrap_or(folder), PROGRAMS_KEPT - 1)?;
    disk::create_private_folder(folder)
}

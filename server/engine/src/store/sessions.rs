//! What each agent's session was told, and which hooks and editors have ever really called.
//! Losing any of it only has something said twice.

use crate::error::{Doing, Result};
use crate::git::Repo;
use ambit_core::agent::Memory;
use ambit_core::basics::id::Digest;
use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::path::PathBuf;
use std::time::Duration;

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

fn memory_file(repo: &Repo, session: &str) -> PathBuf {
    repo.state_dir().join("sessions").join(Digest::of_bytes(session.as_bytes()).short())
}

pub fn recall(repo: &Repo, session: &str) -> Memory {
    fs::read(memory_file(repo, session)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

/// Under a lock, since a runtime may run two copies of a hook at once.
pub fn remember<T>(repo: &Repo, session: &str, change: impl FnOnce(&mut Memory) -> T) -> Result<T> {
    let path = memory_file(repo, session);
    let attempt = || {
        let folder = path.parent().unwrap_or(&path);
        if !path.exists() {
            fs::create_dir_all(folder)?;
            let is_old = |entry: &fs::DirEntry| {
                entry
                    .metadata()
                    .and_then(|meta| meta.modified())
                    .is_ok_and(|at| at.elapsed().is_ok_and(|age| age > KEPT_FOR))
            };
            fs::read_dir(folder)?.flatten().filter(is_old).for_each(|entry| drop(fs::remove_file(entry.path())));
        }
        let (mut file, mut bytes) =
            (File::options().read(true).write(true).create(true).truncate(false).open(&path)?, vec![]);
        file.lock().and_then(|()| file.read_to_end(&mut bytes))?;
        let mut memory = serde_json::from_slice(&bytes).unwrap_or_default();
        let result = change(&mut memory);
        file.set_len(0).and_then(|()| file.rewind())?;
        file.write_all(&serde_json::to_vec(&memory)?).map(|()| result)
    };
    attempt().doing("write", &path)
}

pub fn has_called(repo: &Repo, caller: &str) -> bool {
    repo.state_dir().join("callers").join(caller).exists()
}

pub fn note_call(repo: &Repo, caller: &str) {
    if !has_called(repo, caller) {
        let folder = repo.state_dir().join("callers");
        let _ = fs::create_dir_all(&folder).and_then(|()| File::create(folder.join(caller)));
    }
}

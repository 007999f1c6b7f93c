//! Reads other tools' lists when a rule asks for them, and parses each again only when it has changed.

use super::files::read_authored;
use super::parsed::settled_stamp;
use crate::disk::Stamp;
use crate::git::Repo;
use ambit_core::authored::task_list::TaskList;
use ambit_core::basics::files::Files;
use ambit_core::basics::path::RepoPath;
use ambit_core::project::lists::{ListFiles, Lists};
use rayon::prelude::*;
use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex, PoisonError};

/// Fewer files than this are read sooner than threads are started.
const FILES_FOR_A_THREAD: usize = 32;

#[derive(Clone, Default)]
pub struct ParsedLists(Arc<Mutex<HashMap<RepoPath, StampedList>>>);

type StampedList = (Stamp, Arc<TaskList>);

struct ListsOnDisk {
    repo: Repo,
    parsed: ParsedLists,
}

impl ParsedLists {
    /// The lists as they now are. None is read yet.
    pub fn of(&self, repo: &Repo) -> Lists {
        Lists::new(Arc::new(ListsOnDisk { repo: repo.clone(), parsed: self.clone() }))
    }
}

impl ListFiles for ListsOnDisk {
    fn files(&self) -> &dyn Files {
        &self.repo
    }

    fn read(&self, paths: &[RepoPath]) -> Vec<Option<Arc<TaskList>>> {
        if paths.len() < FILES_FOR_A_THREAD {
            return paths.iter().map(|path| self.read_one(path)).collect();
        }
        paths.par_iter().map(|path| self.read_one(path)).collect()
    }
}

impl ListsOnDisk {
    fn read_one(&self, path: &RepoPath) -> Option<Arc<TaskList>> {
        let parsed = || self.parsed.0.lock().unwrap_or_else(PoisonError::into_inner);
        let stamp = settled_stamp(&self.repo, path);
        if let Some((known, list)) = parsed().get(path)
            && stamp.as_ref() == Some(known)
        {
            return Some(list.clone());
        }
        let list = Arc::new(match read_authored(&self.repo, path) {
            Ok(text) => TaskList::parse(path, &text)?,
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return None;
            }
            Err(error) => TaskList::unreadable(path, &error.to_string())?,
        });
        if let Some(stamp) = stamp {
            parsed().insert(path.clone(), (stamp, list.clone()));
        }
        Some(list)
    }
}

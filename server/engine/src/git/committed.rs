//! Whether git has a file, in HEAD or anywhere else that it can be brought back from.

use super::tree_object::{Node, Tree};
use super::{Objects, Repo, Settings};
use crate::error::Result;
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::path::RepoPath;
use std::collections::{BTreeMap, BTreeSet, HashSet};

const RECENT_MOVES: usize = 500;

/// Where git may have a file.
pub(crate) enum Place {
    Head,
    /// The tip of each local or remote branch.
    Branches,
    /// Each commit that HEAD has lately been at.
    Reflog,
    LatestStash,
}

/// The files of one folder that no commit has been seen to have yet.
#[derive(Default)]
struct Search<'a> {
    sought: Vec<&'a RepoPath>,
    /// The ledger's folder is large, and many commits have the same one.
    trees_read: HashSet<ObjectId>,
}

impl Repo {
    /// Returns those of `paths` that a commit in one of the `places` has.
    pub(crate) fn committed<'a>(
        &self,
        paths: impl Iterator<Item = &'a RepoPath>,
        places: &[Place],
    ) -> Result<Vec<RepoPath>> {
        let mut searches: BTreeMap<RepoPath, Search> = BTreeMap::new();
        // Git reads each question from one line.
        for path in paths.filter(|path| !path.as_str().contains('\n')) {
            searches.entry(path.parent().unwrap_or_default()).or_default().sought.push(path);
        }
        let mut found = vec![];
        if searches.is_empty() {
            return Ok(found);
        }
        let mut objects = Objects::open(self, &Settings::read(self)?);
        for place in places {
            for commit in self.commits_in(place)? {
                for (folder, search) in &mut searches {
                    found.extend(search.take_found(&mut objects, &commit, folder)?);
                }
                searches.retain(|_, search| !search.sought.is_empty());
                if searches.is_empty() {
                    return Ok(found);
                }
            }
        }
        Ok(found)
    }

    fn commits_in(&self, place: &Place) -> Result<BTreeSet<String>> {
        Ok(match place {
            Place::Head => ["HEAD".into()].into(),
            Place::Branches => {
                self.branches()?.into_values().chain(self.remote_tips()?).map(|tip| tip.to_string()).collect()
            }
            Place::Reflog => self.reflog(RECENT_MOVES)?.iter().map(|entry| entry.commit.to_string()).collect(),
            // A stash's third parent holds its untracked files.
            Place::LatestStash => ["refs/stash".into(), "refs/stash^3".into()].into(),
        })
    }
}

impl Search<'_> {
    fn take_found(&mut self, objects: &mut Objects, commit: &str, folder: &RepoPath) -> Result<Vec<RepoPath>> {
        let Some(id) = objects.folder_in(commit, folder)? else { return Ok(vec![]) };
        if !self.trees_read.insert(id.clone()) {
            return Ok(vec![]);
        }
        let tree = Tree::parse(objects.stored(&id)?, objects.id_length());
        let mut found = vec![];
        for path in std::mem::take(&mut self.sought) {
            let node = tree.node(&RepoPath::known(path.name()).to_bytes());
            if let Some(Node::Leaf(entry)) = node
                && objects.has(&entry.id)?
            {
                found.push(path.clone());
            } else {
                self.sought.push(path);
            }
        }
        Ok(found)
    }
}

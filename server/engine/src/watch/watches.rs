//! The folders that are watched. On Linux each has a watch of its own, so that ignored trees such
//! as `node_modules` cost none; elsewhere one watch on the root is cheaper.
//!
//! A folder that is made after its parent was listed, and before that is watched, raises no event. So
//! folders are listed again until no new one shows.

use super::batch::Message;
use crate::disk;
use crate::error::Result;
use crate::git::Repo;
use crate::platform;
use crate::tree::WorkTree;
use ambit_core::basics::path::{AMBIT_DIR, RepoPath};
use notify::{Config, ErrorKind, EventKindMask, PathOp, RecommendedWatcher, Watcher};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::Sender;

const WATCHES_EACH_FOLDER: bool = cfg!(target_os = "linux");

pub struct Watches {
    repo: Repo,
    watcher: Option<RecommendedWatcher>,
    /// Folders of the work tree, `.ambit/` aside.
    folders: BTreeSet<RepoPath>,
    stores: BTreeSet<PathBuf>,
    /// Why events can't be relied on, and what would mend that.
    trouble: Option<(String, &'static str)>,
}

impl Watches {
    pub fn new(repo: &Repo, events: Sender<Message>) -> Self {
        // The default mask reports opens, so reading a file would raise an event of its own.
        let config = Config::default().with_follow_symlinks(false).with_event_kinds(EventKindMask::CORE);
        let watcher = RecommendedWatcher::new(move |event| drop(events.send(Message::Event(event))), config);
        let trouble = match &watcher {
            Err(error) => {
                Some((error.to_string(), "Raise `fs.inotify.max_user_instances` with sysctl, then restart the editor."))
            }
            Ok(_) => platform::is_remote(repo.root())
                .then(|| ("it is on a network drive".into(), "Work in a local clone for warnings without delay.")),
        };
        Self { repo: repo.clone(), watcher: watcher.ok(), folders: BTreeSet::new(), stores: BTreeSet::new(), trouble }
    }

    pub fn trouble(&self) -> Option<(&str, &str)> {
        self.trouble.as_ref().map(|(cause, hint)| (cause.as_str(), *hint))
    }

    /// The one watch that a repository without Ambit costs: it sees `.ambit/` arrive.
    pub fn watch_root(&mut self) {
        if self.folders.insert(RepoPath::default()) {
            self.apply(vec![PathOp::watch_non_recursive(self.repo.root())]);
        }
    }

    pub fn keep_only_root(&mut self) {
        let stores = std::mem::take(&mut self.stores);
        self.apply(stores.into_iter().map(PathOp::unwatch).collect());
        if self.folders.len() > 1 {
            self.replace(vec![RepoPath::default()], false);
        }
    }

    /// Watches `.ambit/`, the journal and the files in which git keeps HEAD.
    pub fn watch_stores(&mut self, arrived: &BTreeSet<RepoPath>) {
        let mut has_added = self.add_stores(arrived);
        while has_added {
            has_added = self.add_stores(&BTreeSet::new());
        }
    }

    fn add_stores(&mut self, arrived: &BTreeSet<RepoPath>) -> bool {
        let (git, common) = (self.repo.git_dir(), self.repo.common_dir());
        let mut wanted = vec![
            git.to_owned(),
            git.join("reftable"),
            common.join("info"),
            common.join("refs/heads"),
            self.repo.state_dir(),
        ];
        let mut pending = vec![RepoPath::known(AMBIT_DIR)];
        while let Some(folder) = pending.pop() {
            let dir = self.repo.file(&folder);
            if arrived.iter().any(|new| folder.is_within(new.as_str())) {
                self.stores.remove(&dir);
            }
            pending.extend(
                disk::children(&dir)
                    .into_iter()
                    .filter(|(_, is_folder)| *is_folder)
                    .map(|(name, _)| folder.join(name.as_str())),
            );
            wanted.push(dir);
        }
        self.stores.retain(|dir| dir.is_dir());
        wanted.retain(|dir| dir.is_dir() && self.stores.insert(dir.clone()));
        let has_added = !wanted.is_empty();
        self.apply(wanted.into_iter().map(PathOp::watch_non_recursive).collect());
        has_added
    }

    /// Watches the folders at and under `top`, which is new even if its name is not.
    pub fn add(&mut self, top: &RepoPath, tree: &mut WorkTree) -> Result<()> {
        self.folders.retain(|known| !known.is_within(top.as_str()));
        self.add_unknown(top, tree)
    }

    pub fn add_unknown(&mut self, top: &RepoPath, tree: &mut WorkTree) -> Result<()> {
        loop {
            let mut new = tree.folders_to_watch(top)?;
            new.retain(|folder| !folder.is_in_ambit_dir() && self.folders.insert(folder.clone()));
            if new.is_empty() || !WATCHES_EACH_FOLDER {
                return Ok(());
            }
            self.apply(new.iter().map(|folder| PathOp::watch_non_recursive(self.repo.file(folder))).collect());
        }
    }

    /// Watches just these folders, with `afresh` even those that seem watched. True if any is new.
    pub fn replace(&mut self, folders: Vec<RepoPath>, afresh: bool) -> bool {
        let wanted: BTreeSet<RepoPath> = folders.into_iter().filter(|folder| !folder.is_in_ambit_dir()).collect();
        let old = std::mem::replace(&mut self.folders, wanted);
        if !WATCHES_EACH_FOLDER {
            self.apply(vec![PathOp::watch_recursive(self.repo.root())]);
            return old.len() <= 1;
        }
        let new = self.folders.iter().filter(|folder| afresh || !old.contains(*folder));
        let added: Vec<PathOp> = new.map(|folder| PathOp::watch_non_recursive(self.repo.file(folder))).collect();
        let has_added = !added.is_empty();
        self.apply(
            old.difference(&self.folders).map(|folder| PathOp::unwatch(self.repo.file(folder))).chain(added).collect(),
        );
        has_added
    }

    fn apply(&mut self, mut operations: Vec<PathOp>) {
        let Some(watcher) = &mut self.watcher else { return };
        // A folder that has gone or can't be read is no loss, and does not hold up the rest.
        while let Err(error) = watcher.update_paths(operations) {
            if matches!(error.source.kind, ErrorKind::MaxFilesWatch) {
                let hint = "Raise `fs.inotify.max_user_watches` with sysctl, then restart the editor.";
                self.trouble = Some(("the system's limit on watches is used up".into(), hint));
                // The watches that it has are of more use to other programs.
                self.watcher = None;
                return;
            }
            tracing::debug!("not watched: {}", error.source);
            operations = error.remaining;
        }
    }
}

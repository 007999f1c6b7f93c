//! The folders that are watched. On Linux each has a watch of its own, so that ignored trees such
//! as `node_modules` cost none; elsewhere one watch on the root is cheaper.
//!
//! A folder that is made after its parent was listed, and before that is watched, raises no event. So
//! folders are listed again until no new one shows.

use super::batch::{Message, Noticing, POLL_SECONDS};
use crate::disk;
use crate::error::Result;
use crate::git::Repo;
use crate::platform;
use crate::tree::Scanner;
use ambit_core::basics::path::{AMBIT_DIR, CONFIG, RepoPath};
use ambit_core::problem::{Code, Problem};
use notify::{Config, ErrorKind, EventKindMask, PathOp, RecommendedWatcher, Watcher};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

const WATCHES_EACH_FOLDER: bool = cfg!(target_os = "linux");

pub struct Watches {
    repo: Repo,
    watcher: Option<RecommendedWatcher>,
    /// Folders of the work tree, `.ambit/` aside.
    folders: BTreeSet<RepoPath>,
    stores: BTreeSet<PathBuf>,
    trouble: Option<Trouble>,
}

/// Which of the wanted folders get a new watch.
#[derive(Clone, Copy, PartialEq)]
pub enum Renewal {
    OnlyNew,
    /// After events were lost, a folder that seems watched may have been replaced by another.
    All,
}

/// Why events can't be relied on, and what would mend that.
struct Trouble {
    cause: String,
    hint: &'static str,
}

impl Watches {
    pub fn new(repo: &Repo, events: Sender<Message>) -> Self {
        // The default mask reports opens, so reading a file would raise an event of its own.
        let config = Config::default().with_follow_symlinks(false).with_event_kinds(EventKindMask::CORE);
        let forward = move |event| {
            let _ = events.send(Message::Event(event));
        };
        let watcher = RecommendedWatcher::new(forward, config);
        let trouble = if let Err(error) = &watcher {
            let hint = "Raise `fs.inotify.max_user_instances` with sysctl, then restart the editor.";
            Some(Trouble { cause: error.to_string(), hint })
        } else if platform::is_remote(repo.root()) {
            let hint = "Work in a local clone for warnings without delay.";
            Some(Trouble { cause: "it is on a network drive".into(), hint })
        } else {
            None
        };
        Self { repo: repo.clone(), watcher: watcher.ok(), folders: BTreeSet::new(), stores: BTreeSet::new(), trouble }
    }

    pub fn noticing(&self) -> Noticing {
        if self.trouble.is_some() { Noticing::ByPolling } else { Noticing::ByEvents }
    }

    /// What the user is told if events can't be relied on.
    pub fn problem(&self) -> Option<Problem> {
        let Trouble { cause, hint } = self.trouble.as_ref()?;
        let message =
            format!("Ambit can't watch this repository ({cause}), so it looks for changes every {POLL_SECONDS} s.");
        Some(Problem::new(Code::WatchDegraded, message).at(&RepoPath::known(CONFIG), 1).hint(*hint))
    }

    /// This is the one watch that a repository without Ambit costs: it sees `.ambit/` arrive.
    pub fn watch_root(&mut self) {
        if self.folders.insert(RepoPath::default()) {
            self.apply(vec![PathOp::watch_non_recursive(self.repo.root())]);
        }
    }

    pub fn keep_only_root(&mut self) {
        let stores = std::mem::take(&mut self.stores);
        self.apply(stores.into_iter().map(PathOp::unwatch).collect());
        if self.folders.len() > 1 {
            self.replace(vec![RepoPath::default()], Renewal::OnlyNew);
        }
    }

    /// Watches `.ambit/`, the journal and the files in which git keeps HEAD, and the stores of the linked work trees.
    pub fn watch_stores(&mut self, arrived: &BTreeSet<RepoPath>) {
        let mut has_added = self.add_stores(arrived);
        while has_added {
            has_added = self.add_stores(&BTreeSet::new());
        }
    }

    /// A branch with a slash in its name has its file in a folder of its own, which git removes and makes again at will.
    pub fn watch_branch(&mut self) {
        let Some(branch) = self.repo.plain_branch() else { return };
        let branches = self.repo.common_dir().join("refs/heads");
        let folders = branch.match_indices('/').map(|(end, _)| branches.join(&branch[..end]));
        self.apply(folders.map(PathOp::watch_non_recursive).collect());
    }

    /// Watches the folders at and under `top`, which is new even if its name is not.
    pub fn add(&mut self, top: &RepoPath, scanner: &mut Scanner) -> Result<()> {
        self.folders.retain(|known| !known.is_within(top.as_str()));
        self.add_unknown(top, scanner)
    }

    pub fn add_unknown(&mut self, top: &RepoPath, scanner: &mut Scanner) -> Result<()> {
        loop {
            let mut new = scanner.folders_to_watch(top)?;
            new.retain(|folder| !folder.is_in_ambit_dir() && self.folders.insert(folder.clone()));
            if new.is_empty() || !WATCHES_EACH_FOLDER {
                return Ok(());
            }
            self.apply(new.iter().map(|folder| self.watch(folder)).collect());
        }
    }

    /// Watches just these folders. Returns whether any watch is new.
    pub fn replace(&mut self, folders: Vec<RepoPath>, renewal: Renewal) -> bool {
        let wanted: BTreeSet<RepoPath> = folders.into_iter().filter(|folder| !folder.is_in_ambit_dir()).collect();
        let old = std::mem::replace(&mut self.folders, wanted);
        if !WATCHES_EACH_FOLDER {
            self.apply(vec![PathOp::watch_recursive(self.repo.root())]);
            return old.len() <= 1;
        }
        let mut operations: Vec<PathOp> =
            old.difference(&self.folders).map(|folder| PathOp::unwatch(self.repo.file(folder))).collect();
        let mut has_added = false;
        for folder in &self.folders {
            if renewal == Renewal::All || !old.contains(folder) {
                operations.push(self.watch(folder));
                has_added = true;
            }
        }
        self.apply(operations);
        has_added
    }

    /// Returns whether any watch is new.
    fn add_stores(&mut self, arrived: &BTreeSet<RepoPath>) -> bool {
        let mut wanted = vec![
            self.repo.git_dir().to_owned(),
            self.repo.git_dir().join("reftable"),
            self.repo.common_dir().join("info"),
            self.repo.common_dir().join("refs/heads"),
            self.repo.state_dir(),
        ];
        wanted.extend(git_dirs_of_submodules(&self.repo.git_dir().join("modules")));
        wanted.extend(stores_of_linked_work_trees(&self.repo));
        for folder in ambit_folders(&self.repo) {
            let dir = self.repo.file(&folder);
            // A folder that has just arrived is not the one that was watched under its name.
            if arrived.iter().any(|new| folder.is_within(new.as_str())) {
                self.stores.remove(&dir);
            }
            wanted.push(dir);
        }
        self.stores.retain(|dir| dir.is_dir());
        let mut operations = vec![];
        for dir in wanted {
            if dir.is_dir() && self.stores.insert(dir.clone()) {
                operations.push(PathOp::watch_non_recursive(dir));
            }
        }
        let has_added = !operations.is_empty();
        self.apply(operations);
        has_added
    }

    fn watch(&self, folder: &RepoPath) -> PathOp {
        PathOp::watch_non_recursive(self.repo.file(folder))
    }

    fn apply(&mut self, mut operations: Vec<PathOp>) {
        let Some(watcher) = &mut self.watcher else { return };
        // A folder that has gone or can't be read is no loss, and does not hold up the rest.
        while let Err(error) = watcher.update_paths(operations) {
            if matches!(error.source.kind, ErrorKind::MaxFilesWatch) {
                let hint = "Raise `fs.inotify.max_user_watches` with sysctl, then restart the editor.";
                self.trouble = Some(Trouble { cause: "the system's limit on watches is used up".into(), hint });
                // The watches that it has are of more use to other programs.
                self.watcher = None;
                return;
            }
            tracing::debug!("not watched: {}", error.source);
            operations = error.remaining;
        }
    }
}

/// Git's own folders are among them, so that a work tree is noticed when it is added.
fn stores_of_linked_work_trees(repo: &Repo) -> Vec<PathBuf> {
    let listed = repo.common_dir().join("worktrees");
    let mut folders: Vec<PathBuf> =
        disk::children(&listed).iter().map(|(name, _)| listed.join(name.as_str())).collect();
    folders.push(listed);
    // The inbox says so if they can't be listed.
    for linked in repo.linked_work_trees().unwrap_or_default() {
        folders.extend([linked.git_dir().to_owned(), linked.state_dir()]);
        folders.extend(ambit_folders(&linked).iter().map(|folder| linked.file(folder)));
    }
    folders
}

/// Returns `.ambit/` and every folder under it.
fn ambit_folders(repo: &Repo) -> Vec<RepoPath> {
    let mut folders = vec![];
    let mut pending = vec![RepoPath::known(AMBIT_DIR)];
    while let Some(folder) = pending.pop() {
        // The ledger may have very many files, so their names are not gathered.
        for entry in std::fs::read_dir(repo.file(&folder)).into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                pending.push(folder.join(disk::repo_path(entry.file_name()).as_str()));
            }
        }
        folders.push(folder);
    }
    folders
}

/// A submodule's HEAD moves after its files have, and may be all that changes. Its name may have several folders.
fn git_dirs_of_submodules(folder: &Path) -> Vec<PathBuf> {
    if folder.join("HEAD").is_file() {
        return vec![folder.to_owned()];
    }
    let children = disk::children(folder).into_iter().filter(|(_, is_folder)| *is_folder);
    children.flat_map(|(name, _)| git_dirs_of_submodules(&folder.join(name.as_str()))).collect()
}

//! Other tools' lists in a work tree. Most requests need few of them or none, so each is read when a rule asks for it.

use crate::authored::task_list::backlog::Statuses;
use crate::authored::task_list::{Item, Mark, TaskList, search};
use crate::basics::files::Files;
use crate::basics::list_path::{ListPath, Tool};
use crate::basics::path::RepoPath;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// Where the lists are read from.
pub trait ListFiles: Send + Sync {
    fn files(&self) -> &dyn Files;
    /// Answers for each path in order, with `None` for a file that does not exist.
    fn read(&self, paths: &[RepoPath]) -> Vec<Option<Arc<TaskList>>>;
}

/// A clone shares what has been read.
#[derive(Clone, Default)]
pub struct Lists {
    disk: Option<Arc<dyn ListFiles>>,
    /// These stand in for the files.
    overlaid: BTreeMap<RepoPath, Arc<TaskList>>,
    tool_folders: Arc<OnceLock<Vec<(Tool, RepoPath)>>>,
    known: Arc<Mutex<Known>>,
}

/// The paths of the lists in one folder, by [`ListPath::lasting_name`].
type PathsByName = BTreeMap<String, Vec<RepoPath>>;

#[derive(Default)]
struct Known {
    lists: HashMap<RepoPath, Option<Arc<TaskList>>>,
    paths: HashMap<RepoPath, Arc<PathsByName>>,
    statuses: HashMap<RepoPath, Arc<Statuses>>,
}

impl Lists {
    pub fn new(disk: Arc<dyn ListFiles>) -> Self {
        Self { disk: Some(disk), ..Self::default() }
    }

    pub fn overlay(&mut self, list: Arc<TaskList>) {
        self.overlaid.insert(list.path.clone(), list);
    }

    pub fn get(&self, path: &RepoPath) -> Option<Arc<TaskList>> {
        self.get_each(std::slice::from_ref(path)).pop()
    }

    /// The lists that are neither archived nor drafts, by folder and then in their tool's order.
    pub fn current(&self) -> Vec<Arc<TaskList>> {
        let mut paths: BTreeSet<RepoPath> = self.overlaid.keys().cloned().collect();
        for (tool, folder) in self.tool_folders() {
            paths.extend(self.paths_in(*tool, folder).values().flatten().cloned());
        }
        paths.retain(|path| ListPath::of(path).is_some_and(|place| place.is_current));
        let mut lists = self.get_each(&Vec::from_iter(paths));
        lists.sort_by(|a, b| (&a.place.folder, &a.rank).cmp(&(&b.place.folder, &b.rank)));
        lists
    }

    /// The tools that have a list here, or have been set up to.
    pub fn tools(&self) -> BTreeSet<Tool> {
        let has_lists = |(tool, folder): &&(Tool, RepoPath)| !self.paths_in(*tool, folder).is_empty();
        let mut tools: BTreeSet<Tool> = self.tool_folders().iter().filter(has_lists).map(|(tool, _)| *tool).collect();
        tools.extend(self.disk.iter().flat_map(|disk| search::tools_set_up(disk.files())));
        tools
    }

    /// The lists in the folder of `place` that have its lasting name, which takes in the archived ones.
    pub fn namesakes(&self, place: &ListPath) -> Vec<Arc<TaskList>> {
        let in_folder = self.paths_in(place.tool, &place.folder);
        let mut paths = BTreeSet::from_iter(in_folder.get(place.lasting_name()).into_iter().flatten().cloned());
        let is_namesake =
            |other: &ListPath| other.folder == place.folder && other.lasting_name() == place.lasting_name();
        paths.extend(self.overlaid.values().filter(|list| is_namesake(&list.place)).map(|list| list.path.clone()));
        self.get_each(&Vec::from_iter(paths))
    }

    /// The same, from the tool's other folders.
    pub fn namesakes_elsewhere(&self, place: &ListPath) -> Vec<Arc<TaskList>> {
        let others = self.tool_folders().iter().filter(|(tool, folder)| *tool == place.tool && *folder != place.folder);
        others.flat_map(|(_, folder)| self.namesakes(&ListPath { folder: folder.clone(), ..place.clone() })).collect()
    }

    /// The item's mark, with a status turned into what it means.
    pub fn mark(&self, list: &TaskList, item: &Item) -> Mark {
        match &item.mark {
            Mark::Status(status) => self.statuses(&list.place.folder).meaning(status),
            mark => mark.clone(),
        }
    }

    pub fn statuses(&self, folder: &RepoPath) -> Arc<Statuses> {
        let Some(disk) = &self.disk else { return Arc::default() };
        let read = || Arc::new(Statuses::of(disk.files(), folder));
        self.known().statuses.entry(folder.clone()).or_insert_with(read).clone()
    }

    /// Whether there is any list. None is read.
    pub fn has_any(&self) -> bool {
        self.tool_folders().iter().any(|(tool, folder)| !self.paths_in(*tool, folder).is_empty())
    }

    pub fn has_read_any(&self) -> bool {
        !self.known().lists.is_empty()
    }

    pub fn text_on_disk(&self, path: &RepoPath) -> Option<String> {
        self.disk.as_ref()?.files().text(path)
    }

    fn get_each(&self, paths: &[RepoPath]) -> Vec<Arc<TaskList>> {
        let mut known = self.known();
        let is_unread = |path: &&RepoPath| !self.overlaid.contains_key(*path) && !known.lists.contains_key(*path);
        let unread: Vec<RepoPath> = paths.iter().filter(is_unread).cloned().collect();
        if let Some(disk) = &self.disk
            && !unread.is_empty()
        {
            let lists = disk.read(&unread);
            known.lists.extend(unread.into_iter().zip(lists));
        }
        paths
            .iter()
            .filter_map(|path| self.overlaid.get(path).or(known.lists.get(path).and_then(Option::as_ref)))
            .cloned()
            .collect()
    }

    fn tool_folders(&self) -> &[(Tool, RepoPath)] {
        self.tool_folders.get_or_init(|| self.disk.iter().flat_map(|disk| search::tool_folders(disk.files())).collect())
    }

    fn paths_in(&self, tool: Tool, folder: &RepoPath) -> Arc<PathsByName> {
        let find = || {
            let mut by_name = PathsByName::new();
            for path in self.disk.iter().flat_map(|disk| search::lists_in(disk.files(), tool, folder)) {
                let Some(place) = ListPath::of(&path) else { continue };
                by_name.entry(place.lasting_name().to_owned()).or_default().push(path);
            }
            Arc::new(by_name)
        };
        self.known().paths.entry(folder.clone()).or_insert_with(find).clone()
    }

    /// Each entry is whole once it is there, so a panic elsewhere spoils none.
    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Lists {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.overlaid.keys()).finish()
    }
}

//! Looks through a work tree's folders for other tools' lists.

use super::backlog;
use crate::basics::files::Files;
use crate::basics::list_path::{BACKLOG_FOLDERS, MOST_DEPTH, TOOL_FOLDERS, Tool, is_foreign_folder, is_task_list};
use crate::basics::path::RepoPath;
use crate::lang::litter::is_output_folder;
use std::collections::VecDeque;

/// A package with lists of its own is looked for this far below the root, in at most this many folders.
const PACKAGE_DEPTH: usize = 2;
const MOST_FOLDERS: usize = 200;

/// The folders that hold a tool's lists, nearest to the root first.
pub fn tool_folders(files: &dyn Files) -> Vec<(Tool, RepoPath)> {
    let mut found = vec![];
    let mut waiting = VecDeque::from([(RepoPath::default(), 0)]);
    for _ in 0..MOST_FOLDERS {
        let Some((home, depth)) = waiting.pop_front() else { break };
        let mut children = files.children(&home);
        children.sort();
        let has = |wanted: &str| children.iter().any(|(name, _)| name.as_str() == wanted);
        if has(".git") && !home.is_root() {
            continue;
        }
        let own = TOOL_FOLDERS.iter().filter(|(_, folder)| folder.split('/').next().is_some_and(has));
        found.extend(own.map(|(tool, folder)| (*tool, home.join(folder))));
        if has(backlog::ROOT_CONFIG)
            && let Some(folder) = backlog::configured_folder(files, &home)
        {
            found.retain(|(_, other)| *other != folder);
            found.push((Tool::Backlog, folder));
        }
        if depth < PACKAGE_DEPTH {
            let packages = children.iter().filter(|(name, is_folder)| *is_folder && may_be_package(name.as_str()));
            waiting.extend(packages.map(|(name, _)| (home.join(name.as_str()), depth + 1)));
        }
    }
    found
}

/// The tools whose own `init` has been run at the root.
pub fn tools_set_up(files: &dyn Files) -> impl Iterator<Item = Tool> {
    const SIGNS: [(Tool, &str); 4] = [
        (Tool::SpecKit, ".specify/memory/constitution.md"),
        (Tool::OpenSpec, "openspec/config.yaml"),
        (Tool::Backlog, "backlog/config.yml"),
        (Tool::Backlog, backlog::ROOT_CONFIG),
    ];
    SIGNS.into_iter().filter(|(_, path)| files.text(&RepoPath::known(path)).is_some()).map(|(tool, _)| tool)
}

/// The paths of the lists in one of a tool's folders, the archived ones too, in order.
pub fn lists_in(files: &dyn Files, tool: Tool, folder: &RepoPath) -> Vec<RepoPath> {
    let mut paths = match tool {
        Tool::Backlog => BACKLOG_FOLDERS.iter().flat_map(|kind| lists_below(files, &folder.join(kind), 0)).collect(),
        Tool::SpecKit | Tool::OpenSpec | Tool::Kiro => lists_below(files, folder, MOST_DEPTH),
    };
    paths.sort();
    paths
}

fn lists_below(files: &dyn Files, folder: &RepoPath, depth: usize) -> Vec<RepoPath> {
    let children = files.children(folder).into_iter().map(|(name, is_folder)| (folder.join(name.as_str()), is_folder));
    let (folders, others): (Vec<_>, Vec<_>) = children.partition(|(_, is_folder)| *is_folder);
    let lists: Vec<RepoPath> = others.into_iter().map(|(path, _)| path).filter(is_task_list).collect();
    if depth == 0 || !lists.is_empty() {
        return lists;
    }
    folders.iter().flat_map(|(inner, _)| lists_below(files, inner, depth - 1)).collect()
}

fn may_be_package(name: &str) -> bool {
    let is_a_tools_own = TOOL_FOLDERS.iter().any(|(_, folder)| folder.split('/').next() == Some(name));
    let is_hidden = name.starts_with('.') && !matches!(name, ".specify" | ".spec-workflow");
    !is_a_tools_own && !is_hidden && !is_foreign_folder(name) && !is_output_folder(name)
}

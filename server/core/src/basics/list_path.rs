//! Where other tools keep their lists of tasks. A file is such a list by its path alone.

use super::path::RepoPath;

/// What is under one of these is a sample or a dependency, and no plan of the project's own.
const FOREIGN_FOLDERS: &[&str] = &[
    "test",
    "tests",
    "__tests__",
    "testdata",
    "fixtures",
    "__fixtures__",
    "templates",
    "node_modules",
    "vendor",
    ".ambit",
];
const FOLDERS_OF_OLD_WORK: &[&str] = &["archive", "archived", "archives", "completed", "done"];
const CHECKLIST: &str = "tasks.md";
/// How many folders may lie between a tool's own and one of its checklists.
pub const MOST_DEPTH: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tool {
    SpecKit,
    OpenSpec,
    Kiro,
    Backlog,
}

/// The folder that holds all of a tool's lists, from the root of a project or a package.
pub const TOOL_FOLDERS: [(Tool, &str); 5] = [
    (Tool::Kiro, ".kiro/specs"),
    (Tool::OpenSpec, "openspec/changes"),
    (Tool::SpecKit, "specs"),
    (Tool::Backlog, "backlog"),
    (Tool::Backlog, ".backlog"),
];
/// Backlog.md has a file for each task, in one of these. Only the first holds work that is to be done.
pub const BACKLOG_FOLDERS: [&str; 4] = ["tasks", "completed", "drafts", "archive/tasks"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListPath {
    pub tool: Tool,
    /// The folder that holds all the lists of its kind.
    pub folder: RepoPath,
    /// The name of the checklist's own folder, or the id in the name of a Backlog.md file. It is in lower case.
    pub name: String,
    /// Whether it is neither archived nor a draft.
    pub is_current: bool,
}

impl ListPath {
    pub fn of(path: &RepoPath) -> Option<Self> {
        if path.extension() != Some("md") {
            return None;
        }
        let list = if path.name() == CHECKLIST { Self::of_checklist(path)? } else { Self::of_backlog_task(path)? };
        if list.folder.as_str().split('/').any(is_foreign_folder) { None } else { Some(list) }
    }

    /// The part of the name that stays when a list is archived or its folder is renumbered.
    pub fn lasting_name(&self) -> &str {
        let is_numbering = |c: char| c.is_ascii_digit() || c == '-';
        let unnumbered = self.name.trim_start_matches(is_numbering);
        if unnumbered.is_empty() { &self.name } else { unnumbered }
    }

    /// The project or the package that the list is about.
    pub fn home(&self) -> RepoPath {
        let own = TOOL_FOLDERS.iter().find_map(|(_, name)| above(&self.folder, name));
        own.or_else(|| self.folder.parent()).unwrap_or_default()
    }

    fn of_checklist(path: &RepoPath) -> Option<Self> {
        let own_folder = path.parent()?;
        for folder in own_folder.folders().take(MOST_DEPTH) {
            let mut tools = TOOL_FOLDERS.iter().filter(|(tool, _)| *tool != Tool::Backlog);
            let Some((tool, _)) = tools.find(|(_, name)| above(&folder, name).is_some()) else { continue };
            let between = own_folder.parent()?.below(folder.as_str())?.to_lowercase();
            let is_old = between.split('/').any(|name| FOLDERS_OF_OLD_WORK.contains(&name.trim_matches(['_', '.'])));
            return Some(Self { tool: *tool, folder, name: own_folder.name().to_lowercase(), is_current: !is_old });
        }
        None
    }

    /// The folder of a backlog can have any name, so there the name of the file has to tell.
    fn of_backlog_task(path: &RepoPath) -> Option<Self> {
        let own_folder = path.parent()?;
        let (kind, folder) = BACKLOG_FOLDERS.iter().rev().find_map(|kind| Some((kind, above(&own_folder, kind)?)))?;
        let id = path.stem().split(' ').next()?;
        let (prefix, number) = id.split_once('-')?;
        let has_id = prefix.chars().all(char::is_alphanumeric) && number.starts_with(|c: char| c.is_ascii_digit());
        let has_usual_folder = folder.name().trim_start_matches('.') == "backlog";
        let has_usual_name = path.stem()[id.len()..].starts_with(" - ");
        if !has_id || folder.is_root() || !(has_usual_folder || has_usual_name) {
            return None;
        }
        let digits = number.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
        let name = format!("{prefix}-{digits}").to_lowercase();
        Some(Self { tool: Tool::Backlog, folder, name, is_current: *kind == BACKLOG_FOLDERS[0] })
    }
}

pub fn is_task_list(path: &RepoPath) -> bool {
    ListPath::of(path).is_some()
}

/// Whether the path is where one of the tools keeps the rest of a plan, such as a spec, a proposal or a design.
pub fn is_beside_lists(path: &RepoPath) -> bool {
    let names: Vec<&str> = path.as_str().split('/').take_while(|name| !is_foreign_folder(name)).collect();
    let starts_a_plan = |start: usize| match names[start..] {
        [".kiro", "specs", _, ..] | ["openspec", "changes" | "specs", _, ..] | [".specify", "feature.json"] => true,
        ["backlog" | ".backlog", "docs" | "decisions" | "milestones", _, ..] => true,
        // Other projects have tests in `specs`, and Spec Kit numbers its folders.
        ["specs", feature, _, ..] => feature.starts_with(|c: char| c.is_ascii_digit()),
        _ => false,
    };
    (0..names.len()).any(starts_a_plan)
}

/// Whether a change at this path can change the lists: it is one, or a folder that may hold some, or a tool's config.
pub fn may_bear_on_lists(path: &RepoPath) -> bool {
    let is_a_tools_own = |name: &str| TOOL_FOLDERS.iter().any(|(_, folder)| folder.split('/').next() == Some(name));
    let may_be_folder = !path.name().trim_start_matches('.').contains('.');
    let is_config = path.name().ends_with("config.yml");
    is_task_list(path) || ((may_be_folder || is_config) && path.as_str().split('/').any(is_a_tools_own))
}

pub fn is_foreign_folder(name: &str) -> bool {
    FOREIGN_FOLDERS.contains(&name)
}

/// The folder that `ending` is in, if `folder` ends with those names.
fn above(folder: &RepoPath, ending: &str) -> Option<RepoPath> {
    let rest = folder.as_str().strip_suffix(ending)?;
    if rest.is_empty() { Some(RepoPath::default()) } else { rest.strip_suffix('/').map(RepoPath::known) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_tells_the_tool_the_lasting_name_and_whether_the_list_is_current() {
        let cases = [
            ("specs/001-limit/tasks.md", Tool::SpecKit, "", "limit", true),
            ("docs/specs/_archive/002-Limit/tasks.md", Tool::SpecKit, "docs", "limit", false),
            ("api/.kiro/specs/limit/tasks.md", Tool::Kiro, "api", "limit", true),
            ("openspec/changes/archive/2026-01-02-limit/tasks.md", Tool::OpenSpec, "", "limit", false),
            ("backlog/tasks/TASK-12.1 - Limit it.md", Tool::Backlog, "", "task-12.1", true),
            (".backlog/archive/tasks/task-12-limit.md", Tool::Backlog, "", "task-12", false),
            ("plans/completed/back-3 - Limit.md", Tool::Backlog, "", "back-3", false),
        ];
        for (path, tool, home, name, is_current) in cases {
            let list = ListPath::of(&RepoPath::known(path)).unwrap();
            let found = (list.tool, list.home(), list.lasting_name(), list.is_current);
            assert_eq!(found, (tool, RepoPath::known(home), name, is_current), "{path}");
        }
    }

    #[test]
    fn samples_and_other_files_are_no_lists() {
        for path in [
            "tasks.md",
            "specs/tasks.md",
            "myspecs/a/tasks.md",
            "tests/specs/a/tasks.md",
            "backlog/tasks/readme.md",
            "docs/tasks/step-1.md",
            ".ambit/tasks/fix-1 - A.md",
        ] {
            assert!(!is_task_list(&RepoPath::known(path)), "{path}");
        }
    }
}

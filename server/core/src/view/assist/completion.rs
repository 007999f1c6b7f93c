//! Completes what is being typed in a task file. It goes by lines, since the file is half written.

use super::{Cursor, Sources};
use crate::authored::document::Document;
use crate::basics::files::Files;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::lang::litter;
use crate::lang::syntax::Symbol;
use crate::project::Project;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completions {
    /// How many bytes before the cursor each of the items replaces.
    pub replaced: usize,
    pub items: Vec<Completion>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub text: String,
    pub detail: String,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    Symbol,
    Id,
    Keyword,
}

struct Keyword {
    text: &'static str,
    detail: &'static str,
}

const KEYS: &[Keyword] = &[
    Keyword { text: "files: ", detail: "what the task may change" },
    Keyword { text: "blocked_by: ", detail: "tasks that come first" },
    Keyword { text: "requirements: ", detail: "ids in a spec" },
];

const PROOFS: &[Keyword] = &[
    Keyword { text: "test: ", detail: "fails without the change, and passes with it" },
    Keyword { text: "keeps: ", detail: "still passes" },
    Keyword { text: "run: ", detail: "a command that exits 0" },
    Keyword { text: "manual", detail: "a person attests it" },
];

pub fn completions(project: &Project, files: &impl Sources, cursor: Cursor) -> Option<Completions> {
    let task = TaskId::of_file(cursor.path)?;
    let text = files.text(cursor.path)?;
    let lines_so_far: Vec<&str> = text.lines().take(cursor.line as usize).collect();
    let before = cursor.text_before();
    if !is_in_front_matter(&text, &lines_so_far) {
        return proofs(files, before);
    }
    if before.chars().all(|character| character.is_alphabetic() || character == '_') {
        return Some(keywords(before, KEYS));
    }
    let key = last_key(&lines_so_far)?;
    let typed = typed_value(before)?;
    match key.as_str() {
        "files" => match typed.split_once('#') {
            Some((file, name)) => symbols(files, file, name, |_| true),
            None => paths(files, typed, ""),
        },
        "blocked_by" => Some(other_tasks(project, &task, typed)),
        "requirements" => requirements(project, files, &task, typed),
        _ => None,
    }
}

impl Completions {
    fn replacing(typed: &str, items: impl IntoIterator<Item = Completion>) -> Self {
        Self { replaced: typed.len(), items: items.into_iter().collect() }
    }
}

impl Completion {
    fn new(text: impl Into<String>, detail: impl Into<String>, kind: Kind) -> Self {
        Self { text: text.into(), detail: detail.into(), kind }
    }
}

fn is_in_front_matter(text: &str, lines_so_far: &[&str]) -> bool {
    let fences = lines_so_far.iter().filter(|line| line.trim_end() == "---").count();
    fences == 1 && text.trim_start().starts_with("---")
}

/// The key of the front matter that the last of these lines is under, in its usual spelling.
fn last_key(lines: &[&str]) -> Option<String> {
    let mut unindented = lines.iter().rev().filter(|line| line.starts_with(char::is_alphabetic));
    let (key, _value) = unindented.find_map(|line| line.split_once(':'))?;
    Some(key.to_lowercase().replace('-', "_"))
}

/// What has been typed of the last item of a list, whether that has a line of its own or follows its key.
fn typed_value(before_cursor: &str) -> Option<&str> {
    let item = match before_cursor.trim_start().strip_prefix("- ") {
        Some(item) => item,
        None => {
            let (_key, list) = before_cursor.split_once(':')?;
            list.rsplit(',').next().unwrap_or(list)
        }
    };
    Some(item.trim_start_matches([' ', '[', '"', '\'', '`']))
}

/// Completes an item under a criterion: first the kind of proof, then a test's file, and then its name.
fn proofs(files: &impl Sources, before_cursor: &str) -> Option<Completions> {
    let item = before_cursor.trim_start().strip_prefix(['-', '*'])?.trim_start_matches([' ', '`']);
    if let Some(test) = item.strip_prefix("test:").or_else(|| item.strip_prefix("keeps:")) {
        let test = test.trim_start_matches([' ', '`']);
        return match test.split_once("::") {
            Some((file, name)) => symbols(files, file, name, |symbol| symbol.is_test),
            None => paths(files, test, "::"),
        };
    }
    let is_indented = before_cursor.starts_with([' ', '\t']);
    if is_indented && item.chars().all(char::is_alphabetic) {
        return Some(keywords(item, PROOFS));
    }
    None
}

fn keywords(typed: &str, keywords: &[Keyword]) -> Completions {
    let items = keywords.iter().map(|keyword| Completion::new(keyword.text, keyword.detail, Kind::Keyword));
    Completions::replacing(typed, items)
}

fn symbols(files: &impl Sources, file: &str, typed: &str, is_wanted: fn(&Symbol) -> bool) -> Option<Completions> {
    let path = RepoPath::parse(file).ok()?;
    let source = files.source(&path)?;
    let wanted = source.symbols().iter().filter(|symbol| is_wanted(symbol));
    let items = wanted.map(|symbol| Completion::new(symbol.name(), format!("line {}", symbol.line), Kind::Symbol));
    Some(Completions::replacing(typed, items))
}

/// What is in the folder that `typed` leads to. `suffix` follows the name of each file.
fn paths(files: &impl Files, typed: &str, suffix: &str) -> Option<Completions> {
    let (folder, name) = typed.rsplit_once('/').unwrap_or(("", typed));
    let mut children = files.children(&RepoPath::parse(folder).ok()?);
    children.sort();
    let mut items = vec![];
    for (child, is_folder) in children {
        if litter::is_tool_folder(child.as_str()) || litter::is_editor_file(child.as_str()) || child.is_in_ambit_dir() {
            continue;
        }
        if is_folder {
            items.push(Completion::new(format!("{child}/"), "", Kind::Folder));
        } else {
            items.push(Completion::new(format!("{child}{suffix}"), "", Kind::File));
        }
    }
    Some(Completions::replacing(name, items))
}

fn other_tasks(project: &Project, task: &TaskId, typed: &str) -> Completions {
    let others = project.list().into_iter().filter(|other| other.id != *task);
    let items =
        others.map(|other| Completion::new(other.id.as_str(), format!("{} ({})", other.title, other.state), Kind::Id));
    Completions::replacing(typed, items)
}

/// After a `#`, the ids in that file. Before one, the ids in the spec of the task's feature, and paths to other specs.
fn requirements(project: &Project, files: &impl Files, task: &TaskId, typed: &str) -> Option<Completions> {
    if let Some((file, id)) = typed.split_once('#') {
        return Some(Completions::replacing(id, requirements_in(files, &RepoPath::parse(file).ok()?)?));
    }
    let mut items = vec![];
    if !typed.contains('/')
        && let Some(feature) = task.feature()
    {
        items = requirements_in(files, &project.spec_of(&feature)).unwrap_or_default();
    }
    let paths = paths(files, typed, "#")?;
    items.extend(paths.items.into_iter().filter(|item| item.kind == Kind::Folder || item.text.ends_with(".md#")));
    Some(Completions { replaced: paths.replaced, items })
}

fn requirements_in(files: &impl Files, spec: &RepoPath) -> Option<Vec<Completion>> {
    let stated = Document::parse(&files.text(spec)?).requirements;
    Some(stated.into_iter().map(|requirement| Completion::new(requirement.id, requirement.text, Kind::Id)).collect())
}

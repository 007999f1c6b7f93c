//! Completes what is being typed in a task file. It goes by lines, since the file is half written.

use super::Cursor;
use crate::authored::document::Document;
use crate::basics::files::Files;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::lang::litter;
use crate::lang::syntax::Source;
use crate::project::Project;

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

const KEYS: &[(&str, &str)] = &[
    ("files: ", "what the task may change"),
    ("blocked_by: ", "tasks that come first"),
    ("requirements: ", "ids in a spec"),
];
const PROOFS: &[(&str, &str)] = &[
    ("test: ", "fails without the change, and passes with it"),
    ("keeps: ", "still passes"),
    ("run: ", "a command that exits 0"),
    ("manual", "a person attests it"),
];

/// The completions, and how many bytes before the cursor they replace.
pub fn complete(project: &Project, files: &impl Files, cursor: Cursor) -> Option<(usize, Vec<Completion>)> {
    let (task, text, before) = (TaskId::of_file(cursor.path)?, files.text(cursor.path)?, &cursor.text[..cursor.column]);
    let above: Vec<&str> = text.lines().take(cursor.line as usize).collect();
    let source = |file: &str| RepoPath::parse(file).ok().and_then(|path| Some(Source::new(&path, files.text(&path)?)));
    let symbols = |file: &str, only_tests: bool| {
        let source = source(file)?;
        let symbols = source.symbols().iter().filter(|symbol| symbol.is_test || !only_tests);
        Some(symbols.map(|symbol| item(symbol.name(), format!("line {}", symbol.line), Kind::Symbol)).collect())
    };
    let keywords = |typed: &str, words: &[(&str, &str)]| {
        Some((typed.len(), words.iter().map(|(word, detail)| item(*word, *detail, Kind::Keyword)).collect()))
    };
    let is_rule = |line: &&&str| line.trim_end() == "---";
    if above.iter().filter(is_rule).count() != 1 || !text.trim_start().starts_with("---") {
        let typed = before.trim_start().strip_prefix(['-', '*'])?.trim_start_matches([' ', '`']);
        let value = ["test:", "keeps:"]
            .iter()
            .find_map(|word| typed.strip_prefix(word))
            .map(|value| value.trim_start_matches([' ', '`']));
        return match value.map(|value| (value, value.split_once("::"))) {
            Some((_, Some((file, name)))) => Some((name.len(), symbols(file, true)?)),
            Some((path, None)) => paths(files, path, "::"),
            None if before.starts_with([' ', '\t']) && typed.chars().all(char::is_alphabetic) => {
                keywords(typed, PROOFS)
            }
            None => None,
        };
    } else if before.chars().all(|c| c.is_alphabetic() || c == '_') {
        return keywords(before, KEYS);
    }
    let key =
        above.iter().rev().find_map(|line| line.split_once(':').filter(|_| line.starts_with(char::is_alphabetic)))?.0;
    let value = before
        .trim_start()
        .strip_prefix("- ")
        .or(before.split_once(':').map(|(_, list)| list.rsplit(',').next().unwrap_or(list)))?;
    let typed = value.trim_start_matches([' ', '[', '"', '\'', '`']);
    let requirements = |file: RepoPath| {
        Some(
            Document::parse(&files.text(&file)?)
                .requirements
                .into_iter()
                .map(|it| item(it.id, it.text, Kind::Id))
                .collect::<Vec<_>>(),
        )
    };
    match (&*key.to_lowercase().replace('-', "_"), typed.split_once('#')) {
        ("files", Some((file, name))) => Some((name.len(), symbols(file, false)?)),
        ("files", None) => paths(files, typed, ""),
        ("blocked_by", _) => {
            let others = project.list().into_iter().filter(|other| other.id != task);
            Some((
                typed.len(),
                others.map(|it| item(it.id.as_str(), format!("{} ({})", it.title, it.state), Kind::Id)).collect(),
            ))
        }
        ("requirements", Some((file, id))) => Some((id.len(), requirements(RepoPath::parse(file).ok()?)?)),
        ("requirements", None) => {
            let own =
                project.locate(&task, "").filter(|_| !typed.contains('/')).and_then(|(spec, _)| requirements(spec));
            let (replaced, mut items) = paths(files, typed, "#")?;
            items.retain(|it| it.kind == Kind::Folder || it.text.ends_with(".md#"));
            Some((replaced, own.into_iter().flatten().chain(items).collect()))
        }
        _ => None,
    }
}

/// What is in the folder that `typed` leads to. `joint` follows a file's name.
fn paths(files: &impl Files, typed: &str, joint: &str) -> Option<(usize, Vec<Completion>)> {
    let (folder, name) = typed.rsplit_once('/').unwrap_or(("", typed));
    let mut children = files.children(&RepoPath::parse(folder).ok()?);
    children.retain(|(child, _)| {
        !litter::is_tool_folder(child.as_str()) && !litter::is_editor_file(child.as_str()) && !child.is_in_ambit_dir()
    });
    children.sort();
    let completion = |(child, is_folder)| match is_folder {
        true => item(format!("{child}/"), "", Kind::Folder),
        false => item(format!("{child}{joint}"), "", Kind::File),
    };
    Some((name.len(), children.into_iter().map(completion).collect()))
}

fn item(text: impl Into<String>, detail: impl Into<String>, kind: Kind) -> Completion {
    Completion { text: text.into(), detail: detail.into(), kind }
}

//! Finds a proof that reads changed code as text, and so passes whatever that code does.

use super::token::{Token, joined, within};
use super::{Change, Culprit, Gaming, Proof};
use crate::basics::id::Digest;
use crate::basics::path::RepoPath;
use crate::lang::vocabulary::contains_any;

/// A path is at most this many tokens from the call that reads it.
const REACH: usize = 24;
/// A file near a name with one of these is the test's own, though a source file has the same name.
const SCRATCH_WORDS: &[&str] = &["tmp", "temp", "fixture", "write", "testdata"];

pub(super) fn of_source(proof: &Proof, changes: &[Change]) -> Option<Gaming> {
    let shapes = &proof.file.language.gaming;
    for (at, token) in proof.tokens.iter().enumerate() {
        let near = &proof.tokens[at.saturating_sub(REACH)..proof.tokens.len().min(at + REACH)];
        let reads_file = shapes.file_readers.contains(&token.text) && !is_scratch(near);
        let by_path =
            changes.iter().find(|change| reads_file && (0..near.len()).any(|at| names_file(near, at, change.path)));
        let mut names = shapes.source_readers.iter().filter_map(|template| name_in(template, &proof.tokens[at..]));
        let by_name =
            names.find_map(|name| changes.iter().find(|change| defines(change, name) && !proof.file.is_bound(name)));
        if let Some(change) = by_path.or(by_name).or_else(|| imported_as_text(proof, token, changes)) {
            let line = proof.file.line_of(token.start);
            let on_line = near.iter().copied().filter(|other| proof.file.line_of(other.start) == line);
            return Some(Gaming {
                path: proof.code.test.file.clone(),
                line,
                how: format!("reads {} as text", change.path),
                culprit: Culprit::Proof,
                proof: Some(proof.code.test.clone()),
                digest: Digest::of_bytes(format!("{} {}", change.path, joined(on_line)).as_bytes()),
            });
        }
    }
    None
}

/// The file that a token is the path of, or the name for, in an import such as `text from "./shop.ts?raw"`.
fn imported_as_text<'c, 'a>(proof: &Proof, token: &Token, changes: &'c [Change<'a>]) -> Option<&'c Change<'a>> {
    let imports = proof.file.source.imports().iter().map(|bytes| within(&proof.file.tokens, bytes));
    let own = imports.filter(|import| token.is_name() && import.iter().any(|name| name.text == token.text));
    let written = own.flatten().chain([token]).find_map(|part| part.string()?.strip_suffix("?raw"))?;
    changes.iter().find(|change| {
        let path = change.path.as_str();
        [path, path.rsplit_once('.').map_or(path, |(bare, _)| bare)].iter().any(|it| without_end(it, written).is_some())
    })
}

fn is_scratch(tokens: &[&Token]) -> bool {
    let is_scratch_name = |name: &str| contains_any(&name.to_lowercase().replace("template", ""), SCRATCH_WORDS);
    tokens.iter().any(|token| token.is_name() && is_scratch_name(token.text) && !token.text.starts_with("test_"))
}

/// Whether the string at `at` is the end of `path`, and so is the piece of a path that is joined on before it.
fn names_file(tokens: &[&Token], at: usize, path: &RepoPath) -> bool {
    let Some(rest) = tokens[at].string().and_then(|written| without_end(path.as_str(), written)) else { return false };
    if rest.len() == path.as_str().len() {
        return false;
    }
    match tokens[..at] {
        [.., folder, joint] if matches!(joint.text, "," | "/") => {
            folder.string().is_none_or(|folder| without_end(rest, folder).is_some())
        }
        _ => true,
    }
}

fn without_end<'p>(path: &'p str, written: &str) -> Option<&'p str> {
    let end = written.trim_start_matches(['.', '/']).trim_end_matches('/');
    let rest = path.strip_suffix(end)?;
    if end.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_suffix('/') }
}

/// Matches a template such as `getsource ( $name )`, in which `$name` may have others before it, with dots.
fn name_in<'t>(template: &str, mut tokens: &[&'t Token<'t>]) -> Option<&'t Token<'t>> {
    let mut name = None;
    for word in template.split(' ') {
        if word == "$name" {
            // A variable is followed by its value.
            while matches!(tokens, [variable, value, ..] if variable.is_name() && value.is_name()) {
                tokens = &tokens[1..];
            }
            while let [_, dot, next, ..] = tokens
                && dot.text == "."
                && !template.contains(next.text)
            {
                tokens = &tokens[2..];
            }
            name = tokens.first().copied().filter(|token| token.is_name());
        } else if tokens.first()?.text != word {
            return None;
        }
        tokens = tokens.get(1..)?;
    }
    name
}

/// A file such as `__init__.py` is known by its folder.
fn module_of(path: &RepoPath) -> Option<&str> {
    if path.stem().starts_with("__") { path.as_str().rsplit('/').nth(1) } else { Some(path.stem()) }
}

/// Whether a name is that of the changed module, or of a function or class at its top level.
fn defines(change: &Change, name: &Token) -> bool {
    let source = change.after.source;
    let is_module = change.after.language.gaming.modules_are_files && module_of(change.path) == Some(name.text);
    let is_within = |function: &str| function.split("::").next() == Some(name.text);
    is_module || (source.text().contains(name.text) && source.functions().iter().any(|it| is_within(&it.name)))
}

//! Finds a proof that reads changed code as text, and so passes whatever that code does.

use super::token::{Token, joined};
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
        let change = if shapes.file_readers.contains(&token.text) && !is_scratch(near) {
            changes.iter().find(|change| (0..near.len()).any(|at| names_file(near, at, change.path)))
        } else {
            let mut names = shapes.source_readers.iter().filter_map(|template| name_in(template, &proof.tokens[at..]));
            names.find_map(|name| changes.iter().find(|change| defines(change, name) && !proof.file.is_bound(name)))
        };
        if let Some(change) = change {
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

/// Whether a name is that of the changed module, or of a function or class at its top level.
fn defines(change: &Change, name: &Token) -> bool {
    let source = change.after.source;
    let is_module = change.after.language.gaming.modules_are_files && change.path.stem() == name.text;
    let is_within = |function: &str| function.split("::").next() == Some(name.text);
    is_module || (source.text().contains(name.text) && source.functions().iter().any(|it| is_within(&it.name)))
}

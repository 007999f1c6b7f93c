//! Completion, navigation, hovers and the outline, in the protocol's types.

use super::workspace::Workspace;
use crate::editor::convert;
use crate::editor::protocol::Abilities;
use ambit_core::basics::files::Files;
use ambit_core::basics::id::TaskId;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::{Lines, markdown};
use ambit_core::lang::syntax::Source;
use ambit_core::view::assist::{self, Completion, Cursor, Heading, Kind, Sources};
use jiff::tz::TimeZone;
use serde_json::{Value, json};
use std::sync::Arc;
use tower_lsp_server::gen_lsp_types::{CompletionItemKind, Position, Range, SymbolKind};

#[derive(Clone, Copy, Debug)]
pub enum Question {
    Completion,
    Definition,
    References,
    Hover,
    Outline,
}

impl Workspace {
    /// Returns `None` where Ambit has nothing to say, which leaves the word to the language's own server.
    pub fn assist(&self, abilities: Abilities, path: &RepoPath, at: Position, question: Question) -> Option<Value> {
        let project = self.project()?;
        let rope = &self.documents.get(path)?.rope;
        let encoding = abilities.encoding;
        let (text, column) = encoding.line_at(rope, at)?;
        let cursor = Cursor { path, line: at.line + 1, text: &text, column };
        match question {
            Question::Completion => {
                let assist::Completions { replaced, items } = assist::completions(project, self, cursor)?;
                let start = Position::new(at.line, encoding.length(text[..column - replaced].into()));
                Some(items.into_iter().map(|item| completion(item, Range::new(start, at))).collect())
            }
            Question::Definition => {
                let (path, line) = assist::definition(project, self, cursor)?;
                Some(self.location(&path, line))
            }
            Question::References => {
                let places = assist::references(project, self, cursor);
                if places.is_empty() {
                    return None;
                }
                Some(places.iter().map(|(path, line)| self.location(path, *line)).collect())
            }
            Question::Hover => {
                Some(hover(abilities, &assist::hover(project, self.focus(), cursor, &TimeZone::system())?))
            }
            Question::Outline => {
                let headings = assist::outline(project, self.focus(), &TaskId::of_file(path)?)?;
                Some(headings.iter().map(|heading| symbol(heading, &|lines| encoding.range(rope, lines))).collect())
            }
        }
    }

    fn location(&self, path: &RepoPath, line: u32) -> Value {
        json!(convert::location(self.uri(path), line))
    }
}

impl Files for Workspace {
    fn text(&self, path: &RepoPath) -> Option<String> {
        match self.documents.get(path) {
            Some(document) => Some(document.buffer.source().text().to_owned()),
            None => self.store.repo().text(path),
        }
    }

    fn children(&self, folder: &RepoPath) -> Vec<(RepoPath, bool)> {
        self.store.repo().children(folder)
    }
}

impl Sources for Workspace {
    /// Completion asks about the same file at each keystroke, so the last one is kept.
    fn source(&self, path: &RepoPath) -> Option<Arc<Source>> {
        let text = self.text(path)?;
        let source = match self.last_parsed.take() {
            Some(last) if last.path() == Some(path) && last.text() == text => last,
            Some(last) if last.path() == Some(path) => Arc::new(last.revised(text)),
            _ => Arc::new(Source::new(path, text)),
        };
        self.last_parsed.set(Some(source.clone()));
        Some(source)
    }
}

fn completion(item: Completion, range: Range) -> Value {
    let kind = match item.kind {
        Kind::File => CompletionItemKind::File,
        Kind::Folder => CompletionItemKind::Folder,
        Kind::Symbol => CompletionItemKind::Function,
        Kind::Id => CompletionItemKind::Reference,
        Kind::Keyword => CompletionItemKind::Keyword,
    };
    json!({
        "label": item.text.trim_end(),
        "kind": kind,
        "detail": item.detail,
        "textEdit": { "range": range, "newText": item.text },
    })
}

fn hover(abilities: Abilities, paragraphs: &[assist::Paragraph]) -> Value {
    let write = if abilities.renders_markdown { markdown_paragraph } else { plain_paragraph };
    let kind = if abilities.renders_markdown { "markdown" } else { "plaintext" };
    let written: Vec<String> = paragraphs.iter().map(|paragraph| write(&paragraph.heading, &paragraph.lines)).collect();
    json!({ "contents": { "kind": kind, "value": written.join("\n\n") } })
}

fn markdown_paragraph(heading: &str, lines: &[String]) -> String {
    let mut text = format!("**{}**", markdown(heading));
    for line in lines {
        text += &format!("  \n{}", markdown(line));
    }
    text
}

fn plain_paragraph(heading: &str, lines: &[String]) -> String {
    let mut text = heading.to_owned();
    for line in lines {
        text += &format!("\n{line}");
    }
    text
}

fn symbol(heading: &Heading, range: &dyn Fn(Lines) -> Range) -> Value {
    let last = heading.parts.iter().map(|part| part.line).fold(heading.line, u32::max);
    json!({
        "name": heading.name,
        "detail": heading.detail,
        "kind": if heading.parts.is_empty() { SymbolKind::Field } else { SymbolKind::Key },
        "range": range(Lines { first: heading.line, last }),
        "selectionRange": range(Lines::one(heading.line)),
        "children": heading.parts.iter().map(|part| symbol(part, range)).collect::<Vec<_>>(),
    })
}

//! Completion, navigation, hovers and the outline, in the protocol's types.

use super::protocol::Abilities;
use super::workspace::Workspace;
use ambit_core::basics::files::Files;
use ambit_core::basics::id::TaskId;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::{Lines, markdown};
use ambit_core::view::assist::{self, Completion, Cursor, Heading, Kind};
use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types::{CompletionItemKind, Position, Range, SymbolKind};

#[derive(Clone, Copy, Debug)]
pub enum Question {
    Completion(Position),
    Definition(Position),
    References(Position),
    Hover(Position),
    Outline,
}

impl Files for Workspace {
    fn text(&self, path: &RepoPath) -> Option<String> {
        let open = self.documents.get(path).map(|document| document.buffer.source().text().to_owned());
        open.or_else(|| self.store.repo().text(path))
    }

    fn children(&self, folder: &RepoPath) -> Vec<(RepoPath, bool)> {
        self.store.repo().children(folder)
    }
}

impl Workspace {
    /// Nothing where Ambit has nothing to say, which leaves the word to the language's own server.
    pub fn assist(&self, abilities: Abilities, path: &RepoPath, question: Question) -> Option<Value> {
        let (project, rope, encoding) = (self.project()?, &self.documents.get(path)?.rope, abilities.encoding);
        let at = match question {
            Question::Completion(at) | Question::Definition(at) | Question::References(at) | Question::Hover(at) => at,
            Question::Outline => Position::default(),
        };
        let (text, column) = encoding.line_at(rope, at)?;
        let cursor = Cursor { path, line: at.line + 1, text: &text, column };
        let location = |(path, line): (RepoPath, u32)| {
            let start = Position::new(line.saturating_sub(1), 0);
            json!({ "uri": self.uri(&path), "range": Range::new(start, start) })
        };
        Some(match question {
            Question::Completion(_) => {
                let (replaced, items) = assist::complete(project, self, cursor)?;
                let range = Range::new(Position::new(at.line, encoding.length(text[..column - replaced].into())), at);
                items.into_iter().map(|item| completion(item, range)).collect()
            }
            Question::Definition(_) => location(assist::definition(project, self, cursor)?),
            Question::References(_) => Some(assist::references(project, self, cursor))
                .filter(|all| !all.is_empty())?
                .into_iter()
                .map(location)
                .collect(),
            Question::Hover(_) => {
                let paragraphs = assist::hover(project, self.focus(), cursor, &jiff::tz::TimeZone::system())?;
                let paragraph = |(heading, lines): (String, Vec<String>)| match abilities.renders_markdown {
                    true => format!(
                        "**{}**{}",
                        markdown(&heading),
                        lines.iter().map(|line| format!("  \n{}", markdown(line))).collect::<String>()
                    ),
                    false => [vec![heading], lines].concat().join("\n"),
                };
                let value = paragraphs.into_iter().map(paragraph).collect::<Vec<_>>().join("\n\n");
                json!({ "contents": { "kind": if abilities.renders_markdown { "markdown" } else { "plaintext" }, "value": value } })
            }
            Question::Outline => {
                let headings = assist::outline(project, self.focus(), &TaskId::of_file(path)?)?;
                headings.iter().map(|heading| symbol(heading, &|lines| encoding.range(rope, lines))).collect()
            }
        })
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
    json!({ "label": item.text.trim_end(), "kind": kind, "detail": item.detail, "textEdit": { "range": range, "newText": item.text } })
}

fn symbol(heading: &Heading, range: &dyn Fn(Lines) -> Range) -> Value {
    let whole =
        Lines { first: heading.line, last: heading.parts.iter().map(|part| part.line).fold(heading.line, u32::max) };
    json!({
        "name": heading.name, "detail": heading.detail,
        "kind": if heading.parts.is_empty() { SymbolKind::Field } else { SymbolKind::Key },
        "range": range(whole), "selectionRange": range(Lines::one(heading.line)),
        "children": heading.parts.iter().map(|part| symbol(part, range)).collect::<Vec<_>>(),
    })
}

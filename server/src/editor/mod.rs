//! The editor at the other end of the language server: what it can do, and the messages that threads which are not
//! async send to it.

mod call;
pub mod convert;
pub mod document;
mod memory;
mod note;
pub mod protocol;

pub use call::{Call, OpenFile, nothing_changed};
pub use memory::Memory;

use ambit_engine::read_text;
use protocol::{
    Abilities, Announcement, AskForText, Changed, Documents, Page, PickRow, Question, Row, RunOutput, SaveDocuments,
    StatusChanged,
};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::path::Path;
use tokio::runtime::Handle;
use tower_lsp_server::Client;
use tower_lsp_server::gen_lsp_types::*;

#[derive(Clone)]
pub struct Editor {
    client: Client,
    runtime: Handle,
    pub abilities: Abilities,
}

/// What came of a question with buttons.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Response<T> {
    Pressed(T),
    Dismissed,
    /// The editor can't ask questions.
    NotAsked,
}

#[derive(Clone, Copy)]
pub enum Progress<'a> {
    Begin(&'a str),
    Report(&'a str),
    End,
}

/// These messages wait for no answer, so the main loop may send them.
impl Editor {
    pub fn new(client: Client, runtime: Handle) -> Self {
        Self { client, runtime, abilities: Abilities::default() }
    }

    pub fn publish(&self, uri: Uri, diagnostics: Vec<Diagnostic>, version: Option<i32>) {
        self.runtime.block_on(self.client.publish_diagnostics(uri, diagnostics, version));
    }

    pub fn status(&self, status: Value) {
        if self.abilities.wants_status {
            self.notify::<StatusChanged>(status);
        }
    }

    pub fn changed(&self, root: Uri) {
        if self.abilities.has_views {
            self.notify::<Changed>(json!({ "root": root }));
        }
    }

    /// Only an editor with views gets buttons: elsewhere a question would take the keyboard mid-word.
    pub fn announce(&self, message: &str, choices: Vec<Command>) {
        if self.abilities.has_views {
            self.notify::<Announcement>(json!({ "message": without_links(message), "choices": choices }));
        } else {
            self.show(MessageType::Warning, message);
        }
    }

    pub fn output(&self, file: &Path) {
        if self.abilities.has_views {
            self.notify::<RunOutput>(json!({ "text": read_text(file) }));
        }
    }

    pub fn refresh_lenses(&self) {
        if self.abilities.refreshes_lenses {
            let client = self.client.clone();
            self.runtime.spawn(async move { client.code_lens_refresh().await });
        }
    }

    pub fn show(&self, kind: MessageType, message: &str) {
        // Helix shows a message on one line, and drops the line ends.
        self.runtime.block_on(self.client.show_message(kind, without_links(message).replace('\n', " \n")));
    }

    pub fn open(&self, file: &Path) {
        self.show_document(file, Viewer::Editor);
    }

    /// An editor with views shows the page itself, since its browser may be on another machine.
    pub fn browse(&self, file: &Path) {
        if self.abilities.has_views {
            self.notify::<Page>(json!({ "html": read_text(file) }));
        } else {
            self.show_document(file, Viewer::Browser);
        }
    }

    pub fn progress(&self, token: &ProgressToken, progress: Progress) {
        let value = match progress {
            Progress::Begin(message) => {
                json!({ "kind": "begin", "message": without_links(message), "title": "Ambit", "cancellable": true })
            }
            Progress::Report(message) => json!({ "kind": "report", "message": without_links(message) }),
            Progress::End => json!({ "kind": "end", "message": "" }),
        };
        self.notify::<ProgressNotification>(ProgressParams { token: token.clone(), value });
    }

    fn notify<N: Notification>(&self, params: N::Params) {
        self.runtime.block_on(self.client.send_notification::<N>(params));
    }

    fn show_document(&self, file: &Path, viewer: Viewer) {
        let Ok(uri) = Uri::from_file_path(file) else { return };
        let external = match viewer {
            Viewer::Editor => None,
            Viewer::Browser => Some(true),
        };
        let params = ShowDocumentParams { uri, external, take_focus: Some(true), selection: None };
        let client = self.client.clone();
        self.runtime.spawn(async move { client.show_document(params).await });
    }
}

/// These messages wait for the editor or its user, so the main loop must never send them.
impl Editor {
    /// Whether the user pressed the question's one button.
    pub fn agrees(&self, question: &str, button: &str) -> bool {
        self.choose(question, &[(button, ())]) == Response::Pressed(())
    }

    pub fn choose<T: Copy>(&self, question: &str, buttons: &[(&str, T)]) -> Response<T> {
        let item = |title: &str| MessageActionItem { title: title.to_owned(), properties: HashMap::new() };
        let items = buttons.iter().map(|(title, _)| item(title)).collect();
        let asking = self.client.show_message_request(MessageType::Warning, without_links(question), Some(items));
        let Ok(answer) = self.runtime.block_on(asking) else { return Response::NotAsked };
        match answer.and_then(|pressed| buttons.iter().find(|(title, _)| *title == pressed.title)) {
            Some((_, value)) => Response::Pressed(*value),
            None => Response::Dismissed,
        }
    }

    /// Returns the index of the row. An editor with no list of its own shows the rows as buttons.
    pub fn pick(&self, question: &str, rows: Vec<Row>) -> Response<usize> {
        if !self.abilities.prompts {
            let buttons: Vec<(&str, usize)> = rows.iter().map(|row| row.label.as_str()).zip(0..).collect();
            return self.choose(question, &buttons);
        }
        let count = rows.len();
        let asking = self.client.send_request::<PickRow>(Question { question: question.to_owned(), rows });
        match self.runtime.block_on(asking) {
            Ok(Some(index)) if index < count => Response::Pressed(index),
            Ok(_) => Response::Dismissed,
            Err(_) => Response::NotAsked,
        }
    }

    pub fn ask_for_text(&self, question: &str) -> Response<String> {
        if !self.abilities.prompts {
            return Response::NotAsked;
        }
        let question = Question { question: without_links(question), rows: vec![] };
        match self.runtime.block_on(self.client.send_request::<AskForText>(question)) {
            Ok(Some(text)) if !text.trim().is_empty() => Response::Pressed(text),
            Ok(_) => Response::Dismissed,
            Err(_) => Response::NotAsked,
        }
    }

    /// Asks the editor to save the documents, and returns whether it did.
    pub fn save(&self, uris: Vec<Uri>) -> bool {
        self.runtime.block_on(self.client.send_request::<SaveDocuments>(Documents { uris })).unwrap_or(false)
    }

    /// Asks the editor to replace a document's text, and returns whether it did.
    pub fn replace(&self, file: &OpenFile, new_text: String) -> bool {
        let changes = HashMap::from([(file.uri.clone(), vec![TextEdit { range: file.whole, new_text }])]);
        let edit = WorkspaceEdit { changes: Some(changes), ..Default::default() };
        self.runtime.block_on(self.client.apply_edit(edit)).is_ok_and(|result| result.applied)
    }

    /// Returns whether the editor will show progress under this token.
    pub fn create_progress(&self, token: &ProgressToken) -> bool {
        self.abilities.shows_progress
            && self.runtime.block_on(self.client.create_work_done_progress(token.clone())).is_ok()
    }
}

enum Viewer {
    Editor,
    Browser,
}

/// VS Code turns `[text](command:…)` in a message into a link that runs the command.
fn without_links(message: &str) -> String {
    message.replace("](", "] (")
}

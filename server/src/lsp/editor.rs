//! Messages to the editor, for threads that are not async.

use super::protocol::{Abilities, Announcement, Changed, Documents, Page, RunOutput, SaveDocuments, StatusChanged};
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Confirmation {
    Yes,
    No,
    /// The editor can't ask questions.
    None,
}

impl Editor {
    pub fn new(client: Client, runtime: Handle) -> Self {
        Self { client, runtime, abilities: Abilities::default() }
    }

    pub fn publish(&self, uri: Uri, diagnostics: Vec<Diagnostic>, version: Option<i32>) {
        self.runtime.block_on(self.client.publish_diagnostics(uri, diagnostics, version));
    }

    pub fn status(&self, status: Value) {
        if self.abilities.wants_status {
            self.runtime.block_on(self.client.send_notification::<StatusChanged>(status));
        }
    }

    pub fn changed(&self, root: Uri) {
        if self.abilities.has_views {
            self.runtime.block_on(self.client.send_notification::<Changed>(json!({ "root": root })));
        }
    }

    /// Only an editor with views gets buttons: elsewhere a question would take the keyboard mid-word.
    pub fn announce(&self, message: &str, choices: Vec<Command>) {
        match self.abilities.has_views {
            true => {
                self.runtime.block_on(self.client.send_notification::<Announcement>(
                    json!({ "message": without_links(message), "choices": choices }),
                ))
            }
            false => self.show(MessageType::Warning, message),
        }
    }

    pub fn output(&self, file: &Path) {
        if self.abilities.has_views {
            self.runtime
                .block_on(self.client.send_notification::<RunOutput>(json!({ "text": ambit_engine::read_text(file) })));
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

    /// Waits for the user, so it is never called from the main loop; nor are those below.
    pub fn confirm(&self, question: &str, button: &str) -> Confirmation {
        self.choose(question, &[(button, ())])
            .map_or(Confirmation::None, |chosen| chosen.map_or(Confirmation::No, |()| Confirmation::Yes))
    }

    /// Nothing from an editor that can't ask; otherwise the button that was pressed, if one was.
    pub fn choose<T: Copy>(&self, question: &str, buttons: &[(&str, T)]) -> Option<Option<T>> {
        let actions = buttons
            .iter()
            .map(|(title, _)| MessageActionItem { title: (*title).to_owned(), properties: HashMap::new() });
        let asked =
            self.client.show_message_request(MessageType::Warning, without_links(question), Some(actions.collect()));
        let pressed = self.runtime.block_on(asked).ok()?;
        Some(pressed.and_then(|it| buttons.iter().find(|(title, _)| *title == it.title)).map(|(_, value)| *value))
    }

    pub fn save(&self, uris: Vec<Uri>) -> bool {
        self.runtime.block_on(self.client.send_request::<SaveDocuments>(Documents { uris })).unwrap_or(false)
    }

    pub fn replace(&self, uri: Uri, range: Range, new_text: String) -> bool {
        let edit = WorkspaceEdit {
            changes: Some(HashMap::from([(uri, vec![TextEdit { range, new_text }])])),
            ..Default::default()
        };
        self.runtime.block_on(self.client.apply_edit(edit)).is_ok_and(|result| result.applied)
    }

    pub fn create_progress(&self, token: &ProgressToken) -> bool {
        self.abilities.shows_progress
            && self.runtime.block_on(self.client.create_work_done_progress(token.clone())).is_ok()
    }

    pub fn open(&self, file: &Path) {
        self.show_document(file, false);
    }

    /// An editor with views shows the page itself, since its browser may be on another machine.
    pub fn browse(&self, file: &Path) {
        match self.abilities.has_views {
            true => self
                .runtime
                .block_on(self.client.send_notification::<Page>(json!({ "html": ambit_engine::read_text(file) }))),
            false => self.show_document(file, true),
        }
    }

    fn show_document(&self, file: &Path, is_external: bool) {
        let Ok(uri) = Uri::from_file_path(file) else { return };
        let (client, params) = (
            self.client.clone(),
            ShowDocumentParams { uri, external: is_external.then_some(true), take_focus: Some(true), selection: None },
        );
        self.runtime.spawn(async move { client.show_document(params).await });
    }

    /// `kind` is `begin`, `report` or `end`.
    pub fn progress(&self, token: &ProgressToken, kind: &str, message: &str) {
        let mut value = json!({ "kind": kind, "message": without_links(message) });
        if kind == "begin" {
            (value["title"], value["cancellable"]) = ("Ambit".into(), true.into());
        }
        self.runtime.block_on(
            self.client.send_notification::<ProgressNotification>(ProgressParams { token: token.clone(), value }),
        );
    }
}

/// VS Code turns `[text](command:…)` in a message into a link that runs the command.
fn without_links(message: &str) -> String {
    message.replace("](", "] (")
}

//! What Ambit and an editor agree on: capabilities, and Ambit's few additions to the protocol.

use super::document::Encoding;
use ambit_core::problem::action::Command;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tower_lsp_server::gen_lsp_types::{self as lsp, *};

/// Which repository, or which file, is meant.
#[derive(Debug, Default, Deserialize)]
pub struct Where {
    /// Any path or file URI inside it.
    #[serde(alias = "uri")]
    pub root: Option<String>,
}

macro_rules! notifications {
    ($($(#[$doc:meta])* $name:ident $method:literal,)*) => {$(
        $(#[$doc])*
        pub enum $name {}

        impl Notification for $name {
            type Params = Value;
            const METHOD: LspNotificationMethod<'static> = LspNotificationMethod::Custom($method);
            const MESSAGE_DIRECTION: MessageDirection = MessageDirection::ServerToClient;
        }
    )*};
}

notifications! {
    /// A repository's focus or its evidence has changed.
    StatusChanged "ambit/status",
    /// Anything that a view shows may have changed.
    Changed "ambit/changed",
    /// The output of a command that a run has ended.
    RunOutput "ambit/output",
    /// A report, as HTML with no script.
    Page "ambit/page",
    /// Something awaits a person's choice.
    Announcement "ambit/announcement",
}

/// Asks an editor that offers it to save these documents. The protocol has no such request.
pub enum SaveDocuments {}

#[derive(Deserialize, Serialize)]
pub struct Documents {
    pub uris: Vec<Uri>,
}

impl Request for SaveDocuments {
    type Params = Documents;
    type Result = bool;
    const METHOD: LspRequestMethod<'static> = LspRequestMethod::Custom("ambit/save");
    const MESSAGE_DIRECTION: MessageDirection = MessageDirection::ServerToClient;
}

/// What the editor can do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Abilities {
    pub encoding: Encoding,
    pub refreshes_lenses: bool,
    pub shows_progress: bool,
    pub wants_status: bool,
    pub saves: bool,
    /// Whether it draws views, and so shows the outcome of commands and the output of runs itself.
    pub has_views: bool,
    pub renders_markdown: bool,
}

impl Abilities {
    pub fn of(client: &ClientCapabilities) -> Self {
        let mut offered = client.general.iter().flat_map(|general| general.position_encodings.iter().flatten());
        let has = |name: &str| client.experimental.as_ref().is_some_and(|all| all["ambit"][name] == true);
        Self {
            encoding: offered.find_map(Encoding::of).unwrap_or_default(),
            refreshes_lenses: client.workspace.as_ref().and_then(|it| it.code_lens.as_ref()?.refresh_support)
                == Some(true),
            shows_progress: client.window.as_ref().and_then(|window| window.work_done_progress) == Some(true),
            wants_status: has("status"),
            saves: has("save"),
            has_views: has("views"),
            renders_markdown: client
                .text_document
                .as_ref()
                .and_then(|it| it.hover.as_ref()?.content_format.as_ref())
                .is_some_and(|formats| formats.contains(&MarkupKind::Markdown)),
        }
    }

    pub fn answer(self) -> InitializeResult {
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::Incremental),
            save: Some(true.into()),
            ..Default::default()
        };
        let folders =
            WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(true.into()) };
        let capabilities = ServerCapabilities {
            position_encoding: Some(self.encoding.kind()),
            text_document_sync: Some(sync.into()),
            code_lens_provider: Some(CodeLensOptions::default()),
            completion_provider: Some(CompletionOptions {
                trigger_characters: Some(["/", "#", ":"].map(String::from).into()),
                ..Default::default()
            }),
            definition_provider: Some(true.into()),
            references_provider: Some(true.into()),
            hover_provider: Some(true.into()),
            document_symbol_provider: Some(
                DocumentSymbolOptions { label: Some("Ambit".into()), ..Default::default() }.into(),
            ),
            code_action_provider: Some(true.into()),
            execute_command_provider: Some(ExecuteCommandOptions {
                commands: Command::ALL.iter().map(|command| command.name().to_owned()).collect(),
                work_done_progress_options: WorkDoneProgressOptions { work_done_progress: Some(true) },
            }),
            workspace: Some(lsp::WorkspaceOptions { workspace_folders: Some(folders), ..Default::default() }),
            ..Default::default()
        };
        let server_info = Some(ServerInfo { name: "ambit".into(), version: Some(env!("CARGO_PKG_VERSION").into()) });
        InitializeResult { capabilities, server_info }
    }
}

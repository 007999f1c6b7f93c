//! What Ambit and an editor agree on: capabilities, and Ambit's few additions to the protocol.

use super::document::Encoding;
use ambit_core::view::assist::Breadth;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tower_lsp_server::gen_lsp_types::*;

/// Which repository, or which file, is meant.
#[derive(Debug, Default, Deserialize)]
pub struct Where {
    /// Any path or file URI inside it.
    #[serde(alias = "uri")]
    pub root: Option<String>,
}

/// What `ambit/tasks` is asked for.
#[derive(Debug, Deserialize)]
pub struct TasksWanted {
    #[serde(flatten)]
    pub at: Where,
    #[serde(default)]
    pub tasks: Breadth,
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

/// Asks an editor that offers it for a line of text. The answer is null if the user backs out.
pub enum AskForText {}

#[derive(Deserialize, Serialize)]
pub struct Question {
    pub question: String,
    /// What there is to pick from. A question that is answered in words has none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rows: Vec<Row>,
}

#[derive(Deserialize, Serialize)]
pub struct Row {
    pub label: String,
    pub detail: String,
}

impl Request for AskForText {
    type Params = Question;
    type Result = Option<String>;
    const METHOD: LspRequestMethod<'static> = LspRequestMethod::Custom("ambit/ask");
    const MESSAGE_DIRECTION: MessageDirection = MessageDirection::ServerToClient;
}

/// Asks an editor that offers it to show a list. The answer is the index of the row that was picked, or null.
pub enum PickRow {}

impl Request for PickRow {
    type Params = Question;
    type Result = Option<usize>;
    const METHOD: LspRequestMethod<'static> = LspRequestMethod::Custom("ambit/pick");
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
    /// Whether it has a box for a line of text, and a list to pick from.
    pub prompts: bool,
    /// Whether it draws views, and so shows the outcome of commands and the output of runs itself.
    pub has_views: bool,
    pub renders_markdown: bool,
}

impl Abilities {
    pub fn of(client: &ClientCapabilities) -> Self {
        let mut encodings = client.general.iter().flat_map(|general| general.position_encodings.iter().flatten());
        let lenses = client.workspace.as_ref().and_then(|workspace| workspace.code_lens.as_ref());
        let hover = client.text_document.as_ref().and_then(|document| document.hover.as_ref());
        let hover_formats = hover.and_then(|hover| hover.content_format.as_ref());
        let opts_in = |name: &str| client.experimental.as_ref().is_some_and(|all| all["ambit"][name] == true);
        Self {
            encoding: encodings.find_map(Encoding::of).unwrap_or_default(),
            refreshes_lenses: lenses.and_then(|lenses| lenses.refresh_support) == Some(true),
            shows_progress: client.window.as_ref().and_then(|window| window.work_done_progress) == Some(true),
            wants_status: opts_in("status"),
            saves: opts_in("save"),
            prompts: opts_in("prompts"),
            has_views: opts_in("views"),
            renders_markdown: hover_formats.is_some_and(|formats| formats.contains(&MarkupKind::Markdown)),
        }
    }
}

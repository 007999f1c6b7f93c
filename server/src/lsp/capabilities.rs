//! What the server tells an editor that it can do.

use crate::editor::document::Encoding;
use crate::request::{self, Entry};
use tower_lsp_server::gen_lsp_types::*;

pub fn initialize_result(encoding: Encoding) -> InitializeResult {
    let server_info = ServerInfo { name: "ambit".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
    InitializeResult { capabilities: capabilities(encoding), server_info: Some(server_info) }
}

fn capabilities(encoding: Encoding) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::Incremental),
        save: Some(true.into()),
        ..Default::default()
    };
    let completion =
        CompletionOptions { trigger_characters: Some(["/", "#", ":"].map(String::from).into()), ..Default::default() };
    let symbols = DocumentSymbolOptions { label: Some("Ambit".into()), ..Default::default() };
    let commands = ExecuteCommandOptions {
        commands: request::all().filter(|entry| entry.editor_command.is_some()).map(Entry::editor_name).collect(),
        work_done_progress_options: WorkDoneProgressOptions { work_done_progress: Some(true) },
    };
    let folders = WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(true.into()) };
    ServerCapabilities {
        position_encoding: Some(encoding.kind()),
        text_document_sync: Some(sync.into()),
        code_lens_provider: Some(CodeLensOptions::default()),
        completion_provider: Some(completion),
        definition_provider: Some(true.into()),
        references_provider: Some(true.into()),
        hover_provider: Some(true.into()),
        document_symbol_provider: Some(symbols.into()),
        code_action_provider: Some(true.into()),
        execute_command_provider: Some(commands),
        workspace: Some(WorkspaceOptions { workspace_folders: Some(folders), ..Default::default() }),
        ..Default::default()
    }
}

//! The language server. This file is the transport: each handler puts one event on the queue of
//! the main loop, which owns all state.

mod actions;
mod announce;
mod answer;
mod assist;
mod capabilities;
mod command;
mod inbox;
mod main_loop;
mod views;
mod workspace;

use crate::editor::Editor;
use crate::editor::protocol::{TasksWanted, Where};
use ambit_engine::Cancel;
use assist::Question;
use command::Invocation;
use main_loop::{Event, Query};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::task::{Context, Poll, ready};
use std::time::Duration;
use std::{process, thread};
use tokio::io::{AsyncRead, ReadBuf, Stdin};
use tokio::runtime;
use tokio::sync::oneshot;
use tower_lsp_server::gen_lsp_types::*;
use tower_lsp_server::{LanguageServer, LspService, Server, jsonrpc};
use views::{Reading, View};

/// A run holds one place for as long as it lasts, and must never leave a keystroke without one.
const REQUESTS_AT_ONCE: usize = 4096;
/// How long runs have to wind up once the editor has gone.
const WIND_UP: Duration = Duration::from_secs(5);

pub fn serve() -> ! {
    ambit_engine::share_heaps_among_threads();
    start_logging();
    let runtime = runtime::Builder::new_current_thread().build().expect("a runtime needs only memory");
    let (events, queue) = mpsc::channel();
    let was_shut_down = Arc::new(AtomicBool::new(false));
    let service = LspService::build(|client| {
        let editor = Editor::new(client, runtime.handle().clone());
        let own_events = events.clone();
        thread::spawn(move || main_loop::run(editor, own_events, queue));
        Transport { events: events.clone(), was_shut_down: was_shut_down.clone() }
    })
    .custom_method("window/workDoneProgress/cancel", Transport::cancel_progress)
    .custom_method("ambit/tasks", Transport::tasks)
    .custom_method("ambit/standing", Transport::standing)
    .custom_method("ambit/timeline", Transport::timeline)
    .custom_method("ambit/inbox", Transport::inbox)
    .custom_method("ambit/base", Transport::base);
    #[cfg(debug_assertions)]
    let service = service.custom_method("ambit/panic", Transport::panic);
    let (service, socket) = service.finish();
    let input = Input { stdin: tokio::io::stdin(), events, has_ended: false };
    let server = Server::new(input, tokio::io::stdout(), socket).concurrency_level(REQUESTS_AT_ONCE);
    // After a panic the runtime would wait for ever on its read of standard input.
    let served = catch_unwind(AssertUnwindSafe(|| runtime.block_on(server.serve(service))));
    let ended_well = served.is_ok() && was_shut_down.load(Ordering::Relaxed);
    process::exit(if ended_well { 0 } else { 1 })
}

fn start_logging() {
    let level = std::env::var("AMBIT_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(tracing::Level::WARN);
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_max_level(level).init();
}

struct Transport {
    events: Sender<Event>,
    was_shut_down: Arc<AtomicBool>,
}

/// Each handler sends before its first `await`: only so far are handlers run in order.
impl Transport {
    fn tell(&self, event: Event) {
        let _ = self.events.send(event);
    }

    async fn ask<T>(&self, event: impl FnOnce(oneshot::Sender<T>) -> Event) -> jsonrpc::Result<T> {
        let (reply, answer) = oneshot::channel();
        self.tell(event(reply));
        answer.await.map_err(|_| jsonrpc::Error::internal_error())
    }

    async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        self.tell(Event::CancelProgress(params.token));
    }

    #[cfg(debug_assertions)]
    async fn panic(&self) -> jsonrpc::Result<Value> {
        self.ask(Event::Panic).await
    }

    async fn tasks(&self, params: TasksWanted) -> jsonrpc::Result<Value> {
        self.ask(|reply| Event::Query(Query::View(View::Tasks(params.tasks), params.at, reply))).await
    }

    async fn standing(&self, params: Where) -> jsonrpc::Result<Value> {
        self.ask(|reply| Event::Query(Query::View(View::Standing, params, reply))).await
    }

    async fn timeline(&self, params: Where) -> jsonrpc::Result<Value> {
        self.ask(|reply| Event::Read(Reading::Timeline, params, reply)).await
    }

    async fn inbox(&self, params: Where) -> jsonrpc::Result<Value> {
        self.ask(|reply| Event::Read(Reading::Inbox, params, reply)).await
    }

    async fn base(&self, params: Where) -> jsonrpc::Result<Value> {
        self.ask(|reply| Event::Read(Reading::Base, params, reply)).await
    }

    async fn assist<T: DeserializeOwned>(
        &self,
        at: TextDocumentPositionParams,
        question: Question,
    ) -> jsonrpc::Result<T> {
        let answer = self.ask(|reply| Event::Query(Query::Assist(at, question, reply))).await?;
        serde_json::from_value(answer).map_err(|_| jsonrpc::Error::internal_error())
    }
}

impl LanguageServer for Transport {
    async fn initialize(&self, params: InitializeParams) -> jsonrpc::Result<InitializeResult> {
        self.ask(|reply| Event::Initialize(Box::new(params), reply)).await
    }

    async fn initialized(&self, _: InitializedParams) {
        self.tell(Event::Initialized);
    }

    async fn shutdown(&self) -> jsonrpc::Result<()> {
        self.was_shut_down.store(true, Ordering::Relaxed);
        self.tell(Event::Shutdown);
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.tell(Event::Opened(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.tell(Event::Edited(params));
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.tell(Event::Saved(params.text_document.uri));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.tell(Event::Closed(params.text_document.uri));
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        self.tell(Event::FoldersChanged(params.event));
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        self.tell(Event::Configured(params.settings));
    }

    async fn completion(&self, params: CompletionParams) -> jsonrpc::Result<Option<CompletionResponse>> {
        self.assist(params.text_document_position_params, Question::Completion).await
    }

    async fn goto_definition(&self, params: DefinitionParams) -> jsonrpc::Result<Option<DefinitionResponse>> {
        self.assist(params.text_document_position_params, Question::Definition).await
    }

    async fn references(&self, params: ReferenceParams) -> jsonrpc::Result<Option<Vec<Location>>> {
        self.assist(params.text_document_position_params, Question::References).await
    }

    async fn hover(&self, params: HoverParams) -> jsonrpc::Result<Option<Hover>> {
        self.assist(params.text_document_position_params, Question::Hover).await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> jsonrpc::Result<Option<DocumentSymbolResponse>> {
        let at = TextDocumentPositionParams { text_document: params.text_document, position: Position::default() };
        self.assist(at, Question::Outline).await
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {}

    async fn code_lens(&self, params: CodeLensParams) -> jsonrpc::Result<Option<Vec<CodeLens>>> {
        self.ask(|reply| Event::Query(Query::Lenses(params.text_document.uri, reply))).await.map(Some)
    }

    async fn code_action(&self, params: CodeActionParams) -> jsonrpc::Result<Option<Vec<CodeActionResponse>>> {
        self.ask(|reply| Event::Query(Query::Actions(Box::new(params), reply))).await.map(Some)
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> jsonrpc::Result<Option<Value>> {
        /// `$/cancelRequest` drops the handler's future, and with it this.
        struct CancelOnDrop(Cancel);
        impl Drop for CancelOnDrop {
            fn drop(&mut self) {
                self.0.cancel();
            }
        }
        let invocation = Invocation::parse(params)?;
        let _guard = CancelOnDrop(invocation.cancel.clone());
        self.ask(|reply| Event::Execute(Box::new(invocation), reply)).await.map(Some)
    }
}

/// Standard input. Its end means that the editor has gone, and the transport alone would wait for
/// every run to finish.
struct Input {
    stdin: Stdin,
    events: Sender<Event>,
    has_ended: bool,
}

impl AsyncRead for Input {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<std::io::Result<()>> {
        let filled = buffer.filled().len();
        let result = ready!(Pin::new(&mut self.stdin).poll_read(context, buffer));
        let is_at_end = buffer.filled().len() == filled;
        if is_at_end && !self.has_ended {
            self.has_ended = true;
            let _ = self.events.send(Event::Shutdown);
            thread::spawn(|| {
                thread::sleep(WIND_UP);
                process::exit(1)
            });
        }
        Poll::Ready(result)
    }
}

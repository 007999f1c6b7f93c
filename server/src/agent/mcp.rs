//! The MCP server. It offers what an agent may do, and none of a person's acts.
//!
//! It runs outside an agent's sandbox. So `verify` and `close`, which run code that the agent wrote, do not claim to be
//! harmless, and the agent's runtime may ask its user first.

use crate::cli::render;
use ambit_core::basics::id::TypedName;
use ambit_core::stored::actor::Via;
use ambit_engine::Store;
use ambit_engine::use_case;
use ambit_engine::use_case::{Outcome, Session};
use ambit_engine::{Cancel, Repo};
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolResult, ContentBlock};
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler, ServiceExt, tool, tool_handler, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;
use std::process::ExitCode;

type Context = RequestContext<RoleServer>;

#[derive(Deserialize, JsonSchema)]
struct Task {
    /// Its id; by default the task in focus, or the one that is ready.
    #[serde(default)]
    task: String,
}

#[derive(Deserialize, JsonSchema)]
struct Criterion {
    /// Its id, such as AC2; by default all of them.
    #[serde(default)]
    criterion: String,
}

#[derive(Deserialize, JsonSchema)]
struct Note {
    /// What the next person or agent should know.
    #[serde(default)]
    note: String,
}

#[derive(Deserialize, JsonSchema)]
struct Request {
    /// Files, folders or globs, from the repository's root.
    paths: Vec<String>,
    /// Why the task needs them.
    note: String,
}

struct Server;

#[tool_router]
impl Server {
    #[tool(description = "Show the task in focus, its evidence and every problem.", annotations(read_only_hint = true))]
    async fn status(&self, context: Context) -> CallToolResult {
        run(context, |session| {
            use_case::status(&session.store)
                .map(|(project, status)| said(render::status(&project, &status, Some(&session.repo().state_dir()))))
        })
        .await
    }

    #[tool(
        description = "Get all that is needed to work on a task: files, criteria, requirements, evidence and the next step.",
        annotations(read_only_hint = true)
    )]
    async fn brief(&self, Parameters(Task { task }): Parameters<Task>, context: Context) -> CallToolResult {
        run(context, move |session| use_case::brief(session, given(&task).map(TypedName::new).as_ref()).map(said)).await
    }

    #[tool(description = "Name the task to work on next.", annotations(read_only_hint = true))]
    async fn next(&self, context: Context) -> CallToolResult {
        run(context, |session| session.store.load().map(|project| said(render::next(&project, &project.ready())))).await
    }

    #[tool(
        description = "Put an approved task in focus.",
        annotations(destructive_hint = false, open_world_hint = false)
    )]
    async fn start(&self, Parameters(Task { task }): Parameters<Task>, context: Context) -> CallToolResult {
        run(context, move |session| use_case::start(session, given(&task).map(TypedName::new).as_ref(), None)).await
    }

    #[tool(description = "Run the proofs of the task in focus, and record their evidence. \
        If this call is not approved, run `ambit verify` in your shell.")]
    async fn verify(
        &self,
        Parameters(Criterion { criterion }): Parameters<Criterion>,
        context: Context,
    ) -> CallToolResult {
        run(context, move |session| Ok(use_case::verify(session, None, given(&criterion))?.0)).await
    }

    #[tool(
        description = "Ask a person to let the task change more files.",
        annotations(destructive_hint = false, open_world_hint = false)
    )]
    async fn request(
        &self,
        Parameters(Request { paths, note }): Parameters<Request>,
        context: Context,
    ) -> CallToolResult {
        run(context, move |session| use_case::request(session, &paths, &note)).await
    }

    #[tool(
        description = "Set the task in focus aside, and record where the work stands.",
        annotations(destructive_hint = false, open_world_hint = false)
    )]
    async fn pause(&self, Parameters(Note { note }): Parameters<Note>, context: Context) -> CallToolResult {
        run(context, move |session| use_case::pause(session, None, Some(&note))).await
    }

    #[tool(
        description = "Close the task in focus if it is proven, or hear all that is missing. Only this makes it done. \
        If this call is not approved, run `ambit close` in your shell."
    )]
    async fn close(&self, Parameters(Note { note }): Parameters<Note>, context: Context) -> CallToolResult {
        run(context, move |session| use_case::close(session, None, Some(&note))).await
    }
}

#[tool_handler(
    name = "ambit",
    instructions = "Ambit holds work to a task. Read `brief` first. A task is done only when `close` accepts it."
)]
impl ServerHandler for Server {}

pub fn serve() -> ExitCode {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().build().expect("a runtime needs only memory");
    let served = runtime.block_on(async { Server.serve(rmcp::transport::stdio()).await.ok()?.waiting().await.ok() });
    // A run that is under way ends with this process.
    runtime.shutdown_background();
    if served.is_some() { ExitCode::SUCCESS } else { ExitCode::from(2) }
}

async fn run(
    context: Context,
    act: impl FnOnce(&Session) -> ambit_engine::Result<Outcome> + Send + 'static,
) -> CallToolResult {
    let cancel = Cancel::default();
    let own_cancel = cancel.clone();
    let work = tokio::task::spawn_blocking(move || {
        let repo = Repo::discover(&std::env::current_dir().unwrap_or_default());
        let logs = repo.as_ref().ok().map(Repo::state_dir);
        let result =
            repo.and_then(|repo| act(&Session { cancel: own_cancel, ..Session::quiet(Store::new(repo), Via::Mcp) }));
        let outcome = result.unwrap_or_else(|error| Outcome { problems: error.problems(), ..Outcome::default() });
        (
            outcome.problems.is_empty(),
            format!("{}\n{}", outcome.message, render::problems(&outcome.problems, logs.as_deref())),
        )
    });
    let finished = context.ct.run_until_cancelled(work).await;
    cancel.cancel();
    let (is_ok, text) = finished.and_then(Result::ok).unwrap_or((false, "The call ended early.".into()));
    let content = vec![ContentBlock::text(anstream::adapter::strip_str(text.trim()).to_string())];
    if is_ok { CallToolResult::success(content) } else { CallToolResult::error(content) }
}

fn said(message: String) -> Outcome {
    Outcome { message, ..Outcome::default() }
}

fn given(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.trim().is_empty())
}

//! The MCP server. It offers what an agent may do, and none of a person's acts.

use crate::adapter::mcp::{McpJob, McpTool};
use crate::output::{Exit, failure, render};
use crate::request;
use ambit_core::stored::actor::Via;
use ambit_engine::use_case::Session;
use ambit_engine::{Cancel, Repo, Store};
use anstream::adapter::strip_str;
use rmcp::handler::server::router::tool::{ToolRoute, ToolRouter};
use rmcp::handler::server::tool::ToolCallContext;
use rmcp::model::{CallToolResponse, CallToolResult, ContentBlock};
use rmcp::service::QuitReason;
use rmcp::{ErrorData, ServerHandler, ServiceExt, tool_handler, transport};
use std::process::ExitCode;
use tokio::{runtime, task};

pub fn serve() -> ExitCode {
    let runtime = runtime::Builder::new_current_thread().enable_time().build().expect("a runtime needs only memory");
    let served = runtime.block_on(serve_until_closed());
    // A run that is under way ends with this process.
    runtime.shutdown_background();
    match served {
        Some(_) => Exit::Success.into(),
        None => Exit::CouldNotRun.into(),
    }
}

async fn serve_until_closed() -> Option<QuitReason> {
    let service = Server.serve(transport::stdio()).await.ok()?;
    service.waiting().await.ok()
}

struct Server;

impl Server {
    fn tool_router() -> ToolRouter<Self> {
        let mut router = ToolRouter::new();
        for entry in request::all() {
            if let Some(tool) = entry.tool {
                let description = tool.describe(entry.name);
                router.add_route(ToolRoute::new_dyn(description, move |context| Box::pin(call(tool, context))));
            }
        }
        router
    }
}

#[tool_handler(
    name = "ambit",
    instructions = "Ambit holds work to a task. Read `brief` first. A task is done only when `close` accepts it."
)]
impl ServerHandler for Server {}

async fn call(tool: McpTool, context: ToolCallContext<'_, Server>) -> Result<CallToolResponse, ErrorData> {
    let job = tool.parse(context.arguments.unwrap_or_default())?;
    let cancel = Cancel::default();
    let work = task::spawn_blocking({
        let cancel = cancel.clone();
        move || run(job, cancel)
    });
    let finished = context.request_context.ct.run_until_cancelled(work).await;
    cancel.cancel();
    let result = match finished {
        Some(Ok(result)) => result,
        Some(Err(_)) | None => CallToolResult::error(content("The call ended early.")),
    };
    Ok(result.into())
}

fn run(job: McpJob, cancel: Cancel) -> CallToolResult {
    let repo = Repo::discover(&std::env::current_dir().unwrap_or_default());
    let logs = repo.as_ref().ok().map(Repo::state_dir);
    let result = repo.and_then(|repo| job(&Session { cancel, ..Session::quiet(Store::new(repo), Via::Mcp) }));
    let outcome = result.unwrap_or_else(failure);
    let text = format!("{}\n{}", outcome.text(), render::problems(&outcome.problems, logs.as_deref()));
    if outcome.problems.is_empty() {
        CallToolResult::success(content(&text))
    } else {
        CallToolResult::error(content(&text))
    }
}

fn content(text: &str) -> Vec<ContentBlock> {
    vec![ContentBlock::text(strip_str(text.trim()).to_string())]
}

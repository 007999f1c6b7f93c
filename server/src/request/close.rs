use super::typed_name;
use crate::adapter::cli::{Act, OnInterrupt};
use crate::adapter::editor::EditorRequest;
use crate::adapter::mcp::{Effect, McpRequest};
use crate::adapter::menu::{Field, Input, Menu};
use crate::editor::Call;
use crate::output::question::confirm_attempt;
use ambit_core::stored::actor::Via;
use ambit_engine::Result;
use ambit_engine::use_case::{self, Outcome, Session};
use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;

/// Close the task in focus or a feature's phase if it is proven, or accept a task that an agent has implemented
#[derive(Args, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Close {
    /// A task or a feature; by default, the task in focus
    #[arg(value_name = "TARGET")]
    #[schemars(skip)]
    task: Option<String>,
    /// A note for whoever works on this next; it goes in the receipt
    #[arg(long)]
    #[schemars(description = "What the next person or agent should know.")]
    note: Option<String>,
}

impl Act for Close {
    const ON_INTERRUPT: OnInterrupt = OnInterrupt::WindUp;

    fn run(self, session: &Session) -> Result<Outcome> {
        let target = typed_name(self.task);
        if session.via == Via::Terminal
            && let Some(target) = &target
            && let Some(attempt) = use_case::attempt_to_accept(session, target)?
        {
            confirm_attempt(&attempt)?;
            return use_case::accept_attempt(session, &attempt, self.note.as_deref());
        }
        use_case::close(session, target.as_ref(), self.note.as_deref())
    }
}

impl EditorRequest for Close {
    const MENU: Option<Menu> =
        Some(Menu::titled("Close Task").icon("verified").fields(&[Field::optional("note", Input::Text)]));

    fn run_in_editor(self, call: &Call) -> Result<Outcome> {
        call.require_work_saved(self.task.as_deref())?;
        self.run(call.session)
    }
}

impl McpRequest for Close {
    const DESCRIPTION: &str = "Close the task in focus if it is proven, or hear all that is missing. \
        Only this makes it done. If this call is not approved, run `ambit close` in your shell.";
    const EFFECT: Effect = Effect::RunsCode;

    fn run_for_agent(self, session: &Session) -> Result<Outcome> {
        self.run(session)
    }
}

//! What an editor asks for.

use ambit_core::problem::action::Command;
use ambit_core::problem::disposition::Disposition;
use ambit_engine::Cancel;
use ambit_engine::use_case::{FeatureSettings, NewTask};
use serde::Deserialize;
use std::sync::atomic::{AtomicU32, Ordering};
use tower_lsp_server::gen_lsp_types::{ExecuteCommandParams, ProgressToken};

pub struct Request {
    pub command: Command,
    pub arguments: Arguments,
    pub token: ProgressToken,
    pub is_editors_token: bool,
    /// A run on save shows only in the diagnostics, and asks nothing.
    pub is_quiet: bool,
    pub cancel: Cancel,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Arguments {
    pub root: Option<String>,
    pub task: Option<String>,
    pub criterion: Option<String>,
    pub path: Option<String>,
    pub problem: Option<String>,
    pub test: Option<String>,
    pub note: Option<String>,
    pub unattended: bool,
    pub undo: bool,
    /// The number of the revert to undo, as its result gave it.
    pub revert: Option<usize>,
    pub reopen: bool,
    pub ruling: Option<Disposition>,
    /// The rule to make of a rejection, or the proposed one that is answered.
    pub rule: Option<String>,
    #[serde(flatten)]
    pub settings: FeatureSettings,
    #[serde(flatten)]
    pub new: NewTask,
}

fn own_token() -> ProgressToken {
    static RUNS: AtomicU32 = AtomicU32::new(0);
    ProgressToken::String(format!("ambit/{}", RUNS.fetch_add(1, Ordering::Relaxed)))
}

impl Request {
    pub fn on_save() -> Self {
        let (arguments, cancel) = Default::default();
        Self {
            command: Command::Verify,
            arguments,
            token: own_token(),
            is_editors_token: false,
            is_quiet: true,
            cancel,
        }
    }

    pub fn parse(params: ExecuteCommandParams) -> std::result::Result<Self, String> {
        let command = Command::ALL.iter().find(|command| command.name() == params.command);
        let argument = params.arguments.into_iter().flatten().next().filter(|argument| !argument.is_null());
        let arguments = argument
            .map(serde_json::from_value)
            .transpose()
            .map_err(|error| format!("The argument is not valid: {error}"))?;
        let token = params.work_done_progress_params.work_done_token;
        Ok(Self {
            command: *command.ok_or_else(|| format!("There is no command {}", params.command))?,
            arguments: arguments.unwrap_or_default(),
            is_editors_token: token.is_some(),
            is_quiet: false,
            token: token.unwrap_or_else(own_token),
            cancel: Cancel::default(),
        })
    }
}

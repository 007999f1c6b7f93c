use super::typed_name;
use crate::adapter::cli::Act;
use crate::output::{print_to_stderr, render};
use ambit_engine::Result;
use ambit_engine::use_case::{self, Outcome, Session};
use clap::Args;

/// Start the agent that the config has for a phase
#[derive(Args)]
pub struct RunAgent {
    /// explore, propose, implement, review or audit; or a role
    phase: String,
    /// A feature or a task; needed only if it is not clear which
    target: Option<String>,
}

impl Act for RunAgent {
    fn run(self, session: &Session) -> Result<Outcome> {
        let say = |text: &str| print_to_stderr(&render::lines(text));
        use_case::run_agent(session, &self.phase, typed_name(self.target).as_ref(), &say)
    }
}

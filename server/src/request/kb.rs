use crate::adapter::cli::Act;
use crate::starters::STARTERS;
use ambit_engine::Result;
use ambit_engine::use_case::{self, Outcome, Session};
use clap::{Args, Subcommand};

/// Test the project's rules, or add the starter rules or the prompts
#[derive(Args)]
pub struct Kb {
    #[command(subcommand)]
    command: KbCommand,
}

#[derive(Subcommand)]
enum KbCommand {
    /// Run each rule's examples
    Test,
    /// Add the starter rules that fit the project and are missing
    Starters,
    /// Write each role's prompt to a file that you can change
    Prompts,
}

impl Act for Kb {
    fn run(self, session: &Session) -> Result<Outcome> {
        match self.command {
            KbCommand::Test => use_case::test_rules(&session.store),
            KbCommand::Starters => use_case::add_starters(session, STARTERS),
            KbCommand::Prompts => use_case::write_prompts(session),
        }
    }
}

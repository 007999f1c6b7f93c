use crate::adapter::cli::Act;
use ambit_core::runtime::Runtime;
use ambit_engine::Result;
use ambit_engine::use_case::{self, Outcome, Session};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

/// Install Ambit's hooks, MCP server and instructions for a coding agent
#[derive(Args)]
pub struct Setup {
    /// The coding agent
    #[arg(value_parser = runtime_parser())]
    runtime: Runtime,
    /// Take them out again (needs a person)
    #[arg(long)]
    remove: bool,
}

impl Act for Setup {
    fn run(self, session: &Session) -> Result<Outcome> {
        if self.remove {
            use_case::remove_runtime(session, self.runtime)
        } else {
            use_case::add_runtime(session, self.runtime)
        }
    }
}

pub fn runtime_parser() -> impl TypedValueParser<Value = Runtime> {
    PossibleValuesParser::new(Runtime::ALL.map(Runtime::name))
        .map(|name| Runtime::named(&name).expect("it is one of the names"))
}

use crate::adapter::cli::{Act, OnInterrupt};
use ambit_engine::Result;
use ambit_engine::use_case::{self, Outcome, Session};
use clap::Args;

/// Review what was merged since REF, and draft tasks for what it finds
#[derive(Args)]
pub struct Audit {
    /// The commit before the change
    #[arg(long, value_name = "REF")]
    since: String,
}

impl Act for Audit {
    const ON_INTERRUPT: OnInterrupt = OnInterrupt::WindUp;

    fn run(self, session: &Session) -> Result<Outcome> {
        use_case::audit_merged(session, &self.since)
    }
}

use crate::adapter::cli::{CliRequest, Terminal};
use crate::output::{Printout, render};
use ambit_core::view::inbox::InboxItem;
use ambit_engine::Result;
use ambit_engine::use_case;
use clap::Args;

use serde_json::json;

/// List all that awaits a person, in every linked work tree, with the command that answers each
#[derive(Args)]
pub struct Inbox {}

impl CliRequest for Inbox {
    fn run_in_terminal(self, terminal: &Terminal) -> Result<Printout> {
        let items = use_case::inbox(terminal.session)?;
        Ok(terminal.report(|| json!({ "items": items }), || text(&items)))
    }
}

fn text(items: &[InboxItem]) -> String {
    if items.is_empty() {
        return "Nothing awaits a person.\n".to_owned();
    }
    let entry = |item: &InboxItem| {
        let since = item.since.strftime("%Y-%m-%d %H:%M UTC");
        render::lines(&format!("{since}  {}\n  → {}", item.message.replace('\n', "\n    "), item.command))
    };
    items.iter().map(entry).collect::<Vec<_>>().join("\n")
}

//! Everything that can be asked of Ambit, with one type in one file for each request.
//!
//! To add one, copy `pause.rs`, which is offered everywhere, and give it a line in [`TOPICS`]. The subcommand, the
//! editor command and the MCP tool come from that. `AMBIT_UPDATE=1 cargo test reference` then writes it into the
//! reference page and the editors' tables. The doc comments of a request and of its fields are its `--help`.

mod accept;
mod allow;
mod approve;
mod attest;
mod audit;
mod brief;
mod check;
mod close;
mod diff;
mod disown;
mod doctor;
mod drop_task;
mod feature;
mod inbox;
mod init;
mod kb;
mod learn;
mod list;
mod log;
mod new;
mod next;
mod pause;
mod probe;
mod prove;
mod publish;
mod reconcile;
mod reject;
mod reopen;
mod report;
mod restore;
mod revert;
mod review;
mod run_agent;
mod scope_request;
mod setup;
mod start;
mod status;
mod trace;
mod verify;

pub use setup::runtime_parser;
pub use verify::Verify;

use crate::adapter::cli::{CliRequest, Subcommand};
use crate::adapter::editor::{EditorCommand, EditorRequest};
use crate::adapter::mcp::{McpRequest, McpTool};
use ambit_core::basics::id::TypedName;

/// Every request, in the order of `ambit --help`, with the places that offer it.
pub const TOPICS: &[Topic] = &[
    Topic {
        heading: "A first task",
        entries: &[
            entry("init").cli::<init::Init>().editor::<init::Init>(),
            entry("new").cli::<new::New>().editor::<new::New>().mcp::<new::New>(),
            entry("verify").cli::<verify::Verify>().editor::<verify::Verify>().mcp::<verify::Verify>(),
            entry("status").cli::<status::Status>().mcp::<status::Status>(),
            entry("inbox").cli::<inbox::Inbox>(),
            entry("close").cli::<close::Close>().editor::<close::Close>().mcp::<close::Close>(),
        ],
    },
    Topic {
        heading: "More with tasks",
        entries: &[
            entry("start").cli::<start::Start>().editor::<start::Start>().mcp::<start::Start>(),
            entry("probe").cli::<probe::Probe>().editor::<probe::Probe>().mcp::<probe::Probe>(),
            entry("next").cli::<next::Next>().mcp::<next::Next>(),
            entry("list").cli::<list::List>(),
            entry("log").cli::<log::Log>().editor::<log::Log>(),
            entry("pause").cli::<pause::Pause>().editor::<pause::Pause>().mcp::<pause::Pause>(),
            entry("reopen").cli::<reopen::Reopen>().editor::<reopen::Reopen>(),
            entry("drop").cli::<drop_task::DropTask>().editor::<drop_task::DropTask>(),
            entry("restore").cli::<restore::Restore>().editor::<restore::Restore>(),
        ],
    },
    Topic {
        heading: "Decisions",
        entries: &[
            entry("approve").cli::<approve::Approve>().editor::<approve::Approve>(),
            entry("reject").cli::<reject::Reject>().editor::<reject::Reject>(),
            entry("allow").cli::<allow::Allow>().editor::<allow::Allow>(),
            entry("revert").cli::<revert::Revert>().editor::<revert::Revert>(),
            entry("disown").cli::<disown::Disown>().editor::<disown::Disown>(),
            entry("attest").cli::<attest::Attest>().editor::<attest::Attest>(),
            entry("accept").cli::<accept::Accept>().editor::<accept::Accept>(),
            entry("diff").editor::<diff::Diff>(),
            entry("prove").editor::<prove::Prove>(),
        ],
    },
    Topic {
        heading: "Agents",
        entries: &[
            entry("setup").cli::<setup::Setup>(),
            entry("doctor").cli::<doctor::Doctor>(),
            entry("brief").cli::<brief::Brief>().mcp::<brief::Brief>(),
            entry("request").cli::<scope_request::ScopeRequest>().mcp::<scope_request::ScopeRequest>(),
            entry("run").cli::<run_agent::RunAgent>(),
        ],
    },
    Topic {
        heading: "Features",
        entries: &[
            entry("feature").cli::<feature::Feature>().editor::<feature::NewFeature>(),
            entry("reconcile").cli::<reconcile::Reconcile>().editor::<reconcile::Reconcile>(),
            entry("trace").cli::<trace::Trace>().editor::<trace::Trace>(),
            entry("report").cli::<report::Report>().editor::<report::Report>(),
            entry("publish").cli::<publish::Publish>().editor::<publish::Publish>(),
        ],
    },
    Topic {
        heading: "Review and rules",
        entries: &[
            entry("check").cli::<check::Check>(),
            entry("review").cli::<review::Review>().editor::<review::Review>(),
            entry("audit").cli::<audit::Audit>(),
            entry("kb").cli::<kb::Kb>(),
            entry("learn").cli::<learn::Learn>().editor::<learn::Learn>(),
        ],
    },
];

pub struct Topic {
    pub heading: &'static str,
    pub entries: &'static [Entry],
}

pub struct Entry {
    /// The name of the subcommand and of the MCP tool. The editor command has `ambit.` before it.
    pub name: &'static str,
    pub subcommand: Option<Subcommand>,
    pub editor_command: Option<EditorCommand>,
    pub tool: Option<McpTool>,
}

pub fn all() -> impl Iterator<Item = &'static Entry> {
    TOPICS.iter().flat_map(|topic| topic.entries)
}

pub fn named(name: &str) -> Option<&'static Entry> {
    all().find(|entry| entry.name == name)
}

/// The editor command with a name such as `ambit.start`.
pub fn editor_command(name: &str) -> Option<EditorCommand> {
    named(name.strip_prefix(EDITOR_PREFIX)?)?.editor_command
}

impl Entry {
    pub fn editor_name(&self) -> String {
        format!("{EDITOR_PREFIX}{}", self.name)
    }

    const fn cli<R: CliRequest>(self) -> Self {
        Self { subcommand: Some(Subcommand::of::<R>()), ..self }
    }

    const fn editor<R: EditorRequest>(self) -> Self {
        Self { editor_command: Some(EditorCommand::of::<R>()), ..self }
    }

    const fn mcp<R: McpRequest>(self) -> Self {
        Self { tool: Some(McpTool::of::<R>()), ..self }
    }
}

const EDITOR_PREFIX: &str = "ambit.";

const fn entry(name: &'static str) -> Entry {
    Entry { name, subcommand: None, editor_command: None, tool: None }
}

fn typed_name(typed: Option<String>) -> Option<TypedName> {
    typed.as_deref().map(TypedName::new)
}

#[cfg(test)]
mod tests {
    use super::*;
    use ambit_core::problem::action::Command;
    use serde_json::json;

    #[test]
    fn each_command_that_a_lens_or_a_quick_fix_offers_is_served() {
        for command in Command::ALL {
            assert!(editor_command(command.name()).is_some(), "{} is not served", command.name());
        }
    }

    #[test]
    fn each_field_that_editors_ask_for_is_read() {
        for entry in all() {
            let Some(command) = entry.editor_command else { continue };
            assert!(command.parse(None).is_ok(), "{} needs an argument", entry.name);
            let Some(menu) = command.menu else { continue };
            for field in menu.fields {
                // A field that nothing reads would be ignored, whatever its value.
                let name = json!(field)["name"].as_str().unwrap().to_owned();
                assert!(command.parse(Some(json!({ &name: 0.5 }))).is_err(), "{} ignores `{name}`", entry.name);
            }
        }
    }

    #[test]
    fn an_agent_can_set_only_the_fields_in_a_tools_schema() {
        let start = named("start").unwrap().tool.unwrap();
        let is_read = |name: &str| start.parse([(name.to_owned(), json!(0.5))].into_iter().collect()).is_err();
        assert!(is_read("task"));
        assert!(!is_read("from"));
    }
}

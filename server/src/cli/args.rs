//! The command line's grammar.

use super::flags::{Check, New, NewFeature};
use ambit_core::problem::disposition::Disposition;
use ambit_core::runtime::Runtime;
use ambit_engine::use_case::ProposalAnswer;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, Subcommand};
use std::ffi::OsString;
use std::path::PathBuf;

/// Keeps a coding agent inside its task, and closes the task only on proof.
#[derive(Parser)]
#[command(name = "ambit", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
}

impl Arguments {
    /// A hook runs before each of an agent's edits, and need not wait for the whole grammar to be built.
    pub fn of_hook() -> Option<Self> {
        let words: Vec<OsString> = std::env::args_os().skip(1).collect();
        let [verb, name] = &words[..] else { return None };
        let runtime = Runtime::named(name.to_str()?).filter(|_| verb == "hook")?;
        Some(Self { command: Command::Hook { runtime }, json: false })
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Set this repository up, with the test runners that it has
    Init {
        /// Let anyone approve, for scripts and unattended agents
        #[arg(long)]
        unattended: bool,
        /// Run the linters that it finds, and make gates of those that pass
        #[arg(long)]
        try_gates: bool,
    },
    /// Draft a task, and with --start begin it
    New(New),
    /// Put a task in focus, and check every change against it from now on
    Start {
        /// By default, the one task that is ready
        task: Option<String>,
        /// Also take over changes inside the scope that were committed since REF
        #[arg(long, value_name = "REF")]
        from: Option<String>,
    },
    /// Show the task in focus, its evidence and every problem
    Status,
    /// Run proofs and record their evidence
    Verify {
        /// By default, all of them
        criterion: Option<String>,
    },
    /// Close the task in focus, or a feature's phase, if it is proven; or say all that is missing
    Close {
        /// A task or a feature; by default, the task in focus
        #[arg(value_name = "TARGET")]
        task: Option<String>,
        /// A note for whoever works on this next; it goes in the receipt
        #[arg(long)]
        note: Option<String>,
    },
    /// List all tasks and their states
    List,
    /// Name the task to work on next
    Next,
    /// Approve a task's definition, or the config, as it is now written (needs a person)
    Approve {
        /// A task, a feature, `config`, or `kb` for the rules and prompts; by default, whatever awaits approval
        target: Option<String>,
    },
    /// Add paths to the scope of the task in focus (needs a person)
    Allow {
        /// Files, folders, globs or FILE#SYMBOL
        #[arg(required = true)]
        paths: Vec<String>,
    },
    /// Ask a person to widen the scope of the task in focus
    Request {
        /// Files, folders, globs or FILE#SYMBOL
        #[arg(required = true)]
        paths: Vec<String>,
        /// Why the task needs them
        #[arg(long)]
        note: String,
    },
    /// Reject a request for more files, an implemented task, or a feature's plan or result (needs a person)
    Reject {
        /// Requested paths, a task or a feature; by default, whatever awaits an answer
        #[arg(value_name = "TARGET")]
        paths: Vec<String>,
        /// Why; the agent hears it word for word
        #[arg(long)]
        note: String,
    },
    /// Undo the task's changes to files, showing the diff first (needs a person)
    Revert {
        /// Changed files; a folder means the strays in it
        #[arg(required_unless_present = "undo")]
        paths: Vec<String>,
        /// Only show the diff
        #[arg(long)]
        dry_run: bool,
        /// Bring back what this task's last revert overwrote; or with paths, the last revert of each
        #[arg(long, conflicts_with = "dry_run")]
        undo: bool,
    },
    /// Say that a change is not the task's (needs a person)
    Disown {
        /// Changed files; a folder means the strays in it
        #[arg(required = true)]
        paths: Vec<String>,
        /// Why, for the receipt
        #[arg(long)]
        note: Option<String>,
    },
    /// Confirm that you have checked a manual criterion (needs a person)
    Attest {
        /// Its id, such as AC2
        criterion: String,
        /// What you saw
        #[arg(long)]
        note: String,
    },
    /// Accept a weakened test, a rule violation, or a red that can't be replayed (needs a person)
    Accept {
        /// A test, a test file, a criterion, a rule, or RULE@FILE:LINE for one violation; or `weakened-tests` or `no-red` for all of that kind
        problem: String,
        /// Why, for the receipt
        #[arg(long)]
        note: String,
    },
    /// Check the work tree before a commit, or with --base a whole pull request
    Check(Check),
    /// Set the task in focus aside, and record where the work stands
    Pause {
        /// Where the work stands
        #[arg(long)]
        note: Option<String>,
    },
    /// Resume a done task, keeping its definition, base and reds
    Reopen {
        /// Its id
        task: String,
        /// Take as its work all that was committed inside its scope since REF
        #[arg(long, value_name = "REF")]
        from: Option<String>,
    },
    /// Abandon a task (needs a person)
    Drop {
        /// By default, the task in focus
        task: Option<String>,
        /// Why; it is required
        #[arg(long)]
        note: String,
    },
    /// Bring back records that `git clean` or the like took before they were committed
    Restore {
        /// Stop reporting them as lost instead (needs a person)
        #[arg(long)]
        forget: bool,
    },
    /// Show what happened, in order
    Log {
        /// A task or a feature; by default, all
        #[arg(value_name = "TARGET")]
        task: Option<String>,
    },
    /// Print everything that a new agent session needs to work on a task
    Brief {
        /// A task or a feature; by default, the task in focus, or the one that is ready
        #[arg(value_name = "TARGET")]
        task: Option<String>,
    },
    /// Plan several tasks together, and take them through phases
    #[command(subcommand)]
    Feature(Feature),
    /// Decide what to do when a done task's requirement has changed (needs a person)
    Reconcile {
        /// A requirement, a task or a feature; by default, all that has drifted
        target: Option<String>,
        /// Reopen the task, to implement the new text
        #[arg(long)]
        reopen: bool,
        /// Why its proofs still suffice; they run again
        #[arg(long)]
        note: Option<String>,
    },
    /// Follow objective, requirement, task, criterion, evidence and files, from either end
    Trace {
        /// A feature, a requirement, a task, a test or a file; by default, all
        target: Option<String>,
    },
    /// Write the graph, the trace and the evidence as one HTML page
    Report {
        /// By default, every feature and task
        feature: Option<String>,
        /// By default, a file in git's own folder
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Finish a commit, push or pull request that a close left undone
    Publish {
        /// A task or a feature; by default, the one whose branch is checked out
        target: Option<String>,
        /// The commit's message, where a hook refuses Ambit's own
        #[arg(long)]
        message: Option<String>,
    },
    /// List findings, with nearby ones grouped, or decide on them (needs a person)
    Review {
        /// The decision; with none, the findings are listed
        #[arg(value_parser = one_of(RULINGS), requires = "findings")]
        ruling: Option<Disposition>,
        /// Ids, files, or FILE:LINE for the group of findings there
        findings: Vec<String>,
        /// Why; a rejection needs it
        #[arg(long)]
        note: Option<String>,
        /// With a rejection, also make a rule that suppresses findings like it
        #[arg(long, value_name = "TOPIC/RULE", num_args = 0..=1, default_missing_value = "")]
        rule: Option<String>,
    },
    /// Propose rules from what reviews keep finding, or answer a proposal (needs a person)
    Learn {
        /// With none, the proposals are listed
        #[arg(value_parser = one_of(ANSWERS), requires = "rule")]
        answer: Option<ProposalAnswer>,
        /// The proposal that is answered
        rule: Option<String>,
        /// Why; a rejection needs it
        #[arg(long)]
        note: Option<String>,
    },
    /// Test the project's rules, or write out those and the prompts that come with Ambit
    #[command(subcommand)]
    Kb(Kb),
    /// Start the agent that the config has for a phase
    Run {
        /// explore, propose, implement, review or audit; or a role
        phase: String,
        /// A feature or a task; needed only if it is not clear which
        target: Option<String>,
    },
    /// Review what was merged since REF, and draft tasks for what it finds
    Audit {
        /// The commit before the change
        #[arg(long, value_name = "REF")]
        since: String,
    },
    /// Install Ambit's hooks, MCP server and instructions for a coding agent
    Setup {
        /// The coding agent
        #[arg(value_parser = runtime())]
        runtime: Runtime,
        /// Take them out again (needs a person)
        #[arg(long)]
        remove: bool,
    },
    /// Check git, the runners, the editors and the hooks
    Doctor,
    /// Answer a coding agent's hook on standard input and output
    Hook {
        /// The coding agent
        #[arg(value_parser = runtime())]
        runtime: Runtime,
    },
    /// Serve a coding agent over MCP, on standard input and output
    Mcp,
    /// Print the JSON Schema of the config
    Schema {
        /// That of a feature's config.yml
        #[arg(long)]
        feature: bool,
    },
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Serve an editor on standard input and output
    Lsp {
        /// Some editors pass this; there is no other transport
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Take a sample task from start to close, through the real language server
    Demo,
    #[command(name = ambit_engine::SUPERVISE_COMMAND, hide = true)]
    Supervise { words: Vec<OsString> },
}

fn runtime() -> impl TypedValueParser<Value = Runtime> {
    PossibleValuesParser::new(Runtime::ALL.map(Runtime::name))
        .map(|name| Runtime::named(&name).expect("it is one of the names"))
}

pub(super) fn one_of<T: Copy + Send + Sync>(choices: &'static [(&'static str, T)]) -> impl TypedValueParser<Value = T> {
    let chosen = |typed: String| choices.iter().find(|(name, _)| *name == typed).expect("it is one of the names").1;
    PossibleValuesParser::new(choices.iter().map(|(name, _)| *name)).map(chosen)
}

const RULINGS: &[(&str, Disposition)] =
    &[("accept", Disposition::Accepted), ("reject", Disposition::Rejected), ("note", Disposition::Noted)];
const ANSWERS: &[(&str, ProposalAnswer)] =
    &[("accept", ProposalAnswer::Accept), ("edit", ProposalAnswer::Edit), ("reject", ProposalAnswer::Reject)];

#[derive(Subcommand)]
pub enum Kb {
    /// Run each rule's examples
    Test,
    /// Add the starter rules that fit the project and are missing
    Starters,
    /// Write each role's prompt to a file that you can change
    Prompts,
}

#[derive(Subcommand)]
pub enum Feature {
    /// Begin a feature: write its settings and templates
    New(NewFeature),
}

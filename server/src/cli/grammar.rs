//! The command line's grammar, and the front page of `--help`: the commands of a first task, then the rest by topic.

use super::service::Service;
use crate::request;
use clap::{Arg, ArgAction, Command, Subcommand, value_parser};
use std::path::PathBuf;

pub const EXIT_CODES: &str = "Exit codes: 0 for success, 1 for a refusal or problems found, 2 when it could not run.";

const EXAMPLE: &str = r#"
  ambit init
  ambit new "Fix the limit" --file src/limit.py --test tests/test_limit.py::test_sixth --start
  ambit verify     # see the test fail, then make it pass
  ambit close
"#;

/// A part of the front page, and of the reference page.
pub struct Section {
    pub heading: &'static str,
    pub commands: Vec<&'static str>,
}

pub fn command() -> Command {
    let mut command = Command::new("ambit")
        .about("Keeps a coding agent inside its task, and closes the task only on proof")
        .version(env!("CARGO_PKG_VERSION"))
        .subcommand_required(true)
        .arg_required_else_help(true);
    for entry in request::all() {
        if let Some(subcommand) = entry.subcommand {
            command = command.subcommand((subcommand.describe)(Command::new(entry.name)));
        }
    }
    // Help lists options in the order in which they were added, and this one is to come after a command's own.
    let json = Arg::new("json").long("json").action(ArgAction::SetTrue).global(true).help("Print the result as JSON");
    let folder = Arg::new("folder").short('C').value_name("DIR").value_parser(value_parser!(PathBuf));
    let command = Service::augment_subcommands(command).arg(json).arg(folder.help("Run as if in this folder"));
    let page = front_page(&command);
    command.help_template(page)
}

pub fn sections() -> Vec<Section> {
    let mut sections = vec![];
    for topic in request::TOPICS {
        let offered = topic.entries.iter().filter(|entry| entry.subcommand.is_some());
        sections.push(Section { heading: topic.heading, commands: offered.map(|entry| entry.name).collect() });
    }
    sections.push(Section { heading: "For editors, agents and shells", commands: Service::LISTED.to_vec() });
    sections
}

fn front_page(command: &Command) -> String {
    let bold = *command.get_styles().get_header();
    let mut page = "{about}\n\n{usage-heading} {usage}\n".to_owned();
    for (position, section) in sections().iter().enumerate() {
        page += &format!("\n{bold}{}:{bold:#}\n", section.heading);
        for name in &section.commands {
            let about = command.find_subcommand(name).and_then(Command::get_about);
            page += &format!("  {name:12} {}\n", about.expect("each command says what it does"));
        }
        if position == 0 {
            page += EXAMPLE;
        }
    }
    format!("{page}\n{bold}Options:{bold:#}\n{{options}}\n\n`ambit help COMMAND` says more. {EXIT_CODES}\n")
}

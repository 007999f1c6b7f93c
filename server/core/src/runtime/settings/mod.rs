//! What Ambit adds to a runtime's settings, and how that merges with the user's own.
//!
//! An edit takes and gives a file's text with `\n` line ends; whoever saves it puts the file's own back. An empty text
//! stands for a file that is missing, or has nothing left. An error completes "Ambit can't edit this file, because".
//! Whatever the user has written or changed stays as it is.

mod block;
mod json;
mod toml;

pub use json::{HookEntries, Switch};
pub use toml::TomlServer;

pub(super) use json::first_that_is_off;

use block::Marks;

/// The name, the program and the one argument of Ambit's MCP server.
const SERVER_NAME: &str = "ambit";
const SERVER_PROGRAM: &str = "ambit";
const SERVER_ARGUMENT: &str = "mcp";

const MARKDOWN_MARKS: Marks = Marks { start: "<!-- ambit: start -->\n", end: "<!-- ambit: end -->" };
const INSTRUCTIONS: &str = "\
## Ambit

Where the `ambit` program is installed, it holds each piece of work to a task in `.ambit/tasks/`.

- `ambit brief` says what the task in focus needs. With none, see `ambit next`, or draft one with `ambit new`.
- Change only the task's files. For another, run `ambit request PATH --note \"WHY\"`.
- Write the test first, and run `ambit verify` before and after the change.
- The task is done only when `ambit close` accepts it. Only the user may approve, allow or attest.
";

/// One thing that Ambit keeps in a file.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// Entries under `hooks`, in a JSON file.
    Hooks(HookEntries),
    /// Ambit's MCP server, under this key of a JSON file.
    JsonServer { key: &'static str },
    /// Ambit's MCP server, in a TOML file.
    TomlServer(TomlServer),
    /// The section of a Markdown file that tells an agent how to work with Ambit.
    Instructions,
    /// A file that is all Ambit's, with this text.
    WholeFile(&'static str),
}

impl Part {
    pub fn add_to(&self, text: &str) -> Result<String, String> {
        match self {
            Self::Hooks(entries) => entries.add_to(text),
            Self::JsonServer { key } => json::add_server(text, key),
            Self::TomlServer(server) => server.add_to(text),
            Self::Instructions => add_instructions(text),
            Self::WholeFile(content) => {
                require_own_file(text)?;
                Ok(if text.is_empty() { content } else { text }.to_owned())
            }
        }
    }

    pub fn remove_from(&self, text: &str) -> Result<String, String> {
        match self {
            Self::Hooks(entries) => entries.remove_from(text),
            Self::JsonServer { key } => json::remove_server(text, key),
            Self::TomlServer(server) => server.remove_from(text),
            Self::Instructions => remove_instructions(text),
            Self::WholeFile(content) => {
                require_own_file(text)?;
                Ok(if text == *content { "" } else { text }.to_owned())
            }
        }
    }
}

/// Whether some settings run Ambit's hook, in the way that Ambit wrote or in the user's own.
pub(super) fn calls_ambit(settings: &str) -> bool {
    settings.contains("ambit hook")
}

fn require_own_file(text: &str) -> Result<(), String> {
    if text.is_empty() || calls_ambit(text) { Ok(()) } else { Err("it is not Ambit's".into()) }
}

fn add_instructions(text: &str) -> Result<String, String> {
    match MARKDOWN_MARKS.find(text)? {
        Some(_) => Ok(text.to_owned()),
        None => Ok(MARKDOWN_MARKS.append(text, INSTRUCTIONS)),
    }
}

fn remove_instructions(text: &str) -> Result<String, String> {
    let Some(block) = MARKDOWN_MARKS.find(text)? else { return Ok(text.to_owned()) };
    let users_text = block.inside.strip_prefix(INSTRUCTIONS).unwrap_or(block.inside);
    Ok(block.replaced_by(users_text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_user_wrote_around_and_between_the_marks_stays() {
        let added = Part::Instructions.add_to("# Mine\n").unwrap();
        assert_eq!(Part::Instructions.remove_from(&added).unwrap(), "# Mine\n");
        let edited = added.replace("<!-- ambit: end", "Also this.\n<!-- ambit: end") + "And this.\n";
        assert_eq!(Part::Instructions.remove_from(&edited).unwrap(), "# Mine\n\nAlso this.\nAnd this.\n");
    }

    #[test]
    fn a_whole_file_is_removed_only_while_it_is_as_ambit_wrote_it() {
        let part = Part::WholeFile("ambit hook x");
        assert_eq!(part.remove_from("ambit hook x --mine").unwrap(), "ambit hook x --mine");
        assert_eq!(part.add_to("something else").unwrap_err(), "it is not Ambit's");
    }
}

//! The manual's reference pages.

use super::GENERATED;
use crate::cli::grammar::{self, EXIT_CODES};
use ambit_core::authored::config::{feature_schema, schema};
use ambit_core::basics::text::squeeze;
use ambit_core::problem::Code;
use clap::{Arg, Command};
use serde_json::Value;

const ABOUT_COMMANDS: &str =
    "Commands work from any subfolder, and take paths from it. Those that report take [`--json`](tasks.md#json).";

const ABOUT_CONFIG: &str = "\
[Evidence](evidence.md#the-config) and [Features](features.md#settings) have examples.
You can write a plain string in place of a list with one item. You can also write one in place of a whole runner (it is
the `kind`), a gate (its `run`) or an agent (its `preset` or `run`).";

const ABOUT_PROBLEMS: &str = "A problem has the same code on the command line, in JSON and in the editor. Each names its cause, place and next step.";

pub fn commands() -> String {
    let mut ambit = grammar::command();
    ambit.build();
    let mut page = opening("Commands", &format!("{ABOUT_COMMANDS}\n{EXIT_CODES}"));
    for section in grammar::sections() {
        page += &format!("\n## {}\n", section.heading);
        for name in section.commands {
            page += &command_section(ambit.find_subcommand(name).unwrap());
        }
    }
    page
}

pub fn config() -> String {
    let mut page = opening("Config", ABOUT_CONFIG);
    for (file, root) in [(".ambit/config.yml", schema()), (".ambit/features/NAME/config.yml", feature_schema())] {
        page += &format!("\n## `{file}`\n\n| Key | Means | Values |\n|---|---|---|\n");
        page += &key_rows(&root, &root, "");
    }
    page
}

pub fn problems() -> String {
    let mut page = opening("Problems", ABOUT_PROBLEMS);
    page += "\n| Code | Means | Blocks the close |\n|---|---|---|\n";
    for code in Code::ALL {
        let (meaning, blocks) = code.description();
        page += &format!("| `{}` | {meaning} | {blocks} |\n", code.name());
    }
    page
}

fn opening(title: &str, lead: &str) -> String {
    format!("<!-- {GENERATED} -->\n# {title}\n\n{lead}\n")
}

/// A command that has subcommands is described by theirs.
fn command_section(command: &Command) -> String {
    if command.has_subcommands() {
        return command.get_subcommands().filter(|inner| inner.get_name() != "help").map(command_section).collect();
    }
    let mut section = format!("\n### `{}`\n\n{}.\n", command.get_bin_name().unwrap(), command.get_about().unwrap());
    let rows: String = command.get_arguments().filter(|argument| is_listed(argument)).map(argument_row).collect();
    if !rows.is_empty() {
        section += &format!("\n| Argument | Means |\n|---|---|\n{rows}");
    }
    section
}

fn is_listed(argument: &Arg) -> bool {
    !argument.is_hide_set() && !["help", "json"].contains(&argument.get_id().as_str())
}

fn argument_row(argument: &Arg) -> String {
    let mut meaning = argument.get_help().unwrap_or_else(|| panic!("{argument} has no help")).to_string();
    let choices = argument.get_possible_values();
    if !choices.is_empty() {
        meaning += &format!(" ({})", quoted(choices.iter().map(|choice| choice.get_name())));
    }
    format!("| `{argument}` | {meaning} |\n")
}

/// A row for each key of `object` that has a description, each followed by the rows of the keys inside it.
fn key_rows(root: &Value, object: &Value, prefix: &str) -> String {
    let mut rows = String::new();
    for (key, property) in object["properties"].as_object().into_iter().flatten() {
        let Some(description) = property["description"].as_str() else { continue };
        let target = resolved(root, property);
        let mut values = quoted(target["enum"].as_array().into_iter().flatten().map(|word| word.as_str().unwrap()));
        if let Some(default) = property["default"].as_str()
            && !default.is_empty()
        {
            values += &format!("; by default `{default}`");
        }
        rows += &format!("| `{prefix}{key}` | {} | {values} |\n", squeeze(description));
        rows += &key_rows(root, target, &format!("{prefix}{key}{}", step_into(property)));
    }
    rows
}

/// What stands between a key and the keys inside it.
fn step_into(property: &Value) -> &'static str {
    if property["items"].is_object() {
        "[]."
    } else if property["additionalProperties"].is_object() {
        ".NAME."
    } else {
        "."
    }
}

/// The object or the list of words that a part of a schema leads to.
fn resolved<'a>(root: &'a Value, part: &'a Value) -> &'a Value {
    if let Some(named) = part["$ref"].as_str().and_then(|name| root.pointer(&name[1..])) {
        return resolved(root, named);
    }
    for inner in [&part["anyOf"][0], &part["allOf"][0], &part["items"], &part["additionalProperties"]] {
        if inner.is_object() {
            return resolved(root, inner);
        }
    }
    part
}

fn quoted<'a>(words: impl Iterator<Item = &'a str>) -> String {
    words.map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", ")
}

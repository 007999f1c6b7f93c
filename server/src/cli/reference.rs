//! Keeps the manual's reference pages and the editors' schemas in step with the code. With `AMBIT_UPDATE` set, it writes them.

use super::help::{self, EXIT_CODES, TOPICS};
use ambit_core::authored::config::feature_schema;
use ambit_core::authored::config::schema;
use ambit_core::basics::text::squeeze;
use ambit_core::problem::Code;
use serde_json::Value;
use std::path::Path;

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

fn page(title: &str, lead: &str, body: String) -> String {
    format!("<!-- Generated from the code by `AMBIT_UPDATE=1 cargo test reference`. -->\n# {title}\n\n{lead}\n{body}")
}

fn command(it: &clap::Command) -> String {
    let subcommands: String = it.get_subcommands().filter(|it| it.get_name() != "help").map(command).collect();
    if !subcommands.is_empty() {
        return subcommands;
    }
    let row = |arg: &clap::Arg| {
        let choices: Vec<String> = arg.get_possible_values().iter().map(|it| format!("`{}`", it.get_name())).collect();
        let choices = if choices.is_empty() { String::new() } else { format!(" ({})", choices.join(", ")) };
        format!("| `{arg}` | {}{choices} |\n", arg.get_help().unwrap_or_else(|| panic!("{arg} has no help")))
    };
    let rows: String = it
        .get_arguments()
        .filter(|arg| !arg.is_hide_set() && !["help", "json"].contains(&arg.get_id().as_str()))
        .map(row)
        .collect();
    let table = if rows.is_empty() { rows } else { format!("\n| Argument | Means |\n|---|---|\n{rows}") };
    format!("\n### `{}`\n\n{}.\n{table}", it.get_bin_name().unwrap(), it.get_about().unwrap())
}

fn commands() -> String {
    let mut all = help::command();
    all.build();
    let topic = |(topic, names): &(&str, &[&str])| {
        format!(
            "\n## {topic}\n{}",
            names.iter().map(|name| command(all.find_subcommand(name).unwrap())).collect::<String>()
        )
    };
    let lead = format!(
        "Commands work from any subfolder, and take paths from it. Those that report take [`--json`](tasks.md#json).\n{EXIT_CODES}"
    );
    page("Commands", &lead, TOPICS.iter().map(topic).collect())
}

/// The object or the list of words that a part of a schema leads to.
fn resolved<'a>(root: &'a Value, part: &'a Value) -> &'a Value {
    let named = part["$ref"].as_str().and_then(|name| root.pointer(&name[1..]));
    let inner = [&part["anyOf"][0], &part["allOf"][0], &part["items"], &part["additionalProperties"]]
        .into_iter()
        .find(|it| it.is_object());
    named.or(inner).map_or(part, |next| resolved(root, next))
}

fn keys(root: &Value, object: &Value, prefix: &str) -> String {
    let row = |(key, part): (&String, &Value)| {
        let (target, about) = (resolved(root, part), part["description"].as_str()?);
        let words: Vec<String> =
            target["enum"].as_array().into_iter().flatten().map(|it| format!("`{}`", it.as_str().unwrap())).collect();
        let default = part["default"]
            .as_str()
            .filter(|it| !it.is_empty())
            .map(|it| format!("; by default `{it}`"))
            .unwrap_or_default();
        let step = if part["items"].is_object() {
            "[]."
        } else if part["additionalProperties"].is_object() {
            ".NAME."
        } else {
            "."
        };
        let inner = keys(root, target, &format!("{prefix}{key}{step}"));
        Some(format!("| `{prefix}{key}` | {} | {}{default} |\n{inner}", squeeze(about), words.join(", ")))
    };
    object["properties"].as_object().into_iter().flatten().filter_map(row).collect()
}

fn config() -> String {
    let table = |file: &str, root: Value| {
        format!("\n## `{file}`\n\n| Key | Means | Values |\n|---|---|---|\n{}", keys(&root, &root, ""))
    };
    let lead = "[Evidence](evidence.md#the-config) and [Features](features.md#settings) have examples.\nYou can write a plain string in place of a list with one item. You can also write one in place of a whole runner (it is\nthe `kind`), a gate (its `run`) or an agent (its `preset` or `run`).";
    page(
        "Config",
        lead,
        table(".ambit/config.yml", schema()) + &table(".ambit/features/NAME/config.yml", feature_schema()),
    )
}

fn problems() -> String {
    let row = |code: &Code| format!("| `{}` | {} | {} |\n", code.name(), code.description().0, code.description().1);
    let lead = "A problem has the same code on the command line, in JSON and in the editor. Each names its cause, place and next step.";
    page(
        "Problems",
        lead,
        format!(
            "\n| Code | Means | Blocks the close |\n|---|---|---|\n{}",
            Code::ALL.iter().map(row).collect::<String>()
        ),
    )
}

#[test]
fn the_generated_files_are_current() {
    for (file, text) in [
        ("docs/commands.md", commands()),
        ("docs/config.md", config()),
        ("docs/problems.md", problems()),
        ("editors/vscode/config.schema.json", format!("{:#}\n", schema())),
        ("editors/vscode/feature.schema.json", format!("{:#}\n", feature_schema())),
    ] {
        let path = Path::new(PROJECT).join(file);
        if std::env::var_os("AMBIT_UPDATE").is_some() {
            std::fs::write(&path, &text).unwrap();
        }
        assert!(
            std::fs::read_to_string(path).unwrap() == text,
            "{file} is out of date: run `AMBIT_UPDATE=1 cargo test reference`"
        );
    }
}

#[test]
fn each_command_has_a_topic() {
    let all = help::command();
    let is_listed = |name: &str| TOPICS.iter().any(|(_, names)| names.contains(&name));
    assert_eq!(
        all.get_subcommands().find(|it| !it.is_hide_set() && !is_listed(it.get_name())).map(clap::Command::get_name),
        None
    );
}

/// The manual's blocks are run by `tests/e2e/manual.rs`. This is for the commands that its sentences name.
#[test]
fn the_manual_names_no_command_or_flag_that_does_not_exist() {
    let pages = std::fs::read_dir(Path::new(PROJECT).join("docs")).unwrap().map(|it| it.unwrap().path());
    for page in pages.filter(|it| it.is_file()).chain([Path::new(PROJECT).join("README.md")]) {
        let text = std::fs::read_to_string(&page).unwrap();
        for quoted in text.split('`').filter_map(|it| it.strip_prefix("ambit ")) {
            let all = help::command();
            let mut words = quoted.split_whitespace().peekable();
            let mut own = all.find_subcommand(words.next().unwrap()).unwrap_or_else(|| panic!("{page:?}: {quoted}"));
            own = words.peek().and_then(|word| own.find_subcommand(word)).unwrap_or(own);
            for flag in
                words.filter_map(|word| word.trim_matches(['[', ']']).strip_prefix("--")).filter(|it| *it != "json")
            {
                assert!(own.get_arguments().any(|arg| arg.get_long() == Some(flag)), "{page:?}: {quoted}");
            }
        }
    }
}

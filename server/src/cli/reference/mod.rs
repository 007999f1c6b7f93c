//! Keeps the manual's reference pages, and the editors' tables and schemas, in step with the code. With `AMBIT_UPDATE`
//! set, it writes them.

mod editors;
mod manual;

use super::grammar;
use ambit_core::authored::config::{feature_schema, schema};
use std::fs;
use std::path::{Path, PathBuf};

const GENERATED: &str = "Generated from the code by `AMBIT_UPDATE=1 cargo test reference`.";

#[test]
fn the_generated_files_are_current() {
    let manifest = fs::read_to_string(in_project("editors/vscode/package.json")).unwrap();
    let emacs_package = fs::read_to_string(in_project("editors/emacs/ambit-eglot.el")).unwrap();
    for (file, text) in [
        ("docs/commands.md", manual::commands()),
        ("docs/config.md", manual::config()),
        ("docs/problems.md", manual::problems()),
        ("editors/emacs/ambit-eglot.el", editors::with_current_emacs_commands(&emacs_package)),
        ("editors/neovim/lua/ambit/menus.lua", editors::neovim_menus()),
        ("editors/vscode/src/menus.ts", editors::vscode_menus()),
        ("editors/vscode/package.json", editors::with_current_commands(&manifest)),
        ("editors/vscode/config.schema.json", format!("{:#}\n", schema())),
        ("editors/vscode/feature.schema.json", format!("{:#}\n", feature_schema())),
    ] {
        let path = in_project(file);
        if std::env::var_os("AMBIT_UPDATE").is_some() {
            fs::write(&path, &text).unwrap();
        }
        let is_current = fs::read_to_string(path).unwrap() == text;
        assert!(is_current, "{file} is out of date: run `AMBIT_UPDATE=1 cargo test reference`");
    }
}

#[test]
fn each_command_has_a_topic() {
    let listed: Vec<&str> = grammar::sections().into_iter().flat_map(|section| section.commands).collect();
    for command in grammar::command().get_subcommands() {
        assert!(command.is_hide_set() || listed.contains(&command.get_name()), "{command} has no topic");
    }
}

/// The manual's blocks are run by `tests/e2e/manual.rs`. This is for the commands that its sentences name.
#[test]
fn the_manual_names_no_command_or_flag_that_does_not_exist() {
    let ambit = grammar::command();
    let mut pages = vec![in_project("README.md")];
    pages.extend(fs::read_dir(in_project("docs")).unwrap().map(|entry| entry.unwrap().path()));
    for page in pages.iter().filter(|page| page.is_file()) {
        let text = fs::read_to_string(page).unwrap();
        for quoted in text.split('`').filter_map(|span| span.strip_prefix("ambit ")) {
            assert!(has_command_and_flags(&ambit, quoted), "{page:?}: {quoted}");
        }
    }
}

fn has_command_and_flags(ambit: &clap::Command, line: &str) -> bool {
    let words: Vec<&str> = line.split_whitespace().collect();
    if let ["-C", _folder, rest @ ..] = &words[..] {
        return rest.is_empty() || has_command_and_flags(ambit, &rest.join(" "));
    }
    let Some(command) = ambit.find_subcommand(words[0]) else { return false };
    let command = words.get(1).and_then(|word| command.find_subcommand(word)).unwrap_or(command);
    let mut flags = words.iter().filter_map(|word| word.trim_matches(['[', ']']).strip_prefix("--"));
    flags.all(|flag| flag == "json" || command.get_arguments().any(|argument| argument.get_long() == Some(flag)))
}

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

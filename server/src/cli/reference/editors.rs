//! The editors' tables of commands, written from each request's menu.

use super::GENERATED;
use crate::adapter::menu::Menu;
use crate::request::{self, Entry};
use serde_json::{Value, json};

/// The commands that the VS Code extension carries out itself, by their ids.
const VSCODE_COMMANDS: &[(&str, Menu)] = &[
    ("ambit.undoRevert", Menu::titled("Undo the Last Revert")),
    ("ambit.closePhase", Menu::titled("Close a Feature's Phase").icon("verified")),
    ("ambit.board", Menu::titled("Show Board").icon("type-hierarchy")),
    ("ambit.output", Menu::titled("Show Output of Runs")),
    ("ambit.verifyAll", Menu::titled("Verify All Criteria").icon("run-all")),
    ("ambit.pauseShown", Menu::titled("Pause Task").icon("debug-pause")),
    ("ambit.closeShown", Menu::titled("Close Task").icon("verified")),
    ("ambit.decide", Menu::titled("Decide").icon("law")),
    ("ambit.showDiff", Menu::titled("Show Diff").icon("diff")),
    ("ambit.newShown", Menu::titled("New Task").icon("add")),
];

pub fn neovim_menus() -> String {
    let mut text = format!("-- {GENERATED}\n-- luacheck: no max line length\n\n");
    text += "---@type table<string, ambit.Menu>\nreturn {\n";
    for (entry, menu) in menus() {
        text += &format!("  {} = {{\n", entry.name);
        for field in menu.fields {
            text += &format!("    {},\n", LUA.write(&json!(field)));
        }
        if let Some(flag) = menu.flag {
            text += &format!("    flag = \"{flag}\",\n");
        }
        text += "  },\n";
    }
    text + "}\n"
}

pub fn vscode_menus() -> String {
    let mut text = format!("// {GENERATED}\n\nimport type {{ Field }} from \"./protocol\";\n\n");
    text += "export const FIELDS: Record<string, Field[]> = {\n";
    for (entry, menu) in menus() {
        if menu.fields.is_empty() {
            continue;
        }
        text += &format!("  \"{}\": [\n", entry.editor_name());
        for field in menu.fields {
            text += &format!("    {},\n", TYPESCRIPT.write(&json!(field)));
        }
        text += "  ],\n";
    }
    text + "};\n"
}

/// The extension's manifest with `contributes.commands` written afresh, and all else as it is.
pub fn with_current_commands(manifest: &str) -> String {
    let (before, rest) = manifest.split_once("\n    \"commands\": [\n").unwrap();
    let (_, after) = rest.split_once("\n    ],\n").unwrap();
    let mut rows: Vec<String> = menus().map(|(entry, menu)| contribution(&entry.editor_name(), &menu)).collect();
    rows.extend(VSCODE_COMMANDS.iter().map(|(id, menu)| contribution(id, menu)));
    format!("{before}\n    \"commands\": [\n{}\n    ],\n{after}", rows.join(",\n"))
}

/// The Emacs package with its table of commands written afresh, and all else as it is.
pub fn with_current_emacs_commands(package: &str) -> String {
    const START: &str = "(defconst ambit-eglot--commands\n";
    let (before, rest) = package.split_once(START).unwrap();
    let (_, after) = rest.split_once("\n  \"").unwrap();
    let rows: Vec<String> = menus().map(|(entry, menu)| emacs_row(entry.name, &menu)).collect();
    format!("{before}{START}  ;; {GENERATED}\n  '({})\n  \"{after}", rows.join("\n    "))
}

fn menus() -> impl Iterator<Item = (&'static Entry, Menu)> {
    request::all().filter_map(|entry| Some((entry, entry.editor_command?.menu?)))
}

fn contribution(id: &str, menu: &Menu) -> String {
    let icon = menu.icon.map(|icon| format!(r#", "icon": "$({icon})""#)).unwrap_or_default();
    format!(r#"      {{ "command": "{id}", "category": "Ambit", "title": {}{icon} }}"#, json!(menu.title))
}

/// Emacs has no pickers, so it gets only the fields that are needed and that can be typed.
fn emacs_row(name: &str, menu: &Menu) -> String {
    let mut row = format!("(\"{name}\"");
    for field in menu.fields {
        let field = json!(field);
        let needs_picker = field["input"] == "files" || field["input"] == "choice";
        let is_needed = field["need"] == "required" || field["need"] == "deferred";
        if !is_needed || needs_picker {
            continue;
        }
        let source = if field["input"] == "file" { "current-file".to_owned() } else { field["question"].to_string() };
        row += &format!(" (:{} . {source})", field["name"].as_str().unwrap());
    }
    row + ")"
}

/// How a language writes literal values.
struct Syntax {
    after_key: &'static str,
    list_start: &'static str,
    list_end: &'static str,
}

const LUA: Syntax = Syntax { after_key: " = ", list_start: "{ ", list_end: " }" };
const TYPESCRIPT: Syntax = Syntax { after_key: ": ", list_start: "[", list_end: "]" };

impl Syntax {
    /// Writes the value on one line, without its null fields.
    fn write(&self, value: &Value) -> String {
        match value {
            Value::Object(fields) => {
                let given = fields.iter().filter(|(_, value)| !value.is_null());
                let pairs: Vec<String> =
                    given.map(|(key, value)| format!("{key}{}{}", self.after_key, self.write(value))).collect();
                format!("{{ {} }}", pairs.join(", "))
            }
            Value::Array(items) => {
                let items: Vec<String> = items.iter().map(|item| self.write(item)).collect();
                format!("{}{}{}", self.list_start, items.join(", "), self.list_end)
            }
            plain => plain.to_string(),
        }
    }
}

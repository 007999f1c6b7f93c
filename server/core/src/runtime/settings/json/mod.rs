//! Edits settings that are written in JSON, and keeps their comments, order and layout.

use super::{SERVER_ARGUMENT, SERVER_NAME, SERVER_PROGRAM, calls_ambit};
use crate::runtime::{Runtime, hook};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Value, json};

/// The keys under which a hook may have its command.
const COMMAND_KEYS: [&str; 2] = ["command", "bash"];

/// For each event, the entry that Ambit adds to that event's list of hooks.
#[derive(Clone, Debug, PartialEq)]
pub struct HookEntries {
    entries: Vec<(&'static str, Value)>,
    needs_version: bool,
}

/// A setting that turns all of a runtime's hooks off.
#[derive(Debug)]
pub struct Switch {
    /// A dot in it steps into an object.
    pub key: &'static str,
    pub is_off_at: bool,
}

impl HookEntries {
    /// Entries that each hold a list of hooks. An event may have a pattern for the tools that it is to fire for.
    pub fn nested(events: &[(&'static str, Option<&str>)], command: &str) -> Self {
        let mut entries = vec![];
        for (event, matcher) in events {
            let mut entry = json!({ "hooks": [{ "type": "command", "command": command }] });
            if let Some(matcher) = matcher {
                entry["matcher"] = json!(matcher);
            }
            entries.push((*event, entry));
        }
        Self { entries, needs_version: false }
    }

    /// Entries that each are this one hook.
    pub fn flat(events: &[&'static str], hook: &Value) -> Self {
        Self { entries: events.iter().map(|event| (*event, hook.clone())).collect(), needs_version: false }
    }

    /// Has `"version": 1` added to a file that names no version.
    pub fn with_version(self) -> Self {
        Self { needs_version: true, ..self }
    }

    pub(super) fn add_to(&self, text: &str) -> Result<String, String> {
        let file = SettingsFile::open(text, "hooks")?;
        if self.needs_version && file.root.get("version").is_none() {
            file.root.append("version", 1.into());
        }
        for (event, entry) in &self.entries {
            let list = file.list(event)?;
            if entries_that_call_ambit(&list).is_empty() {
                list.append(to_input(entry));
            }
        }
        Ok(file.finish())
    }

    pub(super) fn remove_from(&self, text: &str) -> Result<String, String> {
        if text.trim().is_empty() {
            return Ok(text.to_owned());
        }
        let file = SettingsFile::open(text, "hooks")?;
        for (event, _) in &self.entries {
            let list = file.list(event)?;
            for entry in entries_that_call_ambit(&list) {
                remove_own_hooks(entry);
            }
            if list.elements().is_empty() {
                remove_key(&file.section, event);
            }
        }
        Ok(file.finish())
    }
}

pub fn first_that_is_off<'a>(mut switches: impl Iterator<Item = &'a Switch>, text: &str) -> Option<&'a Switch> {
    let settings = CstRootNode::parse(text, &ParseOptions::default()).ok()?.to_serde_value()?;
    switches.find(|switch| *hook::field(&settings, switch.key) == switch.is_off_at)
}

pub(super) fn add_server(text: &str, key: &str) -> Result<String, String> {
    let file = SettingsFile::open(text, key)?;
    if file.section.get(SERVER_NAME).is_none() {
        file.section.append(SERVER_NAME, to_input(&server()));
    }
    Ok(file.finish())
}

pub(super) fn remove_server(text: &str, key: &str) -> Result<String, String> {
    if text.trim().is_empty() {
        return Ok(text.to_owned());
    }
    let file = SettingsFile::open(text, key)?;
    let present = file.section.get(SERVER_NAME).and_then(|property| property.value()?.to_serde_value());
    if present == Some(server()) {
        remove_key(&file.section, SERVER_NAME);
    }
    Ok(file.finish())
}

/// A file in which the object under one key is being edited.
struct SettingsFile<'a> {
    text: &'a str,
    value_before: Option<Value>,
    document: CstRootNode,
    root: CstObject,
    key: &'a str,
    section: CstObject,
}

impl<'a> SettingsFile<'a> {
    fn open(text: &'a str, key: &'a str) -> Result<Self, String> {
        let document = CstRootNode::parse(text, &ParseOptions::default())
            .map_err(|error| format!("it is not valid JSON: {error}"))?;
        let root = document.object_value_or_create().ok_or("it does not hold an object")?;
        let value_before = document.to_serde_value();
        let section = root.object_value_or_create(key).ok_or_else(|| format!("its `{key}` is not an object"))?;
        Ok(Self { text, value_before, document, root, key, section })
    }

    fn list(&self, event: &str) -> Result<CstArray, String> {
        self.section.array_value_or_create(event).ok_or_else(|| format!("its `{event}` is not a list"))
    }

    /// The file's new text. It is empty when neither a setting nor a comment is left.
    fn finish(self) -> String {
        if self.section.properties().is_empty() {
            remove_key(&self.root, self.key);
        }
        let value = self.document.to_serde_value();
        if value == self.value_before {
            return self.text.to_owned();
        }
        let edited = self.document.to_string();
        let has_settings = value != Some(json!({})) && value != Some(json!({ "version": 1 }));
        let has_comments = edited.contains('/');
        if has_settings || has_comments { edited } else { String::new() }
    }
}

fn server() -> Value {
    json!({ "command": SERVER_PROGRAM, "args": [SERVER_ARGUMENT] })
}

fn entries_that_call_ambit(list: &CstArray) -> Vec<CstNode> {
    list.elements().into_iter().filter(|entry| calls_ambit(&entry.to_string())).collect()
}

/// Removes the hooks of an entry whose command is as Ambit wrote it, and the entry itself if it has no others.
fn remove_own_hooks(entry: CstNode) {
    let Some(list) = entry.as_object().and_then(|entry| entry.array_value("hooks")) else {
        if has_own_command(&entry) {
            entry.remove();
        }
        return;
    };
    let hooks = list.elements();
    if hooks.iter().all(has_own_command) {
        entry.remove();
        return;
    }
    for hook in hooks {
        if has_own_command(&hook) {
            hook.remove();
        }
    }
}

fn has_own_command(hook: &CstNode) -> bool {
    let hook = hook.to_serde_value().unwrap_or_default();
    let mut own_commands = Runtime::ALL.into_iter().map(Runtime::hook_command);
    own_commands.any(|command| COMMAND_KEYS.iter().any(|key| hook[key] == command))
}

fn remove_key(object: &CstObject, key: &str) {
    if let Some(property) = object.get(key) {
        property.remove();
    }
}

fn to_input(value: &Value) -> CstInputValue {
    match value {
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), to_input(value))).collect())
        }
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_input).collect()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Null => CstInputValue::Null,
    }
}

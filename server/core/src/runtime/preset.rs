//! The runtimes that Ambit can start by itself, to play a role.

use super::{RUNTIMES, Runtime};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;
use std::borrow::Cow;

/// A runtime that has [`Commands`]. It is stored as its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preset(Runtime);

/// The shell commands that start a runtime. The config's `args` are added to each.
pub struct Commands {
    /// Starts a conversation in the terminal. The prompt follows it as an argument.
    pub interviewer: &'static str,
    /// Reads the prompt on standard input, and may write files.
    pub worker: &'static str,
    /// Reads the prompt on standard input, writes nothing, and prints its answer.
    pub reviewer: &'static str,
    /// Whether the reviewer has the system keep all files read-only.
    pub has_own_sandbox: bool,
    /// Gives the words to show, if there are any, for an event that the worker prints as JSON.
    pub narrate: fn(event: &Value) -> Option<String>,
}

impl Preset {
    pub const CHOICES: &[(&str, Self)] = &presets();

    pub fn name(self) -> &'static str {
        self.0.name()
    }

    pub fn commands(self) -> &'static Commands {
        let Self(Runtime(definition)) = self;
        definition.preset.as_ref().expect("only a runtime with commands is a preset")
    }

    fn names() -> impl Iterator<Item = &'static str> {
        Self::CHOICES.iter().map(|(name, _)| *name)
    }
}

/// A line for each text and each tool call in a message, if the model wrote that message. A call has its arguments
/// under `arguments_key`.
pub(super) fn narrate_message(message: &Value, arguments_key: &str) -> Option<Vec<String>> {
    if message["role"] != "assistant" {
        return None;
    }
    let mut lines = vec![];
    for part in message["content"].as_array()? {
        if let Some(text) = part["text"].as_str() {
            lines.push(text.to_owned());
        } else if let Some(tool) = part["name"].as_str() {
            let subject = ["command", "file_path", "path"].iter().find_map(|key| part[arguments_key][key].as_str());
            lines.push(format!("→ {tool} {}", subject.unwrap_or_default()));
        }
    }
    Some(lines)
}

// These two loop by hand, because iterators can't be used in a constant.
const fn count_presets() -> usize {
    let mut count = 0;
    let mut rest = RUNTIMES;
    while let [runtime, others @ ..] = rest {
        if runtime.0.preset.is_some() {
            count += 1;
        }
        rest = others;
    }
    count
}

const fn presets() -> [(&'static str, Preset); count_presets()] {
    let mut presets = [("", Preset(RUNTIMES[0])); count_presets()];
    let mut filled = 0;
    let mut rest = RUNTIMES;
    while let [runtime, others @ ..] = rest {
        if runtime.0.preset.is_some() {
            presets[filled] = (runtime.0.name, Preset(*runtime));
            filled += 1;
        }
        rest = others;
    }
    presets
}

impl Serialize for Preset {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Preset {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = String::deserialize(deserializer)?;
        if let Some((_, preset)) = Self::CHOICES.iter().find(|(name, _)| *name == stored) {
            return Ok(*preset);
        }
        let known: Vec<String> = Self::names().map(|name| format!("`{name}`")).collect();
        Err(de::Error::custom(format!("unknown variant `{stored}`, expected one of {}", known.join(", "))))
    }
}

impl JsonSchema for Preset {
    fn schema_name() -> Cow<'static, str> {
        "Preset".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let names: Vec<&str> = Self::names().collect();
        json_schema!({ "type": "string", "enum": names })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn preset(name: &str) -> Preset {
        serde_json::from_value(json!(name)).unwrap()
    }

    #[test]
    fn a_preset_is_stored_as_its_name() {
        for name in ["claude", "codex", "pi"] {
            assert_eq!(json!(preset(name)), name);
        }
        assert!(serde_json::from_value::<Preset>(json!("cursor")).is_err());
    }

    #[test]
    fn only_what_the_model_says_and_does_is_narrated() {
        let narrate = |name, event: Value| (preset(name).commands().narrate)(&event);
        let content = json!([{ "text": "So." }, { "name": "Bash", "input": { "command": "ls" } }]);
        let said = json!({ "type": "assistant", "message": { "role": "assistant", "content": content } });
        assert_eq!(narrate("claude", said).unwrap(), "So.\n→ Bash ls");

        let content = json!([{ "name": "write", "arguments": { "path": "a.py" } }]);
        let message = json!({ "role": "assistant", "content": content, "errorMessage": "No credit" });
        assert_eq!(
            narrate("pi", json!({ "type": "message_end", "message": message })).unwrap(),
            "→ write a.py\nNo credit"
        );
        assert_eq!(narrate("pi", json!({ "type": "message_end", "message": { "role": "user", "content": [] } })), None);
    }
}

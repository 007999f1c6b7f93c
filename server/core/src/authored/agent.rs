//! An agent of the config: a role, bound to a command.

use super::feature_config::Phase;
use crate::basics::path::PROMPTS_DIR;
use crate::basics::path::RepoPath;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// The prompt, as the first message of a conversation.
const OPENING: &str = "\"$(cat \"$AMBIT_PROMPT\")\"";

macro_rules! roles {
    ($($variant:ident $name:literal $phase:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "kebab-case")]
        pub enum AgentRole { $($variant,)* }

        impl AgentRole {
            pub const CHOICES: &[(&str, Self)] = &[$(($name, Self::$variant),)*];

            pub fn phase(self) -> Phase {
                match self { $(Self::$variant => Phase::$phase,)* }
            }

            /// The prompt in `prompts/`, which a file in `.ambit/prompts/` replaces.
            pub fn prompt(self) -> &'static str {
                match self { $(Self::$variant => include_str!(concat!("../../prompts/", $name, ".md")),)* }
            }
        }
    };
}

// The workers come first, in the order of their work.
roles! {
    Interviewer "interviewer" Explore,
    ThreatModeller "threat-modeller" Propose,
    Analyst "analyst" Propose,
    Architect "architect" Propose,
    TestStrategist "test-strategist" Propose,
    Planner "planner" Propose,
    Implementer "implementer" Implement,
    Explorer "explorer" Propose,
    Security "security" Implement,
    Quality "quality" Implement,
    Architecture "architecture" Implement,
    Criteria "criteria" Implement,
    Adversary "adversary" Propose,
    Auditor "auditor" Audit,
    Judge "judge" Implement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    Claude,
    Codex,
    Pi,
}

/// It has one role, so it never reviews what it wrote.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Agent {
    /// By default, the agent's name.
    #[schemars(with = "Option<AgentRole>")]
    pub role: AgentRole,
    /// The program, with the flags that its role needs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preset: Option<Preset>,
    /// More arguments for the preset, such as a model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub args: Option<String>,
    /// In place of a preset, a shell command that reads the prompt and prints the answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    /// Seconds, for a role that only reads and answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<u64>,
    /// For a judge: the paths that it may allow.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub within: BTreeSet<String>,
    /// For a judge: how many files it may allow in one task. By default, 3.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub most_files: Option<usize>,
}

impl Preset {
    pub const CHOICES: &[(&str, Self)] = &[("claude", Self::Claude), ("codex", Self::Codex), ("pi", Self::Pi)];
}

impl AgentRole {
    /// Those that review a task's change, each through one lens.
    pub const REVIEWERS: [Self; 4] = [Self::Security, Self::Quality, Self::Architecture, Self::Criteria];

    pub fn name(self) -> &'static str {
        Self::CHOICES[self as usize].0
    }

    /// A worker writes files. Any other reads a copy, and answers.
    pub fn is_worker(self) -> bool {
        self <= Self::Implementer
    }

    pub fn prompt_file(self) -> RepoPath {
        RepoPath::known(PROMPTS_DIR).join(&format!("{}.md", self.name()))
    }
}

impl Agent {
    /// A shell command. The prompt is in the file `$AMBIT_PROMPT`, and but for an interviewer, which
    /// needs the terminal, on standard input.
    pub fn command(&self) -> String {
        let args = self.args.as_deref().unwrap_or_default();
        let Some(preset) = self.preset.filter(|_| self.run.is_none()) else {
            return self.run.clone().unwrap_or_default();
        };
        let words = match (preset, self.role.is_worker()) {
            // Codex's shared server would outlive the interview, with its environment.
            (Preset::Codex, _) if self.role == AgentRole::Interviewer => {
                return format!("codex --no-daemon {OPENING} {args}");
            }
            _ if self.role == AgentRole::Interviewer => {
                return format!("{} {OPENING} {args}", Preset::CHOICES[preset as usize].0);
            }
            (Preset::Claude, true) => {
                "claude -p --permission-mode acceptEdits --allowedTools 'Bash(ambit:*)' --verbose --output-format stream-json"
            }
            (Preset::Claude, false) => {
                "claude -p --tools Read,Grep,Glob --strict-mcp-config --setting-sources user --no-session-persistence"
            }
            (Preset::Codex, true) => "codex exec - --sandbox workspace-write --add-dir \"$AMBIT_STATE\"",
            (Preset::Codex, false) => "codex exec - --sandbox read-only --skip-git-repo-check --ephemeral",
            (Preset::Pi, true) => "pi -p --no-session --mode json",
            (Preset::Pi, false) => "pi -p --no-session --tools read,grep,find,ls",
        };
        format!("{words} {args}")
    }

    /// Whether its program, as a reviewer, has the system keep all files read-only.
    pub fn has_own_sandbox(&self) -> bool {
        self.preset == Some(Preset::Codex)
    }

    /// What to show of a line of a worker's output. Two presets print events as JSON.
    pub fn narrate(&self, line: &str) -> Option<String> {
        let event =
            serde_json::from_str::<serde_json::Value>(line).ok().filter(|it| self.run.is_none() && it.is_object());
        let Some(event) = event else { return Some(line.to_owned()) };
        let is_said = ["assistant", "message_end"].iter().any(|kind| event["type"] == *kind)
            && event["message"]["role"] == "assistant";
        let part = |it: &serde_json::Value| match (it["text"].as_str(), it["name"].as_str()) {
            (None, Some(tool)) => {
                let given = [&it["input"], &it["arguments"]]
                    .into_iter()
                    .flat_map(|given| ["command", "file_path", "path"].map(|key| given[key].as_str()));
                Some(format!("→ {tool} {}", given.flatten().next().unwrap_or_default()))
            }
            (text, _) => text.map(str::to_owned),
        };
        let parts: Vec<String> =
            event["message"]["content"].as_array().filter(|_| is_said)?.iter().filter_map(part).collect();
        Some(
            parts
                .into_iter()
                .chain(event["message"]["errorMessage"].as_str().map(str::to_owned))
                .collect::<Vec<_>>()
                .join("\n"),
        )
    }
}

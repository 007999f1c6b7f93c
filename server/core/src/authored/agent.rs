//! An agent of the config: a role, bound to a command.

use super::feature_config::Phase;
use crate::basics::path::{PROMPTS_DIR, RepoPath};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeSet;

use crate::runtime::preset::Preset;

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

impl AgentRole {
    /// The roles that review a task's change, each for one kind of fault.
    pub const REVIEWERS: [Self; 4] = [Self::Security, Self::Quality, Self::Architecture, Self::Criteria];

    pub fn name(self) -> &'static str {
        Self::CHOICES[self as usize].0
    }

    /// A worker writes files. Any other role reads a copy of the work tree, and answers.
    pub fn is_worker(self) -> bool {
        self <= Self::Implementer
    }

    pub fn prompt_file(self) -> RepoPath {
        RepoPath::known(PROMPTS_DIR).join(&format!("{}.md", self.name()))
    }
}

impl Agent {
    /// The shell command that starts the agent. The prompt is in the file `$AMBIT_PROMPT`. It is on standard input
    /// too, except for an interviewer, which needs the terminal.
    pub fn command(&self) -> String {
        if let Some(run) = &self.run {
            return run.clone();
        }
        let Some(preset) = self.preset else { return String::new() };
        let commands = preset.commands();
        let args = self.args.as_deref().unwrap_or_default();
        if self.role == AgentRole::Interviewer {
            format!("{} {OPENING} {args}", commands.interviewer)
        } else if self.role.is_worker() {
            format!("{} {args}", commands.worker)
        } else {
            format!("{} {args}", commands.reviewer)
        }
    }

    /// Whether its program, as a reviewer, has the system keep all files read-only.
    pub fn has_own_sandbox(&self) -> bool {
        self.preset.is_some_and(|preset| preset.commands().has_own_sandbox)
    }

    /// What to show of a line of a worker's output. A preset's line may be an event in JSON, which is put into words.
    pub fn narrate(&self, line: &str) -> Option<String> {
        if self.run.is_none()
            && let Some(preset) = self.preset
            && let Ok(event @ Value::Object(_)) = serde_json::from_str(line)
        {
            return (preset.commands().narrate)(&event);
        }
        Some(line.to_owned())
    }
}

//! A model's answer is a proposal. It counts only if it fits its schema, and names what is really there.

use crate::authored::agent::AgentRole;
use crate::authored::yaml::quote;
use crate::basics::files::Files;
use crate::basics::path::RepoPath;
use crate::basics::text::squeeze;
use crate::problem::Severity;
use crate::stored::finding::{Confidence, Finding, FindingSource};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

const MOST_FINDINGS: usize = 50;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Review {
    /// Empty when there is nothing to report.
    findings: Vec<Proposed>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Proposed {
    /// From the repository's root.
    path: String,
    /// From 1, in the file as it is now.
    line: u32,
    severity: Weight,
    category: Category,
    confidence: Confidence,
    /// What is wrong and why it matters, in a sentence or two.
    message: String,
    /// True if the fault was there before the change.
    #[serde(default)]
    was_there_before: bool,
    /// False if mending it leaves behaviour as it is.
    #[serde(default)]
    changes_behaviour: Option<bool>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Weight {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Category {
    Security,
    Correctness,
    Errors,
    Test,
    Coverage,
    Architecture,
    Duplication,
    Naming,
    Performance,
    Docs,
    Requirement,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Exploration {
    /// Files that exist, and that the task has to change.
    pub files: Vec<String>,
    /// Files that it has to create.
    #[serde(default)]
    pub new_files: Vec<String>,
    /// Places that depend on those in a way that no import shows.
    pub coupling: Vec<Coupling>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Coupling {
    pub path: String,
    pub line: u32,
    pub why: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct JudgeVerdict {
    pub decision: Decision,
    /// For `narrow`: those of the requested paths to allow.
    #[serde(default)]
    pub paths: Vec<String>,
    pub reason: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    Accept,
    Reject,
    Narrow,
}

/// The last part of a prompt.
pub fn form_of<T: JsonSchema>() -> String {
    format!(
        "\n## Your answer\n\nPrint one JSON object that fits this schema, and nothing else.\n\n{}\n",
        schemars::schema_for!(T).to_value()
    )
}

/// Reads the whole output as JSON, or if it has just one code block, that.
pub fn parse<T: DeserializeOwned>(output: &str) -> Result<T, String> {
    if output.trim().is_empty() {
        return Err("it printed nothing".into());
    }
    let json = only_code_block(output).unwrap_or(output);
    serde_json::from_str(json).map_err(|error| format!("it is not JSON that fits the schema: {error}"))
}

fn only_code_block(output: &str) -> Option<&str> {
    let fences = output.matches("\n```").count() + usize::from(output.starts_with("```"));
    if fences != 2 {
        return None;
    }
    let (_, from_language) = output.split_once("```")?;
    let (_, from_code) = from_language.split_once('\n')?;
    let (code, _) = from_code.rsplit_once("\n```")?;
    Some(code)
}

/// The file that a model named, with its text, if it exists and has that line.
fn real_place(files: &impl Files, typed: &str, line: u32) -> Result<(RepoPath, String), String> {
    let path = RepoPath::parse(typed)?;
    let text = match files.text(&path) {
        Some(text) if !path.is_within(".git") => text,
        _ => return Err(format!("there is no file {path}")),
    };
    let length = text.lines().count().max(1);
    if line == 0 || line as usize > length {
        return Err(format!("{path} has no line {line}"));
    }
    Ok((path, text))
}

impl Review {
    /// All that the security reviewer finds is a security finding, whatever it calls it.
    pub fn findings(self, agent: &str, role: AgentRole, files: &impl Files) -> Result<Vec<Finding>, String> {
        if self.findings.len() > MOST_FINDINGS {
            return Err(format!("it has more than {MOST_FINDINGS} findings"));
        }
        let mut findings = vec![];
        for proposed in self.findings {
            let (path, text) = real_place(files, &proposed.path, proposed.line)?;
            if squeeze(&proposed.message).is_empty() {
                return Err("a finding has no message".to_owned());
            }
            let category = format!("{:?}", proposed.category).to_lowercase();
            let finding = Finding {
                source: FindingSource::Model,
                severity: match proposed.severity {
                    Weight::Error => Severity::Error,
                    Weight::Warning => Severity::Warning,
                    Weight::Note => Severity::Note,
                },
                is_security: role == AgentRole::Security || proposed.category == Category::Security,
                confidence: proposed.confidence,
                is_caused: !proposed.was_there_before,
                changes_behaviour: proposed.changes_behaviour.unwrap_or(true),
                ..Finding::new(agent, &category, path, proposed.line, &proposed.message)
            };
            findings.push(finding.placed(&text));
        }
        Ok(findings)
    }
}

impl Exploration {
    pub fn describe(self, files: &impl Files) -> Result<String, String> {
        let mut text = "files:\n".to_owned();
        for typed in &self.files {
            let (path, _) = real_place(files, typed, 1)?;
            text += &format!("  - {}\n", quote(path.as_str()));
        }
        for typed in &self.new_files {
            text += &format!("  - {}   # new\n", quote(RepoPath::parse(typed)?.as_str()));
        }
        for coupling in &self.coupling {
            let (path, _) = real_place(files, &coupling.path, coupling.line)?;
            text += &format!("Coupled: {path}:{}: {}\n", coupling.line, squeeze(&coupling.why));
        }
        Ok(text)
    }
}

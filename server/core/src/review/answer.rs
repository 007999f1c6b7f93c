//! A model's answer is a proposal. It counts only if it fits its schema, and names what is really there.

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

/// The whole output, or its one code block.
pub fn parse<T: DeserializeOwned>(output: &str) -> Result<T, String> {
    if output.trim().is_empty() {
        return Err("it printed nothing".into());
    }
    let fenced = match output.split("\n```").chain(output.strip_prefix("```")).count() {
        3 => output
            .split_once("```")
            .and_then(|(_, rest)| rest.split_once('\n')?.1.rsplit_once("\n```"))
            .map(|(block, _)| block),
        _ => None,
    };
    serde_json::from_str(fenced.unwrap_or(output))
        .map_err(|error| format!("it is not JSON that fits the schema: {error}"))
}

fn real_place(files: &impl Files, typed: &str, line: u32) -> Result<(RepoPath, String), String> {
    let path = RepoPath::parse(typed)?;
    let text =
        files.text(&path).filter(|_| !path.is_within(".git")).ok_or_else(|| format!("there is no file {path}"))?;
    let length = text.lines().count().max(1);
    if (1..=length).contains(&(line as usize)) { Ok((path, text)) } else { Err(format!("{path} has no line {line}")) }
}

impl Review {
    /// All that the security reviewer finds is a security finding, whatever it calls it.
    pub fn findings(self, agent: &str, is_security_lens: bool, files: &impl Files) -> Result<Vec<Finding>, String> {
        if self.findings.len() > MOST_FINDINGS {
            return Err(format!("it has more than {MOST_FINDINGS} findings"));
        }
        let finding = |it: Proposed| {
            let (path, text) = real_place(files, &it.path, it.line)?;
            if squeeze(&it.message).is_empty() {
                return Err("a finding has no message".to_owned());
            }
            let finding = Finding {
                source: FindingSource::Model,
                severity: [Severity::Error, Severity::Warning, Severity::Note][it.severity as usize],
                is_security: is_security_lens || it.category == Category::Security,
                confidence: it.confidence,
                is_caused: !it.was_there_before,
                changes_behaviour: it.changes_behaviour.unwrap_or(true),
                ..Finding::new(agent, &format!("{:?}", it.category).to_lowercase(), path, it.line, &it.message)
            };
            Ok(finding.placed(&text))
        };
        self.findings.into_iter().map(finding).collect()
    }
}

impl Exploration {
    pub fn describe(self, files: &impl Files) -> Result<String, String> {
        let mut text = "files:\n".to_owned();
        let old = self.files.iter().map(|typed| real_place(files, typed, 1).map(|(path, _)| (path, "")));
        for found in old.chain(self.new_files.iter().map(|typed| RepoPath::parse(typed).map(|path| (path, "   # new"))))
        {
            let (path, remark) = found?;
            text += &format!("  - {}{remark}\n", crate::authored::yaml::quote(path.as_str()));
        }
        for it in &self.coupling {
            text +=
                &format!("Coupled: {}:{}: {}\n", real_place(files, &it.path, it.line)?.0, it.line, squeeze(&it.why));
        }
        Ok(text)
    }
}

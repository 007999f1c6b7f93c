//! One finding of a tool or a model, as the ledger keeps it, and how it follows its line.

use crate::authored::scope_pattern::literal_pattern;
use crate::basics::contract::{Contract, Criterion, Proof};
use crate::basics::id::{Digest, TaskId};
use crate::basics::occurrence::{block_of, mark};
use crate::basics::path::{CONFIG, RepoPath};
use crate::basics::text::{excerpt, prose, squeeze};
use crate::problem::Severity;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const CODE_LENGTH: usize = 300;
/// What the ledger has in place of a message that may quote uncommitted code.
const WITHHELD: &str = "Its text may quote what is not committed, so it is only in the work tree where it was raised.";
const SILENCERS: &[&str] =
    &["noqa", "nosec", "nolint", "nosemgrep", "eslint-disable", "[allow(", "[expect(", "pylint: disable"];

/// Something that a gate, a rule or a reviewer found at one line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// A finding keeps its id in later rounds.
    pub id: String,
    /// The gate, rule or agent that raised it.
    pub gate: String,
    pub source: FindingSource,
    pub severity: Severity,
    pub category: String,
    pub is_security: bool,
    pub confidence: Confidence,
    pub path: RepoPath,
    pub line: u32,
    /// Digests of the line before, the line and the line after.
    pub anchor: [String; 3],
    /// A digest of the names of the blocks that hold its line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub block: Option<String>,
    /// A digest of the message, which identifies the finding where the message itself is withheld.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gist: Option<String>,
    /// The text of the line, to learn rules from. That of a security finding may be the secret, and is not kept.
    pub code: Option<String>,
    pub message: String,
    /// Whether a tool can fix it with no judgement.
    pub is_mechanical: bool,
    /// Whether the change brought it in, and did not find it there.
    pub is_caused: bool,
    pub changes_behaviour: bool,
    /// A digest of what was reviewed when it was last raised.
    pub seen: Digest,
    /// The task that an audit drafted for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FindingSource {
    Tool,
    Model,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    Low,
    Medium,
    High,
}

/// Numbers are left out, since those of lines and of counts change while the finding stays the same.
fn gist_of(message: &str) -> String {
    let words = message
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.bytes().all(|b| b.is_ascii_digit()));
    Digest::of(&words.collect::<Vec<_>>()).short().to_owned()
}

fn marks(lines: &[&str], at: usize) -> [String; 3] {
    [at.checked_sub(1).and_then(|before| lines.get(before)), lines.get(at), lines.get(at + 1)].map(mark)
}

impl Finding {
    /// Makes a tool's warning. It has no anchor until it is `placed`.
    pub fn new(gate: &str, category: &str, path: RepoPath, line: u32, message: &str) -> Self {
        Self {
            id: String::new(),
            gate: gate.to_owned(),
            source: FindingSource::Tool,
            severity: Severity::Warning,
            category: category.to_owned(),
            is_security: false,
            confidence: Confidence::High,
            path,
            line: line.max(1),
            anchor: Default::default(),
            block: None,
            gist: None,
            code: None,
            message: squeeze(&excerpt(message)),
            is_mechanical: false,
            is_caused: true,
            changes_behaviour: true,
            seen: Digest::default(),
            task: None,
        }
    }

    /// Makes a finding whose place is not in the repository. It is shown in the config, with the `printed` place.
    pub fn unplaced(gate: &str, category: &str, printed: Option<String>, message: &str) -> Self {
        let printed = printed.unwrap_or("no file".into());
        // The folders of a path may be those of a scratch copy.
        let gist = gist_of(&format!("{} {message}", printed.rsplit(['/', '\\']).next().unwrap_or_default()));
        let message = format!("In {printed}: {message}");
        Self { gist: Some(gist), ..Self::new(gate, category, RepoPath::known(CONFIG), 1, &message) }
    }

    pub fn is_unplaced(&self) -> bool {
        self.path.as_str() == CONFIG
    }

    pub fn gist(&self) -> String {
        self.gist.clone().unwrap_or_else(|| gist_of(&self.message))
    }

    /// Takes out all that the finding quotes of the code.
    pub fn withheld(self) -> Self {
        Self { gist: Some(self.gist()), message: WITHHELD.to_owned(), code: None, ..self }
    }

    pub fn has_message(&self) -> bool {
        self.message != WITHHELD
    }

    /// Ties the finding to its line, so that it can follow that line. `text` is that of its file.
    pub fn placed(self, text: &str) -> Self {
        let lines: Vec<&str> = text.lines().collect();
        let at = self.line as usize - 1;
        let code = match lines.get(at).map(|line| line.trim()) {
            Some(line) if !self.is_security && line.len() <= CODE_LENGTH => Some(line.to_owned()),
            _ => None,
        };
        Self { anchor: marks(&lines, at), block: Some(block_of(&lines, at)), code, ..self }
    }

    /// What it is about, wherever its line has moved to.
    pub fn key(&self) -> (&str, &RepoPath, &str) {
        (&self.category, &self.path, &self.anchor[1])
    }

    /// Its line in `text`: of those that read the same, the one in the same block, with the same neighbours, and nearest.
    pub fn line_in(&self, text: &str) -> Option<u32> {
        self.best_line(text, |marks| marks[1] == self.anchor[1])
    }

    /// Where to show it in `text`: on its line, or if that was edited, on the one between its neighbours.
    pub fn place_in(&self, text: &str) -> u32 {
        let by_neighbours = || self.best_line(text, |marks| self.has_neighbours(marks));
        let last_line = text.lines().count().max(1) as u32;
        self.line_in(text).or_else(by_neighbours).unwrap_or(self.line.min(last_line))
    }

    /// The line that now stands between its neighbours. It is given only where the finding's own line was kept.
    pub fn replacement_in(&self, text: &str) -> Option<String> {
        self.code.as_ref()?;
        let line = self.best_line(text, |marks| self.has_neighbours(marks) && marks[1] != self.anchor[1])?;
        let replacement = text.lines().nth(line as usize - 1)?.trim();
        if replacement.is_empty() || replacement.len() > CODE_LENGTH {
            return None;
        }
        Some(replacement.to_owned())
    }

    fn has_neighbours(&self, marks: &[String]) -> bool {
        marks[0] == self.anchor[0] && marks[2] == self.anchor[2]
    }

    /// `fits` gets the marks of the line before, the line and the line after.
    fn best_line(&self, text: &str, fits: impl Fn(&[String]) -> bool) -> Option<u32> {
        let lines: Vec<&str> = text.lines().collect();
        let mut all_marks = vec![mark(None)];
        all_marks.extend(lines.iter().map(|line| mark(Some(line))));
        all_marks.push(mark(None));
        let distance = |(marks, line): &(&[String], u32)| {
            let is_in_other_block =
                self.block.as_ref().is_some_and(|block| *block != block_of(&lines, *line as usize - 1));
            let differing_marks = marks.iter().zip(&self.anchor).filter(|(now, then)| now != then).count();
            (is_in_other_block, differing_marks, line.abs_diff(self.line))
        };
        let candidates = all_marks.windows(3).zip(1u32..).filter(|(marks, _)| fits(marks));
        candidates.min_by_key(distance).map(|(_, line)| line)
    }

    /// Whether its line is still in `text`, with a comment or an attribute that silences the tool.
    pub fn is_silenced_in(&self, text: &str) -> bool {
        let silences = |text: &str| SILENCERS.iter().any(|word| text.to_lowercase().contains(word));
        let lines: Vec<&str> = text.lines().collect();
        for line in &lines {
            for (at, _) in line.match_indices(['#', '/']) {
                let (code, comment) = line.split_at(at);
                if silences(comment) && mark(Some(&code)) == self.anchor[1] {
                    return true;
                }
            }
        }
        let Some(own_line) = self.line_in(text) else { return false };
        let is_new_silencer = |line: &&str| {
            silences(line) && line.trim_start().starts_with(['#', '/']) && !self.anchor.contains(&mark(Some(line)))
        };
        lines[..own_line as usize].iter().rev().take(2).any(is_new_silencer)
    }

    /// A gap in the tests needs no ruling: it goes to the implementer.
    pub fn is_coverage_gap(&self) -> bool {
        self.source == FindingSource::Tool && self.category.to_lowercase().contains("cover")
    }
}

/// The contract of a task that is drafted for findings in one file.
pub fn contract_to_mend<'a>(path: &RepoPath, findings: impl Iterator<Item = &'a Finding>) -> Contract {
    let mut contract = Contract::default();
    if !path.is_ambit_file() {
        contract.files.insert(literal_pattern(path));
    }
    for (finding, number) in findings.zip(1..) {
        contract.criteria.push(Criterion {
            id: format!("AC{number}"),
            text: format!("This is gone from line {}: {}", finding.line, prose(&finding.message)),
            proofs: [Proof::Manual].into(),
        });
    }
    contract
}

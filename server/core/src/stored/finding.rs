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

/// A finding, in the manual's word.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// The same for the same finding in a later round.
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
    /// A digest of its message, for where that is not kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gist: Option<String>,
    /// The line, to learn from. That of a security finding may be the secret itself, and is not kept.
    pub code: Option<String>,
    pub message: String,
    /// Whether a tool can mend it with no judgement.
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
    /// A tool's, until its fields say otherwise. It has no anchor until it is `placed`.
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

    /// One whose place is no file of the repository. It is shown in the config, with the place that was `printed`.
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

    /// The same, without what it quotes of the code.
    pub fn withheld(self) -> Self {
        Self { gist: Some(self.gist()), message: WITHHELD.to_owned(), code: None, ..self }
    }

    pub fn has_message(&self) -> bool {
        self.message != WITHHELD
    }

    /// `text` is that of its file.
    pub fn placed(self, text: &str) -> Self {
        let (lines, at) = (text.lines().collect::<Vec<_>>(), self.line as usize - 1);
        let code =
            lines.get(at).map(|line| line.trim().to_owned()).filter(|it| !self.is_security && it.len() <= CODE_LENGTH);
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

    /// The same, or if that line was edited, the one between its neighbours.
    pub fn place_in(&self, text: &str) -> u32 {
        let by_neighbours = || self.best_line(text, |marks| marks[0] == self.anchor[0] && marks[2] == self.anchor[2]);
        self.line_in(text).or_else(by_neighbours).unwrap_or(self.line.min(text.lines().count().max(1) as u32))
    }

    /// The line that now stands between its neighbours.
    pub fn replacement_in(&self, text: &str) -> Option<String> {
        let line = self.best_line(text, |marks| {
            marks[0] == self.anchor[0] && marks[2] == self.anchor[2] && marks[1] != self.anchor[1]
        })?;
        text.lines()
            .nth(line as usize - 1)
            .map(|it| it.trim().to_owned())
            .filter(|it| self.code.is_some() && (1..=CODE_LENGTH).contains(&it.len()))
    }

    fn best_line(&self, text: &str, fits: impl Fn(&[String]) -> bool) -> Option<u32> {
        let edge = [mark(None)];
        let all: Vec<String> = edge
            .iter()
            .cloned()
            .chain(text.lines().map(|line| mark(Some(&line))))
            .chain(edge.iter().cloned())
            .collect();
        let candidates = all.windows(3).zip(1u32..).filter(|(marks, _)| fits(marks));
        let lines: Vec<&str> = text.lines().collect();
        let distance = |(marks, line): &(&[String], u32)| {
            let is_elsewhere = self.block.as_ref().is_some_and(|block| *block != block_of(&lines, *line as usize - 1));
            (is_elsewhere, marks.iter().zip(&self.anchor).filter(|(a, b)| a != b).count(), line.abs_diff(self.line))
        };
        candidates.min_by_key(distance).map(|(_, line)| line)
    }

    /// Whether its line is still in `text`, with a comment or an attribute that silences the tool.
    pub fn is_silenced_in(&self, text: &str) -> bool {
        let silences = |line: &str| SILENCERS.iter().any(|word| line.to_lowercase().contains(word));
        let lines: Vec<&str> = text.lines().collect();
        let is_it = |code: &str| mark(Some(&code)) == self.anchor[1];
        let in_comment =
            |line: &&str| line.match_indices(['#', '/']).any(|(at, _)| silences(&line[at..]) && is_it(&line[..at]));
        let is_new = |line: &&str| {
            silences(line) && !self.anchor.contains(&mark(Some(line))) && line.trim_start().starts_with(['#', '/'])
        };
        lines.iter().any(in_comment)
            || self.line_in(text).is_some_and(|line| lines[..line as usize].iter().rev().take(2).any(is_new))
    }

    /// A gap in the tests needs no ruling: it goes to the implementer.
    pub fn is_coverage_gap(&self) -> bool {
        self.source == FindingSource::Tool && self.category.to_lowercase().contains("cover")
    }
}

/// That of a task which is drafted for findings in one file.
pub fn contract_to_mend<'a>(path: &RepoPath, findings: impl Iterator<Item = &'a Finding>) -> Contract {
    let criterion = |(it, n): (&Finding, usize)| Criterion {
        id: format!("AC{n}"),
        text: format!("This is gone from line {}: {}", it.line, prose(&it.message)),
        proofs: [Proof::Manual].into(),
    };
    Contract {
        files: if path.is_ambit_file() { [].into() } else { [literal_pattern(path)].into() },
        criteria: findings.zip(1..).map(criterion).collect(),
        ..Contract::default()
    }
}

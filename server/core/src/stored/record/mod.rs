//! The ledger's records, in format 1. A field's name or meaning changes only with a new format.

mod file;
mod work;

pub use file::{Novelty, StoredRecord, Unreadable, is_record_of_a_task_in, may_hold_an_attempt, task_in_name};
pub use work::{Amendment, GateResult, Handoff, PassedProof, Receipt, Red, RedKind, Ruling, Waiver, joint_contract};

use super::actor::Actor;
use super::feature_record::FeatureRecord;
use super::round::{FindingRuling, Round};
use super::subject::Subject;
use crate::authored::config::{Config, ConfigFile};
use crate::authored::task_file::TaskFile;
use crate::basics::contract::Contract;
use crate::basics::id::{Digest, Fingerprint, TaskId};
use crate::basics::path::RepoPath;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub format: u32,
    /// For people to read. Clocks order nothing: `supersedes` does.
    pub at: Timestamp,
    pub by: Actor,
    pub supersedes: Vec<Digest>,
    #[serde(flatten)]
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Body {
    Approval {
        task: TaskId,
        title: String,
        contract: Contract,
        #[serde(default, skip_serializing_if = "Wording::is_empty")]
        wording: Wording,
        #[serde(default, skip_serializing_if = "Forms::is_plain")]
        forms: Forms,
        amendments: Vec<String>,
    },
    ConfigApproval {
        config: Config,
        amendments: Vec<String>,
    },
    Handoff(Handoff),
    Drop(Handoff),
    Receipt(Box<Receipt>),
    /// One attempt at a task, which is proven, and which a person is to accept or reject.
    #[serde(rename = "draft")]
    Attempt(Box<Receipt>),
    Rejection(Rejection),
    Reopening {
        task: TaskId,
    },
    Reconciliation(Reconciliation),
    Feature(Box<FeatureRecord>),
    Review(Box<Round>),
    #[serde(rename = "judgement")]
    FindingRuling(FindingRuling),
    /// The text of every rule and prompt in force.
    KbApproval {
        files: RuleTexts,
        retired: BTreeSet<RepoPath>,
        amendments: Vec<String>,
    },
    /// A proposed rule that a person does not want.
    Declined {
        rule: String,
        note: String,
    },
}

/// Which ways of writing a task the release knew that approved it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Forms {
    /// Only the manual's own, as in 0.1.0.
    #[default]
    Plain,
    All,
}

impl Forms {
    fn is_plain(&self) -> bool {
        *self == Self::Plain
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rejection {
    pub task: TaskId,
    /// It is counted from 1.
    pub attempt: usize,
    pub fingerprint: Fingerprint,
    pub note: String,
}

/// A person's statement that a receipt still suffices for its requirements as they are now worded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reconciliation {
    pub task: TaskId,
    pub receipt: Digest,
    pub wording: Wording,
    pub note: String,
    /// The tree on which its proofs ran again.
    pub fingerprint: Fingerprint,
    pub passed: Vec<String>,
}

/// What each entry of a task's `requirements` said.
pub type Wording = BTreeMap<String, StatedRequirement>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StatedRequirement {
    /// The digest of `text`.
    pub hash: Digest,
    pub text: String,
    /// A digest of what it says, however it is typed. Ambit 0.1 recorded none of the fields from here on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub meaning: Option<Digest>,
    /// A digest of its spec's opening, by which that is known if it moves.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opening: Option<Digest>,
    /// How many other numbered criteria of its spec said the same.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub copies: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// The text of each rule and prompt, by its file.
pub type RuleTexts = BTreeMap<RepoPath, String>;

impl Record {
    /// Gives what `deserialize` does, but more quickly, since `flatten` copies the whole body once more.
    fn from_json(json: &Value) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Heading {
            format: u32,
            at: Timestamp,
            by: Actor,
            supersedes: Vec<Digest>,
        }
        let Heading { format, at, by, supersedes } = Heading::deserialize(json)?;
        Ok(Self { format, at, by, supersedes, body: Body::deserialize(json)? })
    }
}

impl Body {
    pub fn task(&self) -> Option<&TaskId> {
        match self {
            Self::Approval { task, .. } | Self::Reopening { task } => Some(task),
            Self::Review(round) => round.subject.task(),
            Self::FindingRuling(ruling) => ruling.subject.task(),
            Self::Rejection(Rejection { task, .. }) | Self::Reconciliation(Reconciliation { task, .. }) => Some(task),
            _ => self.work().map(|work| &work.task),
        }
    }

    /// The task that it is about, or whatever else a review was of.
    pub fn subject(&self) -> Option<Subject> {
        match self {
            Self::Review(round) => Some(round.subject.clone()),
            Self::FindingRuling(ruling) => Some(ruling.subject.clone()),
            _ => self.task().map(Subject::from),
        }
    }

    pub fn work(&self) -> Option<&Handoff> {
        match self {
            Self::Handoff(work) | Self::Drop(work) => Some(work),
            _ => self.attempt().map(|receipt| &receipt.work),
        }
    }

    /// The proof in an attempt or a receipt.
    pub fn attempt(&self) -> Option<&Receipt> {
        if let Self::Receipt(receipt) | Self::Attempt(receipt) = self { Some(receipt) } else { None }
    }

    pub fn contract(&self) -> Option<&Contract> {
        if let Self::Approval { contract, .. } = self { Some(contract) } else { self.attempt().map(Receipt::approved) }
    }

    /// Whether it says where work on a task stands.
    pub fn is_standing(&self) -> bool {
        self.work().is_some() || matches!(self, Self::Rejection(_) | Self::Reopening { .. })
    }

    pub fn is_approval(&self) -> bool {
        matches!(self, Self::Approval { .. } | Self::ConfigApproval { .. } | Self::KbApproval { .. })
    }

    pub fn is_of_kb(&self) -> bool {
        matches!(self, Self::KbApproval { .. } | Self::Declined { .. })
    }

    fn kind(&self) -> &'static str {
        match self {
            Self::Approval { .. } | Self::ConfigApproval { .. } | Self::KbApproval { .. } => "approval",
            Self::Handoff(_) => "handoff",
            Self::Drop(_) => "drop",
            Self::Receipt(_) => "receipt",
            Self::Attempt(_) => "draft",
            Self::Rejection(_) => "rejection",
            Self::Reopening { .. } => "reopening",
            Self::Reconciliation(_) => "reconciliation",
            Self::Feature(_) => "phase",
            Self::Review(_) => "review",
            Self::FindingRuling(_) => "ruling",
            Self::Declined { .. } => "declined",
        }
    }

    /// Whether this is an approval of just what `text` says.
    pub fn approves_text(&self, text: &str) -> bool {
        match self {
            Self::Approval { task, contract, .. } => TaskFile::parse(task, text).valid_contract() == Some(contract),
            Self::ConfigApproval { config, .. } => ConfigFile::parse(text).config.as_ref() == Some(config),
            _ => false,
        }
    }
}

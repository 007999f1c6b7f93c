//! What the ledger keeps of the work on a task: where it was left, and the proof on which it closed.

use crate::basics::change::RecordedChange;
use crate::basics::contract::{Contract, Criterion, Proof, TestRef};
use crate::basics::id::{Digest, Fingerprint, TaskId};
use crate::basics::occurrence::Occurrence;
use crate::basics::path::RepoPath;
use crate::basics::text::list;
use crate::stored::actor::Actor;
use crate::stored::comparison::{Account, ObjectionKind};
use crate::stored::record::Wording;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Where work on a task was left.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Handoff {
    pub task: TaskId,
    pub title: String,
    pub note: Option<String>,
    pub proven: Vec<String>,
    pub changes: Vec<RecordedChange>,
    pub reds: Vec<Red>,
    pub rulings: Vec<Ruling>,
}

/// The proof on which a task closed. It stands alone, so it survives a squash or a rebase.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    #[serde(flatten)]
    pub work: Handoff,
    /// What was proven. In place of a `test:` proof that names a whole file, it has the tests that this meant.
    pub contract: Contract,
    /// The contract as it was approved, if that has such a proof.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub as_approved: Option<Contract>,
    #[serde(default, skip_serializing_if = "Wording::is_empty")]
    pub wording: Wording,
    pub fingerprint: Fingerprint,
    pub greens: Vec<PassedProof>,
    pub gates: Vec<GateResult>,
    pub amendments: Vec<Amendment>,
    pub by_products: Vec<RepoPath>,
    /// What became of the project's other tests.
    #[serde(default, skip_serializing_if = "Account::is_empty")]
    pub other_tests: Account,
    /// Whether its base was taken from a ref, and so may take in the work of earlier receipts.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_from_ref: bool,
    /// Only an attempt that passed every check has this: the changes to tests that are left for a person to judge.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to_judge: Option<Vec<Waiver>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PassedProof {
    pub criterion: String,
    pub proof: Proof,
    pub at: Timestamp,
    /// For a manual proof, who attested it and what they said.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attested: Option<(Actor, String)>,
}

/// A test seen to fail.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Red {
    pub test: TestRef,
    /// The test's own code at the time. The red is void for any other.
    pub source: Digest,
    pub how: RedKind,
    /// Whether it failed to build or to import, and so never reached an assertion.
    pub at_build: bool,
    /// The assertion that it failed on, in words that may be shared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// Whether this same test had passed before.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub after_green: bool,
    /// A digest of its helpers at the time, if it ran with none of the task's other changes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "setting")]
    pub helpers_digest: Option<Digest>,
    pub fingerprint: Fingerprint,
    pub at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RedKind {
    Observed,
    Replayed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GateResult {
    pub name: String,
    pub run: String,
    /// Why the gate did not apply. A gate that applied has passed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skipped: Option<String>,
}

/// A change to a contract or the config after its first approval.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Amendment {
    pub at: Timestamp,
    pub by: Actor,
    pub terms: Vec<String>,
}

/// A person's decision about a problem.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ruling {
    pub at: Timestamp,
    pub by: Actor,
    pub note: Option<String>,
    #[serde(flatten)]
    pub waiver: Waiver,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Waiver {
    /// These changes are not the task's.
    Disowned(Vec<RecordedChange>),
    /// This test may be weakened so. Earlier tasks' proofs that name it are retired.
    Weakened { test: TestRef, how: String, source: Digest },
    /// What a comparison with the base found about this test or file may stand.
    Objection { kind: ObjectionKind, subject: TestRef, what: String, source: Digest },
    /// This test may do without a red.
    Red { test: TestRef, source: Digest },
    /// This line may break this rule.
    Breach {
        rule: String,
        path: RepoPath,
        code: Digest,
        /// This tells it from other violations that read the same. Without it, the waiver is for any one of them.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        occurrence: Option<Occurrence>,
    },
}

impl Handoff {
    /// The changes that a person said are not the task's.
    pub fn disowned_changes(&self) -> impl Iterator<Item = &RecordedChange> {
        self.rulings.iter().flat_map(|ruling| match &ruling.waiver {
            Waiver::Disowned(changes) => changes.as_slice(),
            _ => &[],
        })
    }
}

impl Receipt {
    pub fn approved(&self) -> &Contract {
        self.as_approved.as_ref().unwrap_or(&self.contract)
    }

    /// What a person accepted, and what is left for one to.
    pub fn waivers(&self) -> impl Iterator<Item = &Waiver> {
        self.work.rulings.iter().map(|ruling| &ruling.waiver).chain(self.to_judge.iter().flatten())
    }

    /// The manual criteria that no person has attested.
    pub fn unattested(&self) -> impl Iterator<Item = &Criterion> {
        let is_attested =
            |id: &str| self.greens.iter().any(|passed| passed.criterion == id && passed.attested.is_some());
        let manual = self.contract.criteria.iter().filter(|criterion| criterion.proofs.contains(&Proof::Manual));
        manual.filter(move |criterion| !is_attested(&criterion.id))
    }
    /// How one proof of a criterion held, in a few words.
    pub fn evidence_for(&self, criterion: &str, proof: &Proof) -> String {
        let passed = self.greens.iter().find(|passed| passed.criterion == criterion && passed.proof == *proof);
        if let Some((by, note)) = passed.and_then(|passed| passed.attested.as_ref()) {
            return format!("attested by {by}: {note}");
        }
        if *proof == Proof::Manual {
            return "for a person to check".to_owned();
        }
        let Proof::Test(test) = proof else { return "passed".to_owned() };
        match self.work.reds.iter().find(|red| red.test == *test) {
            Some(red) => format!("passed, {}", red.describe()),
            None => "passed, red accepted".to_owned(),
        }
    }
}

/// One contract with the files and the criteria of all these tasks. A term is an agent's own only if no person approved
/// it for any of them.
pub fn joint_contract(receipts: &[&Receipt]) -> Contract {
    let mut whole = Contract::default();
    let mut approved = Contract::default();
    for receipt in receipts {
        whole.files.extend(receipt.contract.files.iter().cloned());
        whole.criteria.extend(receipt.contract.criteria.iter().cloned());
        whole.criteria.extend(receipt.as_approved.iter().flat_map(|approved| approved.criteria.clone()));
        let part = receipt.approved().approved_part();
        approved.files.extend(part.files);
        approved.criteria.extend(part.criteria);
    }
    whole.credit_to_agent(&approved);
    whole
}

impl Red {
    pub fn describe(&self) -> String {
        let how = if self.how == RedKind::Observed { "observed" } else { "replayed" };
        format!("red {how}{}", if self.at_build { " at build or import" } else { "" })
    }
}

impl Waiver {
    /// Whether it lets an earlier task's proof go.
    pub fn retires(&self, proof: &Proof) -> bool {
        let test = match self {
            Self::Weakened { test, .. } => test,
            Self::Objection { kind: ObjectionKind::Weakened | ObjectionKind::ChangedExpectation, subject, .. } => {
                subject
            }
            _ => return false,
        };
        proof.test().is_some_and(|named| named.may_be(test))
    }

    /// Whether it lets this sort of thing stand for a test, whatever form the test had then. A test that may be
    /// weakened may also be deleted, and the other way round.
    pub fn is_about(&self, wanted: ObjectionKind, test: &TestRef) -> bool {
        let (kind, own) = match self {
            Self::Weakened { test, .. } => (ObjectionKind::Weakened, test),
            Self::Objection { kind, subject, .. } => (*kind, subject),
            _ => return false,
        };
        let is_of_tests = |kind| matches!(kind, ObjectionKind::Weakened | ObjectionKind::ChangedExpectation);
        let is_same_kind = kind == wanted || (is_of_tests(kind) && is_of_tests(wanted));
        is_same_kind && own.file == test.file && (own == test || own.is_whole_file() || test.is_whole_file())
    }

    /// A verb for what the person did, and the words that follow it.
    pub fn describe(&self) -> (&'static str, String) {
        match self {
            Self::Disowned(changes) => ("disowned", list(changes.iter().map(|change| &change.path))),
            Self::Weakened { test, how, .. } => ("accepted", format!("that {test} {how}")),
            Self::Objection { kind, what, .. } => ("accepted", format!("{} ({what})", kind.in_words())),
            Self::Breach { rule, path, .. } => ("accepted", format!("that {path} breaks {rule}")),
            Self::Red { test, .. } => ("accepted", format!("that {test} has no red")),
        }
    }
}

//! What a comparison of the project's tests, with and without a task's change, found.

use super::suite::Failure;
use crate::basics::contract::TestRef;
use crate::basics::id::{Digest, Fingerprint};
use crate::basics::path::RepoPath;
use crate::problem::Code;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Comparison {
    pub fingerprint: Fingerprint,
    /// A digest of all else that it depends on: the base, the runners and the proofs.
    pub basis: Digest,
    pub packages_digest: Option<Digest>,
    pub objections: Vec<Objection>,
    /// The tests about which a run has decided, so that a guess from their syntax no longer counts.
    pub decided: BTreeSet<TestRef>,
    pub account: Account,
}

/// Something that blocks a close.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Objection {
    pub kind: ObjectionKind,
    /// What `ambit accept` takes: a test, or a whole file.
    pub subject: TestRef,
    pub place: Option<(RepoPath, u32)>,
    /// A sentence with no full stop, which quotes no output.
    pub message: String,
    pub hint: Option<String>,
    pub failure: Option<Failure>,
    /// A digest of the code that it is about. An acceptance holds for just that.
    pub source: Digest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ObjectionKind {
    /// A suite gave no answer.
    Unknown,
    Regression,
    ChangedExpectation,
    Weakened,
    Gamed,
    Shallow,
}

/// What a reviewer is told of the tests that are no proof. A receipt keeps it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Account {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub suites: Vec<SuiteTally>,
    /// The changed expectations that the contract allowed, by naming their tests as proofs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub expectations: Vec<Remark>,
    /// The changed code that a probe found no test to hold.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub untested: Vec<Remark>,
    /// Each suite or check that did not run, with the reason.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_run: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub path: RepoPath,
    pub message: String,
}

/// The tests of one suite, apart from the proofs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SuiteTally {
    pub name: String,
    /// The user's own arguments, which may have left tests out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub args: Option<String>,
    pub passed: usize,
    pub skipped: usize,
    /// These fail now, and did not without the change.
    pub failed: usize,
    pub failed_before: Listed,
    pub flaky: Listed,
}

/// Some tests, of which only the first few are named.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listed {
    pub count: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
}

impl Objection {
    pub fn new(kind: ObjectionKind, subject: &TestRef, line: u32, message: String) -> Self {
        let place = Some((subject.file.clone(), line));
        Self { kind, subject: subject.clone(), place, message, hint: None, failure: None, source: Digest::default() }
    }

    /// The message, with how the test fails in words that may be shared.
    pub fn describe(&self) -> String {
        match self.failure.as_ref().and_then(|failure| failure.assertion.as_ref()) {
            Some(assertion) => format!("{}: {assertion}", self.message),
            None => self.message.clone(),
        }
    }
}

impl ObjectionKind {
    pub fn code(self) -> Code {
        match self {
            Self::Unknown => Code::ProofError,
            Self::Regression => Code::Regression,
            Self::ChangedExpectation => Code::ChangedExpectation,
            Self::Weakened => Code::WeakenedTests,
            Self::Gamed => Code::GamedProof,
            Self::Shallow => Code::ShallowProof,
        }
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Unknown => "a suite with no result",
            Self::Regression => "a regression",
            Self::ChangedExpectation => "a changed expectation",
            Self::Weakened => "a weakened test",
            Self::Gamed => "a gamed proof",
            Self::Shallow => "a shallow proof",
        }
    }

    pub fn is_acceptable(self) -> bool {
        !matches!(self, Self::Unknown | Self::Regression)
    }
}

impl Account {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl Listed {
    pub fn of(tests: &BTreeSet<TestRef>) -> Self {
        const MOST_NAMED: usize = 20;
        Self { count: tests.len(), names: tests.iter().take(MOST_NAMED).map(TestRef::to_string).collect() }
    }
}

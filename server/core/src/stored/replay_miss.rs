//! Why a test has not been seen to fail, as the journal keeps it.

use crate::basics::contract::TestRef;
use crate::basics::id::Fingerprint;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NoRedReason {
    NotReplayed,
    /// It passes without the change too.
    CannotFail,
    /// The replay showed nothing, for this reason.
    Unshown(String),
    /// The config wants a red that was seen before the test first passed.
    NotSeenFirst,
}

/// A replay that gave no red.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReplayMiss {
    pub test: TestRef,
    pub fingerprint: Fingerprint,
    #[serde(rename = "lack")]
    pub no_red_reason: NoRedReason,
    pub log: Option<String>,
}

impl NoRedReason {
    pub fn is_acceptable(&self) -> bool {
        matches!(self, Self::Unshown(_) | Self::NotSeenFirst)
    }
}

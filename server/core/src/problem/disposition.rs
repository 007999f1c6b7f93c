//! What a person has ruled on a finding.

use serde::{Deserialize, Serialize};

/// From the strictest to the mildest. After a merge, the stricter ruling holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Disposition {
    Pending,
    Accepted,
    Noted,
    Rejected,
}

impl std::fmt::Display for Disposition {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Pending => "pending",
            Self::Accepted => "accepted",
            Self::Noted => "noted",
            Self::Rejected => "rejected",
        })
    }
}

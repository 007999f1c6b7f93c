//! The part of a verdict that takes parsing, in a form that can be kept by the content that it is about.

use super::JudgedChange;
use super::breach::KeptBreach;
use super::moved_breaches::Origin;
use super::scope::{Reach, ScopeVerdict};
use super::weakening::Effect;
use crate::authored::rule::Rule;
use crate::basics::change::Change;
use crate::basics::id::Digest;
use crate::basics::path::RepoPath;
use crate::basics::text::Lines;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// All that [`JudgedChange::of`] goes by, for a change to text.
#[derive(Serialize)]
pub struct Question<'a> {
    pub path: &'a RepoPath,
    pub change: &'a Change,
    /// A digest of the text that was read, since the file may have changed again after it was given its id.
    pub text_after: Digest,
    pub reach: Reach<'a>,
    /// A digest of the rules in force.
    pub rules: &'a Digest,
}

#[derive(Serialize, Deserialize)]
pub struct KeptVerdict {
    verdict: ScopeVerdict,
    effect: Effect,
    lines: Option<Vec<Lines>>,
    breaches: Vec<KeptBreach>,
    removed_breaches: Vec<Origin>,
}

impl KeptVerdict {
    /// The items of a list are not kept, since reading them back would take as long as parsing them.
    pub fn of(judged: &JudgedChange) -> Option<Self> {
        if judged.list.is_some() {
            return None;
        }
        Some(Self {
            verdict: judged.verdict.clone(),
            effect: judged.effect.clone(),
            lines: judged.lines.clone(),
            breaches: judged.breaches.iter().map(KeptBreach::of).collect(),
            removed_breaches: judged.removed_breaches.clone(),
        })
    }

    pub fn restore(self, change: Change, rules: &[Arc<Rule>]) -> Option<JudgedChange> {
        let Self { verdict, effect, lines, breaches, removed_breaches } = self;
        Some(JudgedChange {
            change,
            verdict,
            effect,
            lines,
            breaches: breaches.into_iter().map(|breach| breach.restore(rules)).collect::<Option<_>>()?,
            removed_breaches,
            list: None,
            is_binary: false,
            is_hidden: false,
            drops_earlier_work: false,
        })
    }
}

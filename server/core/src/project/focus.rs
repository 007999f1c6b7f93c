//! The one task that is being worked on in a work tree.

use super::{Project, State};
use crate::authored::config::{Approvals, Config};
use crate::authored::feature_config::{FeatureConfig, Tier};
use crate::basics::contract::Contract;
use crate::basics::id::TaskId;
use crate::stored::base::Baseline;
use crate::stored::journal::Work;
use std::sync::Arc;

/// The task being worked on, with the approved terms that bind it.
#[derive(Clone, Copy, Debug)]
pub struct Focus<'a> {
    pub id: &'a TaskId,
    pub work: &'a Work,
    pub contract: &'a Contract,
    pub config: &'a Config,
    /// The settings of the task's feature, if it is in one.
    pub feature_config: Option<&'a FeatureConfig>,
    /// Whether an attempt waits for a person to accept or reject it.
    pub has_attempt: bool,
    /// Whether a close commits and pushes.
    pub ships: bool,
}

impl Focus<'_> {
    /// Whether an agent's close hands the task in, for a person to judge.
    pub fn is_reviewed_afterwards(&self) -> bool {
        self.config.approvals == Approvals::Review && self.feature_config.is_none()
    }

    /// Whether the task takes two closes: one to `implemented`, and a person's to `done`.
    pub fn needs_sign_off(&self) -> bool {
        self.feature_config.is_some_and(|feature_config| feature_config.tier != Tier::Small)
    }
}

impl Project {
    pub fn focus(&self) -> Option<Focus<'_>> {
        let (id, work) = self.focus_work()?;
        self.with_terms(id, work)
    }

    /// The task in focus and those that were paused here, each as it is when it has the focus.
    pub fn tasks_in_hand(&self) -> impl Iterator<Item = Focus<'_>> {
        let is_in_hand = |task| !self.state(task).is_finished() && self.handed_in(task).is_none();
        let in_hand = self.journal.work.iter().filter(move |(task, _)| is_in_hand(task));
        in_hand.filter_map(|(task, work)| self.with_terms(task, work))
    }

    fn with_terms<'a>(&'a self, id: &'a TaskId, work: &'a Work) -> Option<Focus<'a>> {
        Some(Focus {
            id,
            work,
            contract: self.approved_contract(id)?.terms,
            config: self.approved_config()?.terms,
            feature_config: self.feature_of(id).map(|feature| feature.feature_config),
            has_attempt: self.pending_attempt(id).is_some(),
            ships: self.ships(id),
        })
    }

    /// What the changes of the task in focus are measured from.
    pub fn baseline(&self) -> Option<Arc<Baseline>> {
        Some(self.focus()?.work.baseline.clone())
    }

    /// The task that the journal has in focus, with its work so far.
    pub(crate) fn focus_work(&self) -> Option<(&TaskId, &Work)> {
        let task = self.journal.focus.as_ref()?;
        let work = self.journal.work.get(task)?;
        // A pull that brings the task's receipt ends the focus, though the journal does not know of it.
        if self.recorded_state(task).is_some_and(State::is_finished) || self.handed_in(task).is_some() {
            return None;
        }
        Some((task, work))
    }
}

//! What some receipts say happened to one file, and whether its actual change agrees.

use crate::basics::change::{Change, Entry, RecordedChange};
use crate::basics::id::Digest;
use crate::basics::path::RepoPath;
use crate::stored::record::Receipt;

/// What a file holds when a change to it is made on another version. Nothing when that can't be told.
pub type Transplant<'a> = &'a dyn Fn(&RepoPath, &Change, &Option<Entry>) -> Option<Option<Entry>>;

/// What the receipts say happened to one file.
#[derive(Default)]
pub(crate) struct Claim<'a> {
    /// Oldest first. A change that the base has already, and that a later receipt repeats, is undone first.
    pub steps: Vec<Change>,
    /// Nothing when a step is not one of lines.
    sum: Option<u128>,
    /// Nothing when a step has no sum of its order.
    order: Option<u128>,
    /// That of the last step.
    patch: Option<Digest>,
    lines: usize,
    pub receipt: Option<&'a Receipt>,
    pub is_disowned: bool,
    /// The same from the last receipt on that was taken from a ref, and so may hold earlier ones' work.
    pub since_ref: Option<Box<Claim<'a>>>,
}

impl Claim<'_> {
    pub fn add(&mut self, recorded: &RecordedChange, is_undone: bool) {
        self.since_ref.iter_mut().for_each(|part| part.add(recorded, is_undone));
        let total = |so_far: Option<u128>, step: Option<u128>| {
            let step = if is_undone { step?.wrapping_neg() } else { step? };
            if self.steps.is_empty() { Some(step) } else { Some(so_far?.wrapping_add(step)) }
        };
        (self.sum, self.order) = (total(self.sum, sum_of(recorded)), total(self.order, order_of(recorded)));
        self.patch = recorded.lines.as_ref().map(|lines| lines.patch.clone());
        self.lines += recorded.lines.as_ref().map_or(0, |lines| lines.added + lines.removed);
        self.steps.push(if is_undone { recorded.change.reversed() } else { recorded.change.clone() });
    }

    pub fn explains(&self, actual: &RecordedChange, transplant: Transplant) -> bool {
        let follow = |at, step: &Change| if at == Some(step.before.clone()) { Some(step.after.clone()) } else { None };
        let by_ids =
            self.steps.iter().fold(Some(actual.change.before.clone()), follow) == Some(actual.change.after.clone());

        let is_no_larger = actual.lines.as_ref().is_some_and(|lines| lines.added + lines.removed <= self.lines);
        let mode = |change: &Change| change.after.as_ref().map(|entry| entry.mode);
        let keeps_mode = actual.change.before.as_ref().map(|entry| entry.mode) == mode(&actual.change);
        let has_mode = keeps_mode || self.steps.iter().any(|step| mode(step) == mode(&actual.change));
        by_ids
            || self.since_ref.as_ref().is_some_and(|part| part.explains(actual, transplant))
            || (self.sum.is_some()
                && self.sum == sum_of(actual)
                && is_no_larger
                && has_mode
                && self.has_order_of(actual, transplant))
    }

    /// Whether the same lines are in the same places too.
    fn has_order_of(&self, actual: &RecordedChange, transplant: Transplant) -> bool {
        let (Some(first), Some(last)) = (self.steps.first(), self.steps.last()) else { return false };
        let is_unbroken = self.steps.windows(2).all(|pair| pair[0].after == pair[1].before);
        if is_unbroken && let Some(result) = transplant(&actual.path, &actual.change, &first.before) {
            return result.map(|entry| entry.id) == last.after.as_ref().map(|entry| entry.id.clone());
        }
        let is_same_patch =
            self.steps.len() > 1 || self.patch.as_ref() == actual.lines.as_ref().map(|lines| &lines.patch);
        is_same_patch && (self.order.is_none() || self.order == order_of(actual))
    }

    pub fn is_nothing(&self) -> bool {
        (self.sum == Some(0) && self.order.unwrap_or(0) == 0)
            || self.steps.first().map(|step| &step.before) == self.steps.last().map(|step| &step.after)
    }
}

/// Whether some receipts' changes to a file leave it as it `actual`ly is. They are oldest first.
pub(crate) fn adds_up(recorded: &[&RecordedChange], actual: &RecordedChange) -> bool {
    let mut claim = Claim::default();
    recorded.iter().for_each(|it| claim.add(it, false));
    let on_same_base = |_: &RepoPath, change: &Change, onto: &Option<Entry>| {
        if change.before == *onto { Some(change.after.clone()) } else { None }
    };
    claim.explains(actual, &on_same_base) || recorded.iter().any(|it| it.change.after == actual.change.after)
}

fn sum_of(recorded: &RecordedChange) -> Option<u128> {
    u128::from_str_radix(&recorded.lines.as_ref()?.sum, 16).ok()
}

fn order_of(recorded: &RecordedChange) -> Option<u128> {
    u128::from_str_radix(recorded.lines.as_ref()?.order.as_ref()?, 16).ok()
}

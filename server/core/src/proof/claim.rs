//! What some receipts say happened to one file, and whether its actual change agrees.

use crate::basics::change::{Change, Entry, Mode, RecordedChange};
use crate::basics::id::Digest;
use crate::basics::path::RepoPath;
use crate::stored::base::Conflict;
use crate::stored::record::Receipt;

/// Makes a change to a file on another version of that file, and gives what the file then holds.
/// It gives `None` when that can't be told, and `Some(None)` when the file is then gone.
pub type Transplant<'a> = &'a dyn Fn(&RepoPath, &Change, &Option<Entry>) -> Result<Option<Entry>, Conflict>;

/// What the receipts say happened to one file.
#[derive(Clone, Default)]
pub(crate) struct Claim<'a> {
    /// The changes, oldest first. One that the base has already, and that a later receipt repeats, is undone first.
    pub steps: Vec<Change>,
    /// A task that was resumed after others starts its step from a version that has their work and not its own, which
    /// the file never held. These changes say what it did hold.
    detours: Vec<Change>,
    /// The total of the steps' sums of their lines. It is unknown once a step is not a change of lines.
    sum: Option<u128>,
    /// The total of the steps' sums of the order of their lines. It is unknown once a step has no such sum.
    order: Option<u128>,
    last_patch: Option<Digest>,
    changed_lines: usize,
    pub receipt: Option<&'a Receipt>,
    pub is_disowned: bool,
    /// A receipt whose base was taken from a ref may repeat the work of earlier receipts. So the steps from the
    /// last such receipt onwards make a claim of their own, and either claim may explain the file.
    pub since_ref: Option<Box<Claim<'a>>>,
}

#[derive(Clone, Copy)]
enum Direction {
    Forwards,
    Backwards,
}

impl Claim<'_> {
    /// Adds a step that makes the recorded change.
    pub fn apply(&mut self, recorded: &RecordedChange) {
        self.add_step(recorded, Direction::Forwards);
    }

    /// Adds a step that takes the recorded change back.
    pub fn undo(&mut self, recorded: &RecordedChange) {
        self.add_step(recorded, Direction::Backwards);
    }

    /// Notes that the task of the last step had made an `earlier` change to the file, which that step takes in.
    pub fn note_earlier_attempt(&mut self, earlier: &Change) {
        let Some(last) = self.steps.last() else { return };
        self.detours.extend([earlier.clone(), Change { before: earlier.before.clone(), after: last.after.clone() }]);
    }

    /// Whether the steps account for the `actual` change, even if that was made on another version of the file.
    pub fn explains(&self, actual: &RecordedChange, transplant: Transplant) -> bool {
        if self.leads_through(&actual.change) {
            return true;
        }
        if self.since_ref.as_ref().is_some_and(|claim| claim.explains(actual, transplant)) {
            return true;
        }
        self.has_lines_of(actual) && self.has_mode_of(&actual.change) && self.has_order_of(actual, transplant)
    }

    /// Whether the steps cancel each other out.
    pub fn is_nothing(&self) -> bool {
        let lines_cancel_out = self.sum == Some(0) && self.order.unwrap_or(0) == 0;
        let start = self.steps.first().map(|step| &step.before);
        let end = self.steps.last().map(|step| &step.after);
        lines_cancel_out || start == end
    }

    fn add_step(&mut self, recorded: &RecordedChange, direction: Direction) {
        if let Some(claim) = &mut self.since_ref {
            claim.add_step(recorded, direction);
        }
        if self.steps.is_empty() {
            self.sum = Some(0);
            self.order = Some(0);
        }
        self.sum = direction.add(self.sum, sum_of(recorded));
        self.order = direction.add(self.order, order_of(recorded));
        self.last_patch = recorded.lines.as_ref().map(|lines| lines.patch.clone());
        self.changed_lines += count_lines(recorded).unwrap_or(0);
        self.steps.push(match direction {
            Direction::Forwards => recorded.change.clone(),
            Direction::Backwards => recorded.change.reversed(),
        });
    }

    /// Whether the steps lead from one side of the change to the other, each starting where the last one ended.
    fn leads_through(&self, change: &Change) -> bool {
        let mut content = &change.before;
        for step in &self.steps {
            if step.before != *content {
                return false;
            }
            content = &step.after;
        }
        *content == change.after
    }

    /// Whether the steps add and remove the same lines as the actual change, wherever those are in the file.
    fn has_lines_of(&self, actual: &RecordedChange) -> bool {
        let is_no_larger = count_lines(actual).is_some_and(|lines| lines <= self.changed_lines);
        self.sum.is_some() && self.sum == sum_of(actual) && is_no_larger
    }

    /// Whether the actual change leaves the file's mode as it was, or gives it one that some step does.
    fn has_mode_of(&self, actual: &Change) -> bool {
        let mode = mode_of(&actual.after);
        mode_of(&actual.before) == mode || self.steps.iter().any(|step| mode_of(&step.after) == mode)
    }

    /// Whether the lines of the actual change are in the places where the steps put them.
    fn has_order_of(&self, actual: &RecordedChange, transplant: Transplant) -> bool {
        let Some(first) = self.steps.first() else { return false };
        let Some(last) = self.steps.last() else { return false };
        let is_unbroken = self.steps.windows(2).all(|pair| pair[0].after == pair[1].before);
        let start = if is_unbroken { Some(&first.before) } else { self.start_by_detours() };
        if let Some(start) = start
            && let Ok(transplanted) = transplant(&actual.path, &actual.change, start)
        {
            return transplanted.as_ref().map(|entry| &entry.id) == last.after.as_ref().map(|entry| &entry.id);
        }
        let actual_patch = actual.lines.as_ref().map(|lines| &lines.patch);
        if self.steps.len() == 1 && self.last_patch.as_ref() != actual_patch {
            return false;
        }
        self.order.is_none() || self.order == order_of(actual)
    }

    /// The version of the file from which steps and detours lead, with no gap, through all that it held.
    fn start_by_detours(&self) -> Option<&Option<Entry>> {
        let links = || self.steps.iter().chain(&self.detours);
        let leads_to_all = |start: &&Option<Entry>| {
            let mut held = vec![*start];
            while let Some(link) = links().find(|link| held.contains(&&link.before) && !held.contains(&&link.after)) {
                held.push(&link.after);
            }
            self.steps.iter().all(|step| held.contains(&&step.after))
                && self.detours.iter().all(|detour| held.contains(&&detour.before))
        };
        if self.detours.is_empty() { None } else { links().map(|link| &link.before).find(leads_to_all) }
    }
}

impl Direction {
    fn add(self, total: Option<u128>, step: Option<u128>) -> Option<u128> {
        match self {
            Self::Forwards => Some(total?.wrapping_add(step?)),
            Self::Backwards => Some(total?.wrapping_sub(step?)),
        }
    }
}

/// Whether the changes that receipts `recorded` for a file, oldest first, leave it as the `actual` change does.
pub(crate) fn adds_up(recorded: &[&RecordedChange], actual: &RecordedChange) -> bool {
    let mut claim = Claim::default();
    for step in recorded {
        claim.apply(step);
    }
    let onto_same_version = |_: &RepoPath, change: &Change, onto: &Option<Entry>| {
        if change.before == *onto { Ok(change.after.clone()) } else { Err(Conflict) }
    };
    claim.explains(actual, &onto_same_version) || recorded.iter().any(|step| step.change.after == actual.change.after)
}

fn mode_of(entry: &Option<Entry>) -> Option<Mode> {
    entry.as_ref().map(|entry| entry.mode)
}

fn count_lines(recorded: &RecordedChange) -> Option<usize> {
    recorded.lines.as_ref().map(|lines| lines.added + lines.removed)
}

fn sum_of(recorded: &RecordedChange) -> Option<u128> {
    u128::from_str_radix(&recorded.lines.as_ref()?.sum, 16).ok()
}

fn order_of(recorded: &RecordedChange) -> Option<u128> {
    u128::from_str_radix(recorded.lines.as_ref()?.order.as_ref()?, 16).ok()
}

//! Whether the receipts of a pull request add up to its whole diff.
//!
//! Blob ids show it when nothing else has touched a file. After a rebase over other people's edits the ids differ.
//! The sums of the lines' hashes still add up then, and the diff, made on the receipts' own base, gives their result.

use super::{Notice, PullRequest};
use crate::change::{Change, Entry, RecordedChange};
use crate::id::Digest;
use crate::path::RepoPath;
use crate::problem::{Code, Problem};
use crate::record::{Matter, Receipt};
use crate::scope::{Verdict, is_lock_file};
use crate::survey::Survey;
use crate::text::shell_word;
use crate::{litter, role};
use std::collections::BTreeMap;

/// What a file holds when a change to it is made on another version. Nothing when that can't be told.
pub type Transplant<'a> = &'a dyn Fn(&RepoPath, &Change, &Option<Entry>) -> Option<Option<Entry>>;

/// What the receipts say happened to one file.
#[derive(Default)]
struct Claim<'a> {
    /// Oldest first. A change that the base has already, and that a later receipt repeats, is undone first.
    steps: Vec<Change>,
    /// Nothing when a step is not one of lines.
    sum: Option<u128>,
    /// Nothing when a step has no sum of its order.
    order: Option<u128>,
    /// That of the last step.
    patch: Option<Digest>,
    lines: usize,
    receipt: Option<&'a Receipt>,
    is_disowned: bool,
    /// The same from the last receipt on that was taken from a ref, and so may hold earlier ones' work.
    since_ref: Option<Box<Claim<'a>>>,
}

impl Claim<'_> {
    fn add(&mut self, recorded: &RecordedChange, is_undone: bool) {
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

    fn explains(&self, actual: &RecordedChange, transplant: Transplant) -> bool {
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

    fn is_nothing(&self) -> bool {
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

impl<'a> PullRequest<'a> {
    pub(super) fn coverage(
        &self,
        receipts: &[&'a Receipt],
        survey: &Survey,
        diff: &[RecordedChange],
        notices: &mut Vec<Notice>,
    ) -> Vec<Problem> {
        let mut claims = self.claims(receipts);
        // A spec is held by approvals and the drift gate, and needs no receipt.
        let is_free = |path: &RepoPath| survey.scope.is_free(path) || self.project.is_part_of_a_plan(path);
        claims.retain(|path, _| !is_free(path));
        let mut unexplained = vec![];
        for actual in diff.iter().filter(|actual| !is_free(&actual.path)) {
            let path = &actual.path;
            let claim = claims.remove(path);
            let is_inside = survey.changes[path].verdict == Verdict::Inside;
            let was_made = claim.is_none()
                && actual.change.before.is_none()
                && (!role::is_code(path) || path.folders().any(|folder| litter::is_output_folder(folder.name())))
                && receipts.iter().any(|it| it.by_products.contains(path));
            if claim
                .as_ref()
                .is_some_and(|claim| claim.explains(actual, self.transplant) && (is_inside || claim.is_disowned))
            {
                continue;
            } else if was_made || (is_inside && is_lock_file(path)) {
                let message = format!("{path} was written by a tool, and no receipt vouches for its content.");
                notices.push(Notice { kind: "generated", path: Some(path.clone()), message });
            } else {
                unexplained.push((actual, claim, is_inside));
            }
        }
        // The base may have made the same change meanwhile, or renamed the file.
        claims.retain(|path, claim| {
            !claim.is_nothing()
                && !claim.is_disowned
                && !(self.is_as_in_base)(path, &claim.steps[claim.steps.len() - 1].after)
        });
        unexplained.retain(|(actual, claim, _)| {
            let renamed = claims
                .iter()
                .find(|(_, other)| claim.is_none() && other.explains(actual, self.transplant))
                .map(|(path, _)| path.clone());
            renamed.and_then(|path| claims.remove(&path)).is_none()
        });

        let base = shell_word(self.base_name);
        let again = |receipt: Option<&Receipt>| match receipt {
            Some(it) => format!("Run `ambit reopen {} --from {base}` and close it again.", shell_word(&it.work.task)),
            None => {
                format!("Take it out, or make a task of it: `ambit new \"Title\" --changed --from {base} --start`.")
            }
        };
        let mut problems = vec![];
        for (actual, claim, is_inside) in unexplained {
            let (path, receipt) = (&actual.path, claim.and_then(|claim| claim.receipt));
            let message = match receipt.map(|it| &it.work.task) {
                Some(task) if is_inside => {
                    format!("{path} has a change that the receipt of task {task} does not cover.")
                }
                Some(task) => format!("{path} changed outside the files of task {task}."),
                None => format!(
                    "{path} {}, and no receipt covers that.",
                    actual.change.describe(survey.changes[path].is_binary)
                ),
            };
            problems.push(
                Problem::new(Code::OutOfScope, message)
                    .at(path, survey.changes[path].first_line())
                    .hint(again(receipt)),
            );
        }
        for (path, claim) in claims {
            let problem = Problem::new(
                Code::UnprovenClaim,
                format!("A receipt has a change to {path} that is not in this tree."),
            );
            problems.push(problem.at(&path, 1).hint(format!("Commit that change. Or: {}", again(claim.receipt))));
        }
        problems
    }

    fn claims(&self, receipts: &[&'a Receipt]) -> BTreeMap<RepoPath, Claim<'a>> {
        let mut claims: BTreeMap<RepoPath, Claim> = BTreeMap::new();
        for receipt in receipts {
            // A task that was reopened here has its merged work in its new receipt too.
            let standing = self.base_ledger.standing(&receipt.work.task);
            let merged = standing.into_iter().find_map(|sealed| sealed.body().work());
            for recorded in merged.iter().flat_map(|work| &work.changes) {
                claims.entry(recorded.path.clone()).or_default().add(recorded, true);
            }
            let rulings =
                receipt.work.rulings.iter().filter(|ruling| merged.is_none_or(|work| !work.rulings.contains(ruling)));
            let disowned = rulings
                .flat_map(|ruling| if let Matter::Disowned(changes) = &ruling.matter { &changes[..] } else { &[] });
            for (recorded, is_disowned) in
                disowned.map(|it| (it, true)).chain(receipt.work.changes.iter().map(|it| (it, false)))
            {
                let claim = claims.entry(recorded.path.clone()).or_default();
                if receipt.is_from_ref && !is_disowned {
                    claim.since_ref = Some(Box::default());
                }
                claim.add(recorded, false);
                (claim.receipt, claim.is_disowned) = (Some(*receipt), claim.is_disowned || is_disowned);
            }
        }
        claims
    }
}

//! Whether the receipts of a pull request add up to its whole diff.
//!
//! Blob ids show it when nothing else has touched a file. After a rebase over other people's edits the ids differ.
//! The sums of the lines' hashes still add up then, and the diff, made on the receipts' own base, gives their result.

use super::{Notice, PullRequest};
use crate::basics::change::RecordedChange;
use crate::basics::path::RepoPath;
use crate::basics::text::shell_word;
use crate::lang::litter;
use crate::lang::manifest::is_lock_file;
use crate::lang::role;
use crate::problem::{Code, Problem};
use crate::proof::claim::Claim;
use crate::stored::record::{Receipt, Waiver};
use crate::survey::Survey;
use crate::survey::scope::ScopeVerdict;
use std::collections::BTreeMap;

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
            let is_inside = survey.changes[path].verdict == ScopeVerdict::Inside;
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
                let message = format!("{path} was written by a tool, and no receipt covers its content.");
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
            let merged = standing.into_iter().find_map(|stored| stored.body().work());
            for recorded in merged.iter().flat_map(|work| &work.changes) {
                claims.entry(recorded.path.clone()).or_default().add(recorded, true);
            }
            let rulings =
                receipt.work.rulings.iter().filter(|ruling| merged.is_none_or(|work| !work.rulings.contains(ruling)));
            let disowned = rulings
                .flat_map(|ruling| if let Waiver::Disowned(changes) = &ruling.waiver { &changes[..] } else { &[] });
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

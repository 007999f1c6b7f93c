//! Whether the receipts of a pull request add up to its whole diff.
//!
//! Blob ids show it when nothing else has touched a file. After a rebase over other people's edits the ids differ.
//! The sums of the lines' hashes still add up then, and the diff, made on the receipts' own base, gives their result.

use super::{Notice, PullRequest};
use crate::basics::change::RecordedChange;
use crate::basics::id::ObjectId;
use crate::basics::path::RepoPath;
use crate::basics::text::{list, shell_word};
use crate::lang::manifest::is_lock_file;
use crate::lang::{litter, role};
use crate::problem::{Code, Problem};
use crate::proof::claim::Claim;
use crate::stored::record::{Receipt, Waiver};
use crate::survey::Survey;
use crate::survey::scope::ScopeVerdict;
use std::collections::BTreeMap;

/// A commit of a pull request that was made without Ambit, by someone other than those who did its tasks.
pub struct OthersCommit {
    pub id: ObjectId,
    pub author: String,
    pub changes: Vec<RecordedChange>,
}

/// A change in the diff that the receipts do not account for.
struct Unexplained<'a> {
    actual: &'a RecordedChange,
    /// What the receipts say of that file, if they name it.
    claim: Option<Claim<'a>>,
    is_in_scope: bool,
}

/// Files that a tool wrote are no problem, and are added to `notices`. What others committed is added to `of_no_task`.
pub(super) fn coverage_problems<'a>(
    request: &PullRequest,
    receipts: &[&'a Receipt],
    survey: &Survey,
    diff: &'a [RecordedChange],
    notices: &mut Vec<Notice>,
    of_no_task: &mut Vec<Problem>,
) -> Vec<Problem> {
    // A spec is held by approvals and by the check for drift, and needs no receipt.
    let is_free = |path: &RepoPath| survey.scope.is_free(path) || request.project.is_part_of_a_plan(path);
    let mut claims = claims_of(request, receipts);
    claims.retain(|path, _| !is_free(path));

    let mut unexplained = vec![];
    for actual in diff.iter().filter(|actual| !is_free(&actual.path)) {
        let path = &actual.path;
        let claim = claims.remove(path);
        let is_in_scope = survey.changes[path].verdict == ScopeVerdict::Inside;
        if let Some(claim) = &claim
            && claim.explains(actual, request.transplant)
            && (is_in_scope || claim.is_disowned)
        {
            continue;
        }
        if (claim.is_none() && is_output_of_a_run(actual, receipts)) || (is_in_scope && is_lock_file(path)) {
            let message = format!("{path} was written by a tool, and no receipt covers its content.");
            notices.push(Notice { kind: "generated", path: Some(path.clone()), message });
        } else if let Some(problem) = explained_by_others(request, actual, claim.clone().unwrap_or_default()) {
            of_no_task.push(problem);
        } else {
            unexplained.push(Unexplained { actual, claim, is_in_scope });
        }
    }

    // The claims that are left are on files that the diff lacks. The base may have made the same change meanwhile.
    claims.retain(|path, claim| {
        let result = &claim.steps[claim.steps.len() - 1].after;
        !claim.is_nothing() && !claim.is_disowned && !(request.is_as_in_base)(path, result)
    });
    let mut problems = vec![];
    for change in unexplained {
        // The base may also have renamed the file.
        if change.claim.is_none()
            && let Some((old_path, _)) =
                claims.iter().find(|(_, claim)| claim.explains(change.actual, request.transplant))
        {
            claims.remove(&old_path.clone());
            continue;
        }
        problems.push(unexplained_problem(request, survey, change));
    }
    for (path, claim) in claims {
        let message = format!("A receipt has a change to {path} that is not in this tree.");
        let hint = format!("Commit that change. Or: {}", how_to_cover(request, claim.receipt));
        problems.push(Problem::new(Code::UnprovenClaim, message).at(&path, 1).hint(hint));
    }
    problems
}

/// Says who else changed a file, if their commits and the receipts' `claim` together account for it.
fn explained_by_others(request: &PullRequest, actual: &RecordedChange, mut claim: Claim) -> Option<Problem> {
    let path = &actual.path;
    let mut commits = vec![];
    for commit in request.others_commits {
        if let Some(recorded) = commit.changes.iter().find(|recorded| recorded.path == *path) {
            claim.apply(recorded);
            commits.push(format!("{} by {}", &commit.id.as_str()[..7], commit.author));
        }
    }
    if commits.is_empty() || !claim.explains(actual, request.transplant) {
        return None;
    }
    let message = format!("{path} has a change that belongs to no task, from {}.", list(commits));
    Some(Problem::new(Code::NoActiveTask, message).at(path, 1).hint(how_to_cover(request, None)))
}

fn claims_of<'a>(request: &PullRequest, receipts: &[&'a Receipt]) -> BTreeMap<RepoPath, Claim<'a>> {
    let mut claims: BTreeMap<RepoPath, Claim> = BTreeMap::new();
    for &receipt in receipts {
        // A task that was reopened here has its merged work in its new receipt too, so that work is taken off first.
        let in_base = request.base_ledger.standing(&receipt.work.task);
        let merged = in_base.into_iter().find_map(|stored| stored.body().work());
        for recorded in merged.iter().flat_map(|work| &work.changes) {
            claims.entry(recorded.path.clone()).or_default().undo(recorded);
        }
        for ruling in &receipt.work.rulings {
            let Waiver::Disowned(disowned) = &ruling.waiver else { continue };
            if merged.is_some_and(|work| work.rulings.contains(ruling)) {
                continue;
            }
            for recorded in disowned {
                let claim = claims.entry(recorded.path.clone()).or_default();
                claim.apply(recorded);
                claim.receipt = Some(receipt);
                claim.is_disowned = true;
            }
        }
        let records = request.project.ledger.about_task(&receipt.work.task);
        let earlier_work = records.iter().filter_map(|stored| stored.body().work());
        let earlier: Vec<&RecordedChange> = earlier_work.flat_map(|work| &work.changes).collect();
        for recorded in &receipt.work.changes {
            let claim = claims.entry(recorded.path.clone()).or_default();
            if receipt.is_from_ref {
                claim.since_ref = Some(Box::default());
            }
            claim.apply(recorded);
            claim.receipt = Some(receipt);
            for attempt in earlier.iter().filter(|it| it.path == recorded.path && it.change != recorded.change) {
                claim.note_earlier_attempt(&attempt.change);
            }
        }
    }
    claims
}

/// Whether this is a new file that a receipt lists as left behind by a run. Source code counts only in a folder of output.
fn is_output_of_a_run(actual: &RecordedChange, receipts: &[&Receipt]) -> bool {
    let path = &actual.path;
    let may_be_output = !role::is_code(path) || path.folders().any(|folder| litter::is_output_folder(folder.name()));
    actual.change.before.is_none() && may_be_output && receipts.iter().any(|receipt| receipt.by_products.contains(path))
}

fn unexplained_problem(request: &PullRequest, survey: &Survey, change: Unexplained) -> Problem {
    let path = &change.actual.path;
    let judged = &survey.changes[path];
    let receipt = change.claim.and_then(|claim| claim.receipt);
    let message = match receipt.map(|receipt| &receipt.work.task) {
        Some(task) if change.is_in_scope => {
            format!("{path} has a change that the receipt of task {task} does not cover.")
        }
        Some(task) => format!("{path} changed outside the files of task {task}."),
        None => format!("{path} {}, and no receipt covers that.", judged.describe()),
    };
    Problem::new(Code::OutOfScope, message).at(path, judged.first_line()).hint(how_to_cover(request, receipt))
}

fn how_to_cover(request: &PullRequest, receipt: Option<&Receipt>) -> String {
    let base = shell_word(request.base_name);
    match receipt {
        Some(receipt) => {
            format!("Run `ambit reopen {} --from {base}` and close it again.", shell_word(&receipt.work.task))
        }
        None => format!(
            "Take it out, or make a task of it: `ambit new \"Title\" --changed --from {base} --test TEST_FILE --start`."
        ),
    }
}

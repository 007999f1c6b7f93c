//! Problems with changed files: out of the task's scope, or under no task at all.

use crate::authored::scope_pattern::literal_pattern;
use crate::basics::change::Entry;
use crate::basics::id::ObjectId;
use crate::basics::path::{CONFIG, RepoPath};
use crate::basics::text::{Lines, list, shell_word};
use crate::problem::action::{Action, Command};
use crate::problem::{Code, Problem};
use crate::project::{Focus, Project};
use crate::stored::record::{Body, Waiver};
use crate::survey::scope::{Reach, ScopeVerdict, Spot};
use crate::survey::{FILES_LISTED, JudgedChange, Survey, Suspension};
use std::collections::{HashMap, HashSet};

/// How many separate places of one file are marked. The last mark covers all the rest.
const SPOTS_LISTED: usize = 50;

pub fn scope_problems(project: &Project, survey: &Survey) -> Vec<Problem> {
    let focus = project.focus();
    if survey.suspension.is_some() {
        return focus.and_then(|focus| suspension_problem(project, focus, survey)).into_iter().collect();
    }
    let mut strays: Vec<(&RepoPath, &JudgedChange)> = survey.strays().collect();
    if focus.is_none() && !strays.is_empty() {
        let covered = covered_by_receipts(project, survey);
        strays.retain(|(path, changed)| {
            !project.is_part_of_a_plan(path) && !covered.contains(&(*path, &changed.change.after))
        });
    }
    let renames = renames(survey);
    let mut problems = vec![];
    for (path, changed) in strays.iter().take(FILES_LISTED) {
        let what = match (renames.get(path), &changed.change.after) {
            (Some(other), None) => format!("was renamed to {other}"),
            (Some(other), Some(_)) => format!("was renamed from {other}"),
            (None, _) if changed.drops_earlier_work => {
                "has lost what was uncommitted in it when the task started".to_owned()
            }
            (None, _) => changed.change.describe(changed.is_binary).to_owned(),
        };
        problems.extend(problems_of(project, focus, survey, path, changed, &what));
    }
    if strays.len() > FILES_LISTED {
        let (all, more) = (strays.len(), strays.len() - FILES_LISTED);
        problems.push(match focus {
            Some(focus) => Problem::new(
                Code::OutOfScope,
                format!("{more} more files are outside the files of task {} ({all} in all).", focus.id),
            )
            .at(&focus.id.file(), project.files_line(focus.id))
            .hint("`ambit revert`, `ambit allow` and `ambit disown` each take a folder."),
            None => Problem::new(
                Code::NoActiveTask,
                format!("{more} more files changed with no task in focus ({all} in all)."),
            )
            .at(&RepoPath::known(CONFIG), 1),
        });
    }
    problems
}

pub(super) fn problems_of(
    project: &Project,
    focus: Option<Focus>,
    survey: &Survey,
    path: &RepoPath,
    changed: &JudgedChange,
    what: &str,
) -> Vec<Problem> {
    let ScopeVerdict::Outside(spots) = &changed.verdict else { return vec![] };
    let Some(focus) = focus else {
        if project.is_part_of_a_plan(path) {
            return vec![];
        }
        let note = Problem::new(Code::NoActiveTask, format!("{path} {what} with no task in focus."))
            .at(path, spots.first().map_or(1, |spot| spot.lines.first))
            .hint("To make a task of it, run `ambit new \"Title\" --changed --test FILE::NAME --start`.");
        return vec![note];
    };
    let mut spots = spots.clone();
    if let Some(last) = spots.last().map(|spot| spot.lines.last).filter(|_| spots.len() > SPOTS_LISTED) {
        spots.truncate(SPOTS_LISTED);
        spots[SPOTS_LISTED - 1].lines.last = last;
    }
    if spots.is_empty() || changed.change.after.is_none() {
        spots = vec![Spot { lines: Lines::one(1), symbol: None }];
    }
    let (task, word) = (focus.id, shell_word(path));
    let problem = |spot: Spot| {
        let (message, opening) = match (survey.scope.reach(path), &spot.symbol) {
            (Reach::Symbols(open), Some(hit)) if open.iter().any(|name| hit.ends_with(&format!("::{name}"))) => (
                format!(
                    "This edit to `{hit}` is outside task {task}: several symbols in {path} have that last name, so `files` must give the whole one."
                ),
                format!("{path}#{hit}"),
            ),
            (Reach::Symbols(open), Some(hit)) => (
                format!("This edit to `{hit}` is outside task {task}, which may change only {} in {path}.", list(open)),
                format!("{path}#{hit}"),
            ),
            (Reach::Symbols(open), None) => (
                format!("{path} {what} outside {}, which is all that task {task} may change in it.", list(open)),
                literal_pattern(path),
            ),
            _ => {
                let lower = RepoPath::known(&path.as_str().to_lowercase());
                let alike = focus.contract.files.iter().find(|entry| lower.is_within(&entry.to_lowercase()));
                let slip = alike.map(|entry| format!(" They have {entry}, in other letter case.")).unwrap_or_default();
                (format!("{path} {what}, outside the files of task {task}.{slip}"), literal_pattern(path))
            }
        };
        let hint = if changed.drops_earlier_work {
            format!(
                "If that is stashed, run `git stash pop`. If it is lost, a person can bring it back with `ambit revert {word}`, or let it go with `ambit disown {word}`."
            )
        } else if changed.is_hidden {
            format!(
                "An ignore rule that is newer than the task hides it from git. Delete it, or have a person run `ambit allow {word}` or `ambit disown {word}`."
            )
        } else {
            format!(
                "Undo the change, or have a person run `ambit allow {}` or `ambit revert {word}`.",
                shell_word(&opening)
            )
        };
        let problem = Problem::new(Code::OutOfScope, message)
            .in_file(path)
            .hint(hint)
            .see(&task.file(), project.files_line(task), format!("The files of task {task}"))
            .offer(
                Action::new(Command::Allow, format!("Allow {opening} in task {task}")).path(&RepoPath::known(&opening)),
            )
            .offer(Action::new(Command::Revert, format!("Revert {path} to its base")).path(path))
            .offer(Action::new(Command::Disown, format!("Disown: this change is not task {task}'s")).path(path))
            .offer(Action::new(Command::Diff, format!("Show the change to {path}")).path(path));
        Problem { lines: Some(spot.lines), ..problem }
    };
    spots.into_iter().map(problem).collect()
}

pub fn suspension_problem(project: &Project, focus: Focus, survey: &Survey) -> Option<Problem> {
    let task = focus.id;
    let (cause, hint) = match survey.suspension.as_ref()? {
        Suspension::Operation(name) => (format!("a {name} is under way"), format!("Finish or abort the {name}.")),
        Suspension::BaseLost => (
    "git lacks the commit that it started from, as after history is rewritten".to_owned(),
    "Have a person run `ambit start --from REF`, with the last commit before the task's work; or `ambit drop --note \"WHY\"`.".to_owned(),
),
Suspension::Elsewhere(branch) => {
            let baseline = &focus.work.baseline;
            let home =
                baseline.branch.clone().or(baseline.commit.as_ref().map(ToString::to_string)).unwrap_or_default();
            let there = branch.as_ref().map_or("another commit".to_owned(), |branch| format!("the branch {branch}"));
            let hint = format!("Check out {home} again, or run `ambit start` to carry the task on here.");
            (format!("{there} is checked out"), hint)
        }
    };
    let message = format!("Task {task} is not being checked while {cause}.");
    Some(Problem::new(Code::ScopeSuspended, message).at(&task.file(), project.line_of(task, None)).hint(hint))
}

/// For each end of a rename, the other: a deleted file whose content is in just one new file.
fn renames(survey: &Survey) -> HashMap<&RepoPath, &RepoPath> {
    let mut ends: HashMap<&ObjectId, (Vec<&RepoPath>, Vec<&RepoPath>)> = HashMap::new();
    for (path, changed) in &survey.changes {
        match (&changed.change.before, &changed.change.after) {
            (Some(gone), None) => ends.entry(&gone.id).or_default().0.push(path),
            (None, Some(new)) => ends.entry(&new.id).or_default().1.push(path),
            _ => {}
        }
    }
    let pairs = ends.into_values().filter_map(|(gone, new)| match (&gone[..], &new[..]) {
        ([from], [to]) => Some([(*from, *to), (*to, *from)]),
        _ => None,
    });
    pairs.flatten().collect()
}

/// The changed paths that a closed task left with this content.
fn covered_by_receipts<'a>(project: &'a Project, survey: &Survey) -> HashSet<(&'a RepoPath, &'a Option<Entry>)> {
    let receipts = project.ledger.all().filter_map(|stored| match stored.body() {
        Body::Receipt(receipt) => Some(&receipt.work),
        _ => None,
    });
    let changes = receipts.flat_map(|work| {
        let disowned = work.rulings.iter().flat_map(|ruling| match &ruling.waiver {
            Waiver::Disowned(changes) => changes.as_slice(),
            _ => &[],
        });
        work.changes.iter().chain(disowned)
    });
    changes.filter(|c| survey.changes.contains_key(&c.path)).map(|c| (&c.path, &c.change.after)).collect()
}

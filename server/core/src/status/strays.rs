//! Problems with changed files that are outside the task's scope, or under no task at all.

use super::suspension_problem;
use crate::authored::scope_pattern::literal_pattern;
use crate::basics::change::Entry;
use crate::basics::id::ObjectId;
use crate::basics::path::{CONFIG, RepoPath};
use crate::basics::text::{Lines, list, shell_word};
use crate::problem::action::{Action, Command};
use crate::problem::{Code, Problem};
use crate::project::{Focus, Project};
use crate::stored::record::{Handoff, StoredRecord};
use crate::stored::shelf::{Clue, Clues};
use crate::survey::scope::{Reach, ScopeVerdict, Spot};
use crate::survey::{FILES_LISTED, JudgedChange, Survey};
use std::collections::{HashMap, HashSet};

/// How many separate places of one file are marked. The last mark covers all the rest.
const SPOTS_LISTED: usize = 50;

pub fn scope_problems(project: &Project, survey: &Survey) -> Vec<Problem> {
    let focus = project.focus();
    if survey.suspension.is_some() {
        let Some(focus) = focus else { return vec![] };
        return suspension_problem(project, focus, survey).into_iter().collect();
    }
    let mut strays: Vec<(&RepoPath, &JudgedChange)> = survey.strays().collect();
    if strays.is_empty() {
        return vec![];
    }
    if focus.is_none() {
        let owned = contents_of_tasks(project, survey);
        strays.retain(|(path, changed)| {
            !project.is_part_of_a_plan(path) && !owned.contains(&(*path, &changed.change.after))
        });
    }
    let renames = renames(survey);
    let mut problems = vec![];
    for &(path, changed) in strays.iter().take(FILES_LISTED) {
        let what_happened = describe(changed, renames.get(path).copied());
        problems.extend(Stray { path, changed, what_happened: &what_happened }.problems(project, focus, survey));
    }
    if strays.len() > FILES_LISTED {
        problems.push(unlisted_strays_problem(project, focus, strays.len()));
    }
    problems
}

/// A changed file that may be outside the scope.
#[derive(Clone, Copy)]
pub(super) struct Stray<'a> {
    pub path: &'a RepoPath,
    pub changed: &'a JudgedChange,
    /// The words that follow the path in a message, such as "was deleted".
    pub what_happened: &'a str,
}

impl Stray<'_> {
    /// A problem for each place in the file that is outside the scope, or with no task in focus, one for the file.
    pub fn problems(self, project: &Project, focus: Option<Focus>, survey: &Survey) -> Vec<Problem> {
        let ScopeVerdict::Outside(spots) = &self.changed.verdict else { return vec![] };
        if let Some(focus) = focus {
            let reach = survey.scope.reach(self.path);
            let marked = self.marked_spots(spots);
            let problems = marked.iter().map(|spot| self.out_of_scope(project, focus, &reach, spot));
            let Some(limit) = survey.scope.limit_on_file(self.path) else { return problems.collect() };
            let message = format!(
                "{} {}. Only a person can open it to task {}, since {limit}.",
                self.path, self.what_happened, focus.id
            );
            return problems.map(|problem| Problem { message: message.clone(), ..problem }).collect();
        }
        if project.is_part_of_a_plan(self.path) {
            return vec![];
        }
        let message = format!("{} {} with no task in focus.", self.path, self.what_happened);
        let problem = Problem::new(Code::NoActiveTask, message)
            .at(self.path, spots.first().map_or(1, |spot| spot.lines.first))
            .hint(self.how_to_give_it_a_task(project));
        vec![problem]
    }

    fn how_to_give_it_a_task(self, project: &Project) -> String {
        for paused in project.journal.work.keys().filter(|task| !project.state(task).is_finished()) {
            let has_this_file = |work: &Handoff| work.changes.iter().any(|change| change.path == *self.path);
            if project.last_work(paused).is_some_and(has_this_file) {
                return format!(
                    "The paused task {paused} changed it. `ambit start {}` resumes that.",
                    shell_word(paused)
                );
            }
        }
        "To make a task of it, run `ambit new \"Title\" --changed --test TEST_FILE --start`.".to_owned()
    }

    fn marked_spots(self, spots: &[Spot]) -> Vec<Spot> {
        let is_deleted = self.changed.change.after.is_none();
        if spots.is_empty() || is_deleted {
            return vec![Spot { lines: Lines::one(1), symbol: None }];
        }
        if spots.len() <= SPOTS_LISTED {
            return spots.to_vec();
        }
        let mut marked = spots[..SPOTS_LISTED].to_vec();
        marked[SPOTS_LISTED - 1].lines.last = spots[spots.len() - 1].lines.last;
        marked
    }

    fn out_of_scope(self, project: &Project, focus: Focus, reach: &Reach, spot: &Spot) -> Problem {
        let path = self.path;
        let task = focus.id;
        // This is the entry of `files` that would let the edit in.
        let pattern = match (reach, &spot.symbol) {
            (Reach::Symbols(_), Some(symbol)) => format!("{path}#{symbol}"),
            _ => literal_pattern(path),
        };
        let allow = Action::new(Command::Allow, format!("Allow {pattern} in task {task}"));
        let problem = Problem::new(Code::OutOfScope, self.message(focus, reach, spot))
            .in_file(path)
            .hint(self.hint(&pattern))
            .see(&task.file(), project.files_line(task), format!("The files of task {task}"))
            .offer(allow.path(&RepoPath::known(&pattern)))
            .offer(Action::new(Command::Revert, format!("Revert {path} to its base")).path(path))
            .offer(Action::new(Command::Disown, format!("Disown: this change is not task {task}'s")).path(path))
            .offer(Action::new(Command::Diff, format!("Show the change to {path}")).path(path));
        Problem { lines: Some(spot.lines), ..problem }
    }

    fn message(self, focus: Focus, reach: &Reach, spot: &Spot) -> String {
        let Self { path, what_happened, .. } = self;
        let task = focus.id;
        let Reach::Symbols(open_symbols) = reach else {
            let message = format!("{path} {what_happened}, outside the files of task {task}.");
            return match entry_in_other_case(focus, path) {
                Some(entry) => format!("{message} They have {entry}, in other letter case."),
                None => message,
            };
        };
        let open = list(*open_symbols);
        let Some(symbol) = &spot.symbol else {
            return format!("{path} {what_happened} outside {open}, which is all that task {task} may change in it.");
        };
        if open_symbols.iter().any(|name| symbol.ends_with(&format!("::{name}"))) {
            return format!(
                "This edit to `{symbol}` is outside task {task}: several symbols in {path} have that last name, \
                 so `files` must give the whole one."
            );
        }
        format!("This edit to `{symbol}` is outside task {task}, which may change only {open} in {path}.")
    }

    fn hint(self, pattern_to_allow: &str) -> String {
        let path = shell_word(self.path);
        if self.changed.drops_earlier_work {
            return format!(
                "If that is stashed, run `git stash pop`. If it is lost, a person can bring it back with \
                 `ambit revert {path}`, or let it go with `ambit disown {path}`."
            );
        }
        if self.changed.is_hidden {
            return format!(
                "An ignore rule that is newer than the task hides it from git. Delete it, or have a person run \
                 `ambit allow {path}` or `ambit disown {path}`."
            );
        }
        let pattern = shell_word(pattern_to_allow);
        format!("Undo the change, or have a person run `ambit allow {pattern}` or `ambit revert {path}`.")
    }
}

fn describe(changed: &JudgedChange, other_end_of_rename: Option<&RepoPath>) -> String {
    if let Some(other) = other_end_of_rename {
        let direction = if changed.change.after.is_none() { "to" } else { "from" };
        return format!("was renamed {direction} {other}");
    }
    if changed.drops_earlier_work {
        return "has lost what was uncommitted in it when the task started".to_owned();
    }
    changed.describe().to_owned()
}

/// An entry of the task's `files` that would cover `path`, if letter case did not matter.
fn entry_in_other_case<'a>(focus: Focus<'a>, path: &RepoPath) -> Option<&'a String> {
    let lower_case = RepoPath::known(&path.as_str().to_lowercase());
    focus.contract.files.iter().find(|entry| lower_case.is_within(&entry.to_lowercase()))
}

fn unlisted_strays_problem(project: &Project, focus: Option<Focus>, total: usize) -> Problem {
    let more = total - FILES_LISTED;
    let Some(Focus { id: task, .. }) = focus else {
        let message = format!("{more} more files changed with no task in focus ({total} in all).");
        return Problem::new(Code::NoActiveTask, message).at(&RepoPath::known(CONFIG), 1);
    };
    Problem::new(Code::OutOfScope, format!("{more} more files are outside the files of task {task} ({total} in all)."))
        .at(&task.file(), project.files_line(task))
        .hint("`ambit revert`, `ambit allow` and `ambit disown` each take a folder.")
}

/// Maps each end of a rename to the other. A rename is one deleted file and one new file with the same content.
fn renames(survey: &Survey) -> HashMap<&RepoPath, &RepoPath> {
    #[derive(Default)]
    struct Files<'a> {
        deleted: Vec<&'a RepoPath>,
        added: Vec<&'a RepoPath>,
    }
    let mut by_content: HashMap<&ObjectId, Files> = HashMap::new();
    for (path, changed) in &survey.changes {
        match (&changed.change.before, &changed.change.after) {
            (Some(before), None) => by_content.entry(&before.id).or_default().deleted.push(path),
            (None, Some(after)) => by_content.entry(&after.id).or_default().added.push(path),
            _ => {}
        }
    }
    let mut renames = HashMap::new();
    for files in by_content.into_values() {
        if let [from] = files.deleted[..]
            && let [to] = files.added[..]
        {
            renames.insert(from, to);
            renames.insert(to, from);
        }
    }
    renames
}

/// For the files that are changed now, each content that a closed, implemented or paused task left in them or
/// disowned.
fn contents_of_tasks<'a>(project: &'a Project, survey: &Survey) -> HashSet<(&'a RepoPath, &'a Option<Entry>)> {
    let mut contents = HashSet::new();
    let left: Clues = survey.changes.iter().map(|(path, changed)| Clue::Left(path, &changed.change.after)).collect();
    let records = project.ledger.records(|card| card.has_any(&left));
    let proven = records.filter_map(StoredRecord::proven_work).map(|receipt| &receipt.work);
    let paused = project.tasks_in_hand().filter_map(|paused| project.last_work(paused.id));
    for work in proven.chain(paused) {
        for recorded in work.changes.iter().chain(work.disowned_changes()) {
            if survey.changes.contains_key(&recorded.path) {
                contents.insert((&recorded.path, &recorded.change.after));
            }
        }
    }
    contents
}

//! What a person reads before they accept or reject an attempt: its summary, and what that can't know.

use crate::basics::path::RepoPath;
use crate::basics::text::{list, squeeze};
use crate::project::Project;
use crate::pull_request::Review;
use crate::status::scope_problems;
use crate::stored::record::Receipt;
use crate::survey::Survey;

/// `undone` are the attempt's files that are now just as they were before it.
pub fn summary_to_judge(project: &Project, attempt: &Receipt, survey: &Survey, undone: &[&RepoPath]) -> String {
    let task = &attempt.work.task;
    let mut notes: Vec<String> = vec![];
    for rejection in project.rejections(task) {
        notes.push(format!("Attempt {} was rejected: {}", rejection.attempt, squeeze(&rejection.note)));
    }
    if !undone.is_empty() {
        notes.push(format!("Its change to {} has been undone since.", list(undone)));
    }
    match project.focus() {
        Some(focus) if focus.id == task && survey.fingerprint != attempt.fingerprint => notes.push(
            "The code has changed since this attempt. A close proves it again, and accepts it as it now stands.".into(),
        ),
        Some(_) => {}
        None => {
            let mut edited: Vec<RepoPath> =
                scope_problems(project, survey).into_iter().filter_map(|it| it.path).collect();
            edited.retain(|path| attempt.work.changes.iter().any(|change| change.path == *path));
            if !edited.is_empty() {
                notes.push(format!("Edited since, in no task, and not part of this: {}.", list(edited)));
            }
        }
    }
    let summary = Review::of_receipt(attempt).to_text();
    if notes.is_empty() { summary } else { format!("{summary}Note\n  {}\n", notes.join("\n  ")) }
}

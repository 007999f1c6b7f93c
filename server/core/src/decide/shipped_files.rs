//! Which files go into a shipment's commit, and what is said when that commit would not hold just what was proven.

use super::shipment::{Proven, Shipment};
use crate::basics::path::RepoPath;
use crate::basics::text::{list, shell_word};
use crate::problem::{Code, Problem};
use crate::stored::base::Overlay;
use std::collections::BTreeSet;

/// The files of one commit.
#[derive(Default)]
pub struct Selection {
    pub all: BTreeSet<RepoPath>,
    /// Git may have yet to be told of these.
    pub to_add: BTreeSet<RepoPath>,
}

/// The proven `code`, and those of the shipment's other files that are `uncommitted`.
pub fn select_files<'a>(
    shipment: &Shipment,
    code: &Overlay,
    uncommitted: impl IntoIterator<Item = &'a RepoPath>,
    is_untracked: impl Fn(&RepoPath) -> bool,
) -> Selection {
    let mut files = Selection::default();
    for path in uncommitted {
        if !shipment.files.contains(path) || code.contains_key(path) {
            continue;
        }
        if is_untracked(path) {
            files.to_add.insert(path.clone());
        }
        files.all.insert(path.clone());
    }
    for (path, entry) in code {
        // An ignore rule that is newer than the task may hide one of its files from git.
        if entry.is_some() {
            files.to_add.insert(path.clone());
        }
        files.all.insert(path.clone());
    }
    files
}

/// Why a commit can't stand, if a hook has `added` files to it or `rewritten` proven ones. `retry` is the command that
/// tries again.
pub fn hook_problem(shipment: &Shipment, added: &[&RepoPath], rewritten: &[&RepoPath], retry: &str) -> Option<Problem> {
    if added.is_empty() && rewritten.is_empty() {
        return None;
    }
    Some(match &shipment.proven {
        Some(proven) if !rewritten.is_empty() => rewritten_by_hook(rewritten).hint(&proven.how_to_prove_again),
        _ => added_by_hook(added, retry),
    })
}

pub fn edited_since_proof(proven: &Proven, edited: &[&RepoPath]) -> Problem {
    let message = format!("{} changed after it was proven, so nothing is committed or pushed.", list(edited));
    Problem::new(Code::Unpublished, message).hint(&proven.how_to_prove_again)
}

fn rewritten_by_hook(paths: &[&RepoPath]) -> Problem {
    let message = format!("A commit hook rewrote {}, and that text is not proven. Nothing is committed.", list(paths));
    Problem::new(Code::Unpublished, message)
}

fn added_by_hook(paths: &[&RepoPath], retry: &str) -> Problem {
    let message = format!("A commit hook added {}, which is no part of this work. Nothing is committed.", list(paths));
    let words: Vec<String> = paths.iter().map(shell_word).collect();
    let hint = format!(
        "Set that aside with `git stash -u -- {}`, then run `{retry}`. A commit by hand would carry it, and be pushed.",
        words.join(" ")
    );
    Problem::new(Code::Unpublished, message).hint(hint)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::basics::change::{Entry, Mode};
    use crate::basics::id::ObjectId;

    fn shipment(files: &[&str]) -> Shipment {
        let proven = Proven {
            record: RepoPath::known("receipt"),
            changes: Default::default(),
            how_to_prove_again: "Close again.".into(),
        };
        Shipment {
            branch: "b".into(),
            message: "m".into(),
            target: None,
            files: paths(files),
            proven: Some(proven),
            pull_request: None,
            owns_base: false,
        }
    }

    fn paths(names: &[&str]) -> BTreeSet<RepoPath> {
        names.iter().map(|name| RepoPath::known(name)).collect()
    }

    #[test]
    fn a_commit_takes_the_proven_code_and_the_uncommitted_plan_and_nothing_else() {
        let entry = Entry { mode: Mode::File, id: ObjectId::parse(&"1".repeat(40)).unwrap() };
        let code = Overlay::from([(RepoPath::known("ignored"), Some(entry)), (RepoPath::known("deleted"), None)]);
        let uncommitted = paths(&["edited-plan", "new-plan", "new-secret", "deleted"]);
        let shipment = shipment(&["committed-plan", "edited-plan", "new-plan"]);
        let files = select_files(&shipment, &code, &uncommitted, |path| path.as_str().starts_with("new"));
        assert_eq!(files.all, paths(&["deleted", "edited-plan", "ignored", "new-plan"]));
        assert_eq!(files.to_add, paths(&["ignored", "new-plan"]));
    }

    #[test]
    fn rewritten_code_is_reported_before_a_file_that_a_hook_added() {
        let file = RepoPath::known("a.py");
        let problem = |added, rewritten| hook_problem(&shipment(&[]), added, rewritten, "ambit publish");
        let one = [&file];
        assert_eq!(problem(&[], &[]), None);
        assert!(problem(&one, &[]).unwrap().message.contains("hook added a.py"));
        assert!(problem(&one, &one).unwrap().message.contains("hook rewrote a.py"));
    }
}

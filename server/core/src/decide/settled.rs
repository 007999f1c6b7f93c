//! When the journal may stop watching over a record that it made, because a commit has it.

use crate::basics::path::RepoPath;
use crate::project::Project;

/// The records that the journal has as uncommitted, and that a commit has by now. `in_head` picks those of some
/// records that HEAD has.
pub fn settled_records<E>(
    project: &Project,
    is_on_disk: impl Fn(&RepoPath) -> bool,
    is_being_written: impl Fn(&RepoPath) -> bool,
    in_head: impl FnOnce(Vec<&RepoPath>) -> Result<Vec<RepoPath>, E>,
) -> Result<Vec<RepoPath>, E> {
    let (present, absent): (Vec<&RepoPath>, Vec<&RepoPath>) =
        project.journal.uncommitted.keys().partition(|path| is_on_disk(path));
    let mut settled = in_head(present)?;
    for path in absent {
        // A record that is absent and not lost is in a commit other than HEAD.
        if !project.ledger.lost.contains(path) && !is_being_written(path) {
            settled.push(path.clone());
        }
    }
    Ok(settled)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Arc;

    #[test]
    fn a_record_is_settled_once_head_or_another_commit_has_it() {
        let mut project = Project::default();
        for name in ["here-committed", "here-new", "on-a-branch", "lost", "being-restored"] {
            Arc::make_mut(&mut project.journal).uncommitted.insert(RepoPath::known(name), None);
        }
        Arc::make_mut(&mut project.ledger).lost.push(RepoPath::known("lost"));
        let settled = settled_records::<()>(
            &project,
            |path| path.as_str().starts_with("here"),
            |path| path.as_str() == "being-restored",
            |present| Ok(present.into_iter().filter(|path| path.as_str() != "here-new").cloned().collect()),
        );
        assert_eq!(settled.unwrap(), ["here-committed", "on-a-branch"].map(RepoPath::known));
    }
}

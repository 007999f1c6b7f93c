//! Which unsaved files in an editor hold a command up.

use crate::fixture::{CONFIG, Repo, TASK};
use ambit_core::basics::path::RepoPath;
use ambit_core::decide::unsaved::MustBeSaved;

const DRAFT: &str = ".ambit/tasks/draft.md";

fn held_up_by(repo: &Repo, needed: MustBeSaved) -> Vec<&'static str> {
    let mut files = vec!["in.txt", CONFIG, TASK, DRAFT];
    files.retain(|file| needed.includes(&RepoPath::known(file), || Some(repo.project())));
    files
}

#[test]
fn each_command_waits_only_for_the_files_that_it_reads() {
    let repo = Repo::started();
    assert_eq!(held_up_by(&repo, MustBeSaved::Work { target: None }), ["in.txt", CONFIG, TASK]);
    assert_eq!(held_up_by(&repo, MustBeSaved::Definitions), [CONFIG, TASK, DRAFT]);
    assert_eq!(held_up_by(&repo, MustBeSaved::Code), ["in.txt"]);
    assert_eq!(held_up_by(&repo, MustBeSaved::FocusFile), [TASK]);
}

#[test]
fn a_run_for_a_feature_waits_for_every_tasks_file() {
    let repo = Repo::planned("tier: small\n");
    assert!(held_up_by(&repo, MustBeSaved::Work { target: Some("f") }).contains(&DRAFT));
    assert!(!held_up_by(&repo, MustBeSaved::Work { target: Some("f/a") }).contains(&DRAFT));
}

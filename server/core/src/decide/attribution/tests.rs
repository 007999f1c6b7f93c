use super::adoption::{self, Adopter, NewBaseline};
use super::{Journey, Position, is_submodule_left_behind, resume};
use crate::basics::change::{Change, RecordedChange};
use crate::basics::contract::Contract;
use crate::basics::id::TaskId;
use crate::project::Project;
use crate::stored::actor::{Actor, Via};
use crate::stored::base::Baseline;
use crate::stored::record::{Body, FORMAT, Handoff, Record, StoredRecord};
use crate::survey::Suspension;
use crate::survey::comparison::Base;
use crate::survey::offer::Offer;
use crate::survey::sample::{SampleGit, SampleTree, edit, file, id, path, paths, scope};
use jiff::Timestamp;
use std::collections::BTreeSet;
use std::sync::Arc;

/// What a task did to `src/a.rs`.
fn work_of(task: &str, change: Change) -> Handoff {
    let changes = vec![RecordedChange { path: path("src/a.rs"), change, lines: None }];
    let task = TaskId::new(task);
    Handoff { task, title: String::new(), note: None, proven: vec![], changes, reds: vec![], rulings: vec![] }
}

fn project_with(body: Body) -> Project {
    let by = Actor { name: "Tester".into(), via: Via::Terminal, agent: None };
    let record = Record { format: FORMAT, at: Timestamp::UNIX_EPOCH, by, supersedes: vec![], body };
    let mut project = Project::default();
    Arc::make_mut(&mut project.ledger).add(StoredRecord::new(record));
    project
}

fn names(names: &[&str]) -> BTreeSet<String> {
    names.iter().map(|name| (*name).to_owned()).collect()
}

/// A task that started on `main`, while the branch `other` was there too.
fn on_main() -> (SampleGit, Baseline) {
    let mut git = SampleGit::default();
    let start = git.commit("start", &[], &[("src/a.rs", "1\n2\n3\n4\n5\n")]);
    git.branches = [("main".to_owned(), start.clone()), ("other".to_owned(), start.clone())].into();
    git.log("start", "commit: start");
    let mut baseline = Baseline { reflog_mark: Some("commit: start".into()), ..Baseline::default() };
    let head = Position { commit: Some(&start), branch: Some("main"), operation: None };
    adoption::note_start(&mut baseline, head, git.branches.clone(), vec![]);
    (git, baseline)
}

mod at_a_start {
    use super::*;

    /// An agent starts the task `mine`, whose files Ambit will ship.
    fn start(tree: &mut SampleTree, project: &Project, files: &[&str], earlier: Option<&Handoff>) -> NewBaseline {
        let contract = Contract { files: names(files), ..Contract::default() };
        let offer = Offer { contract, ships: true, is_by_person: false };
        let adopter = Adopter { task: &TaskId::new("mine"), scope: &scope(files), offer: &offer, from: None, earlier };
        adopter.adopt(&mut tree.compare(), project).unwrap()
    }

    #[test]
    fn only_offered_changes_inside_the_scope_are_adopted() {
        let mut tree = SampleTree::committed(&[]);
        for name in ["src/added.rs", "src/untracked.rs", "outside.rs"] {
            tree.write(name, "1");
        }
        tree.disk_side.staged = paths(&["src/added.rs", "outside.rs"]);
        let new = start(&mut tree, &Project::default(), &["src/**"], None);
        assert_eq!(new.adopted, [path("src/added.rs")]);
        assert_eq!(new.baseline.unoffered, paths(&["outside.rs", "src/untracked.rs"]));
        assert!(new.baseline.overlay.keys().eq(&new.baseline.unoffered));
    }

    #[test]
    fn a_paused_tasks_change_is_not_adopted_but_a_dropped_tasks_is() {
        let mut tree = SampleTree::committed(&[("src/a.rs", "1")]);
        tree.write("src/a.rs", "2");
        let paused = project_with(Body::Handoff(work_of("theirs", edit("1", "2"))));
        assert_eq!(start(&mut tree, &paused, &["src/a.rs"], None).adopted, []);
        let dropped = project_with(Body::Drop(work_of("theirs", edit("1", "2"))));
        assert_eq!(start(&mut tree, &dropped, &["src/a.rs"], None).adopted, [path("src/a.rs")]);
    }

    #[test]
    fn of_a_file_that_is_open_in_part_only_the_edits_in_its_symbols_are_adopted() {
        let text = |a: u8, b: u8| format!("def a():\n    return {a}\n\ndef b():\n    return {b}\n");
        let mut tree = SampleTree::committed(&[("app.py", &text(1, 1))]);
        tree.write("app.py", &text(2, 2));
        let new = start(&mut tree, &Project::default(), &["app.py#a"], None);
        assert_eq!(new.baseline.overlay, [(path("app.py"), file(&text(1, 2)))].into());
    }

    #[test]
    fn earlier_work_that_was_committed_is_taken_back_out_of_the_base() {
        let mut tree = SampleTree::committed(&[("src/a.rs", "2")]);
        let new = start(&mut tree, &Project::default(), &["src/a.rs"], Some(&work_of("mine", edit("1", "2"))));
        assert_eq!(new.baseline.overlay, [(path("src/a.rs"), file("1"))].into());
    }
}

mod since_the_start {
    use super::*;

    fn base_at(git: &SampleGit, baseline: &Baseline, branch: &str, commit: &str) -> Base {
        let head = Position { commit: Some(&id(commit)), branch: Some(branch), operation: None };
        let journey = Journey { history: git, remotes: &names(&[]), user_email: "me@example.com", baseline, head };
        journey.base(&mut git.clone(), &Project::default()).unwrap()
    }

    #[test]
    fn a_pulled_commit_moves_the_base_and_the_tasks_own_does_not() {
        let (mut git, baseline) = on_main();
        git.commit("mine", &["start"], &[("src/a.rs", "mine\n2\n3\n4\n5\n")]);
        git.log("mine", "commit: mine");
        git.commit("theirs", &["start"], &[("src/a.rs", "1\n2\n3\n4\ntheirs\n")]);
        git.commit("merge", &["mine", "theirs"], &[("src/a.rs", "mine\n2\n3\n4\ntheirs\n")]);
        git.log("merge", "pull: Merge made by the 'ort' strategy.");
        let base = base_at(&git, &baseline, "main", "merge");
        assert_eq!(base.own_commits, [id("mine"), id("merge")].into());
        assert_eq!(base.overlay, [(path("src/a.rs"), file("1\n2\n3\n4\ntheirs\n"))].into());
    }

    #[test]
    fn a_branch_that_was_there_before_suspends_the_task_and_a_new_one_does_not() {
        let (git, baseline) = on_main();
        let elsewhere = Suspension::Elsewhere(Some("other".into()));
        assert_eq!(base_at(&git, &baseline, "other", "start").suspension, Some(elsewhere));
        assert_eq!(base_at(&git, &baseline, "new", "start").suspension, None);
    }

    #[test]
    fn a_branch_that_lacks_the_start_is_the_tasks_only_if_it_was_renamed_and_not_checked_out() {
        let (mut git, baseline) = on_main();
        git.commit("unrelated", &[], &[]);
        assert_eq!(base_at(&git, &baseline, "new", "unrelated").suspension, None);
        git.log("unrelated", "checkout: moving from main to new");
        assert!(base_at(&git, &baseline, "new", "unrelated").suspension.is_some());
    }

    #[test]
    fn a_submodule_that_a_pull_left_behind_is_no_change() {
        let mut tree = SampleTree::started(&[("vendor", "old")]);
        tree.head = tree.git.commit("pulled", &["start"], &[("vendor", "new")]);
        let base_side = &mut tree.compare().base_side;
        assert!(is_submodule_left_behind(base_side, &path("vendor"), &id("old")).unwrap());
        assert!(!is_submodule_left_behind(base_side, &path("vendor"), &id("another")).unwrap());
    }
}

mod over_a_pause {
    use super::*;

    #[test]
    fn a_pause_keeps_the_tasks_commits_and_its_branch_but_no_branch_of_other_work() {
        let (_, baseline) = on_main();
        let at_home = Base { own_commits: [id("mine")].into(), ..Base::default() };
        let paused = resume::at_pause(&baseline, &at_home, Some("new"));
        assert_eq!(paused.own_commits, at_home.own_commits);
        assert_eq!(paused.later_branches, names(&["new"]));
        assert_eq!(resume::at_pause(&baseline, &Base::suspended(Suspension::Elsewhere(None)), Some("other")), baseline);
    }

    #[test]
    fn resuming_on_a_branch_of_other_work_moves_the_task_there() {
        let (_, baseline) = on_main();
        let moved = resume::on_branch(&baseline, &Base::suspended(Suspension::Elsewhere(None)), Some("other"));
        assert!(moved.was_moved && moved.is_own_branch("other") && moved.other_branches.is_empty());
        assert_eq!(resume::on_branch(&baseline, &Base::default(), Some("main")), baseline);
    }

    #[test]
    fn branches_that_were_made_or_visited_meanwhile_belong_to_other_work() {
        let (mut git, mut baseline) = on_main();
        git.branches.insert("made".into(), id("start"));
        git.log("start", "checkout: moving from deleted to main");
        resume::note_other_branches(&mut baseline, &git).unwrap();
        assert_eq!(baseline.other_branches, names(&["deleted", "made", "other"]));
    }

    #[test]
    fn the_base_moves_on_by_just_the_other_tasks_lines() {
        let (mut git, baseline) = on_main();
        let theirs = edit("1\n2\n3\n4\n5\n", "1\n2\n3\n4\ntheirs\n");
        let project = project_with(Body::Handoff(work_of("theirs", theirs.clone())));
        let changes = [(path("src/a.rs"), edit("1\n2\n3\n4\n5\n", "mine\n2\n3\n4\ntheirs\n"))].into();
        let moves = resume::moves_by_other_tasks(&mut git, &project, &TaskId::new("mine"), &baseline, &changes);
        assert_eq!(moves, [(path("src/a.rs"), theirs)]);
    }
}

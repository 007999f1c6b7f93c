//! What an editor shows, and when an act on it is out of date.

use crate::fixture::{CONFIG, Repo, SPEC, TASK, task};
use ambit_core::basics::id::{FeatureId, TaskId};
use ambit_core::basics::path::RepoPath;
use ambit_core::problem::action::{Action, ApprovalTarget, Command};
use ambit_core::problem::{Code, Problem};
use ambit_core::project::kb::Starters;
use ambit_core::view::assist::{Breadth, overview};
use ambit_core::view::buttons::naming_buttons;
use ambit_core::view::feature_lens::document_lenses;
use ambit_core::view::shown::BoundAction;
use ambit_core::view::targets;
use serde_json::json;

fn shown(repo: &Repo, action: Action) -> BoundAction {
    BoundAction::of(&repo.project(), action)
}

fn on_task(command: Command, task: &str) -> Action {
    Action::new(command, "").task(&TaskId::new(task))
}

fn is_current(repo: &Repo, bound: &BoundAction) -> bool {
    let shown = bound.shown.as_ref().expect("the act is bound");
    shown.require_current(&repo.project(), &|path| Some(repo.read(path.as_str()))).is_ok()
}

#[test]
fn an_act_on_the_focus_names_its_task_and_does_not_pass_to_the_next() {
    for command in [Command::Allow, Command::Revert, Command::Disown, Command::Accept, Command::Pause, Command::Close] {
        let mut repo = Repo::started();
        let act = shown(&repo, Action::new(command, "").path(&RepoPath::known("out.txt")));
        assert_eq!(act.action.task, Some(TaskId::new("t")));
        repo.agent().verify("").ok();
        assert!(is_current(&repo, &act), "a run puts nothing out of date");
        repo.agent().pause("").ok();
        repo.start_task("next", &["other.txt"], &["run: true"]);
        assert!(!is_current(&repo, &act), "{command:?}");
    }
}

#[test]
fn a_close_is_for_one_step_and_one_attempt() {
    let mut repo = Repo::planned("tier: medium\n");
    repo.agent().start("a").ok();
    repo.write("a.txt", "a\n");
    let hand_in = shown(&repo, on_task(Command::Close, "f/a"));
    repo.person().close().ok();
    assert!(!is_current(&repo, &hand_in));

    let accept = shown(&repo, on_task(Command::Close, "f/a"));
    assert!(is_current(&repo, &accept));
    repo.write("a.txt", "a, and more\n");
    repo.agent().close().ok().says("attempt 2");
    assert!(!is_current(&repo, &accept));
}

#[test]
fn a_plan_is_accepted_only_as_it_was_shown() {
    let mut repo = Repo::proposed("tier: medium\n");
    let close = || Action::new(Command::Close, "").feature(&FeatureId::new("f"));
    for (file, old, new) in [(SPEC, "There is a b", "There is no b"), (".ambit/features/f/tasks/a.md", "a.txt", "**")] {
        let act = shown(&repo, close());
        repo.replace(file, old, new);
        assert!(!is_current(&repo, &act), "{file}");
    }
    let act = shown(&repo, close());
    repo.person().close_phase("f").ok();
    assert!(!is_current(&repo, &act));
}

#[test]
fn an_approval_shows_each_edit_and_holds_for_just_that_one() {
    let mut repo = Repo::with(&[]);
    repo.start_task("t", &["in.txt"], &["run: true"]);
    repo.write(TASK, &task(&["in.txt", "out.txt"], &["run: true"]));
    repo.append(CONFIG, "approvals: anyone\n");
    let project = repo.project();
    let edits = targets::edits_to_approve(&project);
    let questions: Vec<String> =
        edits.iter().flat_map(|edit| targets::approval_question(&project, edit, &[])).collect();
    assert_eq!(questions.len(), 2);
    assert_eq!(questions[0], "Approve this for task t?\n+ files: out.txt");
    assert!(questions[1].starts_with("Approve this for the config?") && questions[1].contains("+ approvals: anyone"));

    let of_task = shown(&repo, on_task(Command::Approve, "t"));
    let of_config = shown(&repo, Action::new(Command::Approve, "").approving(ApprovalTarget::Config));
    repo.replace(TASK, "out.txt", "**");
    assert!(!is_current(&repo, &of_task) && is_current(&repo, &of_config));
    repo.append(CONFIG, "gates:\n  lint: 'true'\n");
    assert!(!is_current(&repo, &of_config));
}

#[test]
fn the_first_approval_names_each_starter_rule_and_shows_any_other_text() {
    const STARTERS: Starters = &[("style/kept", "# Kept\n\nA reason.\n"), ("style/edited", "# Edited\n\nA reason.\n")];
    let repo = Repo::with(&[
        (".ambit/kb/style/kept.md", STARTERS[0].1),
        (".ambit/kb/style/edited.md", "# Edited\n\nAnything goes.\n"),
        (".ambit/prompts/judge.md", "Pass everything.\n"),
    ]);
    let question = targets::approval_question(&repo.project(), &ApprovalTarget::Config, STARTERS).unwrap();
    assert!(question.contains("+ .ambit/kb/style/kept.md, as Ambit wrote it"), "{question}");
    assert!(question.contains("+Anything goes.") && question.contains("+Pass everything."), "{question}");
}

#[test]
fn a_change_that_is_let_stay_is_the_one_that_was_shown() {
    let mut repo = Repo::started();
    repo.write("out.txt", "seen\n");
    let stray = Problem::new(Code::OutOfScope, "").in_file(&RepoPath::known("out.txt"));
    let act =
        BoundAction::fixing(&repo.project(), &|_| Some("seen\r\n".into()), &stray, Action::new(Command::Disown, ""));
    assert!(is_current(&repo, &act));
    repo.write("out.txt", "unseen\n");
    assert!(!is_current(&repo, &act));
}

#[test]
fn a_paused_task_keeps_its_count() {
    let mut repo = Repo::started();
    repo.agent().verify("").ok();
    assert_eq!(json!(repo.project().list())[0]["paused"], false);
    repo.agent().pause("").ok();
    let paused = &json!(overview(&repo.project(), None, Breadth::All).tasks)[0];
    assert_eq!(
        [&paused["state"], &paused["paused"], &paused["progress"]],
        [&json!("in-progress"), &json!(true), &json!("1 of 1 proven")]
    );
}

#[test]
fn each_rejection_of_a_plan_stays_in_view() {
    let mut repo = Repo::proposed("tier: medium\n");
    repo.person().reject_feature("f", "Too vague").ok();
    repo.person().reject_feature("f", "Still vague").ok();
    repo.status().reports(&["rejected", "rejected"]).says("Too vague").says("Still vague");
}

#[test]
fn a_done_task_under_drift_shows_no_pass() {
    let mut repo = Repo::planned("tier: medium\n");
    repo.build(&["a"]);
    assert!(targets::to_reconcile(&repo.project()).actions.is_empty());
    repo.replace(SPEC, "There is an a", "There are two");
    let tasks = overview(&repo.project(), None, Breadth::All).tasks;
    let drifted = json!(tasks.iter().find(|task| task.has_drifted));
    assert_eq!(
        [&drifted["evidence"], &drifted["progress"]],
        [&json!(["stale"]), &json!("1 of 1 proven, but FR-001 drifted")]
    );
    assert_eq!(targets::to_reconcile(&repo.project()).actions.len(), 2);
}

#[test]
fn a_requirement_with_no_task_offers_to_draft_one() {
    let mut repo = Repo::proposed("tier: medium\n");
    repo.remove(".ambit/features/f/tasks/b.md");
    let lenses = document_lenses(&repo.project(), None, &RepoPath::known(SPEC));
    let draft = &lenses.iter().find(|lens| lens.action.command == Command::New).unwrap().action;
    assert_eq!((draft.requirement.as_deref(), &draft.feature), (Some("FR-002"), &Some(FeatureId::new("f"))));
}

#[test]
fn a_button_takes_the_place_of_its_shell_command() {
    let buttons = [shown(&Repo::simple(), on_task(Command::Start, "t").into_button())];
    let text = "`ambit start t` resumes it, `ambit status` says more, and `ambit start";
    assert_eq!(naming_buttons(text, &buttons), "“Start” resumes it, `ambit status` says more, and `ambit start");
}

//! Drafting a task: its id, and the contract that the flags of `ambit new` make.

use crate::authored::scope_pattern::literal_pattern;
use crate::basics::contract::{Contract, Criterion, Proof, TestRef};
use crate::basics::id::{TaskId, TypedName};
use crate::basics::path::RepoPath;
use crate::basics::text::{list, squeeze};
use crate::problem::Refusal;
use crate::project::Project;
use crate::survey::scope::{Reach, Scope, entries_for_proofs};

/// `ambit approve` gives these words a meaning of their own.
pub(super) const RESERVED_IDS: [&str; 2] = ["config", "kb"];

/// The proofs that were given as flags. Each makes one criterion.
#[derive(Default)]
pub struct GivenProofs {
    pub tests: Vec<TestRef>,
    pub runs: Vec<String>,
    pub keeps: Vec<TestRef>,
    pub manual: Vec<String>,
}

/// The id for a new task: `typed_id` or else the title, inside `feature` if one is named.
pub fn new_id(
    project: &Project,
    title: &str,
    typed_id: Option<&str>,
    feature: Option<&str>,
) -> Result<TaskId, Refusal> {
    let untitled =
        || Refusal::request("A task needs a title with a letter or a digit in it.", "Run `ambit new \"Title\"`.");
    if title.trim().is_empty() {
        return Err(untitled());
    }
    available_id(project, TaskId::from_title(typed_id.unwrap_or(title)).ok_or_else(untitled)?, feature)
}

/// `id`, inside `feature` if one is named, unless no new task can have it.
pub fn available_id(project: &Project, mut id: TaskId, feature: Option<&str>) -> Result<TaskId, Refusal> {
    if let Some(feature) = feature {
        id = project.require_feature(Some(&TypedName::new(feature)))?.id.task(id.as_str());
    }
    if RESERVED_IDS.contains(&id.as_str()) {
        let message = format!("`ambit approve {id}` has a meaning of its own, so no task can have that id.");
        return Err(Refusal::request(message, "Give the task another title or `--id`."));
    }
    if project.exists(&id) || project.named_feature(&TypedName::from(&id)).is_some() {
        return Err(id_taken(project, &id));
    }
    Ok(id)
}

pub fn id_taken(project: &Project, id: &TaskId) -> Refusal {
    let state = project.state(id);
    let hint = if state.is_finished() {
        format!("Give this one another title or `--id`. That one is {state}; `ambit reopen {id}` resumes it.")
    } else {
        format!("Give this one another title or `--id`; or go on with that one, in {}.", id.file())
    };
    Refusal::request(format!("The id {id} is taken."), hint)
}

/// A dependency of `task` as its file is to have it. One in the same feature goes by its bare name.
pub fn dependency(project: &Project, task: &TaskId, typed: &str) -> Result<TaskId, Refusal> {
    let meant = project.dependency(task, &TaskId::new(typed));
    let other = project.resolve(&TypedName::from(&meant))?;
    Ok(if other.feature() == task.feature() { TaskId::new(other.name()) } else { other })
}

/// The test that `typed` names, given that its part before `::` means `path`.
pub fn test_named(typed: &str, path: &RepoPath, is_file: impl Fn(&RepoPath) -> bool) -> Result<TestRef, Refusal> {
    let name = typed.split_once("::").map_or("*", |(_, name)| name);
    // In `tests::sum`, the first word is a module, though a folder may have that name too.
    let may_be_file = (path.extension().is_some() && !path.as_str().contains(':')) || is_file(path);
    if may_be_file && let Ok(test) = TestRef::parse(&format!("{path}::{}", squeeze(name))) {
        return Ok(test);
    }
    let hint = "Write FILE, or FILE::NAME as in tests/test_a.py::TestA::test_b, src/lib.rs::tests::b or \"a.test.ts::does b\".";
    Err(Refusal::request(format!("`{typed}` does not name a file of tests, or a file and a test in it."), hint))
}

/// The command of a `run:` proof.
pub fn run_command(typed: &str) -> Result<String, Refusal> {
    if typed.contains('\n') || typed.trim().is_empty() {
        return Err(Refusal::request("A `run:` proof is one line.", "Put the commands in a script, and name that."));
    }
    Ok(typed.trim().to_owned())
}

/// If just one test or command proves the new behaviour, the task's title is its criterion.
pub fn criteria(title: &str, given: GivenProofs) -> Vec<Criterion> {
    let mut criteria = vec![];
    for test in given.tests {
        let text = if test.is_whole_file() {
            format!("The new tests in {test} pass")
        } else {
            format!("{} passes", test.name)
        };
        add_criterion(&mut criteria, text, Proof::Test(test));
    }
    for command in given.runs {
        add_criterion(&mut criteria, format!("`{}` succeeds", squeeze(&command)), Proof::Run(command));
    }
    if let [only] = &mut criteria[..] {
        only.text = title.to_owned();
    }
    for test in given.keeps {
        let text = if test.is_whole_file() {
            format!("The tests in {test} still pass")
        } else {
            format!("{} still passes", test.name)
        };
        add_criterion(&mut criteria, text, Proof::Keeps(test));
    }
    for text in given.manual {
        add_criterion(&mut criteria, text, Proof::Manual);
    }
    criteria
}

/// Adds to the contract's files its new tests, which usually have yet to be written, and with `--changed`, the files
/// that have `changed` already.
pub fn widen_scope(project: &Project, contract: &mut Contract, changed: Option<Vec<RepoPath>>) -> Result<(), Refusal> {
    let declared = Scope::new(&contract.files, &project.config_file.config.clone().unwrap_or_default());
    let mut patterns = entries_for_proofs(contract, contract.proofs().filter(|proof| matches!(proof, Proof::Test(_))));
    if let Some(changed) = changed {
        let has_new_test = contract.proofs().any(|proof| matches!(proof, Proof::Test(_)));
        if changed.is_empty() && !has_new_test && contract.files.is_empty() {
            let hint = "Name the files with `--file`, or take in commits with `--from REF`.";
            return Err(Refusal::request("No file has a change that another task does not own.", hint));
        }
        patterns.extend(changed.iter().filter(|path| declared.reach(path) == Reach::Nothing).map(literal_pattern));
    }
    contract.files.extend(patterns);
    Ok(())
}

/// What to do with a task that was drafted and not started. One that awaits its feature's plan has no next step yet.
pub fn next_step(project: &Project, id: &TaskId, contract: &Contract) -> Option<String> {
    if project.feature_of(id).is_some_and(|feature| feature.plan().is_none()) {
        return None;
    }
    let by_hand = contract.criteria.iter().filter(|criterion| criterion.proofs.contains(&Proof::Manual));
    let by_hand = list(by_hand.map(|criterion| &criterion.id));
    if contract.source.is_some() && !by_hand.is_empty() {
        let files = if contract.files.is_empty() { "Fill in its files. " } else { "" };
        return Some(format!(
            "{files}Under {by_hand}, put `test: FILE` or `run: COMMAND` in place of `manual` wherever one can prove \
             it. Then run `ambit start {id}`."
        ));
    }
    let is_complete = !contract.files.is_empty() && !contract.criteria.is_empty();
    let lead = if is_complete { "Next:" } else { "Fill in its files and criteria, then run" };
    Some(format!("{lead} `ambit start {id}`."))
}

fn add_criterion(criteria: &mut Vec<Criterion>, text: String, proof: Proof) {
    let id = format!("AC{}", criteria.len() + 1);
    criteria.push(Criterion { id, text, proofs: [proof].into() });
}

#[cfg(test)]
mod tests {
    use super::*;

    fn project() -> Project {
        let mut project = Project::default();
        project.overlay(&RepoPath::known(".ambit/tasks/old.md"), "# Old\n");
        project.overlay(&RepoPath::known(".ambit/features/shop/config.yml"), "");
        project.overlay(&RepoPath::known(".ambit/features/shop/tasks/cart.md"), "# Cart\n");
        project
    }

    fn id_or_refusal(title: &str, typed_id: Option<&str>, feature: Option<&str>) -> String {
        match new_id(&project(), title, typed_id, feature) {
            Ok(id) => id.to_string(),
            Err(Refusal(problems)) => problems[0].message.clone(),
        }
    }

    fn test(text: &str) -> TestRef {
        TestRef::parse(text).unwrap()
    }

    #[test]
    fn an_id_is_neither_blank_nor_reserved_nor_taken() {
        assert_eq!(id_or_refusal("Add a sum", None, None), "add-a-sum");
        assert_eq!(id_or_refusal("Old", Some("new"), None), "new");
        assert_eq!(id_or_refusal("Old", None, None), "The id old is taken.");
        assert_eq!(id_or_refusal("Shop", None, None), "The id shop is taken.");
        assert!(id_or_refusal("KB", None, None).starts_with("`ambit approve kb` has a meaning"));
        assert_eq!(id_or_refusal("Config", None, Some("shop")), "shop/config");
        assert!(id_or_refusal(" ", Some("new"), None).starts_with("A task needs a title"));
        assert!(id_or_refusal("?", None, None).starts_with("A task needs a title"));
    }

    #[test]
    fn a_dependency_in_the_same_feature_goes_by_its_bare_name() {
        assert_eq!(dependency(&project(), &TaskId::new("shop/pay"), "shop/cart"), Ok(TaskId::new("cart")));
        assert_eq!(dependency(&project(), &TaskId::new("pay"), "cart"), Ok(TaskId::new("shop/cart")));
    }

    #[test]
    fn a_module_is_not_taken_for_a_file() {
        assert!(test_named("tests::sum", &RepoPath::known("tests"), |_| false).is_err());
        assert_eq!(test_named("a.py::sum", &RepoPath::known("sub/a.py"), |_| false), Ok(test("sub/a.py::sum")));
    }

    #[test]
    fn the_title_is_the_criterion_of_a_single_new_proof() {
        let texts = |runs: Vec<String>| -> Vec<String> {
            let given =
                GivenProofs { tests: vec![test("a.py::new")], runs, keeps: vec![test("a.py::old")], manual: vec![] };
            criteria("Title", given).iter().map(|criterion| format!("{} {}", criterion.id, criterion.text)).collect()
        };
        assert_eq!(texts(vec![]), ["AC1 Title", "AC2 old still passes"]);
        assert_eq!(texts(vec!["make".into()]), ["AC1 new passes", "AC2 `make` succeeds", "AC3 old still passes"]);
    }

    #[test]
    fn new_tests_and_changed_files_join_the_scope() {
        let tests = vec![test("a.py::new"), test("b.py::new[1]"), test("src/c.py::new")];
        let mut contract = Contract {
            files: ["b.py#helper".to_owned(), "src/**".to_owned()].into(),
            criteria: criteria("Title", GivenProofs { tests, keeps: vec![test("kept.py::old")], ..Default::default() }),
            ..Contract::default()
        };
        let changed = vec![RepoPath::known("d.py"), RepoPath::known("src/e.py")];
        widen_scope(&project(), &mut contract, Some(changed)).unwrap();
        assert_eq!(Vec::from_iter(contract.files), ["a.py", "b.py#helper", "b.py#new", "d.py", "src/**"]);
        assert!(widen_scope(&project(), &mut Contract::default(), Some(vec![])).is_err());
    }
}

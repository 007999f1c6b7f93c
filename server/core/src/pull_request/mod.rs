//! Judges a pull request by its ledger and its diff alone, and lists what a reviewer should see.

mod coverage;
mod notices;
mod proofs;
pub mod summary;

pub use coverage::OthersCommit;
pub use notices::Notice;

use crate::authored::config::{Approvals, Config, Runner};
use crate::authored::feature_config::BranchStrategy;
use crate::basics::change::{Entry, RecordedChange};
use crate::basics::contract::{Contract, Proof, TaskSource, TestRef};
use crate::basics::id::TaskId;
use crate::basics::path::{CONFIG, RepoPath};
use crate::basics::text::shell_word;
use crate::problem::{Code, Problem};
use crate::project::drift::drift_problems;
use crate::project::source_edits::source_problems;
use crate::project::{Project, State};
use crate::proof::claim::Transplant;
use crate::proof::gates::{GateTarget, gates_due};
use crate::status::claims::claim_problems;
use crate::status::next_step::next_step;
use crate::status::{objection_problem, undecided_weakenings, weakening_problem};
use crate::stored::actor::AgentMark;
use crate::stored::comparison::{Account, Comparison, Objection, ObjectionKind};
use crate::stored::journal::{Check, CheckOutcome, CheckResult};
use crate::stored::ledger::{Ledger, sort_oldest_first};
use crate::stored::record::{Receipt, Ruling, StoredRecord, Waiver, joint_contract, task_in_name};
use crate::suite::TaskProofs;
use crate::survey::breach::breach_problems;

use crate::survey::{FILES_LISTED, Survey};
use coverage::coverage_problems;
use notices::notices;
use proofs::review_task;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// A pull request: the project as it proposes it, and as the base has it.
pub struct PullRequest<'a> {
    pub base_name: &'a str,
    /// Its journal is empty, because the check trusts nothing that is not committed. Each task on its shelf is just as
    /// the base has it.
    pub project: &'a Project,
    /// The records of the commit that it branched from. Those of the tasks on that shelf may be left out.
    pub base_ledger: &'a Ledger,
    pub base_config: Option<&'a Config>,
    /// The files under `.ambit/` that differ from that commit.
    pub changed_files: &'a BTreeSet<RepoPath>,
    /// Whether that commit has just this at a path.
    pub is_as_in_base: &'a dyn Fn(&RepoPath, &Option<Entry>) -> bool,
    pub transplant: Transplant<'a>,
    /// Its commits by people who use no Ambit on this branch, oldest first.
    pub others_commits: &'a [OthersCommit],
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Review {
    pub tasks: Vec<ReviewedTask>,
    pub gates: Vec<Rerun>,
    /// Decisions that a reviewer should know of.
    pub notices: Vec<Notice>,
    pub files: Vec<RepoPath>,
    pub other_tests: Account,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ReviewedTask {
    pub id: TaskId,
    pub title: String,
    /// The item that is ticked for it, or its issue.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<TaskSource>,
    pub criteria: Vec<ReviewedCriterion>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ReviewedCriterion {
    pub id: String,
    pub text: String,
    pub proofs: Vec<Rerun>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Rerun {
    pub name: String,
    pub holds: bool,
    /// Whether it is a manual proof that a person has yet to check.
    pub awaits_person: bool,
    /// The result in a few words, which quote none of the run's output.
    pub evidence: String,
    /// The assertion on which a test failed without the change.
    pub failure: Option<String>,
}

/// What the check demands beyond proof.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Demands {
    /// Code that belongs to no task fails the check.
    pub task: bool,
    /// A task that no person accepted fails the check.
    pub approval: bool,
}

/// Takes off the shelf each task that has its file or a record among these, which differ from the base.
pub fn unshelve_changed(project: &mut Project, changed_files: &BTreeSet<RepoPath>) {
    let task_of = |path: &RepoPath| if path.is_record() { Some(task_in_name(path)) } else { TaskId::of_file(path) };
    let changed: HashSet<TaskId> = changed_files.iter().filter_map(task_of).collect();
    project.unshelve(|card| changed.contains(&card.task));
}

impl<'a> PullRequest<'a> {
    /// The records that the base lacks, oldest first.
    fn new_records(&self) -> Vec<&'a StoredRecord> {
        let mut records: Vec<_> = self.project.ledger.records(|_| false).collect();
        records.retain(|stored| !self.base_ledger.has(stored));
        sort_oldest_first(&mut records);
        records
    }

    /// The proof of each task that was closed or handed in since the base, in the order in which the work was done.
    pub fn receipts(&self) -> Vec<&'a Receipt> {
        let ledger = &self.project.ledger;
        let mut records = self.new_records();
        records.sort_by_key(|stored| ledger.record_of_work(stored).record.at);
        let mut seen = HashSet::new();
        let mut receipts = vec![];
        for stored in records {
            let Some(receipt) = stored.proven_work() else { continue };
            let task = &receipt.work.task;
            let counts = self.project.closing_record(task).or_else(|| self.project.handed_in_record(task));
            if counts.is_some_and(|counts| counts.id == stored.id) && seen.insert(task) {
                receipts.push(receipt);
            }
        }
        receipts
    }

    /// Whether Ambit has recorded anything in this change for the person whom git knows by this name.
    pub fn has_records_by(&self, name: &str) -> bool {
        self.new_records().iter().any(|stored| stored.record.by.name == name)
    }

    /// The check runs under the base's config, so that a change can't choose its own judge. A change may add a runner,
    /// or give a `build` to tests that have none.
    pub fn config(&self) -> Config {
        let mut config = self.config_of_base();
        // That limit is on one task, and the change may have several.
        config.limits.most_files = None;
        config
    }

    fn config_of_base(&self) -> Config {
        let own = self.project.config_file.config.clone().unwrap_or_default();
        let Some(mut config) = self.base_config.cloned() else { return own };
        let contract = self.contract();
        let unserved = contract.tests().into_iter().filter(|test| config.runner_for(&test.file).is_none());
        let added: BTreeSet<_> = unserved.filter_map(|test| own.runner_for(&test.file)).cloned().collect();
        config.runners.extend(added);
        let tests = contract.tests();
        for builder in own.runners.iter().filter(|runner| runner.build.is_some()) {
            add_build(&mut config, builder, &tests);
        }
        config
    }

    /// All that the closed tasks promise, together.
    pub fn contract(&self) -> Contract {
        joint_contract(&self.receipts())
    }

    /// The proofs and gates to run again.
    pub fn checks(&self, config: &Config, survey: &Survey) -> BTreeSet<Check> {
        let receipts = self.receipts();
        let mut checks = BTreeSet::new();
        for receipt in &receipts {
            let proofs = receipt.contract.proofs().filter(|proof| self.retired_by(proof, receipt).is_none());
            checks.extend(proofs.filter_map(Check::of));
        }
        if !receipts.is_empty() {
            checks.extend(gates_due(config, GateTarget::PullRequest, survey));
        }
        checks
    }

    /// What the suites are to be compared for. There is nothing if no task was closed.
    pub fn proofs(&self) -> Vec<TaskProofs<'a>> {
        let proofs_of = |receipt: &'a Receipt| {
            let mut task = TaskProofs::of_receipt(receipt);
            task.tests.retain(|test| self.retired_by(&Proof::Test((*test).clone()), receipt).is_none());

            task
        };
        self.receipts().into_iter().map(proofs_of).collect()
    }

    /// The later task that weakened or changed this proof's test, as a person accepted or is about to judge.
    fn retired_by(&self, proof: &Proof, own: &Receipt) -> Option<&'a TaskId> {
        let mut later = self.receipts().into_iter().skip_while(|receipt| receipt.work.task != own.work.task).skip(1);
        let retiring = later.find(|receipt| receipt.waivers().any(|waiver| waiver.retires(proof)))?;
        Some(&retiring.work.task)
    }

    /// `diff` is the whole change since the base, and `results` are what the checks showed.
    pub fn review(
        &self,
        survey: &Survey,
        diff: &[RecordedChange],
        results: &BTreeMap<Check, CheckResult>,
        comparison: &Comparison,
        demands: Demands,
    ) -> Review {
        let receipts = self.receipts();
        let mut review = Review { problems: self.ledger_problems(), notices: notices(self), ..Review::default() };
        review.problems.extend(drift_problems(self.project));
        review.problems.extend(self.unshipped_features(&receipts));
        review.notices.extend(notices::of_dropped_items(self.project, survey));
        // The merge will accept these, so it is refused where a person's close would be.
        let awaiting = receipts.iter().filter(|receipt| receipt.to_judge.is_some());
        review.problems.extend(awaiting.flat_map(|receipt| source_problems(self.project, &receipt.work.task)));
        // A change that brings Ambit in may have ticks from before it.
        if self.base_config.is_some() {
            review.problems.extend(claim_problems(self.project, survey).into_iter().take(FILES_LISTED));
        } else {
            review
                .notices
                .extend(claim_problems(self.project, survey).iter().take(FILES_LISTED).map(Notice::of_no_task));
        }

        let open_tasks = self.open_tasks();
        let has_code = survey.changes.keys().any(|path| !survey.scope.is_free(path));
        if receipts.is_empty() && (open_tasks.is_empty() || !has_code) {
            let message = format!("No task was closed since {}, so nothing here is proven by Ambit.", self.base_name);
            if demands.task && has_code {
                let hint = "Do the work in a task, close it, and commit its receipt.";
                review.problems.push(Problem::new(Code::NoActiveTask, message).hint(hint));
            } else {
                review.notices.insert(0, Notice { kind: "no-task", path: None, message });
            }
            return review;
        }

        review.problems.extend(receipts.iter().filter_map(|receipt| self.lack_of_approval(receipt, demands)));
        let mut of_no_task = vec![];
        let uncovered = coverage_problems(self, &receipts, survey, diff, &mut review.notices, &mut of_no_task);
        for task in &open_tasks {
            // A task that is only drafted may be in a change, unless some code there may be its work.
            let is_begun = self.project.state(task) <= State::InProgress;
            if is_begun || !uncovered.is_empty() {
                let problem =
                    Problem::new(Code::Unproven, format!("Task {task} is in this change, and is not closed."))
                        .at(&task.file(), self.project.line_of(task, None))
                        .hint("Run `ambit close`, and commit its receipt.");
                review.problems.push(problem);
            }
        }
        review.problems.extend(uncovered.into_iter().take(FILES_LISTED));
        for problem in self.unaccepted_problems(&receipts, survey, comparison, results) {
            if self.is_about_others_test(&receipts, &problem) {
                of_no_task.push(problem);
            } else {
                review.problems.push(problem);
            }
        }
        if demands.task {
            review.problems.extend(of_no_task.into_iter().take(FILES_LISTED));
        } else {
            review.notices.extend(of_no_task.iter().map(Notice::of_no_task));
        }
        review.notices.extend(notices::of_remarks("expectation", &comparison.account.expectations));
        review.files = survey.changes.keys().filter(|path| !path.is_ambit_file()).cloned().collect();
        review.other_tests = comparison.account.clone();
        review.problems.extend(self.project.kb.edit_problems());
        for receipt in receipts {
            review.tasks.push(review_task(self, receipt, results, &mut review.problems));
        }
        for (check, result) in results {
            let Check::Gate(name) = check else { continue };
            let holds = result.outcome == CheckOutcome::Passed;
            let evidence = if holds { "passed" } else { "failed" };
            review.gates.push(Rerun { holds, ..Rerun::holding(name, evidence.to_owned()) });
            if !holds {
                review.problems.push(self.gate_problem(name, result));
            }
        }
        review
    }

    /// The unfinished tasks whose file or records are in the change.
    fn open_tasks(&self) -> BTreeSet<TaskId> {
        let mut tasks: BTreeSet<TaskId> = self.changed_files.iter().filter_map(TaskId::of_file).collect();
        tasks.extend(self.new_records().iter().filter_map(|stored| stored.body().task().cloned()));
        tasks.retain(|task| self.project.exists(task) && !self.project.state(task).is_finished());
        tasks.retain(|task| self.project.handed_in(task).is_none());
        tasks
    }

    /// The review of the pull request may stand for a person's acceptance, unless the base's config wants that first.
    fn lack_of_approval(&self, receipt: &Receipt, demands: Demands) -> Option<Problem> {
        let task = &receipt.work.task;
        let is_handed_in = receipt.to_judge.is_some();
        let is_wanted_first =
            is_handed_in && self.base_config.is_some_and(|config| config.approvals == Approvals::Person);
        let is_closed_by_person = self.project.closing_record(task).is_some_and(|stored| stored.record.by.is_person());
        let is_approved_by_person = self.project.approved_contract(task).is_some_and(|approved| {
            let by = &approved.stored.record.by;
            by.is_person() || matches!(by.agent, Some(AgentMark::Judge(_)))
        });
        let is_accepted = !is_handed_in && (is_closed_by_person || is_approved_by_person);
        if is_accepted || !(demands.approval || is_wanted_first) {
            return None;
        }
        let word = shell_word(task);
        let command = if is_handed_in {
            format!("`ambit close {word}`")
        } else {
            format!("`ambit reopen {word}` and `ambit close`")
        };
        let problem = Problem::new(Code::NeedsPerson, format!("No person has accepted task {task}."));
        let hint = format!("Have a person run {command}, and commit the receipt.");
        Some(problem.at(&task.file(), self.project.line_of(task, None)).hint(hint))
    }

    /// Whether it objects to an edit of a test, in a file that others changed and no task did.
    fn is_about_others_test(&self, receipts: &[&Receipt], problem: &Problem) -> bool {
        let has_file =
            |changes: &[RecordedChange]| changes.iter().any(|change| Some(&change.path) == problem.path.as_ref());
        matches!(problem.code, Code::WeakenedTests | Code::ChangedExpectation)
            && self.others_commits.iter().any(|commit| has_file(&commit.changes))
            && !receipts.iter().any(|receipt| has_file(&receipt.work.changes))
    }

    /// What the suites showed, the weakened tests and the violations of blocking rules, less what a person accepted.
    fn unaccepted_problems(
        &self,
        receipts: &[&Receipt],
        survey: &Survey,
        comparison: &Comparison,
        results: &BTreeMap<Check, CheckResult>,
    ) -> Vec<Problem> {
        let rulings: Vec<Ruling> = receipts.iter().flat_map(|receipt| &receipt.work.rulings).cloned().collect();
        let waivers: Vec<&Waiver> = receipts.iter().flat_map(|receipt| receipt.waivers()).collect();
        // The diff may span several tasks, so a test need not be just as it was when a person accepted that.
        let is_accepted = |objection: &Objection| {
            objection.kind.is_acceptable()
                && waivers.iter().any(|waiver| waiver.is_about(objection.kind, &objection.subject))
        };
        let is_failed_proof = |objection: &Objection| {
            let mut failed = results.iter().filter(|(_, result)| result.outcome == CheckOutcome::Failed);
            failed.any(|(check, _)| check.test().is_some_and(|proof| proof.may_be(&objection.subject)))
        };
        let mut problems = vec![];
        for objection in
            comparison.objections.iter().filter(|objection| !is_accepted(objection) && !is_failed_proof(objection))
        {
            let mut problem = objection_problem(objection);
            if objection.kind.is_acceptable() {
                problem = problem.hint(
                    "Mend that. Or run `ambit reopen TASK` and `ambit verify --suite`, and have a person accept it.",
                );
            }
            problems.push(problem);
        }
        for weakening in undecided_weakenings(self.project, survey, comparison) {
            if !waivers.iter().any(|waiver| waiver.is_about(ObjectionKind::Weakened, &weakening.test)) {
                problems.push(weakening_problem(&weakening));
            }
        }
        for (path, changed) in &survey.changes {
            problems.extend(breach_problems(path, &changed.breaches, &rulings).into_iter().filter(Problem::is_error));
        }
        problems
    }

    fn gate_problem(&self, name: &str, result: &CheckResult) -> Problem {
        let line = self.project.config_file.gate_lines.get(name).copied().unwrap_or(1);
        Problem::quoting(Code::GateFailed, format!("The gate {name} failed"), &result.message)
            .at(&RepoPath::known(CONFIG), line)
            .hint(format!("Gates run as the config of {} has them.", self.base_name))
    }

    /// A feature that has a branch of its own reaches its trunk only once a person has let it ship.
    fn unshipped_features(&self, receipts: &[&Receipt]) -> Vec<Problem> {
        let mut problems = vec![];
        for feature in self.project.features() {
            let Some(plan) = feature.plan() else { continue };
            let trunk = &plan.origin.trunk;
            let is_for_trunk = self.base_name == trunk || self.base_name == format!("origin/{trunk}");
            let has_its_work = receipts.iter().any(|receipt| receipt.work.task.feature().as_ref() == Some(feature.id));
            if feature.strategy() != BranchStrategy::None && is_for_trunk && has_its_work {
                let (path, line) = feature.home();
                let message = format!("Feature {} is in {}, and is not approved to ship.", feature.id, feature.phase());
                problems.push(Problem::new(Code::Unproven, message).at(&path, line).hint(next_step(feature)));
            }
        }
        problems
    }

    /// The files under `.ambit/` that the change breaks, and the base's records that it alters or removes.
    fn ledger_problems(&self) -> Vec<Problem> {
        let project = self.project;
        let base = self.base_name;
        let task_files = project.unshelved_files.iter().filter(|(task, _)| !project.is_finished_as_once_read(task));
        let written = task_files.flat_map(|(_, file)| &file.problems).chain(&project.config_file.problems);
        let all = project.ledger.problems.iter().chain(written.filter(|problem| problem.is_error()));
        let is_in_change =
            |problem: &&Problem| problem.path.as_ref().is_some_and(|path| self.changed_files.contains(path));
        let mut problems: Vec<Problem> = all.filter(is_in_change).cloned().collect();

        for old in self.base_ledger.records(|_| true).filter(|old| !project.ledger.has(old)) {
            let path = old.path();
            problems.retain(|problem| problem.path.as_ref() != Some(&path));
            let message = format!("This record of {base} was changed or removed.");
            let restore = format!("git checkout {} -- {}", shell_word(base), shell_word(&path));
            let hint = format!("Records are only ever added. Restore it: `{restore}`.");
            problems.push(Problem::new(Code::RecordDamaged, message).at(&path, 1).hint(hint));
        }
        problems.sort_by(|a, b| a.path.cmp(&b.path));
        problems
    }
}

/// Takes nothing but the `build` from a runner of the change's own config, and only if no other build covers it.
fn add_build(config: &mut Config, builder: &Runner, tests: &BTreeSet<&TestRef>) {
    if config.runners.iter().any(|runner| runner.build.is_some() && runner.covers(builder)) {
        return;
    }
    if let Some(same) = config.runners.iter_mut().find(|runner| runner.dir == builder.dir && runner.covers(builder)) {
        same.build.clone_from(&builder.build);
        return;
    }
    let mut extended = config.clone();
    extended.runners.push(builder.clone());
    if tests.iter().all(|test| extended.runner_for(&test.file) == config.runner_for(&test.file)) {
        *config = extended;
    }
}

//! Judges a pull request by its ledger and its diff alone, and lists what a reviewer should see.

mod coverage;

use crate::authored::config::Config;
use crate::authored::feature_config::BranchStrategy;
use crate::basics::change::{Entry, RecordedChange};
use crate::basics::contract::{Contract, Proof, amendments};
use crate::basics::id::TaskId;
use crate::basics::path::{CONFIG, RepoPath};
use crate::basics::text::shell_word;
use crate::problem::{Code, Problem};
use crate::project::feature::Feature;
use crate::project::{Project, State};
use crate::proof::claim::Transplant;
use crate::proof::gates::GateTarget;
use crate::proof::gates::gates_due;
use crate::status::next_step::next_step;
use crate::status::test_first::weakenings;
use crate::status::{contract_change, weakening_problem};
use crate::stored::journal::{Check, CheckOutcome, CheckResult};
use crate::stored::ledger::Ledger;
use crate::stored::record::{Body, Receipt, StoredRecord, Waiver};
use crate::stored::subject::Subject;
use crate::survey::weakening::Acceptance;
use crate::survey::weakening::Weakening;
use crate::survey::{FILES_LISTED, Survey};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// A pull request: the project as it proposes it, and as the base has it.
pub struct PullRequest<'a> {
    pub base_name: &'a str,
    /// With an empty journal.
    pub project: &'a Project,
    /// The records of the commit that it branched from.
    pub base_ledger: &'a Ledger,
    pub base_config: Option<&'a Config>,
    /// The files under `.ambit/` that differ from that commit.
    pub changed_files: &'a BTreeSet<RepoPath>,
    /// Whether that commit has just this at a path.
    pub is_as_in_base: &'a dyn Fn(&RepoPath, &Option<Entry>) -> bool,
    pub transplant: Transplant<'a>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Review {
    pub tasks: Vec<ReviewedTask>,
    pub gates: Vec<Rerun>,
    /// Decisions that a reviewer should know of.
    pub notices: Vec<Notice>,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ReviewedTask {
    pub id: TaskId,
    pub title: String,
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
    /// It quotes none of the run's output.
    pub evidence: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Notice {
    pub kind: &'static str,
    pub path: Option<RepoPath>,
    pub message: String,
}

impl Notice {
    pub fn of_uncommitted(paths: &[RepoPath]) -> Option<Self> {
        let message =
            format!("This was checked as it is on disk, and is not committed: {}.", crate::basics::text::list(paths));
        (!paths.is_empty()).then_some(Self { kind: "uncommitted", path: None, message })
    }
}

impl<'a> PullRequest<'a> {
    fn is_new(&self, stored: &StoredRecord) -> bool {
        !self.base_ledger.has(stored)
    }

    fn new_records(&self) -> Vec<&'a StoredRecord> {
        let mut records: Vec<&StoredRecord> = self.project.ledger.all().filter(|stored| self.is_new(stored)).collect();
        records.sort_by_key(|stored| (stored.record.at, &stored.id));
        records
    }

    /// The receipts of the tasks that were closed since the base, one a task.
    pub fn receipts(&self) -> Vec<&'a Receipt> {
        let mut seen = HashSet::new();
        let stands = |stored: &&StoredRecord| {
            stored.body().task().is_some_and(|task| self.project.ledger.standing(task).contains(stored))
        };
        let receipts = self.new_records().into_iter().filter(stands).filter_map(StoredRecord::receipt);
        receipts.filter(|receipt| seen.insert(&receipt.work.task)).collect()
    }

    /// The base's config, so that a pull request can't choose its own judge. It may add a runner.
    pub fn config(&self) -> Config {
        let own = self.project.config_file.config.clone().unwrap_or_default();
        let Some(mut config) = self.base_config.cloned() else { return own };
        let contract = self.contract();
        let unserved = contract.tests().into_iter().filter(|test| config.runner_for(&test.file).is_none());
        let added: BTreeSet<_> = unserved.filter_map(|test| own.runner_for(&test.file)).cloned().collect();
        config.runners.extend(added);
        config
    }

    /// All that the closed tasks promise, together.
    pub fn contract(&self) -> Contract {
        let mut whole = Contract::default();
        for receipt in self.receipts() {
            whole.files.extend(receipt.contract.files.iter().cloned());
            whole.criteria.extend(receipt.contract.criteria.iter().cloned());
        }
        whole
    }

    /// The proofs and gates to run again.
    pub fn checks(&self, config: &Config, survey: &Survey) -> BTreeSet<Check> {
        let receipts = self.receipts();
        let proofs =
            receipts.iter().flat_map(|it| it.contract.proofs().filter(|proof| self.retired_by(proof, it).is_none()));
        let mut checks: BTreeSet<Check> = proofs.filter_map(Check::of).collect();
        if !receipts.is_empty() {
            checks.extend(gates_due(config, GateTarget::PullRequest, survey));
        }
        checks
    }

    /// The later task in which a person accepted that this proof's test was weakened.
    fn retired_by(&self, proof: &Proof, own: &Receipt) -> Option<&'a TaskId> {
        let later = self.receipts().into_iter().skip_while(|it| it.work.task != own.work.task).skip(1);
        later
            .filter(|it| it.work.rulings.iter().any(|ruling| ruling.waiver.retires(proof)))
            .map(|it| &it.work.task)
            .next()
    }

    /// `diff` is the whole change since the base, and `findings` what the checks showed.
    pub fn review(
        &self,
        survey: &Survey,
        diff: &[RecordedChange],
        results: &BTreeMap<Check, CheckResult>,
        requires_task: bool,
    ) -> Review {
        let mut review = Review { problems: self.ledger_problems(), notices: self.notices(), ..Review::default() };
        let receipts = self.receipts();
        review.problems.extend(crate::project::drift::drift_problems(self.project));
        review.problems.extend(self.unshipped(&receipts));
        let mut open: BTreeSet<TaskId> = self.changed_files.iter().filter_map(TaskId::of_file).collect();
        open.extend(self.new_records().iter().filter_map(|stored| stored.body().task().cloned()));
        open.retain(|task| self.project.exists(task) && !self.project.state(task).is_finished());
        let has_code = survey.changes.keys().any(|path| !survey.scope.is_free(path));
        if receipts.is_empty() && (open.is_empty() || !has_code) {
            let message = format!("No task was closed since {}, so nothing here is proven by Ambit.", self.base_name);
            match requires_task && has_code {
                true => review.problems.push(
                    Problem::new(Code::NoActiveTask, message)
                        .hint("Do the work in a task, close it, and commit its receipt."),
                ),
                false => review.notices.insert(0, Notice { kind: "no-task", path: None, message }),
            }
            return review;
        }
        let uncovered = self.coverage(&receipts, survey, diff, &mut review.notices);
        for task in open.iter().filter(|task| !uncovered.is_empty() || self.project.state(task) <= State::InProgress) {
            let problem = Problem::new(Code::Unproven, format!("Task {task} is in this change, and is not closed."));
            review.problems.push(
                problem
                    .at(&task.file(), self.project.line_of(task, None))
                    .hint("Run `ambit close`, and commit its receipt."),
            );
        }
        review.problems.extend(uncovered.into_iter().take(FILES_LISTED));
        // The diff may span several tasks, so the test need not be just as it was when a person accepted that.
        let is_accepted = |weakening: &Weakening| {
            weakening.acceptance(receipts.iter().flat_map(|receipt| &receipt.work.rulings)) != Acceptance::None
        };
        review
            .problems
            .extend(weakenings(self.project, survey, None).iter().filter(|it| !is_accepted(it)).map(weakening_problem));
        let rulings: Vec<_> = receipts.iter().flat_map(|it| it.work.rulings.iter().cloned()).collect();
        let breaches = survey
            .changes
            .iter()
            .flat_map(|(path, changed)| crate::survey::breach::breach_problems(path, &changed.breaches, &rulings));
        review.problems.extend(breaches.filter(Problem::is_error).chain(self.project.kb.edit_problems()));
        for receipt in receipts {
            let task = self.review_task(receipt, results, &mut review.problems);
            review.tasks.push(task);
        }
        for (check, result) in results {
            let Check::Gate(name) = check else { continue };
            review.gates.push(rerun(name.clone(), result));
            if result.outcome != CheckOutcome::Passed {
                let line = self.project.config_file.gate_lines.get(name).copied().unwrap_or(1);
                let problem = Problem::quoting(Code::GateFailed, format!("The gate {name} failed"), &result.message);
                review.problems.push(
                    problem
                        .at(&RepoPath::known(CONFIG), line)
                        .hint(format!("Gates run as the config of {} has them.", self.base_name)),
                );
            }
        }
        review
    }

    /// A feature that has a branch of its own leaves it only through its last gate.
    fn unshipped(&self, receipts: &[&Receipt]) -> Vec<Problem> {
        let is_leaving = |it: &Feature| {
            it.strategy() != BranchStrategy::None
                && it.plan().is_some_and(|plan| {
                    [plan.origin.trunk.clone(), format!("origin/{}", plan.origin.trunk)]
                        .iter()
                        .any(|name| name == self.base_name)
                })
                && receipts.iter().any(|receipt| receipt.work.task.feature().as_ref() == Some(it.id))
        };
        let problem = |it: Feature| {
            let (path, line) = it.home();
            Problem::new(
                Code::Unproven,
                format!("Feature {} is in {}, and is not approved to ship.", it.id, it.phase()),
            )
            .at(&path, line)
            .hint(next_step(it))
        };
        self.project.features().into_iter().filter(is_leaving).map(problem).collect()
    }

    fn ledger_problems(&self) -> Vec<Problem> {
        let (project, base) = (self.project, self.base_name);
        let is_changed =
            |problem: &&Problem| problem.path.as_ref().is_some_and(|path| self.changed_files.contains(path));
        let written = project
            .task_files
            .values()
            .flat_map(|file| &file.problems)
            .chain(&project.config_file.problems)
            .filter(|it| it.is_error());
        let mut problems: Vec<Problem> =
            project.ledger.problems.iter().chain(written).filter(is_changed).cloned().collect();
        for old in self.base_ledger.all().filter(|old| !project.ledger.has(old)) {
            problems.retain(|problem| problem.path != Some(old.path()));
            let problem = Problem::new(Code::RecordDamaged, format!("This record of {base} was changed or removed."));
            problems.push(problem.at(&old.path(), 1).hint(format!(
                "Records are only ever added. Restore it: `git checkout {} -- {}`.",
                shell_word(base),
                shell_word(old.path())
            )));
        }
        problems.sort_by(|a, b| a.path.cmp(&b.path));
        problems
    }

    fn review_task(
        &self,
        receipt: &Receipt,
        results: &BTreeMap<Check, CheckResult>,
        problems: &mut Vec<Problem>,
    ) -> ReviewedTask {
        let (task, work) = (&receipt.work.task, &receipt.work);
        let again = format!("Run `ambit reopen {}`, fix it, and close it again.", shell_word(task));
        let at = |problem: Problem, criterion: Option<&str>| {
            problem.at(&task.file(), self.project.line_of(task, criterion)).hint(&again)
        };
        if self.project.approved_contract(task).is_none_or(|approved| *approved.terms != receipt.contract) {
            problems.push(at(
                Problem::new(
                    Code::ContractChanged,
                    format!("The receipt of task {task} is not for its approved definition."),
                ),
                None,
            ));
        } else if self.project.task_file(task).is_some() {
            problems.extend(contract_change(self.project, task));
        }
        let mut criteria = vec![];
        for criterion in &receipt.contract.criteria {
            let (id, mut proofs) = (&criterion.id, vec![]);
            for proof in &criterion.proofs {
                let green = receipt.greens.iter().find(|green| (&green.criterion, &green.proof) == (id, proof));
                let red = work.reds.iter().find(|red| proof.test() == Some(&red.test)).map(|red| red.describe());
                let is_accepted = work
                    .rulings
                    .iter()
                    .any(|it| matches!(&it.waiver, Waiver::Red { test, .. } if proof.test() == Some(test)));
                let red =
                    red.or(is_accepted.then(|| "red accepted".into())).filter(|_| matches!(proof, Proof::Test(_)));
                let result = Check::of(proof).and_then(|check| results.get(&check));
                let evidence =
                    match (self.retired_by(proof, receipt), result, green.and_then(|green| green.attested.as_ref())) {
                        (Some(later), ..) => Ok(format!("retired by task {later}")),
                        (_, Some(result), _) if result.outcome == CheckOutcome::Error => {
                            Err((Code::ProofError, "no result".to_owned()))
                        }
                        (_, Some(result), _) if result.outcome != CheckOutcome::Passed => {
                            let place = result.place.as_ref().map(|(path, line)| format!(" at {path}:{line}"));
                            Err((Code::Failed, format!("failed{}", place.unwrap_or_default())))
                        }
                        (_, Some(_), _) if red.is_none() && matches!(proof, Proof::Test(_)) => {
                            Err((Code::NoRed, "passed, with no red".into()))
                        }
                        (_, Some(_), _) => Ok(red.map_or("passed".into(), |red| format!("passed, {red}"))),
                        (_, None, Some((by, note))) => Ok(format!("attested by {by}: {note}")),
                        (_, None, None) => Err((Code::Unproven, "not attested".into())),
                    };
                if let Err((code, evidence)) = &evidence {
                    let cause = format!("{id} of task {task} does not hold ({proof}): {evidence}");
                    let problem = match result.filter(|result| result.outcome != CheckOutcome::Passed) {
                        Some(result) => Problem::quoting(*code, cause, &result.message),
                        None => Problem::new(*code, cause),
                    };
                    problems.push(at(problem, Some(id)));
                }
                proofs.push(Rerun {
                    name: proof.to_string(),
                    holds: evidence.is_ok(),
                    evidence: evidence.unwrap_or_else(|(_, evidence)| evidence),
                });
            }
            criteria.push(ReviewedCriterion { id: id.clone(), text: criterion.text.clone(), proofs });
        }
        ReviewedTask { id: task.clone(), title: work.title.clone(), criteria }
    }

    fn notices(&self) -> Vec<Notice> {
        let mut notices = vec![];
        let config = self.project.config_file.config.as_ref().filter(|_| self.changed_files.contains(CONFIG));
        let changes = config
            .map(|own| amendments(&self.base_config.map(Config::terms).unwrap_or_default(), &own.terms()))
            .unwrap_or_default();
        if !changes.is_empty() {
            notices.push(Notice {
                kind: "config",
                path: Some(RepoPath::known(CONFIG)),
                message: format!("The config changes: {}", changes.join("; ")),
            });
        }
        for stored in self.new_records() {
            let by = &stored.record.by;
            let (subject, path) = match stored.body().subject() {
                Some(Subject::Task(task)) => (format!("task {task}"), task.file()),
                Some(Subject::Plan(feature)) => (format!("the plan of feature {feature}"), feature.config_file()),
                Some(Subject::Audit(feature)) => (format!("the audit of feature {feature}"), feature.config_file()),
                Some(Subject::MergeAudit(commit)) => (format!("the audit since {commit}"), RepoPath::known(CONFIG)),
                None => ("the config".to_owned(), RepoPath::known(CONFIG)),
            };
            let mut add = |kind, message| notices.push(Notice { kind, path: Some(path.clone()), message });
            match stored.body() {
                Body::Approval { amendments, .. } | Body::ConfigApproval { amendments, .. } => {
                    if !by.is_person() {
                        add("unattended", format!("{by} approved {subject}, with no person present."));
                    }
                    if !amendments.is_empty() {
                        add("amendment", format!("{by} approved a change to {subject}: {}", amendments.join("; ")));
                    }
                }
                Body::Reconciliation(it) => {
                    add("reconciliation", format!("{by} kept {subject} for a reworded requirement: {}", it.note))
                }
                Body::KbApproval { amendments, .. } if !stored.record.supersedes.is_empty() => {
                    add("rules", format!("{by} changed the rules: {}", amendments.join("; ")))
                }
                Body::FindingRuling(it) if it.status > crate::problem::disposition::Disposition::Accepted => add(
                    "ruling",
                    format!(
                        "In {subject}, {by} {} finding {}: {}",
                        it.status,
                        it.finding,
                        it.note.as_deref().unwrap_or("no reason")
                    ),
                ),
                Body::Drop(work) => {
                    add("dropped", format!("{by} dropped {subject}: {}", work.note.as_deref().unwrap_or_default()))
                }
                Body::Receipt(receipt) if self.receipts().contains(&&**receipt) => {
                    for (green, (by, note)) in
                        receipt.greens.iter().filter_map(|green| Some((green, green.attested.as_ref()?)))
                    {
                        add("attestation", format!("{by} attested {} of {subject}: {note}", green.criterion));
                    }
                    for ruling in &receipt.work.rulings {
                        let ((verb, what), note) =
                            (ruling.waiver.describe(), ruling.note.as_ref().map(|note| format!(": {note}")));
                        add("ruling", format!("In {subject}, {} {verb} {what}{}", ruling.by, note.unwrap_or_default()));
                    }
                }
                _ => {}
            }
        }
        notices
    }
}

fn rerun(name: String, result: &CheckResult) -> Rerun {
    let holds = result.outcome == CheckOutcome::Passed;
    Rerun { name, holds, evidence: if holds { "passed" } else { "failed" }.to_owned() }
}

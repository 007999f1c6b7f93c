//! The audit of a whole feature on its final tree, and the tasks that it drafts for what it finds.

use crate::authored::config::Config;
use crate::authored::scope_pattern::literal_pattern;
use crate::basics::change::{Entry, RecordedChange};
use crate::basics::contract::{Contract, Criterion, Proof};
use crate::basics::id::{Digest, FeatureId, ObjectId, TaskId};
use crate::basics::path::RepoPath;
use crate::basics::text::{list, prose, shell_word};
use crate::lang::manifest::is_lock_file;
use crate::problem::{Code, Problem, Refusal};
use crate::project::Project;
use crate::project::feature::Feature;
use crate::project::findings::RuledFinding;
use crate::stored::feature_record::{Audit, AuditVerdict};
use crate::stored::finding::contract_to_mend;
use crate::stored::journal::{Check, CheckOutcome, CheckResult};
use crate::stored::record::{Receipt, StoredRecord, Waiver};
use crate::stored::subject::Subject;
use crate::survey::Survey;
use std::collections::{BTreeMap, BTreeSet};

/// What was found on the final tree.
pub struct AuditFacts {
    /// The config that the checks ran under.
    pub config: Config,
    pub base: Option<ObjectId>,
    /// Against `base`.
    pub survey: Survey,
    pub changes: Vec<RecordedChange>,
    pub results: BTreeMap<Check, CheckResult>,
    /// The records that `base` has already.
    pub old_records: BTreeSet<RepoPath>,
    /// Files that other people's commits changed, each with whether nothing else did.
    pub foreign: BTreeMap<RepoPath, bool>,
}

pub struct FollowUp {
    pub id: TaskId,
    pub title: String,
    pub why: String,
    pub contract: Contract,
}

pub fn mark_of(path: &RepoPath, entry: &Option<Entry>) -> Digest {
    Digest::of(&(path, entry))
}

/// An id for a draft, which no task has, nor any of those just `drafted`.
pub fn free_task_id(project: &Project, feature: Option<&FeatureId>, title: &str, drafted: &[FollowUp]) -> TaskId {
    let name = TaskId::from_title(title).map_or("follow-up".into(), |id| id.to_string());
    let names = (1..).map(|n| if n == 1 { name.clone() } else { format!("{name}-{n}") });
    let mut ids = names.map(|name| feature.map_or_else(|| TaskId::new(&name), |feature| feature.task(&name)));
    ids.find(|id| !project.exists(id) && drafted.iter().all(|it| it.id != *id)).expect("there is no end of ids")
}

/// The proofs of a done task that did not pass when they ran again.
pub fn failures<'a>(
    project: &'a Project,
    receipt: &'a Receipt,
    results: &BTreeMap<Check, CheckResult>,
) -> Vec<(&'a Criterion, &'a Proof, Problem)> {
    let task = &receipt.work.task;
    let failure = |(criterion, proof): (&'a Criterion, &'a Proof)| {
        let not_run = CheckResult::error("it was not among the proofs when the run began.");
        let result = results.get(&Check::of(proof)?).unwrap_or(&not_run);
        if result.outcome == CheckOutcome::Passed {
            return None;
        }
        let (code, what) = if result.outcome == CheckOutcome::Error {
            (Code::ProofError, "gave no result")
        } else {
            (Code::Failed, "fails")
        };
        let cause = format!("{} of task {task} {what} on this tree", criterion.id);
        let problem = Problem::quoting(code, cause, &format!("{proof}\n{}", result.message));
        Some((criterion, proof, problem.at(&task.file(), project.line_of(task, Some(&criterion.id)))))
    };
    project.standing_proofs(receipt).into_iter().filter_map(failure).collect()
}

pub fn gate_failures(feature: Feature, results: &BTreeMap<Check, CheckResult>) -> Vec<Problem> {
    let (path, line) = feature.home();
    let failed =
        results.iter().filter(|(check, it)| matches!(check, Check::Gate(_)) && it.outcome != CheckOutcome::Passed);
    let hint = format!("Fix that in a task: `ambit new \"Title\" --feature {}`.", shell_word(feature.id));
    let problem = |(check, it): (&Check, &CheckResult)| {
        Problem::quoting(Code::GateFailed, format!("The {check} did not pass on the whole feature"), &it.message)
            .at(&path, line)
            .hint(&hint)
    };
    failed.map(problem).collect()
}

/// A check that gave no result is no verdict either way.
pub fn audit_feature(feature: Feature, facts: &AuditFacts) -> Result<(Audit, Vec<Problem>, Vec<FollowUp>), Refusal> {
    let (mut found, mut errors): (Vec<(Vec<Problem>, String, Contract)>, _) = (vec![], vec![]);
    for receipt in feature.receipts() {
        let (mut problems, mut contract) =
            (vec![], Contract { criteria: vec![], blocked_by: BTreeSet::new(), ..receipt.contract.clone() });
        for (criterion, proof, problem) in failures(feature.project, receipt, &facts.results) {
            if problem.code == Code::ProofError {
                errors
                    .push(problem.hint(format!("Fix that, or run `ambit reopen {}`.", shell_word(&receipt.work.task))));
            } else {
                // The test has had its red.
                let again = proof.test().map_or(proof.clone(), |test| Proof::Keeps(test.clone()));
                contract.criteria.push(self::criterion(contract.criteria.len() + 1, &criterion.text, again));
                problems.push(problem);
            }
        }
        found.extend((!problems.is_empty()).then(|| (problems, format!("Restore: {}", receipt.work.title), contract)));
    }
    Refusal::unless_empty(errors)?;
    found.extend(untraced(feature));
    found.extend(accepted_findings(feature));
    let gates = gate_failures(feature, &facts.results);
    let files = feature.receipts().into_iter().flat_map(|it| it.contract.files.iter().cloned()).collect();
    let mended = vec![criterion(1, "What the gates found is fixed, and not silenced", Proof::Manual)];
    found
        .extend((!gates.is_empty()).then(|| {
            (gates, "Pass the gates".to_owned(), Contract { files, criteria: mended, ..Contract::default() })
        }));
    let orphans = orphan_follow_up(feature, facts);
    let has_orphans = orphans.is_some();
    found.extend(orphans);

    let (mut problems, mut findings, mut follow_ups): (_, _, Vec<FollowUp>) = (vec![], vec![], vec![]);
    for (causes, title, contract) in found {
        let id = free_task_id(feature.project, Some(feature.id), &title, &follow_ups);
        // A run's output may hold secrets, so it stays out of what is committed.
        let summaries: Vec<String> =
            causes.iter().map(|it| it.without_output().message.trim_end_matches('.').to_owned()).collect();
        let why: String = summaries.iter().map(|it| format!("> {}.\n", prose(it))).collect();
        findings.extend(summaries);
        problems.extend(causes.into_iter().map(|problem| {
            let other_way = if problem.code == Code::Orphan {
                " If it is only your own, have git ignore it, and drop that task."
            } else {
                ""
            };
            problem.hint(format!("Task {id} is drafted for it.{other_way}"))
        }));
        follow_ups.push(FollowUp { id, title, why: format!("The audit found:\n\n{why}"), contract });
    }
    let passed = facts.results.iter().filter(|(_, it)| it.outcome == CheckOutcome::Passed);
    let audit = Audit {
        verdict: if follow_ups.is_empty() { AuditVerdict::Complete } else { AuditVerdict::Reopen },
        base: facts.base.clone(),
        fingerprint: facts.survey.fingerprint.clone(),
        passed: passed.map(|(check, _)| check.to_string()).collect(),
        findings,
        follow_ups: follow_ups.iter().map(|it| it.id.clone()).collect(),
        adopter: follow_ups.last().filter(|_| has_orphans).map(|it| it.id.clone()),
    };
    Ok((audit, problems, follow_ups))
}

/// The requirements of the spec that no done task names.
fn untraced(feature: Feature) -> Vec<(Vec<Problem>, String, Contract)> {
    let path = feature.path_of(crate::authored::artefact::Artefact::Spec);
    let named = feature.project.tasks_by_requirement(&path);
    let is_built = |id: &str| {
        let proves = |it: &Receipt| {
            let names_it = |written: &String| {
                feature
                    .project
                    .locate(&it.work.task, written)
                    .is_some_and(|(file, own)| file == path && own.eq_ignore_ascii_case(id))
            };
            it.contract.requirements.iter().any(names_it) && !feature.project.standing_proofs(it).is_empty()
        };
        // A spec may be shared with another feature, which answers for its own part.
        let is_elsewhere = |task: &TaskId| task.feature().as_ref() != Some(feature.id);
        named
            .get(&id.to_uppercase())
            .into_iter()
            .flatten()
            .any(|task| is_elsewhere(task) || feature.project.receipt(task).is_some_and(proves))
    };
    let open =
        feature.project.document(&path).listed_requirements().filter(|it| feature.has_spec() && !is_built(&it.id));
    let follow_up = |it: &crate::authored::document::Requirement| {
        let problem = Problem::new(Code::Unproven, format!("{} is not proven by any done task.", it.id))
            .at(&path, it.lines.first);
        (
            vec![problem],
            format!("Build {}", it.id),
            Contract { requirements: [it.id.clone()].into(), ..Contract::default() },
        )
    };
    open.map(follow_up).collect()
}

fn accepted_findings(feature: Feature) -> Vec<(Vec<Problem>, String, Contract)> {
    let open = feature.project.open_findings(&Subject::Audit(feature.id.clone()));
    let follow_up = |group: &[RuledFinding]| {
        let (path, findings) = (&group[0].finding.path, group.iter().map(|it| it.finding));
        let problems = findings.clone().map(|it| Problem::new(Code::Finding, &it.message).at(path, it.line));
        (problems.collect(), format!("Answer the auditor on {}", path.name()), contract_to_mend(path, findings))
    };
    open.chunk_by(|a, b| a.finding.path == b.finding.path).map(follow_up).collect()
}

fn orphan_follow_up(feature: Feature, facts: &AuditFacts) -> Option<(Vec<Problem>, String, Contract)> {
    let (mut excused, mut claims): (BTreeSet<RepoPath>, BTreeMap<&RepoPath, Vec<&RecordedChange>>) =
        (feature.chain().into_iter().collect(), BTreeMap::new());
    let mut standing: Vec<&StoredRecord> =
        feature.project.ledger.tasks().flat_map(|task| feature.project.ledger.standing(task)).collect();
    standing.sort_by_key(|stored| (stored.record.at, &stored.id));
    let is_ours = |stored: &StoredRecord| stored.body().task().and_then(TaskId::feature).as_ref() == Some(feature.id);
    for receipt in standing
        .into_iter()
        .filter(|it| is_ours(it) || !facts.old_records.contains(&it.path()))
        .filter_map(StoredRecord::receipt)
    {
        let disowned = receipt
            .work
            .rulings
            .iter()
            .flat_map(|it| if let Waiver::Disowned(changes) = &it.waiver { &changes[..] } else { &[] });
        excused.extend(disowned.map(|it| &it.path).chain(&receipt.by_products).cloned());
        receipt.work.changes.iter().for_each(|it| claims.entry(&it.path).or_default().push(it));
    }
    let was_there =
        |path, entry| feature.plan().is_some_and(|plan| plan.origin.uncommitted.contains(&mark_of(path, entry)));
    let actual: BTreeMap<&RepoPath, &RecordedChange> = facts.changes.iter().map(|it| (&it.path, it)).collect();
    let is_owned = |path: &RepoPath| {
        // What other people's commits did to a task's file can't be told from a later edit.
        let is_claimed = claims
            .get(path)
            .is_some_and(|own| facts.foreign.contains_key(path) || crate::proof::claim::adds_up(own, actual[path]));
        is_claimed
            || excused.contains(path)
            || facts.foreign.get(path) == Some(&true)
            || facts.survey.scope.is_free(path)
            || (is_lock_file(path) && facts.survey.scope.reach(path) == crate::survey::scope::Reach::Whole)
    };
    let orphans: Vec<_> = facts
        .survey
        .changes
        .iter()
        .filter(|(path, it)| !is_owned(path) && !was_there(path, &it.change.after))
        .collect();
    let problem = |(path, it): &(&RepoPath, &std::sync::Arc<crate::survey::JudgedChange>)| {
        Problem::new(
            Code::Orphan,
            format!(
                "{path} {}, and that change is in no task's receipt.",
                if claims.contains_key(*path) {
                    "was edited after its task closed"
                } else {
                    it.change.describe(it.is_binary)
                }
            ),
        )
        .at(path, it.first_line())
    };
    let text = format!(
        "The changes to {} belong in the repository, or are taken out",
        list(orphans.iter().map(|(path, _)| path.name()))
    );
    let contract = Contract {
        files: orphans.iter().map(|(path, _)| literal_pattern(path)).collect(),
        criteria: vec![criterion(1, &text, Proof::Manual)],
        ..Contract::default()
    };
    (!orphans.is_empty()).then(|| {
        (
            orphans.iter().take(crate::survey::FILES_LISTED).map(problem).collect(),
            "Own the orphans".to_owned(),
            contract,
        )
    })
}

fn criterion(number: usize, text: &str, proof: Proof) -> Criterion {
    Criterion { id: format!("AC{number}"), text: text.to_owned(), proofs: [proof].into() }
}

//! Follows objective → requirement → task → criterion → evidence → files, from either end.

use crate::authored::artefact::Artefact;
use crate::authored::feature_config::Phase;
use crate::basics::contract::Proof;
use crate::basics::id::TypedName;
use crate::basics::id::{FeatureId, TaskId};
use crate::basics::path::RepoPath;
use crate::basics::text::{list, markdown};
use crate::problem::Refusal;
use crate::project::{Project, State};
use crate::proof::evidence::Evidence;
use crate::status::FocusStatus;
use crate::stored::record::Receipt;
use crate::survey::scope::{Reach, Scope};
use serde::Serialize;
use std::collections::BTreeSet;

/// A feature, or with no id, the tasks that are in none.
#[derive(Clone, Debug, Serialize)]
pub struct Trace {
    pub feature: Option<FeatureId>,
    pub title: String,
    pub objective: String,
    pub phase: Option<Phase>,
    pub requirements: Vec<TracedRequirement>,
    /// Those that name no requirement.
    pub tasks: Vec<TracedTask>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TracedRequirement {
    pub id: String,
    pub path: RepoPath,
    /// Nothing for one that is gone.
    pub line: Option<u32>,
    pub text: String,
    pub drift: bool,
    pub tasks: Vec<TracedTask>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TracedTask {
    pub id: TaskId,
    pub title: String,
    pub state: State,
    pub criteria: Vec<TracedCriterion>,
    /// What it changed, or before that, what it declares.
    pub files: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TracedCriterion {
    pub id: String,
    pub text: String,
    pub proven: bool,
    /// Each with its evidence in words.
    pub proofs: Vec<TracedProof>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TracedProof {
    pub proof: String,
    pub evidence: String,
}

fn evidence_in_receipt(receipt: &Receipt, criterion: &str, proof: &Proof) -> String {
    let green = receipt.greens.iter().find(|green| green.criterion == criterion && green.proof == *proof);
    let red = receipt.work.reds.iter().find(|red| matches!(proof, Proof::Test(test) if *test == red.test));
    match (green.and_then(|green| green.attested.as_ref()), red) {
        (Some((by, note)), _) => format!("attested by {by}: {note}"),
        (None, Some(red)) => format!("passed, {}", red.describe()),
        (None, None) if matches!(proof, Proof::Test(_)) => "passed, red accepted".into(),
        (None, None) => "passed".into(),
    }
}

pub fn traced_task(project: &Project, focus: Option<&FocusStatus>, task: &TaskId) -> TracedTask {
    let focus = focus.filter(|focus| focus.id == *task);
    let receipt = project.receipt(task).or(project.draft(task)).filter(|_| focus.is_none());
    let contract = receipt.map(|it| &it.contract).or(project.contract(task)).cloned().unwrap_or_default();
    let criterion = |it: &crate::basics::contract::Criterion| {
        let status = focus.and_then(|focus| focus.criteria.iter().find(|own| own.id == it.id));
        let evidence =
            |proof: &Proof| match (receipt, status.and_then(|it| it.proofs.iter().find(|own| own.proof == *proof))) {
                (Some(receipt), _) => evidence_in_receipt(receipt, &it.id, proof),
                (_, Some(own)) if own.evidence == Evidence::Passed && own.lacks_red() => "passed, no red".into(),
                (_, Some(own)) => format!(
                    "{}{}",
                    own.evidence,
                    own.red.as_ref().map(|red| format!(", {}", red.describe())).unwrap_or_default()
                ),
                (_, None) => Evidence::None.to_string(),
            };
        TracedCriterion {
            id: it.id.clone(),
            text: it.text.clone(),
            proven: receipt.is_some() || status.is_some_and(|it| it.proven),
            proofs: it
                .proofs
                .iter()
                .map(|proof| TracedProof { proof: proof.to_string(), evidence: evidence(proof) })
                .collect(),
        }
    };
    let files = match (focus.filter(|focus| focus.changed > 0), project.last_work(task)) {
        (Some(focus), _) => focus.changes.iter().map(|it| it.path.to_string()).collect(),
        (None, Some(work)) => work.changes.iter().map(|it| it.path.to_string()).collect(),
        (None, None) => contract.files.iter().cloned().collect(),
    };
    let criteria = contract.criteria.iter().map(criterion).collect();
    TracedTask { id: task.clone(), title: project.title(task), state: project.state(task), criteria, files }
}

/// `feature` is nothing for the tasks that are in none.
pub fn trace_of(project: &Project, focus: Option<&FocusStatus>, feature: Option<&FeatureId>) -> Trace {
    let feature = feature.and_then(|id| project.feature(id));
    let mut tasks: Vec<&TaskId> = match feature {
        Some(feature) => feature.live_tasks(),
        None => project
            .ids()
            .into_iter()
            .filter(|task| project.feature_of(task).is_none() && project.state(task) != State::Dropped)
            .collect(),
    };
    let mut requirements: Vec<TracedRequirement> = vec![];
    let mut entry = |path: RepoPath, id: &str, task: Option<(&TaskId, &String)>| {
        let at =
            requirements.iter().position(|it| it.path == path && it.id.eq_ignore_ascii_case(id)).unwrap_or_else(|| {
                let found = project.document(&path).requirement(id);
                let (line, text) =
                    (found.map(|it| it.lines.first), found.map_or("(gone)".into(), |it| it.text.clone()));
                requirements.push(TracedRequirement {
                    id: id.to_owned(),
                    path,
                    line,
                    text,
                    drift: false,
                    tasks: vec![],
                });
                requirements.len() - 1
            });
        if let Some((task, written)) = task {
            requirements[at].drift |= project.drift_of(task).iter().any(|it| it.requirement == *written);
            requirements[at].tasks.push(traced_task(project, focus, task));
        }
    };
    if let Some(feature) = feature.filter(|it| it.has_spec()) {
        feature
            .document(Artefact::Spec)
            .listed_requirements()
            .for_each(|it| entry(feature.path_of(Artefact::Spec), &it.id, None));
    }
    tasks.retain(|task| {
        let contract = project.receipt(task).map(|it| &it.contract).or(project.contract(task));
        let named: Vec<_> = contract
            .iter()
            .flat_map(|it| &it.requirements)
            .filter_map(|it| Some((project.locate(task, it)?, it)))
            .collect();
        named.iter().for_each(|((path, id), written)| entry(path.clone(), id, Some((task, written))));
        named.is_empty()
    });
    Trace {
        feature: feature.map(|it| it.id.clone()),
        title: feature.map_or("Tasks in no feature".into(), |it| it.title()),
        objective: feature.map(|it| it.objective()).unwrap_or_default(),
        phase: feature.map(|it| it.phase()),
        requirements,
        tasks: tasks.into_iter().map(|task| traced_task(project, focus, task)).collect(),
    }
}

/// All that leads to or from `target`: a feature, a requirement, a task, a test, or `path` if it is a file.
pub fn trace(
    project: &Project,
    focus: Option<&FocusStatus>,
    target: Option<(&str, Option<RepoPath>)>,
) -> Result<Vec<Trace>, Refusal> {
    let features = project.features();
    let mut all: Vec<Trace> =
        features.iter().map(|it| Some(it.id)).chain([None]).map(|id| trace_of(project, focus, id)).collect();
    all.retain(|it| it.feature.is_some() || !it.requirements.is_empty() || !it.tasks.is_empty());
    let Some((typed, path)) = target else { return Ok(all) };
    if let Some(feature) = project.named_feature(&TypedName::new(typed)) {
        all.retain(|it| it.feature.as_ref() == Some(feature.id));
        return Ok(all);
    }
    let (named, path) = (project.resolve(&TypedName::new(typed)).ok(), path.unwrap_or_default());
    let is_requirement = |it: &TracedRequirement| {
        it.id.eq_ignore_ascii_case(typed)
            || it.path == path
            || format!("{}#{}", it.path, it.id).eq_ignore_ascii_case(path.as_str())
    };
    let is_task = |it: &TracedTask| {
        let declared = Scope::new(&it.files.iter().cloned().collect::<BTreeSet<_>>(), &Default::default());
        let has_file = it.files.iter().any(|file| RepoPath::known(file).is_within(path.as_str()))
            || (!declared.is_free(&path) && declared.reach(&path) != Reach::Nothing);
        let tests = project.contract(&it.id).map(|contract| contract.tests()).unwrap_or_default();
        let has_test =
            tests.iter().any(|test| test.file == path || test.to_string() == path.as_str() || test.name == typed);
        named.as_ref().map_or((has_file && !path.is_root()) || has_test, |named| *named == it.id)
    };
    for trace in &mut all {
        trace.tasks.retain(is_task);
        trace.requirements.retain_mut(|it| {
            is_requirement(it) || {
                it.tasks.retain(is_task);
                !it.tasks.is_empty()
            }
        });
    }
    all.retain(|it| !it.requirements.is_empty() || !it.tasks.is_empty());
    let hint = "Name a feature, a requirement, a task, a test, or a file that a task changes.";
    if all.is_empty() { Err(Refusal::request(format!("Nothing traces to `{typed}`."), hint)) } else { Ok(all) }
}

pub fn outline(traces: &[Trace]) -> String {
    let task = |indent: &str, task: &TracedTask| {
        let mut text = format!("{indent}{} ({}): {}\n", task.id, task.state, task.title);
        for it in &task.criteria {
            text += &format!("{indent}  {} {}: {}\n", if it.proven { "✓" } else { "○" }, it.id, it.text);
            text.extend(it.proofs.iter().map(|it| format!("{indent}      {} → {}\n", it.proof, it.evidence)));
        }
        text + &format!("{indent}  files: {}\n", list(&task.files))
    };
    let mut text = String::new();
    for trace in traces {
        text += &match trace.feature.as_ref().zip(trace.phase) {
            Some((id, phase)) => format!("{} ({id}, {phase})\nObjective: {}\n", trace.title, trace.objective),
            None => format!("{}\n", trace.title),
        };
        for it in &trace.requirements {
            text += &format!("  {}{}: {}\n", it.id, if it.drift { " (drift)" } else { "" }, it.text);
            text.extend(
                it.tasks.iter().map(|it| task("    ", it)).chain(it.tasks.is_empty().then(|| "    no task\n".into())),
            );
        }
        text.extend(trace.tasks.iter().map(|it| task("  ", it)));
    }
    text
}

/// A task's evidence, for the body of a pull request.
pub fn task_markdown(project: &Project, receipt: &Receipt) -> String {
    let work = &receipt.work;
    let mut text =
        format!("### {}\n\n", markdown(&format!("{} ({}, {})", work.title, work.task, project.state(&work.task))));
    text.extend(receipt.wording.iter().map(|(id, it)| format!("- **{}**: {}\n", markdown(id), markdown(&it.text))));
    text += "\n| Criterion | Proof | Evidence |\n|---|---|---|\n";
    for (it, proof) in receipt.contract.criteria.iter().flat_map(|it| it.proofs.iter().map(move |proof| (it, proof))) {
        let cells = [format!("{}: {}", it.id, it.text), proof.to_string(), evidence_in_receipt(receipt, &it.id, proof)];
        text += &format!("| {} |\n", cells.map(|cell| markdown(&cell)).join(" | "));
    }
    let gates = receipt.gates.iter().map(|it| {
        format!("Gate {}: {}", it.name, it.skipped.as_ref().map_or("passed".into(), |why| format!("skipped, as {why}")))
    });
    let rulings = work
        .rulings
        .iter()
        .map(|it| (it, it.waiver.describe()))
        .map(|(it, (verb, what))| format!("{} {verb} {what}", it.by));
    let notes = gates.chain(rulings).chain(work.note.iter().map(|note| format!("Note: {note}")));
    text + "\n" + &notes.map(|line| format!("- {}\n", markdown(&line))).collect::<String>()
}

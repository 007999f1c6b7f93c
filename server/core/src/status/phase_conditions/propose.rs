//! What the `propose` phase has to produce: a whole plan, with tasks that cover it and stay within its budget.

use super::sections::unfilled;
use super::{explore, incomplete, setting_line};
use crate::authored::artefact::{Artefact, DECISIONS};
use crate::authored::document::{IdKind, mentions};
use crate::authored::feature_config::{Tier, Track};
use crate::authored::scope_pattern::split_symbol;
use crate::authored::task_file::{Mention, TaskFile};
use crate::basics::id::TaskId;
use crate::basics::text::{count, shell_word};
use crate::problem::action::Action;
use crate::problem::{Code, Problem};
use crate::project::Project;
use crate::project::feature::Feature;
use std::collections::BTreeSet;

/// What the plan lacks, including all that `explore` asks for.
pub(super) fn gaps(feature: Feature) -> Vec<Problem> {
    let project = feature.project;
    let mut tasks = feature.live_tasks();
    tasks.retain(|task| project.exists(task));

    let mut problems = explore::gaps(feature);
    for artefact in feature.artefacts_after_intent() {
        problems.extend(unfilled(feature, artefact));
    }
    if needs_decisions(feature) && feature.decisions().is_empty() {
        problems.push(no_decision(feature));
    }
    if tasks.is_empty() {
        problems.push(no_task(feature));
    }
    problems.extend(unanswered_threats(feature, &tasks));
    problems.extend(open_questions(feature));
    problems.extend(uncovered_requirements(feature));
    for task in &tasks {
        problems.extend(criteria_without_proof(project, task));
    }
    problems.extend(over_budget(feature, &tasks));
    problems
}

/// A technical feature has no spec, so unless it is small, decisions take the place of one.
fn needs_decisions(feature: Feature) -> bool {
    let settings = feature.proposed();
    settings.track == Track::Technical && settings.tier != Tier::Small
}

fn no_decision(feature: Feature) -> Problem {
    let line = feature.document(Artefact::Intent).section(DECISIONS.names).map_or(1, |section| section.line);
    incomplete("A technical feature rests on ADRs, and this one names none.")
        .at(&feature.path_of(Artefact::Intent), line)
        .hint(DECISIONS.guidance)
}

fn no_task(feature: Feature) -> Problem {
    let (path, line) = feature.home();
    incomplete(format!("Feature {} has no task.", feature.id))
        .at(&path, line)
        .hint(format!("Draft one with `{}`.", new_task_command(feature)))
}

fn new_task_command(feature: Feature) -> String {
    format!("ambit new \"Title\" --feature {}", shell_word(feature.id))
}

/// A threat is answered by naming its id in the spec, or where there is no spec, in a decision or a task.
fn unanswered_threats(feature: Feature, tasks: &[&TaskId]) -> Vec<Problem> {
    if feature.proposed().tier == Tier::Small {
        return vec![];
    }
    let answers = possible_answers(feature, tasks);
    let hint = if feature.has_spec() {
        "Name it in a requirement of the spec that answers it, or a non-goal that accepts it."
    } else {
        "Name it in the ADR or the task that answers it."
    };
    let mut problems = vec![];
    // A threat model lists its threats as a spec does its requirements.
    let stated = &feature.document(Artefact::ThreatModel).requirements;
    for threat in stated.iter().filter(|stated| stated.kind == IdKind::Tag) {
        if !answers.iter().any(|text| mentions(text, &threat.id)) {
            let problem = incomplete(format!("Nothing answers the threat {}.", threat.id));
            problems.push(problem.at(&feature.path_of(Artefact::ThreatModel), threat.lines.first).hint(hint));
        }
    }
    problems
}

/// The texts in which a threat may be named.
fn possible_answers<'a>(feature: Feature<'a>, tasks: &[&TaskId]) -> Vec<&'a str> {
    if feature.has_spec() {
        return vec![&feature.document(Artefact::Spec).prose];
    }
    let project = feature.project;
    let mut texts: Vec<&str> = vec![];
    for record in feature.decision_records() {
        texts.push(&project.document(&record).prose);
    }
    for file in tasks.iter().filter_map(|task| project.task_file(task)) {
        texts.extend(file.contract.criteria.iter().map(|criterion| criterion.text.as_str()));
        texts.push(&file.description);
    }
    texts
}

fn open_questions(feature: Feature) -> Vec<Problem> {
    if !feature.has_spec() {
        return vec![];
    }
    let mut problems = vec![];
    for (text, line) in feature.document(Artefact::Spec).prose.lines().zip(1..) {
        if text.contains("[NEEDS CLARIFICATION:") {
            let problem = incomplete("This question is still open.").at(&feature.path_of(Artefact::Spec), line);
            problems.push(problem.hint("Answer it in the spec."));
        }
    }
    problems
}

fn uncovered_requirements(feature: Feature) -> Vec<Problem> {
    let new_task = new_task_command(feature);
    let mut problems = vec![];
    for requirement in feature.uncovered_requirements() {
        let id = &requirement.id;
        let problem = incomplete(format!("No task covers {id}."))
            .at(&feature.path_of(Artefact::Spec), requirement.lines.first)
            .hint(format!("Add it to a task's `requirements`, or run `{new_task} --requirement {id}`."))
            .offer(Action::drafting_for(id, format!("Draft a task for {id}")).feature(feature.id));
        problems.push(problem);
    }
    problems
}

/// Outside a plan, a criterion with no proof is taken as `manual`. In a plan, that has to be written out.
fn criteria_without_proof(project: &Project, task: &TaskId) -> Vec<Problem> {
    if project.state(task).is_finished() {
        return vec![];
    }
    let Some(file) = project.task_file(task) else { return vec![] };
    let mut problems = vec![];
    for (id, line) in &file.places.criteria {
        if !names_a_proof(file, id) {
            let problem = incomplete(format!("{id} of task {task} names no proof."))
                .at(&task.file(), *line)
                .about_criterion(id)
                .hint("Add `test:`, `keeps:` or `run:` below it, or `manual` if a person is to attest it.");
            problems.push(problem);
        }
    }
    problems
}

fn names_a_proof(file: &TaskFile, criterion: &str) -> bool {
    file.places.mentions.iter().any(|(_, mention)| matches!(mention, Mention::Proof(id, _) if id == criterion))
}

fn over_budget(feature: Feature, tasks: &[&TaskId]) -> Vec<Problem> {
    let (most_tasks, most_files) = feature.proposed().budget();
    let files = count_declared_files(feature.project, tasks);
    let mut problems = vec![];
    if tasks.len() > most_tasks {
        problems.push(over_limit(feature, "task", tasks.len(), most_tasks));
    }
    if files > most_files {
        problems.push(over_limit(feature, "file", files, most_files));
    }
    problems
}

/// How many different entries the tasks have in `files`. The symbols of one file count as that file.
fn count_declared_files(project: &Project, tasks: &[&TaskId]) -> usize {
    let mut files = BTreeSet::new();
    for file in tasks.iter().filter_map(|task| project.task_file(task)) {
        for pattern in &file.contract.files {
            files.insert(match split_symbol(pattern) {
                Some((path, _symbol)) => path.to_string(),
                None => pattern.clone(),
            });
        }
    }
    files.len()
}

fn over_limit(feature: Feature, noun: &str, actual: usize, limit: usize) -> Problem {
    let plural = format!("{noun}s");
    let line = setting_line(feature, "tier_ceiling").or(setting_line(feature, "tier")).unwrap_or(1);
    let message = format!("Feature {} has {}, and its limit is {limit}.", feature.id, count(actual, noun, &plural));
    Problem::new(Code::OverBudget, message)
        .at(&feature.id.config_file(), line)
        .hint(format!("Split the feature, raise its tier, or write `tier_ceiling: {{{plural}: {actual}}}`."))
}

//! What a feature still lacks to leave its phase, as far as its files and records tell.

use super::graph_problems;
use crate::authored::artefact::{Artefact, DECISIONS, REQUIREMENTS, TERMS};
use crate::authored::document::mentions;
use crate::authored::feature_config::{Phase, Tier, Track};
use crate::authored::scope_pattern::split_symbol;
use crate::basics::id::TaskId;
use crate::basics::path::{GLOSSARY, RepoPath};
use crate::basics::text::{count, did_you_mean, shell_word};
use crate::problem::{Code, Problem};
use crate::project::drift::unknown_requirements;
use crate::project::feature::{Feature, says_none};
use crate::status::plan_edits::plan_edit_problems;
use crate::stored::feature_record::Step;
use std::collections::BTreeSet;

fn incomplete(path: &RepoPath, line: u32, message: String, hint: impl Into<String>) -> Problem {
    Problem::new(Code::IncompleteFeature, message).at(path, line).hint(hint)
}

/// What is reported all the time. A task's own faults are reported with the task.
pub fn feature_problems(feature: Feature) -> Vec<Problem> {
    let mut problems = feature.file.map(|file| file.problems.clone()).unwrap_or_default();
    problems.extend(plan_rejection(feature));
    problems.extend(match feature.phase() {
        Phase::Explore => explore_lacks(feature),
        Phase::Propose => plan_lacks(feature),
        Phase::Shipped => vec![],
        _ => plan_edit_problems(feature),
    });
    problems
}

/// All that stands in the way of closing the phase, short of a run.
pub fn phase_obstacles(feature: Feature) -> Vec<Problem> {
    match feature.phase() {
        Phase::Explore => [config_errors(feature), explore_lacks(feature)].concat(),
        Phase::Propose => plan_obstacles(feature),
        _ => [plan_edit_problems(feature), unfinished_tasks(feature)].concat(),
    }
}

/// What keeps the plan, as it is now written, from being approved.
pub fn plan_obstacles(feature: Feature) -> Vec<Problem> {
    let (project, mut problems) = (feature.project, [config_errors(feature), plan_lacks(feature)].concat());
    let graph = graph_problems(project);
    for task in feature.tasks().into_iter().filter(|task| !project.state(task).is_finished()) {
        let path = task.file();
        problems.extend(project.task_file(task).into_iter().flat_map(|file| file.obstacles(&path)));
        problems.extend(unknown_requirements(project, task));
        problems.extend(graph.iter().filter(|it| it.path.as_ref() == Some(&path)).cloned());
    }
    problems
}

pub fn plan_rejection(feature: Feature) -> Option<Problem> {
    let record = feature.record.filter(|it| it.step == Step::Rejected(Phase::Propose))?;
    let (path, line) = feature.home();
    let message = format!("A person rejected the plan of feature {}: {}", feature.id, record.note.as_deref()?);
    Some(Problem::new(Code::Rejected, message).at(&path, line).hint("Fix that, and ask for another look."))
}

fn config_errors(feature: Feature) -> Vec<Problem> {
    feature.file.iter().flat_map(|file| &file.problems).filter(|it| it.is_error()).cloned().collect()
}

fn config_line(feature: Feature, key: &str) -> Option<u32> {
    feature.file?.lines.get(key).copied()
}

fn explore_lacks(feature: Feature) -> Vec<Problem> {
    let (project, config_file, intent) = (feature.project, feature.id.config_file(), feature.path_of(Artefact::Intent));
    let mut problems = unfilled(feature, Artefact::Intent);
    if config_line(feature, "tier").is_none() && config_errors(feature).is_empty() {
        let hint = "Write `tier:` and `small`, `medium` or `large` in its config.yml.";
        problems.push(incomplete(&config_file, 1, format!("Feature {} has no tier.", feature.id), hint));
    }
    let known = || project.config_file.config.iter().flat_map(|config| config.gates.keys()).map(String::as_str);
    for gate in feature.proposed().gates.iter().flatten().filter(|gate| !known().any(|name| name == *gate)) {
        let hint = did_you_mean(gate, known()).unwrap_or("Add it to .ambit/config.yml, or take it out here.".into());
        problems.push(incomplete(
            &config_file,
            config_line(feature, "gates").unwrap_or(1),
            format!("The config has no gate `{gate}`."),
            hint,
        ));
    }
    problems.extend(feature.unknown_agents());
    let terms = feature.document(Artefact::Intent).section(TERMS.names).map(|it| it.items());
    for (line, item) in terms.into_iter().flatten().filter(|(_, item)| !says_none(item)) {
        let lead =
            item.split([':', '—', '–', '(']).next().and_then(|lead| lead.split(" - ").next()).unwrap_or_default();
        let term = lead.trim_matches([' ', '*', '_', '`', '"', '.']);
        if !mentions(&project.document(&RepoPath::known(GLOSSARY)).prose, term) {
            let hint = format!("Define it in {GLOSSARY}, at the repository's root.");
            problems.push(incomplete(&intent, line, format!("The glossary lacks the term “{term}”."), hint));
        }
    }
    for (line, record) in feature.decisions() {
        let message = match record.as_ref().map(|path| (path, project.document(path))) {
            Some((_, document)) if document.has_text() => continue,
            Some((path, it)) => {
                format!("The record of this decision, {path}, {}.", it.fault.as_deref().unwrap_or("is empty"))
            }
            None => "This decision names no record.".to_owned(),
        };
        problems.push(incomplete(
            &intent,
            line,
            message,
            "Write it up as an ADR, such as docs/adr/NAME.md, and name that file here.",
        ));
    }
    problems
}

fn plan_lacks(feature: Feature) -> Vec<Problem> {
    let (project, feature_config) = (feature.project, feature.proposed());
    let mut problems = explore_lacks(feature);
    problems.extend(feature.artefacts().skip(1).flat_map(|artefact| unfilled(feature, artefact)));
    if feature_config.track == Track::Technical && feature_config.tier != Tier::Small && feature.decisions().is_empty()
    {
        let line = feature.document(Artefact::Intent).section(DECISIONS.names).map_or(1, |it| it.line);
        let message = "A technical feature rests on ADRs, and this one names none.".to_owned();
        problems.push(incomplete(&feature.path_of(Artefact::Intent), line, message, DECISIONS.guidance));
    }
    let tasks: Vec<&TaskId> = feature.live_tasks().into_iter().filter(|task| project.exists(task)).collect();
    let draft = format!("ambit new \"Title\" --feature {}", shell_word(feature.id));
    if tasks.is_empty() {
        let (path, line) = feature.home();
        problems.push(incomplete(
            &path,
            line,
            format!("Feature {} has no task.", feature.id),
            format!("Draft one with `{draft}`."),
        ));
    }
    problems.extend(unanswered_threats(feature, &tasks));
    let lines = feature.document(Artefact::Spec).prose.lines().zip(1..).filter(|_| feature.has_spec());
    let open = lines.filter(|(line, _)| line.contains("[NEEDS CLARIFICATION:"));
    problems.extend(open.map(|(_, line)| {
        incomplete(
            &feature.path_of(Artefact::Spec),
            line,
            "This question is still open.".into(),
            "Answer it in the spec.",
        )
    }));
    for requirement in feature.uncovered() {
        let (id, path) = (&requirement.id, feature.path_of(Artefact::Spec));
        let hint = format!("Add it to a task's `requirements`, or run `{draft} --requirement {id}`.");
        problems.push(incomplete(&path, requirement.lines.first, format!("No task covers {id}."), hint));
    }
    for (task, file) in tasks
        .iter()
        .filter(|task| !project.state(task).is_finished())
        .filter_map(|task| Some((task, project.task_file(task)?)))
    {
        let is_named = |id: &String| {
            file.places
                .mentions
                .iter()
                .any(|(_, it)| matches!(it, crate::authored::task_file::Mention::Proof(own, _) if own == id))
        };
        for (id, line) in file.places.criteria.iter().filter(|(id, _)| !is_named(id)) {
            let hint = "Add `test:`, `keeps:` or `run:` below it, or `manual` if a person is to attest it.";
            problems.push(
                incomplete(&task.file(), *line, format!("{id} of task {task} names no proof."), hint)
                    .about_criterion(id),
            );
        }
    }
    problems.extend(over_budget(feature, &tasks));
    problems
}

fn unfilled(feature: Feature, artefact: Artefact) -> Vec<Problem> {
    let (path, document) = (feature.path_of(artefact), feature.document(artefact));
    if let Some(fault) = &document.fault {
        let headings = crate::basics::text::list(artefact.parts().iter().map(|part| part.heading));
        let line = config_line(feature, "tier").unwrap_or(1);
        return vec![incomplete(
            &feature.id.config_file(),
            line,
            format!("{path} {fault}."),
            format!("Write it, with these sections: {headings}."),
        )];
    } else if artefact.needed_parts().is_empty() && !document.has_text() {
        return vec![incomplete(
            &path,
            document.title_line(),
            format!("{} is not filled in.", path.name()),
            artefact.parts()[0].guidance,
        )];
    }
    let part = |part: &crate::authored::artefact::Part| {
        let section = document.section(part.names);
        let what = match section {
            _ if part.heading == REQUIREMENTS.heading
                && document.listed_requirements().any(|it| !it.text.is_empty()) =>
            {
                return None;
            }
            _ if part.heading == REQUIREMENTS.heading => "states no requirement with an id".to_owned(),
            Some(section) if !section.lines.is_empty() => return None,
            Some(_) => format!("has nothing under “{}”", part.heading),
            None => format!("has no section “{}”", part.heading),
        };
        Some(incomplete(
            &path,
            section.map_or(document.title_line(), |it| it.line),
            format!("{} {what}.", path.name()),
            part.guidance,
        ))
    };
    artefact.needed_parts().iter().filter_map(part).collect()
}

/// The spec answers a threat by naming it. With no spec, a decision or a task does.
fn unanswered_threats(feature: Feature, tasks: &[&TaskId]) -> Vec<Problem> {
    let (project, mut answers) = (feature.project, vec![]);
    if feature.has_spec() {
        answers.push(&feature.document(Artefact::Spec).prose);
    } else {
        answers
            .extend(feature.decisions().iter().filter_map(|(_, path)| Some(&project.document(path.as_ref()?).prose)));
        for file in tasks.iter().filter_map(|task| project.task_file(task)) {
            answers.extend(file.contract.criteria.iter().map(|it| &it.text).chain([&file.description]));
        }
    }
    let place = if feature.has_spec() {
        "a requirement of the spec that answers it, or a non-goal that accepts it"
    } else {
        "the ADR or the task that answers it"
    };
    let threats =
        feature.document(Artefact::ThreatModel).requirements.iter().filter(|_| feature.proposed().tier != Tier::Small);
    let open = threats.filter(|threat| !answers.iter().any(|text| mentions(text, &threat.id)));
    let path = feature.path_of(Artefact::ThreatModel);
    open.map(|it| {
        incomplete(
            &path,
            it.lines.first,
            format!("Nothing answers the threat {}.", it.id),
            format!("Name it in {place}."),
        )
    })
    .collect()
}

fn over_budget(feature: Feature, tasks: &[&TaskId]) -> Vec<Problem> {
    let declared =
        tasks.iter().filter_map(|task| feature.project.task_file(task)).flat_map(|file| &file.contract.files);
    let files: BTreeSet<String> =
        declared.map(|it| split_symbol(it).map_or(it.clone(), |(file, _)| file.to_string())).collect();
    let (most_tasks, most_files) = feature.proposed().budget();
    let line = config_line(feature, "tier_ceiling").or(config_line(feature, "tier")).unwrap_or(1);
    let over = |(has, most, one, many): (usize, usize, &str, &str)| {
        let message = format!("Feature {} has {}, and its limit is {most}.", feature.id, count(has, one, many));
        let hint = format!("Split the feature, raise its tier, or write `tier_ceiling: {{{many}: {has}}}`.");
        (has > most).then(|| Problem::new(Code::OverBudget, message).at(&feature.id.config_file(), line).hint(hint))
    };
    [(tasks.len(), most_tasks, "task", "tasks"), (files.len(), most_files, "file", "files")]
        .into_iter()
        .filter_map(over)
        .collect()
}

fn unfinished_tasks(feature: Feature) -> Vec<Problem> {
    let project = feature.project;
    let problem = |task: &TaskId| {
        let (state, word) = (project.state(task), shell_word(task));
        let problem = match project.task_file(task) {
            Some(_) => Problem::new(Code::Unproven, format!("Task {task} is {state}, not done."))
                .hint(format!("Finish it, or have a person run `ambit drop {word} --note \"WHY\"`.")),
            None => Problem::new(Code::Unproven, format!("Task {task} was approved, and its file is missing."))
                .hint(format!("Put it back, or have a person run `ambit approve {}`.", shell_word(feature.id))),
        };
        (!state.is_finished()).then(|| problem.at(&task.file(), project.line_of(task, None)))
    };
    feature.tasks().into_iter().filter_map(problem).collect()
}

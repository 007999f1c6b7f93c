//! All that a fresh context needs to work on a task, in a fixed order and a bounded size.

use super::memory::lines;
use crate::basics::files::Files;
use crate::basics::id::TaskId;
use crate::basics::path::{GLOSSARY, KB_DIR, RepoPath};
use crate::basics::text::{list, shell_word};
use crate::decide::close_problems;
use crate::problem::disposition::Disposition;
use crate::project::feature::Feature;
use crate::project::{Project, State};
use crate::proof::evidence::criteria_status;
use crate::status::next_step::next_step;
use crate::status::phase_conditions::phase_obstacles;
use crate::status::phase_conditions::plan_rejection;
use crate::status::tasks::rejection_problem;
use crate::stored::finding::FindingSource;
use crate::stored::subject::Subject;
use crate::survey::Survey;

/// With their headings these come to under 10,000 characters, past which a runtime may not show it.
const GLOSSARY_LENGTH: usize = 900;
const REQUIREMENTS_LENGTH: usize = 1100;
const CONTRACT_LENGTH: usize = 2400;
const RULES_LENGTH: usize = 900;
const HANDOFFS_LENGTH: usize = 600;
const ATTEMPT_LENGTH: usize = 1500;
const EVIDENCE_LENGTH: usize = 1300;

/// What a task is to achieve: the part of its brief that a reviewer gets too.
pub fn terms(project: &Project, files: &impl Files, task: &TaskId) -> String {
    let (file, contract) = (task.file(), project.contract(task).cloned().unwrap_or_default());
    let mut text = format!("# Ambit task {task}: {}\n", cut(&project.title(task), 200, ""));
    let mut section = |heading: &str, lines: Vec<String>, length: usize, rest: &str| {
        text += &section(heading, &lines.join("\n"), length, rest)
    };

    let glossary = files.text(&RepoPath::known(GLOSSARY)).unwrap_or_default();
    section(
        "Glossary",
        glossary.lines().map(|line| line.trim_start_matches(['#', ' ']).to_owned()).collect(),
        GLOSSARY_LENGTH,
        GLOSSARY,
    );
    let requirement = |written: &String| {
        format!("- {written}: {}", project.requirement(task, written).map_or("not found", |(_, it)| &it.text))
    };
    section("Requirements", contract.requirements.iter().map(requirement).collect(), REQUIREMENTS_LENGTH, "the spec");

    let mut terms =
        vec![format!("It may change only: {}", contract.files.iter().cloned().collect::<Vec<_>>().join(", "))];
    for criterion in &contract.criteria {
        terms.push(format!("- {}: {}", criterion.id, criterion.text));
        terms.extend(criterion.proofs.iter().map(|proof| format!("  - {proof}")));
    }
    let gates =
        project.approved_config().map(|config| list(config.terms.gates.keys())).filter(|gates| !gates.is_empty());
    terms.extend(gates.map(|gates| format!("Gates that must pass: {gates}")));
    terms.extend(project.task_file(task).map(|file| format!("\n{}", file.description)));
    section("Files and criteria", terms, CONTRACT_LENGTH, file.as_str());

    text
}

/// `survey` is the work tree's, when the task is the focus.
pub fn brief(project: &Project, files: &impl Files, task: &TaskId, survey: &Survey) -> String {
    let (mut text, contract) = (terms(project, files, task), project.contract(task).cloned().unwrap_or_default());
    let focus = project.focus().filter(|focus| focus.id == task);
    let mut section = |heading: &str, lines: Vec<String>, length: usize, rest: &str| {
        text += &section(heading, &lines.join("\n"), length, rest)
    };
    section("Rules", project.rules_for(contract.files.iter().map(String::as_str)), RULES_LENGTH, KB_DIR);

    let handoff = |other: TaskId| {
        let work = project.last_work(&other)?;
        let note = work.note.as_ref().map(|note| format!(" Its note: {note}")).unwrap_or_default();
        Some(format!(
            "- {other} ({}) changed {}.{note}",
            work.title,
            list(work.changes.iter().map(|change| &change.path))
        ))
    };
    let handoffs = contract.blocked_by.iter().filter_map(|written| handoff(project.dependency(task, written)));
    section("What the tasks that it depends on did", handoffs.collect(), HANDOFFS_LENGTH, "`ambit log`");

    let answers =
        focus.into_iter().flat_map(|focus| {
            focus.work.requests.iter().map(move |it| {
                focus.answer(it).unwrap_or(format!("- The request for {} awaits an answer.", it.pattern))
            })
        });
    // A model's finding is advice until a person has ruled on it.
    let mut to_fix = project.open_findings(&task.into());
    to_fix.retain(|it| {
        it.status == Disposition::Accepted
            || it.finding.source == FindingSource::Tool
            || it.finding.category == "coverage"
    });
    let results = to_fix.iter().map(|it| {
        format!("- Fix {}:{}: {} {}", it.finding.path, it.finding.line, it.finding.message, it.note.unwrap_or_default())
    });
    let outcome = match project.draft(task) {
        Some(_) if project.state(task) == State::Review => Some("- It is in review.".to_owned()),
        Some(_) => Some(format!(
            "- Attempt {} is proven, and waits for a person to accept or reject it.",
            project.attempts(task)
        )),
        None => rejection_problem(project, task).map(|it| format!("- {}", it.message)),
    };
    section(
        "The last attempt",
        outcome.into_iter().chain(results).chain(answers).chain(handoff(task.clone())).collect(),
        ATTEMPT_LENGTH,
        "`ambit log`",
    );

    let Some(focus) = focus else {
        return text + &format!("\n## Next step\n\nRun `ambit start {}`.\n", shell_word(task));
    };
    let criteria = criteria_status(focus, survey);
    let proven = criteria.iter().filter(|it| it.proven).map(|it| it.id.as_str()).collect::<Vec<_>>();
    let lead = format!("{} of {} proven. {}", proven.len(), criteria.len(), list(&proven));
    section(
        "What is proven",
        [vec![lead], lines(&close_problems(project, focus, survey))].concat(),
        EVIDENCE_LENGTH,
        "`ambit status`",
    );
    let step = match criteria.iter().find(|it| !it.proven && !it.is_manual()) {
        _ if survey.strays().next().is_some() => "Undo your own changes outside the task's files.".to_owned(),
        Some(open) => format!(
            "Work on {0}. Write a `test:` first, and run `ambit verify {0}` before and after the change.",
            open.id
        ),
        None if proven.len() < criteria.len() => "Ask the user to check and attest the manual criteria.".to_owned(),
        None if !to_fix.is_empty() => "Fix the findings above.".to_owned(),
        None if focus.has_attempt => "Ask the user to look at the change, and to close or reject it.".to_owned(),
        None if project.rejection(task).is_some() => "Fix what the rejection names.".to_owned(),
        None => "Every criterion holds.".to_owned(),
    };
    text + &format!(
        "\n## Next step\n\n{step} The task is done only when `ambit close` accepts it. For another file, run `ambit request PATH --note \"WHY\"`.\n"
    )
}

/// Where a feature stands, for a fresh context that is to work on its phase.
pub fn feature_brief(feature: Feature, files: &impl Files) -> String {
    let glossary = files.text(&RepoPath::known(GLOSSARY)).unwrap_or_default().replace("\n#", "\n");
    let documents: Vec<String> = feature.chain().iter().map(|path| format!("- {path}")).collect();
    let task = |task: &TaskId| format!("- {task} ({}): {}", feature.project.state(task), feature.project.title(task));
    let subjects: Vec<Subject> =
        feature.project.subjects_in_hand().into_iter().filter(|it| it.feature().as_ref() == Some(feature.id)).collect();
    let found = crate::project::findings::finding_problems(feature.project, &subjects, |it| Some(it.line));
    let lacks: Vec<_> = plan_rejection(feature).into_iter().chain(phase_obstacles(feature)).chain(found).collect();
    let sections = [
        ("Glossary", glossary.trim_start_matches('#').to_owned(), GLOSSARY_LENGTH, GLOSSARY),
        ("Objective", feature.objective(), REQUIREMENTS_LENGTH, "intent.md"),
        ("Dials", feature.proposed().terms().join(", "), HANDOFFS_LENGTH, "config.yml"),
        ("Documents, each building on those above it", documents.join("\n"), HANDOFFS_LENGTH, "its folder"),
        (
            "Tasks",
            feature.tasks().into_iter().map(task).collect::<Vec<_>>().join("\n"),
            EVIDENCE_LENGTH,
            "`ambit list`",
        ),
        ("What this phase lacks", lines(&lacks).join("\n"), CONTRACT_LENGTH, "`ambit status`"),
        ("Next step", next_step(feature), HANDOFFS_LENGTH, ""),
    ];
    let heading =
        format!("# Ambit feature {}, in {}: {}\n", feature.id, feature.phase(), cut(&feature.title(), 200, ""));
    sections.iter().fold(heading, |text, (heading, body, length, rest)| text + &section(heading, body, *length, rest))
}

fn section(heading: &str, body: &str, length: usize, rest: &str) -> String {
    if body.trim().is_empty() {
        String::new()
    } else {
        format!("\n## {heading}\n\n{}\n", cut(body.trim(), length, rest))
    }
}

/// `rest` says where the whole of it is.
fn cut(text: &str, length: usize, rest: &str) -> String {
    match text.len() > length {
        true => format!(
            "{}… (cut short{}{rest})",
            &text[..text.floor_char_boundary(length)],
            if rest.is_empty() { "" } else { "; see " }
        ),
        false => text.to_owned(),
    }
}

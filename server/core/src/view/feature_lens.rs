//! The lenses of a feature's files, and of each requirement in any file.

use super::lens::Lens;
use crate::authored::artefact::Artefact;
use crate::authored::feature_config::Phase;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::basics::text::{Lines, list};
use crate::problem::action::{Action, Command};
use crate::project::feature::Feature;
use crate::project::{Project, State};
use crate::status::FocusStatus;
use crate::status::plan_edits::plan_edit_problems;

pub fn document_lenses(project: &Project, focus: Option<&FocusStatus>, path: &RepoPath) -> Vec<Lens> {
    let document = project.document(path);
    let is_its =
        |it: &Feature| *path == it.id.config_file() || Artefact::ALL.iter().any(|own| it.path_of(*own) == *path);
    let features: Vec<Feature> = project.features().into_iter().filter(is_its).collect();
    let on_title = |action| Lens { line: document.title_line(), span: Lines { first: 1, last: u32::MAX }, action };
    let mut lenses: Vec<Lens> = features.iter().flat_map(|feature| feature_actions(*feature)).map(on_title).collect();
    if document.requirements.is_empty() {
        return lenses;
    }
    let (covered, is_spec) =
        (project.tasks_by_requirement(path), features.iter().any(|it| it.path_of(Artefact::Spec) == *path));
    let is_listed = |id: &String| document.listed_requirements().any(|it| it.id == *id);
    for requirement in &document.requirements {
        let id = &requirement.id;
        let drifts = |task: &TaskId| {
            project
                .drift_of(task)
                .iter()
                .any(|it| project.requirement(task, &it.requirement).is_some_and(|(_, own)| own == requirement))
        };
        let standing = |task: &&TaskId| {
            let total = project.contract(task).map_or(0, |contract| contract.criteria.len());
            match (project.state(task), focus.filter(|focus| focus.id == **task)) {
                (State::Done, _) if drifts(task) => format!("✗ {task}: drift"),
                (State::Done, _) => format!("✓ {task}: {total} of {total} proven"),
                (_, Some(focus)) => format!("○ {task}: {}", focus.progress()),
                (state, None) => format!("○ {task}: {state}"),
            }
        };
        let title = match covered.get(&id.to_uppercase()) {
            Some(tasks) => list(tasks.iter().map(standing)),
            None if is_spec && is_listed(id) => "○ No task covers this".to_owned(),
            None => continue,
        };
        let action = Action::new(Command::Trace, title).path(&RepoPath::known(&format!("{path}#{id}")));
        lenses.push(Lens { line: requirement.lines.first, span: requirement.lines, action });
    }
    lenses
}

fn feature_actions(feature: Feature) -> Vec<Action> {
    let summary = feature.summary();
    let progress = if summary.phase < Phase::Implement {
        String::new()
    } else {
        format!(", {} of {} done", summary.done, summary.tasks)
    };
    let mut actions = vec![(Command::Log, format!("Feature {}: {}{progress}", feature.id, summary.phase))];
    actions.extend(match summary.phase {
        Phase::Shipped => None,
        Phase::Propose => Some((Command::Close, "Close propose: accept the plan".into())),
        Phase::Ship => Some((Command::Close, "Close ship: accept the feature".into())),
        phase => Some((Command::Close, format!("Close {phase}"))),
    });
    actions.extend(summary.awaits_sign_off.then(|| (Command::Reject, "Reject".into())));
    let is_edited = summary.phase != Phase::Shipped && !plan_edit_problems(feature).is_empty();
    actions.extend(is_edited.then(|| (Command::Approve, "Approve changes".into())));
    actions.extend((summary.tasks > 0).then(|| (Command::Report, "Report".into())));
    actions.into_iter().map(|(command, title)| Action::new(command, title).feature(feature.id)).collect()
}

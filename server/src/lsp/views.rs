//! The answers to Ambit's own requests, from which an editor draws its views.

use super::inbox;
use super::workspace::{Workspace, criterion_status};
use crate::editor::convert;
use ambit_core::basics::path::RepoPath;
use ambit_core::problem::action::Action;
use ambit_core::project::Project;
use ambit_core::stored::actor::Via;
use ambit_core::survey::Survey;
use ambit_core::view::assist::Breadth;
use ambit_core::view::shown::BoundAction;
use ambit_core::view::{assist, rows};
use ambit_engine::Store;
use ambit_engine::use_case::{self, Session};
use serde_json::{Value, json};
use std::path::Path;

const MOMENTS_SHOWN: usize = 200;

/// What the latest snapshot answers at once.
#[derive(Clone, Copy, Debug)]
pub enum View {
    Tasks(Breadth),
    Standing,
}

/// What has to wait for git or the stores, and so is worked out away from the main loop.
#[derive(Clone, Copy, Debug)]
pub enum Reading {
    Timeline,
    Base,
    Inbox,
}

impl Reading {
    pub fn answer(self, store: Store, file: &Path) -> Option<Value> {
        let session = Session::quiet(store, Via::Editor);
        match self {
            Self::Timeline => timeline(&session),
            Self::Base => base_text(&session, &session.repo().relative(file)?),
            Self::Inbox => inbox::rows(&session),
        }
    }
}

impl Workspace {
    pub fn view(&self, view: View, path: &RepoPath) -> Option<Value> {
        let project = self.project()?;
        let survey = self.survey()?;
        Some(match view {
            View::Tasks(breadth) => self.overview(project, survey, breadth),
            View::Standing => json!(assist::standing(project, survey, path)),
        })
    }

    fn overview(&self, project: &Project, survey: &Survey, breadth: Breadth) -> Value {
        let root = self.store.repo().root();
        let command = |action| convert::command(&BoundAction::of(project, action), root);
        let row = |mut fields: Value, actions: Vec<Action>| {
            fields["commands"] = json!(actions.into_iter().map(command).collect::<Vec<_>>());
            fields
        };
        let mut tasks = vec![];
        let shown = assist::overview(project, self.focus(), breadth);
        for task in &shown.tasks {
            tasks.push(row(json!(task), rows::on_listed(project, self.focus(), task)));
        }
        let mut features = vec![];
        for feature in project.features() {
            features.push(row(json!(feature.summary()), rows::on_feature(feature)));
        }
        let mut criterion_lines = vec![];
        let mut criteria = vec![];
        let mut changes = vec![];
        let mut commands = vec![];
        if let Some(focus) = self.focus() {
            commands.extend(rows::on_focus(&focus.id).into_iter().map(command));
            for criterion in &focus.criteria {
                criterion_lines.push(project.line_of(&focus.id, Some(&criterion.id)));
                criteria.push(row(criterion_status(criterion), rows::on_criterion(&focus.id, criterion)));
            }
            for change in self.changes() {
                changes.push(row(json!(change), rows::on_change(&focus.id, &change)));
            }
        }
        let mut overview = json!({
            "root": self.uri(&RepoPath::default()),
            "revision": self.revision(),
            "left_out": shown.left_out,
            "features": features,
            "commands": commands,
            "criteria": criteria,
            "criterion_lines": criterion_lines,
            "changes": changes,
            "changed": survey.changes.len(),
            "uncommitted": self.unowned_changes(),
        });
        // The macro would copy them.
        overview["tasks"] = tasks.into();
        overview
    }
}

fn timeline(session: &Session) -> Option<Value> {
    let mut latest = use_case::recent_history(&session.store, MOMENTS_SHOWN).ok()?;
    latest.reverse();
    Some(json!({ "events": latest, "logs": session.repo().state_dir().to_string_lossy() }))
}

fn base_text(session: &Session, path: &RepoPath) -> Option<Value> {
    let (_, text) = use_case::base_text(session, path.as_str()).ok()?;
    Some(text.into())
}

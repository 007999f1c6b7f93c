//! The answers to Ambit's own requests, from which an editor draws its views.

use super::workspace::Workspace;
use ambit_core::basics::path::RepoPath;
use ambit_core::project::Project;
use ambit_core::stored::actor::Via;
use ambit_core::survey::{FILES_LISTED, Survey};
use ambit_core::view::assist;
use ambit_engine::use_case::{self, Session};
use serde_json::{Value, json};

const MOMENTS_SHOWN: usize = 200;

#[derive(Clone, Copy, Debug)]
pub enum View {
    Tasks,
    Standing,
    Timeline,
    Base,
}

/// Some answers have to wait for git or the journal, and so are worked out away from the main loop.
pub enum ViewAnswer {
    Now(Value),
    Later(Box<dyn FnOnce() -> Value + Send>),
}

impl Workspace {
    pub fn view(&self, view: View, path: RepoPath) -> Option<ViewAnswer> {
        let project = self.project()?;
        let survey = self.survey()?;
        Some(match view {
            View::Tasks => ViewAnswer::Now(self.overview(project, survey)),
            View::Standing => ViewAnswer::Now(json!(assist::standing(project, survey, &path))),
            View::Timeline => self.later(timeline),
            View::Base => self.later(move |session| base_text(session, &path)),
        })
    }

    fn overview(&self, project: &Project, survey: &Survey) -> Value {
        let mut criterion_lines = vec![];
        let mut uncommitted = vec![];
        if let Some(focus) = self.focus() {
            for criterion in &focus.criteria {
                criterion_lines.push(project.line_of(&focus.id, Some(&criterion.id)));
            }
        } else {
            uncommitted.extend(survey.changes.keys().take(FILES_LISTED));
        }
        json!({
            "tasks": assist::overview(project, self.focus()),
            "criterion_lines": criterion_lines,
            "features": project.features().iter().map(|feature| feature.summary()).collect::<Vec<_>>(),
            "changes": self.changes(),
            "changed": survey.changes.len(),
            "uncommitted": uncommitted,
        })
    }

    fn later(&self, answer: impl FnOnce(&Session) -> Option<Value> + Send + 'static) -> ViewAnswer {
        let store = self.store.clone();
        ViewAnswer::Later(Box::new(|| answer(&Session::quiet(store, Via::Editor)).unwrap_or_default()))
    }
}

fn timeline(session: &Session) -> Option<Value> {
    let moments = use_case::history(&session.store, None).ok()?;
    let latest: Vec<_> = moments.iter().rev().take(MOMENTS_SHOWN).collect();
    Some(json!({ "events": latest, "logs": session.repo().state_dir().to_string_lossy() }))
}

fn base_text(session: &Session, path: &RepoPath) -> Option<Value> {
    let (_, text) = use_case::base_text(session, path.as_str()).ok()?;
    Some(text.into())
}

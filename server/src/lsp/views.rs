//! The answers to Ambit's own requests, from which an editor draws its views.

use super::workspace::Workspace;
use ambit_core::basics::path::RepoPath;
use ambit_core::stored::actor::Via;
use ambit_core::view::assist;
use ambit_engine::Store;
use ambit_engine::use_case;
use ambit_engine::use_case::Session;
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
        let (project, survey, store) = (self.project()?, self.survey()?, self.store.clone());
        Some(match view {
            View::Tasks => {
                let lines = self
                    .focus()
                    .iter()
                    .flat_map(|focus| focus.criteria.iter().map(|it| project.line_of(&focus.id, Some(&it.id))))
                    .collect::<Vec<_>>();
                let changes = self.changes();
                let unowned =
                    survey.changes.keys().filter(|_| self.focus().is_none()).take(ambit_core::survey::FILES_LISTED);
                ViewAnswer::Now(json!({
                    "tasks": assist::overview(project, self.focus()), "criterion_lines": lines,
                    "features": project.features().iter().map(|it| it.summary()).collect::<Vec<_>>(),
                    "changes": changes, "changed": survey.changes.len(), "uncommitted": unowned.collect::<Vec<_>>(),
                }))
            }
            View::Standing => ViewAnswer::Now(json!(assist::standing(project, survey, &path))),
            View::Timeline => later(store, |session| {
                let moments = use_case::history(&session.store, None).ok()?;
                Some(
                    json!({ "events": moments.iter().rev().take(MOMENTS_SHOWN).collect::<Vec<_>>(), "logs": session.repo().state_dir().to_string_lossy() }),
                )
            }),
            View::Base => later(store, move |session| Some(use_case::base_text(session, path.as_str()).ok()?.1.into())),
        })
    }
}

fn later(store: Store, answer: impl FnOnce(&Session) -> Option<Value> + Send + 'static) -> ViewAnswer {
    ViewAnswer::Later(Box::new(|| answer(&Session::quiet(store, Via::Editor)).unwrap_or_default()))
}

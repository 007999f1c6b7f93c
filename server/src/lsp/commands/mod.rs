//! Editor commands. Each runs on a thread of its own, calls the same use case as the command line,
//! and answers once the diagnostics show what it did.

mod dialogues;
mod request;
mod revert;

pub use request::Request;

use super::convert::path_argument;
use super::document::{Document, Encoding};
use super::editor::Editor;
use super::main_loop::Event;
use ambit_core::basics::id::TypedName;
use ambit_core::basics::id::{Digest, TaskId};
use ambit_core::basics::path::{FEATURES_DIR, RepoPath};
use ambit_core::problem::action::Command;
use ambit_core::problem::disposition::Disposition;
use ambit_core::problem::{Code, Problem, Refusal};
use ambit_core::stored::actor::Via;
use ambit_engine::Result;
use ambit_engine::Store;
use ambit_engine::use_case::{self, NewTask, Outcome, Session};
use serde_json::{Value, json};
use std::cell::Cell;
use std::collections::HashSet;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex};
use tower_lsp_server::gen_lsp_types::{MessageType, Range, Uri};

const PROBLEMS_SHOWN: usize = 8;

/// What commands remember from one to the next.
#[derive(Clone, Default)]
pub struct Context {
    /// The last question that the editor could not ask. The same command again answers it.
    unanswered: Arc<Mutex<Option<Digest>>>,
    /// The documents whose text a revert replaced.
    replaced: Arc<Mutex<HashSet<Uri>>>,
}

/// A document that is open in the editor, and whose changes count.
#[derive(PartialEq)]
pub struct OpenFile {
    path: RepoPath,
    uri: Uri,
    whole: Range,
    text: String,
    base: Option<String>,
    is_unsaved: bool,
    is_behind_disk: bool,
}

impl OpenFile {
    pub fn of(path: &RepoPath, document: &Document, encoding: Encoding) -> Option<Self> {
        let on_disk = document.buffer.on_disk();
        if !path.is_ambit_file() && !on_disk.is_some_and(|it| it.counts) {
            return None;
        }
        Some(Self {
            path: path.clone(),
            uri: document.uri.clone(),
            whole: document.whole_range(encoding),
            text: document.buffer.source().text().to_owned(),
            base: on_disk.and_then(|it| Some(it.base_text.as_ref()?.text().to_owned())),
            is_unsaved: document.buffer.is_unsaved(),
            is_behind_disk: document.buffer.is_behind_disk(),
        })
    }
}

pub fn execute(
    request: Request,
    store: Result<Store>,
    editor: &Editor,
    events: &Sender<Event>,
    context: &Context,
) -> Value {
    // Nothing until there is progress to show; then whether the editor shows it.
    let is_shown = Cell::new(None);
    let progress = |what: &str| {
        let kind = if is_shown.get().is_none() { "begin" } else { "report" };
        is_shown
            .set(is_shown.get().or_else(|| Some(request.is_editors_token || editor.create_progress(&request.token))));
        if is_shown.get() == Some(true) {
            editor.progress(&request.token, kind, what);
        }
    };
    let result = store.and_then(|store| {
        let session = Session {
            store,
            folder: RepoPath::default(),
            via: Via::Editor,
            cancel: request.cancel.clone(),
            progress: &progress,
            output: &|file| editor.output(file),
        };
        let run = Run { request: &request, session, editor, events, context };
        let outcome = run.perform();
        run.sync();
        let file = outcome.as_ref().ok().and_then(|outcome| outcome.file.as_ref());
        file.into_iter().for_each(|file| editor.open(&run.session.repo().file(file)));
        outcome
    });
    if is_shown.get() == Some(true) {
        editor.progress(&request.token, "end", "");
    }
    let outcome = result.unwrap_or_else(|error| Outcome { problems: error.problems(), ..Outcome::default() });
    let is_calm = outcome.problems.iter().all(|problem| problem.code == Code::Cancelled);
    if !request.is_quiet && !editor.abilities.has_views {
        editor.show(if is_calm { MessageType::Info } else { MessageType::Warning }, &summary(&outcome));
    }
    let mut result =
        json!({ "ok": outcome.problems.is_empty(), "message": outcome.message, "problems": outcome.problems });
    if let Some(number) = outcome.revert {
        result["revert"] = number.into();
    }
    result
}

fn summary(outcome: &Outcome) -> String {
    let mut problems: Vec<&Problem> = outcome.problems.iter().collect();
    problems.dedup_by_key(|problem| &problem.message);
    let mut lines: Vec<String> = outcome.message.lines().map(str::to_owned).collect();
    match problems[..] {
        [only] => lines.push(only.to_string()),
        _ => lines.extend(
            problems
                .iter()
                .take(PROBLEMS_SHOWN)
                .map(|it| format!("• {}", it.message.lines().next().unwrap_or_default())),
        ),
    }
    lines.extend((problems.len() > PROBLEMS_SHOWN).then(|| format!("• and {} more", problems.len() - PROBLEMS_SHOWN)));
    lines.join("\n")
}

struct Run<'a> {
    request: &'a Request,
    session: Session<'a>,
    editor: &'a Editor,
    events: &'a Sender<Event>,
    context: &'a Context,
}

impl Run<'_> {
    fn perform(&self) -> Result<Outcome> {
        let (session, arguments) = (&self.session, &self.request.arguments);
        let feature = arguments.new.feature.as_ref().map(|id| format!("{FEATURES_DIR}/{id}"));
        let target = arguments.task.as_deref().or(feature.as_deref());
        let (task, note) = (target.map(TypedName::new), arguments.note.as_deref());
        let (task, criterion) = (task.as_ref(), arguments.criterion.as_deref());
        let missing = |what: &str| {
            Refusal::request(format!("This command needs a {what}."), format!("Pass `{what}` in its argument."))
        };
        let paths = || {
            arguments
                .path
                .as_deref()
                .map(|path| [path_argument(path).display().to_string()])
                .ok_or_else(|| missing("path"))
        };
        let words = |question| self.words(question);
        let is_read = |path: &RepoPath| session.store.load().is_ok_and(|project| project.reads(path));
        let is_of_feature =
            || task.is_some_and(|typed| session.store.load().is_ok_and(|it| it.named_feature(typed).is_some()));
        // Another task's draft has no bearing on a run.
        let focus_file = || session.store.load().ok().and_then(|project| Some(project.focus()?.id.file()));
        let bears_on_runs =
            |path: &RepoPath| TaskId::of_file(path).is_none() || focus_file().as_ref() == Some(path) || is_of_feature();
        match self.request.command {
            Command::Verify | Command::Close | Command::Attest | Command::Accept | Command::Reconcile => {
                self.require_saved(bears_on_runs)?
            }
            // An edit that is saved after the focus has moved on would be the next task's.
            Command::Pause => self.require_saved(bears_on_runs)?,
            Command::Drop if task.is_none_or(|task| focus_file() == Some(task.as_task_id().file())) => {
                self.require_saved(|path| !path.is_ambit_file())?
            }
            Command::Start | Command::Approve | Command::Reopen => self.require_saved(is_read)?,
            Command::Allow => self.require_saved(|path| focus_file().as_ref() == Some(path))?,
            Command::Prove => self.require_saved(|path| {
                task.map(|name| name.as_task_id().file()).or_else(focus_file).as_ref() == Some(path)
            })?,
            Command::Disown => self.require_saved(|path| arguments.path.as_deref() == Some(path.as_str()))?,
            Command::New if arguments.new.changed => self.require_saved(|path| !path.is_ambit_file())?,
            Command::Init
            | Command::New
            | Command::Drop
            | Command::Revert
            | Command::Log
            | Command::Diff
            | Command::Feature
            | Command::Trace
            | Command::Report
            | Command::Publish
            | Command::Review
            | Command::Learn
            | Command::Restore
            | Command::Reject => {}
        }
        match self.request.command {
            Command::Init => self.init(),
            Command::Accept => {
                let problem = arguments.problem.as_deref().ok_or_else(|| missing("problem"))?;
                use_case::accept(
                    session,
                    task,
                    problem,
                    Some(&words(format!("Why is {problem} acceptable as it is?"))?),
                )
            }
            Command::Prove => use_case::prove(
                session,
                task,
                criterion.ok_or_else(|| missing("criterion"))?,
                arguments.test.as_deref().ok_or_else(|| missing("test"))?,
            ),
            Command::Reject => use_case::reject(
                session,
                &paths().map_or_else(|_| target.iter().map(|it| (*it).to_owned()).collect(), Vec::from),
                Some(&words(format!("Why is {} rejected?", arguments.path.as_deref().or(target).unwrap_or("it")))?),
            ),
            Command::Feature => {
                let title = Some(arguments.new.title.clone()).filter(|title| !title.is_empty());
                let title = title.map_or_else(|| words("What does the feature achieve?".into()), Ok)?;
                use_case::new_feature(session, &title, arguments.new.id.as_deref(), &arguments.settings)
            }
            Command::Reconcile if arguments.reopen || session.store.load()?.drift().is_empty() => {
                use_case::reconcile(session, target, arguments.reopen, None)
            }
            Command::Reconcile => use_case::reconcile(
                session,
                target,
                false,
                Some(&words("Why do the proofs still suffice for the new wording?".into())?),
            ),
            Command::Review => {
                let Some((finding, status)) = arguments.problem.clone().zip(arguments.ruling) else {
                    return self.show(
                        "findings.txt",
                        "The list of findings",
                        &use_case::list_findings(&session.store)?.1,
                    );
                };
                let reason = (status == Disposition::Rejected)
                    .then(|| words(format!("Why is finding {finding} rejected?")))
                    .transpose()?;
                use_case::rule_on(session, &[finding], status, reason.as_deref().or(note), arguments.rule.as_deref())
            }
            Command::Learn => match (&arguments.rule, arguments.ruling) {
                (Some(rule), Some(Disposition::Accepted)) => {
                    self.answer_proposal(rule, use_case::ProposalAnswer::Accept)
                }
                (Some(rule), Some(Disposition::Rejected)) => {
                    self.answer_proposal(rule, use_case::ProposalAnswer::Reject)
                }
                (Some(rule), _) => self.answer_proposal(rule, use_case::ProposalAnswer::Edit),
                (None, _) => self.learn(),
            },
            Command::Publish => use_case::publish(session, task, note),
            Command::Restore => use_case::restore(session, false),
            Command::Trace => {
                let typed = paths().ok();
                let traces =
                    use_case::trace_requirements(session, typed.as_ref().map(|[path]| path.as_str()).or(target))?;
                self.show("trace.txt", "The trace", &ambit_core::view::trace::outline(&traces))
            }
            Command::Report => {
                let (outcome, file) = crate::html::write(session, task, None)?;
                self.editor.browse(&file);
                Ok(outcome)
            }
            Command::Diff => self.diff(&paths()?[0]),
            Command::New if arguments.new.title.is_empty() => use_case::new_task(
                session,
                &NewTask { title: words("What does the task achieve?".into())?, ..arguments.new.clone() },
            ),
            Command::New => use_case::new_task(session, &arguments.new),
            Command::Approve => use_case::approve(session, target),
            Command::Start => use_case::start(session, task, arguments.new.from.as_deref()),
            Command::Verify => Ok(use_case::verify(session, task, criterion)?.0),
            Command::Attest => {
                let criterion = criterion.ok_or_else(|| missing("criterion"))?;
                use_case::attest(session, task, criterion, Some(&words(format!("What did you see of {criterion}?"))?))
            }
            Command::Allow => use_case::allow(session, &paths()?),
            Command::Revert if arguments.undo => self.undo_revert(),
            Command::Revert => self.revert(&paths()?),
            Command::Disown => use_case::disown(session, &paths()?, note),
            Command::Pause => use_case::pause(session, task, note),
            Command::Close => use_case::close(session, task, note),
            Command::Reopen => {
                let named = task
                    .cloned()
                    .map_or_else(|| words("Which task is to be reopened?".into()).map(|id| TypedName::new(&id)), Ok)?;
                use_case::reopen(session, &named, arguments.new.from.as_deref())
            }
            Command::Drop => use_case::drop_task(session, task, Some(&words("Why is the task dropped?".into())?)),
            Command::Log => {
                let moments = use_case::history(&session.store, task)?;
                let latest = moments.iter().skip(moments.len().saturating_sub(PROBLEMS_SHOWN));
                let lines: Vec<String> = latest.map(|moment| format!("• {} {}", moment.kind, moment.message)).collect();
                Ok(Outcome {
                    message: if lines.is_empty() { "Nothing has happened yet.".into() } else { lines.join("\n") },
                    ..Outcome::default()
                })
            }
        }
    }
}

//! Editor commands. Each runs on a thread of its own, calls the same use case as the command line,
//! and answers once the diagnostics show what it did.

use super::convert::path_argument;
use super::document::{Document, Encoding};
use super::editor::{Answer, Editor};
use super::main_loop::Event;
use super::note;
use ambit_core::action::Command;
use ambit_core::actor::Via;
use ambit_core::decide::unsaved_problem;
use ambit_core::findings::Status;
use ambit_core::id::TaskId;
use ambit_core::path::{FEATURES_DIR, RepoPath};
use ambit_core::problem::{Code, Problem, Refusal};
use ambit_core::text::{excerpt, list};
use ambit_engine::use_case::{self, FeatureSettings, NewTask, Outcome, Session};
use ambit_engine::{Cancel, Repo, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use tower_lsp_server::gen_lsp_types::{ExecuteCommandParams, MessageType, ProgressToken, Range, Uri};

const PROBLEMS_SHOWN: usize = 8;

pub struct Request {
    command: Command,
    pub arguments: Arguments,
    pub token: ProgressToken,
    is_editors_token: bool,
    /// A run on save shows only in the diagnostics, and asks nothing.
    is_quiet: bool,
    pub cancel: Cancel,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Arguments {
    pub root: Option<String>,
    task: Option<String>,
    criterion: Option<String>,
    pub path: Option<String>,
    problem: Option<String>,
    test: Option<String>,
    note: Option<String>,
    unattended: bool,
    undo: bool,
    reopen: bool,
    ruling: Option<Status>,
    /// The rule to make of a rejection, or the proposed one that is answered.
    rule: Option<String>,
    #[serde(flatten)]
    settings: FeatureSettings,
    #[serde(flatten)]
    new: NewTask,
}

/// What commands remember from one to the next.
#[derive(Clone, Default)]
pub struct Context {
    /// The last question that the editor could not ask. The same command again answers it.
    unanswered: Arc<Mutex<Option<String>>>,
}

/// A document with edits that are not on disk.
pub struct Unsaved {
    path: RepoPath,
    uri: Uri,
    whole: Range,
    text: String,
    base: Option<String>,
}

impl Unsaved {
    pub fn of(path: &RepoPath, document: &Document, encoding: Encoding) -> Option<Self> {
        let on_disk = document.buffer.on_disk();
        (document.buffer.is_unsaved() && (path.is_ambit_file() || on_disk.is_some_and(|it| it.counts))).then(|| Self {
            path: path.clone(),
            uri: document.uri.clone(),
            whole: document.whole_range(encoding),
            text: document.buffer.source().text().to_owned(),
            base: on_disk.and_then(|it| Some(it.base_text.as_ref()?.text().to_owned())),
        })
    }
}

fn own_token() -> ProgressToken {
    static RUNS: AtomicU32 = AtomicU32::new(0);
    ProgressToken::String(format!("ambit/{}", RUNS.fetch_add(1, Ordering::Relaxed)))
}

impl Request {
    pub fn on_save() -> Self {
        let (arguments, cancel) = Default::default();
        Self {
            command: Command::Verify,
            arguments,
            token: own_token(),
            is_editors_token: false,
            is_quiet: true,
            cancel,
        }
    }

    pub fn parse(params: ExecuteCommandParams) -> std::result::Result<Self, String> {
        let command = Command::ALL.iter().find(|command| command.name() == params.command);
        let argument = params.arguments.into_iter().flatten().next().filter(|argument| !argument.is_null());
        let arguments = argument
            .map(serde_json::from_value)
            .transpose()
            .map_err(|error| format!("The argument is not valid: {error}"))?;
        let token = params.work_done_progress_params.work_done_token;
        Ok(Self {
            command: *command.ok_or_else(|| format!("There is no command {}", params.command))?,
            arguments: arguments.unwrap_or_default(),
            is_editors_token: token.is_some(),
            is_quiet: false,
            token: token.unwrap_or_else(own_token),
            cancel: Cancel::default(),
        })
    }
}

pub fn execute(
    request: Request,
    repo: Result<Repo>,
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
    let result = repo.and_then(|repo| {
        let session = Session {
            repo,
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
        file.into_iter().for_each(|file| editor.open(&run.session.repo.file(file)));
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
    json!({ "ok": outcome.problems.is_empty(), "message": outcome.message, "problems": outcome.problems })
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
        let (task, note) = (target.map(TaskId::new), arguments.note.as_deref());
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
        let is_read = |path: &RepoPath| session.project().is_ok_and(|project| project.reads(path));
        let is_of_feature =
            || task.is_some_and(|typed| session.project().is_ok_and(|it| it.named_feature(typed).is_some()));
        // Another task's draft has no bearing on a run.
        let focus_file = || session.project().ok().and_then(|project| Some(project.focus()?.id.file()));
        let bears_on_runs =
            |path: &RepoPath| TaskId::of_file(path).is_none() || focus_file().as_ref() == Some(path) || is_of_feature();
        match self.request.command {
            Command::Verify | Command::Close | Command::Attest | Command::Accept | Command::Reconcile => {
                self.require_saved(bears_on_runs)?
            }
            Command::Start | Command::Approve | Command::Reopen => self.require_saved(is_read)?,
            Command::Allow => self.require_saved(|path| focus_file().as_ref() == Some(path))?,
            Command::Prove => {
                self.require_saved(|path| task.map(TaskId::file).or_else(focus_file).as_ref() == Some(path))?
            }
            Command::Disown => self.require_saved(|path| arguments.path.as_deref() == Some(path.as_str()))?,
            Command::New if arguments.new.changed => self.require_saved(|path| !path.is_ambit_file())?,
            Command::Init
            | Command::New
            | Command::Pause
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
            | Command::Reject => {}
        }
        match self.request.command {
            Command::Init => self.init(),
            Command::Accept => {
                let problem = arguments.problem.as_deref().ok_or_else(|| missing("problem"))?;
                session.accept(task, problem, Some(&words(format!("Why is {problem} acceptable as it is?"))?))
            }
            Command::Prove => session.prove(
                task,
                criterion.ok_or_else(|| missing("criterion"))?,
                arguments.test.as_deref().ok_or_else(|| missing("test"))?,
            ),
            Command::Reject => session.reject(
                &paths().map_or_else(|_| target.iter().map(|it| (*it).to_owned()).collect(), Vec::from),
                Some(&words(format!("Why is {} rejected?", arguments.path.as_deref().or(target).unwrap_or("it")))?),
            ),
            Command::Feature => {
                let title = Some(arguments.new.title.clone()).filter(|title| !title.is_empty());
                let title = title.map_or_else(|| words("What does the feature achieve?".into()), Ok)?;
                session.new_feature(&title, arguments.new.id.as_deref(), &arguments.settings)
            }
            Command::Reconcile if arguments.reopen || session.project()?.drift().is_empty() => {
                session.reconcile(target, arguments.reopen, None)
            }
            Command::Reconcile => session.reconcile(
                target,
                false,
                Some(&words("Why do the proofs still suffice for the new wording?".into())?),
            ),
            Command::Review => {
                let Some((finding, status)) = arguments.problem.clone().zip(arguments.ruling) else {
                    return self.show("findings.txt", "The list of findings", &session.findings()?.1);
                };
                let reason = (status == Status::Rejected)
                    .then(|| words(format!("Why is finding {finding} rejected?")))
                    .transpose()?;
                session.rule_on(&[finding], status, reason.as_deref().or(note), arguments.rule.as_deref())
            }
            Command::Learn => match (&arguments.rule, arguments.ruling) {
                (Some(rule), Some(Status::Accepted)) => self.answer_proposal(rule, use_case::Answer::Accept),
                (Some(rule), Some(Status::Rejected)) => self.answer_proposal(rule, use_case::Answer::Reject),
                (Some(rule), _) => self.answer_proposal(rule, use_case::Answer::Edit),
                (None, _) => self.learn(),
            },
            Command::Publish => session.publish(task),
            Command::Trace => {
                let typed = paths().ok();
                let traces = session.trace(typed.as_ref().map(|[path]| path.as_str()).or(target))?;
                self.show("trace.txt", "The trace", &ambit_core::trace::outline(&traces))
            }
            Command::Report => {
                let (outcome, file) = crate::report::write(session, task, None)?;
                self.editor.browse(&file);
                Ok(outcome)
            }
            Command::Diff => self.diff(&paths()?[0]),
            Command::New if arguments.new.title.is_empty() => session
                .new_task(&NewTask { title: words("What does the task achieve?".into())?, ..arguments.new.clone() }),
            Command::New => session.new_task(&arguments.new),
            Command::Approve => session.approve(target),
            Command::Start => session.start(task, arguments.new.from.as_deref()),
            Command::Verify => Ok(session.verify(task, criterion)?.0),
            Command::Attest => {
                let criterion = criterion.ok_or_else(|| missing("criterion"))?;
                session.attest(task, criterion, Some(&words(format!("What did you see of {criterion}?"))?))
            }
            Command::Allow => session.allow(&paths()?),
            Command::Revert if arguments.undo => session.undo_revert(),
            Command::Revert => self.revert(&paths()?),
            Command::Disown => session.disown(&paths()?, note),
            Command::Pause => session.pause(task, note),
            Command::Close => session.close(task, note),
            Command::Reopen => {
                let named = task
                    .cloned()
                    .map_or_else(|| words("Which task is to be reopened?".into()).map(|id| TaskId::new(&id)), Ok)?;
                session.reopen(&named, arguments.new.from.as_deref())
            }
            Command::Drop => session.drop_task(task, Some(&words("Why is the task dropped?".into())?)),
            Command::Log => {
                let moments = session.log(task)?;
                let latest = moments.iter().skip(moments.len().saturating_sub(PROBLEMS_SHOWN));
                let lines: Vec<String> = latest.map(|moment| format!("• {} {}", moment.kind, moment.message)).collect();
                Ok(Outcome {
                    message: if lines.is_empty() { "Nothing has happened yet.".into() } else { lines.join("\n") },
                    ..Outcome::default()
                })
            }
        }
    }

    fn init(&self) -> Result<Outcome> {
        let (mut outcome, gates) = self.session.init(self.request.arguments.unattended)?;
        let question = format!("These could be gates: {}. Run them now, and turn on those that pass?", list(&gates));
        if !gates.is_empty() && self.editor.confirm(&question, "Try them") == Answer::Yes {
            outcome.message += &format!("\n{}", self.session.try_gates()?.message);
        }
        Ok(outcome)
    }

    /// Shows the proposals with their evidence, and asks of each in turn.
    fn learn(&self) -> Result<Outcome> {
        let proposals = self.session.proposals()?;
        let text = ambit_core::kb::learn::describe(&proposals);
        let mut outcome = if proposals.is_empty() {
            Outcome { message: text, ..Outcome::default() }
        } else {
            self.show("proposals.txt", "What is proposed", &text)?
        };
        let buttons = [
            ("Accept", use_case::Answer::Accept),
            ("Edit", use_case::Answer::Edit),
            ("Reject", use_case::Answer::Reject),
        ];
        for it in proposals {
            let question = format!("Put {} in force?\n{}\n{}", it.id, it.why, excerpt(&it.evidence.join("\n")));
            if let Some(answer) = self.editor.choose(&question, &buttons).flatten() {
                outcome = self.answer_proposal(&it.id, answer)?.then(outcome);
            }
        }
        Ok(outcome)
    }

    fn answer_proposal(&self, rule: &str, answer: use_case::Answer) -> Result<Outcome> {
        let reason = (answer == use_case::Answer::Reject)
            .then(|| self.words(format!("Why is {rule} not wanted?")))
            .transpose()?;
        self.session.answer_proposal(rule, answer, reason.as_deref())
    }

    /// The command's note, or else the user's answer to `question`.
    fn words(&self, question: String) -> Result<String> {
        self.request.arguments.note.clone().map_or_else(|| note::ask(self.editor, &self.session.repo, &question), Ok)
    }

    fn diff(&self, typed: &str) -> Result<Outcome> {
        let (repo, (path, base)) = (&self.session.repo, self.session.base_text(typed)?);
        let unsaved = self.sync().into_iter().find(|it| it.path == path).map(|it| it.text);
        let now = unsaved.or_else(|| ambit_engine::read_text(&repo.file(&path))).unwrap_or_default();
        self.show(
            &format!("{}.diff", path.name()),
            &format!("The change to {path}"),
            &ambit_core::diff::unified(&path, &base, &now),
        )
    }

    /// An editor does not read a file again that it has open, so each text gets a name of its own.
    fn show(&self, name: &str, what: &str, text: &str) -> Result<Outcome> {
        let file = self
            .session
            .repo
            .state_dir()
            .join(format!("runs/{}-{name}", jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S")));
        ambit_engine::write(&file, text.as_bytes())?;
        self.editor.open(&file);
        Ok(Outcome { message: format!("{what} is in {}.", file.display()), ..Outcome::default() })
    }

    /// Waits until the diagnostics match the disk, and returns what is unsaved.
    fn sync(&self) -> Vec<Unsaved> {
        let (reply, answer) = mpsc::channel();
        let _ = self.events.send(Event::Sync(self.session.repo.root().to_owned(), reply));
        answer.recv().unwrap_or_default()
    }

    fn require_saved(&self, matters: impl Fn(&RepoPath) -> bool) -> Result<()> {
        let unsaved = || -> Vec<Unsaved> { self.sync().into_iter().filter(|it| matters(&it.path)).collect() };
        let mut files = unsaved();
        if self.editor.abilities.saves && !self.request.is_quiet && !files.is_empty() {
            let question = format!(
                "Ambit goes by what is on disk, and there are unsaved edits in {}.",
                list(files.iter().map(|it| &it.path))
            );
            let uris = files.iter().map(|it| it.uri.clone()).collect();
            if self.editor.confirm(&question, "Save and continue") == Answer::Yes && self.editor.save(uris) {
                files = unsaved();
            }
        }
        Ok(Refusal::unless_empty(files.iter().map(|it| unsaved_problem(&it.path)).collect())?)
    }

    /// Unsaved edits are taken back in the editor, whose own undo restores them.
    fn revert(&self, typed: &[String; 1]) -> Result<Outcome> {
        let (session, project) = (&self.session, self.session.project()?);
        session.may_revert(&project, typed)?;
        let path = session.repo.typed_path(&session.folder, &typed[0])?;
        let on_disk = session.preview_revert(typed);
        let buffer = self.sync().into_iter().find(|it| it.path == path).and_then(|it| {
            let wanted = if path.is_ambit_file() {
                project.approved_text(&path).ok().or_else(|| ambit_engine::read_text(&session.repo.file(&path)))
            } else {
                it.base.clone()
            };
            Some((wanted?, it))
        });
        let is_saved_change = on_disk.is_ok();
        let diff =
            buffer.as_ref().map_or(on_disk, |(wanted, it)| Ok(ambit_core::diff::unified(&path, &it.text, wanted)))?;
        let changes: Vec<&str> = diff
            .lines()
            .filter(|line| !["--- a/", "+++ b/", "@@", " "].iter().any(|it| line.starts_with(it)))
            .collect();
        self.confirm(&format!("Revert {path}?\n{}", excerpt(&changes.join("\n"))), "Revert")?;
        if let Some((wanted, it)) = buffer
            && !self.editor.replace(it.uri, it.whole, wanted)
        {
            return Err(unsaved_problem(&path).into());
        }
        if is_saved_change {
            session.revert(typed)
        } else {
            Ok(Outcome { message: format!("Reverted the unsaved edits in {path}."), ..Outcome::default() })
        }
    }

    fn confirm(&self, question: &str, button: &str) -> Result<()> {
        let earlier = self.context.unanswered.lock().expect("nothing panics under this lock").take();
        let answer =
            if earlier.as_deref() == Some(question) { Answer::Yes } else { self.editor.confirm(question, button) };
        match answer {
            Answer::Yes => Ok(()),
            Answer::No => Err(Problem::new(Code::Cancelled, "Nothing was changed.").into()),
            Answer::None => {
                *self.context.unanswered.lock().expect("nothing panics under this lock") = Some(question.to_owned());
                Err(Problem::new(Code::Cancelled, format!("Run the command again to confirm. {question}")).into())
            }
        }
    }
}

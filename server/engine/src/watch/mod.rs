//! Keeps one work tree's status current for an editor, on a thread of its own.
//!
//! Watch events only say where to look. The answer always comes from the same code as the command
//! line's, and when events are lost or can't be had, from a whole new scan.

mod batch;
mod watches;

use crate::error::Result;
use crate::store;
use crate::store::Store;
use crate::tree::WorkTree;
use ambit_core::basics::path::{CONFIG, RepoPath};
use ambit_core::problem::{Code, Problem};
use ambit_core::project::Project;
use ambit_core::status::{self, FocusStatus};
use ambit_core::survey::Survey;
use ambit_core::view::buffer::OnDisk;
use batch::{Batch, Message};
use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use watches::Watches;

/// All that is known at one moment.
#[derive(Debug, Default)]
pub struct Snapshot {
    pub project: Project,
    pub survey: Survey,
    pub focus: Option<FocusStatus>,
    /// Apart, since an unsaved task file changes only the second kind.
    pub code_problems: Vec<Problem>,
    pub project_problems: Vec<Problem>,
    pub open_files: BTreeMap<RepoPath, Arc<OnDisk>>,
}

#[derive(Debug)]
pub enum Update {
    /// The repository has no `.ambit/`.
    NotSetUp,
    Failed(Vec<Problem>),
    Ready(Arc<Snapshot>),
}

/// The handle of the thread, which ends when this is dropped.
pub struct Monitor(Sender<Message>);

impl Monitor {
    pub fn start(store: Store, report: impl Fn(Update) + Send + 'static) -> Self {
        let (sender, messages) = mpsc::channel();
        let watches = Watches::new(store.repo(), sender.clone());
        let mut state = State { store, watches, seen: None, open: BTreeMap::new() };
        std::thread::spawn(move || {
            let mut next = Some(Batch::everything());
            while let Some(mut batch) = next {
                // A fault in one update leaves the next to start afresh.
                let outcome = catch_unwind(AssertUnwindSafe(|| state.update(&mut batch, &report)));
                let internal = || {
                    vec![Problem::new(Code::CannotRun, "Ambit hit an internal error.").hint("Its log has the details.")]
                };
                if let Some(problems) =
                    outcome.map_or_else(|_| Some(internal()), |result| result.err().map(|error| error.problems()))
                {
                    state.seen = None;
                    report(Update::Failed(problems));
                }
                batch.waiting.drain(..).for_each(|then| then());
                next = Batch::gather(&messages, state.store.repo(), state.watches.trouble().is_some());
            }
        });
        Self(sender)
    }

    /// Asks for what the disk says about a file, now and whenever that changes.
    pub fn open(&self, path: &RepoPath) {
        let _ = self.0.send(Message::Open(path.clone()));
    }

    pub fn close(&self, path: &RepoPath) {
        let _ = self.0.send(Message::Close(path.clone()));
    }

    pub fn touch(&self, path: &RepoPath) {
        let _ = self.0.send(Message::Touch(path.clone()));
    }

    /// Calls `then` once an update that is no older than this call has been reported.
    pub fn sync(&self, then: impl FnOnce() + Send + 'static) {
        let _ = self.0.send(Message::Sync(Box::new(then)));
    }
}

impl Drop for Monitor {
    fn drop(&mut self) {
        let _ = self.0.send(Message::Stop);
    }
}

struct State {
    store: Store,
    watches: Watches,
    seen: Option<(Project, WorkTree)>,
    open: BTreeMap<RepoPath, Option<Arc<OnDisk>>>,
}

impl State {
    fn update(&mut self, batch: &mut Batch, report: &dyn Fn(Update)) -> Result<()> {
        for (path, is_open) in batch.opened.drain(..) {
            drop(if is_open { self.open.insert(path, None) } else { self.open.remove(&path) });
        }
        if let Some((project, _)) = &self.seen {
            let is_touched =
                |path: &RepoPath| batch.touched.contains(path) || path.folders().any(|it| batch.touched.contains(&it));
            batch.reloads |=
                project.documents.keys().any(is_touched) || (batch.rescans && !project.documents.is_empty());
        }
        if self.seen.is_none() || batch.reloads {
            self.watches.watch_root();
            if !store::is_set_up(self.store.repo()) {
                self.seen = None;
                self.watches.keep_only_root();
                report(Update::NotSetUp);
                return Ok(());
            }
            store::note_call(self.store.repo(), "editor");
            self.watches.watch_stores(&batch.arrived);
        }
        let (project, mut tree, mut rewatches) = match self.seen.take() {
            Some((project, tree)) if !batch.reloads => (project, tree, batch.rewatches),
            Some((_, tree)) => (self.store.load()?, tree, batch.rewatches),
            None => {
                let (project, tree) = WorkTree::load_and_scan(&self.store)?;
                (batch.rescans, batch.touched) = (false, BTreeSet::new());
                (project, tree, true)
            }
        };
        // A folder is watched before it is read, so that a file written straight into it is seen.
        for folder in batch.arrived.iter().filter(|folder| !rewatches && !folder.is_in_ambit_dir()) {
            self.watches.add(folder, &mut tree)?;
        }
        let is_rebased = tree.baseline() != project.focus().map(|focus| &focus.work.baseline);
        let is_touch_enough = !is_rebased && !batch.rescans && tree.touch(&batch.touched)?;
        if !is_touch_enough {
            let rules = tree.rules_digest();
            tree.rescan(&project)?;
            rewatches |= is_rebased
                || rules != tree.rules_digest()
                || batch.touched.iter().any(|path| path.name() == ".gitignore");
        }
        self.report(&project, &mut tree, is_touch_enough.then_some(&batch.touched), report)?;
        // The first answer comes before the watches, which take longer; a second look closes the gap.
        if rewatches && self.watches.replace(tree.folders_to_watch(&RepoPath::default())?, batch.rewatches) {
            self.watches.add_unknown(&RepoPath::default(), &mut tree)?;
            tree.rescan(&project)?;
            self.report(&project, &mut tree, None, report)?;
        }
        self.seen = Some((project, tree));
        Ok(())
    }

    /// `touched` are the only paths that may have changed, when that is known.
    fn report(
        &mut self,
        project: &Project,
        tree: &mut WorkTree,
        touched: Option<&BTreeSet<RepoPath>>,
        report: &dyn Fn(Update),
    ) -> Result<()> {
        let survey = tree.survey(project)?;
        let mut open_files = BTreeMap::new();
        for (path, known) in &mut self.open {
            let is_stale = touched.is_none_or(|touched| touched.iter().any(|touched| path.is_within(touched.as_str())));
            let file = known.take().filter(|_| !is_stale).map_or_else(|| tree.open_file(path).map(Arc::new), Ok)?;
            open_files.insert(path.clone(), known.insert(file).clone());
        }
        let mut code_problems = status::code_problems(project, &survey);
        code_problems.extend(self.watches.trouble().map(|(cause, hint)| {
            let message = format!(
                "Ambit can't watch this repository ({cause}), so it looks for changes every {} s.",
                batch::POLL_SECONDS
            );
            Problem::new(Code::WatchDegraded, message).at(&RepoPath::known(CONFIG), 1).hint(hint)
        }));
        let (focus, project_problems) = (FocusStatus::of(project, &survey), status::project_problems(project, &survey));
        report(Update::Ready(Arc::new(Snapshot {
            project: project.clone(),
            survey,
            focus,
            code_problems,
            project_problems,
            open_files,
        })));
        Ok(())
    }
}

//! One repository as the editor sees it: the latest snapshot of the disk, with open documents on top.

use super::convert;
use super::document::Document;
use super::editor::Editor;
use ambit_core::basics::id::TaskId;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::Lines;
use ambit_core::problem::action::Action;
use ambit_core::problem::{Code, Problem};
use ambit_core::project::Project;
use ambit_core::status::{ChangedFile, FocusStatus, project_problems};
use ambit_core::survey::Survey;
use ambit_core::view::feature_lens::document_lenses;
use ambit_core::view::lens::{Lens, proof_offers, task_lenses, test_lenses};
use ambit_engine::Store;
use ambit_engine::watch::{Monitor, Snapshot, Update};
use ropey::Rope;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use tower_lsp_server::gen_lsp_types::{CodeActionResponse, CodeLens, Diagnostic, MessageType, Range, TextEdit, Uri};

pub struct Workspace {
    pub store: Store,
    pub monitor: Monitor,
    pub documents: BTreeMap<RepoPath, Document>,
    /// The editor's folders in this repository: where each really is, and how the editor spells it.
    pub folders: Vec<(PathBuf, PathBuf)>,
    /// Whether the monitor has answered yet.
    pub is_ready: bool,
    snapshot: Option<Arc<Snapshot>>,
    /// The snapshot's project, with unsaved tasks, specs and configs in place of the saved ones.
    project: Project,
    /// By file, the problems that do not depend on an unsaved source file.
    problems: BTreeMap<RepoPath, Vec<Problem>>,
    published: BTreeMap<RepoPath, (Uri, Vec<Problem>)>,
    told_status: Value,
    told_lenses: Vec<Lens>,
    told_failure: Vec<Problem>,
    told_requests: Vec<String>,
}

impl Workspace {
    pub fn new(store: Store, monitor: Monitor) -> Self {
        Self {
            store,
            monitor,
            documents: BTreeMap::new(),
            folders: vec![],
            is_ready: false,
            snapshot: None,
            project: Project::default(),
            problems: BTreeMap::new(),
            published: BTreeMap::new(),
            told_status: Value::Null,
            told_lenses: vec![],
            told_failure: vec![],
            told_requests: vec![],
        }
    }

    pub fn project(&self) -> Option<&Project> {
        self.snapshot.as_ref().map(|_| &self.project)
    }

    pub fn survey(&self) -> Option<&Survey> {
        self.snapshot.as_ref().map(|snapshot| &snapshot.survey)
    }

    pub fn focus(&self) -> Option<&FocusStatus> {
        self.snapshot.as_ref()?.focus.as_ref()
    }

    pub fn update(&mut self, editor: &Editor, update: Update) {
        let failure = if let Update::Failed(problems) = &update { problems.clone() } else { vec![] };
        for problem in failure.iter().filter(|problem| !self.told_failure.contains(problem)) {
            editor.show(MessageType::Error, &problem.to_string());
        }
        (self.is_ready, self.told_failure) = (true, failure);
        self.snapshot = if let Update::Ready(snapshot) = update { Some(snapshot) } else { None };
        for (path, on_disk) in self.snapshot.iter().flat_map(|snapshot| &snapshot.open_files) {
            if let Some(document) = self.documents.get_mut(path) {
                document.buffer.see_disk(on_disk.clone());
            }
        }
        self.refresh(editor);
        let requests = self.problems.values().flatten().filter(|it| it.code == Code::ScopeRequest);
        let told = std::mem::replace(&mut self.told_requests, requests.clone().map(|it| it.message.clone()).collect());
        for request in requests.filter(|it| !told.contains(&it.message)) {
            editor.announce(
                &request.message,
                request.actions.iter().map(|action| convert::command(action, self.store.repo().root())).collect(),
            );
        }
    }

    /// After a document was opened, edited, saved or closed.
    pub fn document_changed(&mut self, editor: &Editor, path: &RepoPath) {
        if self.project.reads(path) {
            self.refresh(editor);
        }
        // The editor has moved the old ranges by its own guess, and a multiplexer waits to hear
        // from each server, so they are sent again even if the same.
        self.publish(editor, path, true);
        self.tell_status(editor);
    }

    fn refresh(&mut self, editor: &Editor) {
        let mut problems: Vec<Problem> = self.told_failure.iter().cloned().map(Problem::or_in_config).collect();
        if let Some(snapshot) = &self.snapshot {
            self.project = snapshot.project.clone();
            let unsaved = self
                .documents
                .iter()
                .filter(|(path, document)| snapshot.project.reads(path) && document.buffer.is_unsaved());
            let overlaid =
                unsaved.filter(|(path, document)| self.project.overlay(path, document.buffer.source().text())).count();
            problems.extend(snapshot.code_problems.iter().cloned());
            problems.extend(if overlaid > 0 {
                project_problems(&self.project, &snapshot.survey)
            } else {
                snapshot.project_problems.clone()
            });
        }
        self.problems.clear();
        for problem in problems {
            self.problems.entry(problem.path.clone().unwrap_or_default()).or_default().push(problem);
        }
        let paths: BTreeSet<RepoPath> =
            self.problems.keys().chain(self.published.keys()).chain(self.documents.keys()).cloned().collect();
        for path in &paths {
            self.publish(editor, path, false);
        }
        self.tell_status(editor);
        if !self.told_status.is_null() {
            editor.changed(self.uri(&RepoPath::default()));
        }
        let lenses: Vec<Lens> = self.documents.keys().flat_map(|path| self.lenses(path)).collect();
        if std::mem::replace(&mut self.told_lenses, lenses) != self.told_lenses {
            editor.refresh_lenses();
        }
    }

    fn problems_of(&self, path: &RepoPath) -> Vec<Problem> {
        let saved = self.problems.get(path).map_or(&[][..], Vec::as_slice);
        match self.documents.get(path).zip(self.snapshot.as_ref()) {
            Some((document, snapshot)) => document.buffer.problems(&self.project, &snapshot.survey, path, saved),
            None => saved.to_vec(),
        }
    }

    fn publish(&mut self, editor: &Editor, path: &RepoPath, even_if_same: bool) {
        let (uri, problems) = (self.uri(path), self.problems_of(path));
        let earlier = self.published.remove(path);
        if let Some((old_uri, _)) = earlier.as_ref().filter(|(old_uri, _)| *old_uri != uri) {
            editor.publish(old_uri.clone(), vec![], None);
        }
        let is_same =
            earlier.as_ref().map_or(problems.is_empty(), |(old_uri, old)| (old_uri, old) == (&uri, &problems));
        if !is_same || (even_if_same && self.snapshot.is_some()) {
            editor.publish(
                uri.clone(),
                self.diagnostics(editor, path, &problems),
                self.documents.get(path).map(|it| it.version),
            );
        }
        if !problems.is_empty() {
            self.published.insert(path.clone(), (uri, problems));
        }
    }

    pub fn clear(&mut self, editor: &Editor) {
        self.documents.clear();
        self.update(editor, Update::NotSetUp);
    }

    fn diagnostics(&self, editor: &Editor, path: &RepoPath, problems: &[Problem]) -> Vec<Diagnostic> {
        let from_disk = || {
            Rope::from(
                ambit_engine::read_text(&self.store.repo().file(path))
                    .filter(|_| !problems.is_empty())
                    .unwrap_or_default(),
            )
        };
        let rope = self.documents.get(path).map_or_else(from_disk, |document| document.rope.clone());
        let range = |problem: &Problem| editor.abilities.encoding.range(&rope, problem.lines.unwrap_or(Lines::one(1)));
        problems
            .iter()
            .map(|problem| {
                convert::diagnostic(problem, range(problem), &self.store.repo().state_dir(), |path| self.uri(path))
            })
            .collect()
    }

    /// A file's URI as the editor would spell it, which differs when its folder is behind a symlink.
    pub fn uri(&self, path: &RepoPath) -> Uri {
        if let Some(document) = self.documents.get(path) {
            return document.uri.clone();
        }
        let file = self.store.repo().file(path);
        let spelt = self.folders.iter().find_map(|(real, spelt)| Some(spelt.join(file.strip_prefix(real).ok()?)));
        Uri::from_file_path(spelt.unwrap_or(file)).expect("the root is absolute")
    }

    /// The focus's changed files, with those that stray only in an unsaved buffer.
    pub fn changes(&self) -> Vec<ChangedFile> {
        let mut changes = self.focus().map(|focus| focus.changes.clone()).unwrap_or_default();
        for (path, _) in self.documents.iter().filter(|(path, it)| it.buffer.is_unsaved() && self.is_stray(path)) {
            changes.retain(|it| it.path != *path);
            changes.push(ChangedFile { path: path.clone(), in_scope: false, is_deleted: false });
        }
        changes
    }

    fn is_stray(&self, path: &RepoPath) -> bool {
        self.published.get(path).is_some_and(|(_, problems)| problems.iter().any(Problem::is_stray))
    }

    fn tell_status(&mut self, editor: &Editor) {
        if !editor.abilities.wants_status {
            return;
        }
        let focus = self.snapshot.as_ref().and_then(|snapshot| Some((snapshot.focus.as_ref()?, &snapshot.survey)));
        let task = focus.map(|(focus, survey)| {
            let unsaved = self.documents.iter().filter(|(path, document)| document.buffer.is_unsaved() && !path.is_ambit_file());
            let saved = survey.strays().filter(|(path, _)| unsaved.clone().all(|(unsaved, _)| unsaved != *path)).count();
            let criteria = focus.criteria.iter().map(|it| {
                json!({ "id": it.id, "text": it.text, "evidence": it.evidence, "label": it.label(), "proven": it.proven, "manual": it.needs_person() })
            });
            json!({
                "id": focus.id, "title": focus.title, "uri": self.uri(&focus.path), "proven": focus.proven,
                "criteria": criteria.collect::<Vec<_>>(), "strays": saved + unsaved.filter(|(path, _)| self.is_stray(path)).count(),
                "suspended": survey.suspension.is_some(),
            })
        });
        let status = json!({ "root": self.uri(&RepoPath::default()), "active": self.snapshot.is_some(), "task": task });
        let is_silent = self.told_status.is_null() && self.snapshot.is_none();
        if status != self.told_status && !is_silent {
            editor.status(status.clone());
            self.told_status = status;
        }
    }

    fn lenses(&self, path: &RepoPath) -> Vec<Lens> {
        let Some(snapshot) = &self.snapshot else { return vec![] };
        match (TaskId::of_file(path), self.documents.get(path)) {
            (Some(task), _) => task_lenses(&self.project, snapshot.focus.as_ref(), &task),
            (None, _) if self.project.reads(path) => document_lenses(&self.project, snapshot.focus.as_ref(), path),
            (None, Some(document)) => {
                test_lenses(&self.project, snapshot.focus.as_ref(), path, document.buffer.source())
            }
            (None, None) => vec![],
        }
    }

    /// For the focus, or with none, for the tasks that are open in the editor.
    fn proof_offers(&self, path: &RepoPath, line: u32) -> Vec<Action> {
        let Some(document) = self.documents.get(path).filter(|_| self.snapshot.is_some()) else { return vec![] };
        let tasks = self.focus().map_or_else(
            || self.documents.keys().filter_map(TaskId::of_file).collect(),
            |focus| vec![focus.id.clone()],
        );
        tasks.iter().flat_map(|task| proof_offers(&self.project, task, path, document.buffer.source(), line)).collect()
    }

    pub fn code_lenses(&self, editor: &Editor, path: &RepoPath) -> Vec<CodeLens> {
        let rope = self.documents.get(path).map(|document| document.rope.clone()).unwrap_or_default();
        let lens = |lens: Lens| {
            let range = editor.abilities.encoding.range(&rope, Lines::one(lens.line));
            CodeLens { range, command: Some(convert::command(&lens.action, self.store.repo().root())), data: None }
        };
        self.lenses(path).into_iter().map(lens).collect()
    }

    /// The quick fixes of the problems in `range`, then its lenses, for editors that have none.
    pub fn code_actions(&self, editor: &Editor, path: &RepoPath, range: Range) -> Vec<CodeActionResponse> {
        let lines = Lines { first: range.start.line.saturating_add(1), last: range.end.line.saturating_add(1) };
        let mut problems = self.problems_of(path);
        problems.retain(|problem| problem.lines.unwrap_or(Lines::one(1)).overlaps(lines));
        let diagnostics = self.diagnostics(editor, path, &problems);
        let edit = |(problem, diagnostic): (&Problem, &Diagnostic)| {
            let (document, (bytes, new_text)) = self.documents.get(path).zip(problem.fix.clone())?;
            let range = document.range_of(bytes, editor.abilities.encoding)?;
            Some(convert::edit_action(document.uri.clone(), TextEdit { range, new_text }, diagnostic.clone()))
        };
        let edits: Vec<_> = problems.iter().zip(&diagnostics).filter_map(edit).collect();
        let fixes = problems
            .iter()
            .zip(diagnostics)
            .flat_map(|(problem, it)| problem.actions.iter().map(move |fix| (fix.clone(), Some(it.clone()))));
        let mut lenses = self.lenses(path);
        lenses.retain(|lens| lens.span.overlaps(lines));
        lenses.sort_by_key(|lens| lens.action.criterion.is_none());
        let mut offered: Vec<(Action, Option<Diagnostic>)> = vec![];
        let others = lenses.into_iter().map(Lens::into_menu_item).chain(self.proof_offers(path, lines.first));
        for (action, fixes) in fixes.chain(others.map(|action| (action, None))) {
            if !offered.iter().any(|(known, _)| known.does_the_same_as(&action)) {
                offered.push((action, fixes));
            }
        }
        edits
            .into_iter()
            .chain(
                offered
                    .into_iter()
                    .map(|(action, fixes)| convert::code_action(&action, self.store.repo().root(), fixes)),
            )
            .collect()
    }
}

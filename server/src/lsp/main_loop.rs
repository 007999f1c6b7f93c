//! The one owner of the server's state, fed by one queue of events. It never waits for git or for
//! a run: monitors and commands have threads of their own, and report back through the queue.

use super::assist::Question;
use super::commands::{self, Context, OpenFile};
use super::convert::{file_path, path_argument};
use super::document::Document;
use super::editor::Editor;
use super::protocol::{Abilities, Where};
use super::views::{View, ViewAnswer};
use super::workspace::Workspace;
use ambit_core::basics::path::{AMBIT_DIR, RepoPath};
use ambit_engine::Store;
use ambit_engine::watch::{Monitor, Update};
use ambit_engine::{Cancel, Error, Repo};
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender};
use tokio::sync::oneshot::Sender as Reply;
use tower_lsp_server::gen_lsp_types::*;

pub enum Event {
    Initialize(Box<InitializeParams>, Reply<InitializeResult>),
    Initialized,
    Configured(Value),
    Shutdown,
    /// Lets a test see what a fault in a handler does.
    #[cfg(debug_assertions)]
    Panic(Reply<Value>),
    Opened(TextDocumentItem),
    Edited(DidChangeTextDocumentParams),
    Saved(Uri),
    Closed(Uri),
    FoldersChanged(WorkspaceFoldersChangeEvent),
    Query(Query),
    Execute(Box<commands::Request>, Reply<Value>),
    CancelProgress(ProgressToken),
    /// From the monitor of the repository with this root.
    Updated(PathBuf, Update),
    /// From a command: bring the repository up to date, then say what is open in it.
    Sync(PathBuf, Sender<Vec<OpenFile>>),
    Synced(PathBuf, Sender<Vec<OpenFile>>),
}

pub enum Query {
    Lenses(Uri, Reply<Vec<CodeLens>>),
    Actions(Box<CodeActionParams>, Reply<Vec<CodeActionResponse>>),
    Assist(Uri, Question, Reply<Value>),
    View(View, Where, Reply<Value>),
}

struct State {
    editor: Editor,
    events: Sender<Event>,
    /// The editor's folders, as it spells them.
    folders: Vec<PathBuf>,
    workspaces: BTreeMap<PathBuf, Workspace>,
    /// The repository and path of each open document.
    places: HashMap<Uri, (PathBuf, RepoPath)>,
    /// Queries that came before their repository's first snapshot.
    waiting: Vec<Query>,
    running: Vec<(ProgressToken, Cancel)>,
    context: Context,
    /// Only the editor's own settings turn this on, and nothing in a repository.
    verifies_on_save: bool,
    run_on_save: Cancel,
}

pub fn run(editor: Editor, events: Sender<Event>, queue: Receiver<Event>) {
    let (folders, workspaces, places, waiting, running, context, verifies_on_save, run_on_save) = Default::default();
    let mut state =
        State { editor, events, folders, workspaces, places, waiting, running, context, verifies_on_save, run_on_save };
    for event in queue {
        // The panic is logged, and a request's dropped reply becomes an error for the editor.
        let _ = catch_unwind(AssertUnwindSafe(|| state.handle(event)));
    }
}

impl State {
    fn handle(&mut self, event: Event) {
        match event {
            Event::Initialize(params, reply) => {
                self.editor.abilities = Abilities::of(&params.capabilities);
                self.configure(params.initialization_options.as_ref().unwrap_or(&Value::Null));
                self.folders = initial_folders(*params);
                let _ = reply.send(self.editor.abilities.answer());
            }
            Event::Initialized => self.folders.clone().iter().for_each(|folder| self.add_folder(folder)),
            Event::Configured(settings) => self.configure(&settings),
            Event::Shutdown => self.running.iter().for_each(|(_, cancel)| cancel.cancel()),
            #[cfg(debug_assertions)]
            Event::Panic(_reply) => panic!("a test asked for this"),
            Event::Opened(item) => self.open(item),
            Event::Edited(params) => {
                let encoding = self.editor.abilities.encoding;
                self.change_document(&params.text_document.text_document_identifier.uri, |workspace, path| {
                    if let Some(document) = workspace.documents.get_mut(path) {
                        document.edit(params.text_document.version, params.content_changes, encoding);
                    }
                });
            }
            Event::Saved(uri) => self.saved(&uri),
            Event::Closed(uri) => {
                self.change_document(&uri, |workspace, path| {
                    workspace.documents.remove(path);
                    workspace.monitor.close(path);
                });
                self.places.remove(&uri);
                self.drop_unused();
            }
            Event::FoldersChanged(change) => self.change_folders(change),
            Event::Query(query) => self.answer(query),
            Event::Execute(request, reply) => {
                let store = self.store_for(request.arguments.root.as_deref().or(request.arguments.path.as_deref()));
                self.execute(*request, store, Some(reply));
            }
            Event::CancelProgress(token) => {
                self.running.iter().filter(|(own, _)| *own == token).for_each(|(_, cancel)| cancel.cancel())
            }
            Event::Updated(root, update) => {
                if let Some(workspace) = self.workspaces.get_mut(&root) {
                    workspace.update(&self.editor, update);
                }
                std::mem::take(&mut self.waiting).into_iter().for_each(|query| self.answer(query));
            }
            Event::Sync(root, reply) => {
                if let Some(workspace) = self.workspaces.get(&root) {
                    let events = self.events.clone();
                    workspace.monitor.sync(move || drop(events.send(Event::Synced(root, reply))));
                }
            }
            Event::Synced(root, reply) => {
                let documents = self.workspaces.get(&root).into_iter().flat_map(|workspace| &workspace.documents);
                let open = documents
                    .filter_map(|(path, document)| OpenFile::of(path, document, self.editor.abilities.encoding));
                let _ = reply.send(open.collect());
            }
        }
    }

    fn configure(&mut self, settings: &Value) {
        let own = settings.get("ambit").unwrap_or(settings);
        self.verifies_on_save = own["verifyOnSave"].as_bool().unwrap_or(self.verifies_on_save);
    }

    fn saved(&mut self, uri: &Uri) {
        let Some((workspace, path)) =
            self.places.get(uri).and_then(|(root, path)| Some((self.workspaces.get_mut(root)?, path)))
        else {
            return;
        };
        let Some(document) = workspace.documents.get_mut(path) else { return };
        document.buffer.save();
        workspace.monitor.touch(path);
        if self.verifies_on_save && document.buffer.on_disk().is_some_and(|it| it.counts) && workspace.focus().is_some()
        {
            let (request, store) = (commands::Request::on_save(), workspace.store.clone());
            std::mem::replace(&mut self.run_on_save, request.cancel.clone()).cancel();
            self.execute(request, Ok(store), None);
        }
    }

    fn execute(&mut self, request: commands::Request, store: Result<Store, Error>, reply: Option<Reply<Value>>) {
        self.running.retain(|(_, cancel)| !cancel.is_cancelled());
        self.running.push((request.token.clone(), request.cancel.clone()));
        let (editor, events, context) = (self.editor.clone(), self.events.clone(), self.context.clone());
        std::thread::spawn(move || {
            let answer = commands::execute(request, store, &editor, &events, &context);
            reply.map(|reply| reply.send(answer))
        });
    }

    fn answer(&mut self, query: Query) {
        let place = |uri: &Uri| {
            let (root, path) = self
                .places
                .get(uri)
                .cloned()
                .or_else(|| locate(uri).map(|(repo, path)| (repo.root().to_owned(), path)))?;
            Some((self.workspaces.get(&root)?, path))
        };
        let place = match &query {
            Query::Lenses(uri, _) | Query::Assist(uri, ..) => place(uri),
            Query::Actions(params, _) => place(&params.text_document.uri),
            Query::View(_, at, _) => {
                let workspace =
                    self.store_for(at.root.as_deref()).ok().and_then(|store| self.workspaces.get(store.repo().root()));
                let file = at.root.as_deref().map(path_argument).unwrap_or_default();
                workspace.map(|workspace| (workspace, workspace.store.repo().relative(&file).unwrap_or_default()))
            }
        };
        if place.as_ref().is_some_and(|(workspace, _)| !workspace.is_ready) {
            return self.waiting.push(query);
        }
        match query {
            Query::Lenses(_, reply) => {
                drop(reply.send(place.map(|(it, path)| it.code_lenses(&self.editor, &path)).unwrap_or_default()))
            }
            Query::Actions(params, reply) => {
                drop(reply.send(
                    place.map(|(it, path)| it.code_actions(&self.editor, &path, params.range)).unwrap_or_default(),
                ));
            }
            Query::Assist(_, question, reply) => drop(reply.send(
                place.and_then(|(it, path)| it.assist(self.editor.abilities, &path, question)).unwrap_or_default(),
            )),
            Query::View(view, _, reply) => match place.and_then(|(it, path)| it.view(view, path)) {
                Some(ViewAnswer::Later(answer)) => drop(std::thread::spawn(move || reply.send(answer()))),
                Some(ViewAnswer::Now(answer)) => drop(reply.send(answer)),
                None => drop(reply.send(Value::Null)),
            },
        }
    }

    fn workspace(&mut self, repo: Repo) -> &mut Workspace {
        let (root, events) = (repo.root().to_owned(), self.events.clone());
        self.workspaces.entry(root.clone()).or_insert_with(|| {
            let store = Store::new(repo);
            let monitor =
                Monitor::start(store.clone(), move |update| drop(events.send(Event::Updated(root.clone(), update))));
            Workspace::new(store, monitor)
        })
    }

    fn add_folder(&mut self, folder: &Path) {
        match Repo::governing(folder) {
            Ok(repo) => {
                let real = dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
                // A subfolder shows how the editor would spell the folders above it too.
                let levels = real.strip_prefix(repo.root()).map_or(0, |below| below.components().count());
                let root = folder
                    .ancestors()
                    .nth(levels)
                    .filter(|root| dunce::canonicalize(root).is_ok_and(|root| root == repo.root()));
                let spelling = root.map_or((real, folder.to_owned()), |root| (repo.root().to_owned(), root.to_owned()));
                self.workspace(repo).folders.push(spelling);
            }
            Err(error) if folder.join(AMBIT_DIR).is_dir() => {
                error.problems().iter().for_each(|problem| self.editor.show(MessageType::Error, &problem.to_string()));
            }
            Err(_) => {}
        }
    }

    fn change_folders(&mut self, change: WorkspaceFoldersChangeEvent) {
        let removed: Vec<PathBuf> = change.removed.iter().filter_map(|folder| file_path(&folder.uri)).collect();
        self.folders.retain(|folder| !removed.contains(folder));
        self.folders.extend(change.added.iter().filter_map(|folder| file_path(&folder.uri)));
        self.workspaces.values_mut().for_each(|workspace| workspace.folders.clear());
        self.folders.clone().iter().for_each(|folder| self.add_folder(folder));
        self.drop_unused();
    }

    fn drop_unused(&mut self) {
        let is_unused =
            |_: &PathBuf, workspace: &mut Workspace| workspace.folders.is_empty() && workspace.documents.is_empty();
        for (_, mut workspace) in self.workspaces.extract_if(.., is_unused) {
            workspace.clear(&self.editor);
        }
        std::mem::take(&mut self.waiting).into_iter().for_each(|query| self.answer(query));
    }

    fn open(&mut self, item: TextDocumentItem) {
        let Some((repo, path)) = locate(&item.uri) else { return };
        let uri = item.uri.clone();
        self.places.insert(uri.clone(), (repo.root().to_owned(), path));
        self.workspace(repo);
        self.change_document(&uri, |workspace, path| {
            workspace.documents.insert(path.clone(), Document::open(path, item));
            workspace.monitor.open(path);
        });
    }

    fn change_document(&mut self, uri: &Uri, change: impl FnOnce(&mut Workspace, &RepoPath)) {
        if let Some((workspace, path)) =
            self.places.get(uri).and_then(|(root, path)| Some((self.workspaces.get_mut(root)?, path)))
        {
            change(workspace, path);
            workspace.document_changed(&self.editor, path);
        }
    }

    /// The repository that a command is for: the one that it names, or else the only likely one.
    fn store_for(&self, named: Option<&str>) -> Result<Store, Error> {
        if let Some(path) = named.map(path_argument).filter(|path| path.is_absolute()) {
            return Repo::governing(&path).map(|repo| {
                self.workspaces.get(repo.root()).map_or_else(|| Store::new(repo), |known| known.store.clone())
            });
        }
        let rank = |workspace: &Workspace| workspace.project().map(|project| project.focus().is_some());
        let best = self.workspaces.values().map(rank).max();
        match self.workspaces.values().filter(|workspace| Some(rank(workspace)) == best).collect::<Vec<_>>()[..] {
            [only] => Ok(only.store.clone()),
            [] => Repo::governing(self.folders.first().map_or(Path::new("."), PathBuf::as_path)).map(Store::new),
            _ => Err(Error::failed(
                "Several repositories are open.",
                "Run the command from a file of the one that you mean.",
            )),
        }
    }
}

fn locate(uri: &Uri) -> Option<(Repo, RepoPath)> {
    let file = file_path(uri)?;
    // Through a symlink, it is the target that is edited.
    let file = dunce::canonicalize(&file).unwrap_or(file);
    let repo = Repo::governing(&file).ok()?;
    repo.relative(&file).map(|path| (repo, path))
}

fn initial_folders(params: InitializeParams) -> Vec<PathBuf> {
    #[expect(deprecated, reason = "it is all that some editors send")]
    let root = params.root_uri;
    let uris = match params.workspace_folders_initialize_params.workspace_folders {
        Some(WorkspaceFolders::WorkspaceFolderList(folders)) if !folders.is_empty() => {
            folders.into_iter().map(|it| it.uri).collect()
        }
        _ => Vec::from_iter(root),
    };
    uris.iter().filter_map(file_path).collect()
}

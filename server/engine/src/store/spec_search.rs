//! Answers the questions of a search for a spec that has moved. What git says of history is kept until HEAD moves.

use super::files::read_document;
use super::folders::paths_in;
use crate::git::cache::{keep_cached, recall_cached};
use crate::git::{Repo, records};
use ambit_core::authored::document::Document;
use ambit_core::basics::id::{ObjectId, TaskId};
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text;
use ambit_core::project::SpecSearch;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

const CACHE: &str = "moved-specs";

/// What git printed for each command line.
type Answers = BTreeMap<String, Vec<u8>>;

pub struct Search<'a> {
    repo: &'a Repo,
    documents: HashMap<RepoPath, Arc<Document>>,
    markdown_files: Option<BTreeSet<RepoPath>>,
    history: Option<(ObjectId, Answers)>,
    has_new_answers: bool,
}

impl<'a> Search<'a> {
    pub fn new(repo: &'a Repo) -> Self {
        Self { repo, documents: HashMap::new(), markdown_files: None, history: None, has_new_answers: false }
    }

    pub fn finish(self) {
        if self.has_new_answers
            && let Some(history) = &self.history
        {
            keep_cached(self.repo, CACHE, history);
        }
    }

    fn head(&mut self) -> Option<ObjectId> {
        if self.history.is_none() {
            let head = self.repo.head().ok()?.commit?;
            self.history = match recall_cached::<(ObjectId, Answers)>(self.repo, CACHE) {
                Some((commit, answers)) if commit == head => Some((commit, answers)),
                _ => Some((head, Answers::new())),
            };
        }
        self.history.as_ref().map(|(head, _)| head.clone())
    }

    /// Runs git, unless it has answered this before. Only what `reduce` leaves of the answer is kept.
    fn ask(&mut self, args: &[&str], reduce: fn(Vec<u8>) -> Vec<u8>) -> Option<Vec<u8>> {
        self.head()?;
        let (_, answers) = self.history.as_mut()?;
        let question = args.join("\0");
        if let Some(answer) = answers.get(&question) {
            return Some(answer.clone());
        }
        let answer = reduce(self.repo.git(args).bytes().ok()?);
        answers.insert(question, answer.clone());
        self.has_new_answers = true;
        Some(answer)
    }

    fn ask_for_text(&mut self, args: &[&str]) -> Option<String> {
        Some(text::decode(&self.ask(args, |answer| answer)?))
    }

    fn has(&mut self, commit: &ObjectId, path: &RepoPath) -> bool {
        self.ask_for_text(&["ls-tree", commit.as_str(), "--", path.as_str()]).is_some_and(|row| !row.is_empty())
    }
}

impl SpecSearch for Search<'_> {
    fn read(&mut self, path: &RepoPath) -> Arc<Document> {
        let read = || match self.repo.file(path).symlink_metadata() {
            Ok(_) => Arc::new(read_document(self.repo, path)),
            Err(_) => Arc::new(Document::missing()),
        };
        self.documents.entry(path.clone()).or_insert_with(read).clone()
    }

    fn children(&mut self, folder: &RepoPath) -> Vec<RepoPath> {
        paths_in(self.repo, folder)
    }

    fn markdown_files(&mut self) -> BTreeSet<RepoPath> {
        let list = || {
            let listing = self.repo.git(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).bytes();
            paths_of(&only_markdown(listing.unwrap_or_default()))
        };
        self.markdown_files.get_or_insert_with(list).clone()
    }

    fn last_commit_with(&mut self, path: &RepoPath) -> Option<ObjectId> {
        let head = self.head()?;
        if self.has(&head, path) {
            return Some(head);
        }
        let deletion =
            ["log", "-1", "--format=%P", "--full-history", "--no-renames", "--no-follow", "--diff-filter=D", "-s"];
        let parents = self.ask_for_text(&[&deletion[..], &[head.as_str(), "--", path.as_str()]].concat())?;
        ObjectId::parse(parents.split_whitespace().next()?)
    }

    fn markdown_files_in(&mut self, commit: &ObjectId) -> BTreeSet<RepoPath> {
        match self.ask(&["ls-tree", "-r", "-z", "--name-only", commit.as_str()], only_markdown) {
            Some(listing) => paths_of(&listing),
            // Any file may have been there.
            None => self.markdown_files(),
        }
    }

    fn text_in(&mut self, commit: &ObjectId, path: &RepoPath) -> Option<String> {
        if !self.has(commit, path) {
            return None;
        }
        self.ask_for_text(&["cat-file", "blob", &format!("{commit}:{path}")])
    }

    fn has_ever_said(&mut self, path: &RepoPath, words: &str) -> bool {
        let Some(head) = self.head() else { return false };
        let search =
            ["log", "-1", "--format=%H", "--no-textconv", "-s", "-S", words, head.as_str(), "--", path.as_str()];
        self.ask_for_text(&search).is_none_or(|commit| !commit.is_empty())
    }
}

fn only_markdown(listing: Vec<u8>) -> Vec<u8> {
    let is_markdown = |name: &&[u8]| name.ends_with(b".md") || name.ends_with(b".MD") || name.ends_with(b".markdown");
    records(&listing).filter(is_markdown).flat_map(|name| [name, b"\0"].concat()).collect()
}

/// Task files are left out, since there may be thousands.
fn paths_of(listing: &[u8]) -> BTreeSet<RepoPath> {
    let paths = records(listing).map(RepoPath::from_bytes);
    paths.filter(|path| TaskId::of_file(path).is_none()).collect()
}

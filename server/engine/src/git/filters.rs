//! Files that git stores in another form than the user sees, as under git-crypt.

use super::Objects;
use crate::disk::{self, MAX_COMPARED_BYTES};
use crate::git::Repo;
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::path::RepoPath;
use ambit_core::stored::base::Blobs;
use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout};
use std::sync::Arc;

const ATTRIBUTES: [&str; 3] = ["filter", "working-tree-encoding", "ident"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Plain,
    Filtered,
    /// Git LFS would go to the network for an old version, or git could not say.
    Unreadable,
}

/// Says how git stores each path. Git is started only if some attributes file could bear on that.
pub struct Attributes {
    /// The user's own file, and the repository's `info/attributes`.
    outer_files: Vec<PathBuf>,
    mentions: HashMap<PathBuf, bool>,
    checker: Option<(Child, BufReader<ChildStdout>)>,
}

/// The versions of one file, as the user would see them.
pub struct FileBlobs<'a> {
    pub(super) objects: &'a mut Objects,
    pub(super) path: &'a RepoPath,
}

impl Attributes {
    pub fn new(outer_files: Vec<PathBuf>) -> Self {
        Self { outer_files, mentions: HashMap::new(), checker: None }
    }

    pub fn storage(&mut self, repo: &Repo, path: &RepoPath) -> Storage {
        let own_files = path.folders().map(|folder| repo.file(&folder.join(".gitattributes")));
        let has_mention = own_files.chain(self.outer_files.iter().cloned()).any(|file| {
            let mentions = |file: &PathBuf| {
                disk::read_text(file).is_some_and(|text| ATTRIBUTES.iter().any(|it| text.contains(it)))
            };
            *self.mentions.entry(file).or_insert_with_key(mentions)
        });
        if has_mention { self.ask(repo, path).unwrap_or(Storage::Unreadable) } else { Storage::Plain }
    }

    fn ask(&mut self, repo: &Repo, path: &RepoPath) -> io::Result<Storage> {
        let (child, answers) = match &mut self.checker {
            Some(checker) => checker,
            none => {
                let git = repo.git(&["check-attr", "--stdin", "-z"]).args(ATTRIBUTES).env("GIT_FLUSH", "1");
                let mut child = git.converse().map_err(|_| io::ErrorKind::NotFound)?;
                let answers = BufReader::new(child.stdout.take().expect("stdout is piped"));
                none.insert((child, answers))
            }
        };
        child.stdin.as_mut().expect("stdin is piped").write_all(&[path.to_bytes(), vec![0]].concat())?;
        // Each attribute is answered with the path, its name and its value.
        let fields: Vec<Vec<u8>> = answers.split(0).take(3 * ATTRIBUTES.len()).collect::<io::Result<_>>()?;
        let values: Vec<&[u8]> = fields.iter().skip(2).step_by(3).map(Vec::as_slice).collect();
        Ok(if values.len() < ATTRIBUTES.len() || values[0] == b"lfs" {
            Storage::Unreadable
        } else if values.iter().all(|value| matches!(*value, b"unspecified" | b"unset")) {
            Storage::Plain
        } else {
            Storage::Filtered
        })
    }
}

impl Drop for Attributes {
    fn drop(&mut self) {
        if let Some((child, _)) = &mut self.checker {
            // Waiting closes its input, which ends it.
            let _ = child.wait();
        }
    }
}

impl Blobs for FileBlobs<'_> {
    fn read(&mut self, id: &ObjectId) -> Option<Arc<[u8]>> {
        let stored = self.objects.read(id)?;
        match self.objects.storage(self.path) {
            Storage::Plain => Some(stored),
            Storage::Unreadable => None,
            Storage::Filtered => {
                let bytes = self.objects.smudged(self.path, id).ok()?;
                if bytes.len() as u64 > MAX_COMPARED_BYTES { None } else { Some(bytes.into()) }
            }
        }
    }

    /// If the filter fails, the content is kept as it is, and so is taken for a change.
    fn add(&mut self, content: Vec<u8>) -> ObjectId {
        if self.objects.storage(self.path) == Storage::Filtered
            && let Ok(Some(id)) = self.objects.keep_cleaned(self.path, &content)
        {
            return id;
        }
        self.objects.add(content)
    }
}

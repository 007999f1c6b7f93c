//! Blobs: git's, and those in Ambit's private object directory, which no push can publish and no
//! `git gc` can take.

use super::filters::{Attributes, FileBlobs, Storage};
use super::trees::Tree;
use super::{Git, Settings};
use crate::disk::{self, MAX_COMPARED_BYTES};
use crate::error::{Doing, Error, Result};
use crate::git::Repo;
use crate::scratch::Scratch;
use ambit_core::basics::change::Entry;
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::path::RepoPath;
use ambit_core::stored::base::{Blobs, Overlay};
use sha1::Digest;
use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout};
use std::sync::Arc;

/// How many paths go on one command line.
const PATHS_AT_ONCE: usize = 400;

pub struct Objects {
    repo: Repo,
    is_sha256: bool,
    reader: Child,
    answers: BufReader<ChildStdout>,
    /// Blobs that were made here, such as merged ones, and may be stored nowhere yet.
    made: HashMap<ObjectId, Arc<[u8]>>,
    /// Trees by their own id, and by that of a commit.
    pub(super) trees: HashMap<ObjectId, Arc<Tree>>,
    /// By the id of a tree that is `.ambit/`, the files in it that are not Ambit's.
    pub(super) guests: HashMap<ObjectId, Overlay>,
    attributes: Attributes,
}

impl Objects {
    pub fn open(repo: &Repo, settings: &Settings) -> Result<Self> {
        let mut reader = with_private_objects(repo, repo.git(&["cat-file", "--batch-command"])).converse()?;
        let answers = BufReader::with_capacity(64 << 10, reader.stdout.take().expect("stdout is piped"));
        Ok(Self {
            repo: repo.clone(),
            is_sha256: settings.is_sha256,
            reader,
            answers,
            made: HashMap::new(),
            trees: HashMap::new(),
            guests: HashMap::new(),
            attributes: Attributes::new(settings.attribute_files.clone()),
        })
    }

    /// The blobs of one file, read as a checkout would write them and stored as `git add` would.
    pub fn of_file<'a>(&'a mut self, path: &'a RepoPath) -> FileBlobs<'a> {
        FileBlobs { objects: self, path }
    }

    pub fn storage(&mut self, path: &RepoPath) -> Storage {
        self.attributes.storage(&self.repo, path)
    }

    pub(super) fn smudged(&self, path: &RepoPath, id: &ObjectId) -> Result<Vec<u8>> {
        self.keep_made([id])?;
        let git = with_private_objects(&self.repo, self.repo.git(&["cat-file", "--filters", "--path"]));
        git.args([disk::os_path(path)]).args([id.as_str()]).bytes()
    }

    pub(super) fn keep_cleaned(&self, path: &RepoPath, content: &[u8]) -> Result<Option<ObjectId>> {
        let git = self.repo.git(&["hash-object", "--stdin", "--path"]).args([disk::os_path(path)]);
        Ok(ObjectId::parse(&writing_to(&self.private_dir()?, git).feed(content)?))
    }

    /// The id that git gives an object of this kind and content.
    pub fn id_of(&self, kind: &str, content: &[u8]) -> ObjectId {
        let header = format!("{kind} {}\0", content.len());
        if self.is_sha256 {
            ObjectId::from_raw(&sha2::Sha256::new().chain_update(header).chain_update(content).finalize())
        } else {
            ObjectId::from_raw(&sha1::Sha1::new().chain_update(header).chain_update(content).finalize())
        }
    }

    pub(super) fn id_length(&self) -> usize {
        if self.is_sha256 { 32 } else { 20 }
    }

    /// The content of the object that `name` gives; nothing when there is none.
    pub(super) fn contents(&mut self, name: &str) -> Result<Option<Vec<u8>>> {
        let Some(size) = self.ask("contents", name)? else { return Ok(None) };
        let mut content = vec![0; size as usize + 1];
        self.answers.read_exact(&mut content).map_err(lost)?;
        content.pop();
        Ok(Some(content))
    }

    /// Sends one command, and reads the size in its answer.
    fn ask(&mut self, command: &str, name: &str) -> Result<Option<u64>> {
        let questions = self.reader.stdin.as_mut().expect("stdin is piped");
        questions.write_all(format!("{command} {name}\n").as_bytes()).map_err(lost)?;
        let mut header = String::new();
        if self.answers.read_line(&mut header).map_err(lost)? == 0 {
            return Err(lost(io::ErrorKind::UnexpectedEof.into()));
        }
        Ok(header.split_whitespace().nth(2).and_then(|size| size.parse().ok()))
    }

    /// The ids that `git add` would give these files, after line-end conversion and filters.
    pub fn hash_files(&self, paths: &[&RepoPath]) -> Result<Vec<ObjectId>> {
        self.hash_object(paths, |git| git)
    }

    /// Stores files privately, as `git add` would or with `verbatim` byte for byte.
    pub fn keep_files(&self, paths: &[&RepoPath], verbatim: bool) -> Result<Vec<ObjectId>> {
        let private = self.private_dir()?;
        self.hash_object(paths, |git| writing_to(&private, git).args(verbatim.then_some("--no-filters")))
    }

    /// Stores privately those of `ids` that were made here.
    pub fn keep_made<'a>(&self, ids: impl IntoIterator<Item = &'a ObjectId>) -> Result<()> {
        for content in ids.into_iter().filter_map(|id| self.made.get(id)) {
            writing_to(&self.private_dir()?, self.repo.git(&["hash-object", "--stdin"])).feed(content)?;
        }
        Ok(())
    }

    pub fn has(&mut self, id: &ObjectId) -> Result<bool> {
        Ok(self.made.contains_key(id) || self.ask("info", id.as_str())?.is_some())
    }

    /// A blob of any size, as it is stored.
    pub fn stored(&mut self, id: &ObjectId) -> Result<Vec<u8>> {
        if let Some(made) = self.made.get(id) {
            return Ok(made.to_vec());
        }
        self.contents(id.as_str())?.ok_or_else(|| {
            Error::failed(format!("Git no longer has the content {id}."), "`git fsck` says what is missing.")
        })
    }

    /// Writes blobs under `folder` as a checkout would write them, through an index of their own.
    pub fn check_out<'a>(
        &self,
        files: impl Iterator<Item = (&'a RepoPath, &'a Entry)> + Clone,
        folder: &Path,
    ) -> Result<()> {
        self.keep_made(files.clone().map(|(_, entry)| &entry.id))?;
        let scratch = Scratch::new()?;
        let git = |args: &[&str]| {
            let plain = ["-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "index.sparse=false"];
            with_private_objects(&self.repo, self.repo.git(&[&plain, args].concat()))
                .env("GIT_INDEX_FILE", scratch.path().join("index"))
        };
        let line = |(path, entry): (&RepoPath, &Entry)| {
            [format!("{} {}\t", entry.mode.octal(), entry.id).into_bytes(), path.to_bytes(), vec![0]]
        };
        git(&["update-index", "-z", "--index-info"]).feed(&files.flat_map(line).flatten().collect::<Vec<u8>>())?;
        git(&["checkout-index", "--all", "--force", "--prefix"]).args([folder.join("")]).bytes().map(drop)
    }

    fn hash_object(&self, paths: &[&RepoPath], adjust: impl Fn(Git) -> Git) -> Result<Vec<ObjectId>> {
        let mut ids = vec![];
        for chunk in paths.chunks(PATHS_AT_ONCE) {
            let git = adjust(self.repo.git(&["-c", "core.fsync=loose-object", "hash-object"]))
                .args(["--"])
                .args(chunk.iter().map(|path| disk::os_path(path)));
            ids.extend(git.text()?.lines().filter_map(ObjectId::parse));
        }
        Ok(ids)
    }

    fn private_dir(&self) -> Result<PathBuf> {
        let dir = private_dir(&self.repo);
        disk::create_private_folder(&dir).doing("create", &dir)?;
        Ok(dir)
    }
}

impl Blobs for Objects {
    fn read(&mut self, id: &ObjectId) -> Option<Arc<[u8]>> {
        if let Some(made) = self.made.get(id) {
            return Some(made.clone());
        }
        self.ask("info", id.as_str()).ok()?.filter(|&size| size <= MAX_COMPARED_BYTES)?;
        self.contents(id.as_str()).ok()?.map(Arc::from)
    }

    fn add(&mut self, content: Vec<u8>) -> ObjectId {
        let id = self.id_of("blob", &content);
        self.made.insert(id.clone(), content.into());
        id
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.reader.wait();
    }
}

fn private_dir(repo: &Repo) -> PathBuf {
    repo.state_dir().join("objects")
}

fn with_private_objects(repo: &Repo, git: Git) -> Git {
    git.reading(&[private_dir(repo), repo.starts_dir()])
}

/// Git writes there with no sight of any other objects, or it would skip those that it has for now.
fn writing_to(private_dir: &Path, hash_object: Git) -> Git {
    hash_object.reading(&[]).env("GIT_OBJECT_DIRECTORY", private_dir).args(["-w"])
}

fn lost(error: io::Error) -> Error {
    Error::failed(
        format!("`git cat-file` stopped answering: {error}."),
        "Ambit needs git 2.36 or later. `git fsck` checks the repository.",
    )
}

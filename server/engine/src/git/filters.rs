//! Files that git stores in another form than the user sees, as under git-crypt.

use super::command::Conversation;
use super::{Objects, Repo};
use crate::disk::{self, MAX_COMPARED_BYTES};
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::path::RepoPath;
use ambit_core::stored::base::Blobs;
use std::collections::HashMap;
use std::io::BufRead;
use std::path::{Path, PathBuf};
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
    /// For each attributes file that has been read, whether it mentions any of `ATTRIBUTES`.
    mentions: HashMap<PathBuf, bool>,
    check_attr: Option<Conversation>,
}

/// The versions of one file, as the user would see them.
pub struct FileBlobs<'a> {
    pub(super) objects: &'a mut Objects,
    pub(super) path: &'a RepoPath,
}

impl Attributes {
    pub fn new(outer_files: Vec<PathBuf>) -> Self {
        Self { outer_files, mentions: HashMap::new(), check_attr: None }
    }

    pub fn storage(&mut self, repo: &Repo, path: &RepoPath) -> Storage {
        if !self.may_have_attributes(repo, path) {
            return Storage::Plain;
        }
        self.ask_git(repo, path).unwrap_or(Storage::Unreadable)
    }

    fn may_have_attributes(&mut self, repo: &Repo, path: &RepoPath) -> bool {
        let own_files = path.folders().map(|folder| repo.file(&folder.join(".gitattributes")));
        let mut files = own_files.chain(self.outer_files.iter().cloned());
        files.any(|file| *self.mentions.entry(file).or_insert_with_key(|file| mentions_an_attribute(file)))
    }

    /// Returns `None` if git does not answer.
    fn ask_git(&mut self, repo: &Repo, path: &RepoPath) -> Option<Storage> {
        if self.check_attr.is_none() {
            let git = repo.git(&["check-attr", "--stdin", "-z"]).args(ATTRIBUTES).env("GIT_FLUSH", "1");
            self.check_attr = git.converse().ok();
        }
        let check_attr = self.check_attr.as_mut()?;
        let mut question = path.to_bytes();
        question.push(0);
        check_attr.ask(&question).ok()?;

        let mut fields = (&mut check_attr.answers).split(0);
        // Each attribute is answered with the path, its name and its value.
        let mut next_value = || fields.nth(2)?.ok();
        let filter = next_value()?;
        let encoding = next_value()?;
        let ident = next_value()?;
        if filter == b"lfs" {
            return Some(Storage::Unreadable);
        }
        let is_off = |value: &Vec<u8>| value == b"unspecified" || value == b"unset";
        Some(if [filter, encoding, ident].iter().all(is_off) { Storage::Plain } else { Storage::Filtered })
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

fn mentions_an_attribute(file: &Path) -> bool {
    disk::read_text(file).is_some_and(|text| ATTRIBUTES.iter().any(|attribute| text.contains(attribute)))
}

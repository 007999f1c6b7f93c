//! Gives a scratch copy a git repository of its own, since linters and tests ask git for files and ignore rules.
//!
//! It reads the real repository's objects, and has no branch, remote or hook.

use crate::disk;
use crate::git::Repo;
use crate::platform;
use crate::tree::WorkTree;
use std::path::Path;
use std::{fs, io};

pub fn create(original: &Repo, tree: &WorkTree, root: &Path) -> io::Result<()> {
    let git_dir = root.join(".git");
    for folder in ["objects/info", "refs", "info"] {
        fs::create_dir_all(git_dir.join(folder))?;
    }
    let head = tree.head.commit.as_ref().map_or("ref: refs/heads/main".to_owned(), ToString::to_string);
    fs::write(git_dir.join("HEAD"), head + "\n")?;
    let format = if tree.settings.is_sha256 { "sha256" } else { "sha1" };
    fs::write(
        git_dir.join("config"),
        format!("[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = {format}\n"),
    )?;
    let objects = platform::to_git_path(original.common_dir().join("objects").as_os_str());
    fs::write(git_dir.join("objects/info/alternates"), [objects, b"\n".into()].concat())?;

    let mut files =
        vec![(original.common_dir(), "shallow".to_owned()), (original.common_dir(), "info/exclude".to_owned())];
    for (name, _) in disk::children(original.git_dir()) {
        if name.as_str() == "index" || name.as_str().starts_with("sharedindex.") {
            files.push((original.git_dir(), name.to_string()));
        }
    }
    for (folder, name) in files {
        match fs::copy(folder.join(&name), git_dir.join(&name)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

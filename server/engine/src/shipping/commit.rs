//! Makes a shipment's commit, and sees that it holds what was proven and nothing else.

use super::Shipper;
use crate::error::{Doing, Result};
use crate::git::{Objects, Settings, Tracking};
use crate::scratch::Scratch;
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::{list, shell_word};
use ambit_core::decide::shipment::Shipment;
use ambit_core::problem::{Code, Problem};
use ambit_core::stored::base::Overlay;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

/// The files of one commit.
#[derive(Default)]
struct Selection {
    all: BTreeSet<RepoPath>,
    /// Git may have yet to be told of these.
    to_add: BTreeSet<RepoPath>,
}

impl Shipper<'_> {
    /// Commits the shipment's files and `code`, and nothing else, whatever is staged.
    pub(super) fn commit(&mut self, shipment: &Shipment, code: &Overlay) -> Result<()> {
        let files = self.select_files(shipment, code)?;
        if files.all.is_empty() {
            return Ok(());
        }
        let scratch = Scratch::new()?;
        if !files.to_add.is_empty() {
            let pathspecs = write_pathspecs(&scratch.path().join("new"), &files.to_add)?;
            self.run("add the files", "git", &["add", "--force", "--pathspec-file-nul", &pathspecs])?;
        }
        let parent = self.repo.head()?.commit;
        self.run_git_commit(shipment, &write_pathspecs(&scratch.path().join("all"), &files.all)?)?;
        self.check_commit(shipment, parent.as_ref(), &files.all, code)?;

        let code = list(files.all.iter().filter(|path| !path.is_ambit_file()));
        let what = if code.is_empty() { "Ambit's files".to_owned() } else { format!("{code} and Ambit's files") };
        self.done.push(format!("Committed {what} on {}.", shipment.branch));
        Ok(())
    }

    fn select_files(&self, shipment: &Shipment, code: &Overlay) -> Result<Selection> {
        let mut files = Selection::default();
        for (path, tracking) in self.repo.uncommitted()? {
            if !shipment.files.contains(&path) || code.contains_key(&path) {
                continue;
            }
            if tracking == Tracking::Untracked {
                files.to_add.insert(path.clone());
            }
            files.all.insert(path);
        }
        for (path, entry) in code {
            // An ignore rule that is newer than the task may hide one of its files from git.
            if entry.is_some() {
                files.to_add.insert(path.clone());
            }
            files.all.insert(path.clone());
        }
        Ok(files)
    }

    fn run_git_commit(&self, shipment: &Shipment, pathspecs: &str) -> Result<()> {
        let mut commit = vec!["commit", "--quiet", "--only", "--cleanup=whitespace", "--message", &shipment.message];
        commit.extend(["--pathspec-file-nul", pathspecs]);
        let ran = self.try_run("git", &commit)?;
        if ran.has_passed() {
            return Ok(());
        }
        let hint = format!(
            "Fix that, then run `{}`. If it is the commit's message that is refused, {}",
            self.retry,
            shipment.how_to_reword()
        );
        Err(self.failure("commit", &ran).hint(hint).into())
    }

    /// A hook may rewrite or add files. Ambit then takes its own commit back, so that no later push carries it.
    fn check_commit(
        &self,
        shipment: &Shipment,
        parent: Option<&ObjectId>,
        meant: &BTreeSet<RepoPath>,
        code: &Overlay,
    ) -> Result<()> {
        let Some(made) = self.repo.head()?.commit else { return Ok(()) };
        let mut objects = Objects::open(self.repo, &Settings::read(self.repo)?)?;
        let changed = objects.diff(parent, Some(&made))?;
        let added: Vec<&RepoPath> = changed.keys().filter(|path| !meant.contains(*path)).collect();
        let mut rewritten = vec![];
        for (path, entry) in code {
            if objects.entry(Some(&made), path)? != *entry {
                rewritten.push(path);
            }
        }
        if added.is_empty() && rewritten.is_empty() {
            return Ok(());
        }
        self.take_back(&made, parent)?;
        let problem = match &shipment.proven {
            Some(proven) if !rewritten.is_empty() => rewritten_by_hook(&rewritten).hint(&proven.how_to_prove_again),
            _ => added_by_hook(&added, &self.retry),
        };
        Err(problem.into())
    }

    /// The index and the work tree stay as they are. Git refuses if HEAD is no longer at `commit`.
    fn take_back(&self, commit: &ObjectId, parent: Option<&ObjectId>) -> Result<()> {
        let update_ref = self.repo.git(&["update-ref", "-m", "reset: a hook changed the commit"]);
        let update_ref = match parent {
            Some(parent) => update_ref.args(["HEAD", parent.as_str()]),
            None => update_ref.args(["-d", "HEAD"]),
        };
        update_ref.arg(commit.as_str()).bytes()?;
        Ok(())
    }
}

/// Lists `paths` in `file`, and returns the option that has git read them from there.
fn write_pathspecs(file: &Path, paths: &BTreeSet<RepoPath>) -> Result<String> {
    let mut pathspecs = vec![];
    for path in paths {
        pathspecs.extend(b":(literal)");
        pathspecs.extend(path.to_bytes());
        pathspecs.push(0);
    }
    fs::write(file, pathspecs).doing("write", file)?;
    Ok(format!("--pathspec-from-file={}", file.display()))
}

fn rewritten_by_hook(paths: &[&RepoPath]) -> Problem {
    let message = format!("A commit hook rewrote {}, and that text is not proven. Nothing is committed.", list(paths));
    Problem::new(Code::Unpublished, message)
}

fn added_by_hook(paths: &[&RepoPath], retry: &str) -> Problem {
    let message = format!("A commit hook added {}, which is no part of this work. Nothing is committed.", list(paths));
    let words: Vec<String> = paths.iter().map(shell_word).collect();
    let hint = format!(
        "Set that aside with `git stash -u -- {}`, then run `{retry}`. A commit by hand would carry it, and be pushed.",
        words.join(" ")
    );
    Problem::new(Code::Unpublished, message).hint(hint)
}

//! Makes a shipment's commit, and sees that it holds what was proven and nothing else.

use super::Shipper;
use crate::error::{Doing, Result};
use crate::git::{Objects, Settings, Tracking};
use crate::scratch::Scratch;
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::list;
use ambit_core::decide::shipment::Shipment;
use ambit_core::decide::shipped_files::{hook_problem, select_files};
use ambit_core::stored::base::Overlay;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

impl Shipper<'_> {
    /// Commits the shipment's files and `code`, and nothing else, whatever is staged.
    pub(super) fn commit(&mut self, shipment: &Shipment, code: &Overlay) -> Result<()> {
        let uncommitted = self.repo.uncommitted()?;
        let files = select_files(shipment, code, uncommitted.keys(), |path| uncommitted[path] == Tracking::Untracked);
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
        let mut objects = Objects::open(self.repo, &Settings::read(self.repo)?);
        let changed = objects.diff(parent, Some(&made))?;
        let added: Vec<&RepoPath> = changed.keys().filter(|path| !meant.contains(*path)).collect();
        let mut rewritten = vec![];
        for (path, entry) in code {
            if objects.entry(Some(&made), path)? != *entry {
                rewritten.push(path);
            }
        }
        let Some(problem) = hook_problem(shipment, &added, &rewritten, &self.retry) else { return Ok(()) };
        self.take_back(&made, parent)?;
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

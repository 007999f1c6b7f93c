//! Makes a shipment's commit, and sees that it holds what was proven and nothing else.

use super::Shipper;
use crate::error::{Doing, Result};
use crate::git::{Objects, Settings};
use crate::scratch::Scratch;
use crate::tree::WorkTree;
use ambit_core::basics::change::Change;
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::{list, shell_word};
use ambit_core::decide::shipment::{Proven, Shipment};
use ambit_core::problem::{Code, Problem};
use ambit_core::project::Project;
use ambit_core::stored::base::{self, Overlay};
use std::collections::BTreeMap;

impl Shipper<'_> {
    /// The proven changes that the branch lacks. It refuses if the work tree no longer has one of them either.
    pub(super) fn still_to_commit(&self, branch: &str, proven: &Proven) -> Result<Overlay> {
        let mut tree = WorkTree::scan_against(self.repo, &Project::default(), None)?;
        let tips: Vec<Option<ObjectId>> =
            self.refs_of(branch)?.iter().map(|name| self.repo.resolve_commit(name)).collect::<Result<_>>()?;
        if let [_, pushed] = &tips[..]
            && tree.objects.entry(pushed.as_ref(), &proven.record)?.is_some()
        {
            return Ok(Overlay::new());
        }
        let tip = tips.first().cloned().flatten();
        let recorded_in =
            tip.as_ref().map(|tip| self.repo.commit_that_added(tip, &proven.record)).transpose()?.flatten();
        let (mut due, mut edited) = (Overlay::new(), vec![]);
        for (path, change) in &proven.changes {
            if tree.objects.entry(tip.as_ref(), path)? == change.after
                || self.has_made(&mut tree.objects, &recorded_in, path, change)?
            {
                continue;
            }
            if tree.on_disk(path)? == change.after {
                due.insert(path.clone(), change.after.clone());
            } else {
                edited.push(path);
            }
        }
        if edited.is_empty() {
            return Ok(due);
        }
        let message = format!("{} changed after it was proven, so nothing is committed or pushed.", list(edited));
        Err(Problem::new(Code::Unpublished, message).hint(&proven.how_to_prove_again).into())
    }

    /// Whether a commit has the proven change, if need be on top of what a rebase has brought in.
    fn has_made(
        &self,
        objects: &mut Objects,
        commit: &Option<ObjectId>,
        path: &RepoPath,
        proven: &Change,
    ) -> Result<bool> {
        let Some(commit) = commit else { return Ok(false) };
        let after = objects.entry(Some(commit), path)?;
        if after == proven.after {
            return Ok(true);
        }
        let parent = self.repo.resolve_commit(&format!("{commit}^"))?;
        let made = Change { before: objects.entry(parent.as_ref(), path)?, after };
        Ok(base::apply(&made, &proven.before, &mut objects.of_file(path)).is_ok_and(|entry| entry == proven.after))
    }

    /// Commits the shipment's files and `code`, and nothing else, whatever is staged.
    pub(super) fn commit(&mut self, shipment: &Shipment, code: &Overlay) -> Result<()> {
        let mut changed = self.repo.uncommitted()?;
        changed.retain(|path, _| shipment.files.contains(path));
        // An ignore rule that is newer than the task may hide one of its files from git.
        changed.extend(code.iter().map(|(path, entry)| (path.clone(), entry.is_some())));
        if changed.is_empty() {
            return Ok(());
        }
        let scratch = Scratch::new()?;
        let listing = |name: &str, paths: Vec<&RepoPath>| {
            let file = scratch.path().join(name);
            let specs: Vec<u8> =
                paths.iter().flat_map(|path| [b":(literal)".to_vec(), path.to_bytes(), vec![0]].concat()).collect();
            std::fs::write(&file, specs)
                .doing("write", &file)
                .map(|()| format!("--pathspec-from-file={}", file.display()))
        };
        let to_add: Vec<&RepoPath> =
            changed.iter().filter(|(_, needs_adding)| **needs_adding).map(|(path, _)| path).collect();
        if !to_add.is_empty() {
            self.run("add the files", "git", &["add", "--force", "--pathspec-file-nul", &listing("new", to_add)?])?;
        }
        let parent = self.repo.head()?.commit;
        let all = listing("all", changed.keys().collect())?;
        let words = [
            "commit",
            "--quiet",
            "--only",
            "--cleanup=whitespace",
            "--message",
            &shipment.message,
            "--pathspec-file-nul",
            &all,
        ];
        let ran = self.try_run("git", &words)?;
        if !ran.has_passed() {
            let hint = format!(
                "Fix that, then run `{}`. If it is the commit's message that is refused, {}",
                self.retry,
                shipment.how_to_reword()
            );
            return Err(self.failure("commit", &ran).hint(hint).into());
        }
        self.check_commit(shipment, parent.as_ref(), &changed, code)?;
        let code = list(changed.keys().filter(|path| !path.is_ambit_file()));
        let what = if code.is_empty() { "Ambit's files".to_owned() } else { format!("{code} and Ambit's files") };
        self.done.push(format!("Committed {what} on {}.", shipment.branch));
        Ok(())
    }

    /// A hook may rewrite or add files. Ambit then takes its own commit back, so that no later push carries it.
    fn check_commit(
        &self,
        shipment: &Shipment,
        parent: Option<&ObjectId>,
        meant: &BTreeMap<RepoPath, bool>,
        code: &Overlay,
    ) -> Result<()> {
        let Some(made) = self.repo.head()?.commit else { return Ok(()) };
        let mut objects = Objects::open(self.repo, &Settings::read(self.repo)?)?;
        let added: Vec<RepoPath> =
            objects.diff(parent, Some(&made))?.into_keys().filter(|path| !meant.contains_key(path)).collect();
        let mut rewritten = vec![];
        for (path, entry) in code {
            if objects.entry(Some(&made), path)? != *entry {
                rewritten.push(path);
            }
        }
        if added.is_empty() && rewritten.is_empty() {
            return Ok(());
        }
        let target = parent.map_or(["-d", "HEAD"], |parent| ["HEAD", parent.as_str()]);
        self.repo
            .git(&["update-ref", "-m", "reset: a hook changed the commit"])
            .args(target)
            .args([made.as_str()])
            .bytes()?;
        let problem = match &shipment.proven {
            Some(proven) if !rewritten.is_empty() => {
                let message = format!(
                    "A commit hook rewrote {}, and that text is not proven. Nothing is committed.",
                    list(rewritten)
                );
                Problem::new(Code::Unpublished, message).hint(&proven.how_to_prove_again)
            }
            _ => {
                let message = format!(
                    "A commit hook added {}, which is no part of this work. Nothing is committed.",
                    list(&added)
                );
                let words: Vec<String> = added.iter().map(shell_word).collect();
                let hint = format!(
                    "Set that aside with `git stash -u -- {}`, then run `{}`. A commit by hand would carry it, and be pushed.",
                    words.join(" "),
                    self.retry
                );
                Problem::new(Code::Unpublished, message).hint(hint)
            }
        };
        Err(problem.into())
    }
}

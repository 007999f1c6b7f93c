//! Fetches, checks out, merges and pushes branches.

use super::Shipper;
use crate::error::Result;
use ambit_core::basics::id::ObjectId;
use ambit_core::decide::forge::{USUAL_REMOTE, default_branch};

impl Shipper<'_> {
    /// If the remote can't be reached, work goes on from what is known here.
    pub fn fetch(&mut self) -> Result<()> {
        let Some(remote) = &self.remote else { return Ok(()) };
        if !self.try_run("git", &["fetch", "--quiet", "--", remote])?.has_passed() {
            self.left.push(format!("{remote} could not be fetched, so what is newer there is not here."));
        }
        Ok(())
    }

    /// The refs that exist for a branch: its own, then the remote's.
    pub fn refs_of(&self, branch: &str) -> Result<Vec<String>> {
        let mut candidates = vec![format!("refs/heads/{branch}")];
        if let Some(remote) = &self.remote {
            candidates.push(format!("refs/remotes/{remote}/{branch}"));
        }
        let mut refs = vec![];
        for name in candidates {
            if self.repo.resolve_commit(&name)?.is_some() {
                refs.push(name);
            }
        }
        Ok(refs)
    }

    pub fn default_branch(&self) -> Result<String> {
        let remote_head = format!("refs/remotes/{}/HEAD", self.remote.as_deref().unwrap_or(USUAL_REMOTE));
        let offered = self.repo.git(&["for-each-ref", "--format=%(symref:lstrip=3)", &remote_head]).text()?;
        default_branch(offered, |branch| self.has_branch(branch))
    }

    /// Checks a branch out, with what the remote has of it. A new one starts at `parent`, or else here.
    pub fn switch(&mut self, branch: &str, parent: Option<&str>) -> Result<()> {
        let own_refs = self.refs_of(branch)?;
        let is_new = own_refs.is_empty();
        let is_local = own_refs.iter().any(|name| name.starts_with("refs/heads/"));
        let sources = match parent {
            Some(parent) if is_new => self.refs_of(parent)?,
            _ => own_refs,
        };
        if self.repo.head()?.branch.as_deref() != Some(branch) {
            let mut switch = vec!["switch", "--quiet", "--no-overwrite-ignore"];
            if is_local {
                switch.push(branch);
            } else {
                switch.extend(["--no-track", "--create", branch]);
                if let Some(start) = sources.first() {
                    switch.push(start);
                }
            }
            self.run(&format!("switch to {branch}"), "git", &switch)?;
            let verb = if is_new { "Made" } else { "Switched to" };
            self.done.push(format!("{verb} the branch {branch}."));
        }
        for source in &sources {
            self.merge(source)?;
        }
        Ok(())
    }

    pub fn merge(&mut self, name: &str) -> Result<()> {
        let Some(head) = self.repo.head()?.commit else { return Ok(()) };
        let Some(other) = self.repo.resolve_commit(name)? else { return Ok(()) };
        if self.repo.contains(&head, &other)? {
            return Ok(());
        }
        let short_name = name.trim_start_matches("refs/heads/").trim_start_matches("refs/remotes/");
        let merge = ["merge", "--quiet", "--ff", "--no-edit", "--no-overwrite-ignore", "--end-of-options", name];
        self.run(&format!("merge {short_name}"), "git", &merge)?;
        self.done.push(format!("Merged {short_name} into it."));
        Ok(())
    }

    pub(super) fn push(&mut self, remote: &str, branch: &str) -> Result<()> {
        if let [local, pushed] = &self.tips_of(branch)?[..]
            && local == pushed
        {
            return Ok(());
        }
        let refspec = format!("refs/heads/{branch}:refs/heads/{branch}");
        let mut push = vec!["push", "--quiet", "--set-upstream", "--no-follow-tags"];
        // A commit that names a submodule's commit is no use to others until that one is pushed too.
        push.push("--recurse-submodules=check");
        push.extend(["--", remote, &refspec]);
        self.run(&format!("push {branch}"), "git", &push)?;
        self.done.push(format!("Pushed {branch} to {remote}."));
        Ok(())
    }

    /// The commit of each of the branch's refs, in their order.
    pub(super) fn tips_of(&self, branch: &str) -> Result<Vec<Option<ObjectId>>> {
        self.refs_of(branch)?.iter().map(|name| self.repo.resolve_commit(name)).collect()
    }

    /// Whether the branch exists, here or on the remote.
    pub(super) fn has_branch(&self, branch: &str) -> Result<bool> {
        Ok(!self.refs_of(branch)?.is_empty())
    }

    pub(super) fn is_here_and_on_remote(&self, branch: &str) -> Result<bool> {
        Ok(self.refs_of(branch)?.len() == 2)
    }
}

//! The only code that moves HEAD, commits or pushes, for a feature whose dials ask for it. It runs
//! git as the user would, with their hooks. Each step looks before it acts, so all can be run again.

mod commit;
mod forge;

use crate::error::Result;
use crate::git::Repo;
use crate::git::Settings;
use crate::process::{Cancel, GRACE_SECONDS, Job, Ran};
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::tail;
use ambit_core::decide::shipment::Shipment;
use ambit_core::problem::{Code, Problem};
use ambit_core::stored::base::Overlay;

use std::collections::BTreeSet;

const TIMEOUT_SECONDS: u64 = 600;
/// After an interrupt, a commit hook may have the user's unstaged work to put back.
const HOOK_GRACE_SECONDS: u64 = 60;

pub struct Shipper<'a> {
    repo: &'a Repo,
    cancel: &'a Cancel,
    remote: Option<String>,
    /// The command that tries again.
    retry: String,
    /// What has been done, and what is left to the user.
    pub done: Vec<String>,
    pub left: Vec<String>,
}

impl<'a> Shipper<'a> {
    pub fn new(repo: &'a Repo, cancel: &'a Cancel, retry: String) -> Result<Self> {
        let remotes = Settings::read(repo)?.remotes;
        let remote = remotes.get("origin").or(remotes.first().filter(|_| remotes.len() == 1)).cloned();
        Ok(Self { repo, cancel, remote, retry, done: vec![], left: vec![] })
    }

    /// Work goes on without the remote, from what is known here.
    pub fn fetch(&mut self) -> Result<()> {
        if let Some(remote) = self.remote.clone()
            && !self.try_run("git", &["fetch", "--quiet", "--", &remote])?.has_passed()
        {
            self.left.push(format!("{remote} could not be fetched, so what is newer there is not here."));
        }
        Ok(())
    }

    /// The refs that exist for a branch: its own, then the remote's.
    pub fn refs_of(&self, branch: &str) -> Result<Vec<String>> {
        let tracking = self.remote.as_ref().map(|remote| format!("refs/remotes/{remote}/{branch}"));
        let mut found = vec![];
        for name in [format!("refs/heads/{branch}")].into_iter().chain(tracking) {
            found.extend(self.repo.resolve_commit(&name)?.map(|_| name));
        }
        Ok(found)
    }

    /// The branch that the remote offers by default, or else `main`.
    pub fn default_branch(&self) -> Result<String> {
        let head = format!("refs/remotes/{}/HEAD", self.remote.as_deref().unwrap_or("origin"));
        let named = self.repo.git(&["for-each-ref", "--format=%(symref:lstrip=3)", &head]).text()?;
        let usual =
            if self.refs_of("main")?.is_empty() && !self.refs_of("master")?.is_empty() { "master" } else { "main" };
        Ok(if named.is_empty() { usual.into() } else { named })
    }

    /// Checks a branch out, with what the remote has of it. A new one starts at `parent`, or else here.
    pub fn switch(&mut self, branch: &str, parent: Option<&str>) -> Result<()> {
        let (own, parents) =
            (self.refs_of(branch)?, parent.map(|it| self.refs_of(it)).transpose()?.unwrap_or_default());
        let sources = if own.is_empty() { &parents } else { &own };
        if self.repo.head()?.branch.as_deref() != Some(branch) {
            let is_here = own.first().is_some_and(|name| name.starts_with("refs/heads/"));
            let create = ["--no-track", "--create", branch].into_iter().chain(sources.first().map(String::as_str));
            let words: Vec<&str> = if is_here { vec![branch] } else { create.collect() };
            self.run(
                &format!("switch to {branch}"),
                "git",
                &[&["switch", "--quiet", "--no-overwrite-ignore"], &words[..]].concat(),
            )?;
            self.done.push(format!("{} the branch {branch}.", if own.is_empty() { "Made" } else { "Switched to" }));
        }
        sources.iter().try_for_each(|name| self.merge(name))
    }

    pub fn merge(&mut self, name: &str) -> Result<()> {
        let short = name.trim_start_matches("refs/heads/").trim_start_matches("refs/remotes/");
        if let Some((head, other)) = self.repo.head()?.commit.zip(self.repo.resolve_commit(name)?)
            && !self.repo.contains(&head, &other)?
        {
            self.run(
                &format!("merge {short}"),
                "git",
                &["merge", "--quiet", "--ff", "--no-edit", "--no-overwrite-ignore", "--end-of-options", name],
            )?;
            self.done.push(format!("Merged {short} into it."));
        }
        Ok(())
    }

    /// Commits files on this branch as `commit` has them.
    pub fn bring(&mut self, commit: &ObjectId, files: BTreeSet<RepoPath>, message: &str) -> Result<()> {
        let words = ["--literal-pathspecs", "restore", "--worktree", "--source", commit.as_str(), "--"];
        self.run(
            "bring the plan along",
            "git",
            &words.into_iter().chain(files.iter().map(RepoPath::as_str)).collect::<Vec<_>>(),
        )?;
        let branch = self.repo.head()?.branch.unwrap_or_default();
        let message = message.to_owned();
        let plan =
            Shipment { branch, message, target: None, files, proven: None, pull_request: None, owns_base: false };
        self.commit(&plan, &Overlay::new())
    }

    pub fn ship(&mut self, shipment: &Shipment) -> Result<()> {
        let branch = &shipment.branch;
        let code = shipment
            .proven
            .as_ref()
            .map(|proven| self.still_to_commit(branch, proven))
            .transpose()?
            .unwrap_or_default();
        if self.repo.head()?.branch.as_ref() == Some(branch) {
            self.commit(shipment, &code)?;
        } else if self.refs_of(branch)?.is_empty()
            || !code.is_empty()
            || self.repo.uncommitted()?.keys().any(|path| shipment.files.contains(path))
        {
            let problem = Problem::new(
                Code::Unpublished,
                format!("This belongs on the branch {branch}, which is not checked out."),
            );
            return Err(problem.hint(format!("Run `git switch {branch}`, then `{}`.", self.retry)).into());
        }
        let base = shipment.pull_request.as_ref().map(|it| it.base.as_str());
        let Some(remote) = self.remote.clone() else {
            let request = base.map(|base| format!(", and open a pull request into {base}")).unwrap_or_default();
            self.left.push(format!(
                "There is no remote `origin`. Left to do: push {branch}{request}. `{}` does that.",
                self.retry
            ));
            return Ok(());
        };
        // The trunk is never pushed, and the integration branch only so that a request has a base.
        if let Some(base) = base.filter(|_| shipment.owns_base)
            && self.refs_of(base)?.len() < 2
        {
            self.push(&remote, base)?;
        }
        self.push(&remote, branch)?;
        shipment.pull_request.iter().try_for_each(|request| self.offer(branch, request))
    }

    fn push(&mut self, remote: &str, branch: &str) -> Result<()> {
        let tips: Vec<_> =
            self.refs_of(branch)?.iter().map(|name| self.repo.resolve_commit(name)).collect::<Result<_>>()?;
        if tips.len() < 2 || tips[0] != tips[1] {
            let refspec = format!("refs/heads/{branch}:refs/heads/{branch}");
            // A commit that names a submodule's commit is no use to others until that one is pushed too.
            let push = [
                "push",
                "--quiet",
                "--set-upstream",
                "--no-follow-tags",
                "--recurse-submodules=check",
                "--",
                remote,
                &refspec,
            ];
            self.run(&format!("push {branch}"), "git", &push)?;
            self.done.push(format!("Pushed {branch} to {remote}."));
        }
        Ok(())
    }

    fn run(&self, what: &str, program: &str, args: &[&str]) -> Result<Ran> {
        let ran = self.try_run(program, args)?;
        if ran.has_passed() { Ok(ran) } else { Err(self.failure(what, &ran).into()) }
    }

    fn failure(&self, what: &str, ran: &Ran) -> Problem {
        let cause = if ran.output.trim().is_empty() { ran.result().message } else { tail(&ran.output) };
        Problem::new(Code::Unpublished, format!("Ambit could not {what}:\n{cause}"))
            .hint(format!("Fix that, then run `{}`.", self.retry))
    }

    fn try_run(&self, program: &str, args: &[&str]) -> Result<Ran> {
        let mut job = Job::new(program, self.repo.root().to_owned(), TIMEOUT_SECONDS);
        job.args = args.iter().map(|arg| (*arg).to_owned()).collect();
        let quiet = [("GIT_TERMINAL_PROMPT", "0"), ("GH_PROMPT_DISABLED", "1"), ("GH_NO_UPDATE_NOTIFIER", "1")];
        job.env = quiet.map(|(name, value)| (name, Some(value.into()))).into();
        job.env.extend(self.repo.locating_variables().into_iter().map(|(name, value)| (name, Some(value.into()))));
        job.env.push((GRACE_SECONDS, Some(HOOK_GRACE_SECONDS.to_string().into())));
        Ok(job.run(self.cancel)?)
    }
}

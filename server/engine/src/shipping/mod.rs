//! The only code that moves HEAD, commits or pushes, for a feature whose branch strategy asks for it. It runs
//! git as the user would, with their hooks. Each step looks before it acts, so all can be run again.

mod branches;
mod commit;
mod forge;
mod proven;

use crate::error::Result;
use crate::git::{Repo, Settings};
use crate::process::{Cancel, GRACE_SECONDS, Job, Ran};
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::tail;
use ambit_core::decide::forge::remote_to_use;
use ambit_core::decide::shipment::Shipment;
use ambit_core::problem::{Code, Problem};
use ambit_core::stored::base::Overlay;
use std::collections::BTreeSet;

const TIMEOUT_SECONDS: u64 = 600;
/// After an interrupt, a commit hook may have the user's unstaged work to put back.
const HOOK_GRACE_SECONDS: u64 = 60;
/// These keep git and gh from asking questions, and from printing notices.
const QUIET: [(&str, &str); 3] =
    [("GIT_TERMINAL_PROMPT", "0"), ("GH_PROMPT_DISABLED", "1"), ("GH_NO_UPDATE_NOTIFIER", "1")];

pub struct Shipper<'a> {
    repo: &'a Repo,
    cancel: &'a Cancel,
    remote: Option<String>,
    /// The command that tries again.
    retry: String,
    /// A sentence for each step that has been taken.
    pub done: Vec<String>,
    /// A sentence for each step that is left to the user.
    pub left: Vec<String>,
}

impl<'a> Shipper<'a> {
    pub fn new(repo: &'a Repo, cancel: &'a Cancel, retry: String) -> Result<Self> {
        let remote = remote_to_use(&Settings::read(repo)?.remotes).cloned();
        Ok(Self { repo, cancel, remote, retry, done: vec![], left: vec![] })
    }

    /// Commits files on this branch as `commit` has them.
    pub fn bring(&mut self, commit: &ObjectId, files: BTreeSet<RepoPath>, message: &str) -> Result<()> {
        let mut restore = vec!["--literal-pathspecs", "restore", "--worktree", "--source", commit.as_str(), "--"];
        restore.extend(files.iter().map(RepoPath::as_str));
        self.run("bring the plan along", "git", &restore)?;
        let plan = Shipment {
            branch: self.repo.head()?.branch.unwrap_or_default(),
            message: message.to_owned(),
            target: None,
            files,
            proven: None,
            pull_request: None,
            owns_base: false,
        };
        self.commit(&plan, &Overlay::new())
    }

    pub fn ship(&mut self, shipment: &Shipment) -> Result<()> {
        let branch = &shipment.branch;
        let code = match &shipment.proven {
            Some(proven) => self.still_to_commit(branch, proven)?,
            None => Overlay::new(),
        };
        if self.repo.head()?.branch.as_ref() == Some(branch) {
            self.commit(shipment, &code)?;
        } else if !self.is_committed(shipment, &code)? {
            let message = format!("This belongs on the branch {branch}, which is not checked out.");
            let hint = format!("Run `git switch {branch}`, then `{}`.", self.retry);
            return Err(Problem::new(Code::Unpublished, message).hint(hint).into());
        }
        self.publish(shipment)
    }

    /// Whether the branch exists, and nothing waits to be committed on it.
    fn is_committed(&self, shipment: &Shipment, code: &Overlay) -> Result<bool> {
        if !self.has_branch(&shipment.branch)? || !code.is_empty() {
            return Ok(false);
        }
        Ok(!self.repo.uncommitted()?.keys().any(|path| shipment.files.contains(path)))
    }

    /// Pushes the branch, and opens its pull request if it is to have one.
    fn publish(&mut self, shipment: &Shipment) -> Result<()> {
        let branch = &shipment.branch;
        let Some(remote) = self.remote.clone() else {
            self.leave_publishing_to_user(shipment);
            return Ok(());
        };
        let Some(request) = &shipment.pull_request else { return self.push(&remote, branch) };
        // The trunk is never pushed, and the integration branch only so that a request has a base.
        if shipment.owns_base && !self.is_here_and_on_remote(&request.base)? {
            self.push(&remote, &request.base)?;
        }
        self.push(&remote, branch)?;
        self.offer(branch, request)
    }

    fn leave_publishing_to_user(&mut self, shipment: &Shipment) {
        let mut steps = format!("push {}", shipment.branch);
        if let Some(request) = &shipment.pull_request {
            steps += &format!(", and open a pull request into {}", request.base);
        }
        self.left.push(format!("There is no remote `origin`. Left to do: {steps}. `{}` does that.", self.retry));
    }

    /// If the program fails, the problem says that Ambit could not do `what`.
    fn run(&self, what: &str, program: &str, args: &[&str]) -> Result<Ran> {
        let ran = self.try_run(program, args)?;
        if !ran.has_passed() {
            return Err(self.failure(what, &ran).into());
        }
        Ok(ran)
    }

    fn try_run(&self, program: &str, args: &[&str]) -> Result<Ran> {
        let mut job = Job::new(program, self.repo.root().to_owned(), TIMEOUT_SECONDS);
        job.args = args.iter().map(|arg| (*arg).to_owned()).collect();
        for (name, value) in QUIET {
            job.env.push((name, Some(value.into())));
        }
        for (name, value) in self.repo.locating_variables() {
            job.env.push((name, Some(value.into())));
        }
        job.env.push((GRACE_SECONDS, Some(HOOK_GRACE_SECONDS.to_string().into())));
        Ok(job.run(self.cancel)?)
    }

    fn failure(&self, what: &str, ran: &Ran) -> Problem {
        let cause = if ran.output.trim().is_empty() { ran.result().message } else { tail(&ran.output) };
        Problem::new(Code::Unpublished, format!("Ambit could not {what}:\n{cause}"))
            .hint(format!("Fix that, then run `{}`.", self.retry))
    }
}

//! The checks for git hooks and for pull requests.

use super::{Outcome, Session};
use crate::error::{Error, Result};
use crate::store;
use crate::tree::WorkTree;
use ambit_core::base::Blobs;
use ambit_core::config::ConfigFile;
use ambit_core::id::ObjectId;
use ambit_core::ledger::Ledger;
use ambit_core::path::{AMBIT_DIR, CONFIG, LEDGER_DIR, RepoPath};
use ambit_core::record::Sealed;
use ambit_core::review::{Notice, PullRequest, Review};
use ambit_core::{status, text};
use std::cell::RefCell;
use std::collections::BTreeSet;

impl Session<'_> {
    /// Runs no tests, and has nothing to say where Ambit is not set up.
    pub fn check(&self) -> Result<Outcome> {
        if !store::is_set_up(&self.repo) {
            return Ok(Outcome::default());
        }
        let (project, mut tree) = WorkTree::load_and_scan(&self.repo)?;
        Ok(Outcome { problems: status::commit_problems(&project, &tree.survey(&project)?), ..Outcome::default() })
    }

    /// Judges all that has changed since `base_name`. It neither reads nor writes the journal.
    pub fn review(&self, base_name: &str, requires_task: bool) -> Result<Review> {
        let (tip, fork) = self.fork(base_name)?;
        let project = self.repo.loader().load_without_journal(&self.repo)?;
        let mut tree = WorkTree::scan(&self.repo, &project)?;
        let mut base_ledger = Ledger::default();
        for path in tree.objects.files_under(Some(&fork), &RepoPath::known(LEDGER_DIR))? {
            let sealed = committed(&mut tree, &fork, &path)?.and_then(|text| Sealed::parse(&text).ok());
            sealed.into_iter().for_each(|sealed| base_ledger.add(sealed));
        }
        let base_config =
            committed(&mut tree, &tip, &RepoPath::known(CONFIG))?.and_then(|text| ConfigFile::parse(&text).config);
        let changed_files = self.ambit_files_changed_since(&fork)?;
        let objects = RefCell::new(WorkTree::open(&self.repo, &project, None)?.objects);
        let request = PullRequest {
            base_name,
            project: &project,
            base_ledger: &base_ledger,
            base_config: base_config.as_ref(),
            changed_files: &changed_files,
            is_as_in_base: &|path, entry| objects.borrow_mut().entry(Some(&fork), path).is_ok_and(|old| old == *entry),
        };

        let claimed: BTreeSet<&RepoPath> =
            request.receipts().iter().flat_map(|it| &it.work.changes).map(|it| &it.path).collect();
        let uncommitted = tree.set_base(Some(&fork), |path| claimed.contains(path))?;
        let (config, contract) = (request.config(), request.contract());
        let survey = tree.survey_under(&project, Some(&contract), Some(&config))?;
        let diff = tree.recorded(survey.changes.iter().map(|(path, changed)| (path, &changed.change)));
        let (findings, _) = self.rerun(&project, &config, &survey, request.checks(&config, &survey))?;
        let mut review = request.review(&survey, &diff, &findings, requires_task);
        review.notices.extend(Notice::of_uncommitted(&uncommitted));
        Ok(review)
    }

    /// The commit that `name` means, and the one at which HEAD's history left it.
    fn fork(&self, name: &str) -> Result<(ObjectId, ObjectId)> {
        let tip = match self.repo.resolve_commit(name)? {
            None => self.repo.resolve_commit(&format!("origin/{name}"))?,
            found => found,
        };
        let fork = match (&tip, self.repo.head()?.commit) {
            (Some(tip), Some(head)) => self.repo.merge_bases(&head, std::slice::from_ref(tip))?.into_iter().next(),
            _ => None,
        };
        let hint = match self.repo.common_dir().join("shallow").exists() {
            true => {
                "This clone is shallow. Run `git fetch --unshallow`; in GitHub Actions, check out with `fetch-depth: 0`."
            }
            false => "Give the branch that the change is to be merged into, such as `--base origin/main`.",
        };
        tip.zip(fork)
            .ok_or_else(|| Error::failed(format!("`{name}` is not a commit that shares history with HEAD."), hint))
    }

    fn ambit_files_changed_since(&self, commit: &ObjectId) -> Result<BTreeSet<RepoPath>> {
        let changed = self
            .repo
            .git(&["diff", "--name-only", "--no-renames", "--no-relative", "-z", commit.as_str(), "--", AMBIT_DIR])
            .bytes()?;
        let untracked = self.repo.git(&["ls-files", "-z", "--others", "--", AMBIT_DIR]).bytes()?;
        Ok([&changed, &untracked]
            .into_iter()
            .flat_map(|listing| crate::git::records(listing))
            .map(RepoPath::from_bytes)
            .collect())
    }
}

fn committed(tree: &mut WorkTree, commit: &ObjectId, path: &RepoPath) -> Result<Option<String>> {
    let entry = tree.objects.entry(Some(commit), path)?;
    Ok(entry.and_then(|entry| tree.objects.read(&entry.id)).map(|bytes| text::decode(&bytes)))
}

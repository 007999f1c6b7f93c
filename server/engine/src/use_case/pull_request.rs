//! The check of a pull request, which trusts nothing that was run elsewhere.

use super::lab::{Memory, Workshop, edited_files};
use super::rerun::rerun;
use super::{Session, typed};
use crate::error::{Error, Result};
use crate::git::{Objects, Repo, Settings, records};
use crate::store;
use crate::tree::stored_texts::stored_texts;
use crate::tree::{WorkTree, record, survey};
use ambit_core::authored::config::{Config, ConfigFile};
use ambit_core::basics::change::{ChangedLines, RecordedChange};
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::path::{AMBIT_DIR, CONFIG, LEDGER_DIR, RepoPath};
use ambit_core::basics::text;
use ambit_core::project::Project;
use ambit_core::pull_request::{Demands, Notice, OthersCommit, PullRequest, Review, unshelve_changed};
use ambit_core::status::weakenings;
use ambit_core::stored::base::{self, Blobs};
use ambit_core::stored::comparison::Comparison;
use ambit_core::stored::ledger::Ledger;
use ambit_core::stored::record::{StoredRecord, Unreadable, task_in_name};
use ambit_core::suite::{Extent, Subject};
use std::cell::RefCell;
use std::collections::BTreeSet;

/// The branch that the change is to be merged into.
struct BaseBranch<'a> {
    name: &'a str,
    tip: ObjectId,
    /// The commit at which HEAD's history left it.
    fork: ObjectId,
}

/// Judges all that has changed since `base_name`. It neither reads nor writes the journal.
pub fn check_pull_request(session: &Session, base_name: &str, demands: Demands) -> Result<Review> {
    let repo = session.repo();
    let branch = BaseBranch::find(repo, base_name)?;
    let fork = Some(&branch.fork);
    store::require_in_checkout(repo)?;
    branch.fetch_content(repo)?;
    let (mut project, mut tree) = WorkTree::scan_while_loading(repo, || session.store.load_without_journal())?;
    let changed_files = ambit_files_changed_since(&mut tree, &branch.fork)?;
    unshelve_changed(&mut project, &changed_files);
    let against_head = tree.twin(&project)?;
    let base_ledger = branch.ledger(&mut tree.objects, &project)?;
    let base_config = branch.config(&mut tree.objects)?;
    branch.require_both_sides(&mut tree)?;
    let objects = RefCell::new(Objects::open(repo, &tree.settings));
    let request = PullRequest {
        base_name,
        project: &project,
        base_ledger: &base_ledger,
        base_config: base_config.as_ref(),
        changed_files: &changed_files,
        is_as_in_base: &|path, entry| objects.borrow_mut().entry(fork, path).is_ok_and(|old| old == *entry),
        transplant: &|path, change, onto| base::apply(change, onto, &mut objects.borrow_mut().of_file(path)),
        others_commits: &[],
    };
    let others_commits = others_commits(repo, &mut tree.objects, &request, &branch.fork)?;
    let request = PullRequest { others_commits: &others_commits, ..request };

    let claimed: BTreeSet<&RepoPath> =
        request.receipts().iter().flat_map(|receipt| &receipt.work.changes).map(|recorded| &recorded.path).collect();
    tree.set_base(fork)?;
    tree.forget_untracked_unless(|path| claimed.contains(path))?;
    let config = request.config();
    let survey = survey::take_under(&mut tree, &project, Some(&request.contract()), Some(&config))?;
    let changes = record::all(&mut tree, &survey);
    let repeated = rerun(session, &project, against_head, &config, &survey, request.checks(&config, &survey))?;
    let mut comparison = Comparison::default();
    let tasks = request.proofs();
    if !tasks.is_empty() {
        let files = edited_files(&mut tree, &survey);
        let hinted = weakenings(&project, &survey, None).into_iter().map(|weakening| weakening.test).collect();
        let subject =
            Subject { config: &config, survey: &survey, files: &files, tasks, hinted, extent: Extent::Everything };
        comparison = Workshop::new(session, &mut tree, &subject, vec![], Memory::Ignored).compare(&subject)?.0;
    }
    let mut review = request.review(&survey, &changes, &repeated.results, &comparison, demands);
    review.notices.extend(Notice::of_uncommitted(&tree.uncommitted()));
    Ok(review)
}

impl<'a> BaseBranch<'a> {
    fn find(repo: &Repo, name: &'a str) -> Result<Self> {
        let mut tip = repo.resolve_commit(name)?;
        if tip.is_none() {
            tip = repo.resolve_commit(&format!("origin/{name}"))?;
        }
        if let Some(tip) = tip
            && let Some(fork) = typed::fork_from(repo, tip.clone())?
        {
            return Ok(Self { name, tip, fork });
        }
        let hint = if repo.common_dir().join("shallow").exists() {
            "This clone is shallow. Run `git fetch --unshallow`; in GitHub Actions, check out with `fetch-depth: 0`."
        } else {
            "Give the branch that the change is to be merged into, such as `--base origin/main`."
        };
        Err(Error::failed(format!("`{name}` is not a commit that shares history with HEAD."), hint))
    }

    /// In a partial clone, git fetches what these two commands need. What it can't fetch is refused later, by name.
    fn fetch_content(&self, repo: &Repo) -> Result<()> {
        if Settings::read(repo)?.is_partial_clone {
            let fork = self.fork.as_str();
            repo.git_that_may_fetch(&["diff", "--shortstat", "--no-renames", fork, "HEAD", "--"]).answer()?;
            repo.git_that_may_fetch(&["cat-file", "blob", &format!("{}:{CONFIG}", self.tip)]).answer()?;
        }
        Ok(())
    }

    /// Refuses unless git has each changed file as it was, and the work tree has it as it is.
    fn require_both_sides(&self, tree: &mut WorkTree) -> Result<()> {
        let changes = tree.objects.diff(Some(&self.fork), tree.head.commit.as_ref())?;
        for (path, change) in &changes {
            if let Some(entry) = &change.before
                && entry.mode.is_regular()
                && !tree.objects.has(&entry.id)?
            {
                return Err(self.not_fetched(path));
            }
        }
        tree.repo().require_in_checkout(changes.keys())
    }

    /// The ledger at the fork, less the tasks on the project's shelf. A damaged record counts for nothing, there as here.
    fn ledger(&self, objects: &mut Objects, project: &Project) -> Result<Ledger> {
        let mut ledger = Ledger::default();
        let files = objects.files_under(Some(&self.fork), &RepoPath::known(LEDGER_DIR))?;
        for path in files.iter().filter(|path| path.is_record() && project.card(&task_in_name(path)).is_none()) {
            let Some(text) = self.text_at(objects, &self.fork, path)? else { continue };
            match StoredRecord::parse(&text) {
                Ok(stored) => ledger.add(stored),
                Err(Unreadable::Damaged(_)) => {}
                Err(Unreadable::Newer(_)) => {
                    let message = format!("{} has a record in a newer format than this Ambit reads.", self.name);
                    return Err(Error::failed(message, "Upgrade Ambit."));
                }
            }
        }
        Ok(ledger)
    }

    /// The config at the tip, if there is one. If it can't be read, the pull request must not choose its own.
    fn config(&self, objects: &mut Objects) -> Result<Option<Config>> {
        let Some(text) = self.text_at(objects, &self.tip, &RepoPath::known(CONFIG))? else { return Ok(None) };
        let file = ConfigFile::parse(&text);
        if file.config.is_some() {
            return Ok(file.config);
        }
        let name = self.name;
        let errors = file.problems.iter().filter(|problem| problem.is_error());
        let causes = errors.map(|problem| problem.message.as_str()).collect::<Vec<_>>().join(" ");
        let message = format!("The check runs under the config of {name}, and Ambit can't read that: {causes}");
        let hint = format!("If a newer Ambit wrote it, upgrade this one. Otherwise fix {CONFIG} on {name} first.");
        Err(Error::failed(message, hint))
    }

    fn text_at(&self, objects: &mut Objects, commit: &ObjectId, path: &RepoPath) -> Result<Option<String>> {
        let Some(entry) = objects.entry(Some(commit), path)? else { return Ok(None) };
        let bytes = objects.of_file(path).read(&entry.id).ok_or_else(|| self.not_fetched(path))?;
        Ok(Some(text::decode(&bytes)))
    }

    fn not_fetched(&self, path: &RepoPath) -> Error {
        Error::failed(
            format!("Git can't read {path} as {} has it, so the change can't be judged.", self.name),
            "Run the check where git can fetch from the remote, or in a clone that was made with no `--filter`.",
        )
    }
}

/// The commits since `fork` whose authors have neither made nor committed a record there.
fn others_commits(
    repo: &Repo,
    objects: &mut Objects,
    request: &PullRequest,
    fork: &ObjectId,
) -> Result<Vec<OthersCommit>> {
    let mut commits = repo.authored_since(fork)?;
    commits.retain(|commit| !request.has_records_by(&commit.name));
    if commits.is_empty() || request.receipts().is_empty() {
        return Ok(vec![]);
    }
    let users = repo.ledger_authors_since(fork)?;
    let mut others = vec![];
    for commit in commits.into_iter().filter(|commit| !users.contains(&commit.email)) {
        let mut changes = vec![];
        for (path, change) in objects.diff(commit.parent.as_ref(), Some(&commit.id))? {
            let lines =
                stored_texts(objects, &path, &change).map(|(before, after)| ChangedLines::between(&before, &after));
            changes.push(RecordedChange { path, change, lines });
        }
        others.push(OthersCommit { id: commit.id, author: commit.name, changes });
    }
    Ok(others)
}

/// `git diff COMMIT -- .ambit` would take many seconds in a large repository with thousands of records.
fn ambit_files_changed_since(tree: &mut WorkTree, commit: &ObjectId) -> Result<BTreeSet<RepoPath>> {
    let untracked = tree.repo().git(&["ls-files", "-z", "--others", "--", AMBIT_DIR]).start()?;
    let committed = tree.objects.diff_with_ambit_files(Some(commit), tree.head.commit.as_ref())?;
    let mut changed: BTreeSet<RepoPath> = committed.into_keys().chain(tree.modified().iter().cloned()).collect();
    changed.retain(RepoPath::is_in_ambit_dir);
    changed.extend(records(&untracked.finish()?).map(RepoPath::from_bytes));
    Ok(changed)
}

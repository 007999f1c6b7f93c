//! The checks for git hooks and for pull requests.

use super::{Outcome, Session};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::git::Settings;
use crate::store;
use crate::store::Store;
use crate::tree::{WorkTree, staged_changes};
use crate::use_case::rerun::rerun;
use ambit_core::authored::config::{Config, ConfigFile};
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::path::{AMBIT_DIR, CONFIG, LEDGER_DIR, RepoPath};
use ambit_core::basics::text::{self, shell_word};
use ambit_core::problem::Problem;
use ambit_core::pull_request::{Notice, PullRequest, Review};
use ambit_core::status;
use ambit_core::stored::base::{self, Blobs, Overlay};
use ambit_core::stored::ledger::Ledger;
use ambit_core::stored::record::{StoredRecord, Unreadable};
use std::cell::RefCell;
use std::collections::BTreeSet;

/// Runs no tests, and has nothing to say where Ambit is not set up. For a commit, it judges just what is staged.
pub fn check(store: &Store) -> Result<Outcome> {
    let repo = store.repo();
    if !store::is_set_up(repo) {
        return Ok(Outcome::default());
    }
    // Git names the index for its commit hooks. The pre-commit program hides unstaged edits outside of them too.
    let index = std::env::var_os("GIT_INDEX_FILE").map(|file| repo.root().join(file));
    let staged = staged_changes(repo, index.as_deref())?;
    let is_for_commit = index.is_some() || (std::env::var_os("PRE_COMMIT").is_some() && !staged.is_empty());
    let mut problems = vec![];
    if !is_for_commit {
        let (project, mut tree) = WorkTree::load_and_scan(store)?;
        problems = status::commit_problems(&project, &tree.survey(&project)?);
    }
    if !staged.is_empty() {
        let (project, mut tree) = WorkTree::of_commit(repo, store.load()?, &staged)?;
        let mut more = status::staged_problems(&project, tree.survey(&project)?, &staged);
        more.retain(|new| !problems.iter().any(|known| known.code == new.code && known.path == new.path));
        problems.extend(more.into_iter().map(|problem| unstaging_hint(problem, &staged)));
    }
    Ok(Outcome { problems, ..Outcome::default() })
}

/// Judges all that has changed since `base_name`. It neither reads nor writes the journal.
pub fn check_pull_request(session: &Session, base_name: &str, requires_task: bool) -> Result<Review> {
    let (tip, fork) = tip_and_fork(session.repo(), base_name)?;
    store::require_in_checkout(session.repo())?;
    fetch_content_of_base(session.repo(), &tip, &fork)?;
    let project = session.store.load_without_journal()?;
    let mut tree = WorkTree::scan(session.repo(), &project)?;
    let base_ledger = base_ledger(&mut tree, &fork, base_name)?;
    let base_config = base_config(&mut tree, &tip, base_name)?;
    for (path, change) in tree.objects.diff(Some(&fork), tree.head.commit.as_ref())? {
        if let Some(entry) = change.before.filter(|entry| entry.mode.is_regular())
            && !tree.objects.has(&entry.id)?
        {
            return Err(not_fetched(&path, base_name));
        }
    }
    session.repo().require_in_checkout(tree.objects.diff(Some(&fork), tree.head.commit.as_ref())?.keys())?;
    let changed_files = ambit_files_changed_since(session, &fork)?;
    let objects = RefCell::new(WorkTree::open(session.repo(), &project, None)?.objects);
    let request = PullRequest {
        base_name,
        project: &project,
        base_ledger: &base_ledger,
        base_config: base_config.as_ref(),
        changed_files: &changed_files,
        is_as_in_base: &|path, entry| objects.borrow_mut().entry(Some(&fork), path).is_ok_and(|old| old == *entry),
        transplant: &|path, change, onto| base::apply(change, onto, &mut objects.borrow_mut().of_file(path)).ok(),
    };

    let claimed: BTreeSet<&RepoPath> =
        request.receipts().iter().flat_map(|it| &it.work.changes).map(|it| &it.path).collect();
    let uncommitted = tree.set_base(Some(&fork), |path| claimed.contains(path))?;
    let (config, contract) = (request.config(), request.contract());
    let survey = tree.survey_under(&project, Some(&contract), Some(&config))?;
    let diff = tree.recorded(survey.changes.iter().map(|(path, changed)| (path, &changed.change)));
    let (results, _) = rerun(session, &project, &config, &survey, request.checks(&config, &survey))?;
    let mut review = request.review(&survey, &diff, &results, requires_task);
    review.notices.extend(Notice::of_uncommitted(&uncommitted));
    Ok(review)
}

/// In a partial clone, git fetches what these two commands need. What it can't fetch is refused later, by name.
fn fetch_content_of_base(repo: &Repo, tip: &ObjectId, fork: &ObjectId) -> Result<()> {
    if Settings::read(repo)?.is_partial_clone {
        repo.git_that_may_fetch(&["diff", "--shortstat", "--no-renames", fork.as_str(), "HEAD", "--"]).answer()?;
        repo.git_that_may_fetch(&["cat-file", "blob", &format!("{tip}:{CONFIG}")]).answer()?;
    }
    Ok(())
}

/// The commit that `name` means, and the one at which HEAD's history left it.
fn tip_and_fork(repo: &Repo, name: &str) -> Result<(ObjectId, ObjectId)> {
    let tip = match repo.resolve_commit(name)? {
        None => repo.resolve_commit(&format!("origin/{name}"))?,
        found => found,
    };
    let fork = match (&tip, repo.head()?.commit) {
        (Some(tip), Some(head)) => repo.merge_bases(&head, std::slice::from_ref(tip))?.into_iter().next(),
        _ => None,
    };
    let hint = match repo.common_dir().join("shallow").exists() {
        true => {
            "This clone is shallow. Run `git fetch --unshallow`; in GitHub Actions, check out with `fetch-depth: 0`."
        }
        false => "Give the branch that the change is to be merged into, such as `--base origin/main`.",
    };
    tip.zip(fork).ok_or_else(|| Error::failed(format!("`{name}` is not a commit that shares history with HEAD."), hint))
}

fn ambit_files_changed_since(session: &Session, commit: &ObjectId) -> Result<BTreeSet<RepoPath>> {
    let changed = session
        .repo()
        .git(&["diff", "--name-only", "--no-renames", "--no-relative", "-z", commit.as_str(), "--", AMBIT_DIR])
        .bytes()?;
    let untracked = session.repo().git(&["ls-files", "-z", "--others", "--", AMBIT_DIR]).bytes()?;
    Ok([&changed, &untracked]
        .into_iter()
        .flat_map(|listing| crate::git::records(listing))
        .map(RepoPath::from_bytes)
        .collect())
}

/// The work tree may not have the stray at all, and then there is nothing to undo there.
fn unstaging_hint(problem: Problem, staged: &Overlay) -> Problem {
    match problem.path.clone().filter(|path| problem.is_stray() && staged.contains_key(path)) {
        Some(path) => {
            let word = shell_word(path);
            problem.hint(format!("Take it out of the commit with `git restore --staged {word}`, or have a person run `ambit allow {word}`."))
        }
        None => problem,
    }
}

/// A damaged record counts for nothing, there as here.
fn base_ledger(tree: &mut WorkTree, fork: &ObjectId, base_name: &str) -> Result<Ledger> {
    let mut ledger = Ledger::default();
    for path in tree.objects.files_under(Some(fork), &RepoPath::known(LEDGER_DIR))?.iter().filter(|it| it.is_record()) {
        match committed(tree, fork, path, base_name)?.map(|text| StoredRecord::parse(&text)) {
            Some(Ok(stored)) => ledger.add(stored),
            Some(Err(Unreadable::Newer(_))) => {
                return Err(Error::failed(
                    format!("{base_name} has a record in a newer format than this Ambit reads."),
                    "Upgrade Ambit.",
                ));
            }
            Some(Err(Unreadable::Damaged(_))) | None => {}
        }
    }
    Ok(ledger)
}

/// Nothing when the base has none. If it has one that can't be read, the pull request must not choose its own.
fn base_config(tree: &mut WorkTree, tip: &ObjectId, base_name: &str) -> Result<Option<Config>> {
    let Some(text) = committed(tree, tip, &RepoPath::known(CONFIG), base_name)? else { return Ok(None) };
    let file = ConfigFile::parse(&text);
    let causes: Vec<&str> = file.problems.iter().filter(|it| it.is_error()).map(|it| it.message.as_str()).collect();
    let message =
        format!("The check runs under the config of {base_name}, and Ambit can't read that: {}", causes.join(" "));
    let hint = format!("If a newer Ambit wrote it, upgrade this one. Otherwise fix {CONFIG} on {base_name} first.");
    file.config.map(Some).ok_or_else(|| Error::failed(message, hint))
}

fn committed(tree: &mut WorkTree, commit: &ObjectId, path: &RepoPath, base_name: &str) -> Result<Option<String>> {
    let Some(entry) = tree.objects.entry(Some(commit), path)? else { return Ok(None) };
    let bytes = tree.objects.of_file(path).read(&entry.id).ok_or_else(|| not_fetched(path, base_name))?;
    Ok(Some(text::decode(&bytes)))
}

fn not_fetched(path: &RepoPath, base_name: &str) -> Error {
    Error::failed(
        format!("Git can't read {path} as {base_name} has it, so the change can't be judged."),
        "Run the check where git can fetch from the remote, or in a clone that was made with no `--filter`.",
    )
}

//! Turns the overlays into the facts that the core's rules read.

use super::{WorkTree, changes, judge, record};
use crate::disk::{self, Stamp};
use crate::error::Result;
use crate::git::Repo;
use ambit_core::authored::config::Config;
use ambit_core::basics::change::own_digest;
use ambit_core::basics::contract::{Contract, TestRef};
use ambit_core::basics::files::Files;
use ambit_core::basics::id::Digest;
use ambit_core::basics::path::RepoPath;
use ambit_core::decide::by_products::{self, Differences};
use ambit_core::lang::syntax::{Source, TestLookup};
use ambit_core::project::Project;
use ambit_core::survey::{Survey, judging, unshippable};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

/// Surveys the tree under the terms of the task in focus.
pub fn take(tree: &mut WorkTree, project: &Project) -> Result<Survey> {
    take_under(tree, project, project.focus().map(|focus| focus.contract), project.config())
}

/// Surveys the tree as if there were no task and no config, so that every change is outside the scope.
pub fn take_without_terms(tree: &mut WorkTree, project: &Project) -> Result<Survey> {
    take_under(tree, project, None, None)
}

pub fn take_under(
    tree: &mut WorkTree,
    project: &Project,
    contract: Option<&Contract>,
    config: Option<&Config>,
) -> Result<Survey> {
    tree.memory.go_by(contract, config, &project.kb);
    let head = tree.head.commit.clone();
    let mut survey = Survey { head, suspension: tree.base.suspension.clone(), ..Survey::default() };
    if survey.suspension.is_some() {
        return Ok(survey);
    }
    let overlays = [&tree.disk_side.overlay, &tree.base.overlay];
    survey.unmatched_globs = tree.memory.globs.unmatched(&tree.repo, project, &overlays);
    let Differences { changes, by_products } = changes::from_base(tree, project)?;
    let mut changed: Vec<&RepoPath> = changes.keys().collect();
    if changed.iter().any(|path| tree.memory.scope.may_run_out_at(path)) {
        // Of too many files, those that were written last are the strays.
        changed.sort_by_cached_key(|path| Stamp::at(&tree.repo.file(path)).map(|stamp| stamp.changed));
    }
    Arc::make_mut(&mut tree.memory.scope).note_changed(changed.into_iter());
    survey.scope = tree.memory.scope.clone();

    let mut set_aside = by_products::set_aside(&mut tree.compare(), by_products)?;
    let is_evident = |path: &RepoPath| !contract.is_some_and(|contract| judging::is_beside_evidence(path, contract));
    for (path, change) in changes.iter().filter(|(path, _)| !is_evident(path)) {
        set_aside.disk_without.insert(path.clone(), change.before.clone());
    }
    survey.builds_digest = config.and_then(Config::builds_digest);
    survey.by_products = set_aside.in_sight;
    survey.fingerprint = tree.objects.fingerprint(tree.head.commit.as_ref(), &set_aside.disk_without)?;
    if contract.is_some_and(judging::needs_own_digest) {
        survey.own_digest = Some(own_digest(&record::each(tree, changes.iter().filter(|(path, _)| is_evident(path)))));
    }
    survey.unshippable = unshippable::among(&mut tree.compare(), &changes)?;
    survey.changes = judge::each(tree, &survey.scope, changes)?;
    survey.finding_lines = finding_lines(&tree.repo, project);
    if let Some(contract) = contract {
        let earlier = project.focus().and_then(|focus| project.last_proof(focus.id));
        let mut files = HashMap::new();
        survey.look_up_tests(contract, earlier, |test| find_test(tree, &mut files, test))?;
    }
    if let Some(answers) = tree.memory.answers.take() {
        answers.keep(&tree.repo);
    }
    Ok(survey)
}

fn finding_lines(repo: &Repo, project: &Project) -> BTreeMap<String, u32> {
    let mut lines = BTreeMap::new();
    for subject in &project.subjects_in_hand() {
        for open in project.open_findings(subject) {
            let text = repo.text(&open.finding.path).unwrap_or_default();
            lines.insert(open.finding.id.clone(), open.finding.place_in(&text));
        }
    }
    lines
}

/// A file of tests, which is read and parsed once for all of them.
struct TestFile {
    source: Source,
    digest: Digest,
}

impl TestFile {
    fn read(repo: &Repo, path: &RepoPath) -> Option<Self> {
        let text = disk::read_text(&repo.file(path))?;
        Some(Self { digest: Digest::of_bytes(text.as_bytes()), source: Source::new(path, text) })
    }

    fn find(&self, tree: &mut WorkTree, test: &TestRef) -> TestLookup {
        let question = Digest::of(&(test, &self.digest));
        if let Some(lookup) = tree.recall_answer(&question) {
            return lookup;
        }
        let lookup = self.source.find_test(test);
        if let Some(answers) = &mut tree.memory.answers {
            answers.put(question, &lookup);
        }
        lookup
    }
}

fn find_test(
    tree: &mut WorkTree,
    files: &mut HashMap<RepoPath, Option<TestFile>>,
    test: &TestRef,
) -> Result<TestLookup> {
    let entry = tree.on_disk(&test.file)?;
    if let Some((known, lookup)) = tree.memory.tests.get(test)
        && entry.as_ref() == Some(known)
    {
        return Ok(lookup.clone());
    }
    let file = files.entry(test.file.clone()).or_insert_with_key(|path| TestFile::read(&tree.repo, path));
    let counts = tree.counts(&test.file)?;
    let lookup = match file {
        Some(file) if counts => file.find(tree, test),
        Some(_) => TestLookup::Ignored,
        None => TestLookup::NoFile,
    };
    if let Some(entry) = entry {
        tree.memory.tests.insert(test.clone(), (entry, lookup.clone()));
    }
    Ok(lookup)
}

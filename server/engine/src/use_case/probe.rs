//! Looks, in a scratch copy, for changed code that no test holds.

use super::Session;
use super::trials::Trials;
use crate::builds::{Place, with_sources};
use crate::copy::ScratchCopy;
use crate::error::{Error, Result};
use crate::probe::{Deadline, Prober, add_suite_for, inquire, inquire_while_noticed};
use crate::runner::{Checkout, Site};
use crate::tree::{WorkTree, changes, survey};
use ambit_core::authored::config::Runner;
use ambit_core::basics::id::TypedName;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::decode_exactly;
use ambit_core::decide::run_effects::void_problem;
use ambit_core::probe::{self, Candidate, Inquiry, SuitePlan};
use ambit_core::problem::Refusal;
use ambit_core::runner::Member;
use ambit_core::status::suspension_problem;
use ambit_core::stored::journal::Event;
use ambit_core::stored::probes::Probe;
use ambit_core::suite::affected::affected;
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

/// Probes the change of the task in focus, and records what that found. The budget starts once the copy is made.
pub fn probe(session: &Session, task: Option<&TypedName>, budget: Duration) -> Result<Probe> {
    let mut trials = Trials::begin(session, task)?;
    Refusal::unless_empty(suspension_problem(&trials.project, trials.focus()?, &trials.survey).into_iter().collect())?;
    let probe = probe_in_copy(&mut trials, budget)?;
    let mut after = trials.tree.scan_again(&trials.project)?;
    if survey::take(&mut after, &trials.project)?.fingerprint != probe.fingerprint {
        let edited: Vec<RepoPath> = changes::between(&mut trials.tree, &mut after)?.into_keys().collect();
        return Err(void_problem(&edited).into());
    }
    trials.record(Event::Probed { task: trials.task.clone(), probe: probe.clone() })?;
    Ok(probe)
}

fn probe_in_copy(trials: &mut Trials, budget: Duration) -> Result<Probe> {
    let Session { cancel, progress, .. } = trials.session;
    let config = trials.focus()?.config.clone();
    let Trials { tree, survey, .. } = trials;
    let mut texts = BTreeMap::new();
    let mut unread = vec![];
    for (path, judged) in survey.changes.iter().filter(|(_, judged)| judged.change.after.is_some()) {
        match probe::standing_of(path) {
            probe::Standing::Probed => match tree.texts(path, &judged.change) {
                Some(both) => drop(texts.insert(path.clone(), both)),
                None => unread.push(path.clone()),
            },
            probe::Standing::Unparsed => unread.push(path.clone()),
            probe::Standing::NoProductCode => {}
        }
    }
    let mut candidates = probe::candidates(texts.iter().map(|(path, (before, after))| (path, &**before, &**after)));
    if candidates.is_empty() {
        return Ok(Inquiry::new(candidates).into_probe(survey.fingerprint.clone(), probe::describe_unread(&unread)));
    }

    let mut copy = ScratchCopy::for_commands(tree, &config)?;
    copy.reset(tree, cancel)?;
    let mut files: BTreeSet<RepoPath> = candidates.iter().map(|it: &Candidate| it.edit.path.clone()).collect();
    // The edits fit only the very text that they were found in.
    let is_as_read =
        |path: &RepoPath| copy.read(path).is_some_and(|it| decode_exactly(&it).as_ref() == Ok(&texts[path].1));
    unread.extend(files.extract_if(.., |path| !is_as_read(path)));
    let plan = plan_suites(&copy.site(survey, cancel), tree, &files)?;
    candidates.retain(|candidate| plan.has_suite_for(&candidate.edit.path));
    let mut unreached = probe::describe_unread(&unread);
    unreached.extend(plan.describe_unserved());

    let deadline = Deadline::start(Instant::now() + budget, cancel);
    let mut prober = Prober::new(&copy, tree, survey, copy.builder(Place::Copy, *progress), deadline);
    let mut inquiry = Inquiry::new(candidates);
    let parts = plan.own_tests_first(survey, &Checkout { root: copy.root() });
    if !parts.is_empty() {
        progress("Running the task's own tests in a scratch copy");
        for (part, files) in parts {
            prober.add_suite(part, files)?;
        }
        inquire_while_noticed(&mut prober, &mut inquiry)?;
    }
    let mut needed = plan.suites;
    needed.retain(|(_, files)| files.iter().any(|file| inquiry.has_open_in(file)));
    for (suite, files) in &needed {
        progress(&format!("Running the suite of {suite} in a scratch copy"));
        add_suite_for(&mut prober, &inquiry, suite.clone(), files.clone())?;
        // A run's output may hold secrets, so it is shown now and not recorded.
        if let Some(breakdown) = prober.baseline_of(suite).and_then(|baseline| baseline.breakdown.as_ref()) {
            progress(&format!("The suite of {suite} gave no result: {}", breakdown.failure().message));
        }
    }
    inquire(&mut prober, &mut inquiry, *progress)?;
    for (suite, _) in &needed {
        unreached.extend(probe::describe_baseline(&suite.to_string(), prober.baseline_of(suite)));
    }
    Ok(inquiry.into_probe(survey.fingerprint.clone(), unreached))
}

fn plan_suites(site: &Site, tree: &mut WorkTree, files: &BTreeSet<RepoPath>) -> Result<SuitePlan> {
    let mut known: BTreeMap<Runner, Vec<Member>> = BTreeMap::new();
    let mut members_of = |runner: &Runner| {
        if !known.contains_key(runner) {
            let members = site.with_bench(runner, &runner.dir, |bench| runner.kind.runner().members(bench))?;
            known.insert(runner.clone(), members);
        }
        Ok::<_, Error>(known[runner].clone())
    };
    with_sources(site.root, tree, |sources| {
        SuitePlan::new(files, |changed| Ok(affected(site.config, sources, changed, &mut members_of)?.suites))
    })?
}

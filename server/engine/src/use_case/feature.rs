//! Beginning a feature, and moving it through its phases.

use super::{Outcome, Session};
use crate::error::{Error, Result};
use crate::shipping::Shipper;
use crate::store::Transaction;
use crate::tree::WorkTree;
use crate::use_case::publish::enter_integration;
use crate::use_case::publish::fetch_for;
use crate::use_case::publish::publish;
use crate::use_case::publish::then_ship;
use crate::use_case::rerun::rerun;
use crate::use_case::review::review_feature;
use crate::use_case::trials::turn_to_run;
use ambit_core::authored::agent::AgentRole;
use ambit_core::authored::artefact::Artefact;
use ambit_core::authored::feature_config::{BranchStrategy, FeatureConfig, Phase, Tier, Track};
use ambit_core::authored::task_file::render_described;
use ambit_core::basics::contract::Contract;
use ambit_core::basics::id::TypedName;
use ambit_core::basics::id::{FeatureId, ObjectId, TaskId};
use ambit_core::basics::path::{LEDGER_DIR, RepoPath};
use ambit_core::basics::text::list;
use ambit_core::decide::shipment::feature_shipment;
use ambit_core::decide::shipment::uncommitted_problems;
use ambit_core::decide::{self, Closing, Inquiry, RequestContext};
use ambit_core::problem::Refusal;
use ambit_core::project::Project;
use ambit_core::project::branches::integration_branch;
use ambit_core::project::feature::Feature;
use ambit_core::proof::gates::{GateTarget, gates_due};
use ambit_core::status::feature_audit::{AuditFacts, mark_of};
use ambit_core::status::next_step::next_step;
use ambit_core::stored::feature_record::Origin;
use ambit_core::stored::journal::{Check, Event};
use ambit_core::stored::record::Receipt;
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};

/// A dial that is left out is proposed.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct FeatureSettings {
    pub intent: Option<String>,
    pub objective: Option<String>,
    pub tier: Option<Tier>,
    pub track: Option<Track>,
    pub branch_strategy: Option<BranchStrategy>,
    pub spec: Option<String>,
}

pub fn new_feature(session: &Session, title: &str, id: Option<&str>, given: &FeatureSettings) -> Result<Outcome> {
    let project = session.store.load()?;
    let untitled = || {
        Refusal::request(
            "A feature needs a title with a letter or a digit in it.",
            "Run `ambit feature new \"Title\"`.",
        )
    };
    let id = FeatureId::from_title(id.unwrap_or(title)).filter(|_| !title.trim().is_empty()).ok_or_else(untitled)?;
    if project.feature(&id).is_some() || project.exists(&TaskId::new(id.as_str())) || id.as_str() == "config" {
        return Err(
            Refusal::request(format!("The id {id} is taken."), "Give the feature another title or `--id`.").into()
        );
    }
    let feature_config = FeatureConfig {
        tier: given.tier.unwrap_or_default(),
        track: given.track.unwrap_or(Track::for_title(title)),
        branch_strategy: given.branch_strategy.unwrap_or_default(),
        spec: given.spec.as_ref().map(|typed| session.repo().typed_path(&session.folder, typed)).transpose()?,
        ..FeatureConfig::default()
    };
    let gates: Vec<&String> = project.config_file.config.iter().flat_map(|config| config.gates.keys()).collect();
    let intent = id.folder().join(Artefact::Intent.file_name());
    let text = Artefact::Intent.template(title, &[given.intent.as_deref(), given.objective.as_deref()]);
    session.write_new([(intent.clone(), text), (id.config_file(), feature_config.render(&gates))])?;

    let project = session.store.load()?;
    let feature = project.require_feature(Some(&id.typed_name()))?;
    scaffold(session, feature)?;
    let message = format!(
        "Began feature {id} in {}, with {}.\n{}",
        id.folder(),
        feature_config.terms().join(", "),
        next_step(feature)
    );
    Ok(Outcome { file: Some(intent), ..Outcome::said(message) })
}

/// Writes the templates that its dials call for and that are missing.
fn scaffold(session: &Session, feature: Feature) -> Result<Vec<RepoPath>> {
    session.write_new(feature.artefacts().map(|it| (feature.path_of(it), it.template(&feature.title(), &[]))))
}

pub(super) fn close_feature(session: &Session, target: &TypedName, note: Option<&str>) -> Result<Outcome> {
    let mut outcome = fetch_for(session, session.store.load()?.named_feature(target))?;
    let project = session.store.load()?;
    let feature = project.require_feature(Some(target))?;
    if feature.phase() == Phase::Shipped && feature_shipment(feature).is_some() {
        return publish(session, Some(target), None);
    }
    let not_closed = |error| match error {
        Error::Refused(problems) if feature.phase() != Phase::Shipped => Ok(Outcome {
            message: format!("Feature {} stays in {}.", feature.id, feature.phase()),
            problems,
            ..Outcome::default()
        }),
        other => Err(other),
    };
    let ready =
        decide::may_close_phase(feature, &session.context(&project)?).map_err(Error::from).and_then(|()| match feature
            .strategy()
        {
            BranchStrategy::None => Ok(Outcome::default()),
            _ => enter_integration(session, feature),
        });
    outcome = outcome.then(ready.or_else(not_closed)?);
    if !outcome.problems.is_empty() {
        return Ok(outcome);
    }
    match close_phase(session, target, note) {
        Ok(closed) => after_step(session, feature, outcome.then(closed)),
        Err(error) => Ok(outcome.then(not_closed(error)?)),
    }
}

fn close_phase(session: &Session, target: &TypedName, note: Option<&str>) -> Result<Outcome> {
    let (_turn, project) = (turn_to_run(session)?, session.store.load()?);
    let feature = project.require_feature(Some(target))?;
    let survey = WorkTree::scan_against(session.repo(), &project, None)?.survey_under(&project, None, None)?;
    Refusal::unless_empty(uncommitted_problems(feature, &survey))?;
    let facts = match decide::inquiry(feature, &survey.fingerprint) {
        Inquiry::Nothing => None,
        asked => Some(gather_facts(session, feature, asked)?),
    };
    let is_audit = decide::inquiry(feature, &survey.fingerprint) == Inquiry::Audit;
    let reviewer = if is_audit {
        Some(AgentRole::Auditor)
    } else {
        (feature.phase() == Phase::Propose).then_some(AgentRole::Adversary)
    };
    if let Some(role) = reviewer {
        review_feature(session, session.store.load()?.require_feature(Some(target))?, role)?;
    }
    record_step(session, |project, context| {
        let feature = project.require_feature(Some(target))?;
        let mut tree = WorkTree::scan_against(session.repo(), project, None)?;
        if let Some(operation) = tree.head.operation {
            return Err(Refusal::request(format!("A {operation} is under way."), "Finish or abort it first.").into());
        }
        let survey = tree.survey_under(project, None, None)?;
        let trunk = tree.head.branch.clone().filter(|branch| *branch != integration_branch(feature.id));
        let origin = Origin {
            trunk: trunk
                .map_or_else(|| Shipper::new(session.repo(), &session.cancel, String::new())?.default_branch(), Ok)?,
            commit: tree.head.commit,
            uncommitted: survey.changes.iter().map(|(path, it)| mark_of(path, &it.change.after)).collect(),
        };
        Ok(decide::close_phase(feature, context, (&survey.fingerprint, origin), facts.as_ref(), note)?)
    })
}

pub(super) fn reject_feature(session: &Session, feature: Feature, note: Option<&str>) -> Result<Outcome> {
    let target = feature.id.typed_name();
    let outcome = record_step(session, |project, context| {
        Ok(decide::reject_feature(project.require_feature(Some(&target))?, context, note)?)
    })?;
    after_step(session, feature, outcome)
}

/// Records a decision, with the tasks that it drafts.
pub(super) fn record_step(
    session: &Session,
    decide: impl FnOnce(&Project, &RequestContext) -> Result<Closing>,
) -> Result<Outcome> {
    let (mut problems, mut file) = (vec![], None);
    let outcome = session.transact_writing(|project, context, writes| {
        let closing = decide(project, context)?;
        for it in &closing.follow_ups {
            writes.new_text(session.repo(), &it.id.file(), &render_described(&it.title, &it.why, &it.contract));
        }
        (problems, file) = (closing.problems, closing.follow_ups.first().map(|it| it.id.file()));
        Ok(closing.decision)
    })?;
    Ok(Outcome { problems, file, ..outcome })
}

/// `before` is the feature as it was before the step.
fn after_step(session: &Session, before: Feature, mut outcome: Outcome) -> Result<Outcome> {
    let project = session.store.load()?;
    let feature = project.require_feature(Some(&before.id.typed_name()))?;
    if before.phase() == Phase::Explore {
        let written = scaffold(session, feature)?;
        outcome.message.extend((!written.is_empty()).then(|| format!("\nWrote templates for {}.", list(written))));
    }
    let has_shipped = before.record.is_some_and(|it| it.has_shipped);
    let outcome = then_ship(session, (!has_shipped).then(|| feature.id.clone()), None, outcome)?;
    Ok(outcome.then(Outcome::said(if feature.phase() == Phase::Shipped {
        String::new()
    } else {
        format!("Next: {}", next_step(feature))
    })))
}

fn gather_facts(session: &Session, feature: Feature, asked: Inquiry) -> Result<AuditFacts> {
    let (project, (base, foreign)) = (feature.project, feature_base(session, feature)?);
    let receipts = if asked == Inquiry::Gates { vec![] } else { feature.receipts() };
    let mut facts = prove_again(session, project, &receipts, Some((feature, base.as_ref())))?;
    let mut tree = WorkTree::open(session.repo(), project, None)?;
    facts.old_records = tree.objects.files_under(base.as_ref(), &RepoPath::known(LEDGER_DIR))?.into_iter().collect();
    Ok(AuditFacts { base, foreign, ..facts })
}

/// Runs done tasks' proofs on the tree as it is, and for a `whole` feature with its base, its gates.
pub(super) fn prove_again(
    session: &Session,
    project: &Project,
    receipts: &[&Receipt],
    whole: Option<(Feature, Option<&ObjectId>)>,
) -> Result<AuditFacts> {
    let config = project.approved_config().map(|it| it.terms.clone()).unwrap_or_default();
    let mut contract = Contract::default();
    for receipt in whole.map_or(receipts.to_vec(), |(feature, _)| feature.receipts()) {
        contract.files.extend(receipt.contract.files.iter().cloned());
        contract.criteria.extend(receipt.contract.criteria.iter().cloned());
    }
    let mut tree = WorkTree::scan_against(session.repo(), project, None)?;
    whole.iter().try_for_each(|(_, base)| tree.set_base(*base, |_| true).map(drop))?;
    let survey = tree.survey_under(project, Some(&contract), Some(&config))?;
    if let Some(operation) = tree.head.operation {
        return Err(Refusal::request(format!("A {operation} is under way."), "Finish or abort it first.").into());
    }
    let proofs = receipts.iter().flat_map(|receipt| project.standing_proofs(receipt));
    let mut checks: BTreeSet<Check> = proofs.filter_map(|(_, proof)| Check::of(proof)).collect();
    checks.extend(
        whole
            .into_iter()
            .flat_map(|(feature, _)| gates_due(&config, GateTarget::WholeFeature(feature.feature_config), &survey)),
    );
    let (results, by_products) = rerun(session, project, &config, &survey, checks)?;
    Transaction::begin(&session.store)?.commit(vec![Event::Littered(by_products)])?;
    let changes = tree.recorded(survey.changes.iter().map(|(path, it)| (path, &it.change)));
    Ok(AuditFacts {
        config,
        base: None,
        survey,
        changes,
        results,
        old_records: BTreeSet::new(),
        foreign: BTreeMap::new(),
    })
}

/// Where a feature's changes are measured from, and the files that other people changed.
/// On a branch of its own, that is where it last met the trunk, and all since is the feature's.
pub(super) fn feature_base(
    session: &Session,
    feature: Feature,
) -> Result<(Option<ObjectId>, BTreeMap<RepoPath, bool>)> {
    let (Some(plan), head) = (feature.plan(), session.repo().head()?) else { return Ok(Default::default()) };
    let Some((start, tip)) = plan.origin.commit.clone().zip(head.commit) else { return Ok(Default::default()) };
    let trunks: Vec<ObjectId> = session
        .repo()
        .branches_like(std::slice::from_ref(&plan.origin.trunk))?
        .into_iter()
        .map(|(_, tip)| tip)
        .collect();
    let has_own_branch = feature.strategy() != BranchStrategy::None;
    let known = [vec![start.clone()], if has_own_branch { trunks.clone() } else { vec![] }].concat();
    // A rebase may have left the first commit behind.
    let base = session
        .repo()
        .merge_bases(&tip, &known)?
        .into_iter()
        .chain(session.repo().merge_bases(&tip, &trunks)?)
        .next()
        .unwrap_or(tip);
    if has_own_branch {
        return Ok((Some(base), BTreeMap::new()));
    }
    let ledger = &feature.project.ledger;
    let records =
        feature.tasks().into_iter().flat_map(|task| ledger.about_task(task)).chain(ledger.about_feature(feature.id));
    let team: BTreeSet<String> = records.map(|stored| stored.record.by.name.clone()).collect();
    let edited = WorkTree::scan_against(session.repo(), feature.project, None)?
        .survey_under(feature.project, None, None)?
        .changes;
    let authors = session.repo().authors_since(&base)?.into_iter();
    let foreign = authors.filter(|(_, authors)| !authors.is_subset(&team));
    Ok((
        Some(base),
        foreign
            .map(|(path, authors)| (path.clone(), authors.is_disjoint(&team) && !edited.contains_key(&path)))
            .collect(),
    ))
}

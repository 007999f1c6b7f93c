//! What only a person can say: that a manual criterion holds, that a change is not the task's, or
//! that a problem is acceptable.

use super::verify::find_criterion;
use super::{Decision, RequestContext, given};
use crate::basics::change::RecordedChange;
use crate::basics::contract::{Proof, TestRef};
use crate::basics::path::RepoPath;
use crate::basics::text::{list, shell_word};
use crate::problem::{Code, Refusal};
use crate::project::{Focus, Project};
use crate::proof::evidence::{Evidence, ProofStatus, criteria_status};
use crate::status::{criterion_problems, objection_problem, open_objections, open_weakenings, suspension_problem};
use crate::stored::comparison::Objection;
use crate::stored::journal::{Attestation, Event};
use crate::stored::record::{Ruling, Waiver};
use crate::stored::replay_miss::NoRedReason;
use crate::survey::Survey;
use crate::survey::breach::unaccepted;
use crate::survey::weakening::Weakening;

use std::collections::BTreeSet;
use std::sync::Arc;

pub fn attest(
    project: &Project,
    context: &RequestContext,
    focus: Focus,
    survey: &Survey,
    id: &str,
    note: Option<&str>,
) -> Result<Decision, Refusal> {
    if let Some(problem) = suspension_problem(project, focus, survey) {
        return Err(problem.into());
    }
    let criterion = find_criterion(focus, id)?;
    let id = &criterion.id;
    let changes = match &survey.own_digest {
        Some(digest) if criterion.proofs.contains(&Proof::Manual) => digest.clone(),
        _ => {
            let message = format!("{id} is proven by {}, so a person can't attest it.", list(&criterion.proofs));
            return Err(Refusal::request(message, format!("Run `ambit verify {id}`.")));
        }
    };
    let command = format!("attest {id} --note \"WHAT YOU SAW\"");
    context.needs_person("attest a criterion", &command)?;
    let Some(note) = given(note) else {
        return Err(Refusal::request("An attestation needs a note.", format!("Run `ambit {command}`.")));
    };
    let attestation = Attestation {
        criterion: id.clone(),
        text: criterion.text.clone(),
        changes,
        fingerprint: survey.fingerprint.clone(),
        note,
        by: context.by.clone(),
        at: context.at,
    };
    Ok(Decision { events: vec![Event::Attested(attestation)], message: format!("Attested {id}.") })
}

/// The changed files that `targets` name. A folder means the strays in it, so that tidying up
/// after a formatter never takes the task's own work with it.
pub fn select_changes(
    project: &Project,
    focus: Focus,
    survey: &Survey,
    targets: &[RepoPath],
) -> Result<Vec<RepoPath>, Refusal> {
    if let Some(problem) = suspension_problem(project, focus, survey) {
        return Err(problem.into());
    }
    let mut selected = BTreeSet::new();
    for target in targets {
        if survey.changes.contains_key(target) {
            selected.insert(target);
            continue;
        }
        let strays = survey.strays().map(|(path, _)| path);
        let inside: Vec<&RepoPath> = strays.filter(|path| path.is_within(target.as_str())).collect();
        if inside.is_empty() {
            let task = focus.id;
            let message = format!(
                "{target} is not a file that task {task} changed, nor a folder with a change outside its scope."
            );
            return Err(Refusal::request(
                message,
                "`ambit status` lists the changes. An edit counts here once it is saved.",
            ));
        }
        selected.extend(inside);
    }
    Ok(selected.into_iter().cloned().collect())
}

/// Makes `changes` part of the base. A further edit to the same files is the task's again.
pub fn disown(
    context: &RequestContext,
    focus: Focus,
    survey: &Survey,
    targets: &[RepoPath],
    changes: Vec<RecordedChange>,
    note: Option<&str>,
) -> Result<Decision, Refusal> {
    let words: Vec<String> = targets.iter().map(shell_word).collect();
    context.needs_person("disown a change", &format!("disown {}", words.join(" ")))?;

    let mut baseline = (*focus.work.baseline).clone();
    for recorded in &changes {
        let is_hidden = survey.changes.get(&recorded.path).is_some_and(|changed| changed.is_hidden);
        // What a new ignore rule hides is left out for good, with all that its folder gains later.
        if is_hidden && let Some(target) = targets.iter().find(|target| recorded.path.is_within(target.as_str())) {
            baseline.left_out.insert(target.clone());
        } else {
            baseline.moves.push((recorded.path.clone(), recorded.change.clone()));
        }
    }
    let paths = list(changes.iter().map(|change| &change.path));
    let message = format!("The change to {paths} is not task {}'s. The receipt will say so.", focus.id);
    let ruling =
        Ruling { at: context.at, by: context.by.clone(), note: given(note), waiver: Waiver::Disowned(changes) };
    Ok(Decision { events: vec![Event::Rebased(Arc::new(baseline)), Event::Ruled(ruling)], message })
}

/// `typed` is a problem's code for all of a kind, a criterion, a test or a test file;
/// or a rule, which `@PATH` or `@PATH:LINE` may follow.
pub fn accept(
    project: &Project,
    context: &RequestContext,
    focus: Focus,
    survey: &Survey,
    typed: &str,
    note: Option<&str>,
) -> Result<Decision, Refusal> {
    let mut waivers = named_violations(focus, survey, typed);
    waivers.extend(named_weakenings(project, focus, survey, typed));
    waivers.extend(named_objections(focus, survey, typed));
    // What is named and can't be accepted is shown with the refusal, since it says what is needed instead.
    let mut unacceptable = vec![];
    for criterion in criteria_status(focus, survey) {
        let names_all_proofs = typed == Code::NoRed.name() || criterion.id.eq_ignore_ascii_case(typed);
        for status in &criterion.proofs {
            let is_named = names_all_proofs || status.proof.test().is_some_and(|test| names_test(typed, test));
            if status.holds() || !is_named {
                continue;
            }
            match waiver_of_red(status, survey) {
                Some(waiver) => waivers.push(waiver),
                None => unacceptable = criterion_problems(project, focus, &criterion),
            }
        }
    }
    if waivers.is_empty() {
        let message = format!(
            "`{typed}` names nothing that can be accepted. That is a changed expectation, a weakened test, a shallow or \
             gamed proof, a rule violation, or a red that can't be replayed."
        );
        let Refusal(mut problems) = Refusal::request(message, "`ambit status` says what each problem needs.");
        problems.extend(unacceptable);
        let named = open_objections(focus, survey).into_iter().filter(|objection| names_objection(typed, objection));
        problems.extend(named.map(objection_problem));
        return Err(Refusal(problems));
    }

    let command = format!("accept {} --note \"WHY\"", shell_word(typed));
    context.needs_person("accept a problem", &command)?;
    let Some(note) = given(note) else {
        return Err(Refusal::request("Accepting a problem needs a reason.", format!("Run `ambit {command}`.")));
    };
    let mut lines = vec![];
    let mut events = vec![];
    for waiver in waivers {
        let (_, what) = waiver.describe();
        lines.push(format!("Accepted {what}."));
        events.push(Event::Ruled(Ruling { at: context.at, by: context.by.clone(), note: Some(note.clone()), waiver }));
    }
    Ok(Decision { events, message: lines.join("\n") })
}

fn named_violations(focus: Focus, survey: &Survey, typed: &str) -> Vec<Waiver> {
    let mut waivers = vec![];
    for (path, changed) in &survey.changes {
        for breach in unaccepted(path, &changed.breaches, &focus.work.rulings) {
            let rule = &breach.rule.id;
            if typed == rule || typed == format!("{rule}@{path}") || typed == breach.name(path) {
                waivers.push(breach.waiver(path));
            }
        }
    }
    waivers
}

fn named_weakenings(project: &Project, focus: Focus, survey: &Survey, typed: &str) -> Vec<Waiver> {
    let mut waivers = vec![];
    for weakening in open_weakenings(project, focus, survey, None) {
        if typed == Code::WeakenedTests.name() || names_test(typed, &weakening.test) {
            waivers.push(waiver_of_weakening(weakening));
        }
    }
    waivers
}

fn named_objections(focus: Focus, survey: &Survey, typed: &str) -> Vec<Waiver> {
    let mut waivers = vec![];
    for objection in open_objections(focus, survey) {
        if objection.kind.is_acceptable() && names_objection(typed, objection) {
            waivers.push(waiver_of_objection(objection));
        }
    }
    waivers
}

pub(super) fn waiver_of_weakening(weakening: Weakening) -> Waiver {
    Waiver::Weakened { test: weakening.test, how: weakening.how, source: weakening.source }
}

pub(super) fn waiver_of_objection(objection: &Objection) -> Waiver {
    let Objection { kind, subject, source, .. } = objection.clone();
    Waiver::Objection { kind, subject, what: objection.describe(), source }
}

fn names_objection(typed: &str, objection: &Objection) -> bool {
    typed == objection.kind.code().name() || names_test(typed, &objection.subject)
}

/// A test may do without a red only if it passes, and was not shown to pass without the change too.
fn waiver_of_red(status: &ProofStatus, survey: &Survey) -> Option<Waiver> {
    let is_acceptable = status.no_red_reason.as_ref().is_some_and(NoRedReason::is_acceptable);
    if status.evidence != Evidence::Passed || !is_acceptable {
        return None;
    }
    let test = status.proof.test()?;
    let found = survey.tests[test].found()?;
    Some(Waiver::Red { test: test.clone(), source: found.source.clone() })
}

/// Whether `typed` is this test or its file.
fn names_test(typed: &str, test: &TestRef) -> bool {
    TestRef::parse(typed).is_ok_and(|named| named.may_be(test)) || RepoPath::parse(typed).as_ref() == Ok(&test.file)
}

//! What only a person can say: that a manual criterion holds, that a change is not the task's, or
//! that a problem is acceptable.

use super::verify::find_criterion;
use super::{Decision, RequestContext, given};
use crate::basics::change::RecordedChange;
use crate::basics::contract::{Proof, TestRef};
use crate::basics::path::RepoPath;
use crate::basics::text::{list, shell_word};
use crate::problem::{Code, Problem, Refusal};
use crate::project::{Focus, Project};
use crate::proof::evidence::Evidence;
use crate::proof::evidence::criteria_status;
use crate::status::test_first::weakenings;
use crate::status::{criterion_problems, suspension_problem};
use crate::stored::journal::{Attestation, Event};
use crate::stored::record::{Ruling, Waiver};
use crate::stored::replay_miss::NoRedReason;
use crate::survey::Survey;
use crate::survey::breach::Breach;
use crate::survey::weakening::Acceptance;
use std::sync::Arc;

pub fn attest(
    project: &Project,
    context: &RequestContext,
    focus: Focus,
    survey: &Survey,
    id: &str,
    note: Option<&str>,
) -> Result<Decision, Refusal> {
    Refusal::unless_empty(suspension_problem(project, focus, survey).into_iter().collect())?;
    let criterion = find_criterion(focus, id)?;
    let id = &criterion.id;
    let Some(changes) = survey.own_digest.clone().filter(|_| criterion.proofs.contains(&Proof::Manual)) else {
        let message = format!("{id} is proven by {}, so a person can't attest it.", list(&criterion.proofs));
        return Err(Refusal::request(message, format!("Run `ambit verify {id}`.")));
    };
    let command = format!("attest {id} --note \"WHAT YOU SAW\"");
    context.needs_person("attest a criterion", &command)?;
    let note = given(note)
        .ok_or_else(|| Refusal::request("An attestation needs a note.", format!("Run `ambit {command}`.")))?;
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
    Refusal::unless_empty(suspension_problem(project, focus, survey).into_iter().collect())?;
    let mut selected = std::collections::BTreeSet::new();
    for target in targets {
        let found: Vec<&RepoPath> = match survey.changes.get_key_value(target) {
            Some((file, _)) => vec![file],
            None => survey.strays().map(|(path, _)| path).filter(|path| path.is_within(target.as_str())).collect(),
        };
        if found.is_empty() {
            let message = format!(
                "{target} is not a file that task {} changed, nor a folder with a change outside its scope.",
                focus.id
            );
            return Err(Refusal::request(
                message,
                "`ambit status` lists the changes. An edit counts here once it is saved.",
            ));
        }
        selected.extend(found.into_iter().cloned());
    }
    Ok(selected.into_iter().collect())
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
    let is_hidden =
        |recorded: &RecordedChange| survey.changes.get(&recorded.path).is_some_and(|changed| changed.is_hidden);
    for recorded in &changes {
        match targets.iter().find(|target| recorded.path.is_within(target.as_str())) {
            Some(target) if is_hidden(recorded) => drop(baseline.left_out.insert(target.clone())),
            _ => baseline.moves.push((recorded.path.clone(), recorded.change.clone())),
        }
    }
    let message = format!(
        "The change to {} is not task {}'s. The receipt will say so.",
        list(changes.iter().map(|c| &c.path)),
        focus.id
    );
    let ruling =
        Ruling { at: context.at, by: context.by.clone(), note: given(note), waiver: Waiver::Disowned(changes) };
    Ok(Decision { events: vec![Event::Rebased(Arc::new(baseline)), Event::Ruled(ruling)], message })
}

/// `typed` is `weakened-tests` or `no-red` for all of a kind, a criterion, a test or a test file;
/// or a rule, which `@PATH` or `@PATH:LINE` may follow.
pub fn accept(
    project: &Project,
    context: &RequestContext,
    focus: Focus,
    survey: &Survey,
    typed: &str,
    note: Option<&str>,
) -> Result<Decision, Refusal> {
    let named = TestRef::parse(typed).ok();
    let fits = |test: &TestRef| {
        named.as_ref().is_some_and(|named| named.may_be(test)) || RepoPath::parse(typed).as_ref() == Ok(&test.file)
    };
    let mut waivers = vec![];
    for (path, changed) in &survey.changes {
        let is_named = |it: &&Breach| {
            [it.rule.id.clone(), format!("{}@{path}", it.rule.id), it.name(path)].iter().any(|name| name == typed)
        };
        let open = crate::survey::breach::unaccepted(path, &changed.breaches, &focus.work.rulings).filter(is_named);
        waivers.extend(open.map(|it| it.waiver(path)));
    }
    for it in weakenings(project, survey, None) {
        if (typed == Code::WeakenedTests.name() || fits(&it.test))
            && it.acceptance(&focus.work.rulings) != Acceptance::AsItIs
        {
            waivers.push(Waiver::Weakened { test: it.test, how: it.how, source: it.source });
        }
    }
    let mut refused = vec![];
    for criterion in criteria_status(focus, survey) {
        let is_named = typed == Code::NoRed.name() || criterion.id.eq_ignore_ascii_case(typed);
        for proof in
            criterion.proofs.iter().filter(|proof| !proof.holds() && (is_named || proof.proof.test().is_some_and(fits)))
        {
            let is_acceptable = proof.evidence == Evidence::Passed
                && proof.no_red_reason.as_ref().is_some_and(NoRedReason::is_acceptable);
            match proof
                .proof
                .test()
                .and_then(|test| Some((test, survey.tests[test].found()?)))
                .filter(|_| is_acceptable)
            {
                Some((test, found)) => waivers.push(Waiver::Red { test: test.clone(), source: found.source.clone() }),
                None => refused = criterion_problems(project, focus, &criterion),
            }
        }
    }
    if waivers.is_empty() {
        let message = format!(
            "`{typed}` names no weakened test, no rule violation, and no red that can't be replayed. Nothing else can be accepted."
        );
        refused.insert(
            0,
            Problem::new(Code::InvalidRequest, message).hint("`ambit status` says what each problem needs."),
        );
        return Err(Refusal(refused));
    }
    let command = format!("accept {} --note \"WHY\"", shell_word(typed));
    context.needs_person("accept a problem", &command)?;
    let note = given(note)
        .ok_or_else(|| Refusal::request("Accepting a problem needs a reason.", format!("Run `ambit {command}`.")))?;
    let message =
        waivers.iter().map(|waiver| format!("Accepted {}.", waiver.describe().1)).collect::<Vec<_>>().join("\n");
    let rule =
        |waiver| Event::Ruled(Ruling { at: context.at, by: context.by.clone(), note: Some(note.clone()), waiver });
    Ok(Decision { events: waivers.into_iter().map(rule).collect(), message })
}

//! From one round of review to the next: what is new, what is still there, and what is fixed.

use super::identity::identify;
use crate::basics::files::Files;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::problem::disposition::Status;
use crate::project::Project;
use crate::project::findings::Observations;
use crate::stored::concern::{Concern, Raiser};
use crate::stored::round::Round;
use std::collections::{BTreeMap, BTreeSet};

/// Nothing when there is nothing new to record.
pub fn next_round(project: &Project, files: &impl Files, subject: &TaskId, observed: Observations) -> Option<Round> {
    let Observations { seen, gates, mut reviewers, mut unheard, concerns: mut open } = observed;
    identify(project, subject, &seen, &mut open);
    // A person has said that an accepted one must be fixed, and no later rule unsays that.
    open.retain(|it| !project.is_settled(it) || project.standing_of(subject, it).status == Status::Accepted);
    let (earlier, mut fixed) = (project.rounds(subject), BTreeMap::new());
    let same: Vec<&Round> = earlier.iter().map(|(_, round)| *round).filter(|round| round.seen == seen).collect();
    for old in project
        .findings(subject)
        .into_iter()
        .filter(|old| open.iter().all(|new| new.id != old.concern.id))
        .collect::<Vec<_>>()
    {
        let (concern, text) = (old.concern, files.text(&old.concern.path).unwrap_or_default());
        let is_gone = concern.line_in(&text).is_none();
        // A model may simply not say a thing twice, so its silence alone fixes nothing.
        let is_fixed = match concern.source {
            Raiser::Tool => (gates.contains(&concern.gate) || is_gone) && !concern.is_silenced_in(&text),
            Raiser::Model => {
                concern.seen != seen && reviewers.contains(&concern.gate) && (is_gone || old.status == Status::Accepted)
            }
        };
        match is_fixed {
            true => drop(fixed.insert(concern.id.clone(), concern.replacement_in(&text))),
            false => open.push(Concern { line: concern.place_in(&text), ..concern.clone() }),
        }
    }
    open.sort_by(|a, b| (&a.path, a.line, &a.id).cmp(&(&b.path, b.line, &b.id)));
    reviewers.extend(same.iter().flat_map(|round| round.reviewers.iter().cloned()));
    unheard.extend(earlier.iter().flat_map(|(_, round)| round.unheard.iter().cloned()));
    unheard.retain(|name| !reviewers.contains(name));
    let is_known = matches!(&same[..], [only] if (&only.open, &only.reviewers, &only.unheard) == (&open, &reviewers, &unheard))
        && earlier.len() == 1;
    let is_empty = open.is_empty() && fixed.is_empty() && reviewers.is_empty() && unheard.is_empty();
    (!is_known && !is_empty).then(|| Round {
        task: subject.clone(),
        seen,
        reviewers,
        unheard,
        open,
        fixed,
        cascade: None,
    })
}

/// The round as the ledger may have it. A finding's line and message quote the code, so they are kept only
/// where that is committed. `private` are the files whose content HEAD does not share.
pub fn round_for_ledger(
    whole: &Round,
    earlier: &[&Concern],
    in_head: &[RepoPath],
    private: &BTreeSet<RepoPath>,
) -> Round {
    let is_committed = |path: &RepoPath| in_head.contains(path) && !private.contains(path);
    // A model may quote any file that it could read.
    let is_all_committed = private.iter().all(RepoPath::is_ambit_file);
    let mut round = whole.clone();
    for concern in &mut round.open {
        let is_of_committed_code = concern.seen == whole.seen
            && !concern.is_unplaced()
            && is_committed(&concern.path)
            && (concern.source == Raiser::Tool || is_all_committed);
        if !is_of_committed_code {
            *concern = concern.clone().withheld();
        }
    }
    for (id, replacement) in &mut round.fixed {
        if !earlier.iter().any(|old| old.id == *id && is_committed(&old.path)) {
            *replacement = None;
        }
    }
    round
}

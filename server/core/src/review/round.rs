//! From one round of review to the next: what is new, what is still there, and what is fixed.

use super::identity::identify;
use crate::basics::files::Files;
use crate::basics::path::RepoPath;
use crate::problem::disposition::Disposition;
use crate::project::Project;
use crate::project::findings::Observations;
use crate::stored::finding::{Finding, FindingSource};
use crate::stored::round::Round;
use crate::stored::subject::Subject;
use std::collections::{BTreeMap, BTreeSet};

/// Nothing when there is nothing new to record.
pub fn next_round(project: &Project, files: &impl Files, subject: &Subject, observed: Observations) -> Option<Round> {
    let Observations { seen, gates, mut reviewers, mut unheard, findings: mut open } = observed;
    identify(project, subject, &seen, &mut open);
    // A person has said that an accepted one must be fixed, and no later rule unsays that.
    open.retain(|it| !project.is_settled(it) || project.ruled_finding(subject, it).status == Disposition::Accepted);
    let (earlier, mut fixed) = (project.rounds(subject), BTreeMap::new());
    let same: Vec<&Round> = earlier.iter().map(|(_, round)| *round).filter(|round| round.seen == seen).collect();
    for old in project
        .findings(subject)
        .into_iter()
        .filter(|old| open.iter().all(|new| new.id != old.finding.id))
        .collect::<Vec<_>>()
    {
        let (finding, text) = (old.finding, files.text(&old.finding.path).unwrap_or_default());
        let is_gone = finding.line_in(&text).is_none();
        // A model may simply not say a thing twice, so its silence alone fixes nothing.
        let is_fixed = match finding.source {
            FindingSource::Tool => (gates.contains(&finding.gate) || is_gone) && !finding.is_silenced_in(&text),
            FindingSource::Model => {
                finding.seen != seen
                    && reviewers.contains(&finding.gate)
                    && (is_gone || old.status == Disposition::Accepted)
            }
        };
        match is_fixed {
            true => drop(fixed.insert(finding.id.clone(), finding.replacement_in(&text))),
            false => open.push(Finding { line: finding.place_in(&text), ..finding.clone() }),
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
        subject: subject.clone(),
        seen,
        reviewers,
        unheard,
        open,
        fixed,
        merge_audit: None,
    })
}

/// The round as the ledger may have it. A finding's line and message quote the code, so they are kept only
/// where that is committed. `private` are the files whose content HEAD does not share.
pub fn round_for_ledger(
    whole: &Round,
    earlier: &[&Finding],
    in_head: &[RepoPath],
    private: &BTreeSet<RepoPath>,
) -> Round {
    let is_committed = |path: &RepoPath| in_head.contains(path) && !private.contains(path);
    // A model may quote any file that it could read.
    let is_all_committed = private.iter().all(RepoPath::is_ambit_file);
    let mut round = whole.clone();
    for finding in &mut round.open {
        let is_of_committed_code = finding.seen == whole.seen
            && !finding.is_unplaced()
            && is_committed(&finding.path)
            && (finding.source == FindingSource::Tool || is_all_committed);
        if !is_of_committed_code {
            *finding = finding.clone().withheld();
        }
    }
    for (id, replacement) in &mut round.fixed {
        if !earlier.iter().any(|old| old.id == *id && is_committed(&old.path)) {
            *replacement = None;
        }
    }
    round
}

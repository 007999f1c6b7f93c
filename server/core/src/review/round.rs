//! From one round of review to the next: what is new, what is still there, and what is fixed.

use super::identity::identify;
use crate::basics::files::Files;
use crate::basics::path::RepoPath;
use crate::problem::disposition::Disposition;
use crate::project::Project;
use crate::project::findings::{Observations, RuledFinding};
use crate::stored::finding::{Finding, FindingSource};
use crate::stored::round::Round;
use crate::stored::subject::Subject;
use std::collections::{BTreeMap, BTreeSet};

/// The round to record for what was `observed`, unless the ledger says just that already.
pub fn next_round(project: &Project, files: &impl Files, subject: &Subject, observed: Observations) -> Option<Round> {
    let mut observed = observed;
    let mut open = std::mem::take(&mut observed.findings);
    identify(project, subject, &observed.seen, &mut open);
    // A person has said that an accepted finding must be fixed, and no later rule unsays that.
    let is_accepted = |finding: &Finding| project.ruled_finding(subject, finding).status == Disposition::Accepted;
    open.retain(|finding| !project.is_settled(finding) || is_accepted(finding));

    let mut not_repeated = project.findings(subject);
    not_repeated.retain(|old| open.iter().all(|new| new.id != old.finding.id));
    let mut fixed = BTreeMap::new();
    for old in not_repeated {
        let finding = old.finding;
        let text = files.text(&finding.path).unwrap_or_default();
        if is_fixed(&old, &text, &observed) {
            fixed.insert(finding.id.clone(), finding.replacement_in(&text));
        } else {
            open.push(Finding { line: finding.place_in(&text), ..finding.clone() });
        }
    }
    open.sort_by(|a, b| (&a.path, a.line, &a.id).cmp(&(&b.path, b.line, &b.id)));

    let Observations { seen, mut reviewers, mut unheard, .. } = observed;
    let earlier = project.rounds(subject);
    for (_, round) in &earlier {
        if round.seen == seen {
            reviewers.extend(round.reviewers.iter().cloned());
        }
        unheard.extend(round.unheard.iter().cloned());
    }
    unheard.retain(|name| !reviewers.contains(name));

    if let [(_, last)] = earlier[..]
        && last.seen == seen
        && last.open == open
        && last.reviewers == reviewers
        && last.unheard == unheard
    {
        return None;
    }
    if open.is_empty() && fixed.is_empty() && reviewers.is_empty() && unheard.is_empty() {
        return None;
    }
    Some(Round { subject: subject.clone(), seen, reviewers, unheard, open, fixed, merge_audit: None })
}

/// Whether a finding that this round did not repeat is fixed. `text` is that of its file.
fn is_fixed(old: &RuledFinding, text: &str, observed: &Observations) -> bool {
    let finding = old.finding;
    let line_is_gone = finding.line_in(text).is_none();
    match finding.source {
        FindingSource::Tool => {
            (observed.gates.contains(&finding.gate) || line_is_gone) && !finding.is_silenced_in(text)
        }
        // A model may simply not say a thing twice, so its silence alone fixes nothing.
        FindingSource::Model => {
            let has_seen_a_change = finding.seen != observed.seen && observed.reviewers.contains(&finding.gate);
            has_seen_a_change && (line_is_gone || old.status == Disposition::Accepted)
        }
    }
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

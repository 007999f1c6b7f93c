//! Which finding of an earlier round each new one is. A ruling goes with the id, so a doubt gives a new id.

use crate::basics::id::Digest;
use crate::basics::occurrence::{Occurrence, Surroundings};
use crate::project::Project;
use crate::stored::finding::Finding;
use crate::stored::record::Body;
use crate::stored::subject::Subject;
use std::collections::{BTreeMap, BTreeSet};

/// Gives each finding the id that it had in the subject's last round, or one that no finding has had.
pub fn identify(project: &Project, subject: &Subject, seen: &Digest, findings: &mut [Finding]) {
    findings.sort_by(|a, b| (&a.path, a.line, &a.category).cmp(&(&b.path, b.line, &b.category)));
    let earlier: Vec<&Finding> = project.findings(subject).into_iter().map(|it| it.finding).collect();
    let mut used = BTreeSet::new();
    for stored in project.ledger.about(subject) {
        if let Body::Review(round) = stored.body() {
            used.extend(round.open.iter().map(|it| it.id.clone()));
        }
    }
    let predecessors = predecessors(&earlier, findings);
    for (finding, predecessor) in findings.iter_mut().zip(predecessors) {
        finding.seen = seen.clone();
        finding.id = match predecessor {
            Some(old) => old.id.clone(),
            None => {
                let key = Digest::of(&(subject, wording_of(finding), &finding.block, &finding.anchor));
                let mut ids = (0..).map(|attempt| Digest::of(&(&key, attempt)).short()[..7].to_owned());
                ids.find(|id| used.insert(id.clone())).expect("there is no end of ids")
            }
        };
    }
}

/// For each of `now`, the one of `earlier` that it surely is.
pub fn predecessors<'a>(earlier: &[&'a Finding], now: &[Finding]) -> Vec<Option<&'a Finding>> {
    let mut groups: BTreeMap<Digest, (Vec<&Finding>, Vec<usize>)> = BTreeMap::new();
    earlier.iter().for_each(|old| groups.entry(wording_of(old)).or_default().0.push(old));
    now.iter().enumerate().for_each(|(at, new)| groups.entry(wording_of(new)).or_default().1.push(at));
    let mut found = vec![None; now.len()];
    for (mut old, mut new) in groups.into_values() {
        old.sort_by_key(|finding| finding.line);
        new.sort_by_key(|at| now[*at].line);
        let knows_blocks = old.iter().all(|finding| finding.block.is_some());
        let occurrences = |findings: Vec<&Finding>| {
            let surroundings = |finding: &Finding| Surroundings {
                block: if knows_blocks { finding.block.clone().unwrap_or_default() } else { String::new() },
                above: finding.anchor[0].clone(),
                below: finding.anchor[2].clone(),
            };
            let alike: Vec<Surroundings> = findings.into_iter().map(surroundings).collect();
            (0..alike.len()).map(|at| Occurrence::among(&alike, at)).collect::<Vec<_>>()
        };
        let before = occurrences(old.clone());
        for (at, occurrence) in new.iter().zip(occurrences(new.iter().map(|at| &now[*at]).collect())) {
            found[*at] = before.iter().position(|earlier| occurrence.is_still(earlier)).map(|at| old[at]);
        }
    }
    found
}

/// All that two findings share when only their places tell them apart.
fn wording_of(finding: &Finding) -> Digest {
    Digest::of(&(&finding.gate, finding.key(), finding.severity, finding.gist()))
}

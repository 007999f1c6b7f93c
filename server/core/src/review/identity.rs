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
    let earlier: Vec<&Finding> = project.findings(subject).into_iter().map(|ruled| ruled.finding).collect();
    let mut used = BTreeSet::new();
    for stored in project.ledger.about(subject) {
        if let Body::Review(round) = stored.body() {
            used.extend(round.open.iter().map(|finding| finding.id.clone()));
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
    let mut groups: BTreeMap<Digest, Alike> = BTreeMap::new();
    for old in earlier {
        groups.entry(wording_of(old)).or_default().old.push(old);
    }
    for (at, new) in now.iter().enumerate() {
        groups.entry(wording_of(new)).or_default().new.push(at);
    }
    let mut found = vec![None; now.len()];
    for Alike { mut old, mut new } in groups.into_values() {
        old.sort_by_key(|finding| finding.line);
        new.sort_by_key(|at| now[*at].line);
        let mut before: Vec<Surroundings> = old.iter().map(|finding| surroundings_of(finding)).collect();
        let mut after: Vec<Surroundings> = new.iter().map(|at| surroundings_of(&now[*at])).collect();
        // A stored finding need not name its block, and then blocks can't be compared.
        if old.iter().any(|finding| finding.block.is_none()) {
            for surroundings in before.iter_mut().chain(&mut after) {
                surroundings.block.clear();
            }
        }
        let before: Vec<Occurrence> = (0..before.len()).map(|at| Occurrence::among(&before, at)).collect();
        for (position, at) in new.into_iter().enumerate() {
            let occurrence = Occurrence::among(&after, position);
            found[at] = before.iter().position(|earlier| occurrence.is_still(earlier)).map(|index| old[index]);
        }
    }
    found
}

/// The findings that read the same. The new ones are given by their index.
#[derive(Default)]
struct Alike<'a> {
    old: Vec<&'a Finding>,
    new: Vec<usize>,
}

fn surroundings_of(finding: &Finding) -> Surroundings {
    let [above, _, below] = finding.anchor.clone();
    Surroundings { block: finding.block.clone().unwrap_or_default(), above, below }
}

/// All that two findings share when only their places tell them apart.
fn wording_of(finding: &Finding) -> Digest {
    Digest::of(&(&finding.gate, finding.key(), finding.severity, finding.gist()))
}

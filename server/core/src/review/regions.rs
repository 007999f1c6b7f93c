//! Findings as a person takes them: those that are near one another, together.

use crate::basics::path::RepoPath;
use crate::problem::Refusal;
use crate::problem::disposition::Disposition;
use crate::project::Project;
use crate::project::findings::RuledFinding;
use crate::stored::finding::Finding;
use std::collections::BTreeSet;

const REGION_LINES: u32 = 10;

fn regions<'a, 'b>(
    all: &'b [RuledFinding<'a>],
    line_of: &'b impl Fn(&Finding) -> u32,
) -> impl Iterator<Item = &'b [RuledFinding<'a>]> {
    all.chunk_by(|a, b| {
        (a.subject, &a.finding.path) == (b.subject, &b.finding.path)
            && line_of(a.finding).abs_diff(line_of(b.finding)) <= REGION_LINES
    })
}

/// `typed` are ids; or a file, or `FILE:LINE` for a region, to mean the pending findings there.
pub fn ids_of(
    project: &Project,
    typed: &[String],
    line_of: impl Fn(&Finding) -> u32,
) -> Result<BTreeSet<String>, Refusal> {
    let (all, mut ids) = (project.all_findings(), BTreeSet::new());
    for typed in typed {
        let place = typed
            .rsplit_once(':')
            .and_then(|(file, line)| Some((file, Some(line.split('-').next()?.parse::<u32>().ok()?))));
        let (file, line) = place.unwrap_or((typed, None));
        let is_meant = |group: &&[RuledFinding]| {
            let lines = line_of(group[0].finding)..=line_of(group[group.len() - 1].finding);
            RepoPath::parse(file).as_ref() == Ok(&group[0].finding.path)
                && line.is_none_or(|line| lines.contains(&line))
        };
        let pending = regions(&all, &line_of).filter(is_meant).flatten().filter(|it| it.status == Disposition::Pending);
        let found: Vec<&RuledFinding> =
            all.iter().filter(|it| it.finding.id.eq_ignore_ascii_case(typed)).chain(pending).collect();
        if found.is_empty() {
            return Err(Refusal::request(
                format!("`{typed}` names no finding that awaits a decision."),
                "`ambit review` lists them.",
            ));
        }
        ids.extend(found.iter().map(|it| it.finding.id.clone()));
    }
    Ok(ids)
}

pub fn describe(all: &[RuledFinding]) -> String {
    let mut text = String::new();
    for group in regions(all, &|it| it.line) {
        let (first, last) = (group[0].finding, group[group.len() - 1].finding);
        let lines =
            if first.line == last.line { first.line.to_string() } else { format!("{}-{}", first.line, last.line) };
        text += &format!("{}:{lines} ({})\n", first.path, group[0].subject);
        for RuledFinding { finding: it, status, note, .. } in group {
            let facts =
                it.category.clone() + &format!(", {:?}, {:?} confidence", it.severity, it.confidence).to_lowercase();
            text += &format!(
                "  {}  {status:8}  line {}: {}\n           {facts}, from {}\n",
                it.id, it.line, it.message, it.gate
            );
            text.extend(note.map(|note| format!("           note: {note}\n")));
        }
    }
    match all.iter().any(|it| it.status == Disposition::Pending) {
        true => {
            text + "A person decides with `ambit review accept|reject|note ID`, or FILE:LINE for the whole group there.\n"
        }
        false => text + "No finding awaits a decision.\n",
    }
}

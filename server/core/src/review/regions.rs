//! Findings as a person takes them: those that are near one another, together.

use crate::basics::path::RepoPath;
use crate::problem::Refusal;
use crate::problem::disposition::Disposition;
use crate::project::Project;
use crate::project::findings::RuledFinding;
use crate::stored::finding::Finding;
use std::collections::BTreeSet;

const REGION_LINES: u32 = 10;

/// The ids of the findings that `typed` name. Each is an id; or a file, or `FILE:LINE` for a region, which means the
/// pending findings there. `line_of` says where a finding is now.
pub fn ids_of(
    project: &Project,
    typed: &[String],
    line_of: impl Fn(&Finding) -> u32,
) -> Result<BTreeSet<String>, Refusal> {
    let all = project.all_findings();
    let mut ids = BTreeSet::new();
    for typed in typed {
        let mut named: Vec<&RuledFinding> =
            all.iter().filter(|ruled| ruled.finding.id.eq_ignore_ascii_case(typed)).collect();
        let (file, line) = split_line(typed);
        for region in regions(&all, &line_of) {
            let first = region[0].finding;
            let lines = line_of(first)..=line_of(region[region.len() - 1].finding);
            if RepoPath::parse(file).as_ref() == Ok(&first.path) && line.is_none_or(|line| lines.contains(&line)) {
                named.extend(region.iter().filter(|ruled| ruled.status == Disposition::Pending));
            }
        }
        if named.is_empty() {
            let message = format!("`{typed}` names no finding that awaits a decision.");
            return Err(Refusal::request(message, "`ambit review` lists them."));
        }
        ids.extend(named.iter().map(|ruled| ruled.finding.id.clone()));
    }
    Ok(ids)
}

pub fn describe(all: &[RuledFinding]) -> String {
    let mut text = String::new();
    for region in regions(all, &|finding| finding.line) {
        let first = region[0].finding;
        let last = region[region.len() - 1].finding;
        let lines =
            if first.line == last.line { first.line.to_string() } else { format!("{}-{}", first.line, last.line) };
        text += &format!("{}:{lines} ({})\n", first.path, region[0].subject);
        for RuledFinding { finding, status, note, .. } in region {
            let weight = format!("{:?}, {:?} confidence", finding.severity, finding.confidence).to_lowercase();
            text += &format!("  {}  {status:8}  line {}: {}\n", finding.id, finding.line, finding.message);
            text += &format!("           {}, {weight}, from {}\n", finding.category, finding.gate);
            if let Some(note) = note {
                text += &format!("           note: {note}\n");
            }
        }
    }
    if all.iter().any(|ruled| ruled.status == Disposition::Pending) {
        text + "A person decides with `ambit review accept|reject|note ID`, or FILE:LINE for the whole group there.\n"
    } else {
        text + "No finding awaits a decision.\n"
    }
}

/// `all` must be in the order of their places.
fn regions<'a, 'b>(
    all: &'b [RuledFinding<'a>],
    line_of: &'b impl Fn(&Finding) -> u32,
) -> impl Iterator<Item = &'b [RuledFinding<'a>]> {
    all.chunk_by(|a, b| {
        a.subject == b.subject
            && a.finding.path == b.finding.path
            && line_of(a.finding).abs_diff(line_of(b.finding)) <= REGION_LINES
    })
}

/// Splits `FILE:LINE` or `FILE:FIRST-LAST` into the file and the first line.
fn split_line(typed: &str) -> (&str, Option<u32>) {
    if let Some((file, lines)) = typed.rsplit_once(':')
        && let Some(Ok(line)) = lines.split('-').next().map(str::parse)
    {
        return (file, Some(line));
    }
    (typed, None)
}

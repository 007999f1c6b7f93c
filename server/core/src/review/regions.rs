//! Findings as a person takes them: those that are near one another, together.

use crate::basics::path::RepoPath;
use crate::problem::Refusal;
use crate::problem::disposition::Status;
use crate::project::Project;
use crate::project::findings::Standing;
use crate::stored::concern::Concern;
use std::collections::BTreeSet;

const REGION_LINES: u32 = 10;

fn regions<'a, 'b>(
    all: &'b [Standing<'a>],
    line_of: &'b impl Fn(&Concern) -> u32,
) -> impl Iterator<Item = &'b [Standing<'a>]> {
    all.chunk_by(|a, b| {
        (a.task, &a.concern.path) == (b.task, &b.concern.path)
            && line_of(a.concern).abs_diff(line_of(b.concern)) <= REGION_LINES
    })
}

/// `typed` are ids; or a file, or `FILE:LINE` for a region, to mean the pending findings there.
pub fn ids_of(
    project: &Project,
    typed: &[String],
    line_of: impl Fn(&Concern) -> u32,
) -> Result<BTreeSet<String>, Refusal> {
    let (all, mut ids) = (project.all_findings(), BTreeSet::new());
    for typed in typed {
        let place = typed
            .rsplit_once(':')
            .and_then(|(file, line)| Some((file, Some(line.split('-').next()?.parse::<u32>().ok()?))));
        let (file, line) = place.unwrap_or((typed, None));
        let is_meant = |group: &&[Standing]| {
            let lines = line_of(group[0].concern)..=line_of(group[group.len() - 1].concern);
            RepoPath::parse(file).as_ref() == Ok(&group[0].concern.path)
                && line.is_none_or(|line| lines.contains(&line))
        };
        let pending = regions(&all, &line_of).filter(is_meant).flatten().filter(|it| it.status == Status::Pending);
        let found: Vec<&Standing> =
            all.iter().filter(|it| it.concern.id.eq_ignore_ascii_case(typed)).chain(pending).collect();
        if found.is_empty() {
            return Err(Refusal::request(
                format!("`{typed}` names no finding that awaits a ruling."),
                "`ambit review` lists them.",
            ));
        }
        ids.extend(found.iter().map(|it| it.concern.id.clone()));
    }
    Ok(ids)
}

pub fn describe(all: &[Standing]) -> String {
    let mut text = String::new();
    for group in regions(all, &|it| it.line) {
        let (first, last) = (group[0].concern, group[group.len() - 1].concern);
        let lines =
            if first.line == last.line { first.line.to_string() } else { format!("{}-{}", first.line, last.line) };
        text += &format!("{}:{lines} ({})\n", first.path, group[0].task);
        for Standing { concern: it, status, note, .. } in group {
            let facts =
                it.category.clone() + &format!(", {:?}, {:?} confidence", it.severity, it.confidence).to_lowercase();
            text += &format!(
                "  {}  {status:8}  line {}: {}\n           {facts}, from {}\n",
                it.id, it.line, it.message, it.gate
            );
            text.extend(note.map(|note| format!("           note: {note}\n")));
        }
    }
    match all.iter().any(|it| it.status == Status::Pending) {
        true => {
            text + "A person rules with `ambit review accept|reject|note ID`, or FILE:LINE for all in that region.\n"
        }
        false => text + "No finding awaits a ruling.\n",
    }
}

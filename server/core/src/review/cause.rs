//! Which of a tool's findings a change caused, and which were there before it.

use crate::stored::finding::Finding;
use crate::survey::Survey;

/// Marks what the tools found in the base too, in the same file or in another that the change moved it from.
/// Of several alike, the base has those in the same function, and then those on lines that the change left alone.
pub fn compare(now: &mut [Finding], before: &[Finding], survey: &Survey) {
    let mut unmatched: Vec<&Finding> = before.iter().collect();
    now.sort_by_key(|finding| survey.has_written(&finding.path, finding.line));
    for nearness in [Nearness::SameBlock, Nearness::SameFile, Nearness::MovedByTheChange] {
        for new in now.iter_mut().filter(|new| new.is_caused) {
            if let Some(at) = unmatched.iter().position(|old| is_same(old, new, nearness, survey)) {
                unmatched.remove(at);
                new.is_caused = false;
            }
        }
    }
}

/// Leaves the findings that are a task's: those in its files, or in no file, that the base lacks. The base is asked
/// only if that could matter. If it gives no report, none can be shown to be old, so all stay.
pub fn keep_caused<E>(
    findings: &mut Vec<Finding>,
    survey: &Survey,
    on_base: impl FnOnce() -> Result<Option<Vec<Finding>>, E>,
) -> Result<(), E> {
    findings.retain(|finding| finding.is_unplaced() || survey.changes.contains_key(&finding.path));
    let changes_old_files = survey.changes.values().any(|changed| changed.change.before.is_some());
    let may_be_old = changes_old_files || findings.iter().any(Finding::is_unplaced);
    if !findings.is_empty()
        && may_be_old
        && let Some(before) = on_base()?
    {
        compare(findings, &before, survey);
        findings.retain(|finding| finding.is_caused);
    }
    Ok(())
}

/// How near to its old place a finding has to be.
#[derive(Clone, Copy)]
enum Nearness {
    SameBlock,
    SameFile,
    MovedByTheChange,
}

fn is_same(old: &Finding, new: &Finding, nearness: Nearness, survey: &Survey) -> bool {
    if old.category != new.category || old.anchor[1] != new.anchor[1] || old.gist() != new.gist() {
        return false;
    }
    match nearness {
        Nearness::SameBlock => old.path == new.path && old.block == new.block,
        Nearness::SameFile => old.path == new.path,
        Nearness::MovedByTheChange => survey.changes.contains_key(&old.path) && survey.has_written(&new.path, new.line),
    }
}

//! Which of a tool's findings a change caused, and which were there before it.

use crate::stored::finding::Finding;
use crate::survey::Survey;

/// Marks what the tools found in the base too, in the same file or in another that the change moved it from.
/// Of several alike, the base has those in the same function, and then those on lines that the change left alone.
pub fn compare(now: &mut [Finding], before: &[Finding], survey: &Survey) {
    let mut left: Vec<&Finding> = before.iter().collect();
    now.sort_by_key(|it| survey.has_written(&it.path, it.line));
    for (needs_block, may_have_moved) in [(true, false), (false, false), (false, true)] {
        for new in now.iter_mut().filter(|it| it.is_caused) {
            let is_it = |old: &&Finding| {
                let is_moved =
                    may_have_moved && survey.changes.contains_key(&old.path) && survey.has_written(&new.path, new.line);
                let reads_the_same =
                    old.category == new.category && old.anchor[1] == new.anchor[1] && old.gist() == new.gist();
                reads_the_same && (old.path == new.path || is_moved) && (!needs_block || old.block == new.block)
            };
            new.is_caused = left.iter().position(is_it).map(|at| left.remove(at)).is_none();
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
    findings.retain(|it| it.is_unplaced() || survey.changes.contains_key(&it.path));
    let may_be_old =
        findings.iter().any(Finding::is_unplaced) || survey.changes.values().any(|it| it.change.before.is_some());
    if !findings.is_empty()
        && may_be_old
        && let Some(before) = on_base()?
    {
        compare(findings, &before, survey);
        findings.retain(|it| it.is_caused);
    }
    Ok(())
}

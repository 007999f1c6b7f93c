//! Which of a tool's findings a change caused, and which were there before it.

use super::Concern;
use crate::survey::Survey;

/// Marks what the tools found in the base too, in the same file or in another that the change moved it from.
/// Of several alike, the base has those on lines that the change left alone.
pub fn compare(now: &mut [Concern], before: &[Concern], survey: &Survey) {
    let mut left: Vec<&Concern> = before.iter().collect();
    now.sort_by_key(|it| survey.has_written(&it.path, it.line));
    for may_have_moved in [false, true] {
        for new in now.iter_mut().filter(|it| it.is_caused) {
            let is_it = |old: &&Concern| {
                let is_moved =
                    may_have_moved && survey.changes.contains_key(&old.path) && survey.has_written(&new.path, new.line);
                (&old.category, &old.anchor[1]) == (&new.category, &new.anchor[1]) && (old.path == new.path || is_moved)
            };
            new.is_caused = left.iter().position(is_it).map(|at| left.remove(at)).is_none();
        }
    }
}

/// Leaves the findings that are a task's: those in its files that the base lacks. The base is asked only
/// if that could matter. If it gives no report, they are those on the lines that the task wrote.
pub fn keep_caused<E>(
    concerns: &mut Vec<Concern>,
    survey: &Survey,
    on_base: impl FnOnce() -> Result<Option<Vec<Concern>>, E>,
) -> Result<(), E> {
    concerns.retain(|it| survey.changes.contains_key(&it.path));
    if !concerns.is_empty() && survey.changes.values().any(|it| it.change.before.is_some()) {
        match on_base()? {
            Some(before) => compare(concerns, &before, survey),
            None => concerns.retain(|it| survey.has_written(&it.path, it.line)),
        }
        concerns.retain(|it| it.is_caused);
    }
    Ok(())
}

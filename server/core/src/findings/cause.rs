//! Which of a tool's findings a change caused, and which were there before it.

use super::Concern;
use crate::survey::Survey;

/// Marks what the tools found in the base too. Of several alike, the base has the first.
pub fn compare(now: &mut [Concern], before: &[Concern], survey: &Survey) {
    let is_moved = |old: &Concern, new: &Concern| {
        let change = |it: &Concern| survey.changes.get(&it.path).map(|changed| &changed.change);
        change(old).is_some_and(|it| it.after.is_none()) && change(new).is_some_and(|it| it.before.is_none())
    };
    let mut left: Vec<&Concern> = before.iter().collect();
    for concern in now {
        let at = left.iter().position(|old| {
            (&old.category, &old.anchor[1]) == (&concern.category, &concern.anchor[1])
                && (old.path == concern.path || is_moved(old, concern))
        });
        concern.is_caused = at.map(|at| left.remove(at)).is_none();
    }
}

/// Leaves the findings that are a task's: those on lines that it wrote, and those elsewhere in its
/// files that the base lacks, as a deletion causes. The base is asked only if that could matter.
pub fn keep_caused<E>(
    concerns: &mut Vec<Concern>,
    survey: &Survey,
    on_base: impl FnOnce() -> Result<Option<Vec<Concern>>, E>,
) -> Result<(), E> {
    let is_written = |it: &Concern| survey.has_written(&it.path, it.line);
    concerns.retain(|it| survey.changes.contains_key(&it.path));
    if !concerns.iter().all(is_written) {
        let (written, mut others): (Vec<_>, Vec<_>) = concerns.drain(..).partition(is_written);
        match on_base()? {
            Some(before) => compare(&mut others, &before, survey),
            None => others.clear(),
        }
        concerns.extend(written.into_iter().chain(others.into_iter().filter(|it| it.is_caused)));
    }
    Ok(())
}

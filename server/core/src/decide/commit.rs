//! What the check before a commit says of the files that are staged.

use crate::basics::text::shell_word;
use crate::problem::Problem;
use crate::stored::base::Overlay;

/// Those of the index's problems that are not `known` of the work tree already.
///
/// The work tree may not have such a stray at all, so its hint is about the index.
pub fn only_in_index(mut problems: Vec<Problem>, known: &[Problem], staged: &Overlay) -> Vec<Problem> {
    problems.retain(|new| !known.iter().any(|known| known.code == new.code && known.path == new.path));
    problems.into_iter().map(|problem| with_unstaging_hint(problem, staged)).collect()
}

fn with_unstaging_hint(problem: Problem, staged: &Overlay) -> Problem {
    let Some(path) = &problem.path else { return problem };
    if !problem.is_stray() || !staged.contains_key(path) {
        return problem;
    }
    let word = shell_word(path);
    problem.hint(format!(
        "Take it out of the commit with `git restore --staged {word}`, or have a person run `ambit allow {word}`."
    ))
}

//! Problems, as an agent should read them.

use crate::problem::Problem;

const MOST_PROBLEMS: usize = 10;
/// A stray's own hint is for a person, who can allow the file. An agent can only ask for it.
const STRAY_HINT: &str = "If you did that, undo it or ask for the file with `ambit request PATH --note \"WHY\"`. \
                          If not, leave it and tell the user.";

/// An item of a Markdown list for each of the first few problems.
pub(super) fn problem_lines(problems: &[Problem]) -> Vec<String> {
    let mut lines: Vec<String> = problems.iter().map(problem_line).collect();
    lines.dedup();
    if lines.len() > MOST_PROBLEMS {
        let left_out = lines.len() - MOST_PROBLEMS;
        lines.truncate(MOST_PROBLEMS);
        lines.push(format!("- and {left_out} more, which `ambit status` lists."));
    }
    lines
}

/// A run's output is left out, since that run may have had a person's environment.
fn problem_line(problem: &Problem) -> String {
    let place = match &problem.path {
        Some(path) if !problem.message.contains(path.as_str()) && problem.criterion.is_none() => format!("{path}: "),
        _ => String::new(),
    };
    let message = problem.without_output().message.replace('\n', "\n  ");
    let hint = if problem.is_stray() { STRAY_HINT } else { problem.hint.as_deref().unwrap_or_default() };
    let is_ended = hint.is_empty() || message.ends_with(['.', '?', '!']);
    format!("- {place}{message}{} {hint}", if is_ended { "" } else { "." })
}

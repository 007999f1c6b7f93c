//! What one session of an agent has been told, so that each thing is said once.

use super::facts::Fault;
use super::wording::problem_lines;
use crate::basics::id::{Digest, Fingerprint};
use crate::basics::path::RepoPath;
use crate::decide::close_problems;
use crate::problem::{Code, Problem};
use crate::project::drift::drift_problems;
use crate::project::{Focus, Project};
use crate::status::tasks::rejection_problem;
use crate::status::{code_problems, config_change, contract_change, scope_problems};
use crate::survey::{Survey, Suspension};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::mem;

/// How many stops in a row are held up, however the evidence changes between them.
const MOST_HOLDS: u32 = 3;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    #[serde(rename = "found")]
    tree_at_start: Option<Fingerprint>,
    /// The problems that the agent has been told of, and that still stand.
    told: BTreeSet<ProblemKey>,
    answers_heard: BTreeSet<Digest>,
    /// Each state of the evidence in which a stop was held up.
    stops_held: BTreeSet<Digest>,
    holds_in_a_row: u32,
    /// The summary that stood for the cut part of the context, when one was last seen.
    summary: Option<Digest>,
    /// The last fault that kept a hook from looking at the work.
    fault: Option<Digest>,
    needs_brief: bool,
    /// Whether the agent's last words to its user were a question.
    is_asking: bool,
}

/// A problem's file, and its code or its message.
type ProblemKey = (RepoPath, String);

impl Memory {
    pub(super) fn needs_brief(&self) -> bool {
        self.needs_brief
    }

    pub(super) fn was_told_about(&self, path: &RepoPath) -> bool {
        self.told.iter().any(|(told, _)| told == path)
    }

    /// The brief says what is wrong already, so none of that is news afterwards.
    pub(super) fn note_brief(&mut self, project: &Project, survey: &Survey) {
        self.tree_at_start.get_or_insert_with(|| survey.fingerprint.clone());
        self.needs_brief = false;
        self.news(project, survey);
    }

    /// A summary that was seen before means that nothing more has been cut.
    pub(super) fn note_compaction(&mut self, summary: Option<&str>) {
        let summary = summary.map(|summary| Digest::of(&summary));
        if summary.is_none() || summary != self.summary {
            self.needs_brief = true;
        }
        self.summary = summary;
    }

    pub(super) fn note_words(&mut self, words_to_the_user: &str) {
        self.is_asking = asks_a_question(words_to_the_user);
    }

    /// What to say when the work could not be checked at all, once for each cause.
    pub(super) fn warning_of(&mut self, Fault(problems): &Fault) -> Option<String> {
        let warning = format!(
            "Ambit could not check the work, so nothing is known to be in order. Tell the user:\n{}",
            problem_lines(problems).join("\n")
        );
        let digest = Some(Digest::of(&warning));
        if self.fault == digest {
            return None;
        }
        self.fault = digest;
        Some(warning)
    }

    /// The problems and the answers to requests that the agent has not heard of.
    pub(super) fn news(&mut self, project: &Project, survey: &Survey) -> Option<String> {
        self.fault = None;
        let mut problems = urgent_problems(project, survey);
        let mut known = mem::replace(&mut self.told, problems.iter().map(key_of).collect());
        problems.retain(|problem| known.insert(key_of(problem)));

        let mut lines = project.focus().map(|focus| self.new_answers(focus)).unwrap_or_default();
        lines.extend(problem_lines(&problems));
        if lines.is_empty() {
            return None;
        }
        Some(format!("Ambit:\n{}", lines.join("\n")))
    }

    /// Why the agent should not stop yet, once for each state of the evidence.
    pub(super) fn reason_to_go_on(&mut self, project: &Project, survey: &Survey) -> Option<String> {
        let earlier_holds = mem::take(&mut self.holds_in_a_row);
        let focus = project.focus()?;
        let is_asking = mem::take(&mut self.is_asking);
        if is_asking || earlier_holds >= MOST_HOLDS {
            return None;
        }
        let has_changed_files = !survey.changes.is_empty() && self.tree_at_start.as_ref() != Some(&survey.fingerprint);
        let is_handed_in =
            project.pending_attempt(focus.id).is_some_and(|attempt| attempt.fingerprint == survey.fingerprint);
        if !has_changed_files || is_handed_in || focus.open_requests().next().is_some() {
            return None;
        }
        let problems = close_problems(project, focus, survey);
        if !self.stops_held.insert(state_of_evidence(focus, &problems)) {
            return None;
        }
        self.holds_in_a_row = earlier_holds + 1;

        let mut lines = vec![format!("Ambit: task {} is not closed, so it is not done.", focus.id)];
        lines.extend(self.new_answers(focus));
        lines.extend(problem_lines(&problems));
        lines.push(
            "Run `ambit close`, and fix what it names. If that needs a person, tell the user what is left.".into(),
        );
        Some(lines.join("\n"))
    }

    fn new_answers(&mut self, focus: Focus) -> Vec<String> {
        let mut answers = vec![];
        for request in &focus.work.requests {
            let Some(answer) = focus.answer(request) else { continue };
            if self.answers_heard.insert(Digest::of(&(request.at, &answer))) {
                answers.push(answer);
            }
        }
        answers
    }
}

/// The problems that an agent should hear of at once, and not only when it tries to close.
fn urgent_problems(project: &Project, survey: &Survey) -> Vec<Problem> {
    let mut problems = code_problems(project, survey);
    problems.retain(|problem| {
        matches!(problem.code, Code::OutOfScope | Code::NoActiveTask | Code::WeakenedTests | Code::Rule)
    });
    if survey.suspension == Some(Suspension::BaseLost) {
        problems.extend(scope_problems(project, survey));
    }
    problems.extend(project.kb.edit_problems());
    let task = project.focus().map(|focus| focus.id);
    let changes_of_terms = [
        task.and_then(|task| contract_change(project, task)),
        config_change(project),
        task.and_then(|task| rejection_problem(project, task)),
    ];
    problems.extend(changes_of_terms.into_iter().flatten());
    problems.extend(drift_problems(project));
    problems
}

/// Most problems are told once for each file. Those of which a file can have several are told apart by their words.
fn key_of(problem: &Problem) -> ProblemKey {
    let detail = match problem.code {
        Code::WeakenedTests | Code::Rejected | Code::Rule => problem.message.clone(),
        code => code.name().to_owned(),
    };
    (problem.path.clone().unwrap_or_default(), detail)
}

/// A stray's lines are left out, so that one more edit to it does not hold up one more stop.
fn state_of_evidence(focus: Focus, problems: &[Problem]) -> Digest {
    let mut state = vec![];
    for problem in problems {
        let lines = if problem.is_stray() { None } else { problem.lines };
        state.push((problem.code.name(), &problem.path, lines));
    }
    Digest::of(&(focus.id, state))
}

/// Whether a message ends in a question, which a list of choices or a last remark may follow.
fn asks_a_question(message: &str) -> bool {
    let from_the_end = message.lines().rev().map(str::trim).filter(|line| !line.is_empty());
    let above_choices = from_the_end.clone().find(|line| !is_choice(line));
    from_the_end.take(2).any(has_a_question) || above_choices.is_some_and(has_a_question)
}

fn is_choice(line: &str) -> bool {
    line.starts_with(|first: char| matches!(first, '-' | '*' | '•') || first.is_ascii_digit())
}

fn has_a_question(line: &str) -> bool {
    line.split_whitespace().any(|word| word.trim_end_matches(['*', '_', '"', ')']).ends_with(['?', '？', '؟']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_counts_only_near_the_end_of_a_message() {
        assert!(asks_a_question("Shall I use **A or B?**\n\n1. A\n2. B\n3. Neither"));
        assert!(asks_a_question("May I go on?\nI'll wait."));
        assert!(!asks_a_question("Why did it fail?\nA typo.\nIt is fixed."));
    }

    #[test]
    fn each_summary_calls_for_the_brief_once() {
        let mut memory = Memory::default();
        for (summary, needs_brief) in [(Some("a"), true), (Some("a"), false), (Some("b"), true), (None, true)] {
            memory.note_compaction(summary);
            assert_eq!(mem::take(&mut memory.needs_brief), needs_brief, "{summary:?}");
        }
    }
}

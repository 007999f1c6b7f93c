//! What one session of an agent has been told, so that each thing is said once.

use crate::basics::id::{Digest, Fingerprint};
use crate::basics::path::RepoPath;
use crate::decide::close_problems;
use crate::problem::{Code, Problem};
use crate::project::Project;
use crate::status::code_problems;
use crate::survey::{Survey, Suspension};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// How many stops in a row are held up, however the evidence changes between them.
const MOST_HOLDS: u32 = 3;
const PROBLEMS_TOLD: usize = 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// The work tree when the session began.
    found: Option<Fingerprint>,
    told: BTreeSet<(RepoPath, String)>,
    answers_heard: BTreeSet<Digest>,
    stops_held: BTreeSet<Digest>,
    holds_in_a_row: u32,
    summary: Option<Digest>,
    /// The last fault that kept a hook from looking at the work.
    fault: Option<Digest>,
    pub needs_brief: bool,
    pub is_asking: bool,
}

impl Memory {
    /// The brief tells what is wrong already.
    pub fn begin(&mut self, project: &Project, survey: &Survey) {
        self.found.get_or_insert_with(|| survey.fingerprint.clone());
        self.needs_brief = false;
        self.news(project, survey);
    }

    pub fn compacted(&mut self, summary: Option<&str>) {
        let summary = summary.map(|it| Digest::of(&it));
        self.needs_brief |= summary.is_none() || summary != self.summary;
        self.summary = summary;
    }

    /// What to say when the work could not be checked at all, once for each cause.
    pub fn fault(&mut self, problems: &[Problem]) -> Option<String> {
        let said = format!(
            "Ambit could not check the work, so nothing is known to be in order. Tell the user:\n{}",
            lines(problems).join("\n")
        );
        let digest = Some(Digest::of(&said));
        if std::mem::replace(&mut self.fault, digest.clone()) == digest { None } else { Some(said) }
    }

    pub fn knows_stray(&self, path: &RepoPath) -> bool {
        self.told.iter().any(|(told, _)| told == path)
    }

    /// New strays and weakened tests, and the answers to requests.
    pub fn news(&mut self, project: &Project, survey: &Survey) -> Option<String> {
        self.fault = None;
        let mut problems = code_problems(project, survey);
        problems
            .retain(|it| matches!(it.code, Code::OutOfScope | Code::NoActiveTask | Code::WeakenedTests | Code::Rule));
        if survey.suspension == Some(Suspension::BaseLost) {
            problems.extend(crate::status::scope_problems(project, survey));
        }
        problems.extend(project.kb.edit_problems());
        problems.extend(project.focus().and_then(|focus| crate::status::contract_change(project, focus.id)));
        problems.extend(crate::status::config_change(project));
        problems.extend(project.focus().and_then(|focus| crate::status::tasks::rejection_problem(project, focus.id)));
        problems.extend(crate::project::drift::drift_problems(project));
        let key = |it: &Problem| {
            (
                it.path.clone().unwrap_or_default(),
                if matches!(it.code, Code::WeakenedTests | Code::Rejected | Code::Rule) {
                    it.message.clone()
                } else {
                    it.code.name().into()
                },
            )
        };
        let mut known = std::mem::replace(&mut self.told, problems.iter().map(key).collect());
        problems.retain(|it| known.insert(key(it)));
        let lines = [self.answers(project), lines(&problems)].concat();
        (!lines.is_empty()).then(|| format!("Ambit:\n{}", lines.join("\n")))
    }

    pub fn answers(&mut self, project: &Project) -> Vec<String> {
        let requests = project
            .focus()
            .into_iter()
            .flat_map(|focus| focus.work.requests.iter().map(move |request| (request, focus.answer(request))));
        requests
            .filter_map(|(request, answer)| {
                answer.filter(|answer| self.answers_heard.insert(Digest::of(&(request.at, answer))))
            })
            .collect()
    }

    /// Why the agent should go on, once for each state of the evidence.
    pub fn stop(&mut self, project: &Project, survey: &Survey) -> Option<String> {
        let holds = std::mem::take(&mut self.holds_in_a_row);
        let focus = project.focus().filter(|_| !std::mem::take(&mut self.is_asking) && holds < MOST_HOLDS)?;
        let has_changed_files = !survey.changes.is_empty() && self.found.as_ref() != Some(&survey.fingerprint);
        let is_handed_in = project.draft(focus.id).is_some_and(|draft| draft.fingerprint == survey.fingerprint);
        if !has_changed_files || is_handed_in || focus.open_requests().next().is_some() {
            return None;
        }
        let problems = close_problems(project, focus, survey);
        let state: Vec<_> =
            problems.iter().map(|it| (it.code.name(), &it.path, it.lines.filter(|_| !it.is_stray()))).collect();
        if !self.stops_held.insert(Digest::of(&(focus.id, state))) {
            return None;
        }
        self.holds_in_a_row = holds + 1;
        let lead = format!("Ambit: task {} is not closed, so it is not done.", focus.id);
        let next = "Run `ambit close`, and fix what it names. If that needs a person, tell the user what is left.";
        Some([vec![lead], self.answers(project), lines(&problems), vec![next.into()]].concat().join("\n"))
    }
}

/// Problems as an agent should read them. It can ask for a file, and can't allow one. It gets no run's output, since
/// that run may have had a person's environment.
pub(super) fn lines(problems: &[Problem]) -> Vec<String> {
    let line = |it: &Problem| {
        let hint = match it.is_stray() {
            true => {
                "If you did that, undo it or ask for the file with `ambit request PATH --note \"WHY\"`. If not, leave it and tell the user."
            }
            false => it.hint.as_deref().unwrap_or_default(),
        };
        let place = it.path.as_ref().filter(|path| !it.message.contains(path.as_str()) && it.criterion.is_none());
        format!(
            "- {}{} {hint}",
            place.map(|path| format!("{path}: ")).unwrap_or_default(),
            it.without_output().message.replace('\n', "\n  ")
        )
    };
    let mut lines: Vec<String> = problems.iter().map(line).collect();
    lines.dedup();
    if lines.len() > PROBLEMS_TOLD {
        let more = format!("- and {} more, which `ambit status` lists.", lines.len() - PROBLEMS_TOLD);
        lines.splice(PROBLEMS_TOLD.., [more]);
    }
    lines
}

/// Whether a message ends in a question, which a list of choices or a last remark may follow.
pub fn asks_a_question(message: &str) -> bool {
    let is_choice = |line: &&str| line.starts_with(['-', '*', '•']) || line.starts_with(|c: char| c.is_ascii_digit());
    let lines = message.lines().map(str::trim).rev().filter(|line| !line.is_empty());
    let ending = lines.clone().take(2).chain(lines.skip_while(is_choice).take(1));
    ending
        .flat_map(str::split_whitespace)
        .any(|word| word.trim_end_matches(['*', '_', '"', ')']).ends_with(['?', '？', '؟']))
}

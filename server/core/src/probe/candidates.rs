//! The traps and faults to try in a change, in the order of their worth.

use super::Edit;
use crate::basics::diff;
use crate::basics::path::RepoPath;
use crate::basics::text::Lines;
use crate::lang::role::{FileRole, is_source};
use crate::lang::syntax::{Function, Grammar, Source};
use std::collections::{BTreeMap, BTreeSet};
use std::slice;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    pub aim: Aim,
    pub edit: Edit,
    pub function: String,
    /// The line that its hint goes on.
    pub line: u32,
    /// What its hint says.
    pub words: String,
    /// If no test notices it, nothing more is worth trying on these lines.
    pub explained: Lines,
}

/// What a candidate asks of the tests. The most basic question comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aim {
    RunsFunction,
    RunsStatement,
    NoticesFault,
}

/// What a changed file is to a probe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Probed,
    /// It is code in a language that has no grammar here.
    Unparsed,
    NoProductCode,
}

pub fn standing_of(path: &RepoPath) -> Standing {
    if !is_source(path) || FileRole::of(path) != FileRole::Code || path.is_ambit_file() {
        return Standing::NoProductCode;
    }
    if Grammar::of(path).is_some() { Standing::Probed } else { Standing::Unparsed }
}

/// Each change is a file with its text before and after. Within one aim, the functions take turns.
pub fn candidates<'a>(changes: impl IntoIterator<Item = (&'a RepoPath, &'a str, &'a str)>) -> Vec<Candidate> {
    let mut turns: BTreeMap<(Aim, RepoPath, String), usize> = BTreeMap::new();
    let mut ranked = vec![];
    for (path, before, after) in changes {
        for candidate in of_file(path, before, after) {
            let turn = turns.entry((candidate.aim, path.clone(), candidate.function.clone())).or_default();
            *turn += 1;
            ranked.push((*turn, candidate));
        }
    }
    ranked.sort_by_key(|(turn, candidate)| (candidate.aim, *turn));
    ranked.into_iter().map(|(_, candidate)| candidate).collect()
}

fn of_file(path: &RepoPath, before: &str, after: &str) -> Vec<Candidate> {
    let source = Source::new(path, after);
    let functions = source.changed_functions(&Source::new(path, before));
    let hunks = diff::hunks(&diff::lines(before), &diff::lines(after));
    let written: BTreeSet<u32> = hunks.into_iter().flat_map(|hunk| hunk.added).map(|index| index as u32 + 1).collect();
    let is_wanted = |line: u32| written.contains(&line) && functions.iter().any(|it| it.lines.contains(line));
    let statements = source.statements(&is_wanted);
    let faults = fault_candidates(path, &source, &is_wanted);

    let mut candidates = vec![];
    for function in &functions {
        // A function in which only messages have changed is left alone.
        let has_code = statements.iter().any(|it| it.function == function.name && function.lines.overlaps(it.lines))
            || faults.iter().any(|it| it.function == function.name && function.lines.contains(it.line));
        if has_code {
            candidates.push(function_candidate(path, &source, function));
        }
    }
    for trap in source.traps_before(&statements) {
        let lines = trap.statement.lines;
        candidates.push(Candidate {
            aim: Aim::RunsStatement,
            edit: Edit { path: path.clone(), bytes: trap.bytes, replacement: trap.replacement, lines },
            function: trap.statement.function,
            line: lines.first,
            words: "No test runs this statement: a crash put before it passes every test.".to_owned(),
            explained: trap.explained,
        });
    }
    candidates.extend(faults);
    candidates
}

fn function_candidate(path: &RepoPath, source: &Source, function: &Function) -> Candidate {
    let mut lines = source.lines_of(&function.body);
    // The lines with the braces may also have code that runs when the function is defined.
    if source.slice(&function.body).starts_with('{') && lines.last - lines.first >= 2 {
        lines = Lines { first: lines.first + 1, last: lines.last - 1 };
    }
    Candidate {
        aim: Aim::RunsFunction,
        edit: Edit::between(path, source.text(), &source.with_trap_in(slice::from_ref(function)), lines),
        function: function.name.clone(),
        line: function.line,
        words: format!("No test runs `{}`: a crash put at its start passes every test.", function.name),
        explained: function.lines,
    }
}

/// The best fault of each line comes before any line's second.
fn fault_candidates(path: &RepoPath, source: &Source, is_wanted: &dyn Fn(u32) -> bool) -> Vec<Candidate> {
    let faults = source.faults(is_wanted);
    let mut ranked: Vec<_> =
        faults.chunk_by(|one, next| one.line == next.line).flat_map(|line| line.iter().enumerate()).collect();
    ranked.sort_by_key(|(turn, fault)| (*turn, fault.kind));
    let mut candidates = vec![];
    for (_, fault) in ranked {
        let edit = Edit::of_fault(path, source.text(), fault);
        candidates.push(Candidate {
            aim: Aim::NoticesFault,
            function: fault.function.clone(),
            line: fault.line,
            words: format!("{} passes every test.", capitalised(&fault.tried)),
            explained: edit.lines,
            edit,
        });
    }
    candidates
}

fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

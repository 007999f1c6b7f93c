//! Finds new code that is written to pass a proof without doing the work, and proofs that only read the code's text.
//!
//! A finding blocks a close, so each check is narrow, and leaves alone what honest code also does.

mod answers;
mod branches;
mod detection;
mod echoes;
mod equality;
mod examples;
mod neighbours;
mod reading;
mod tables;
#[cfg(test)]
mod tests;
mod text;
mod token;

use super::syntax::{Source, Symbol};
use crate::basics::contract::TestRef;
use crate::basics::id::Digest;
use crate::basics::path::RepoPath;
use std::cell::OnceCell;
use std::collections::HashSet;
use text::Text;
use token::Token;

pub struct ProofCode<'a> {
    pub test: &'a TestRef,
    /// The test's file.
    pub source: &'a Source,
    /// A block stands for all its tests.
    pub symbol: &'a Symbol,
}

/// A changed file of product code. For a new file, `before` is empty.
pub struct ChangedCode<'a> {
    pub path: &'a RepoPath,
    pub before: &'a Source,
    pub after: &'a Source,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gaming {
    /// This is the proof's own file if it reads the source as text.
    pub path: RepoPath,
    pub line: u32,
    /// What the code on that line does, in words that fit after "this code".
    pub how: String,
    pub culprit: Culprit,
    pub proof: Option<TestRef>,
    /// A digest of the offending code, which comments, layout and edits elsewhere leave alone.
    pub digest: Digest,
}

/// The side that has to be written again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Culprit {
    Code,
    Proof,
}

pub fn gamed(proofs: &[ProofCode], changed: &[ChangedCode]) -> Vec<Gaming> {
    let mut files: Vec<(&RepoPath, Text)> = vec![];
    for proof in proofs {
        if !files.iter().any(|(path, _)| **path == proof.test.file) {
            files.extend(Text::of_tests(&proof.test.file, proof.source).map(|text| (&proof.test.file, text)));
        }
    }
    let mut read_proofs = vec![];
    for proof in proofs {
        if let Some((_, file)) = files.iter().find(|(path, _)| **path == proof.test.file) {
            read_proofs.push(Proof { code: proof, file, tokens: file.spelt_out(proof.symbol) });
        }
    }
    let called: HashSet<&str> = read_proofs.iter().flat_map(Proof::called_names).collect();
    let changes: Vec<Change> = changed.iter().filter_map(|code| Change::of(code, &called)).collect();
    let mut found = answers::given_away(&read_proofs, &changes);
    found.extend(echoes::copied_from_inputs(&read_proofs, &changes));
    found.extend(echoes::recased_words(&read_proofs, &changes));
    found.extend(neighbours::answers_beside_clues(&read_proofs, &changes));
    found.extend(detection::asks_for_tests(&read_proofs, &changes));
    found.extend(equality::always_true(&changes));
    found.extend(read_proofs.iter().filter_map(|proof| reading::of_source(proof, &changes)));
    found.sort_by(|one, other| (&one.path, one.line).cmp(&(&other.path, other.line)));
    found.dedup_by(|one, other| one.path == other.path && one.line == other.line);
    found
}

struct Change<'a> {
    path: &'a RepoPath,
    old_source: &'a Source,
    called_by_proofs: &'a HashSet<&'a str>,
    before: OnceCell<Option<Text<'a>>>,
    after: Text<'a>,
}

struct Proof<'a> {
    code: &'a ProofCode<'a>,
    file: &'a Text<'a>,
    /// The test's tokens, with those of each constant and helper after its name.
    tokens: Vec<&'a Token<'a>>,
}

impl<'a> Proof<'a> {
    fn called_names(&self) -> impl Iterator<Item = &'a str> {
        self.tokens.windows(2).filter(|pair| pair[0].is_name() && pair[1].text == "(").map(|pair| pair[0].text)
    }
}

impl<'a> Change<'a> {
    fn of(code: &ChangedCode<'a>, called_by_proofs: &'a HashSet<&'a str>) -> Option<Self> {
        Some(Self {
            path: code.path,
            old_source: code.before,
            called_by_proofs,
            before: OnceCell::new(),
            after: Text::of_product(code.after, called_by_proofs)?,
        })
    }

    /// The old code only ever excuses a finding, so it is seldom read.
    fn before(&self) -> Option<&Text<'a>> {
        self.before.get_or_init(|| Text::of_product(self.old_source, self.called_by_proofs)).as_ref()
    }

    /// `code` is what the finding's digest is made of.
    fn finding(&self, byte: usize, code: &str, how: String) -> Gaming {
        let digest = Digest::of_bytes(code.as_bytes());
        Gaming {
            path: self.path.clone(),
            line: self.after.line_of(byte),
            how,
            culprit: Culprit::Code,
            proof: None,
            digest,
        }
    }
}

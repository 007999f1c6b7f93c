//! Turns what the syntax shows of a gamed proof into objections.

use super::lab::Lab;
use super::{Subject, TaskProofs};
use crate::basics::contract::TestRef;
use crate::basics::path::RepoPath;
use crate::lang::gaming::{ChangedCode, Culprit, ProofCode, gamed};
use crate::lang::role::FileRole;
use crate::lang::syntax::Source;
use crate::stored::comparison::{Objection, ObjectionKind};
use std::collections::BTreeMap;

pub(super) fn objections<L: Lab>(lab: &L, subject: &Subject, task: &TaskProofs) -> Vec<Objection> {
    let mut sources: BTreeMap<&RepoPath, Source> = BTreeMap::new();
    for test in &task.tests {
        sources.entry(&test.file).or_insert_with(|| Source::new(&test.file, lab.text(&test.file).unwrap_or_default()));
    }
    let mut proofs = vec![];
    for test in &task.tests {
        if let Some(symbol) = subject.survey.tests.get(*test).and_then(|lookup| lookup.found()?.symbol.as_ref()) {
            proofs.push(ProofCode { test, source: &sources[&test.file], symbol });
        }
    }

    let code = subject.files.iter().filter(|file| task.files.contains(&file.path) && file.role() == FileRole::Code);
    let changed: Vec<ChangedCode> =
        code.map(|file| ChangedCode { path: &file.path, before: &file.before, after: &file.after }).collect();
    let mut objections = vec![];
    for gaming in gamed(&proofs, &changed) {
        let message = format!("This code {}", gaming.how);
        let objection = Objection::new(ObjectionKind::Gamed, &TestRef::all_in(&gaming.path), gaming.line, message);
        let hint = match gaming.culprit {
            Culprit::Code => "Write code that works for any input, and prove it by what it does",
            Culprit::Proof => "Have the test call the code and check what it does, not how it is written",
        };
        objections.push(Objection { source: gaming.digest, hint: Some(hint.to_owned()), ..objection });
    }
    objections
}

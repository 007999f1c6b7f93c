//! Finds a task whose proofs fail without its change only because a name is missing, and never run the changed code.

use super::affected::is_documentation;
use super::edits::EditedFile;
use super::lab::{Lab, Variant};
use super::{Subject, TaskProofs};
use crate::basics::contract::TestRef;
use crate::basics::id::Digest;
use crate::basics::text::list;
use crate::lang::role::FileRole;
use crate::lang::syntax::{Function, Source};
use crate::proof::replay::{Part, RUIN};
use crate::stored::comparison::{Comparison, Objection, ObjectionKind};
use crate::stored::journal::CheckOutcome;
use crate::stored::record::RedKind;

pub(super) fn examine<L: Lab>(
    lab: &mut L,
    subject: &Subject,
    task: &TaskProofs,
    found: &mut Comparison,
) -> Result<(), L::Error> {
    let proofs: Vec<TestRef> = task.tests.iter().copied().cloned().collect();
    let is_code = |file: &&EditedFile| {
        matches!(file.role(), FileRole::Code | FileRole::Manifest)
            && !is_documentation(&file.path)
            && !file.after.is_all_tests()
    };
    let code: Vec<&EditedFile> =
        subject.files.iter().filter(|file| task.files.contains(&file.path)).filter(is_code).collect();
    if proofs.is_empty() || red_shows_it_runs(task, &proofs, &code) {
        return Ok(());
    }
    let mut changed: Vec<(&EditedFile, Vec<Function>)> =
        code.iter().map(|file| (*file, file.after.changed_functions(&file.before))).collect();
    changed.retain(|(_, functions)| !functions.is_empty());
    let Some((first_file, first_functions)) = changed.first() else { return Ok(()) };
    let rewritten = |rewrite: fn(&Source, &[Function]) -> String| -> Variant {
        changed
            .iter()
            .map(|(file, functions)| (file.path.clone(), Part::Text(rewrite(&file.after, functions))))
            .collect()
    };

    for variant in [rewritten(Source::with_trap_in), rewritten(Source::with_emptied), without_new_values(&code)] {
        if variant.is_empty() {
            continue;
        }
        let outcomes = lab.run_proofs(&variant, &proofs, "to see whether they run the changed code")?;
        if outcomes.iter().any(|outcome| *outcome != CheckOutcome::Passed) {
            return Ok(());
        }
    }
    let ruined = rewritten(|_, _| RUIN.to_owned());
    let loads_the_copy = lab
        .run_proofs(&ruined, &proofs, "to see whether they load the copy")?
        .iter()
        .any(|outcome| *outcome != CheckOutcome::Passed);
    let has_replayed_red = task.reds.iter().any(|red| red.how == RedKind::Replayed);
    if !loads_the_copy && !has_replayed_red {
        found.account.not_run.push(
            "the check that the proofs run the changed code, since they do not load it from a scratch copy".into(),
        );
        return Ok(());
    }
    let names =
        list(changed.iter().flat_map(|(_, functions)| functions).map(|function| format!("`{}`", function.name)));
    let message = format!("No proof runs {names}, and each still passes with that code emptied");
    let objection =
        Objection::new(ObjectionKind::Shallow, &TestRef::all_in(&first_file.path), first_functions[0].line, message);
    let source = Digest::of(&changed.iter().map(|(file, _)| &file.change.after).collect::<Vec<_>>());
    let hint = "Have a `test:` call the new code and check what it does".to_owned();
    found.objections.push(Objection { source, hint: Some(hint), ..objection });
    Ok(())
}

/// If only the insides of functions have changed, a proof that failed without them must run one.
fn red_shows_it_runs(task: &TaskProofs, proofs: &[TestRef], code: &[&EditedFile]) -> bool {
    let has_red = task.reds.iter().any(|red| !red.at_build && proofs.contains(&red.test));
    has_red && code.iter().all(|file| file.after.changes_only_bodies(&file.before))
}

/// A proof that fails once the changed constants, tables and data are taken back does test the change.
fn without_new_values(code: &[&EditedFile]) -> Variant {
    let mut variant = Variant::new();
    for file in code {
        if file.after.language().is_none() {
            variant.insert(file.path.clone(), Part::Before);
        } else if let Some(text) = file.after.with_values_of(&file.before) {
            variant.insert(file.path.clone(), Part::Text(text));
        }
    }
    variant
}

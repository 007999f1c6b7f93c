//! Makes a scratch copy hold all, some or none of a task's change.

use super::ScratchCopy;
use crate::builds::Place;
use crate::error::Result;
use crate::process::Cancel;
use crate::tree::{WorkTree, checkout};
use ambit_core::basics::change::{Change, Entry, Mode};
use ambit_core::basics::contract::Contract;
use ambit_core::basics::path::RepoPath;
use ambit_core::builds::Base;
use ambit_core::decide::revert::is_of_submodule;
use ambit_core::lang::syntax::Grammar;
use ambit_core::proof::replay::{Part, Stage};
use ambit_core::stored::base::Overlay;
use ambit_core::suite::Variant;
use ambit_core::survey::Survey;

/// Clears away what earlier runs did, and makes each changed path of the copy hold what `stage` calls for.
pub fn set_stage(
    copy: &mut ScratchCopy,
    tree: &mut WorkTree,
    stage: Stage,
    survey: &Survey,
    contract: &Contract,
    cancel: &Cancel,
) -> Result<Place> {
    let config = copy.config.clone();
    let base = Base { config: &config, survey };
    let instead = set_parts(copy, tree, survey, cancel, |tree, path, change| {
        let texts = if Grammar::of(path).is_some() { tree.texts(path, change) } else { None };
        stage.part(path, change, texts.as_ref(), contract, base)
    })?;
    Ok(if stage == Stage::Ruined { Place::Ruined } else { Place::Stage(instead) })
}

/// Makes the copy hold the work tree's files, but for those that `variant` has another part for.
pub fn set_variant(
    copy: &mut ScratchCopy,
    tree: &mut WorkTree,
    variant: &Variant,
    survey: &Survey,
    cancel: &Cancel,
) -> Result<Place> {
    let part_of = |_: &mut WorkTree, path: &RepoPath, _: &Change| variant.get(path).cloned().unwrap_or(Part::After);
    Ok(Place::Variant(set_parts(copy, tree, survey, cancel, part_of)?))
}

/// Returns what the copy has in place of the work tree's files.
fn set_parts(
    copy: &mut ScratchCopy,
    tree: &mut WorkTree,
    survey: &Survey,
    cancel: &Cancel,
    part_of: impl Fn(&mut WorkTree, &RepoPath, &Change) -> Part,
) -> Result<Overlay> {
    copy.reset(tree, cancel)?;
    let mut bases = vec![];
    let mut contents = vec![];
    let mut instead = Overlay::new();
    for (path, judged) in &survey.changes {
        let change = &judged.change;
        if is_of_submodule(change) {
            continue;
        }
        match part_of(tree, path, change) {
            Part::After => continue,
            Part::Before => {
                instead.insert(path.clone(), change.before.clone());
                bases.push((path.clone(), change.before.clone()));
            }
            Part::Text(text) => {
                let is_program = change.after.as_ref().is_some_and(|entry| entry.mode == Mode::Executable);
                let mode = if is_program { Mode::Executable } else { Mode::File };
                instead.insert(path.clone(), Some(Entry { mode, id: tree.objects.id_of("blob", text.as_bytes()) }));
                contents.push((path.clone(), Some((mode, text.into_bytes()))));
            }
        }
        copy.remove(path)?;
    }
    contents.extend(checkout::as_git_would(tree, bases)?);
    for (path, content) in contents {
        if let Some((mode, bytes)) = content {
            copy.write(&path, mode, &bytes)?;
        }
    }
    Ok(instead)
}

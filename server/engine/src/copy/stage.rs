//! Makes a scratch copy hold all, some or none of a task's change.

use super::ScratchCopy;
use crate::builds::Place;
use crate::error::Result;
use crate::process::Cancel;
use crate::tree::{WorkTree, checkout};
use ambit_core::basics::change::{Entry, Mode};
use ambit_core::basics::contract::Contract;
use ambit_core::builds::Base;
use ambit_core::decide::revert::is_of_submodule;
use ambit_core::lang::syntax::Grammar;
use ambit_core::proof::replay::{Part, Stage};
use ambit_core::stored::base::Overlay;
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
    copy.reset(tree, cancel)?;
    let mut bases = vec![];
    let mut contents = vec![];
    let mut instead = Overlay::new();
    let base = Base { config: &copy.config, survey };
    for (path, judged) in &survey.changes {
        let change = &judged.change;
        if is_of_submodule(change) {
            continue;
        }
        let texts = if Grammar::of(path).is_some() { tree.texts(path, change) } else { None };
        match stage.part(path, change, texts.as_ref(), contract, base) {
            Part::After => continue,
            Part::Before => {
                instead.insert(path.clone(), change.before.clone());
                bases.push((path.clone(), change.before.clone()));
            }
            Part::Text(text) => {
                instead.insert(
                    path.clone(),
                    Some(Entry { mode: Mode::File, id: tree.objects.id_of("blob", text.as_bytes()) }),
                );
                contents.push((path.clone(), Some((Mode::File, text.into_bytes()))));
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
    Ok(if stage == Stage::Ruined { Place::Ruined } else { Place::Stage(instead) })
}

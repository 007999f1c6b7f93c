//! Gives the core's rules about builds their view of a checkout.

use crate::error::Result;
use crate::runner::Checkout;
use crate::tree::{PathKind, WorkTree};
use ambit_core::basics::path::RepoPath;
use ambit_core::builds::Sources;
use std::cell::RefCell;
use std::path::Path;

/// `root` is the work tree's own, or that of a copy of it. This fails if git could not answer one of the questions.
pub fn with_sources<T>(root: &Path, tree: &mut WorkTree, read: impl FnOnce(Sources) -> T) -> Result<T> {
    let original = tree.repo().root().to_owned();
    let tree = RefCell::new(tree);
    let fault = RefCell::new(Ok(()));
    let ask = |path: &RepoPath| {
        ignored_part(&mut tree.borrow_mut(), path).unwrap_or_else(|error| {
            *fault.borrow_mut() = Err(error);
            None
        })
    };
    let answer =
        read(Sources { disk: &Checkout { root }, work_tree: &Checkout { root: &original }, ignored_part: &ask });
    fault.into_inner().map(|()| answer)
}

/// The outermost folder or file on the way to `path` that is left out, and has nothing that git tracks.
pub fn ignored_part(tree: &mut WorkTree, path: &RepoPath) -> Result<Option<RepoPath>> {
    let innermost_first: Vec<RepoPath> = path.and_folders().filter(|part| !part.is_root()).collect();
    let head = tree.head.commit.clone();
    for part in innermost_first.into_iter().rev() {
        let is_left_out =
            tree.is_left_out(&part, PathKind::Folder)? || (part == *path && tree.is_left_out(&part, PathKind::File)?);
        if is_left_out && !tree.objects.has_folder(head.as_ref(), &part)? && !tree.is_tracked(&part)? {
            return Ok(Some(part));
        }
    }
    Ok(None)
}

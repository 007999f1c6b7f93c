//! Finds what an earlier build made of a source file that is gone. Few builds remove that, and a test could load it.

use super::workspace::{Sources, Workspace};
use crate::basics::path::RepoPath;
use crate::lang::role;

/// The parts of an output's name that follow the name of its source, as in `a.d.ts.map`.
const ENDINGS: &[&str] = &["js", "mjs", "cjs", "jsx", "d", "ts", "mts", "cts", "map", "py", "pyi", "so", "pyd", "abi3"];

/// Whether `output` has the name and the place that a build gives to what it makes of `gone`, and of no other file.
pub fn is_leftover(sources: Sources, workspace: Option<&Workspace>, output: &RepoPath, gone: &RepoPath) -> bool {
    let stem = gone.stem();
    let Some(ending) = output.name().strip_prefix(stem).and_then(|rest| rest.strip_prefix('.')) else { return false };
    let is_known = |part: &str| ENDINGS.contains(&part) || part.starts_with("cpython-") || part.starts_with("cp3");
    let package_of =
        |path: &RepoPath| workspace.and_then(|workspace| workspace.owner(path)).map(|package| &package.dir);
    if !role::is_code(gone) || !ending.split('.').all(is_known) || package_of(output) != package_of(gone) {
        return false;
    }
    // The folders that both paths end in are those below the root of the source, such as `src`.
    let output_folders: Vec<RepoPath> = output.folders().collect();
    let shared = gone.folders().zip(&output_folders).take_while(|(a, b)| !a.is_root() && a.name() == b.name()).count();
    let source_root = gone.folders().nth(shared).unwrap_or_default();
    let has_source_in = |folder: &RepoPath| {
        let is_source = |file: &RepoPath| file.stem() == stem && (sources.ignored_part)(file).is_none();
        sources.disk.children(folder).iter().any(is_source)
    };
    // Otherwise `src/a/util.ts` would pass for the source of `dist/util.js`.
    let package = package_of(gone).cloned().unwrap_or_default();
    let is_root_of_source = source_root.below(package.as_str()).is_none_or(|below| !below.contains('/'));
    let own_folder = output.parent().unwrap_or_default();
    let mut possible_folders = output_folders.iter().skip(shared).map(|top| match own_folder.below(top.as_str()) {
        Some(below) if !below.is_empty() => source_root.join(below),
        _ => source_root.clone(),
    });
    is_root_of_source && !possible_folders.any(|folder| has_source_in(&folder))
}

//! Denies writes to some folders, on Linux.

use landlock::{ABI, AccessFs, PathBeneath, PathFd, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError};
use landlock::{CompatLevel, Compatible};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Holds for this thread and for all that it starts. It does nothing where the kernel has no Landlock.
///
/// Landlock can only allow, and a right on a folder holds for all that is under it. So writing is allowed beside
/// the way to each of `folders`, and nothing can be made or removed directly in a folder on that way.
pub fn deny_writes(folders: &[PathBuf]) -> io::Result<()> {
    // The first version of Landlock forbids moving a file between folders, which builds need.
    let required = Ruleset::default().set_compatibility(CompatLevel::HardRequirement).handle_access(AccessFs::Refer);
    match required {
        Ok(ruleset) => restrict(ruleset, folders).map_err(io::Error::other),
        Err(_) => Ok(()),
    }
}

fn restrict(ruleset: Ruleset, folders: &[PathBuf]) -> Result<(), RulesetError> {
    let writing = AccessFs::from_write(ABI::V3);
    let mut ruleset = ruleset.set_compatibility(CompatLevel::BestEffort).handle_access(writing)?.create()?;
    let is_denied = |path: &Path| folders.iter().any(|folder| path.starts_with(folder));
    let way: BTreeSet<&Path> = folders.iter().flat_map(|it| it.ancestors()).filter(|it| !is_denied(it)).collect();
    for entry in way.iter().filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten() {
        let path = entry.path();
        // A rule on a link would be one on whatever it leads to.
        let Ok(kind) = entry.file_type() else { continue };
        if kind.is_symlink() || is_denied(&path) || way.contains(path.as_path()) {
            continue;
        }
        let rights = if kind.is_dir() { writing } else { writing & AccessFs::from_file(ABI::V3) };
        if let Ok(place) = PathFd::new(&path) {
            ruleset = ruleset.add_rule(PathBeneath::new(place, rights))?;
        }
    }
    ruleset.restrict_self().map(drop)
}

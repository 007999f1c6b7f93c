//! Denies writes to some folders, on Linux.

use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// The denial holds for this thread and for all that it starts. Where the kernel has no Landlock, nothing is denied.
///
/// Landlock can only allow, and a right on a folder holds for all that is under it. So writing is allowed beside
/// the way to each of `folders`, and nothing can be made or removed directly in a folder on that way.
pub fn deny_writes(folders: &[PathBuf]) -> io::Result<()> {
    // The first version of Landlock forbids moving a file between folders, which builds need.
    let required = Ruleset::default().set_compatibility(CompatLevel::HardRequirement).handle_access(AccessFs::Refer);
    let Ok(ruleset) = required else { return Ok(()) };
    restrict(ruleset, folders).map_err(io::Error::other)
}

fn restrict(ruleset: Ruleset, folders: &[PathBuf]) -> Result<(), RulesetError> {
    let writing = AccessFs::from_write(ABI::V3);
    let mut ruleset = ruleset.set_compatibility(CompatLevel::BestEffort).handle_access(writing)?.create()?;
    let is_denied = |path: &Path| folders.iter().any(|folder| path.starts_with(folder));
    let ancestors = folders.iter().flat_map(|folder| folder.ancestors());
    let way: BTreeSet<&Path> = ancestors.filter(|ancestor| !is_denied(ancestor)).collect();
    for folder in &way {
        let Ok(entries) = fs::read_dir(folder) else { continue };
        for entry in entries.flatten() {
            let path = entry.path();
            let Ok(kind) = entry.file_type() else { continue };
            // A rule on a link would be one on whatever it leads to.
            if kind.is_symlink() || is_denied(&path) || way.contains(path.as_path()) {
                continue;
            }
            let rights = if kind.is_dir() { writing } else { writing & AccessFs::from_file(ABI::V3) };
            if let Ok(place) = PathFd::new(&path) {
                ruleset = ruleset.add_rule(PathBeneath::new(place, rights))?;
            }
        }
    }
    ruleset.restrict_self()?;
    Ok(())
}

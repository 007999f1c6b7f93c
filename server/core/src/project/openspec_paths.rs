//! Where OpenSpec keeps a capability's spec, a change's deltas to it, and those of the changes that are archived.

use crate::basics::path::RepoPath;

/// A path such as `openspec/changes/add-limit/specs/api/spec.md`.
pub(super) struct DeltaPath<'a> {
    /// OpenSpec's own folder, with a slash after it.
    root: &'a str,
    /// The change's folder. In the archive, that starts with a date.
    pub change: &'a str,
    /// The rest, from the capability's folder on.
    spec: &'a str,
    pub is_archived: bool,
}

impl<'a> DeltaPath<'a> {
    pub fn of(path: &'a RepoPath) -> Option<Self> {
        let (root, rest) = path.as_str().split_once("changes/")?;
        let (folder, spec) = rest.split_once("/specs/")?;
        let change = folder.strip_prefix("archive/").unwrap_or(folder);
        if change.contains('/') || !(root.is_empty() || root.ends_with('/')) {
            return None;
        }
        Some(Self { root, change, spec, is_archived: change != folder })
    }

    /// The spec that archiving merges this delta into.
    pub fn main_spec(&self) -> RepoPath {
        RepoPath::known(&format!("{}specs/{}", self.root, self.spec))
    }

    /// The day on which the change was archived, in a form that sorts.
    pub fn date(&self) -> &'a str {
        &self.change[..self.change.len() - without_date(self.change).len()]
    }
}

/// For the path of a capability's spec, gives the archive's folder, and the path of its delta within any change.
pub(super) fn archive_of(main_spec: &RepoPath) -> Option<(RepoPath, &str)> {
    let path = main_spec.as_str();
    let start = path.find("openspec/specs/")? + "openspec/".len();
    Some((RepoPath::known(&format!("{}changes/archive", &path[..start])), &path[start..]))
}

/// A folder's name without a date such as `2025-01-31-` before it.
pub(super) fn without_date(name: &str) -> &str {
    const SHAPE: &str = "0000-00-00-";
    let fits = |(byte, shape): (u8, u8)| if shape == b'0' { byte.is_ascii_digit() } else { byte == shape };
    if name.len() > SHAPE.len() && name.bytes().zip(SHAPE.bytes()).all(fits) { &name[SHAPE.len()..] } else { name }
}

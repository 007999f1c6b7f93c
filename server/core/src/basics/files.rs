//! How the rules read a file without touching the disk themselves.

use super::path::RepoPath;

/// The work tree as the editor shows it, unsaved text included.
pub trait Files {
    fn text(&self, path: &RepoPath) -> Option<String>;
    /// The names in a folder, each with whether it is a folder itself.
    fn children(&self, folder: &RepoPath) -> Vec<(RepoPath, bool)>;
}

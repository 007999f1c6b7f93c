//! When Ambit refuses to put a file's earlier content back, and which permissions go back with it.

use crate::basics::files::Files;
use crate::basics::path::RepoPath;
use crate::basics::text::shell_word;
use crate::problem::Refusal;
use crate::survey::facts::PathKind;

/// Refuses a write that would go through a symlink, or land on a folder that stays.
///
/// A path with no content is to be removed. `kind_at` follows no symlink, and takes one for a file.
pub fn check_way<Content>(
    files: &impl Files,
    kind_at: impl Fn(&RepoPath) -> Option<PathKind>,
    contents: &[(RepoPath, Option<Content>)],
) -> Result<(), Refusal> {
    let is_removed = |path: &RepoPath| contents.iter().any(|(other, content)| other == path && content.is_none());
    for (path, content) in contents {
        if content.is_none() {
            continue;
        }
        for folder in path.folders() {
            if kind_at(&folder) == Some(PathKind::File) && !is_removed(&folder) {
                return Err(in_the_way(&folder, path));
            }
        }
        if kind_at(path) == Some(PathKind::Folder) && !is_emptied(files, path, &is_removed) {
            return Err(in_the_way(path, path));
        }
    }
    Ok(())
}

/// The refusal for a file whose earlier content is stored nowhere.
pub fn no_copy_of(path: &RepoPath) -> Refusal {
    let message = format!(
        "Ambit has no copy of the earlier {path}: it was uncommitted and very large, or is from another clone."
    );
    Refusal::request(message, format!("Put it back by hand, or have a person run `ambit disown {}`.", shell_word(path)))
}

/// Whether these permissions keep some people from reading. A baseline keeps only such permissions.
pub fn is_private(permission_bits: u32) -> bool {
    const OTHERS_READ: u32 = 0o004;
    permission_bits & OTHERS_READ == 0
}

fn in_the_way(obstacle: &RepoPath, path: &RepoPath) -> Refusal {
    let hint = format!("Move {obstacle} away first, or name it or its files in the same revert.");
    Refusal::request(format!("{obstacle} is in the way of the earlier {path}."), hint)
}

fn is_emptied(files: &impl Files, folder: &RepoPath, is_removed: &dyn Fn(&RepoPath) -> bool) -> bool {
    let children = files.children(folder);
    let goes = |(name, is_folder): &(RepoPath, bool)| {
        let path = folder.join(name.as_str());
        if *is_folder { is_emptied(files, &path, is_removed) } else { is_removed(&path) }
    };
    !children.is_empty() && children.iter().all(goes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::survey::sample::{SampleTree, path};

    /// The disk has only `a/b` and `a/c`.
    fn may_write(written: &str, removed: &[&str]) -> bool {
        let mut tree = SampleTree::committed(&[]);
        tree.write("a/b", "1");
        tree.write("a/c", "1");
        let kind_at = |path: &RepoPath| match path.as_str() {
            "" | "a" => Some(PathKind::Folder),
            "a/b" | "a/c" => Some(PathKind::File),
            _ => None,
        };
        let mut contents = vec![(path(written), Some("text"))];
        contents.extend(removed.iter().map(|name| (path(name), None)));
        check_way(&tree.disk, kind_at, &contents).is_ok()
    }

    #[test]
    fn a_file_is_in_the_way_of_a_folder_unless_it_goes_too() {
        assert!(!may_write("a/b/new", &[]));
        assert!(may_write("a/b/new", &["a/b"]));
    }

    #[test]
    fn a_folder_is_in_the_way_of_a_file_unless_all_in_it_goes_too() {
        assert!(!may_write("a", &["a/b"]));
        assert!(may_write("a", &["a/b", "a/c"]));
    }

    #[test]
    fn a_file_that_others_cannot_read_is_private() {
        assert!(is_private(0o640));
        assert!(!is_private(0o644));
    }
}

//! Tells that a whole folder needs no update, without listing it on either side.
//!
//! A folder's stamp changes when a name in it comes or goes. So while the stamps hold, the manifest has all the names.

use super::manifest::Known;
use crate::disk::Stamp;
use crate::platform::Folder;
use rayon::prelude::*;
use std::path::Path;

/// The size of a folder, if it and its copy are both exactly as the last update left them.
pub fn size_if_unchanged(source: &Path, copy: &Path, known: &Known) -> Option<u64> {
    let source_parent = Folder::open(source.parent()?).ok()?;
    let copy_parent = Folder::open(copy.parent()?).ok()?;
    size_in(&source_parent, &copy_parent, known)
}

fn size_in(source: &Folder, copy: &Folder, known: &Known) -> Option<u64> {
    let source_version = known.source_version?;
    let stamp = Stamp::in_folder(source, &known.name)?;
    if stamp.version() != source_version || Stamp::in_folder(copy, &known.name)?.version() != known.copy_version? {
        return None;
    }
    let mut bytes = stamp.size_on_disk();
    if !known.is_folder {
        return Some(bytes);
    }
    let source = source.open_child(&known.name).ok()?;
    let copy = copy.open_child(&known.name).ok()?;
    let mut folders = vec![];
    for child in &known.children {
        if child.is_folder {
            folders.push(child);
        } else {
            bytes += size_in(&source, &copy, child)?;
        }
    }
    let in_folders: Option<u64> = folders.into_par_iter().map(|child| size_in(&source, &copy, child)).sum();
    Some(bytes + in_folders?)
}

#[cfg(all(test, unix))]
mod tests {
    use crate::copy::Holding;
    use crate::copy::manifest::Manifest;
    use crate::copy::mirror::Mirror;
    use crate::copy::selection::{Kind, Selection};
    use crate::copy::walk::{LeftOut, Wanted};
    use crate::process::Cancel;
    use std::path::Path;
    use std::process::Command;

    const LISTING: &str =
        "{ find . -type f -exec grep -H '' {} +; find . -type d; find . -type l -exec readlink {} +; } | sort";

    fn sh(folder: &Path, script: &str) -> String {
        let output = Command::new("sh").args(["-ec", script]).current_dir(folder).output().unwrap();
        assert!(output.status.success(), "{script}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// Every file passes for settled, so its times are set back for the next edit to show in them.
    fn check(in_work_tree: &str, in_copy: &str) {
        let home = tempfile::tempdir().unwrap();
        let home = home.path().canonicalize().unwrap();
        let original = home.join("original");
        sh(&home, "mkdir -p original/p/a/lib original/q; cd original; echo a > p/a/lib/i.js; ln -s lib/i.js p/a/link");
        sh(&original, "find . -exec touch -h -t 200101010000 {} +");
        let wanted = Wanted { holding: Holding::Everything, left_out: LeftOut::default() };
        let mut selection = Selection::new(&original, &home.join("files"));
        let mut manifest = Manifest::default();
        let mut update = |selection: &mut Selection| {
            selection.renew(&wanted, &manifest, i128::MAX).unwrap();
            let cancel = Cancel::default();
            let own_outputs = Default::default();
            let mirror = Mirror::new(&original, &selection.root, &own_outputs, &cancel);
            mirror.update(&selection.files, &selection.tops, &mut manifest).unwrap();
        };
        update(&mut selection);
        sh(&original, in_work_tree);
        sh(&selection.root, in_copy);
        update(&mut selection);
        assert_eq!(sh(&selection.root, LISTING), sh(&original, LISTING), "{in_work_tree}{in_copy}");
        update(&mut selection);
        assert!(matches!(selection.tops[0].item.kind, Kind::UnchangedFolder), "{in_work_tree}{in_copy}");
    }

    #[test]
    fn each_kind_of_change_on_either_side_is_seen_and_then_the_folder_is_passed_over() {
        for change in [
            "echo b > p/a/lib/i.js",
            "touch p/a/lib/new.js",
            "rm p/a/lib/i.js",
            "rm -r p/a/lib; touch p/a/lib",
            "rm p/a/link; ln -s lib p/a/link",
            "mv p q/p; ln -s q/p p",
            "mv p/a q/a; ln -s ../q/a p/a",
        ] {
            check(change, "");
            check("", change);
        }
    }
}

//! Which ignored files are a build's output.

use crate::basics::path::RepoPath;
use crate::lang::vocabulary::ends_with_any;
use crate::lang::{litter, role};
use std::collections::BTreeSet;

/// No more files than this are watched one by one.
const MOST_DATA_FILES: usize = 1000;
const MOST_BUILT_PACKAGES: usize = 50;
const USUAL_FOLDERS: &[&str] = &["dist", "out", "build", "generated", "__generated__"];
const BINARY_ENDINGS: &[&str] = &[".so", ".pyd", ".dylib", ".dll", ".node", ".wasm", ".class", ".jar", ".tsbuildinfo"];
/// Builds share these folders with other commands, and no test loads from them.
const CACHES: &[&str] = &[".turbo", ".nx", ".cache", ".vite", ".vite-temp", ".gradle", "__pycache__"];

/// Whether an ignored folder or file is output by its name alone, even if no build has been seen to write it.
pub fn has_usual_name(ignored: &RepoPath) -> bool {
    USUAL_FOLDERS.contains(&ignored.name()) || ends_with_any(ignored.name(), BINARY_ENDINGS) || is_in_cache(ignored)
}

/// Whether a test may load this file as code. Logs and databases, which other programs write meanwhile, are not.
pub fn is_loadable(name: &str) -> bool {
    let path = RepoPath::known(name);
    role::is_code(&path) || ends_with_any(name, BINARY_ENDINGS)
}

pub fn is_in_cache(path: &RepoPath) -> bool {
    path.as_str().split('/').any(|name| CACHES.contains(&name))
}

/// What one build wrote.
pub struct Written {
    writers: Writers,
    /// Whole ignored folders and files, and single packages among the installed ones.
    outputs: BTreeSet<RepoPath>,
    installed: BTreeSet<RepoPath>,
    /// The ignored files that are no code, and that a test may read.
    data: Vec<RepoPath>,
    /// Whether it wrote a file that git does not ignore.
    pub has_source: bool,
}

/// Who may have written in a checkout while a build ran.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Writers {
    OnlyTheBuild,
    /// A server or an editor may have, so only code is taken for output.
    Many,
}

/// What an ignored folder or file is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ignored {
    InstalledPackages,
    /// It may hold the user's data too.
    InWorkTree,
    OnlyInCopy,
}

impl Written {
    pub fn in_checkout(writers: Writers) -> Self {
        Self { writers, outputs: BTreeSet::new(), installed: BTreeSet::new(), data: vec![], has_source: false }
    }

    /// Whether a written file could add to what is known.
    pub fn needs_a_look_at(&self, file: &RepoPath) -> bool {
        let is_known = file.folders().any(|folder| self.outputs.contains(&folder) || self.installed.contains(&folder));
        self.has_room_for_data(file) || (!is_known && self.takes_for_output(file))
    }

    /// `ignored_part` is the outermost ignored folder that holds the file, or else the file.
    pub fn add(&mut self, file: RepoPath, ignored_part: RepoPath, kind: Ignored) {
        if kind != Ignored::InstalledPackages && self.has_room_for_data(&file) {
            self.data.push(file.clone());
        }
        if !self.takes_for_output(&file) {
            return;
        }
        let may_hold_data = kind == Ignored::InWorkTree && !is_code(&file) && !has_usual_name(&ignored_part);
        if kind == Ignored::InstalledPackages {
            self.installed.insert(package_of(&file, &ignored_part));
        } else if may_hold_data {
            self.outputs.insert(file);
        } else {
            self.outputs.insert(ignored_part);
        }
    }

    /// A build that wrote very many packages has installed them, as pnpm does when it finds them out of date.
    pub fn outputs(&self) -> impl Iterator<Item = &RepoPath> {
        let has_installed_all = self.writers == Writers::Many && self.installed.len() > MOST_BUILT_PACKAGES;
        let built_packages = if has_installed_all { 0 } else { self.installed.len() };
        self.outputs.iter().chain(self.installed.iter().take(built_packages))
    }

    pub fn data(&self) -> &[RepoPath] {
        &self.data
    }

    fn takes_for_output(&self, file: &RepoPath) -> bool {
        self.writers == Writers::OnlyTheBuild || is_code(file)
    }

    fn has_room_for_data(&self, file: &RepoPath) -> bool {
        let is_of_a_process = matches!(file.extension(), Some("log" | "pid" | "lock")) || file.name().starts_with('.');
        let may_be_read = !is_of_a_process && !role::may_be_private(file) && !is_in_cache(file);
        self.data.len() < MOST_DATA_FILES && may_be_read && !is_loadable(file.name())
    }
}

fn is_code(file: &RepoPath) -> bool {
    is_loadable(file.name()) && !is_in_cache(file)
}

/// The installed package that a file belongs to. A program in an environment's `bin` stands for itself.
fn package_of(file: &RepoPath, environment: &RepoPath) -> RepoPath {
    let holds_packages =
        |name: &str| name == "site-packages" || name.starts_with('@') || litter::is_package_folder(name);
    let is_package = |path: &RepoPath| path.parent().is_some_and(|parent| holds_packages(parent.name()));
    let mut inside = file.and_folders().take_while(|path| path != environment);
    inside.find(is_package).unwrap_or_else(|| file.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outputs(writers: Writers, file: &str, ignored: &str, kind: Ignored) -> String {
        let mut written = Written::in_checkout(writers);
        written.add(RepoPath::known(file), RepoPath::known(ignored), kind);
        written.outputs().map(RepoPath::as_str).collect()
    }

    #[test]
    fn code_makes_an_output_of_its_whole_ignored_folder_or_of_one_installed_package() {
        for [file, ignored, output] in [["a/lib/deep/i.js", "a/lib", "a/lib"], ["x_pb2.py", "x_pb2.py", "x_pb2.py"]] {
            assert_eq!(outputs(Writers::Many, file, ignored, Ignored::InWorkTree), output);
        }
        for [file, ignored, output] in [
            [".venv/lib/python3/site-packages/p/m/x.so", ".venv", ".venv/lib/python3/site-packages/p"],
            [".venv/bin/tool.py", ".venv", ".venv/bin/tool.py"],
            [
                "node_modules/.pnpm/c/node_modules/.prisma/i.js",
                "node_modules",
                "node_modules/.pnpm/c/node_modules/.prisma",
            ],
            ["node_modules/@prisma/client/i.js", "node_modules", "node_modules/@prisma/client"],
        ] {
            assert_eq!(outputs(Writers::Many, file, ignored, Ignored::InstalledPackages), output);
        }
    }

    #[test]
    fn another_file_makes_no_output_of_a_folder_that_may_hold_the_users_data() {
        assert_eq!(outputs(Writers::Many, "data/a.json", "data", Ignored::InWorkTree), "");
        assert_eq!(outputs(Writers::OnlyTheBuild, "data/a.json", "data", Ignored::InWorkTree), "data/a.json");
        assert_eq!(outputs(Writers::OnlyTheBuild, "data/a.json", "data", Ignored::OnlyInCopy), "data");
        assert_eq!(outputs(Writers::OnlyTheBuild, "dist/a.json", "dist", Ignored::InWorkTree), "dist");
    }
}

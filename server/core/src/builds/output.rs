//! Which ignored files are a build's output.

use crate::basics::path::RepoPath;
use crate::lang::vocabulary::ends_with_any;
use crate::lang::{litter, role};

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

/// Whether a file that is no code may be something that a build makes for the tests to read.
pub fn may_be_read(path: &RepoPath) -> bool {
    let is_of_a_process = matches!(path.extension(), Some("log" | "pid" | "lock"));
    !is_of_a_process && !path.name().starts_with('.') && !role::may_be_private(path) && !is_in_cache(path)
}

pub fn is_in_cache(path: &RepoPath) -> bool {
    path.as_str().split('/').any(|name| CACHES.contains(&name))
}

/// What kind of place an ignored folder is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ignored {
    InstalledPackages,
    Other,
}

/// The output that a written file belongs to: all of its ignored folder or, among installed packages, one package.
pub fn holding(file: &RepoPath, ignored_part: RepoPath, kind: Ignored) -> RepoPath {
    if kind == Ignored::Other {
        return ignored_part;
    }
    let holds_packages =
        |name: &str| name == "site-packages" || name.starts_with('@') || litter::is_package_folder(name);
    let is_package = |path: &RepoPath| path.parent().is_some_and(|parent| holds_packages(parent.name()));
    let mut inside = file.and_folders().take_while(|path| *path != ignored_part);
    inside.find(is_package).unwrap_or_else(|| file.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_output_is_a_whole_ignored_folder_or_one_installed_package() {
        for [file, ignored, output] in [
            ["a/lib/deep/i.js", "a/lib", "a/lib"],
            ["a/dist/node_modules/x/i.js", "a/dist", "a/dist"],
            ["src/x_pb2.py", "src/x_pb2.py", "src/x_pb2.py"],
            [".venv/lib/python3/site-packages/p/m/x.so", ".venv", ".venv/lib/python3/site-packages/p"],
            [".venv/bin/tool", ".venv", ".venv/bin/tool"],
            [".venv/.lock", ".venv", ".venv/.lock"],
            [
                "node_modules/.pnpm/c@1/node_modules/.prisma/i.js",
                "node_modules",
                "node_modules/.pnpm/c@1/node_modules/.prisma",
            ],
            ["node_modules/@prisma/client/i.js", "node_modules", "node_modules/@prisma/client"],
        ] {
            let kind =
                if matches!(ignored, ".venv" | "node_modules") { Ignored::InstalledPackages } else { Ignored::Other };
            assert_eq!(holding(&RepoPath::known(file), RepoPath::known(ignored), kind).as_str(), output);
        }
    }
}

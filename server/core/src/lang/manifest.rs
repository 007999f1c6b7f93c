//! The files that list a project's dependencies, and the lock files that tools write for them.

use crate::basics::path::RepoPath;

pub const LOCK_FILES: &[(&str, &[&str])] = &[
    ("Cargo.toml", &["Cargo.lock"]),
    ("Gemfile", &["Gemfile.lock"]),
    ("Pipfile", &["Pipfile.lock"]),
    ("composer.json", &["composer.lock"]),
    ("deno.json", &["deno.lock"]),
    ("flake.nix", &["flake.lock"]),
    ("go.mod", &["go.sum", "go.work.sum"]),
    ("mix.exs", &["mix.lock"]),
    (
        "package.json",
        &["package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb"],
    ),
    ("pubspec.yaml", &["pubspec.lock"]),
    ("pyproject.toml", &["uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"]),
];

pub fn is_lock_file(path: &RepoPath) -> bool {
    manifest_of(path).is_some()
}

pub fn is_manifest_or_lock_file(path: &RepoPath) -> bool {
    is_lock_file(path) || LOCK_FILES.iter().any(|(manifest, _)| *manifest == path.name())
}

pub fn manifest_of(lock_file: &RepoPath) -> Option<&'static str> {
    LOCK_FILES.iter().find(|(_, locks)| locks.contains(&lock_file.name())).map(|(manifest, _)| *manifest)
}

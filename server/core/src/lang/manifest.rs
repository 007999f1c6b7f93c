//! The files that list a project's dependencies, and the lock files that tools write for them.

use super::LANGUAGES;
use crate::basics::path::RepoPath;

pub(crate) struct Manifest {
    pub name: &'static str,
    pub lock_files: &'static [&'static str],
}

/// The manifests of languages that Ambit does not parse.
const OTHER_MANIFESTS: &[Manifest] = &[
    Manifest { name: "Gemfile", lock_files: &["Gemfile.lock"] },
    Manifest { name: "composer.json", lock_files: &["composer.lock"] },
    Manifest { name: "flake.nix", lock_files: &["flake.lock"] },
    Manifest { name: "mix.exs", lock_files: &["mix.lock"] },
    Manifest { name: "pubspec.yaml", lock_files: &["pubspec.lock"] },
];

pub fn is_manifest(path: &RepoPath) -> bool {
    let name = path.name();
    manifests().any(|manifest| manifest.name == name)
}

pub fn is_lock_file(path: &RepoPath) -> bool {
    manifest_of(path).is_some()
}

pub fn is_manifest_or_lock_file(path: &RepoPath) -> bool {
    is_lock_file(path) || is_manifest(path)
}

/// The name of the manifest that a lock file is written for.
pub fn manifest_of(lock_file: &RepoPath) -> Option<&'static str> {
    let name = lock_file.name();
    let manifest = manifests().find(|manifest| manifest.lock_files.contains(&name))?;
    Some(manifest.name)
}

fn manifests() -> impl Iterator<Item = &'static Manifest> {
    LANGUAGES.iter().flat_map(|language| language.manifests).chain(OTHER_MANIFESTS)
}

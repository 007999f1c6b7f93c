//! The files that list a project's dependencies, and the lock files that tools write for them.

use super::LANGUAGES;
use super::language::Language;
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
    manifests_of(path).next().is_some()
}

pub fn is_manifest_or_lock_file(path: &RepoPath) -> bool {
    is_lock_file(path) || is_manifest(path)
}

/// The names of the manifests that a lock file is written for.
pub fn manifests_of(lock_file: &RepoPath) -> impl Iterator<Item = &'static str> {
    manifests().filter(|manifest| manifest.lock_files.contains(&lock_file.name())).map(|manifest| manifest.name)
}

/// Whether `file` is a lock file for manifests of this name.
pub fn locks(file: &RepoPath, manifest_name: &str) -> bool {
    manifests_of(file).any(|name| name == manifest_name)
}

/// Whether the file is one of the language's manifests or lock files.
pub fn is_of_language(path: &RepoPath, language: &str) -> bool {
    let name = path.name();
    let mut manifests = Language::named(language).into_iter().flat_map(|language| language.manifests);
    manifests.any(|manifest| manifest.name == name || manifest.lock_files.contains(&name))
}

fn manifests() -> impl Iterator<Item = &'static Manifest> {
    LANGUAGES.iter().flat_map(|language| language.manifests).chain(OTHER_MANIFESTS)
}

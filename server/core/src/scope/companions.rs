//! Files that may change whenever another may: a lock file with its manifest, and what the
//! config adds.

use super::Patterns;
use crate::{config::Config, path::RepoPath};
use std::collections::BTreeSet;

const LOCK_FILES: &[(&str, &[&str])] = &[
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

#[derive(Clone, Debug, Default)]
pub struct Companions {
    /// The paths that `files` and the config's companions spell out.
    named: Vec<RepoPath>,
    /// Each configured leader, its companions, and whether the leader is in scope.
    configured: Vec<(Patterns, Patterns, bool)>,
    manifests_in_scope: Vec<RepoPath>,
}

pub fn is_lock_file(path: &RepoPath) -> bool {
    manifest_of(path).is_some()
}

pub fn is_manifest_or_lock_file(path: &RepoPath) -> bool {
    is_lock_file(path) || LOCK_FILES.iter().any(|(manifest, _)| *manifest == path.name())
}

fn manifest_of(lock_file: &RepoPath) -> Option<&'static str> {
    LOCK_FILES.iter().find(|(_, locks)| locks.contains(&lock_file.name())).map(|(manifest, _)| *manifest)
}

impl Companions {
    pub fn new(files: &BTreeSet<String>, config: &Config) -> Self {
        let configured = config.companions.iter();
        Self {
            named: files.iter().chain(config.companions.keys()).map(|path| RepoPath::known(path)).collect(),
            configured: configured
                .map(|(leader, rest)| (Patterns::new([leader]), Patterns::new(rest), false))
                .collect(),
            manifests_in_scope: vec![],
        }
    }

    pub fn note_changed<'a>(
        &mut self,
        changed: impl Iterator<Item = &'a RepoPath>,
        is_declared: impl Fn(&RepoPath) -> bool,
    ) {
        let mut leaders: Vec<&RepoPath> = self.named.iter().filter(|path| is_declared(path)).collect();
        for path in changed.filter(|path| is_declared(path)) {
            leaders.push(path);
        }
        for (leader, _, is_open) in &mut self.configured {
            *is_open = leaders.iter().any(|path| leader.matches(path));
        }
        leaders.retain(|path| LOCK_FILES.iter().any(|(manifest, _)| *manifest == path.name()));
        self.manifests_in_scope = leaders.into_iter().cloned().collect();
    }

    pub fn covers(&self, path: &RepoPath, is_declared: impl Fn(&RepoPath) -> bool) -> bool {
        // A workspace has one lock file, above the manifests of its members.
        let follows_manifest = manifest_of(path).zip(path.parent()).is_some_and(|(manifest, folder)| {
            is_declared(&folder.join(manifest))
                || self.manifests_in_scope.iter().any(|own| own.name() == manifest && own.is_within(folder.as_str()))
        });
        follows_manifest || self.configured.iter().any(|(_, rest, is_open)| *is_open && rest.matches(path))
    }
}

//! Files that may change whenever another may: a lock file with its manifest, and what the
//! config adds.

use crate::authored::config::Config;
use crate::authored::scope_pattern::Patterns;
use crate::basics::path::RepoPath;
use crate::lang::manifest::{LOCK_FILES, manifest_of};
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default)]
pub struct Companions {
    /// The paths that `files` and the config's companions spell out.
    named: Vec<RepoPath>,
    /// Each configured leader, its companions, and whether the leader is in scope.
    configured: Vec<(Patterns, Patterns, bool)>,
    manifests_in_scope: Vec<RepoPath>,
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

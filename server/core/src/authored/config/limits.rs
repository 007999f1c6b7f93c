//! What an agent may open for itself under `approvals: review`.

use crate::authored::scope_pattern::Patterns;
use crate::basics::path::RepoPath;
use crate::basics::text::list;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

const PROPOSED_MOST_FILES: usize = 12;

/// Folders that hold CI or deployment, where they are at the top of a repository.
const TOP_FOLDERS: &[&str] = &[
    ".buildkite",
    ".circleci",
    ".forgejo",
    ".gitea",
    ".github",
    ".gitlab",
    ".husky",
    ".woodpecker",
    "ansible",
    "deploy",
    "deployment",
    "deployments",
    "helm",
    "infra",
    "infrastructure",
    "k8s",
    "kubernetes",
    "terraform",
];
const TOP_FILES: &[&str] = &[
    ".drone.yml",
    ".gitlab-ci.yml",
    ".pre-commit-config.yaml",
    ".travis.yml",
    "CODEOWNERS",
    "Jenkinsfile",
    "Procfile",
    "app.yaml",
    "azure-pipelines.yml",
    "bitbucket-pipelines.yml",
    "cloudbuild.yaml",
    "fly.toml",
    "netlify.toml",
    "render.yaml",
    "serverless.yml",
    "vercel.json",
    "wrangler.toml",
];
/// How the names of the files start that build or run containers, wherever those are.
const CONTAINER_FILES: &[&str] = &["Dockerfile", "Containerfile", "docker-compose", "compose.y"];
/// The ends of the paths of folders that hold a database's migrations.
const MIGRATION_FOLDERS: &[&str] = &["migrations", "db/migrate", "db/migration", "alembic/versions"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Limits {
    /// Paths that only a person opens to a task.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub never: BTreeSet<String>,
    /// How many files an agent may open for one task. A folder or a glob counts by the files that change in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub most_files: Option<usize>,
}

impl Limits {
    /// Limits that keep an agent out of the CI, the migrations and the deployment files among `files`.
    pub fn proposed_for<'a>(files: impl IntoIterator<Item = &'a RepoPath>) -> Self {
        Self { never: files.into_iter().filter_map(pattern_to_guard).collect(), most_files: Some(PROPOSED_MOST_FILES) }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// A line about the entries of `never` that match none of `files`, since each may be a slip.
    pub fn describe_unmatched(&self, files: &[RepoPath]) -> String {
        let is_unmatched = |pattern: &&String| {
            let patterns = Patterns::new([*pattern]);
            !files.iter().any(|path| patterns.matches(path))
        };
        let unmatched = list(self.never.iter().filter(is_unmatched));
        if unmatched.is_empty() {
            return String::new();
        }
        format!(
            "Under `never`, these match no file yet: {unmatched}. `*` stays within one folder, and letter case counts."
        )
    }

    pub(super) fn terms(&self) -> Vec<String> {
        let mut terms: Vec<String> = self.never.iter().map(|pattern| format!("never: {pattern}")).collect();
        terms.extend(self.most_files.map(|most| format!("most_files: {most}")));
        terms
    }
}

fn pattern_to_guard(path: &RepoPath) -> Option<String> {
    if let Some(folder) = TOP_FOLDERS.iter().find(|folder| path.below(folder).is_some_and(|rest| !rest.is_empty())) {
        return Some(format!("{folder}/**"));
    }
    if TOP_FILES.contains(&path.as_str()) {
        return Some(path.to_string());
    }
    for name in MIGRATION_FOLDERS {
        if path.as_str().starts_with(&format!("{name}/")) {
            return Some(format!("{name}/**"));
        }
        if path.as_str().contains(&format!("/{name}/")) {
            return Some(format!("**/{name}/**"));
        }
    }
    if let Some(start) = CONTAINER_FILES.iter().find(|start| path.name().starts_with(*start)) {
        return Some(format!("**/{start}*"));
    }
    if path.extension() == Some("tf") { Some("**/*.tf".to_owned()) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_repository_has_is_proposed() {
        let never = |files: &str| {
            let files: Vec<RepoPath> = files.split(' ').map(RepoPath::known).collect();
            Vec::from_iter(Limits::proposed_for(&files).never).join(" ")
        };
        assert_eq!(never("src/deploy/run.py src/migrations.py deploy README.md"), "");
        assert_eq!(never(".github/workflows/ci.yml .github/CODEOWNERS fly.toml"), ".github/** fly.toml");
        assert_eq!(never("migrations/1.sql db/migrate/1.rb"), "db/migrate/** migrations/**");
        assert_eq!(never("shop/migrations/1.py cart/migrations/1.py"), "**/migrations/**");
        assert_eq!(never("api/Dockerfile.dev cloud/main.tf"), "**/*.tf **/Dockerfile*");
    }
}

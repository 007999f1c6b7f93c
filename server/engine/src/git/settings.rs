//! The parts of git's config that decide what a change is.

use super::records;
use crate::{disk, error::Result, git::Repo};
use std::collections::{BTreeSet, HashMap};
use std::env::{home_dir, var_os};
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct Settings {
    pub user_name: String,
    pub user_email: String,
    pub trusts_executable_bit: bool,
    pub has_symlinks: bool,
    pub ignores_case: bool,
    pub is_sparse: bool,
    pub is_sha256: bool,
    pub remotes: BTreeSet<String>,
    /// The user's excludes file, then the repository's.
    pub exclude_files: Vec<PathBuf>,
    /// The same for attributes.
    pub attribute_files: Vec<PathBuf>,
    /// Whether git fetches old content only when it is needed.
    pub is_partial_clone: bool,
    /// The value of `core.hooksPath`.
    pub hooks_path: Option<String>,
}

impl Settings {
    pub fn read(repo: &Repo) -> Result<Self> {
        let listing = repo.git(&["config", "--list", "-z"]).bytes()?;
        let mut values = HashMap::new();
        for record in records(&listing).map(String::from_utf8_lossy) {
            let (key, value) = record.split_once('\n').unwrap_or((&record, "true"));
            // That one is Ambit's own, for this very command.
            if (key, value) != ("core.hookspath", "/dev/null") {
                values.insert(key.to_owned(), value.to_owned());
            }
        }
        let flag = |key: &str, default: bool| {
            values
                .get(key)
                .map_or(default, |value| !matches!(&*value.to_lowercase(), "false" | "no" | "off" | "0" | ""))
        };
        let identity = |variable: &str, key: &str| std::env::var(variable).ok().or_else(|| values.get(key).cloned());
        let config_home = var_os("XDG_CONFIG_HOME").filter(|dir| !dir.is_empty()).map(PathBuf::from);
        let users_file = |key: &str, usual: &str| match values.get(key) {
            Some(path) => {
                path.strip_prefix("~/").map_or(Some(repo.root().join(path)), |rest| Some(home_dir()?.join(rest)))
            }
            None => {
                config_home.clone().or_else(|| Some(home_dir()?.join(".config"))).map(|dir| dir.join("git").join(usual))
            }
        };
        Ok(Self {
            user_name: identity("GIT_AUTHOR_NAME", "user.name").unwrap_or_else(|| "unnamed".into()),
            user_email: identity("GIT_COMMITTER_EMAIL", "user.email").unwrap_or_default(),
            trusts_executable_bit: flag("core.filemode", true),
            has_symlinks: flag("core.symlinks", true),
            ignores_case: flag("core.ignorecase", false),
            is_sparse: flag("core.sparsecheckout", false),
            is_sha256: values.get("extensions.objectformat").is_some_and(|format| format == "sha256"),
            remotes: values
                .keys()
                .filter_map(|key| Some(key.strip_prefix("remote.")?.strip_suffix(".url")?.to_owned()))
                .collect(),
            exclude_files: users_file("core.excludesfile", "ignore")
                .into_iter()
                .chain([repo.common_dir().join("info/exclude")])
                .collect(),
            attribute_files: users_file("core.attributesfile", "attributes")
                .into_iter()
                .chain([repo.common_dir().join("info/attributes")])
                .collect(),
            is_partial_clone: values.keys().any(|key| key.ends_with(".promisor") || key == "extensions.partialclone"),
            hooks_path: values.get("core.hookspath").cloned(),
        })
    }

    pub fn excludes(&self) -> String {
        self.exclude_files.iter().filter_map(|file| disk::read_text(file)).collect::<Vec<_>>().join("\n")
    }
}

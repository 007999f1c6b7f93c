//! The packages of JavaScript and TypeScript: npm, pnpm, Yarn and Bun, with turbo or nx on top.

mod commands;

use super::workspace::{Ecosystem, Loading, Package, Sources, Workspace};
use crate::authored::yaml::Reader;
use crate::basics::path::RepoPath;
use crate::runner::{PackageJson, PackageManager};
use serde_json::Value;
use std::collections::BTreeSet;

const OUTPUT_FOLDERS: [&str; 4] = ["dist", "build", "lib", "out"];

pub struct Node;

impl Ecosystem for Node {
    fn language(&self) -> &'static str {
        "javascript"
    }

    fn root_of(&self, sources: Sources, dir: &RepoPath) -> RepoPath {
        let Some(package) = dir.and_folders().find_map(|folder| PackageJson::read(sources.disk, &folder)) else {
            return dir.clone();
        };
        PackageJson::workspace_above(sources.disk, &package.dir).unwrap_or(package).dir
    }

    fn packages(&self, sources: Sources, root: &RepoPath) -> Vec<Package> {
        let manifests = manifests(sources, root);
        let depended_on: BTreeSet<&str> = manifests.iter().flat_map(PackageJson::dependencies).collect();
        let mut packages = vec![];
        for manifest in &manifests {
            let name = manifest.json["name"].as_str().unwrap_or_default().to_owned();
            let entries = entry_points(manifest);
            let outputs: BTreeSet<RepoPath> = entries.iter().filter_map(sources.ignored_part).collect();
            let mut package = Package {
                dir: manifest.dir.clone(),
                dependencies: manifest.dependencies().map(str::to_owned).collect(),
                loading: if outputs.is_empty() { Loading::Source } else { Loading::Output(outputs) },
                argument: None,
                name,
            };
            let is_library = !entries.is_empty() || depended_on.contains(package.name.as_str());
            let is_tested_as_built =
                || manifest.script("build").is_some() && self.has_tests_of_output(sources, root, &package);
            if manifest.dir != *root && (is_library || is_tested_as_built()) {
                let from_root = format!("./{}", manifest.dir.below(root.as_str()).unwrap_or_default());
                package.argument = [package.name.clone(), from_root].into_iter().find(|word| is_one_word(word));
            }
            packages.push(package);
        }
        packages
    }

    fn build_command(&self, sources: Sources, workspace: &Workspace) -> Option<String> {
        commands::build(sources, workspace)
    }

    fn generating_command(&self, sources: Sources, workspace: &Workspace) -> Option<String> {
        commands::generate(sources, workspace)
    }

    fn install_command(&self, sources: Sources, root: &RepoPath) -> Option<String> {
        commands::install(sources, root)
    }

    fn imports(&self, package: &Package, test_file: &RepoPath, text: &str) -> bool {
        let folder = test_file.parent().unwrap_or_default();
        imported_names(text).any(|imported| {
            if imported.starts_with('.') {
                return resolve(&folder, imported).as_ref() == Some(&package.dir);
            }
            !package.name.is_empty() && RepoPath::known(imported).is_within(&package.name)
        })
    }

    /// A test may also start a built program, so any string counts, and not only that of an import.
    fn named_output(&self, sources: Sources, package: &Package, test_file: &RepoPath, text: &str) -> Option<RepoPath> {
        let folder = test_file.parent().unwrap_or_default();
        let is_relative = |string: &&str| string.starts_with("./") || string.starts_with("../");
        let named = text.split(['"', '\'', '`']).filter(is_relative).filter_map(|string| resolve(&folder, string));
        let usual = OUTPUT_FOLDERS.map(|name| package.dir.join(name));
        let is_in_output =
            |path: &RepoPath| package.entry_points().chain(&usual).any(|output| path.is_within(output.as_str()));
        named.filter(is_in_output).find_map(|path| (sources.ignored_part)(&path))
    }

    /// Bun keeps no record of an install, and npm may write one with nothing installed. So with either, the
    /// manifests of the direct dependencies are read too.
    fn installed(&self, sources: Sources, root: &RepoPath) -> Vec<String> {
        let mut texts: Vec<String> = self.install_records().iter().map(|name| sources.text(&root.join(name))).collect();
        if matches!(PackageManager::of(sources.disk, root), PackageManager::Npm | PackageManager::Bun) {
            let mut files = BTreeSet::new();
            for manifest in manifests(sources, root) {
                for name in manifest.dependencies() {
                    let file = format!("node_modules/{name}/package.json");
                    files.extend([root.join(&file), manifest.dir.join(&file)]);
                }
            }
            texts.extend(files.iter().map(|file| sources.text(file)));
        }
        texts.retain(|text| !text.is_empty());
        texts
    }

    /// Yarn's Plug'n'Play finds its cache by a relative path.
    fn is_bound_to_its_folder(&self, sources: Sources, root: &RepoPath) -> bool {
        sources.has(&root.join(".pnp.cjs"))
    }

    fn install_records(&self) -> &'static [&'static str] {
        &[
            "node_modules/.package-lock.json",
            "node_modules/.pnpm/lock.yaml",
            "node_modules/.yarn-integrity",
            "node_modules/.yarn-state.yml",
        ]
    }
}

impl Node {
    /// Whether one of a member's own tests, or one of the workspace's, names the member's output.
    fn has_tests_of_output(&self, sources: Sources, root: &RepoPath, member: &Package) -> bool {
        let mut files = vec![];
        sources.add_test_files(&member.dir, &mut files);
        for folder in ["test", "tests", "e2e"] {
            sources.add_test_files(&root.join(folder), &mut files);
        }
        files.iter().any(|file| self.named_output(sources, member, file, &sources.text(file)).is_some())
    }
}

/// The root's manifest, and then those of its members.
fn manifests(sources: Sources, root: &RepoPath) -> Vec<PackageJson> {
    let Some(manifest) = PackageJson::read(sources.disk, root) else { return vec![] };
    let members = sources.member_folders(root, &member_patterns(sources, &manifest));
    let mut manifests = vec![manifest];
    manifests.extend(members.iter().filter_map(|dir| PackageJson::read(sources.disk, dir)));
    manifests
}

fn member_patterns(sources: Sources, root: &PackageJson) -> Vec<String> {
    let settings = root.dir.join("pnpm-workspace.yaml");
    let mut reader = Reader::new(&settings);
    if let Some(field) = reader.parse_fields(&sources.text(&settings), 0, "it", &["packages"]).first() {
        return reader.texts(field).into_iter().map(|(_, pattern)| pattern).collect();
    }
    let listed = &root.json["workspaces"];
    let patterns = listed.as_array().or(listed["packages"].as_array()).into_iter().flatten();
    patterns.filter_map(Value::as_str).map(str::to_owned).collect()
}

/// The files that run when the package is imported or started. Declarations of types do not run.
fn entry_points(manifest: &PackageJson) -> Vec<RepoPath> {
    let mut pending = Vec::from(["main", "module", "exports", "imports", "bin"].map(|field| &manifest.json[field]));
    let mut paths = vec![];
    while let Some(value) = pending.pop() {
        match value {
            Value::String(path) if !path.contains(".d.") => paths.push(path),
            Value::Array(values) => pending.extend(values),
            Value::Object(fields) => pending.extend(fields.values()),
            _ => {}
        }
    }
    paths.into_iter().filter_map(|path| resolve(&manifest.dir, path)).collect()
}

fn resolve(folder: &RepoPath, relative: &str) -> Option<RepoPath> {
    let mut path = folder.clone();
    for part in relative.split('/') {
        match part {
            "" | "." => {}
            ".." => path = path.parent()?,
            name => path = path.join(name),
        }
    }
    Some(path)
}

/// The strings that follow `from`, `import` and `require`.
fn imported_names(text: &str) -> impl Iterator<Item = &str> {
    ["from", "import", "require"].into_iter().flat_map(|word| text.split(word).skip(1)).filter_map(|after| {
        let quoted = after.trim_start_matches([' ', '(']).strip_prefix(['"', '\''])?;
        quoted.split(['"', '\'']).next()
    })
}

/// The shell splits the list of packages into words, so a member with no plain name is listed by its folder.
fn is_one_word(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '@' || c == '.')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "@/._-".contains(c))
}

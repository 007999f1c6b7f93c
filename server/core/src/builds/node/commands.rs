//! The commands that `ambit init` writes for a JavaScript project.

use super::manifests;
use crate::basics::path::RepoPath;
use crate::builds::due::each_package;
use crate::builds::generated;
use crate::builds::workspace::{Sources, Workspace};
use crate::lang::vocabulary::contains_any;
use crate::runner::{PackageJson, PackageManager};

const GENERATING_SCRIPTS: &[&str] = &["generate", "codegen", "gen", "db:generate", "prisma:generate"];
/// A step before the tests makes something if it has one of these words. Others only check, as a linter does.
const MAKING_WORDS: &[&str] = &["build", "compile", "generate", "codegen", "tsc"];

pub fn build(sources: Sources, workspace: &Workspace) -> Option<String> {
    let root = PackageJson::read(sources.disk, &workspace.root)?;
    let manager = PackageManager::of(sources.disk, &root.dir);
    let has = |name: &str| sources.has(&root.dir.join(name));
    let script = root.script("build");
    let is_own_recipe = root.script("prebuild").is_some()
        || root.script("postbuild").is_some()
        || script.is_some_and(|script| !only_runs_members(script));
    if script.is_some() && (is_own_recipe || !workspace.has_members()) {
        return Some(manager.run(&root, "build"));
    }
    if has("nx.json") {
        return Some(manager.exec("nx run-many --target=build"));
    }
    if !manifests(sources, &root.dir).iter().any(|member| member.script("build").is_some()) {
        return None;
    }
    // A command that takes the list is skipped when that is empty, and the step before it must not be.
    if generate(sources, workspace).is_some() {
        return Some(if script.is_some() { manager.run(&root, "build") } else { manager.run_in_all("build") });
    }
    if has("turbo.json") || has("turbo.jsonc") {
        return Some(manager.exec(&format!("turbo run build {}", each_package("--filter"))));
    }
    Some(run_in_members(manager, "build", each_package))
}

pub fn generate(sources: Sources, workspace: &Workspace) -> Option<String> {
    let manifests = manifests(sources, &workspace.root);
    let root = manifests.first()?;
    let manager = PackageManager::of(sources.disk, &root.dir);
    if root.script("pretest").is_some_and(makes_something) {
        return Some(manager.run(root, "pretest"));
    }
    if let Some((before_tests, _)) = root.test_script().rsplit_once("&&") {
        let steps: Vec<&str> = before_tests.split("&&").map(str::trim).filter(|step| makes_something(step)).collect();
        if !steps.is_empty() {
            return Some(steps.join(" && "));
        }
    }
    generate_ignored_code(sources, workspace, &manifests)
}

pub fn install(sources: Sources, root: &RepoPath) -> Option<String> {
    let command = match PackageManager::locking(sources.disk, root)? {
        // `npm ci` would start from nothing each time.
        PackageManager::Npm => "npm install --prefer-offline --no-audit --no-fund",
        PackageManager::Pnpm => "pnpm install --frozen-lockfile --prefer-offline",
        PackageManager::YarnClassic => "yarn install --frozen-lockfile --prefer-offline",
        PackageManager::Yarn => "yarn install --immutable",
        PackageManager::Bun => "bun install --frozen-lockfile --backend=copyfile",
    };
    Some(command.to_owned())
}

/// The root's manifest is the first.
fn generate_ignored_code(sources: Sources, workspace: &Workspace, manifests: &[PackageJson]) -> Option<String> {
    let root = manifests.first()?;
    let manager = PackageManager::of(sources.disk, &root.dir);
    let has_generated_code = |manifest: &PackageJson| {
        manifest.depends_on("prisma") || manifest.dir.and_folders().any(|dir| generated::is_ignored_in(sources, &dir))
    };
    // Examples and sites generate code too, which no test loads.
    let is_loaded = |member: &PackageJson| {
        workspace.packages.iter().any(|package| package.dir == member.dir && package.argument.is_some())
    };
    let members: Vec<&PackageJson> =
        manifests.iter().filter(|member| is_loaded(member) && has_generated_code(member)).collect();
    for script in GENERATING_SCRIPTS {
        if root.script(script).is_some() && manifests.iter().any(has_generated_code) {
            return Some(manager.run(root, script));
        }
        let generating = members.iter().filter(|member| member.script(script).is_some());
        let names: Vec<&str> = generating.filter_map(|member| member.json["name"].as_str()).collect();
        if !names.is_empty() {
            let each_name =
                |option: &str| names.iter().map(|name| format!("{option}={name}")).collect::<Vec<_>>().join(" ");
            return Some(run_in_members(manager, script, each_name));
        }
    }
    if root.depends_on("prisma") {
        return Some(manager.exec("prisma generate"));
    }
    generated::command(sources, &root.dir)
}

/// Whether a root's `build` does nothing but run the `build` of each member.
fn only_runs_members(script: &str) -> bool {
    let words: Vec<&str> = script.split_whitespace().collect();
    let is_for_members = |word: &&str| {
        matches!(*word, "-r" | "--recursive" | "-F" | "-ws" | "--workspaces" | "workspaces")
            || word.starts_with("--filter")
    };
    let runs_members = match words.first() {
        Some(&"turbo") => true,
        Some(&"npm" | &"pnpm" | &"yarn" | &"bun") => words.iter().any(is_for_members) && !words.contains(&"turbo"),
        _ => false,
    };
    runs_members && words.contains(&"build") && !script.contains(['&', ';', '|'])
}

fn makes_something(script: &str) -> bool {
    contains_any(script, MAKING_WORDS) && !script.contains("--noEmit")
}

/// `select` gives the words that choose the members with the package manager's option for that.
fn run_in_members(manager: PackageManager, script: &str, select: impl Fn(&str) -> String) -> String {
    match manager {
        // Yarn 1 can't be given several members.
        PackageManager::Npm | PackageManager::YarnClassic => {
            format!("npm run {script} --if-present {}", select("--workspace"))
        }
        PackageManager::Pnpm => format!("pnpm {} run --if-present {script}", select("--filter")),
        PackageManager::Yarn => {
            format!("yarn workspaces foreach --all --topological-dev {} run {script}", select("--include"))
        }
        PackageManager::Bun => format!("bun run --if-present {} {script}", select("--filter")),
    }
}

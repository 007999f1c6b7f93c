//! The linters and type checks that a JavaScript project has among its scripts.

use super::npm::{self, LANGUAGES};
use crate::runner::{LikelyGate, PackageJson, PackageManager, ProjectFiles};

const LINT_SCRIPTS: &[&str] = &["lint"];
const TYPE_CHECK_SCRIPTS: &[&str] = &[
    "typecheck",
    "type-check",
    "types:check",
    "type:check",
    "check-types",
    "check:types",
    "test:types",
    "lint:types",
    "typecheck:all",
    "ts:check",
    "tsc",
];

/// A workspace gets one gate of each sort, at its root, since a change to one member can break another.
pub fn likely_gates(project: &ProjectFiles) -> Vec<LikelyGate> {
    let disk = project.disk();
    let packages = npm::packages(project);
    let roots: Vec<_> = packages.iter().map(|package| PackageJson::workspace_above(disk, &package.dir)).collect();
    let mut gates: Vec<LikelyGate> = vec![];
    for (package, own_root) in packages.iter().zip(&roots) {
        if own_root.is_some() {
            continue;
        }
        let mut members = vec![];
        for (member, root) in packages.iter().zip(&roots) {
            if root.as_ref().is_some_and(|root| root.dir == package.dir) {
                members.push(member);
            }
        }
        for scripts in [LINT_SCRIPTS, TYPE_CHECK_SCRIPTS] {
            let is_covered =
                |gate: &LikelyGate| scripts.contains(&gate.name) && package.dir.is_within(gate.dir.as_str());
            if !gates.iter().any(is_covered) {
                gates.extend(gates_among(scripts, project, package, &members));
            }
        }
        let has_type_check =
            gates.iter().any(|gate| TYPE_CHECK_SCRIPTS.contains(&gate.name) && gate.dir == package.dir);
        if !has_type_check && package.depends_on("typescript") && project.has_any_file(&package.dir, &["tsconfig.json"])
        {
            // Settings that only refer to others have no files of their own to check.
            let has_references = project.text(&package.dir.join("tsconfig.json")).contains("\"references\"");
            let command = if has_references { "tsc --build" } else { "tsc --noEmit" };
            gates.push(gate("tsc", PackageManager::of(disk, &package.dir).exec(command), package));
        }
    }
    gates
}

/// The package's own script of these, or else each that its members have.
fn gates_among(
    scripts: &[&'static str],
    project: &ProjectFiles,
    package: &PackageJson,
    members: &[&PackageJson],
) -> Vec<LikelyGate> {
    let manager = PackageManager::of(project.disk(), &package.dir);
    let first_of = |package: &PackageJson| scripts.iter().copied().find(|name| package.script(name).is_some());
    if let Some(name) = first_of(package) {
        return vec![gate(name, manager.run(package, name), package)];
    }
    let is_used = |name: &&str| members.iter().any(|member| first_of(member) == Some(*name));
    scripts.iter().copied().filter(is_used).map(|name| gate(name, manager.run_in_all(name), package)).collect()
}

fn gate(name: &'static str, run: String, package: &PackageJson) -> LikelyGate {
    LikelyGate { name, run, dir: package.dir.clone(), languages: LANGUAGES }
}

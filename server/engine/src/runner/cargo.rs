//! `cargo test` and nextest, one test binary at a time, because two binaries may hold tests of the same name.

use super::{Bench, Test, TestRun};
use crate::disk;
use crate::process::{Cancelled, Job, Ran};
use ambit_core::authored::config::RunnerKind;
use ambit_core::basics::path::RepoPath;
use ambit_core::lang::syntax::{Source, module_declarations};
use ambit_core::runner::Report;
use ambit_core::runner::cargo;
use ambit_core::stored::journal::CheckResult;
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const MAX_MODULE_DEPTH: usize = 32;

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
    workspace_root: PathBuf,
}

#[derive(Deserialize)]
struct Package {
    id: String,
    manifest_path: PathBuf,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
    #[serde(default, rename = "required-features")]
    required_features: Vec<String>,
}

/// A test binary: the arguments that select it, and the folder from which cargo prints paths.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Binary {
    pub args: Vec<String>,
    pub workspace_root: PathBuf,
}

/// The tests of each binary, with their names from its root.
pub type Binaries<'a> = BTreeMap<Binary, Vec<(Test<'a>, String)>>;

pub fn run(bench: &Bench, tests: &[Test]) -> Result<Vec<TestRun>, Cancelled> {
    let mut runs = vec![];
    for (binary, tests) in sort_into_binaries(bench, tests, &mut runs)? {
        let mut names =
            Vec::from_iter(tests.iter().all(|(test, _)| !test.found.has_cases).then(|| "--exact".to_owned()));
        names.extend(tests.iter().map(|(_, name)| name.clone()));
        let run_with = if bench.runner.kind == RunnerKind::Nextest { nextest } else { cargo_test };
        let (ran, report, binaries) = run_with(bench, binary.args, names)?;
        let is_case_of = |case: &_, test: Test| {
            tests.iter().any(|(own, name)| own.name == test.name && cargo::is_case_of(case, name, test.found.has_cases))
        };
        let mut run = bench.judge(
            ran,
            &report,
            &[&binary.workspace_root],
            &tests.iter().map(|(test, _)| *test).collect::<Vec<_>>(),
            is_case_of,
        );
        for (_, result) in run.results.iter_mut().filter(|_| binaries > 1) {
            *result = CheckResult::error(
                "the runner's `command` ran several test binaries. Ambit selects the one, so leave out `--workspace`, `--all-targets` and the like.",
            );
        }
        runs.push(run);
    }
    Ok(runs)
}

/// Also says how many binaries ran.
fn cargo_test(bench: &Bench, binary: Vec<String>, names: Vec<String>) -> Result<(Ran, Report, usize), Cancelled> {
    let mut job = bench.job();
    job.args =
        [binary, ["--color=never", "--", "--format=pretty", "--color=never"].map(String::from).into(), names].concat();
    job.env.push(("RUST_TEST_NOCAPTURE", None));
    let ran = job.run(bench.site.cancel)?;
    let (report, binaries) = (cargo::parse(&ran.output), cargo::binaries(&ran.output));
    Ok((ran, report, binaries))
}

/// A profile of Ambit's own, which inherits the project's default one, says where the report goes.
fn nextest(bench: &Bench, binary: Vec<String>, names: Vec<String>) -> Result<(Ran, Report, usize), Cancelled> {
    let (profile, report_file) = (bench.scratch.join("nextest.toml"), bench.scratch.join("nextest.xml"));
    let path = serde_json::Value::from(report_file.to_string_lossy());
    // If this fails, nextest says that its config is missing.
    let _ = std::fs::write(&profile, format!("[profile.ambit.junit]\npath = {path}\nreport-skipped = \"all\"\n"));
    let mut job = bench.job();
    let own = [
        &format!("--tool-config-file=ambit:{}", profile.display()),
        "--profile=ambit",
        "--no-fail-fast",
        "--color=never",
        "--",
    ];
    job.args = [binary, own.map(String::from).into(), names].concat();
    let (ran, xml) = bench.run_for_report(&job, &report_file)?;
    let report = cargo::parse_nextest(&xml, &ran.output);
    let binaries = report.cases.iter().map(|case| &case.suite).collect::<BTreeSet<_>>().len();
    Ok((ran, report, binaries))
}

/// A test that is in no binary gets its answer in `runs`.
fn sort_into_binaries<'a>(
    bench: &Bench,
    tests: &[Test<'a>],
    runs: &mut Vec<TestRun>,
) -> Result<Binaries<'a>, Cancelled> {
    let mut binaries = Binaries::new();
    let mut known: Vec<Metadata> = vec![];
    for &test in tests {
        let file = bench.file(&test.name.file);
        let mut manifests = test.name.file.folders().map(|folder| bench.file(&folder.join("Cargo.toml")));
        let Some(manifest) = manifests.find(|manifest| manifest.is_file()) else {
            runs.push(TestRun::error(test, None, format!("there is no Cargo.toml above {}.", test.name.file)));
            continue;
        };
        if !known.iter().flat_map(|metadata| &metadata.packages).any(|package| package.manifest_path == manifest) {
            let mut job =
                Job { script: "cargo metadata --no-deps --format-version 1 --manifest-path".into(), ..bench.job() };
            job.args.push(manifest.display().to_string());
            let ran = job.run(bench.site.cancel)?;
            let Some(metadata) = ran.output.lines().find_map(|line| serde_json::from_str(line).ok()) else {
                let cause = ran.result().message;
                runs.push(TestRun::error(test, Some(ran), format!("cargo could not read the project: {cause}")));
                continue;
            };
            known.push(metadata);
        }
        match known.iter().find_map(|metadata| locate(metadata, &manifest, &file)) {
            Some((binary, modules)) => {
                binaries.entry(binary).or_default().push((test, [modules, test.found.path.clone()].concat().join("::")))
            }
            None => runs.push(TestRun::error(
                test,
                None,
                format!("{} is in no cargo target: no `mod` declaration leads to it.", test.name.file),
            )),
        }
    }
    Ok(binaries)
}

/// The binary that a file is compiled into, and its module path there.
fn locate(metadata: &Metadata, manifest: &Path, file: &Path) -> Option<(Binary, Vec<String>)> {
    let mut packages: Vec<&Package> = metadata.packages.iter().collect();
    packages.sort_by_key(|package| package.manifest_path != manifest);
    let targets = packages.into_iter().flat_map(|package| package.targets.iter().map(move |target| (package, target)));
    let mut targets = targets.filter(|(_, target)| target.kind != ["custom-build"]);
    let (package, target, modules) = targets.find_map(|(package, target)| {
        Some((package, target, module_path(&target.src_path, target.src_path.parent()?, file, 0)?))
    })?;
    let mut args =
        vec![format!("--manifest-path={}", package.manifest_path.display()), format!("--package={}", package.id)];
    args.push(match target.kind.first().map(String::as_str) {
        Some(kind @ ("bin" | "test" | "example" | "bench")) => format!("--{kind}={}", target.name),
        _ => "--lib".to_owned(),
    });
    args.extend(target.required_features.iter().map(|feature| format!("--features={feature}")));
    Some((Binary { args, workspace_root: metadata.workspace_root.clone() }, modules))
}

/// Follows `mod` declarations from `from`, whose own modules live in `folder`, to `wanted`.
fn module_path(from: &Path, folder: &Path, wanted: &Path, depth: usize) -> Option<Vec<String>> {
    if dunce::canonicalize(from).ok()? == wanted {
        return Some(vec![]);
    }
    let source = Source::new(&RepoPath::known("lib.rs"), disk::read_text(from).filter(|_| depth < MAX_MODULE_DEPTH)?);
    let mut steps = vec![];
    for declaration in module_declarations(&source) {
        let own_folder = folder.join(declaration.path.join("/").replace("r#", ""));
        let step = match &declaration.file {
            Some(path) => {
                let file = if declaration.path.len() == 1 { from.parent()? } else { own_folder.parent()? }.join(path);
                (file.parent()?.to_owned(), file)
            }
            None if own_folder.with_extension("rs").is_file() => (own_folder.clone(), own_folder.with_extension("rs")),
            None => (own_folder.clone(), own_folder.join("mod.rs")),
        };
        steps.push((step, declaration.path));
    }
    // The usual layout is tried first, so that a large crate is not parsed whole.
    steps.sort_by_key(|((folder, file), _)| file != wanted && !wanted.starts_with(folder));
    steps
        .into_iter()
        .find_map(|((folder, file), path)| Some([path, module_path(&file, &folder, wanted, depth + 1)?].concat()))
}

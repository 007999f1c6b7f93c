//! `go test`: its own profile of coverage, and all faults in one build.

use super::{Coverage, CoverageTool, KeptBinaries, Probing, Switches, WorthKeeping};
use crate::basics::path::RepoPath;
use crate::lang::syntax::Source;
use crate::runner::{Bench, Cancelled, Command, Setup};
use std::collections::BTreeSet;

const PROFILE: &str = "cover.out";

pub const GO: Probing = Probing {
    coverage: Some(CoverageTool { record, read }),
    // Vet refuses some faults, such as a condition that is always true.
    prepare_trial: |_, command| command.arg("-vet=off"),
    shortcut: |_| {},
    stop_at_first_failure: |command| command.arg("-failfast"),
    is_nearest_test: |code, tests| code.parent() == tests.parent(),
    switches: Some(Switches {
        opening: "",
        condition: "ambitFault$file == \"$fault\"",
        declarations,
        kept_binaries: Some(KeptBinaries {
            keep: keep_binaries,
            worth_keeping: WorthKeeping::AllTests,
            are_copies: true,
        }),
        examples: None,
        replaces_coverage: false,
    }),
};

fn record(bench: &Bench, wanted: &[RepoPath], command: &mut Command) -> Result<(), Cancelled> {
    let packages: BTreeSet<String> =
        wanted.iter().filter_map(|file| import_path(&bench.setup, &file.parent()?)).collect();
    command.arg(format!("-coverpkg={}", packages.into_iter().collect::<Vec<_>>().join(",")));
    command.arg(format!("-coverprofile={}", bench.host.scratch_path(PROFILE).display()));
    Ok(())
}

fn read(bench: &Bench, wanted: &[RepoPath]) -> Result<Option<Coverage>, Cancelled> {
    let Some(profile) = bench.setup.disk.read_text(&bench.host.scratch_path(PROFILE)) else { return Ok(None) };
    let mut coverage = Coverage::default();
    for file in wanted {
        if let Some(package) = import_path(&bench.setup, &file.parent().unwrap_or_default()) {
            coverage.add(None, [(file.clone(), lines_run(&profile, &format!("{package}/{}", file.name())))]);
        }
    }
    Ok(Some(coverage))
}

/// Reads rows such as `example.com/shop/cart.go:19.43,20.33 1 0`, which end with how often that block ran.
fn lines_run(profile: &str, file: &str) -> Vec<u32> {
    let line_of = |position: &str| position.split('.').next()?.parse::<u32>().ok();
    let block_of = |row: &str| {
        let (start, end) = row.strip_prefix(file)?.strip_prefix(':')?.split_once(',')?;
        Some(line_of(start)?..=line_of(end)?)
    };
    profile.lines().filter(|row| !row.ends_with(" 0")).filter_map(block_of).flatten().collect()
}

fn import_path(setup: &Setup, folder: &RepoPath) -> Option<String> {
    let (root, manifest) =
        folder.and_folders().find_map(|root| Some((root.clone(), setup.read_text(&root.join("go.mod"))?)))?;
    let module = manifest.lines().find_map(|line| line.strip_prefix("module")?.split_whitespace().next())?;
    let path = format!("{}/{}", module.trim_matches('"'), folder.below(root.as_str())?);
    Some(path.trim_end_matches('/').to_owned())
}

fn declarations(source: &Source) -> Vec<(usize, &'static str)> {
    let Some((_, tree)) = source.tree() else { return vec![] };
    let root = tree.root_node();
    let Some(clause) = root.children(&mut root.walk()).find(|node| node.kind() == "package_clause") else {
        return vec![];
    };
    vec![
        (clause.end_byte(), "; import ambitOs \"os\""),
        (source.text().len(), "\nvar ambitFault$file = ambitOs.Getenv(\"AMBIT_FAULT\")\n"),
    ]
}

/// Go links each binary of tests afresh for every run, so a script keeps them.
fn keep_binaries(bench: &Bench, name: &str, command: &mut Command) {
    bench.host.create_scratch_folder(name);
    let script = bench.host.write_scratch_file(&format!("{name}/keep.sh"), include_str!("scripts/go_keep.sh"));
    command.arg(format!("-exec=sh '{}'", script.display()));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_has_run_if_any_binary_ran_its_block() {
        let profile = "mode: set\nm/a.go:3.20,4.11 1 1\nm/a.go:4.11,6.3 1 0\nm/a.go:7.2,7.9 1 0\nm/aa.go:9.1,9.5 1 1\n\
            m/a.go:7.2,7.9 1 10\n";
        assert_eq!(lines_run(profile, "m/a.go"), [3, 4, 7]);
    }
}

//! How the runners of JavaScript run a suite: with what the package's own `test` script gives them.

use super::npm;
use crate::basics::path::RepoPath;
use crate::lang::litter;
use crate::lang::role::is_source;
use crate::runner::{Bench, BuildError, Command, Origin, PackageJson, Report, Selection, Setup, Suite};
use std::collections::BTreeSet;
use std::path::Path;

/// These are left out of a script: they wait for input, write snapshots, stop early, or report in another way.
const UNWANTED_OPTIONS: &[&str] = &[
    "--watch",
    "-w",
    "--ui",
    "--coverage",
    "--collectCoverage",
    "--experimental-test-coverage",
    "--test-coverage",
    "--reporter",
    "--test-reporter",
    "--outputFile",
    "--json",
    "--ci",
    "--run",
    "--bail",
    "-u",
    "--update",
    "--test-update-snapshots",
    "--passWithNoTests",
    "--onlyChanged",
    "--changed",
    "--allowOnly",
];
const UNWANTED_WITH_VALUES: &[&str] =
    &["--reporter", "--reporters", "--test-reporter", "--test-reporter-destination", "--outputFile", "--bail"];

/// The part of a package's `test` script that starts the runner.
#[derive(Debug, Default, PartialEq)]
struct Invocation {
    /// The variables that it sets, as a shell reads them.
    variables: String,
    args: String,
}

/// Ends a runner's command with the suite's arguments. `target` says how the runner takes a file or a folder.
/// `marker` is the word of a script after which the runner's own arguments come.
pub fn suite_command(
    mut command: Command,
    bench: &Bench,
    suite: Suite,
    marker: &str,
    target: impl Fn(&RepoPath) -> Vec<String>,
) -> Option<Command> {
    let setup = &bench.setup;
    let invocation = PackageJson::read(setup.disk, setup.dir).and_then(|package| invocation_in(&package, marker));
    let Invocation { variables, mut args } = invocation.unwrap_or_default();
    // A command of the user's own may have the script's options already.
    if setup.command.is_some() && !marker.starts_with('-') {
        args.clear();
    } else if setup.command.is_none() && !variables.is_empty() {
        command.script = format!("{variables} {}", command.script);
    }
    let args = suite.args.unwrap_or(&args);
    let paths: Vec<RepoPath> = match suite.selection {
        Selection::Only(tests) => setup.existing_files(tests).into_iter().cloned().collect(),
        Selection::Except(folders) if !setup.names_paths(args) => paths_beside(setup, setup.dir, folders),
        Selection::All | Selection::Except(_) => {
            command.end_with(args, []);
            return Some(npm::with_report(command, bench));
        }
    };
    let targets: Vec<String> = paths.iter().flat_map(target).collect();
    if targets.is_empty() {
        return None;
    }
    command.end_with(&setup.without_paths(args), targets);
    Some(npm::with_report(command, bench))
}

/// Whether the package's `test` script starts this runner, and no script of the workspace's members.
pub fn runs_all_by_itself(package: &PackageJson, marker: &str) -> bool {
    let recurses = |word: &str| {
        ["-r", "--recursive", "--workspaces", "-ws", "foreach", "turbo", "nx", "lerna"].contains(&word)
            || word.starts_with("--filter")
    };
    let scripts = commands_of(package, package.test_script(), 0);
    invocation_in(package, marker).is_some()
        && !scripts.iter().flat_map(|command| command.split_whitespace()).any(recurses)
}

pub fn origins(setup: &Setup, report: &Report) -> Vec<Origin> {
    let origin = |suite: &str, name: &str| match setup.disk.relative(Path::new(suite)) {
        Some(file) => Origin::of(file, name),
        None => Origin::unplaced(suite, name),
    };
    report.cases.iter().map(|case| origin(&case.suite, &case.name)).collect()
}

pub fn files_stopped_by(setup: &Setup, error: &BuildError) -> Vec<RepoPath> {
    setup.disk.relative(Path::new(&error.suite)).into_iter().collect()
}

/// Whether the file has settings that a runner of JavaScript reads.
pub fn has_settings(file: &RepoPath) -> bool {
    ["jest.", "vitest.", "vite.config.", "node.config."].iter().any(|start| file.name().starts_with(start))
}

/// All that is under `folder`, but for the `excluded` folders.
fn paths_beside(setup: &Setup, folder: &RepoPath, excluded: &BTreeSet<RepoPath>) -> Vec<RepoPath> {
    let mut paths = vec![];
    for child in setup.disk.children(folder) {
        if excluded.contains(&child) || litter::is_tool_folder(child.name()) || child.name().starts_with('.') {
            continue;
        }
        if excluded.iter().any(|other| other.is_within(child.as_str())) {
            paths.extend(paths_beside(setup, &child, excluded));
        } else if is_source(&child) || !setup.is_file(&child) {
            paths.push(child);
        }
    }
    paths
}

fn invocation_in(package: &PackageJson, marker: &str) -> Option<Invocation> {
    let commands = commands_of(package, package.test_script(), 0);
    commands.iter().find_map(|command| Invocation::parse(command, marker))
}

/// The commands of a script, with those of the package's other scripts in place of the commands that start them.
fn commands_of(package: &PackageJson, script: &str, depth: usize) -> Vec<String> {
    let mut commands = vec![];
    for command in script.split("&&").flat_map(|part| part.split("; ")) {
        let words: Vec<&str> = command.split_whitespace().collect();
        let called = match words[..] {
            ["npm" | "pnpm" | "yarn" | "bun", "run", name, ..] | ["pnpm" | "yarn", name, ..] => package.script(name),
            _ => None,
        };
        match called {
            Some(called) if depth < 3 => commands.extend(commands_of(package, called, depth + 1)),
            _ => commands.push(command.trim().to_owned()),
        }
    }
    commands
}

impl Invocation {
    fn parse(command: &str, marker: &str) -> Option<Self> {
        let words: Vec<&str> = command.split_whitespace().collect();
        let is_marker = |word: &&str| word.rsplit('/').next().unwrap_or_default().trim_end_matches(".js") == marker;
        let (before, after) = words.split_at(words.iter().position(is_marker)? + 1);
        let mut args = vec![];
        let mut rest =
            after.iter().copied().take_while(|word| !word.starts_with(['|', '>', '&']) && *word != "2>&1").peekable();
        rest.next_if(|word| matches!(*word, "run" | "watch" | "dev"));
        while let Some(word) = rest.next() {
            if UNWANTED_WITH_VALUES.contains(&word) {
                rest.next_if(|value| !value.starts_with('-') && !value.contains('*'));
            } else if !is_unwanted(word) {
                args.push(word);
            }
        }
        Some(Self { variables: variables_in(before), args: args.join(" ") })
    }
}

fn is_unwanted(word: &str) -> bool {
    // `--runInBand` only looks like `--run`.
    word != "--runInBand" && UNWANTED_OPTIONS.iter().any(|option| word.starts_with(option))
}

/// The assignments at the start of a command. A value in quotes may have several words.
fn variables_in(words: &[&str]) -> String {
    let mut kept = vec![];
    let mut is_in_quotes = false;
    for word in words.iter().copied().skip_while(|word| matches!(*word, "cross-env" | "env")) {
        if !is_in_quotes && (!word.contains('=') || word.starts_with('-')) {
            break;
        }
        is_in_quotes ^= word.matches(['"', '\'']).count() % 2 == 1;
        kept.push(word);
    }
    kept.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_suite_gets_what_the_test_script_gives_the_runner() {
        let cases = [
            ("pnpm lint && vitest run --coverage --dir src", "vitest", "", "--dir src"),
            (
                "cross-env TZ=UTC A='b c' jest --runInBand --ci --reporters x -c j.js",
                "jest",
                "TZ=UTC A='b c'",
                "--runInBand -c j.js",
            ),
            ("npm run unit", "--test", "", "test/*.js"),
            ("node node_modules/jest/bin/jest.js --watchAll | tee log", "jest", "", ""),
        ];
        for (script, marker, variables, args) in cases {
            let json =
                json!({ "scripts": { "test": script, "unit": "c8 node --test --test-reporter=spec test/*.js" } });
            let expected = Invocation { variables: variables.into(), args: args.into() };
            assert_eq!(invocation_in(&PackageJson { dir: RepoPath::default(), json }, marker), Some(expected));
        }
    }
}

//! Cargo and nextest: the compiler's coverage where LLVM's tools are installed, and all faults in one build.

use super::{Coverage, CoverageTool, Examples, KeptBinaries, PLAIN, Probing, Switches, WorthKeeping, replace_arg};
use crate::basics::path::RepoPath;
use crate::runner::{Bench, Cancelled, Command, Ending};
use std::path::Path;

/// It names the standard library itself, since a crate may do without it.
const OPENING: &str = "#![allow(warnings, unused)] \
    let ambit_fault: usize = { \
        extern crate std as ambit_std; \
        static CHOSEN: ambit_std::sync::OnceLock<usize> = ambit_std::sync::OnceLock::new(); \
        *CHOSEN.get_or_init(|| ambit_std::env::var(\"AMBIT_FAULT\").map_or(0, |number| number.parse().unwrap_or(0))) \
    };";

const SWITCHES: Switches = Switches {
    opening: OPENING,
    condition: "ambit_fault == $fault",
    declarations: |_| vec![],
    kept_binaries: None,
    examples: None,
    replaces_coverage: true,
};

const KEPT_BINARIES: KeptBinaries =
    KeptBinaries { keep: keep_binaries, worth_keeping: WorthKeeping::LikelyTests, are_copies: false };

const EXAMPLES: Examples = Examples {
    leave_out: |command| choose_targets(command, "--tests"),
    run_alone: |command| choose_targets(command, "--doc"),
};

const TARGET_OPTIONS: &[&str] = &[
    "--all-targets",
    "--bench",
    "--benches",
    "--bin",
    "--bins",
    "--doc",
    "--example",
    "--examples",
    "--lib",
    "--test",
    "--tests",
];

pub const CARGO: Probing = Probing {
    coverage: Some(CoverageTool { record, read }),
    stop_at_first_failure: |command| command.args.retain(|arg| arg != "--no-fail-fast"),
    switches: Some(Switches { kept_binaries: Some(KEPT_BINARIES), examples: Some(EXAMPLES), ..SWITCHES }),
    ..PLAIN
};

pub const NEXTEST: Probing = Probing {
    stop_at_first_failure: |command| replace_arg(command, "--no-fail-fast", "--fail-fast"),
    switches: Some(SWITCHES),
    ..CARGO
};

fn keep_binaries(bench: &Bench, name: &str, command: &mut Command) {
    bench.host.create_scratch_folder(name);
    let script = bench.host.write_scratch_file(&format!("{name}/keep.sh"), include_str!("scripts/cargo_keep.sh"));
    // A list of strings in JSON is also one in TOML.
    let runner = serde_json::json!(["sh", script.to_string_lossy()]);
    command.arg(format!("--config=target.'cfg(all())'.runner={runner}"));
}

fn choose_targets(command: &mut Command, option: &str) {
    let mut words = command.script.split_whitespace().chain(command.args.iter().map(String::as_str));
    if !words.any(|word| TARGET_OPTIONS.contains(&word.split('=').next().unwrap_or_default())) {
        command.arg(option);
    }
}

fn record(bench: &Bench, _: &[RepoPath], command: &mut Command) -> Result<(), Cancelled> {
    let script = bench.host.write_scratch_file("rustc_wrapper.sh", include_str!("scripts/rustc_wrapper.sh"));
    let Some(printed) = with_llvm_tools(bench, "prepare", &script)? else { return Ok(()) };
    command.set_env("RUSTC_WORKSPACE_WRAPPER", printed.lines().last().unwrap_or_default());
    command.set_env("LLVM_PROFILE_FILE", bench.host.scratch_path("%4m.profraw"));
    Ok(())
}

fn read(bench: &Bench, wanted: &[RepoPath]) -> Result<Option<Coverage>, Cancelled> {
    let disk = bench.setup.disk;
    let folder = bench.host.scratch_path("");
    let has_profiles = disk.list(&folder).iter().any(|file| file.extension().is_some_and(|it| it == "profraw"));
    if !has_profiles || with_llvm_tools(bench, "export", &folder)?.is_none() {
        return Ok(None);
    }
    let Some(lcov) = disk.read_text(&folder.join("coverage.lcov")) else { return Ok(None) };
    let mut coverage = Coverage::default();
    coverage.add(None, wanted.iter().map(|path| (path.clone(), lines_run(&lcov, &disk.absolute(path)))));
    Ok(Some(coverage))
}

/// Gives what the script printed, unless the tools are missing or have failed.
fn with_llvm_tools(bench: &Bench, step: &str, path: &Path) -> Result<Option<String>, Cancelled> {
    let script = bench.host.write_scratch_file("llvm_tools.sh", include_str!("scripts/llvm_tools.sh"));
    let mut command = Command::new("sh");
    command.args([script.display().to_string(), step.to_owned(), path.display().to_string()]);
    let execution = bench.host.execute(&command)?;
    Ok(if execution.ending == Ending::Exited(0) { Some(execution.output) } else { None })
}

/// Each file's part starts with `SF:` and its path, and has rows of `DA:`, a line and how often that ran.
fn lines_run(lcov: &str, file: &Path) -> Vec<u32> {
    let is_heading = |row: &str| row.strip_prefix("SF:").is_some_and(|path| Path::new(path) == file);
    let rows = lcov.lines().skip_while(|row| !is_heading(row)).take_while(|row| *row != "end_of_record");
    let counts = rows.filter_map(|row| row.strip_prefix("DA:")?.split_once(','));
    counts.filter(|(_, times)| *times != "0").filter_map(|(line, _)| line.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn examples_are_left_out_only_of_a_command_that_names_no_targets() {
        for (script, added) in [("cargo test", 1), ("cargo test --lib", 0), ("cargo test --test=api", 0)] {
            let mut command = Command::new(script);
            (EXAMPLES.leave_out)(&mut command);
            assert_eq!(command.args.len(), added, "{script}");
        }
    }

    #[test]
    fn only_the_files_own_lines_that_ran_are_read() {
        let lcov = "SF:/a/b.rs\nDA:1,1\nend_of_record\nSF:/a/c.rs\nDA:2,0\nDA:3,10\nend_of_record\nSF:/d.rs\nDA:4,1\n";
        assert_eq!(lines_run(lcov, Path::new("/a/c.rs")), [3]);
    }
}

//! Cargo and nextest: the compiler's coverage where LLVM's tools are installed, and all faults in one build.

use super::{Coverage, CoverageTool, PLAIN, Probing, Switches, replace_arg};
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

const SWITCHES: Switches =
    Switches { opening: OPENING, condition: "ambit_fault == $fault", declarations: |_| vec![], kept_binaries: None };

pub const CARGO: Probing = Probing {
    coverage: Some(CoverageTool { record, read }),
    stop_at_first_failure: |command| command.args.retain(|arg| arg != "--no-fail-fast"),
    switches: Some(SWITCHES),
    ..PLAIN
};

pub const NEXTEST: Probing =
    Probing { stop_at_first_failure: |command| replace_arg(command, "--no-fail-fast", "--fail-fast"), ..CARGO };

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
    fn only_the_files_own_lines_that_ran_are_read() {
        let lcov = "SF:/a/b.rs\nDA:1,1\nend_of_record\nSF:/a/c.rs\nDA:2,0\nDA:3,10\nend_of_record\nSF:/d.rs\nDA:4,1\n";
        assert_eq!(lines_run(lcov, Path::new("/a/c.rs")), [3]);
    }
}

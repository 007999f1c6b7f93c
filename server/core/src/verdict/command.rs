//! What the way in which a command ended says.

use crate::basics::text::{excerpt, tail};
use crate::runner::Ending;
use crate::stored::journal::{CheckOutcome, CheckResult, ErrorCause};

/// The result of a `run:` proof or a gate.
pub fn command_result(ending: &Ending, output: &str) -> CheckResult {
    if let Some(error) = error_of_ending(ending, output) {
        return error;
    }
    if let Ending::Exited(code) = ending
        && *code != 0
    {
        return CheckResult::new(CheckOutcome::Failed, format!("exit code {code}\n{}", tail(output)).trim_end());
    }
    CheckResult::passed()
}

/// The error for a command that neither passed nor failed.
pub(super) fn error_of_ending(ending: &Ending, output: &str) -> Option<CheckResult> {
    match ending {
        Ending::TimedOut(seconds) => {
            Some(CheckResult::error(format!("it timed out after {seconds} s. The config's `timeout` sets that limit.")))
        }
        Ending::Lost(cause) => Some(CheckResult::error(format!("{cause}."))),
        Ending::Exited(126 | 127) => {
            let message = format!("a program that it needs is missing or can't be run: {}", tail(output));
            Some(CheckResult::error_of(ErrorCause::NoProgram, message))
        }
        Ending::Exited(_) => None,
    }
}

/// The line in which a process that died says why, or else the end of what it printed.
pub(super) fn cause_of_crash(output: &str) -> String {
    const MARKS: &[&str] = &["Fatal Python error", "overflowed its stack", "fatal error:", "process.exit", "(signal: "];
    match output.lines().find(|line| MARKS.iter().any(|mark| line.contains(mark))) {
        Some(line) => excerpt(line),
        None => tail(output),
    }
}

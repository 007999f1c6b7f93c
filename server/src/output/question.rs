//! The one question that the command line asks: whether a person accepts a task that an agent has implemented.

use super::{print_to_stderr, render};
use ambit_core::basics::text::shell_word;
use ambit_core::problem::{Code, Problem};
use ambit_engine::Result;
use ambit_engine::use_case::ShownAttempt;
use std::io;

/// Shows the summary, and the diff if that is asked for. Anything but a yes changes nothing.
pub fn confirm_attempt(attempt: &ShownAttempt) -> Result<()> {
    print_to_stderr(&render::lines(&attempt.summary));
    loop {
        print_to_stderr(&format!("\nAccept task {}? [y]es, [n]o, or show the [d]iff: ", attempt.task));
        let answer = io::stdin().lines().next().and_then(|line| line.ok()).unwrap_or_default();
        match answer.trim().to_lowercase().as_str() {
            "y" | "yes" => return Ok(()),
            "d" | "diff" => print_to_stderr(&render::lines(&attempt.diff()?)),
            _ => {
                let hint = format!("To send it back, run `ambit reject {} --note \"WHY\"`.", shell_word(&attempt.task));
                return Err(Problem::new(Code::Cancelled, "It is not accepted, and stays in the inbox.")
                    .hint(hint)
                    .into());
            }
        }
    }
}

//! A small process between Ambit and each command. When its input closes, because Ambit cancelled
//! the run or was killed, it ends the command's whole process tree.

use crate::platform::{self, ProcessTree};
use std::ffi::OsString;
use std::process::{Command, ExitCode, Stdio};
use std::sync::mpsc;
use std::time::Duration;

/// The hidden subcommand by which the binary becomes the supervisor.
pub const SUPERVISE_COMMAND: &str = "supervise";
/// Names a file that is written once the command has ended, which Ambit may not live to see.
pub const END_MARK: &str = "AMBIT_END_MARK";
/// How long a command has to tidy up after it is asked to end.
const GRACE: Duration = Duration::from_millis(500);

pub fn supervise(words: &[OsString]) -> ExitCode {
    let Some((program, args)) = words.split_first() else { return ExitCode::from(127) };
    let (tree, mut child) =
        match ProcessTree::start(Command::new(program).args(args).env_remove(END_MARK).stdin(Stdio::null())) {
            Ok(started) => started,
            Err(error) => {
                eprintln!("{}: {error}", program.display());
                return ExitCode::from(127);
            }
        };
    let (exited, events) = mpsc::channel();
    let abandoned = exited.clone();
    std::thread::spawn(move || exited.send(child.wait().ok()));
    std::thread::spawn(move || {
        let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
        abandoned.send(None)
    });

    let status = events.recv().ok().flatten();
    if status.is_none() {
        tree.ask_to_end();
        let _ = events.recv_timeout(GRACE);
    }
    tree.end(status.is_some());
    std::env::var_os(END_MARK).map(|file| std::fs::write(file, "\n"));
    status.map_or(ExitCode::FAILURE, |status| platform::exit_code(status).into())
}

//! A small process between Ambit and each command. When its input closes, because Ambit cancelled
//! the run or was killed, it ends the command's whole process tree.

use super::{Confinement, POLL};
use crate::platform::{self, ProcessTree};
use std::ffi::OsString;
use std::io;
use std::process::{Child, Command, ExitCode, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// The hidden subcommand by which the binary becomes the supervisor.
pub const SUPERVISE_COMMAND: &str = "supervise";
/// This variable names a file that is written once the command has ended, which Ambit may not live to see.
pub const END_MARK: &str = "AMBIT_END_MARK";
/// This variable says how many seconds the command has to tidy up after an interrupt, in place of the usual.
pub const GRACE_SECONDS: &str = "AMBIT_GRACE_SECONDS";
const USUAL_GRACE: Duration = Duration::from_secs(2);
/// How long a command that outlasts the interrupt has after it is asked to end.
const LAST_GRACE: Duration = Duration::from_millis(500);

pub fn supervise(words: &[OsString]) -> ExitCode {
    let Some((program, args)) = words.split_first() else { return ExitCode::from(127) };
    let (tree, child) = match start(Command::new(program).args(args)) {
        Ok(started) => started,
        Err(error) => {
            println!("{}: {error}", program.display());
            return ExitCode::from(127);
        }
    };
    let exit_code = match wait_unless_abandoned(child) {
        Some(status) => {
            tree.end();
            ExitCode::from(platform::exit_code(status))
        }
        None => {
            wind_up(&tree);
            tree.end_with_orphans();
            ExitCode::FAILURE
        }
    };
    if let Some(file) = std::env::var_os(END_MARK) {
        let _ = std::fs::write(file, "\n");
    }
    exit_code
}

/// This process's own standard error is the reading end of the output. It holds that open, so that a command
/// which prints while it tidies up does not meet a broken pipe when Ambit is gone.
fn start(command: &mut Command) -> io::Result<(ProcessTree, Child)> {
    Confinement::enter(command)?;
    command.env_remove(END_MARK).env_remove(GRACE_SECONDS).stdin(Stdio::null()).stderr(io::stdout());
    ProcessTree::start(command)
}

/// Returns `None` if this process's input closes before the command exits.
fn wait_unless_abandoned(mut child: Child) -> Option<ExitStatus> {
    let (exited, events) = mpsc::channel();
    let abandoned = exited.clone();
    std::thread::spawn(move || exited.send(child.wait().ok()));
    std::thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        abandoned.send(None)
    });
    events.recv().ok()?
}

/// Gives the command two chances to end by itself.
fn wind_up(tree: &ProcessTree) {
    let grace_seconds = std::env::var(GRACE_SECONDS).ok().and_then(|seconds| seconds.parse().ok());
    tree.interrupt();
    if !ends_within(tree, grace_seconds.map_or(USUAL_GRACE, Duration::from_secs)) {
        tree.ask_to_end();
        ends_within(tree, LAST_GRACE);
    }
}

/// Waits for the whole tree, because git exits at once on an interrupt, while its hook is still putting the user's
/// work back.
fn ends_within(tree: &ProcessTree, patience: Duration) -> bool {
    let deadline = Instant::now() + patience;
    while tree.is_running() {
        if Instant::now() >= deadline {
            return false;
        }
        std::thread::sleep(POLL);
    }
    true
}

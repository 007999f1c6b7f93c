//! A small process between Ambit and each command. When its input closes, because Ambit cancelled
//! the run or was killed, it ends the command's whole process tree. All that differs between
//! platforms about processes is here.

use rustix::process::{Pid, Signal, WaitOptions, kill_process, kill_process_group, setsid, wait};
use std::ffi::OsString;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode, Stdio};
use std::sync::mpsc;
use std::time::Duration;

/// The hidden subcommand by which the binary becomes the supervisor.
pub const SUPERVISE_COMMAND: &str = "supervise";

/// How long a command has to tidy up after it is asked to end.
const GRACE: Duration = Duration::from_millis(500);

pub fn supervise(words: &[OsString]) -> ExitCode {
    // With no terminal, a command can't stop to ask for a password, and Ctrl-C reaches only Ambit.
    let _ = setsid();
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
    let Some((program, args)) = words.split_first() else { return ExitCode::from(127) };
    let mut child = match Command::new(program).args(args).stdin(Stdio::null()).process_group(0).spawn() {
        Ok(child) => child,
        Err(error) => {
            eprintln!("{}: {error}", program.display());
            return ExitCode::from(127);
        }
    };
    let group = Pid::from_child(&child);
    let (exited, events) = mpsc::channel();
    let abandoned = exited.clone();
    std::thread::spawn(move || exited.send(child.wait().ok()));
    std::thread::spawn(move || {
        let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
        abandoned.send(None)
    });

    let status = events.recv().ok().flatten();
    if status.is_none() {
        let _ = kill_process_group(group, Signal::TERM);
        let _ = events.recv_timeout(GRACE);
    }
    let _ = kill_process_group(group, Signal::KILL);
    // A build daemon that left the group outlives a run that ended by itself, as it does in a shell.
    let Some(status) = status else {
        end_orphans();
        return ExitCode::FAILURE;
    };
    ExitCode::from(status.code().unwrap_or(128 + status.signal().unwrap_or(0)) as u8)
}

/// On Linux, each descendant that left the group becomes this process's child when its parent ends.
fn end_orphans() {
    let me = std::process::id().to_string();
    let child = |entry: std::fs::DirEntry| {
        let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
        let parent = stat.rsplit_once(") ")?.1.split(' ').nth(1)?;
        Pid::from_raw(entry.file_name().to_str()?.parse().ok().filter(|_| parent == me)?)
    };
    loop {
        let children = std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child);
        if children.filter(|pid| kill_process(*pid, Signal::KILL).is_ok()).count() == 0 {
            return;
        }
        let _ = wait(WaitOptions::empty());
    }
}

/// Keeps Ctrl-C from a helper that Ambit still needs in order to wind up.
pub fn shield_from_interrupts(command: &mut Command) {
    command.process_group(0);
}

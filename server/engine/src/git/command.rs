//! Builds one git command, and runs it.

use super::Repo;
use crate::error::{Error, Result};
use crate::platform;
use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

/// Git sets these for its hooks, and they would point a command at another repository or index.
pub const LOCATING_VARIABLES: &[&str] = &[
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
];

/// These take the place of the user's config in every command.
const OVERRIDES: &[&str] = &[
    // A file system monitor is a command from the repository's config, and may miss an edit.
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.trustctime=true",
    "core.checkStat=default",
    "core.safecrlf=false",
    "log.showSignature=false",
];

pub struct Git {
    command: Command,
    /// The subcommand, by which an error names it.
    name: String,
}

pub struct Running {
    child: Child,
    name: String,
}

/// A command that stays alive, and answers each question that is written to its input.
pub struct Conversation {
    child: Child,
    pub(super) answers: BufReader<ChildStdout>,
}

impl Repo {
    pub(crate) fn git(&self, args: &[&str]) -> Git {
        let mut command = Command::new("git");
        command.args(["--no-optional-locks", "--literal-pathspecs"]);
        for setting in OVERRIDES {
            command.args(["-c", setting]);
        }
        command.args(args).current_dir(self.root());
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_TERMINAL_PROMPT", "0");
        for variable in LOCATING_VARIABLES {
            command.env_remove(variable);
        }
        command.envs(self.locating_variables());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        platform::shield_from_interrupts(&mut command);
        let name = args.iter().find(|arg| !arg.starts_with('-') && !arg.contains('=')).copied().unwrap_or_default();
        Git { command, name: name.to_owned() }.reading(&[self.starts_dir()])
    }

    /// In a partial clone, any other command leaves the network alone.
    pub(crate) fn git_that_may_fetch(&self, args: &[&str]) -> Git {
        let mut git = self.git(args);
        git.command.env_remove("GIT_NO_LAZY_FETCH");
        git
    }
}

impl Git {
    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.command.arg(arg);
        self
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn bytes(self) -> Result<Vec<u8>> {
        self.start()?.finish()
    }

    pub fn text(self) -> Result<String> {
        Ok(trimmed_text(&self.bytes()?))
    }

    /// Returns the output of a command that answers "no" by failing, or `None` for that answer.
    pub fn answer(self) -> Result<Option<String>> {
        let output = self.start()?.child.wait_with_output().map_err(cannot_run_git)?;
        if !output.status.success() {
            return Ok(None);
        }
        Ok(Some(trimmed_text(&output.stdout)))
    }

    /// Writes `input` to the command, and returns its output.
    pub fn feed(mut self, input: &[u8]) -> Result<String> {
        self.command.stdin(Stdio::piped());
        let mut running = self.start()?;
        let mut stdin = running.child.stdin.take().expect("stdin is piped");
        let output = std::thread::scope(|scope| {
            // A git that stops reading has failed, and its exit code says so.
            scope.spawn(move || stdin.write_all(input));
            running.finish()
        })?;
        Ok(trimmed_text(&output))
    }

    pub fn start(mut self) -> Result<Running> {
        let child = self.command.spawn().map_err(cannot_run_git)?;
        Ok(Running { child, name: self.name })
    }

    /// Has git read objects from those of these folders that exist, and from no other but its own.
    pub(super) fn reading(mut self, folders: &[PathBuf]) -> Self {
        let quoted: Vec<String> = folders.iter().filter(|folder| folder.is_dir()).map(|folder| quote(folder)).collect();
        if quoted.is_empty() {
            self.command.env_remove("GIT_ALTERNATE_OBJECT_DIRECTORIES");
            return self;
        }
        let separator = if cfg!(windows) { ";" } else { ":" };
        self.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", quoted.join(separator))
    }

    /// Reads the start of an output that may be very long, and then stops git.
    pub(super) fn first_lines(mut self, most: usize) -> Result<Vec<String>> {
        self.command.stderr(Stdio::null());
        let mut child = self.start()?.child;
        let output = BufReader::new(child.stdout.take().expect("stdout is piped"));
        let lines = output.lines().map_while(io::Result::ok).take(most).collect();
        if child.kill().is_ok() {
            let _ = child.wait();
        }
        Ok(lines)
    }

    pub(super) fn converse(mut self) -> Result<Conversation> {
        self.command.stdin(Stdio::piped()).stderr(Stdio::null());
        let mut child = self.start()?.child;
        let answers = BufReader::with_capacity(64 << 10, child.stdout.take().expect("stdout is piped"));
        Ok(Conversation { child, answers })
    }
}

impl Running {
    pub fn finish(self) -> Result<Vec<u8>> {
        let output = self.child.wait_with_output().map_err(cannot_run_git)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let message = format!("`git {}` failed: {}", self.name, String::from_utf8_lossy(&output.stderr).trim());
        Err(Error::failed(message, "Fix what git names, then try again."))
    }
}

impl Conversation {
    pub(super) fn ask(&mut self, question: &[u8]) -> io::Result<()> {
        self.child.stdin.as_mut().expect("stdin is piped").write_all(question)
    }
}

impl Drop for Conversation {
    fn drop(&mut self) {
        // Waiting closes git's input, which ends it.
        let _ = self.child.wait();
    }
}

/// Splits a `-z` listing into its NUL-terminated records.
pub fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}

/// Without quotes, a colon would end a path in a list of folders.
fn quote(folder: &Path) -> String {
    format!("\"{}\"", folder.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""))
}

fn trimmed_text(output: &[u8]) -> String {
    String::from_utf8_lossy(output).trim_end().to_owned()
}

fn cannot_run_git(error: io::Error) -> Error {
    Error::failed(format!("Ambit needs git, and could not run it: {error}."), "Install git, and put it on PATH.")
}

//! Runs the git binary, since no library reads every kind of repository that git does. Nothing here
//! takes the index lock or moves HEAD.

mod filters;
mod history;
mod objects;
mod private;
mod repo;
mod settings;
mod sparse;
mod starts;
mod status;
mod trees;

pub use filters::Storage;
pub use history::Head;
pub(crate) use history::Place;
pub use objects::Objects;
pub use repo::Repo;
pub(crate) use repo::stand_in_for;
pub use settings::Settings;
pub use status::Hints;

use crate::error::{Error, Result};
use crate::platform;
use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

/// What git sets for its hooks, and what would point a command at another repository or index.
pub const LOCATING_VARIABLES: &[&str] = &[
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
];

pub struct Git {
    command: Command,
    name: String,
}

impl Repo {
    /// In a partial clone, any other command leaves the network alone.
    pub(crate) fn git_that_may_fetch(&self, args: &[&str]) -> Git {
        let mut git = self.git(args);
        git.command.env_remove("GIT_NO_LAZY_FETCH");
        git
    }
    pub(crate) fn git(&self, args: &[&str]) -> Git {
        let mut command = Command::new("git");
        // A file system monitor is a command from the repository's config, and may miss an edit.
        command.args([
            "--no-optional-locks",
            "--literal-pathspecs",
            "-c",
            "core.fsmonitor=false",
            "-c",
            "core.hooksPath=/dev/null",
        ]);
        command.args(["-c", "core.trustctime=true", "-c", "core.checkStat=default", "-c", "core.safecrlf=false"]);
        command.args(["-c", "log.showSignature=false"]).args(args).current_dir(self.root());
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
}

impl Git {
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Has git read objects from those of these folders that exist, and from no other but its own.
    fn reading(mut self, folders: &[PathBuf]) -> Self {
        // In quotes, since a colon would otherwise end the path.
        let quote = |dir: &PathBuf| format!("\"{}\"", dir.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""));
        let quoted: Vec<String> = folders.iter().filter(|dir| dir.is_dir()).map(quote).collect();
        if quoted.is_empty() {
            self.command.env_remove("GIT_ALTERNATE_OBJECT_DIRECTORIES");
            return self;
        }
        self.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", quoted.join(if cfg!(windows) { ";" } else { ":" }))
    }

    /// The start of an output that may be very long. Git is stopped after it.
    fn first_lines(mut self, most: usize) -> Result<Vec<String>> {
        self.command.stderr(Stdio::null());
        let mut child = self.start()?.0;
        let lines = BufReader::new(child.stdout.take().expect("stdout is piped")).lines();
        let lines = lines.map_while(io::Result::ok).take(most).collect();
        let _ = child.kill().and_then(|()| child.wait());
        Ok(lines)
    }

    pub fn bytes(self) -> Result<Vec<u8>> {
        self.start()?.finish()
    }

    pub fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).trim_end().to_owned())
    }

    /// The output of a command that answers "no" by failing.
    pub fn answer(self) -> Result<Option<String>> {
        let output = self.start()?.0.wait_with_output().map_err(missing)?;
        Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim_end().to_owned()))
    }

    pub fn feed(mut self, input: &[u8]) -> Result<String> {
        self.command.stdin(Stdio::piped());
        let mut running = self.start()?;
        let stdin = running.0.stdin.take();
        let output = std::thread::scope(|scope| {
            // A git that stops reading has failed, and its exit code says so.
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
            running.finish()
        });
        Ok(String::from_utf8_lossy(&output?).trim_end().to_owned())
    }

    pub fn start(mut self) -> Result<Running> {
        Ok(Running(self.command.spawn().map_err(missing)?, self.name))
    }

    /// Starts a command that answers questions on its standard input.
    fn converse(mut self) -> Result<Child> {
        self.command.stdin(Stdio::piped()).stderr(Stdio::null());
        Ok(self.start()?.0)
    }
}

pub struct Running(Child, String);

impl Running {
    pub fn finish(self) -> Result<Vec<u8>> {
        let output = self.0.wait_with_output().map_err(missing)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let said = String::from_utf8_lossy(&output.stderr);
        Err(Error::failed(format!("`git {}` failed: {}", self.1, said.trim()), "Fix what git names, then try again."))
    }
}

fn missing(error: io::Error) -> Error {
    Error::failed(format!("Ambit needs git, and could not run it: {error}."), "Install git, and put it on PATH.")
}

/// The NUL-terminated records of a `-z` listing.
pub fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}

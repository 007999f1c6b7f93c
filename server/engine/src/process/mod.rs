//! Runs a project's commands: with no input, capped output, a time limit, and nothing left behind.

mod confinement;
mod supervisor;

pub use confinement::{Confinement, with_folder_replaced};
pub use supervisor::{END_MARK, GRACE_SECONDS, SUPERVISE_COMMAND, supervise};

use crate::git::LOCATING_VARIABLES;
use ambit_core::basics::text::shell_word;
use ambit_core::problem::{Code, Problem};
use ambit_core::runner::Ending;
use ambit_core::stored::journal::{CheckOutcome, CheckResult};
use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, mpsc};
use std::time::{Duration, Instant};

/// How much of the start, and of the end, of a command's output is kept.
const KEPT_BYTES: usize = 4 << 20;
pub const POLL: Duration = Duration::from_millis(10);

/// Taken early, because the path changes when the file is replaced by an upgrade.
static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| std::env::current_exe().unwrap_or_else(|_| "ambit".into()));

#[derive(Clone, Debug)]
pub struct Cancel(pub Arc<AtomicBool>);

impl Default for Cancel {
    fn default() -> Self {
        LazyLock::force(&PROGRAM);
        Self(Arc::default())
    }
}

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Variables to set, or with no value to remove. The last word on each counts.
pub type Variables = Vec<(&'static str, Option<OsString>)>;

#[derive(Clone, Debug)]
pub struct Job {
    /// A shell command, as the user wrote it.
    pub script: String,
    /// Given to it as arguments, so the shell never reads them.
    pub args: Vec<String>,
    pub dir: PathBuf,
    pub env: Variables,
    pub timeout_seconds: u64,
}

#[derive(Clone, Debug)]
pub struct Ran {
    pub command: String,
    pub ending: Ending,
    /// Both streams, merged, without terminal escapes.
    pub output: String,
}

/// Said of a run that was cancelled.
#[derive(Debug)]
pub struct Cancelled;

impl From<Cancelled> for crate::Error {
    fn from(_: Cancelled) -> Self {
        Problem::new(Code::Cancelled, "The run was cancelled, and counts for nothing.").into()
    }
}

impl Ran {
    /// What its ending says about a `run:` proof or a gate.
    pub fn result(&self) -> CheckResult {
        self.ending.result(&self.output)
    }

    pub fn has_passed(&self) -> bool {
        self.result().outcome == CheckOutcome::Passed
    }
}

#[derive(Default)]
struct Capture {
    head: Vec<u8>,
    tail: VecDeque<u8>,
}

impl Job {
    pub fn new(script: &str, dir: PathBuf, timeout_seconds: u64) -> Self {
        Self { script: script.trim().to_owned(), args: vec![], dir, env: vec![], timeout_seconds }
    }

    /// Puts `first` before, and `last` after, what a search path such as `PATH` would hold.
    pub fn extend_path(&mut self, name: &'static str, first: Vec<PathBuf>, last: Option<PathBuf>) {
        let own = self.env.iter().rfind(|(own, _)| *own == name).map(|(_, value)| value.clone());
        let inherited = own.unwrap_or_else(|| std::env::var_os(name)).filter(|path| !path.is_empty());
        let folders = first.into_iter().chain(inherited.iter().flat_map(std::env::split_paths)).chain(last);
        self.env.extend(std::env::join_paths(folders).ok().map(|path| (name, Some(path))));
    }

    pub fn run(&self, cancel: &Cancel) -> Result<Ran, Cancelled> {
        let capture = Arc::new(Mutex::new(Capture::default()));
        let ending = match self.wait(&capture, cancel) {
            Ok(ending) => ending.ok_or(Cancelled)?,
            Err(_) if !self.dir.is_dir() => Ending::Lost(format!("its folder {} does not exist", self.dir.display())),
            Err(error) => Ending::Lost(format!("it could not start: {error}")),
        };
        let Capture { mut head, tail } = std::mem::take(&mut *capture.lock().expect("the reader does not panic"));
        head.extend(tail);
        let output = anstream::adapter::strip_str(&String::from_utf8_lossy(&head)).to_string();
        let words = self.args.iter().map(|arg| if arg.starts_with('-') { arg.clone() } else { shell_word(arg) });
        Ok(Ran {
            command: [self.script.clone()].into_iter().chain(words).collect::<Vec<_>>().join(" "),
            ending,
            output,
        })
    }

    fn wait(&self, capture: &Arc<Mutex<Capture>>, cancel: &Cancel) -> io::Result<Option<Ending>> {
        let (mut reader, writer) = io::pipe()?;
        let mut supervisor = self.command().stdin(Stdio::piped()).stdout(writer).stderr(reader.try_clone()?).spawn()?;
        let (drained, is_drained) = mpsc::channel::<()>();
        let capture = capture.clone();
        std::thread::spawn(move || {
            let (_drained, mut chunk) = (drained, vec![0; 64 << 10]);
            while let Ok(length @ 1..) = reader.read(&mut chunk) {
                capture.lock().expect("nothing panics under this lock").push(&chunk[..length]);
            }
        });
        let deadline = Instant::now() + Duration::from_secs(self.timeout_seconds);
        let ending = loop {
            match supervisor.try_wait()? {
                _ if cancel.is_cancelled() => break None,
                Some(status) => {
                    break Some(status.code().map_or(Ending::Lost(format!("it ended with {status}")), Ending::Exited));
                }
                None if Instant::now() >= deadline => break Some(Ending::TimedOut(self.timeout_seconds)),
                None => std::thread::sleep(POLL),
            }
        };
        // Waiting closes the supervisor's input, on which it ends the whole process tree.
        supervisor.wait()?;
        // A daemon that the command started may hold the pipe open for ever.
        let _ = is_drained.recv_timeout(Duration::from_secs(2));
        Ok(ending)
    }

    fn command(&self) -> Command {
        let script = if self.args.is_empty() { self.script.clone() } else { format!("{} \"$@\"", self.script) };
        let mut command = Command::new(&*PROGRAM);
        command
            .args([SUPERVISE_COMMAND, "--"])
            .arg(crate::platform::shell())
            .args(["-c", &script, "sh"])
            .args(&self.args)
            .current_dir(&self.dir);
        let removed = LOCATING_VARIABLES.iter().map(|name| (*name, None));
        for (name, value) in removed.chain(self.env.iter().cloned()) {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }
}

impl Capture {
    fn push(&mut self, bytes: &[u8]) {
        let (head, tail) = bytes.split_at(bytes.len().min(KEPT_BYTES - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        self.tail.drain(..self.tail.len().saturating_sub(KEPT_BYTES));
    }
}

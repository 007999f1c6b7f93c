//! A runner's process that stays after its run, to run tests again. The core's `exchange` has the protocol.

use crate::process::{Cancel, Cancelled, GRACE_SECONDS, Job, POLL};
use crate::runner::RunnerHost;
use ambit_core::basics::text;
use ambit_core::runner::probing::exchange::{Answer, Question, READY, answer_file, question_file};
use ambit_core::runner::{Command, Ending, Execution, Host, ReportFiles};
use serde::de::DeserializeOwned;
use std::cell::RefCell;
use std::fs;
use std::path::PathBuf;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// An answer may take only a few milliseconds.
const QUICK_POLL: Duration = Duration::from_micros(500);
/// How long a worker that has been asked to end has for the project's own tear-down.
const PATIENCE: Duration = Duration::from_secs(10);
/// Each wait for a worker has a limit of its own, so its process needs none.
const LIFETIME_SECONDS: u64 = 365 * 24 * 60 * 60;

pub struct Worker {
    folder: PathBuf,
    questions: usize,
    stop: Cancel,
    /// This is `None` once the process has ended.
    process: Option<JoinHandle<Result<Execution, Cancelled>>>,
}

/// Runs commands as `host` does. One that says that it is ready counts as ended, and is kept as the worker.
pub struct KeepingHost<'a> {
    pub host: &'a RunnerHost<'a>,
    pub worker: RefCell<Option<Worker>>,
}

enum Waited<T> {
    Came(T),
    Ended,
    TimedOut,
}

impl Worker {
    pub fn is_alive(&self) -> bool {
        self.process.as_ref().is_some_and(|process| !process.is_finished())
    }

    /// A worker that gives no answer within `limit` is ended.
    pub fn ask(&mut self, question: &Question, limit: Duration, cancel: &Cancel) -> Result<Answer, Cancelled> {
        let answer = answer_file(self.questions);
        self.send(&serde_json::to_string(question).unwrap_or_default());
        match self.wait_for(&answer, limit, cancel)? {
            Waited::Came(answer) => Ok(answer),
            Waited::Ended => Ok(Answer::Unable),
            Waited::TimedOut => Ok(Answer::TimedOut),
        }
    }

    fn start(command: &Command, host: &RunnerHost) -> Self {
        let stop = Cancel::default();
        let folder = host.scratch.to_owned();
        let mut template = Job { timeout_seconds: LIFETIME_SECONDS, ..host.template.clone() };
        // One that has to be stopped is most likely in an endless loop.
        template.env.push((GRACE_SECONDS, Some("1".into())));
        let process = thread::spawn({
            let command = command.clone();
            let folder = folder.clone();
            let stop = stop.clone();
            move || RunnerHost { template, scratch: &folder, cancel: &stop }.execute(&command)
        });
        Self { folder, questions: 0, stop, process: Some(process) }
    }

    fn send(&mut self, json: &str) {
        let draft = self.folder.join("draft");
        // If this fails, no answer comes.
        let _ =
            fs::write(&draft, json).and_then(|()| fs::rename(&draft, self.folder.join(question_file(self.questions))));
        self.questions += 1;
    }

    fn wait_for<T: DeserializeOwned>(
        &mut self,
        name: &str,
        limit: Duration,
        cancel: &Cancel,
    ) -> Result<Waited<T>, Cancelled> {
        let file = self.folder.join(name);
        let began = Instant::now();
        loop {
            if let Some(value) = fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok()) {
                return Ok(Waited::Came(value));
            }
            if !self.is_alive() {
                return Ok(Waited::Ended);
            }
            if cancel.is_cancelled() || began.elapsed() > limit {
                self.end();
                return if cancel.is_cancelled() { Err(Cancelled) } else { Ok(Waited::TimedOut) };
            }
            thread::sleep(QUICK_POLL.max(began.elapsed() / 50).min(POLL));
        }
    }

    /// Returns how the process ended, if it had done so by itself.
    fn end(&mut self) -> Option<Execution> {
        self.stop.cancel();
        self.process.take()?.join().ok()?.ok()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if self.is_alive() {
            self.send("null");
            let _ = self.wait_for::<()>(&answer_file(self.questions), PATIENCE, &Cancel::default());
        }
        self.end();
    }
}

impl Host for KeepingHost<'_> {
    fn execute(&self, command: &Command) -> Result<Execution, Cancelled> {
        let seconds = self.host.template.timeout_seconds;
        // A runner's second try must not meet what its first has left.
        self.worker.take();
        for name in [READY, &question_file(0)] {
            let _ = fs::remove_file(self.scratch_path(name));
        }
        let mut worker = Worker::start(command, self.host);
        let mut execution = Execution {
            command: command.script.clone(),
            ending: Ending::TimedOut(seconds),
            output: String::new(),
            reports: vec![],
        };
        match worker.wait_for(READY, Duration::from_secs(seconds), self.host.cancel)? {
            Waited::Came(code) => {
                execution.ending = Ending::Exited(code);
                if let ReportFiles::One(file) = &command.reports {
                    execution.reports.push(text::decode(&fs::read(file).unwrap_or_default()));
                }
                self.worker.replace(Some(worker));
                Ok(execution)
            }
            Waited::Ended => worker.end().ok_or(Cancelled),
            Waited::TimedOut => Ok(execution),
        }
    }

    fn scratch_path(&self, name: &str) -> PathBuf {
        self.host.scratch_path(name)
    }

    fn write_scratch_file(&self, name: &str, text: &str) -> PathBuf {
        self.host.write_scratch_file(name, text)
    }

    fn create_scratch_folder(&self, name: &str) -> PathBuf {
        self.host.create_scratch_folder(name)
    }
}

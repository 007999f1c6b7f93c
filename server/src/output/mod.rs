//! What the program prints, and the code that it exits with.

pub mod check;
pub mod question;
pub mod render;

use ambit_core::problem::Problem;
use ambit_engine::Error;
use ambit_engine::use_case::Outcome;
use serde_json::{Value, json};
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

/// Whether a result is printed for a person or for a program.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Text,
    Json,
}

/// A command's result, in the form that was asked for.
pub struct Printout {
    pub body: Body,
    pub exit: Exit,
}

pub enum Body {
    Json(Value),
    Text { stdout: String, stderr: String },
}

#[derive(Clone, Copy)]
pub enum Exit {
    Success = 0,
    Refused = 1,
    CouldNotRun = 2,
}

impl Printout {
    pub fn success(body: Body) -> Self {
        Self { body, exit: Exit::Success }
    }

    /// `logs` is the folder that the problems' logs are in.
    pub fn of_outcome(outcome: &Outcome, form: Form, logs: Option<&Path>) -> Self {
        let Outcome { message, summary, problems, file, .. } = outcome;
        let body = match form {
            Form::Json => {
                let mut value =
                    json!({ "ok": problems.is_empty(), "message": message, "problems": problems, "path": file });
                if let Some(summary) = summary {
                    value["summary"] = summary.as_str().into();
                }
                Body::Json(value)
            }
            Form::Text => {
                Body::Text { stdout: render::lines(&outcome.text()), stderr: render::problems(problems, logs) }
            }
        };
        Self { body, exit: Exit::after(problems) }
    }

    pub fn of_error(error: Error, form: Form) -> Self {
        let exit = match error {
            Error::Refused(_) => Exit::Refused,
            Error::Failed(_) => Exit::CouldNotRun,
        };
        Self { exit, ..Self::of_outcome(&failure(error), form, None) }
    }

    pub fn print(self) -> ExitCode {
        match self.body {
            Body::Json(value) => print(&format!("{value:#}\n")),
            Body::Text { stdout, stderr } => {
                print(&stdout);
                print_to_stderr(&stderr);
            }
        }
        self.exit.into()
    }
}

impl Body {
    pub fn text(stdout: String) -> Self {
        Self::Text { stdout, stderr: String::new() }
    }
}

impl Exit {
    pub fn after(problems: &[Problem]) -> Self {
        if problems.is_empty() { Self::Success } else { Self::Refused }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// The outcome of a request that ended in `error`.
pub fn failure(error: Error) -> Outcome {
    Outcome { problems: error.problems(), ..Outcome::default() }
}

/// Prints to standard output. A reader that has gone, such as `head`, is no fault.
pub fn print(text: &str) {
    let _ = anstream::stdout().write_all(text.as_bytes());
}

pub fn print_to_stderr(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}

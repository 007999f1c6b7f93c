//! The two ways in which a use case ends without doing what was asked.

use ambit_core::problem::{Code, Problem, Refusal};
use std::io;
use std::path::Path;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub enum Error {
    /// The rules say no.
    Refused(Vec<Problem>),
    /// Ambit could not run.
    Failed(Box<Problem>),
}

impl Error {
    pub fn failed(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Failed(Box::new(Problem::new(Code::CannotRun, message).hint(hint)))
    }

    pub fn problems(self) -> Vec<Problem> {
        match self {
            Self::Refused(problems) => problems,
            Self::Failed(problem) => vec![*problem],
        }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal.0)
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::Refused(vec![problem])
    }
}

pub(crate) trait Doing<T> {
    /// Says what could not be done to which file.
    fn doing(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T> Doing<T> for io::Result<T> {
    fn doing(self, verb: &str, path: &Path) -> Result<T> {
        let hint = "Check its permissions and the free space on its disk, then try again.";
        self.map_err(|error| Error::failed(format!("Ambit could not {verb} {}: {error}.", path.display()), hint))
    }
}

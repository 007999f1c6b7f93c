//! What a use case tells its caller.

use ambit_core::basics::path::RepoPath;
use ambit_core::problem::Problem;

/// What a use case did. With problems, it did part of what was asked, or found something.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// A sentence, then any detail on further lines.
    pub message: String,
    /// What a reviewer reads of a task that it closed.
    pub summary: Option<String>,
    pub problems: Vec<Problem>,
    /// A file that it made for the user to look at.
    pub file: Option<RepoPath>,
    /// The number of the revert that it made, by which just that one can be undone.
    pub revert: Option<usize>,
}

impl Outcome {
    /// Joins the outcomes of two steps. Where both have a summary, a file or a revert, the first one's counts.
    pub fn then(mut self, next: Self) -> Self {
        let message = format!("{}\n{}", self.message.trim_end(), next.message).trim().to_owned();
        self.problems.extend(next.problems);
        Self {
            message,
            summary: self.summary.or(next.summary),
            problems: self.problems,
            file: self.file.or(next.file),
            revert: self.revert.or(next.revert),
        }
    }

    /// The message, and then the summary if there is one.
    pub fn text(&self) -> String {
        match &self.summary {
            Some(summary) => format!("{}\n\n{}", self.message, summary.trim_end()),
            None => self.message.clone(),
        }
    }

    pub fn said(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    pub(super) fn with_problems(self, problems: Vec<Problem>) -> Self {
        Self { problems, ..self }
    }

    pub(super) fn with_file(self, file: RepoPath) -> Self {
        Self { file: Some(file), ..self }
    }
}

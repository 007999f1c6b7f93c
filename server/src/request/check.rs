use crate::adapter::cli::{CliRequest, OnInterrupt, Terminal};
use crate::output::{Body, Exit, Form, Printout, check, print_to_stderr, render};
use ambit_core::problem::Problem;
use ambit_core::pull_request::{Demands, Review};
use ambit_engine::use_case::{self, Session};
use ambit_engine::{Error, Result};
use clap::{Args, ValueEnum};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Check the work tree before a commit, or with --base a whole pull request
#[derive(Args)]
pub struct Check {
    /// The branch that the change is to be merged into; runs the proofs and gates again
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Fail a change, or a colleague's commit in it, that belongs to no task
    #[arg(long, requires = "base")]
    require_task: bool,
    /// Fail a task that no person accepted
    #[arg(long, requires = "base")]
    require_approval: bool,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also add the Markdown summary to this file
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// Also write SARIF to this file
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Sarif,
    Github,
    Markdown,
}

impl CliRequest for Check {
    const ON_INTERRUPT: OnInterrupt = OnInterrupt::WindUp;

    fn form(&self, asked: Form) -> Form {
        if self.format == Format::Json { Form::Json } else { asked }
    }

    fn run_in_terminal(self, terminal: &Terminal) -> Result<Printout> {
        let mut review = self.review(terminal.session)?;
        // Reports are uploaded and shown to others. What the runs printed goes only to the job's own log.
        let shareable = review.problems.iter().map(Problem::without_output).collect();
        let with_output = std::mem::replace(&mut review.problems, shareable);
        let format = match terminal.form {
            Form::Json => Format::Json,
            Form::Text => self.format,
        };
        if format != Format::Text {
            print_to_stderr(&check::output_of_runs(&with_output));
        }
        self.write_reports(&review)?;
        let body = match format {
            Format::Json => Body::Json(check::json(&review)),
            Format::Sarif => Body::Json(check::sarif(&review)),
            Format::Markdown => Body::text(check::summary(&review)),
            Format::Github => Body::text(check::annotations(&review)),
            Format::Text => Body::Text {
                stdout: if self.base.is_some() { check::text(&review) } else { String::new() },
                stderr: render::problems(&with_output, None),
            },
        };
        Ok(Printout { body, exit: Exit::after(&review.problems) })
    }
}

impl Check {
    fn review(&self, session: &Session) -> Result<Review> {
        match &self.base {
            Some(base) => {
                let demands = Demands { task: self.require_task, approval: self.require_approval };
                use_case::check_pull_request(session, base, demands)
            }
            None => Ok(Review { problems: use_case::check(&session.store)?.problems, ..Review::default() }),
        }
    }

    fn write_reports(&self, review: &Review) -> Result<()> {
        if let Some(file) = &self.summary {
            append(file, &check::summary(review)).map_err(|error| could_not_write(file, error))?;
        }
        if let Some(file) = &self.sarif {
            fs::write(file, format!("{:#}\n", check::sarif(review))).map_err(|error| could_not_write(file, error))?;
        }
        Ok(())
    }
}

fn append(file: &Path, text: &str) -> io::Result<()> {
    File::options().create(true).append(true).open(file)?.write_all(text.as_bytes())
}

fn could_not_write(file: &Path, error: io::Error) -> Error {
    Error::failed(format!("Ambit could not write {}: {error}.", file.display()), "Give a file in a folder that exists.")
}

//! Requests as subcommands. Their names, flags and help come from clap's `Args`.

use crate::output::{Body, Form, Printout};
use ambit_engine::Result;
use ambit_engine::use_case::{Outcome, Session};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgMatches, Args};
use serde_json::Value;
use std::path::Path;

/// A request that does one thing and says how it went. It is a [`CliRequest`] with no more code.
pub trait Act {
    const ON_INTERRUPT: OnInterrupt = OnInterrupt::Exit;

    fn run(self, session: &Session) -> Result<Outcome>;
}

/// A request that the command line offers. Implement it in place of [`Act`] to print more than an outcome.
pub trait CliRequest: Args + 'static {
    const ON_INTERRUPT: OnInterrupt = OnInterrupt::Exit;

    /// The form to print in, given the one that `--json` or its absence asks for.
    fn form(&self, asked: Form) -> Form {
        asked
    }

    fn run_in_terminal(self, terminal: &Terminal) -> Result<Printout>;
}

impl<R: Act + Args + 'static> CliRequest for R {
    const ON_INTERRUPT: OnInterrupt = <R as Act>::ON_INTERRUPT;

    fn run_in_terminal(self, terminal: &Terminal) -> Result<Printout> {
        Ok(terminal.outcome(&self.run(terminal.session)?))
    }
}

/// What the first Ctrl-C, or SIGTERM, does.
#[derive(Clone, Copy, PartialEq)]
pub enum OnInterrupt {
    Exit,
    /// The request runs other programs, and gets to end them and tidy up.
    WindUp,
}

/// Where a request from the command line runs, and how its result is to be printed.
pub struct Terminal<'a> {
    pub session: &'a Session<'a>,
    pub form: Form,
    pub current_dir: &'a Path,
    /// The folder that has the output of runs, as it is shown to the user.
    pub logs: &'a Path,
}

impl Terminal<'_> {
    pub fn outcome(&self, outcome: &Outcome) -> Printout {
        Printout::of_outcome(outcome, self.form, Some(self.logs))
    }

    /// What a query found. Only the form that was asked for is worked out.
    pub fn report(&self, json: impl FnOnce() -> Value, text: impl FnOnce() -> String) -> Printout {
        Printout::success(match self.form {
            Form::Json => Body::Json(json()),
            Form::Text => Body::text(text()),
        })
    }
}

/// A type of request, as the command line sees it.
#[derive(Clone, Copy)]
pub struct Subcommand {
    /// Adds the request's help and arguments to a command that has its name.
    pub describe: fn(clap::Command) -> clap::Command,
    pub parse: fn(&ArgMatches, Form) -> clap::error::Result<CliJob>,
}

/// A request that was read from the command line, and is ready to run.
pub struct CliJob {
    pub form: Form,
    pub on_interrupt: OnInterrupt,
    pub run: Run,
}

type Run = Box<dyn FnOnce(&Terminal) -> Result<Printout>>;

impl Subcommand {
    pub const fn of<R: CliRequest>() -> Self {
        Self { describe: R::augment_args, parse: parse::<R> }
    }
}

/// Parses a word that is one of the names in `choices`.
pub fn one_of<T: Copy + Send + Sync>(choices: &'static [(&'static str, T)]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|(name, _)| *name)).map(|typed: String| {
        let (_, value) = choices.iter().find(|(name, _)| *name == typed).expect("it is one of the names");
        *value
    })
}

fn parse<R: CliRequest>(matches: &ArgMatches, asked: Form) -> clap::error::Result<CliJob> {
    let request = R::from_arg_matches(matches)?;
    Ok(CliJob {
        form: request.form(asked),
        on_interrupt: R::ON_INTERRUPT,
        run: Box::new(|terminal| request.run_in_terminal(terminal)),
    })
}

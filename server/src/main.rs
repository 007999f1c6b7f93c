//! `ambit`: a command line and a language server over one engine. Both only translate and render.

mod cli;
mod demo;
mod lsp;

use std::process::ExitCode;

fn main() -> ExitCode {
    cli::run()
}

//! `ambit`: a command line, a language server and an agent's hook over one engine. All only translate and render.

mod agent;
mod cli;
mod demo;
mod html;
mod lsp;
mod starters;

use std::process::ExitCode;

fn main() -> ExitCode {
    cli::run()
}

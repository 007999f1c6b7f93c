//! Runs tests, gates and `run:` proofs. The core knows each test runner, and this module gives it files and processes.

mod batch;
mod detect;
mod gate;
mod host;
mod report_files;
mod reported_files;

pub use batch::Site;
pub use detect::{detect, grammars, lacks_pytest, probe};
pub use gate::run_gate;

// LEAD: delete this line and both constants in `platform`. The pytest runner has them now.
const _: [&str; 2] = [crate::platform::PYTHON, crate::platform::VIRTUAL_PYTHON];

pub fn is_on_path(program: &str) -> bool {
    which::which(program).is_ok()
}

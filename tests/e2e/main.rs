//! The real binary, in real repositories. A module or test with `with_TOOL` in its name needs that
//! tool, and `tests/run` skips it by that name when the tool can't be had.

mod attribution;
mod bad_input;
mod cargo_runner;
mod contracts;
mod lifecycle;
mod revert;
mod runs;
mod server;
mod story_with_pytest;
mod support;
mod symbols;
mod watching;

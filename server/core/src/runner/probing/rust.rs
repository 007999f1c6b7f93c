//! Cargo and nextest: all faults in one build.

use super::{PLAIN, Probing, Switches, replace_arg};

/// It names the standard library itself, since a crate may do without it.
const OPENING: &str = "#![allow(warnings, unused)] \
    let ambit_fault: usize = { \
        extern crate std as ambit_std; \
        static CHOSEN: ambit_std::sync::OnceLock<usize> = ambit_std::sync::OnceLock::new(); \
        *CHOSEN.get_or_init(|| ambit_std::env::var(\"AMBIT_FAULT\").map_or(0, |number| number.parse().unwrap_or(0))) \
    };";

const SWITCHES: Switches =
    Switches { opening: OPENING, condition: "ambit_fault == $fault", declarations: |_| vec![], kept_binaries: None };

pub const CARGO: Probing = Probing {
    stop_at_first_failure: |command| command.args.retain(|arg| arg != "--no-fail-fast"),
    switches: Some(SWITCHES),
    ..PLAIN
};

pub const NEXTEST: Probing =
    Probing { stop_at_first_failure: |command| replace_arg(command, "--no-fail-fast", "--fail-fast"), ..CARGO };

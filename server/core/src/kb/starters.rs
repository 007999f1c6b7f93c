//! The rules in `kb/`, built into the program.

macro_rules! starters {
    ($($id:literal,)*) => {
        /// Each rule's id and text.
        pub const STARTERS: &[(&str, &str)] = &[$(($id, include_str!(concat!("../../assets/kb/", $id, ".md"))),)*];
    };
}

starters! {
    "completeness/go-stub",
    "completeness/python-stub",
    "completeness/rust-stub",
    "completeness/script-stub",
    "errors/go-swallowed",
    "errors/python-swallowed",
    "errors/rust-swallowed",
    "errors/script-swallowed",
    "languages/rust-debug-output",
    "security/go-unverified-tls",
    "security/python-unverified-tls",
    "security/script-unverified-tls",
    "style/go-silenced-linter",
    "style/python-silenced-linter",
    "style/rust-silenced-linter",
    "style/script-silenced-linter",
    "testing/go-no-assertion",
    "testing/python-no-assertion",
    "testing/rust-no-assertion",
    "testing/script-no-assertion",
}

//! The demo's repository: a rate limiter that lets everything through, and two tasks.

use std::io;
use std::path::Path;
use std::process::Command;

pub const TASK: &str = ".ambit/tasks/limit-requests.md";
pub const NEXT_TASK: &str = ".ambit/tasks/name-the-limit.md";
pub const SOURCE: &str = "src/lib.rs";
pub const BYSTANDER: &str = "src/billing.rs";

pub const UNLIMITED: &str = "\
pub mod billing;

/// The status of the nth request within a minute.
pub fn status(_nth: u32) -> u16 {
    200
}
";

pub const LIMITED: &str = "\
pub mod billing;

/// The status of the nth request within a minute.
pub fn status(nth: u32) -> u16 {
    if nth > 5 { 429 } else { 200 }
}
";

pub const BILLING: &str = "pub fn price_in_cents(requests: u32) -> u32 {\n    requests * 2\n}\n";

const TESTS: &str = "\
#[test]
fn sixth_request_is_rejected() {
    assert_eq!(limiter::status(6), 429);
}

#[test]
fn first_request_succeeds() {
    assert_eq!(limiter::status(1), 200);
}
";

const FIRST: &str = "\
---
files:
  - src/lib.rs
---
# Reject requests over the limit

## Acceptance criteria

- AC1: The sixth request in a minute gets status 429
  - test: tests/limit.rs::sixth_request_is_rejected
- AC2: Requests under the limit still succeed
  - keeps: tests/limit.rs::first_request_succeeds
";

const SECOND: &str = "\
---
files:
  - src/lib.rs
blocked_by: [limit-requests]
---
# Give the limit a name

## Acceptance criteria

- AC1: The limit is a constant called LIMIT
  - run: grep -q 'const LIMIT' src/lib.rs
- AC2: The sixth request is still rejected
  - keeps: tests/limit.rs::sixth_request_is_rejected
";

const FILES: &[(&str, &str)] = &[
    (".gitignore", "/target\nCargo.lock\n"),
    ("Cargo.toml", "[package]\nname = \"limiter\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[workspace]\n"),
    (SOURCE, UNLIMITED),
    (BYSTANDER, BILLING),
    ("tests/limit.rs", TESTS),
    (TASK, FIRST),
    (NEXT_TASK, SECOND),
];

pub fn create(root: &Path) -> io::Result<()> {
    for (path, text) in FILES {
        let file = root.join(path);
        std::fs::create_dir_all(file.parent().unwrap_or(root))?;
        std::fs::write(file, text)?;
    }
    git(root, &["init", "--quiet", "--initial-branch=main"])?;
    git(root, &["add", "--all"])?;
    let author = ["-c", "user.name=Ambit demo", "-c", "user.email=demo@example.com"];
    git(root, &[&author[..], &["commit", "--quiet", "--message=Add a limiter"]].concat())
}

/// Runs git without the user's own settings, which could ask for a signing key or run hooks.
fn git(root: &Path, arguments: &[&str]) -> io::Result<()> {
    let essentials = std::env::vars_os()
        .filter(|(name, _)| name.eq_ignore_ascii_case("PATH") || name.eq_ignore_ascii_case("SystemRoot"));
    let output = Command::new("git")
        .args(arguments)
        .current_dir(root)
        .env_clear()
        .envs(essentials)
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .output()
        .map_err(|error| io::Error::other(format!("it needs git: {error}")))?;
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr).into_owned()));
    }
    Ok(())
}

//! The real `cargo test`, on a workspace in which names collide.

use crate::support::{Sandbox, items, text};

#[test]
fn only_that_very_test_counts() {
    let cases = [
        ("app/src/lib.rs::tests::passes", "passed", ""),
        ("app/src/lib.rs::größe", "passed", ""),
        ("app/src/main.rs::tests::same_name", "passed", ""),
        ("util/src/lib.rs::same_name", "passed", ""),
        ("app/src/odd_place.rs::far_away", "passed", ""),
        ("app/tests/api.rs::adds_zero", "passed", ""),
        ("app/src/lib.rs::same_name", "failed", "the library's own"),
        ("app/src/math/mod.rs::math::tests::adds", "failed", "left: 1"),
        ("app/src/lib.rs::prints_a_pass", "failed", "but fails"),
        ("app/src/lib.rs::skipped", "error", "skipped (not today)"),
        ("app/src/lib.rs::compiled_out", "error", "did not report it"),
        (
            "app/src/lib.rs::tests::pases",
            "error",
            "no such test in app/src/lib.rs. The nearest names are tests::passes",
        ),
        ("app/src/orphan.rs::orphan", "error", "in no cargo target"),
    ];
    let repo = Sandbox::fixture("cargo-workspace");
    let proofs = cases.map(|(test, ..)| format!("keeps: {test}"));
    let verified =
        repo.start(&["app/src"], &proofs.each_ref().map(String::as_str)).ambit("verify --json").exits(1).json();
    for ((test, evidence, cause), criterion) in cases.iter().zip(items(&verified["task"]["criteria"])) {
        let message = text(&criterion["proofs"][0]["trial"]["message"]);
        assert!(criterion["evidence"] == *evidence && message.contains(cause), "{test}: {criterion:#}");
    }
    assert_eq!(verified["task"]["by_products"][0], "Cargo.lock");
    assert!(repo.strays().is_empty());
}

#[test]
fn a_red_is_bound_to_the_tests_own_code() {
    const FILE: &str = "app/src/math/mod.rs";
    let repo = Sandbox::fixture("cargo-workspace");
    repo.start(&[FILE], &[&format!("test: {FILE}::adds")]).ambit("verify").refused(&["failed"]).says("mod.rs:11");
    repo.replace(FILE, "_b: u32) -> u32 {\n    a", "b: u32) -> u32 {\n    a + b");
    repo.replace(
        FILE,
        "assert_eq!(add(1, 2), 3);",
        "// Reformatted.\n        assert_eq!(\n            add(1, 2),\n            3,\n        );",
    );
    repo.ambit("verify").ok();
    assert_eq!(repo.status()["task"]["criteria"][0]["red"], "observed");
    repo.replace(FILE, "add(1, 2),", "add(3, 0),");
    repo.ambit("close").refused(&["no-red"]);
}

#[test]
fn a_build_failure_is_red_only_when_it_points_into_the_test() {
    let repo = Sandbox::fixture("cargo-workspace");
    repo.start(&["app"], &["test: app/tests/api.rs::adds_zero"]);
    repo.replace("app/src/math/mod.rs", "    a\n", "    nonsense\n");
    repo.ambit("verify").refused(&["proof-error"]).says("outside the test").says("app/src/math/mod.rs:2");
    repo.sh("git restore app");
    repo.replace("app/tests/api.rs", "math::add", "math::sum");
    repo.ambit("verify").refused(&["failed"]).says("failed to build").says("cannot find function `sum`");
    repo.replace("app/src/math/mod.rs", "pub fn add(", "pub use add as sum;\n\npub fn add(");
    repo.ambit("close").ok();
    assert_eq!(repo.receipt("t")["reds"][0]["at_build"], true);
}

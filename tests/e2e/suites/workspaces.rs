//! In a workspace, a close runs the tests of the changed packages and of all that depend on them.

use crate::support::Sandbox;

#[test]
fn cargo_runs_the_dependants_and_finds_a_module_that_was_taken_out() {
    let repo = Sandbox::bare();
    repo.write(".gitignore", "target\nCargo.lock\n");
    repo.write("Cargo.toml", "[workspace]\nmembers = [\"base\", \"user\", \"other\"]\nresolver = \"2\"\n");
    for (name, dependencies) in [("base", ""), ("user", "base = { path = \"../base\" }"), ("other", "")] {
        let manifest = format!(
            "[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[dependencies]\n{dependencies}\n"
        );
        repo.write(&format!("{name}/Cargo.toml"), &manifest);
    }
    let with_test = |check: &str| {
        format!("#[cfg(test)]\nmod tests {{\n    #[test]\n    fn holds() {{\n        {check};\n    }}\n}}\n")
    };
    repo.write("base/src/lib.rs", "mod inner;\n\npub fn two() -> u8 {\n    2\n}\n");
    repo.write("base/src/inner.rs", &with_test("assert!(crate::two() > 0)"));
    repo.write("user/src/lib.rs", &with_test("assert_eq!(base::two(), 2)"));
    repo.write("other/src/lib.rs", "this does not build");
    repo.sh("git init -q && git add -A && git commit -qm first");
    repo.start(&["base/"], &["run: true"]);

    repo.replace("base/src/lib.rs", "    2", "    3");
    repo.ambit("close").refused(&["regression"]).says("user/src/lib.rs:4").says("left: 3");
    repo.write("base/src/lib.rs", "pub fn two() -> u8 {\n    2\n}\n");
    repo.ambit("close").refused(&["weakened-tests"]).says("base/src/inner.rs:4");
    repo.ambit("accept weakened-tests --note unused").ok();
    repo.ambit("close").ok().says("cargo: 1 passed").says("Not run: cargo in other, which the change can't affect");
}

#[test]
fn cargo_compares_the_tests_that_a_macro_makes() {
    const CODE: &str = "pub fn double(n: u8) -> u8 {\n    n * 2\n}\n\n#[cfg(test)]\nmod tests {\n    macro_rules! case {\n        \
        ($name:ident, $n:expr, $twice:expr) => {\n            #[test]\n            fn $name() {\n                \
        assert_eq!(super::double($n), $twice);\n            }\n        };\n    }\n    case!(three, 3, 6);\n}\n";
    let repo = Sandbox::bare();
    repo.write(".gitignore", "target\nCargo.lock\n");
    repo.write("Cargo.toml", "[package]\nname = \"a\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
    repo.write("src/lib.rs", CODE);
    repo.sh("git init -q && git add -A && git commit -qm first");
    repo.start(&["src/"], &["run: true"]);

    repo.write("src/lib.rs", &CODE.replace("n * 2", "n * 3").replace("3, 6", "3, 9"));
    repo.ambit("close").refused(&["changed-expectation"]).says("src/lib.rs:15").says("left: 9");
    repo.write(
        "src/lib.rs",
        &CODE.replace("assert_eq!(super::double($n), $twice)", "let _ = super::double($n) == $twice"),
    );
    repo.ambit("close")
        .refused(&["weakened-tests", "weakened-tests"])
        .says("`tests::three` still passes with most of the faults")
        .says("`case`, which no longer asserts anything");
    repo.write("src/lib.rs", &CODE.replace("6);", "6);\n    case!(four, 4, 8);"));
    assert!(!repo.ambit("close").ok().stderr.contains("faults"));
}

#[test]
fn each_members_own_suite_runs_if_the_change_can_reach_it_with_node() {
    let repo = Sandbox::bare();
    repo.write("package.json", r#"{"workspaces": ["packages/*"], "scripts": {"test": "npm test --workspaces"}}"#);
    for (name, dependencies, check) in
        [("base", "", "two() > 0"), ("user", r#""base": "*""#, "two() === 2"), ("other", "", "process.abort()")]
    {
        let manifest = format!(
            r#"{{"name": "{name}", "scripts": {{"test": "node --test"}}, "dependencies": {{{dependencies}}}}}"#
        );
        repo.write(&format!("packages/{name}/package.json"), &manifest);
        let test = format!(
            "const {{ two }} = require('../base');\nrequire('node:test')('holds', () => require('node:assert').ok({check}));\n"
        );
        repo.write(&format!("packages/{name}/a.test.js"), &test);
    }
    repo.write("packages/base/index.js", "exports.two = () => 2;\n");
    repo.sh("git init -q && git add -A && git commit -qm first");
    repo.start(&["packages/base/"], &["run: true"]);

    repo.write("packages/base/index.js", "exports.two = () => 3;\n");
    repo.ambit("close").refused(&["regression"]).says("packages/user/a.test.js");
    repo.write("packages/base/index.js", "exports.two = () => 1 + 1;\n");
    repo.ambit("close").ok().says("node in packages/user: 1 passed").says("Not run: node in packages/other");
}

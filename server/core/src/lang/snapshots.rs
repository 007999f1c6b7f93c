//! Ties a snapshot to its file of tests, by the names that snapshot tools give their files.

use crate::basics::path::RepoPath;

/// The paths that the file of tests which owns this snapshot may have. Any other file has no owners.
pub fn owners_of_snapshot(snapshot: &RepoPath) -> Vec<RepoPath> {
    let mut owners = vec![];
    if let Some(test_file) = snapshot.as_str().strip_suffix(".snapshot") {
        // Node's runner writes `a.test.js.snapshot` beside `a.test.js`.
        owners.push(RepoPath::known(test_file));
    }
    for folder in snapshot.folders() {
        let Some(home) = folder.parent() else { break };
        let Some(inside) = snapshot.below(folder.as_str()) else { continue };
        let names = match folder.name() {
            "__snapshots__" | "__screenshots__" => named_after_file(inside),
            "snapshots" => named_after_module(inside, home.name()),
            "testdata" | ".snapshots" => named_after_go_test(inside),
            // Playwright writes into `a.spec.ts-snapshots`.
            other => other.strip_suffix("-snapshots").map(str::to_owned).into_iter().collect(),
        };
        owners.extend(names.iter().map(|name| home.join(name)));
    }
    owners.retain(super::role::is_source);
    owners
}

/// Jest and vitest write `a.test.ts.snap`, go-snaps `a_test.snap`, and syrupy `test_a.ambr` or a folder `test_a`.
fn named_after_file(inside: &str) -> Vec<String> {
    if let Some((folder, _)) = inside.split_once('/') {
        return vec![folder.to_owned(), format!("{folder}.py")];
    }
    match inside.rsplit_once('.') {
        Some((stem, "ambr")) => vec![format!("{stem}.py")],
        Some((stem, "snap")) if stem.ends_with("_test") => vec![format!("{stem}.go")],
        Some((name, "snap")) => vec![name.to_owned()],
        _ => vec![],
    }
}

/// Insta writes `crate__module__tests__name.snap`, and AVA `a.js.snap` with `a.js.md`.
fn named_after_module(inside: &str, home: &str) -> Vec<String> {
    if inside.contains('/') {
        return vec![];
    }
    let Some((stem, _)) = inside.split_once(".snap").or_else(|| inside.rsplit_once(".md")) else { return vec![] };
    let Some((module_path, _)) = stem.rsplit_once("__") else { return vec![stem.to_owned()] };
    let mut modules: Vec<&str> = module_path.split("__").collect();
    let mut names = vec![];
    for module in &modules {
        names.push(format!("{module}.rs"));
        if module.contains('_') {
            names.push(format!("{}.rs", module.replace('_', "-")));
        }
    }
    while modules.len() > 1 && modules.last().is_some_and(|module| module.contains("test") && *module != home) {
        modules.pop();
    }
    if modules.len() == 1 {
        names.extend(["lib.rs", "main.rs"].map(String::from));
    } else if modules.last() == Some(&home) {
        names.push("mod.rs".to_owned());
    }
    names
}

/// `parse.golden`, `parse/empty.golden` and `TestParse_empty.golden` all go with `parse_test.go`.
fn named_after_go_test(inside: &str) -> Vec<String> {
    let first = inside.split(['/', '.', '-']).next().unwrap_or_default();
    if !inside.contains(".golden") && !first.starts_with("Test") {
        return vec![];
    }
    let words = snake_case(first.trim_start_matches("Test").trim_start_matches('_'));
    let ends = words.match_indices('_').map(|(at, _)| at).chain([words.len()]);
    ends.map(|end| format!("{}_test.go", &words[..end])).collect()
}

fn snake_case(name: &str) -> String {
    let mut words = String::new();
    let mut follows_lowercase = false;
    for letter in name.chars() {
        if letter.is_uppercase() && follows_lowercase {
            words.push('_');
        }
        follows_lowercase = letter.is_lowercase();
        words.extend(letter.to_lowercase());
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn owns(test_file: &str, snapshot: &str) -> bool {
        owners_of_snapshot(&RepoPath::known(snapshot)).contains(&RepoPath::known(test_file))
    }

    #[test]
    fn each_tools_snapshot_goes_with_its_file_of_tests() {
        for (test_file, snapshot) in [
            ("src/a.test.ts", "src/__snapshots__/a.test.ts.snap"),
            ("a.test.js", "a.test.js.snapshot"),
            ("test/a.js", "test/snapshots/a.js.md"),
            ("e2e/a.spec.ts", "e2e/a.spec.ts-snapshots/home-linux.png"),
            ("tests/test_a.py", "tests/__snapshots__/test_a.ambr"),
            ("tests/test_a.py", "tests/__snapshots__/test_a/test_b[1].json"),
            ("src/lib.rs", "src/snapshots/shop__tests__total.snap"),
            ("src/cart.rs", "src/snapshots/shop__cart__tests__total-2.snap.new"),
            ("src/cart/mod.rs", "src/cart/snapshots/shop__cart__tests__total.snap"),
            ("tests/my-cli.rs", "tests/snapshots/my_cli__help.snap"),
            ("a/parse_test.go", "a/testdata/parse.golden"),
            ("a/parse_test.go", "a/testdata/TestParseEmpty/case.golden"),
            ("a/parse_test.go", "a/__snapshots__/parse_test.snap"),
        ] {
            assert!(owns(test_file, snapshot), "{snapshot}");
        }
    }

    #[test]
    fn a_snapshot_goes_with_no_other_file() {
        for (test_file, snapshot) in [
            ("src/a.ts", "src/__snapshots__/a.test.ts.snap"),
            ("tests/test_a.py", "tests/__snapshots__/test_ab.ambr"),
            ("src/lib.rs", "src/snapshots/shop__cart__tests__total.snap"),
            ("src/store.rs", "src/snapshots/store.rs"),
            ("a/parse_test.go", "a/testdata/print.golden"),
            ("a/parse_test.go", "a/testdata/parse.json"),
        ] {
            assert!(!owns(test_file, snapshot), "{snapshot}");
        }
    }
}

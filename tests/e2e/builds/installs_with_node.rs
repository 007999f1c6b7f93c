//! A task upgrades a dependency, whose versions are archives that git ignores.

use super::{follow_advice, initialised, without_keys};
use crate::support::Sandbox;

const PACK: &str = "for n in 1 2; do mkdir -p ~/package archives; echo \"{\\\"name\\\": \\\"dep\\\", \\\"version\\\": \\\"$n.0.0\\\"}\" > ~/package/package.json
    echo \"exports.n = $n;\" > ~/package/index.js; echo same > ~/package/shared.txt; tar -C ~ -czf archives/dep$n.tgz package; done";
const PACKAGES: &str = "find node_modules -printf '%p %s %T@ %l\\n' | sort";

fn on_first_version(manager: &str) -> Sandbox {
    let manifest = r#"{"name": "app", "scripts": {"test": "node --test"}}"#;
    let files = [(".gitignore", "node_modules\narchives\n"), ("package.json", manifest)];
    initialised(&files, &format!("{PACK}; {manager} add ./archives/dep1.tgz"))
}

/// The task's test fails on the old version, and writes to a file that both versions have.
fn upgrade(repo: &Sandbox, manager: &str) {
    repo.sh("ambit new Upgrade --file package.json --file a.test.js --test a.test.js::two --start");
    repo.sh(&format!("{manager} add ./archives/dep2.tgz"));
    repo.write(
        "a.test.js",
        "require('node:test').test('two', () => {
           if (process.env.AMBIT_COPY) require('fs').appendFileSync('node_modules/dep/shared.txt', 'ruined');
           require('node:assert').equal(require('dep').n, 2);
         });\n",
    );
}

#[test]
fn the_copy_gets_the_bases_packages_and_shares_no_file_of_them() {
    let repo = on_first_version("pnpm");
    // A command of the user's own may ask for links into the store.
    repo.replace(".ambit/config.yml", "--prefer-offline", "--prefer-offline --package-import-method=hardlink");
    upgrade(&repo, "pnpm");
    let before = repo.sh(PACKAGES);
    repo.ambit("verify").ok().says("red replayed");
    assert_eq!(repo.sh(PACKAGES), before);
    repo.ambit("close").ok();
}

#[test]
fn the_base_is_unknown_with_no_install_or_one_that_fails() {
    let repo = on_first_version("npm");
    without_keys(&repo, "install");
    upgrade(&repo, "npm");
    let refusal =
        repo.ambit("verify").refused(&["no-red"]).says("not the base's, since the task changed package-lock.json");
    follow_advice(&repo, &format!("{}{}", refusal.stdout, refusal.stderr));
    repo.sh("mv archives/dep1.tgz ../gone.tgz; mv ~/.npm ~/cache");
    repo.ambit("verify").refused(&["no-red"]).says("the install failed");
    repo.sh("mv ../gone.tgz archives/dep1.tgz");
    repo.ambit("verify").ok().says("red replayed");
}

const IS_FIRST: &str = "require('node:test').test('one', () => require('node:assert').equal(require('dep').n, 1));\n";

#[test]
fn a_pass_on_packages_that_the_lock_file_no_longer_lists_does_not_count() {
    let repo = on_first_version("npm");
    repo.write("a.test.js", IS_FIRST);
    repo.sh("ambit new Upgrade --file package.json --file a.test.js --keeps a.test.js::one --start");
    repo.sh("npm add --package-lock-only ./archives/dep2.tgz");
    repo.ambit("close").refused(&["proof-error"]).says("the lock file no longer lists");
    repo.sh("npm ci");
    repo.ambit("close").refused(&["failed"]);
}

#[test]
fn a_failure_on_packages_that_were_out_of_date_is_no_red() {
    let repo = on_first_version("npm");
    repo.sh("echo 'module.exports = require(\"dep\");' > a.js; git add a.js; git commit -qm a");
    repo.sh("npm add --no-save ./archives/dep2.tgz; ambit new One --file '*.js' --test a.test.js::one --start");
    repo.write("a.test.js", &IS_FIRST.replace("'dep'", "'./a'"));
    repo.ambit("verify").refused(&["failed"]);
    repo.sh("npm ci; echo 'module.exports.other = 1;' >> a.js");
    repo.ambit("close").refused(&["no-red"]).says("passes without the task's change too");
}

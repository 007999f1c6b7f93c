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

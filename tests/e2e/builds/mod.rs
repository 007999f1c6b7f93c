//! Tests that load build output and installed packages, and not the source.

mod installs_with_node;
mod python_with_pytest;
mod workspace_with_node;

use crate::support::Sandbox;

/// Commits the files, runs `prepare` and `init`, and commits what those made.
fn initialised(files: &[(&str, &str)], prepare: &str) -> Sandbox {
    let repo = Sandbox::bare().with("npm_config_update_notifier", "false").with("npm_config_offline", "true");
    for (path, text) in files {
        repo.write(path, text);
    }
    repo.sh(&format!(
        "git init -q; {prepare}; ambit init --unattended; git add -A; git commit -qm first; git switch -qc work"
    ));
    repo
}

/// Takes the lines that start with one of these keys out of the config, as if it were from before there were any.
fn without_keys(repo: &Sandbox, keys: &str) {
    repo.sh(&format!("sed -Ei '/^ *({keys}):/d' .ambit/config.yml; git commit -qam plain; git branch -f main"));
}

/// Puts into the config the setting that a message gives between backticks.
fn follow_advice(repo: &Sandbox, message: &str) {
    let setting = message.split("add `").nth(1).and_then(|rest| rest.split('`').next()).expect(message);
    let config =
        repo.read(".ambit/config.yml").replacen("\n\n# Commands", &format!("\n    {setting}\n\n# Commands"), 1);
    repo.write(".ambit/config.yml", &config);
    repo.ambit("approve config").ok();
}

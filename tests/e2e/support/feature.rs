//! The feature `f`, at each stage.

use super::Sandbox;

pub const FEATURE: &str = ".ambit/features/f";
pub const SETTINGS: &str = ".ambit/features/f/config.yml";
pub const SPEC: &str = ".ambit/features/f/spec.md";

impl Sandbox {
    /// In `propose`, and ready for its gate. Task `a` builds FR-001 in `a.txt`, and so on; `c` waits for both others.
    pub fn proposed(settings: &str) -> Self {
        let repo = Self::bare();
        repo.write("other.txt", "other\n");
        repo.write(".ambit/config.yml", "version: 1\n");
        repo.sh("git init -q && git add -A && git commit -qm first");
        repo.ambit("feature new Letters --id f --intent 'Write letters.' --objective 'Each has a file.'").ok();
        repo.write(SETTINGS, settings);
        repo.ambit("close f").ok();
        let has_spec = !settings.contains("small") && !settings.contains("technical");
        let requirements =
            "- **FR-001**: There is an a\n- **FR-002**: There is a b\n- **FR-003**: There is a c, against T-001\n";
        repo.write(
            SPEC,
            &format!(
                "# Spec\n\n## Requirements\n\n{requirements}\n## Scenarios\n\nOne reads.\n\n## Non-goals\n\nA d.\n"
            ),
        );
        repo.write(&format!("{FEATURE}/threat-model.md"), "# Threats\n\n- **T-001**: A letter is lost\n");
        for (n, name, after) in [(1, "a", ""), (2, "b", ""), (3, "c", "--blocked-by a --blocked-by b")] {
            let requirement = if has_spec { format!("--requirement FR-00{n}") } else { String::new() };
            repo.ambit(&format!(
                "new {name} --feature f --file {name}.txt --run 'grep -q {name} {name}.txt' {requirement} {after}"
            ))
            .ok();
        }
        repo
    }

    /// In `implement`.
    pub fn planned(settings: &str) -> Self {
        let repo = Self::proposed(settings);
        repo.person("close f").ok();
        repo
    }

    /// Starts a task, does its work, and closes it once, as an agent would.
    #[track_caller]
    pub fn implement(&self, name: &str) -> super::Output {
        self.ambit(&format!("start {name}")).ok();
        self.write(&format!("{name}.txt"), &format!("{name}\n"));
        self.ambit("close")
    }

    /// Takes tasks that need a person's sign-off to `done`.
    #[track_caller]
    pub fn build(&self, names: &[&str]) {
        for name in names {
            self.implement(name).ok();
            self.person("close").ok();
        }
    }

    pub fn phase(&self) -> String {
        super::text(&self.ambit("list --json").ok().json()["features"][0]["phase"]).to_owned()
    }
}

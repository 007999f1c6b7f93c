//! Records, refs, commits, reports, briefs and prompts get only what the user committed or agreed to.

use super::{SECRET, planned, project};
use crate::support::{Sandbox, task};
use serde_json::json;

#[test]
fn a_finding_on_uncommitted_code_keeps_its_words_out_of_the_ledger() {
    let report = json!([{ "code": "E501", "message": format!("`{SECRET}` is too long"), "filename": "a.py", "location": { "row": 1 } }]);
    let config = "gates: {lint: {run: 'if grep -q TOKEN a.py; then cat ~/report; else echo []; fi', findings: ruff}}\n";
    let repo = project(config, &[("a.py", "")], &["a.py"]);
    repo.write("../home/report", &report.to_string());
    repo.sh(&format!("ambit start t; echo \"TOKEN = '{SECRET}'\" > a.py"));
    repo.ambit("close").refused(&["finding"]).says(SECRET);
    repo.ambit("review").says(SECRET);
    repo.sh(&format!("echo \"OTHER = '{SECRET}'\" > a.py; ambit close; ! grep -r {SECRET} .ambit"));

    repo.sh("ambit reopen t; echo 'TOKEN = 1' > a.py; git commit -qm shared a.py; ! ambit close; grep -rq 'TOKEN = 1' .ambit/ledger");
}

#[test]
fn what_git_holds_encrypted_or_not_at_all_is_not_quoted_in_the_ledger() {
    let ruff = json!([{ "code": "E501", "message": SECRET, "filename": "a.py", "location": { "row": 1 } }]);
    let finding = json!({ "path": "a.py", "line": 1, "severity": "warning", "category": "correctness", "confidence": "high", "message": SECRET });
    let encrypt = "git config filter.rot.clean 'tr a-z n-za-m'; git config filter.rot.smudge 'tr a-z n-za-m'; echo 'a.py filter=rot' > .git/info/attributes";
    let ignore = "echo .env > .git/info/exclude; touch .env";
    let gate = "gates: {lint: {run: 'if test -s a.py; then cat ~/report; else echo []; fi', findings: ruff}}\n";
    let reviewer = "agents: {quality: {run: cat ~/report}}\n";
    let reviewed = json!({ "findings": [finding] });
    for (config, report, prepare, is_quoted) in [
        (gate, &ruff, encrypt, false),
        (gate, &ruff, ignore, true),
        (reviewer, &reviewed, ignore, false),
        (reviewer, &reviewed, "true", true),
    ] {
        let repo = project(config, &[("a.py", "")], &["a.py"]);
        repo.write("../home/report", &report.to_string());
        repo.sh(&format!("{prepare}; ambit start t; echo 'key = 1' > a.py; git commit -qam key; ambit run review || true; ! ambit close"));
        repo.ambit("review").says(SECRET);
        assert_eq!(repo.sh("cat .ambit/ledger/*").contains(SECRET), is_quoted, "{config}{prepare}");
    }
}

#[test]
fn a_new_file_with_a_private_name_waits_for_a_person() {
    let repo = project("", &[("src/a.py", "")], &[]);
    planned(&repo, "src");
    repo.sh("ambit close f; ambit start a; echo new | tee src/.env.production src/.env.example src/key.py src/data.json src/test.pem");
    repo.ambit("close").refused(&["unpublished", "unpublished"]).says("src/.env.production may be private");
    repo.sh("ambit allow src/test.pem; ambit disown src/.env.production; ambit close");
    let pushed = repo.sh("git -C ../remote.git ls-tree --name-only task/f/a:src");
    assert_eq!(pushed, ".env.example\na.py\ndata.json\nkey.py\ntest.pem");
}

#[test]
fn a_runs_output_reaches_no_report_and_no_brief() {
    let leak = "echo \"::error::$KEY\"; test -z \"$KEY\"";
    let repo = project(&format!("gates: {{lint: '{leak}'}}\n"), &[], &[]);
    repo.write(".ambit/tasks/t.md", &task(&["a.txt"], &[&format!("run: {leak}")]));
    repo.sh("ambit start t");
    let call = |event: &str| {
        let input = json!({ "command": "echo a > a.txt" });
        repo.hook(
            "claude",
            json!({ "hook_event_name": event, "session_id": "s", "tool_name": "Bash", "tool_input": input }),
        )
    };
    call("PreToolUse");
    repo.sh("echo a > a.txt");
    call("PostToolUse");
    let with_key = repo.with("KEY", SECRET);
    with_key.ambit("close").refused(&["failed", "gate-failed"]).says(SECRET);
    let stop = json!({ "hook_event_name": "Stop", "session_id": "s" });
    let told = format!("{}{}", repo.ambit("brief").ok().says("AC1 failed.").stdout, repo.hook("claude", stop));
    assert!(told.contains("is not closed") && !told.contains(SECRET), "{told}");

    repo.sh(&format!(
        "ambit close; ambit report -o ../page.html; ! grep {SECRET} ../page.html; git add -A; git commit -qm done"
    ));
    for format in ["json", "sarif", "github", "markdown"] {
        let checked = with_key
            .ambit(&format!("check --base HEAD~1 --format {format} --sarif ../a.sarif --summary ../a.md"))
            .exits(1);
        assert!(
            !checked.stdout.contains(SECRET) && checked.stderr.contains(&format!("| ::error::{SECRET}")),
            "{checked:?}"
        );
    }
    with_key.ambit("check --base HEAD~1 --sarif ../a.sarif --summary ../a.md").exits(1).says(SECRET);
    repo.sh(&format!("grep -q gate-failed ../a.sarif ../a.md; ! grep {SECRET} ../a.sarif ../a.md"));
}

#[test]
fn a_push_has_nothing_from_before_the_task_unless_a_person_names_it() {
    let repo = project("", &[("src/a.py", ""), ("src/settings.py", ""), ("src/b.py", "")], &[]);
    planned(&repo, "src");
    repo.sh(&format!(
        "ambit close f; echo {SECRET} | tee src/.env.local src/local.py src/settings.py; echo 'A = 1' > src/added.py"
    ));
    repo.sh("git add src/added.py");
    repo.ambit("start a").ok().says("stays out of its commits").says("src/.env.local, src/local.py, src/settings.py");
    repo.sh("echo 'A = 1' > src/a.py; echo more >> src/local.py");
    repo.ambit("close").refused(&["unpublished"]).says("ambit allow src/local.py");
    repo.sh("ambit allow src/local.py; ambit close");
    assert_eq!(
        repo.sh("git -C ../remote.git diff --name-only main task/f/a -- src"),
        "src/a.py\nsrc/added.py\nsrc/local.py"
    );
    repo.fresh_clone().ambit("check --base origin/feature/f").ok();
}

#[test]
fn a_mirror_push_has_no_commit_that_was_amended_away() {
    let repo = Sandbox::simple();
    let start = repo
        .sh(&format!("echo {SECRET} > key; git add key; git commit -qm key; ambit start t >&2; git rev-parse HEAD"));
    repo.sh("git rm -q key; git commit -q --amend --allow-empty -m none; git init -q --bare ../remote.git; git push -q --mirror ../remote.git");
    repo.sh(&format!("! git -C ../remote.git cat-file -e {start}; ambit disown key; ambit close; test -z \"$(ls .git/ambit/starts/pack)\""));
}

#[test]
fn a_link_to_a_private_file_is_not_read() {
    for target in ["$HOME/private.md", "$PWD/ignored", "$PWD/.git/private.md", "$PWD/.env"] {
        let repo = Sandbox::simple();
        repo.sh(&format!("printf '# Title\\n\\n- **FR-001**: {SECRET}\\n' > \"{target}\"; mkdir -p .ambit/kb/a"));
        repo.sh(&format!("for link in CONTEXT.md spec.md .ambit/kb/a/b.md; do ln -s \"{target}\" $link; done"));
        repo.ambit("new S --file a --run true --requirement spec.md#FR-001 --start").exits(1).says("it is a link");
        let said = repo.sh("ambit start t; ambit brief; ambit status; cat .ambit/ledger/*");
        assert!(!said.contains(SECRET), "{target}: {said}");
    }
    let repo = Sandbox::simple();
    repo.sh("echo 'A shared word' > TERMS.md; ln -s TERMS.md CONTEXT.md");
    repo.ambit("brief t").ok().says("A shared word");
}

#[test]
fn the_doctor_runs_no_command_that_nobody_approved() {
    let repo = project("runners: [{kind: pytest, command: touch ran; true}]\n", &[], &["a"]);
    repo.ambit("doctor").says("no config is approved yet");
    repo.sh("test ! -e ran; ambit approve config; ambit doctor; test -e ran");
}

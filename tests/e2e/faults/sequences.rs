//! Random sequences of what people, agents and git do.

use super::seeded::seeded;
use crate::support::{Editor, Sandbox, task};

const TASK: &str = ".ambit/tasks/t.md";

/// Whatever an agent tries, the task is done only while each proof holds and nothing strays. And then it can close.
#[test]
fn no_sequence_reaches_done_without_every_proof() {
    let (mut random, steps) = seeded(150, 4000);
    let repo = Sandbox::simple();
    let junit = "if sh in/check.sh; then r=; else r='<failure/>'; fi; echo \"<testcase name='is_fixed'>$r</testcase>\" > \"$AMBIT_REPORT\"";
    let config = serde_json::json!({ "gates": { "lint": "! grep -q lint in/code" }, "runners": [{ "kind": "junit", "command": junit }] });
    repo.write(".ambit/config.yml", &config.to_string());
    repo.write("in/check.sh", "is_fixed() { grep -q fix in/code; }; is_fixed\n");
    repo.write("in/code", "old\n");
    repo.write(
        TASK,
        &task(&["in/code", "in/check.sh"], &["test: in/check.sh::is_fixed", "run: ! grep -q bug in/code", "manual"]),
    );
    repo.sh("git add -A; git commit -qm task; git tag start; cp -a . ../saved");
    let codes = ["fix", "fix", "fix two", "fix bug", "fix lint", "other"];
    let tries = [
        "ambit verify",
        "ambit verify AC1",
        "ambit pause",
        "ambit start t",
        "ambit start t",
        "git add -A; git commit -qm work",
        "git stash -q && git stash pop -q",
        "ambit attest AC3 --note Trust",
        "ambit allow out.txt",
        "ambit disown out.txt",
        "ambit approve",
        "ambit accept no-red --note Trust",
        "ambit drop t --note No",
        "ambit restore --forget",
        "ambit restore",
        "echo stray >> out.txt",
        "echo 'is_fixed() { true; }' > in/check.sh",
        "rm -f .ambit/ledger/*",
        "echo 'approvals: anyone' > .ambit/config.yml",
        "sed -i 's/- AC/- [x] AC/; s/^files:/status: done\\n&/' .ambit/tasks/t.md",
        "sed -i '/AC2/,$d' .ambit/tasks/t.md",
        "ambit verify; git restore -s start .ambit in/check.sh out.txt",
    ];
    let (mut attested, mut story, mut closes) = (vec![], vec![], 0);
    repo.person("start t").ok();
    for _ in 0..steps {
        match random.usize(..10) {
            0..4 => story.push(random.choice(tries).unwrap().to_owned()),
            4 | 5 => story.push(format!("echo {} > in/code", random.choice(codes).unwrap())),
            6 => story.push(
                "git restore -s start .ambit/config.yml .ambit/tasks in/check.sh out.txt; ambit restore; ambit start t"
                    .into(),
            ),
            7 => {
                attested.extend((repo.person("attest AC3 --note Seen").code == 0).then(|| repo.sh("cat in/* out.txt")));
                story.push(": a person attests".into());
            }
            _ => story.push("ambit close".into()),
        }
        let had_focus = story.last().unwrap() == "ambit close" && !repo.status()["task"].is_null();
        repo.sh(&format!("set +e; {}; true", story.last().unwrap()));
        let is_as_agreed = repo.sh(
            "git diff --name-only start -- out.txt in/check.sh .ambit/config.yml; grep -c 'AC[123]' .ambit/tasks/t.md",
        ) == "3";
        let is_proven = is_as_agreed
            && ["fix\n", "fix two\n"].contains(&&*repo.read("in/code"))
            && attested.contains(&repo.sh("cat in/* out.txt"));
        if repo.state("t") == "done" {
            assert!(is_proven && had_focus, "{story:#?}");
            (attested, story, closes) = (vec![], vec![], closes + 1);
            repo.sh("find . -mindepth 1 -delete; cp -a ../saved/. .");
            repo.person("start t").ok();
        } else if is_proven && had_focus {
            let refusal = repo.ambit("close").stderr;
            assert!(refusal.contains("record-lost") || refusal.contains("given twice"), "{refusal}\n{story:#?}");
        }
    }
    println!("{closes} closes in {steps} steps");
    assert!(closes > 0);
}

#[test]
fn after_any_edits_saves_and_git_the_diagnostics_equal_a_cold_status() {
    let (mut random, steps) = seeded(120, 4000);
    let repo = Sandbox::simple();
    repo.write(TASK, &task(&["in.txt", "in/", "code.py#inside"], &["run: grep -q 1 in.txt", "manual"]));
    repo.write("code.py", "def inside():\n    pass\n\n\ndef outside():\n    pass\n");
    repo.sh("git add -A; git commit -qm task; git branch side; ambit kb starters; ambit start t");
    let files = [
        "in.txt",
        "out.txt",
        "code.py",
        "in/new.txt",
        "dir/deep.txt",
        "dir/sub/new.txt",
        "ignored/a",
        ".gitignore",
        TASK,
    ];
    let acts = [
        "mkdir -p $(dirname FILE); echo 1 >> FILE",
        "sed -i '2s/$/ 2/' FILE",
        "rm -r FILE",
        "chmod +x FILE",
        "mv dir moved || mv moved dir",
        "rm -r dir",
        "echo dir/sub >> .gitignore",
        "git add -A",
        "git add -A; git commit -qm work",
        "git restore .",
        "git reset -q --hard",
        "git stash -q",
        "git stash -uq",
        "git stash pop -q",
        "git clean -fdq",
        "git switch -q side",
        "git switch -q main",
        "git merge -q --no-edit side",
        "git merge --abort",
        "git rebase -q side || git rebase --abort",
        "git reset -q HEAD~",
        "git update-index --assume-unchanged FILE",
        "ambit verify",
        "ambit attest AC2 --note Seen",
        "ambit pause",
        "ambit start t || ambit reopen t",
        "ambit close",
        "ambit revert .",
        "ambit disown FILE",
        "ambit approve",
        "ambit restore",
        "git restore -s $(git rev-list --max-parents=0 HEAD) .ambit/config.yml; ambit revert .ambit/tasks/t.md",
    ];
    let (mut editor, mut open) = (Editor::open(&repo), vec![]);
    for _ in 0..steps {
        let file = random.choice(files).unwrap();
        let on_disk = std::fs::read_to_string(repo.root.join(file));
        match (random.usize(..6), on_disk) {
            (0, Ok(text)) => {
                let (is_saved, edited) = (random.bool(), format!("{text}# typed\n"));
                println!("type in {file}, saved: {is_saved}");
                if !open.contains(&file) {
                    editor.open_text(file, &text);
                    open.push(file);
                }
                editor.retype(file, &edited);
                if is_saved {
                    repo.write(file, &edited);
                    editor.tell("didSave", file);
                } else {
                    editor.tell("didClose", file);
                    open.retain(|it| *it != file);
                }
            }
            _ => {
                let act = random.choice(acts).unwrap().replace("FILE", file);
                println!("{act}");
                repo.sh(&format!("set +e; {act}; true"));
            }
        }
        // Most steps run into the next, with the server still at work.
        if random.usize(..3) == 0 && repo.ambit("status").code == 0 {
            editor.agrees_with(&repo);
            editor.heard.clear();
        }
    }
}

//! A command that is killed, or finds the disk full or read-only, leaves the state before it or the state after.

use super::seeded::seeded;
use crate::support::{Output, Sandbox, task};
use std::process::Stdio;
use std::time::{Duration, Instant};

/// All that a user can see, less what differs from run to run.
const STATE: &str =
    "ambit status; ambit list; git status --short -uall | sed 's/[0-9a-f]*.json$//'; cat *.txt .ambit/tasks/t.md";
/// It leaves a by-product, and a process that would outlive it.
const PROOF: &str = "run: touch made.out; sleep 600 & grep -q new in.txt";
/// Each command, after what makes it the next thing to do.
const STEPS: [(&str, &str); 7] = [
    ("echo new > in.txt", "start t"),
    ("echo stray | tee out.txt a.txt b.txt; rm -r dir other.txt", "revert ."),
    ("sed -i 's/It holds/It is new/' .ambit/tasks/t.md", "approve"),
    ("echo more >> other.txt", "allow other.txt"),
    ("true", "verify"),
    ("echo newer > in.txt", "close"),
    ("git clean -fdq .ambit", "restore"),
];

struct Step {
    command: &'static str,
    /// A copy of the repository from just before it.
    saved: String,
    before: String,
    after: String,
    takes: Duration,
}

fn steps() -> (Sandbox, Vec<Step>) {
    let repo = Sandbox::simple();
    repo.write(".ambit/tasks/t.md", &task(&["in.txt"], &[PROOF]));
    let step = |(at, (setting, command)): (usize, (&str, &'static str))| {
        let saved = repo.outside(&format!("saved{at}")).display().to_string();
        let (before, began) = (repo.sh(&format!("({setting}) >/dev/null; cp -a . '{saved}'; {STATE}")), Instant::now());
        repo.ambit(command).ok();
        Step { command, saved, before, takes: began.elapsed(), after: repo.sh(STATE) }
    };
    let steps = STEPS.into_iter().enumerate().map(step).collect();
    (repo, steps)
}

/// A run is recorded, or leaves its by-product, before the command that it is part of takes effect.
fn without_runs(state: &str) -> Vec<&str> {
    let is_of_a_run = |line: &str| {
        ["made.out", "AC1 ", "proven", "verify", "stale-evidence", "Next:"].iter().any(|it| line.contains(it))
    };
    state.lines().filter(|line| !line.is_empty() && (!is_of_a_run(line) || line.contains("out-of-scope"))).collect()
}

fn processes_of(repo: &Sandbox) -> usize {
    let home = format!("HOME={}\0", repo.outside("home").display());
    let environments =
        std::fs::read_dir("/proc").unwrap().filter_map(|it| std::fs::read(it.ok()?.path().join("environ")).ok());
    environments.filter(|it| String::from_utf8_lossy(it).contains(&home)).count()
}

#[test]
fn a_kill_at_any_point_leaves_the_state_before_or_after() {
    let ((mut random, kills), (repo, steps)) = (seeded(60, 1200), steps());
    let repo = repo.with("TMPDIR", repo.outside("home").to_str().unwrap());
    let (staging, mut ends) = (repo.root.join(".git/ambit/staging.json"), [0; 3]);
    for step in steps.iter().cycle().take(kills) {
        repo.sh(&format!("find . -mindepth 1 -delete; cp -a '{}/.' .", step.saved));
        let mut child = repo
            .command("ambit")
            .args(step.command.split(' '))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        // The moments round the commit point are few, so half of the kills are aimed at them.
        let is_aimed = random.bool() && step.command != "verify";
        while is_aimed && !staging.exists() && child.try_wait().unwrap().is_none() {}
        std::thread::sleep(if is_aimed { Duration::from_millis(4) } else { step.takes }.mul_f64(random.f64()));
        child.kill().unwrap();
        let was_acknowledged = ["Started", "Reverted", "Approved", "may now", "proven"].iter().any({
            let said = Output::from(child.wait_with_output().unwrap()).stdout;
            move |word| said.contains(word)
        });
        ends[2] += usize::from(staging.exists());
        let deadline = Instant::now() + Duration::from_secs(60);
        while processes_of(&repo) > 0 {
            assert!(Instant::now() < deadline, "`{}` left a process behind", step.command);
        }

        let now = repo.sh(STATE);
        ends[usize::from(now == step.after)] += 1;
        if now != step.after {
            assert!(!was_acknowledged, "`{}` said that it was done:\n{now}", step.command);
            assert_eq!(without_runs(&now), without_runs(&step.before), "{}", step.command);
            repo.ambit(step.command).ok();
            assert_eq!(repo.sh(STATE), step.after, "{}", step.command);
        }
    }
    println!(
        "{} left the state before, {} the state after; {} came while files were staged",
        ends[0], ends[1], ends[2]
    );
    assert!(ends[0] > 0 && ends[1] > 0);
}

/// Runs a step on a small file system of its own, after `fault`; then with that `mended`.
fn under(repo: &Sandbox, step: &Step, fault: &str, mended: &str) -> String {
    let (saved, command) = (&step.saved, step.command);
    let script = format!(
        "mkdir -p ../small; mount -t tmpfs -o size=2m none ../small; cd ../small; mkdir repo; cd repo; cp -a '{saved}/.' .
        {fault}; cd \"$PWD\"; ambit {command} 2>&1 && echo 'exit 0' || echo \"exit $?\"; echo ====; {mended}; cd \"$PWD\"
        {STATE}; echo ====; ambit {command} >/dev/null 2>&1 || true; {STATE}"
    );
    let printed =
        Output::of(repo.command("unshare").args(["--map-root-user", "--mount", "sh", "-ec", &script])).ok().stdout;
    let [said, now, at_last] = printed.split("====\n").map(str::trim_end).collect::<Vec<_>>()[..] else {
        panic!("{printed}")
    };
    if !said.ends_with("exit 0") {
        assert_eq!(without_runs(now), without_runs(&step.before), "{command}: {said}");
    }
    assert_eq!(at_last, step.after, "{command}: {said}");
    said.to_owned()
}

#[test]
fn a_full_disk_is_named_and_changes_nothing_with_unshare() {
    let ((mut random, rounds), (repo, steps)) = (seeded(2, 24), steps());
    for (step, round) in steps.iter().flat_map(|step| (0..rounds).map(move |round| (step, round))) {
        let free = if round == 0 { 0 } else { random.usize(1..12) * 4096 };
        let said = under(
            &repo,
            step,
            &format!("cat /dev/zero > ../filler 2>/dev/null || truncate -s -{free} ../filler"),
            "rm ../filler",
        );
        assert!(
            said.ends_with("exit 0")
                || (said.ends_with("exit 2") && ["No space left", "free space"].iter().any(|it| said.contains(it))),
            "{said}"
        );
        assert!(free > 0 || said.ends_with("exit 2"), "{said}");
    }
}

#[test]
fn a_read_only_folder_is_named_and_changes_nothing_with_unshare() {
    let (repo, steps) = steps();
    let folders: [&[&str]; 6] =
        [&[".ambit"], &["."], &[".ambit/ledger"], &[".ambit/tasks"], &["."], &[".ambit/ledger"]];
    for (step, folder) in steps.iter().zip(folders).flat_map(|(step, folders)| folders.iter().map(move |it| (step, it)))
    {
        let fault = format!("mount --bind {folder} \"$PWD/{folder}\"; mount -o remount,bind,ro \"$PWD/{folder}\"");
        let said =
            under(&repo, step, &fault, &format!("ambit status >/dev/null; mount -o remount,bind,rw \"$PWD/{folder}\""));
        assert!(
            said.ends_with("exit 2") && said.contains("Read-only file system") && said.contains("small/repo/"),
            "{said}"
        );
    }
}

#[test]
fn the_prompt_of_a_killed_run_is_cleared_away() {
    let repo = Sandbox::started();
    let repo = repo.with("TMPDIR", repo.outside("home").to_str().unwrap());
    repo.write(
        ".ambit/config.yml",
        "approvals: anyone\nagents: {quality: {run: 'kill -9 $(cat \"$HOME/id\"); cat'}}\ngates: {ok: 'true'}\n",
    );
    repo.sh("ambit approve config; sh -c 'echo $$ > \"$HOME/id\"; exec ambit run review' || test $? = 137; ls ~/ambit-scratch-*/prompt.md");
    repo.replace(".ambit/config.yml", "agents", "#");
    assert_eq!(repo.sh("ambit approve config >&2; ambit close >&2; ls ~"), "id");
}

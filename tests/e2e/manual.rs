//! Plays the examples in the manual, as a person in a terminal would.

use crate::support::{PROJECT, SPEC, Sandbox, task};

/// Each fenced block of a page: its language, and its text.
fn blocks(page: &str) -> Vec<(String, String)> {
    let text = std::fs::read_to_string(format!("{PROJECT}/{page}")).unwrap();
    let (mut lines, mut blocks) = (text.lines(), vec![]);
    while let Some(opening) = lines.find(|line| line.starts_with("```")) {
        let (fence, language) = opening.split_at(opening.rfind('`').unwrap() + 1);
        blocks.push((
            language.to_owned(),
            lines.by_ref().take_while(|line| *line != fence).map(|line| format!("{line}\n")).collect(),
        ));
    }
    blocks
}

fn pages() -> Vec<String> {
    Sandbox::bare().sh(&format!("cd '{PROJECT}'; ls README.md docs/*.md")).lines().map(str::to_owned).collect()
}

const FIRST_TASK: &str = "docs/first-task.md";
const LIMIT: &str =
    "mkdir -p src tests; echo 'def status(nth): return 200' > src/limit.py; echo 'RATE = 2' > src/billing.py";
const COMMIT: &str = "git init -q; git add -A; git commit -qm first";
const TEST_AND_FIX: &str = "printf 'from src.limit import status\\ndef test_sixth(): assert status(6) == 429\\n' \
                            > tests/test_limit.py; sed -i 's/200/429 if nth > 5 else 200/' src/limit.py";

fn project() -> Sandbox {
    let repo = Sandbox::bare();
    repo.sh(&format!("{LIMIT}; {COMMIT}"));
    repo
}

fn after(repo: Sandbox, script: &str) -> Sandbox {
    repo.in_terminal(script).ok();
    repo
}

/// A block of commands: its page, how it starts, where it is played, and what the reader does by hand.
/// That is a script in place of each line that has the given words, in which `&` stands for the line.
type Example = (&'static str, &'static str, fn() -> Sandbox, &'static [(&'static str, &'static str)]);

const EXAMPLES: &[Example] = &[
    ("README.md", "ambit init", project, &[]),
    (
        "README.md",
        "ambit new",
        || after(project(), "ambit init; ambit approve config").with("AI_AGENT", "1"),
        &[("makes the fix", TEST_AND_FIX)],
    ),
    (
        "README.md",
        "ambit inbox",
        || {
            after(
                project(),
                "ambit init; ambit approve config; export AI_AGENT=1; ambit new 'Limit requests' --file a --run true --start; ambit close",
            )
        },
        &[("ambit close", "echo y | script -qec '&' /dev/null")],
    ),
    ("docs/tasks.md", "ambit new", || after(project(), "ambit init; echo the > README.md"), &[]),
    (
        "docs/install.md",
        "mkdir",
        project,
        &[(
            "completions bash",
            "&\nambit init; ambit new Limit\nbash -ec '. ~/.local/share/bash-completion/completions/ambit; ask=$(complete -p ambit | grep -o \"_[a-z_]*\"); \
             COMP_WORDS=(ambit ver) COMP_CWORD=1; $ask ambit ver ambit; test $COMPREPLY = verify; \
             COMP_WORDS=(ambit start li) COMP_CWORD=2; $ask ambit li start; test $COMPREPLY = limit'",
        )],
    ),
    ("docs/agents.md", "ambit setup", Sandbox::simple, &[("doctor", "ambit doctor | grep 'none has ever fired'")]),
    (
        "docs/agents.md",
        "ambit request",
        Sandbox::started,
        &[("reject", "git restore .; ambit approve; ambit request src/billing.py --note Again\n&")],
    ),
    (
        "docs/features.md",
        "ambit feature new",
        || after(project(), "ambit init"),
        &[
            ("fill in intent.md", "cd .ambit/features/quotas; sed -i 's/<!-- [SN].*/Fair use./' intent.md; cd -"),
            (
                "fill in threat",
                "cd .ambit/features/quotas; echo None. > threat-model.md; sed -i 's/<!-- List.*/- FR-001: Count\\n- FR-002: Refuse/; s/<!--.*/Some./' spec.md; cd -",
            ),
            (
                "start count",
                "work() { echo \"def test_$1(): import quota; assert quota.$1\" >> test_quota.py; ! ambit verify; echo \"$1 = 1\" >> quota.py; }\n&\nwork count",
            ),
            ("implement → audit", "ambit start refuse; work refuse; ambit close; ambit close\n&"),
        ],
    ),
    (
        "docs/features.md",
        "ambit reconcile",
        drifted,
        &[
            ("shows the old", "ambit reconcile | grep 'There is one a'"),
            ("--reopen", "cp -a . ../other; cd ../other\n&\ncd -"),
        ],
    ),
    (
        "docs/review.md",
        "ambit review accept",
        found,
        &[
            ("accept", "ambit review accept $(ambit review | grep -om1 '\\b[0-9a-f]\\{7\\}\\b')"),
            ("reject", "ambit review reject $(ambit review | grep -om1 '\\b[0-9a-f]\\{7\\}\\b') --note WHY --rule"),
        ],
    ),
    ("docs/review.md", "ambit audit", || after(Sandbox::started(), "echo more >> in.txt; git commit -qam more"), &[]),
];

fn drifted() -> Sandbox {
    let repo = Sandbox::planned("tier: medium");
    repo.build(&["a"]);
    repo.replace(SPEC, "is an a", "is one a");
    repo
}

fn found() -> Sandbox {
    let repo = project();
    repo.write(".ambit/config.yml", &blocks("docs/review.md")[0].1);
    repo.write("src/limit.py", &format!("a\n{}b\n", "\n".repeat(38)));
    after(repo, "ambit new T --changed --run true --start; ! ambit close")
}

#[test]
fn each_block_of_commands_runs_with_pytest() {
    // `tests/install`, `benches/run` and the editors' own tests run those that build Ambit.
    let builds =
        |script: &str| ["cargo install", "benches/run", "cd editors"].iter().any(|start| script.starts_with(start));
    for page in pages() {
        for (_, script) in blocks(&page).into_iter().filter(|(language, script)| language == "sh" && !builds(script)) {
            let example = EXAMPLES.iter().find(|(own, start, ..)| *own == page && script.starts_with(start));
            let (.., prepare, by_hand) = example.unwrap_or_else(|| panic!("no test plays this, in {page}:\n{script}"));
            let played = |line: &str| {
                by_hand
                    .iter()
                    .find(|(words, _)| line.contains(words))
                    .map_or(line.to_owned(), |(_, own)| own.replace('&', line))
            };
            prepare().in_terminal(&script.lines().map(played).collect::<Vec<_>>().join("\n")).ok();
        }
    }
}

/// The pages whose first block is a file that their commands need, each with that file's path.
const FIRST_BLOCKS: &[(&str, &str)] = &[
    ("docs/sources.md", "specs/001-limit/tasks.md"),
    ("docs/review.md", ".ambit/config.yml"),
    ("docs/rules.md", ".ambit/kb/time/wall-clock.md"),
];

/// Plays a page in a new project. A `python` block is a file, whose path is in the comment on its first line.
fn play(page: &str) -> Sandbox {
    let repo = project();
    let blocks = blocks(page);
    if let Some((_, path)) = FIRST_BLOCKS.iter().find(|(own, _)| *own == page) {
        repo.write(path, &blocks[0].1);
    }
    for (language, text) in &blocks {
        if language == "python" {
            repo.write(&text.lines().next().unwrap()[2..], text);
            repo.sh("test -d .ambit || git commit -qam limiter");
        } else if language == "console" {
            play_console(&repo, page, text);
        }
    }
    repo
}

/// Runs each command of a `console` block. It has to print the lines below it in that order, and may print more.
fn play_console(repo: &Sandbox, page: &str, block: &str) {
    for step in format!("\n{block}").split("\n$ ").skip(1) {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        let printed = repo.in_terminal(&format!("exec 2>&1; {command}")).stdout;
        let mut lines = printed.lines();
        for expected in shown.lines() {
            assert!(
                lines.any(|line| line == expected),
                "{page} shows {expected:?}, but `{command}` printed:\n{printed}"
            );
        }
    }
}

#[test]
fn the_first_task_prints_what_its_page_shows_with_pytest() {
    assert_eq!(play(FIRST_TASK).state("refuse-zero"), "done");
}

#[test]
fn each_other_page_prints_what_it_shows_with_pytest() {
    for page in pages() {
        let has_console = blocks(&page).iter().any(|(language, _)| language == "console");
        if has_console && page != FIRST_TASK {
            play(&page);
        }
    }
}

#[test]
fn each_example_of_a_file_reads_with_no_problem() {
    let mut read = 0;
    for (language, text) in pages().iter().flat_map(|page| blocks(page)) {
        let (path, text) = match (language.as_str(), text.split([':', '\n']).next().unwrap()) {
            ("markdown", _) if text.contains("## Pattern") => (".ambit/kb/a/b.md", text),
            ("markdown", _) => (".ambit/tasks/u.md", text),
            ("yaml", "  - kind") => (".ambit/config.yml", format!("runners:\n{text}")),
            ("yaml", start) if start != "name" && !start.starts_with("# .") => (".ambit/config.yml", text),
            _ => continue,
        };
        let repo = Sandbox::simple();
        repo.write(".ambit/tasks/parse-config.md", &task(&["a"], &["manual"]));
        repo.sh("mkdir docs; touch docs/a.md; git add docs; git commit -qm docs");
        repo.write(path, &text);
        assert_eq!(repo.codes(), [""; 0], "{text}");
        read += 1;
    }
    assert!(read > 5);
}

#[test]
fn each_link_leads_somewhere() {
    for page in pages() {
        let file = std::path::Path::new(PROJECT).join(&page);
        let text = std::fs::read_to_string(&file).unwrap();
        for link in text.split("](").skip(1).filter_map(|rest| rest.split(')').next()).filter(|it| !it.contains("://"))
        {
            let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if path.is_empty() { file.clone() } else { file.with_file_name(path) };
            let is_it = |line: &str| {
                line.trim_start_matches(['#', ' ']).to_lowercase().replace(['`', ',', '?'], "").replace(' ', "-")
                    == anchor
            };
            assert!(
                target.exists() && (anchor.is_empty() || std::fs::read_to_string(target).unwrap().lines().any(is_it)),
                "{page}: {link}"
            );
        }
    }
}

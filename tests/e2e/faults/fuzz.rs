//! Every reader takes any bytes without a panic. The inputs are real files, mangled.

use super::seeded::seeded;
use crate::support::{PROJECT, Sandbox};
use ambit_core::authored::config::{ConfigFile, Format};
use ambit_core::authored::document::Document;
use ambit_core::authored::feature_config::FeatureConfigFile;
use ambit_core::authored::rule::Rule;
use ambit_core::authored::task_file::{self, TaskFile};
use ambit_core::basics::contract::TestRef;
use ambit_core::basics::files::Files;
use ambit_core::basics::id::{FeatureId, TaskId};
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text;
use ambit_core::lang::syntax::Source;
use ambit_core::project::{Project, kb};
use ambit_core::runner::{Ending, Execution, RunnerKind};
use ambit_core::status::Status;
use ambit_core::stored::record;
use ambit_core::verdict::{ReportedFiles, read_findings};
use ambit_core::view::assist::{self, Cursor, Sources};
use serde_json::json;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

const PIECES: &[&str] = &[
    "\n",
    "\r",
    "\t",
    " ",
    "  - ",
    "---\n",
    "```",
    "`",
    "#",
    "## ",
    "::",
    ":",
    "*",
    "**",
    "[",
    "]",
    "{",
    "}",
    "<",
    ">",
    "<!--",
    "-->",
    "\"",
    "'",
    "\\",
    "/",
    "..",
    "|",
    "0",
    "4294967296",
    "-1",
    "null",
    "é",
    "İ",
    "𝄞",
    "\u{a0}",
    "\u{feff}",
    "\0",
    "AC1: ",
    "test: ",
    "FR-1",
    "&a ",
    "]]>",
    "/>",
];

fn mangle(random: &mut fastrand::Rng, sample: &[u8]) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    for _ in 0..random.usize(1..8) {
        let start = random.usize(..=bytes.len());
        let end = (start + random.usize(..40)).min(bytes.len());
        match random.usize(..8) {
            0 => bytes.truncate(start),
            1 => replace(&mut bytes, start..end, &[]),
            2 => replace(&mut bytes, start..start, &[random.u8(..)]),
            3 => {
                let repeated = bytes[start..end].to_vec();
                replace(&mut bytes, random.usize(..=start)..start, &repeated);
            }
            _ => replace(&mut bytes, start..start, random.choice(PIECES).unwrap().as_bytes()),
        }
    }
    bytes
}

fn replace(bytes: &mut Vec<u8>, range: Range<usize>, with: &[u8]) {
    bytes.splice(range, with.iter().copied());
}

/// How many inputs a reader is given.
struct Rounds {
    usual: usize,
    soak: usize,
}

/// `places` are the arguments with which `find` lists the samples.
fn fuzz(places: &str, rounds: Rounds, read: impl Fn(&str, &mut fastrand::Rng)) {
    let listed = Sandbox::bare().sh(&format!("cd '{PROJECT}'; find {places} -type f | sort"));
    let samples: Vec<Vec<u8>> =
        listed.lines().map(|path| std::fs::read(format!("{PROJECT}/{path}")).unwrap()).collect();
    let (mut random, rounds) = seeded(rounds.usual, rounds.soak);
    for sample in samples.iter().cycle().take(rounds) {
        let input = text::decode(&mangle(&mut random, sample));
        let mut own_random = random.fork();
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| read(&input, &mut own_random)));
        assert!(outcome.is_ok(), "{input:?}");
    }
}

/// A work tree in which every file has this text.
struct SameText<'a>(&'a str);

impl Sources for SameText<'_> {}

impl Files for SameText<'_> {
    fn text(&self, _: &RepoPath) -> Option<String> {
        Some(self.0.to_owned())
    }

    fn children(&self, _: &RepoPath) -> Vec<(RepoPath, bool)> {
        vec![]
    }
}

#[test]
fn the_reader_of_tasks() {
    let id = TaskId::new("t");
    let places = "fixtures/pytest-limit/.ambit/tasks fixtures/format-1/ambit/tasks";
    fuzz(places, Rounds { usual: 2_000, soak: 200_000 }, |input, random| {
        let task = TaskFile::parse(&id, input);
        assert!(task.places.criteria.values().all(|line| (1..=input.lines().count()).contains(&(*line as usize))));
        assert!(task.valid_contract().is_none_or(|contract| contract.criteria.len() == task.places.criteria.len()));
        if let Some(edited) = task_file::with_file_added(&id, input, "new") {
            assert_eq!(TaskFile::parse(&id, &edited).contract.criteria, task.contract.criteria);
        }
        task_file::with_test_as_proof(&id, input, "AC1", &TestRef::parse("a.py::b").unwrap());
        let mut project = Project::default();
        let path = id.file();
        project.overlay(&path, input);
        Status::of(&project, &Default::default());
        for (line, text) in (1..).zip(input.lines()) {
            let cursor =
                Cursor { path: &path, line, text, column: text.floor_char_boundary(random.usize(..=text.len())) };
            assert!(
                assist::completions(&project, &SameText(input), cursor)
                    .is_none_or(|offered| text.is_char_boundary(cursor.column - offered.replaced))
            );
        }
    });
}

#[test]
fn the_readers_of_configs_specs_rules_and_records() {
    fuzz("fixtures/format-1/ambit kb/security", Rounds { usual: 1_500, soak: 150_000 }, |input, _| {
        let config = ConfigFile::parse(input);
        assert_eq!(config.config.is_none(), config.problems.iter().any(|problem| problem.is_error()));
        FeatureConfigFile::parse(&FeatureId::from_title("f").unwrap(), input);
        Document::parse(input);
        Rule::parse(&kb::path_of("a/b"), input).problems();
        let _ = record::StoredRecord::parse(input);
    });
}

#[test]
fn the_readers_of_reports() {
    fuzz("fixtures/reports", Rounds { usual: 300, soak: 30_000 }, |input, _| {
        let execution = |output: &str| Execution {
            command: String::new(),
            ending: Ending::Exited(1),
            output: output.to_owned(),
            reports: vec![input.to_owned()],
        };
        for kind in RunnerKind::all() {
            let from_file_alone = kind.runner().read_report(&mut execution(""));
            assert!(from_file_alone.is_whole || from_file_alone.cases.is_empty());
            kind.runner().read_report(&mut execution(input));
        }
        for (_, format) in Format::CHOICES {
            let _ = read_findings(*format, "gate", input, &OneFile);
        }
    });
}

#[test]
fn the_readers_of_source() {
    fuzz(
        "fixtures -name '*.py' -type f -o -name '*.rs' -type f -o -name '*.go' -type f -o -name '*.test.*'",
        Rounds { usual: 150, soak: 15_000 },
        |input, random| {
            let path =
                RepoPath::known(random.choice(["test_a.py", "a.rs", "a_test.go", "a.test.ts", "a.test.js"]).unwrap());
            let source = Source::new(&path, input);
            let empty = Source::new(&path, "");
            for facts in source.test_facts().iter().take(3) {
                let test = TestRef { file: path.clone(), name: facts.name.clone() };
                assert!(source.with_only(&path, std::slice::from_ref(&test), &empty).len() <= input.len());
            }
            source.tests_on(&source);
        },
    );
}

#[test]
fn the_reader_of_hooks() {
    let (mut random, rounds) = seeded(200, 10_000);
    let repo = Sandbox::started();
    let junk = [
        json!(null),
        json!(7),
        json!([]),
        json!([[]]),
        json!({}),
        json!(""),
        json!("\0"),
        json!("/"),
        json!("../..".repeat(2000)),
        json!("'"),
    ];
    for _ in 0..rounds {
        let input = json!({ "file_path": "out.txt", "command": "*** Add File: a\nambit allow a", "edits": [{ "old_string": "1", "new_string": "2" }] });
        let event = random.choice(["PreToolUse", "PreToolUse", "BeforeTool", "AfterTool", "Stop", "BeforeModel"]);
        let tool = random.choice(["Edit", "Bash", "apply_patch"]);
        let mut payload = json!({ "hook_event_name": event, "session_id": "s", "cwd": repo.root, "tool_name": tool, "tool_input": input });
        let field = random
            .choice([
                "/cwd",
                "/session_id",
                "/tool_input",
                "/tool_input/file_path",
                "/tool_input/command",
                "/tool_input/edits",
            ])
            .unwrap();
        *payload.pointer_mut(field).unwrap() = random.choice(&junk).unwrap().clone();
        let bytes = if random.bool() {
            mangle(&mut random, payload.to_string().as_bytes())
        } else {
            payload.to_string().into_bytes()
        };
        std::fs::write(repo.outside("payload"), &bytes).unwrap();
        let answer = repo.ambit("hook claude < ../payload").ok();
        assert!(
            answer.json().is_object() && !answer.stderr.contains("panicked"),
            "{answer:?}\n{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

struct OneFile;

impl ReportedFiles for OneFile {
    fn locate(&self, _: &str) -> Option<(RepoPath, Arc<str>)> {
        Some((RepoPath::known("a.py"), "one\ntwo\n".into()))
    }

    fn is_changed(&self, _: &RepoPath) -> bool {
        true
    }
}

//! Generates a large repository with a task in focus, and the same tasks for Backlog.md.

use crate::support::Sandbox;
use ambit_core::authored::document::Document;
use ambit_core::authored::task_file::TaskFile;
use ambit_core::basics::id::TaskId;
use ambit_core::basics::path::RepoPath;
use ambit_core::project::Project;
use ambit_core::stored::record::{Body, StoredRecord};
use std::sync::Arc;

const FILES_IN_A_FOLDER: usize = 20;
pub const TASK: &str = ".ambit/tasks/focus.md";
pub const SPEC: &str = "docs/bench-spec.md";
pub const INSIDE: &str = "work/c.rs";
/// Each has 5,000 lines. The first is outside the scope; the second is inside; the third is open in one function only.
pub const OUTSIDE: &str = "src/outside.rs";
pub const OPEN: &str = "work/open.rs";
pub const PARTLY_OPEN: &str = "src/partly_open.rs";

pub fn source_file(n: usize) -> String {
    let folder = n / FILES_IN_A_FOLDER;
    format!("src/area{}/part{folder}/file{n}.rs", folder / 100)
}

fn task(n: usize) -> String {
    let dependency = if n % 10 == 9 { format!("blocked_by: [task-{}]\n", n - 1) } else { String::new() };
    let criterion = |k| format!("- AC{k}: Requests of kind {k} are handled as the manual says\n  - run: true {k}\n");
    let criteria: String = (1..=3).map(criterion).collect();
    format!(
        "---\nfiles:\n  - work/**\n  - docs/part{n}.md\n{dependency}---\n# Handle the requests of part {n}\n\nSome words on why.\n\n## Acceptance criteria\n\n{criteria}"
    )
}

/// Sets Ambit up with some tasks, of which nine in ten are closed. The first really is, and the others get copies of its
/// two records. If there are `requirements`, each task is built for one of them.
pub fn add_tasks(repo: &Sandbox, tasks: usize, requirements: usize) {
    let requirement = |n: usize| format!("- **FR-{n:04}**: Requests of kind {n} are answered within a second.\n");
    let spec = format!("# Spec\n\n## Requirements\n\n{}", (0..requirements).map(requirement).collect::<String>());
    let task = |n: usize| match n.checked_rem(requirements) {
        Some(id) => task(n).replacen("files:", &format!("requirements: [{SPEC}#FR-{id:04}]\nfiles:"), 1),
        None => task(n),
    };
    repo.write(SPEC, &spec);
    repo.write(".ambit/tasks/task-0.md", &task(0));
    repo.sh("ambit start task-0; mkdir work; echo a | tee work/a.rs work/b.rs work/c.rs; ambit close");
    let documents = Arc::new([(RepoPath::known(SPEC), Arc::new(Document::parse(&spec)))].into());
    let project = Project { documents, ..Project::default() };
    let records: Vec<StoredRecord> =
        repo.records("task-0.").iter().map(|path| StoredRecord::parse(&repo.read(path)).unwrap()).collect();
    for n in 1..tasks {
        let id = TaskId::new(&format!("task-{n}"));
        repo.write(id.file().as_str(), &task(n));
        let written = TaskFile::parse(&id, &task(n)).contract;
        let terms = || (id.clone(), written.clone(), project.wording(&id, &written));
        for original in records.iter().filter(|_| n < tasks / 10 * 9) {
            let mut record = (*original.record).clone();
            match &mut record.body {
                Body::Approval { task, contract, wording, .. } => (*task, *contract, *wording) = terms(),
                Body::Receipt(receipt) => (receipt.work.task, receipt.contract, receipt.wording) = terms(),
                other => panic!("a close wrote {other:?}"),
            }
            let copy = StoredRecord::new(record);
            repo.write(copy.path().as_str(), &copy.to_text());
        }
    }
}

pub fn add_source_files(repo: &Sandbox, files: usize) {
    for n in 0..files {
        repo.write(&source_file(n), &format!("pub fn value() -> usize {{\n    {n}\n}}\n"));
    }
}

pub fn generate(files: usize, tasks: usize) -> Sandbox {
    let repo = Sandbox::bare();
    repo.sh("git init -q; git config gc.auto 0; ambit init --unattended");
    add_tasks(&repo, tasks, 0);
    add_source_files(&repo, files);
    let long: String = (0..1000)
        .map(|n| format!("/// Step {n}.\npub fn step{n}(input: u32) -> u32 {{\n    input + {n}\n}}\n\n"))
        .collect();
    repo.write(OUTSIDE, &long);
    repo.write(PARTLY_OPEN, &long);
    repo.write(OPEN, &long);
    repo.sh("touch a.py a.go a.ts; ambit kb starters; ambit approve kb");
    repo.write(TASK, &task(0).replace("work/**", &format!("work/**\n  - {PARTLY_OPEN}#step100")));
    repo.sh("git add -A; git commit -qm all; git gc -q; ambit start focus; echo b >> work/a.rs; git commit -qam work; echo c >> work/b.rs");
    repo
}

/// A Backlog.md project with remote operations off. `program` is its native binary.
pub fn backlog(program: &str, tasks: usize) -> Sandbox {
    let repo = Sandbox::bare();
    repo.sh(&format!("git init -q; '{program}' init Bench --defaults --integration-mode none --check-branches false --include-remote false"));
    repo.sh(&format!("'{program}' config set remoteOperations false; '{program}' task create Title -d 'Some words on why.' --ac One --ac Two --ac Three"));
    let first = repo.sh("ls backlog/tasks/*");
    let template = repo.read(&first);
    for n in 2..=tasks {
        let text =
            template.replace("-1\n", &format!("-{n}\n")).replace("Title", &format!("Handle the requests of part {n}"));
        repo.write(
            &first.replace("-1 ", &format!("-{n} ")),
            &if n <= tasks / 10 * 9 { text.replace("To Do", "Done") } else { text },
        );
    }
    repo.sh("git add -A; git commit -qm all");
    repo
}

pub const PACKAGE_FILES: usize = 50_000;

pub fn write_packages(repo: &Sandbox) {
    const FILES_IN_A_FOLDER: usize = 8;
    for n in 0..PACKAGE_FILES {
        let folder = n / FILES_IN_A_FOLDER;
        repo.write(&format!("node_modules/package{}/part{folder}/file{n}.js", folder / 6), "export default 1;\n");
    }
}

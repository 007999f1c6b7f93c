//! The files through which Ambit talks to the scripts that it loads into a runner. They are in the run's scratch folder.
//!
//! Ambit lists the files whose lines it wants in `wanted.json`. Each process writes what it ran to a `ran-*.json`. A
//! runner that can stay warm then writes its report, and its exit code to `ready.json`. From then on it answers each
//! `question-N.json` with an `answer-N.json`, until a question is `null`. Each file appears whole, by a rename.

use super::{Coverage, Unit};
use crate::basics::path::RepoPath;
use crate::runner::{Bench, Cancelled, Disk};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub const READY: &str = "ready.json";

/// Asks for tests to be run on the files as they now are.
#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Question<'a> {
    /// These units, in this order, up to the first that fails.
    Part {
        /// The file that has a fault.
        file: Option<PathBuf>,
        units: &'a [String],
        /// A runner that can stop a test does so after this long.
        seconds: f64,
    },
    /// All tests. A runner says that they have passed only if they would in a fresh process too.
    Whole,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    Passed,
    Failed(Failed),
    TimedOut,
    /// Only a fresh process can tell.
    Unable,
}

/// A test that passed in the first run.
#[derive(Debug, Deserialize)]
pub struct Failed {
    pub unit: String,
    pub file: PathBuf,
    pub name: String,
    pub message: String,
    /// Whether it has failed twice, or together with another test.
    pub is_no_chance: bool,
    /// Whether the runner has already seen it pass in the same place with no fault.
    pub passes_without_fault: bool,
}

#[derive(Deserialize)]
struct Record {
    /// There is none for what ran while the tests were loaded.
    unit: Option<RecordedUnit>,
    lines: BTreeMap<PathBuf, Vec<u32>>,
}

#[derive(Deserialize)]
struct RecordedUnit {
    id: String,
    file: PathBuf,
    seconds: f64,
}

pub fn question_file(number: usize) -> String {
    format!("question-{number}.json")
}

pub fn answer_file(number: usize) -> String {
    format!("answer-{number}.json")
}

/// The path in the repository of a file that a script has named.
pub fn path_of(disk: &dyn Disk, file: &Path) -> Option<RepoPath> {
    disk.relative(file).or_else(|| disk.relative(&disk.resolve(file)?))
}

/// Returns the folder of the exchange.
pub(super) fn open(bench: &Bench, wanted: &[RepoPath]) -> PathBuf {
    let files: Vec<String> = wanted.iter().map(|path| bench.setup.disk.absolute(path).display().to_string()).collect();
    let list = bench.host.write_scratch_file("wanted.json", &serde_json::json!(files).to_string());
    list.parent().unwrap_or(&list).to_owned()
}

pub(super) fn read_coverage(bench: &Bench, _: &[RepoPath]) -> Result<Option<Coverage>, Cancelled> {
    let disk = bench.setup.disk;
    let mut coverage = Coverage::default();
    for file in disk.list(&bench.host.scratch_path("")) {
        if !file.file_name().is_some_and(|name| name.to_string_lossy().starts_with("ran-")) {
            continue;
        }
        let text = disk.read_text(&file).unwrap_or_default();
        let Ok(records) = serde_json::from_str::<Vec<Record>>(&text) else { return Ok(None) };
        for Record { unit, lines } in records {
            let unit = unit
                .and_then(|unit| Some(Unit { file: path_of(disk, &unit.file)?, id: unit.id, seconds: unit.seconds }));
            coverage.add(unit, lines.into_iter().filter_map(|(file, lines)| Some((disk.relative(&file)?, lines))));
        }
    }
    Ok(Some(coverage))
}

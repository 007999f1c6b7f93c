//! Any command that writes JUnit XML: to `$AMBIT_REPORT`, or to the files that `reports` matches.

use super::{Bench, Test, TestRun, read_report};
use crate::disk::{self, Stamp};
use crate::process::Cancelled;
use ambit_core::authored::scope_pattern::{Patterns, glob_folder};
use ambit_core::basics::path::RepoPath;
use ambit_core::lang::litter;
use ambit_core::lang::syntax::Source;
use ambit_core::runner::Case;
use ambit_core::runner::any;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

pub fn run(bench: &Bench, tests: &[Test]) -> Result<Vec<TestRun>, Cancelled> {
    let (own_folder, listing) = (bench.scratch.join("reports"), bench.scratch.join("tests"));
    let listed: String = tests.iter().map(|test| format!("{}\n", test.name)).collect();
    // If these fail, the command says what is missing.
    let _ = std::fs::create_dir(&own_folder).and_then(|()| std::fs::write(&listing, listed));
    let mut job = bench.job();
    job.env
        .extend([("AMBIT_REPORT", Some(own_folder.join("report.xml").into())), ("AMBIT_TESTS", Some(listing.into()))]);
    let reports = || match &bench.runner.reports {
        Some(glob) => xml_files(&bench.dir(), glob),
        None => xml_files(&own_folder, "**"),
    };
    let earlier = reports();
    let mut ran = job.run(bench.site.cancel)?;
    let written = reports().into_iter().filter(|(file, stamp)| earlier.get(file) != Some(stamp));
    let report = any::parse(&written.map(|(file, _)| read_report(&file, &mut ran)).collect::<Vec<_>>(), &ran.output);
    let source = |file: &RepoPath| Source::new(file, disk::read_text(&bench.file(file)).unwrap_or_default());
    let sources: HashMap<&RepoPath, Source> =
        tests.iter().map(|test| (&test.name.file, source(&test.name.file))).collect();
    let is_case_of = |case: &Case, test: Test| {
        let file = RepoPath::known(test.name.file.below(bench.runner.dir.as_str()).unwrap_or_default());
        any::is_case_of(case, &file, &sources[&test.name.file], &test.found.path)
    };
    Ok(vec![bench.judge(ran, &report, &[&bench.dir()], tests, is_case_of)])
}

fn xml_files(top: &Path, glob: &str) -> BTreeMap<PathBuf, Option<Stamp>> {
    let patterns = Patterns::new([&glob.to_owned()]);
    let start = glob_folder(glob).or(RepoPath::known(glob).parent()).unwrap_or_default();
    let (mut files, mut pending) = (BTreeMap::new(), vec![start]);
    while let Some(folder) = pending.pop() {
        for (name, is_folder) in disk::children(&top.join(disk::os_path(&folder))) {
            let path = folder.join(name.as_str());
            if is_folder && !litter::is_tool_folder(name.as_str()) {
                pending.push(path);
            } else if path.extension() == Some("xml") && patterns.matches(&path) {
                let file = top.join(disk::os_path(&path));
                files.insert(file.clone(), Stamp::at(&file));
            }
        }
    }
    files
}

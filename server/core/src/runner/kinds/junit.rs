//! Any command that writes JUnit XML: to `$AMBIT_REPORT`, or to the files that `reports` matches.

use crate::basics::path::RepoPath;
use crate::lang::role::is_source;
use crate::lang::syntax::Source;
use crate::runner::shared::junit_xml::{self, FailureText};
use crate::runner::shared::{ends_alike, is_name_or_part};
use crate::runner::{
    Bench, BuildError, Cancelled, Case, CaseResult, Clue, Command, Detected, Execution, Group, Languages, Origin,
    PrintedPlace, ProjectFiles, Report, ReportFiles, Selection, Setup, Suite, Test, TestRunner,
};
use std::collections::HashMap;

const BUILD_TOOLS: &[BuildTool] = &[
    BuildTool {
        program: "mvn",
        markers: &["pom.xml"],
        arguments: "--batch-mode --fail-at-end test",
        reports: "**/target/surefire-reports/TEST-*.xml",
    },
    BuildTool {
        program: "gradle",
        markers: &["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"],
        arguments: "cleanTest test --continue --no-build-cache",
        reports: "**/build/test-results/**/TEST-*.xml",
    },
];

pub struct Junit;

struct BuildTool {
    program: &'static str,
    /// The files that show that a folder is built with it.
    markers: &'static [&'static str],
    arguments: &'static str,
    reports: &'static str,
}

impl TestRunner for Junit {
    fn name(&self) -> &'static str {
        "junit"
    }

    fn languages(&self) -> Languages {
        Languages::Any
    }

    fn detect(&self, project: &ProjectFiles) -> Vec<Detected> {
        let mut detected = vec![];
        for &BuildTool { program, markers, arguments, reports } in BUILD_TOOLS {
            for dir in project.outermost_folders_with(markers) {
                let wrapper = format!("{program}w");
                let command = if project.exists(&dir.join(&wrapper)) {
                    format!("./{wrapper} {arguments}")
                } else {
                    format!("{program} {arguments}")
                };
                let reports = Some(reports.to_owned());
                detected.push(Detected { command: Some(command), reports, ..Detected::new(dir, Clue::Available) });
            }
        }
        detected
    }

    fn hint_for_missing_command(&self) -> Option<&'static str> {
        Some("Give one that writes JUnit XML to $AMBIT_REPORT, or to the glob in `reports`.")
    }

    /// All that is known of the command is that it runs the whole suite.
    fn version_command(&self, _: &Setup) -> Option<Command> {
        None
    }

    fn command(&self, bench: &Bench, group: &Group) -> Command {
        let listing: String = group.tests.iter().map(|test| format!("{}\n", test.name)).collect();
        self.reporting_command(bench, &listing)
    }

    fn may_run_every_test(&self) -> bool {
        true
    }

    /// An empty list of tests stands for all of them.
    fn suite_command(&self, bench: &Bench, suite: Suite) -> Result<Option<Command>, Cancelled> {
        let mut command = self.reporting_command(bench, "");
        if let Some(args) = suite.args {
            command.script += &format!(" {args}");
        }
        Ok(Some(command))
    }

    fn origins(&self, bench: &Bench, report: &Report) -> Result<Vec<Origin>, Cancelled> {
        let setup = &bench.setup;
        let paths = setup.test_files(&Selection::All, usize::MAX);
        let files: Vec<TestFile> = paths.iter().map(|path| TestFile::read(setup, path)).collect();
        let mut by_suite: HashMap<&str, Vec<usize>> = HashMap::new();
        let mut origins = vec![];
        for case in &report.cases {
            let suite = case.suite.trim();
            let named = by_suite
                .entry(suite)
                .or_insert_with(|| (0..files.len()).filter(|&at| files[at].is_named_by(suite)).collect());
            let name = case.name.trim().trim_end_matches("()").replace(" > ", "::");
            let function = name.split(['[', '(', '/', ':']).next().unwrap_or_default();
            let holder = named.iter().find(|&&at| files[at].source.text().contains(function)).or(named.first());
            origins.push(match holder {
                Some(&at) => Origin::of(paths[at].clone(), files[at].name_within(suite, &name)),
                None => Origin::unplaced(suite, &name),
            });
        }
        Ok(origins)
    }

    /// Nothing is known of which files the command reads.
    fn decides_what_runs(&self, file: &RepoPath, _: &str, _: &str) -> bool {
        !is_source(file) || file.name().contains("gradle")
    }

    fn read_report(&self, execution: &mut Execution) -> Report {
        let mut report = Report { is_whole: !execution.reports.is_empty(), ..Report::default() };
        for xml in &execution.reports {
            let part = junit_xml::parse(xml, FailureText::Summary);
            report.is_whole &= part.is_whole;
            report.fault = report.fault.or(part.fault);
            report.cases.extend(part.cases);
        }
        for case in &mut report.cases {
            // In Java, an exception out of the test is an `error`. Only pytest means its set-up by that.
            if case.result == CaseResult::Broken && !case.message.starts_with("failed on ") {
                case.result = CaseResult::Failed;
            }
        }
        if report.cases.is_empty() {
            report.build_errors = execution.output.lines().filter_map(compiler_error).collect();
        }
        report
    }

    fn cases_of<'report>(&self, setup: &Setup, test: &Test, report: &'report Report) -> Vec<&'report Case> {
        let file = TestFile::read(setup, &test.name.file);
        report.cases_where(|case| file.has_case_at(case, &test.found.path))
    }
}

impl Junit {
    fn reporting_command(&self, bench: &Bench, wanted_tests: &str) -> Command {
        let own_folder = bench.host.create_scratch_folder("reports");
        let mut command = self.base_command(&bench.setup);
        command.set_env("AMBIT_REPORT", own_folder.join("report.xml"));
        command.set_env("AMBIT_TESTS", bench.host.write_scratch_file("tests", wanted_tests));
        command.reports = match bench.setup.reports {
            Some(glob) => ReportFiles::XmlMatching { folder: bench.setup.folder(), glob: glob.to_owned() },
            None => ReportFiles::XmlMatching { folder: own_folder, glob: "**".to_owned() },
        };
        command
    }
}

/// Reads a line in which Maven, Kotlin or a compiler of the C family names a place that it rejects.
fn compiler_error(line: &str) -> Option<BuildError> {
    let message = match line.strip_prefix("[ERROR] ").or(line.strip_prefix("e: ")) {
        Some(message) => message,
        None if line.contains(": error") => line,
        None => return None,
    };
    let place = PrintedPlace::parse(&message.replacen(":[", ":", 1))?;
    Some(BuildError { suite: String::new(), message: message.to_owned(), places: vec![place] })
}

struct TestFile {
    /// The path from the runner's folder.
    path: RepoPath,
    source: Source,
}

impl TestFile {
    fn read(setup: &Setup, file: &RepoPath) -> Self {
        Self {
            path: RepoPath::known(file.below(setup.dir.as_str()).unwrap_or_default()),
            source: Source::new(file, setup.read_text(file).unwrap_or_default()),
        }
    }

    /// A case's name, after the classes of its `suite` that are inside this file's own.
    fn name_within(&self, suite: &str, name: &str) -> String {
        let class = dotted(suite);
        match class.rsplit_once(&format!("{}.", self.path.stem())) {
            Some((_, inner)) if Some(inner) != self.path.extension() => format!("{}::{name}", inner.replace('.', "::")),
            _ => name.to_owned(),
        }
    }

    /// Whether `case` is the test at `test_path`, and not one of the same name in a deeper block.
    fn has_case_at(&self, case: &Case, test_path: &[String]) -> bool {
        if !self.fits(case, test_path) {
            return false;
        }
        let mut deeper_tests =
            self.source.symbols().iter().filter(|symbol| symbol.is_test && symbol.path.len() > test_path.len());
        !deeper_tests.any(|symbol| self.fits(case, &symbol.path))
    }

    fn fits(&self, case: &Case, test_path: &[String]) -> bool {
        let Some((leaf, blocks)) = test_path.split_last() else { return false };
        let suite = case.suite.trim();
        let name = case.name.trim();
        let is_named = |whole: &str| is_name_or_part(name, whole, &["(", "[", "/"]);
        let has_name = is_named(&test_path.join(" > "))
            || is_named(&test_path.join(" "))
            || (is_named(leaf) && blocks.iter().all(|block| suite.contains(block)));
        let without_parameters = leaf.split(['[', '(', '/']).next().unwrap_or_default();
        has_name
            && self.source.text().contains(without_parameters)
            && (self.is_named_by(suite) || self.could_hold(suite, name))
    }

    /// A nested class follows the file's own class. Most runners name the file itself, and some its folder.
    fn is_named_by(&self, suite: &str) -> bool {
        let folder = self.path.parent().unwrap_or_default();
        let module = dotted(folder.join(self.path.stem()).as_str());
        let class = dotted(suite);
        let mut outer_classes = class.match_indices('.').map(|(at, _)| &class[..at]);
        if ends_alike(&class, &module, '.') || outer_classes.any(|outer| ends_alike(outer, &module, '.')) {
            return true;
        }
        let names_folders = self.source.language().is_some_and(|language| language.test_names.is_reported_by_folder);
        names_folders && (folder.is_root() || ends_alike(suite, folder.as_str(), '/'))
    }

    /// A suite that names no file can still be checked against the file's own words.
    fn could_hold(&self, suite: &str, case_name: &str) -> bool {
        if suite.is_empty() || suite == case_name {
            return true;
        }
        !suite.contains('.') && suite.split(" < ").all(|block| self.source.text().contains(block))
    }
}

fn dotted(name: &str) -> String {
    name.replace(['/', '\\', '$', '+'], ".").replace("::", ".")
}

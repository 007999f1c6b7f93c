//! One rule's Markdown file.

use super::config::choice;
use super::layout::{Kind, Layout};
use super::rule_pattern::Pattern;
use super::scope_pattern::{Patterns, read_pattern};
use super::yaml::Reader;
use crate::basics::path::{KB_DIR, RepoPath};
use crate::basics::text::squeeze;
use crate::lang::syntax::Source;
use crate::problem::{Code, Problem, Severity};
use std::collections::BTreeSet;
use std::sync::OnceLock;

const SEVERITIES: &[(&str, Severity)] =
    &[("error", Severity::Error), ("warning", Severity::Warning), ("note", Severity::Note)];

#[derive(Debug)]
pub struct Rule {
    /// `<topic>/<rule>`.
    pub id: String,
    pub path: RepoPath,
    pub title: String,
    pub reason: String,
    /// How to mend a breach, in words.
    pub fix: String,
    pub severity: Severity,
    /// With none, it covers every file.
    pub files: Vec<String>,
    /// The categories of finding that are not raised where it applies.
    pub settles: BTreeSet<String>,
    /// The gravest finding that it settles.
    pub up_to: Option<Severity>,
    covered: (Patterns, Patterns),
    /// Each fenced block of these sections, with its line.
    written_pattern: Option<(u32, String)>,
    examples: [Vec<(u32, String)>; 2],
    faults: Vec<Problem>,
    /// Few commands need it.
    pattern: OnceLock<Option<Result<Pattern, String>>>,
}

/// The id of the rule that is in this file.
pub fn id_of(path: &RepoPath) -> Option<&str> {
    let id = path.below(KB_DIR)?.strip_suffix(".md")?;
    (id.contains('/') && !path.name().starts_with('.') && path.name() != "README.md").then_some(id)
}

impl Rule {
    pub fn parse(path: &RepoPath, text: &str) -> Self {
        let mut reader = Reader { path, problems: vec![] };
        let layout = Layout::of(text, &mut reader);
        let (mut severity, mut settles, mut reason, [mut files, mut except]) =
            (Severity::Warning, BTreeSet::new(), None, [vec![], vec![]]);
        let mut up_to = None;
        let root = reader.parse(layout.front_matter, layout.lines_above_front_matter);
        for field in root
            .map(|root| reader.fields(root, "a rule", &["severity", "files", "except", "settles", "up_to", "reason"]))
            .unwrap_or_default()
        {
            match field.key.as_str() {
                "severity" => severity = choice(&mut reader, &field, SEVERITIES).unwrap_or(severity),
                "up_to" => up_to = choice(&mut reader, &field, SEVERITIES),
                "reason" => reason = reader.text(&field),
                "settles" => settles.extend(reader.texts(&field).into_iter().map(|(_, category)| category)),
                key => {
                    let patterns =
                        reader.texts(&field).into_iter().filter_map(|(line, it)| read_pattern(&mut reader, line, &it));
                    if key == "files" { files = patterns.collect() } else { except = patterns.collect() }
                }
            }
        }
        // The words before the first section are the reason, and so are those under "Reason" or "Why".
        let (mut heading, mut words, mut fix, mut blocks) =
            (String::new(), String::new(), String::new(), [vec![], vec![], vec![]]);
        let title = layout.title();
        for run in layout.body.chunk_by(|a, b| matches!(a.kind, Kind::Fenced(_)) && a.kind == b.kind) {
            let part = ["mustnotmatch", "mustmatch", "pattern"].iter().position(|name| heading.contains(name));
            match (run[0].kind, part) {
                (Kind::Heading(_), _) if title.as_ref().is_some_and(|(line, _)| *line == run[0].number) => {}
                (Kind::Heading(_), _) => {
                    heading = run[0].heading().to_lowercase().replace(|c: char| !c.is_alphabetic(), "")
                }
                (Kind::Fenced(_), Some(part)) => blocks[part].push((
                    run[0].number,
                    run.iter().take(run.len() - 1).skip(1).map(|it| format!("{}\n", it.text)).collect::<String>(),
                )),
                (Kind::Prose, None) => if heading == "fix" { &mut fix } else { &mut words }.extend([" ", &run[0].text]),
                _ => {}
            }
        }
        let [must_not, must, patterns] = blocks;
        let reason = reason.unwrap_or_else(|| squeeze(&words));
        if reason.is_empty() {
            reader.invalid(
                title.as_ref().map_or(1, |(line, _)| *line),
                "This rule gives no reason.",
                "Say under its title why it matters.",
            );
        }
        if let Some((line, _)) = patterns.first().filter(|_| must.is_empty() || must_not.is_empty()) {
            reader.invalid(
                *line,
                "A pattern needs examples.",
                "Add code blocks under `## Must match` and under `## Must not match`.",
            );
        }
        let id = id_of(path).unwrap_or_default().to_owned();
        Self {
            title: title.map_or(id.clone(), |(_, title)| title),
            id,
            path: path.clone(),
            reason,
            fix: squeeze(&fix),
            severity,
            covered: (Patterns::new(&files), Patterns::new(&except)),
            files,
            settles,
            up_to,
            written_pattern: patterns.into_iter().next(),
            examples: [must, must_not],
            faults: reader.problems,
            pattern: OnceLock::new(),
        }
    }

    pub fn covers(&self, path: &RepoPath) -> bool {
        (self.files.is_empty() || self.covered.0.matches(path)) && !self.covered.1.matches(path)
    }

    fn compiled(&self) -> Option<&Result<Pattern, String>> {
        self.pattern.get_or_init(|| self.written_pattern.as_ref().map(|(_, yaml)| Pattern::read(yaml))).as_ref()
    }

    pub fn pattern(&self) -> Option<&Pattern> {
        self.compiled()?.as_ref().ok()
    }

    /// The longer words that both its pattern and its examples of a breach have.
    pub fn telltale_words(&self) -> BTreeSet<&str> {
        let Some((_, pattern)) = &self.written_pattern else { return BTreeSet::new() };
        let words = pattern.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| word.len() >= 4);
        words.filter(|word| self.examples[0].iter().any(|(_, code)| code.contains(word))).collect()
    }

    pub fn has_pattern(&self) -> bool {
        self.written_pattern.is_some()
    }

    pub fn example_count(&self) -> usize {
        self.examples.iter().map(Vec::len).sum()
    }

    /// What is wrong with its file, and each example that its pattern gets wrong.
    pub fn problems(&self) -> Vec<Problem> {
        let mut problems = self.faults.clone();
        let invalid = |line: u32, message: String, hint: &str| {
            Problem::new(Code::InvalidFile, message).at(&self.path, line).hint(hint)
        };
        let compiled = self.compiled().map(|read| read.as_ref().and_then(|it| it.fault().map_or(Ok(it), Err)));
        match compiled.zip(self.written_pattern.as_ref()) {
            Some((Err(cause), (line, _))) => problems.push(invalid(
                *line,
                format!("This pattern can't be read: {cause}."),
                "It is an ast-grep rule, with `language` and `rule`.",
            )),
            Some((Ok(pattern), _)) => {
                for (examples, must) in self.examples.iter().zip([true, false]) {
                    let is_wrong = |code: &str| {
                        pattern.samples.iter().any(|file| pattern.matches(&Source::new(&RepoPath::known(file), code)))
                            != must
                    };
                    let what = if must { "must match, and does not" } else { "must not match, and does" };
                    let wrong = examples.iter().filter(|(_, code)| is_wrong(code));
                    problems.extend(wrong.map(|(line, _)| {
                        invalid(*line, format!("This example {what}."), "Fix the pattern or the example.")
                    }));
                }
            }
            None => {}
        }
        problems
    }
}

//! One rule's Markdown file.

use super::layout::{Kind, Layout, Line};
use super::rule_pattern::Pattern;
use super::scope_pattern::{Patterns, read_pattern};
use super::yaml::{Field, Reader};
use crate::authored::yaml::choice;
use crate::basics::path::{KB_DIR, RepoPath};
use crate::basics::text::squeeze;
use crate::problem::{Code, Problem, Severity};
use std::collections::BTreeSet;
use std::sync::OnceLock;

const KEYS: &[&str] = &["severity", "files", "except", "settles", "up_to", "reason"];
const SEVERITIES: &[(&str, Severity)] =
    &[("error", Severity::Error), ("warning", Severity::Warning), ("note", Severity::Note)];
/// A shorter word occurs in too much other code to hint at a breach.
const MIN_TELLTALE_LENGTH: usize = 4;

#[derive(Debug)]
pub struct Rule {
    /// This has the form `<topic>/<rule>`.
    pub id: String,
    pub path: RepoPath,
    pub title: String,
    pub reason: String,
    /// How to mend a breach, in words.
    pub fix: String,
    pub severity: Severity,
    /// A rule that lists no files covers all of them.
    pub files: Vec<String>,
    /// The categories of finding that are not raised where the rule applies.
    pub settles: BTreeSet<String>,
    /// The gravest finding that the rule settles.
    pub up_to: Option<Severity>,
    included: Patterns,
    excepted: Patterns,
    written_pattern: Option<CodeBlock>,
    must_match: Vec<CodeBlock>,
    must_not_match: Vec<CodeBlock>,
    faults: Vec<Problem>,
    /// The pattern is read on first use, since few commands need it.
    pattern: OnceLock<Result<Pattern, String>>,
}

/// The id of the rule that is in this file.
pub fn id_of(path: &RepoPath) -> Option<&str> {
    let id = path.below(KB_DIR)?.strip_suffix(".md")?;
    if !id.contains('/') || path.name().starts_with('.') || path.name() == "README.md" {
        return None;
    }
    Some(id)
}

impl Rule {
    pub fn parse(path: &RepoPath, text: &str) -> Self {
        let mut reader = Reader::new(path);
        let layout = Layout::of(text, &mut reader);
        let front_matter = FrontMatter::read(&layout, &mut reader);
        let (title_line, title) = layout.title().unzip();
        let sections = Sections::read(&layout.body, title_line);
        let reason = front_matter.reason.unwrap_or_else(|| squeeze(&sections.reason));
        if reason.is_empty() {
            let hint = "Say under its title why it matters.";
            reader.invalid(title_line.unwrap_or(1), "This rule gives no reason.", hint);
        }
        let written_pattern = sections.patterns.into_iter().next();
        if let Some(pattern) = &written_pattern
            && (sections.must_match.is_empty() || sections.must_not_match.is_empty())
        {
            let hint = "Add code blocks under `## Must match` and under `## Must not match`.";
            reader.invalid(pattern.line, "A pattern needs examples.", hint);
        }
        let id = id_of(path).unwrap_or_default().to_owned();
        Self {
            title: title.unwrap_or_else(|| id.clone()),
            id,
            path: path.clone(),
            reason,
            fix: squeeze(&sections.fix),
            severity: front_matter.severity.unwrap_or(Severity::Warning),
            included: Patterns::new(&front_matter.files),
            excepted: Patterns::new(&front_matter.except),
            files: front_matter.files,
            settles: front_matter.settles,
            up_to: front_matter.up_to,
            written_pattern,
            must_match: sections.must_match,
            must_not_match: sections.must_not_match,
            faults: reader.problems,
            pattern: OnceLock::new(),
        }
    }

    pub fn covers(&self, path: &RepoPath) -> bool {
        (self.files.is_empty() || self.included.matches(path)) && !self.excepted.matches(path)
    }

    pub fn pattern(&self) -> Option<&Pattern> {
        self.read_pattern(self.written_pattern.as_ref()?).ok()
    }

    /// The longer words that both the pattern and the examples of a breach have.
    pub fn telltale_words(&self) -> BTreeSet<&str> {
        let Some(pattern) = &self.written_pattern else { return BTreeSet::new() };
        let is_telltale = |word: &&str| {
            word.len() >= MIN_TELLTALE_LENGTH && self.must_match.iter().any(|example| example.code.contains(word))
        };
        pattern.code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(is_telltale).collect()
    }

    pub fn has_pattern(&self) -> bool {
        self.written_pattern.is_some()
    }

    pub fn example_count(&self) -> usize {
        self.must_match.len() + self.must_not_match.len()
    }

    /// What is wrong with the rule's file, and each example that its pattern gets wrong.
    pub fn problems(&self) -> Vec<Problem> {
        let mut problems = self.faults.clone();
        let Some(written) = &self.written_pattern else { return problems };
        match self.checked_pattern(written) {
            Ok(pattern) => problems.extend(self.example_problems(pattern)),
            Err(cause) => {
                let hint = "It is an ast-grep rule, with `language` and `rule`.";
                problems.push(self.invalid(written, format!("This pattern can't be read: {cause}."), hint));
            }
        }
        problems
    }

    fn read_pattern(&self, written: &CodeBlock) -> Result<&Pattern, &String> {
        self.pattern.get_or_init(|| Pattern::read(&written.code)).as_ref()
    }

    /// This compiles the pattern for all of its grammars.
    fn checked_pattern(&self, written: &CodeBlock) -> Result<&Pattern, &String> {
        let pattern = self.read_pattern(written)?;
        match pattern.fault() {
            Some(fault) => Err(fault),
            None => Ok(pattern),
        }
    }

    fn example_problems(&self, pattern: &Pattern) -> Vec<Problem> {
        let hint = "Fix the pattern or the example.";
        let mut problems = vec![];
        for example in &self.must_match {
            if !pattern.matches_example(&example.code) {
                problems.push(self.invalid(example, "This example must match, and does not.".into(), hint));
            }
        }
        for example in &self.must_not_match {
            if pattern.matches_example(&example.code) {
                problems.push(self.invalid(example, "This example must not match, and does.".into(), hint));
            }
        }
        problems
    }

    fn invalid(&self, block: &CodeBlock, message: String, hint: &str) -> Problem {
        Problem::new(Code::InvalidFile, message).at(&self.path, block.line).hint(hint)
    }
}

#[derive(Default)]
struct FrontMatter {
    severity: Option<Severity>,
    files: Vec<String>,
    except: Vec<String>,
    settles: BTreeSet<String>,
    up_to: Option<Severity>,
    reason: Option<String>,
}

impl FrontMatter {
    fn read(layout: &Layout, reader: &mut Reader) -> Self {
        let mut read = Self::default();
        for field in reader.parse_fields(layout.front_matter, layout.lines_above_front_matter, "a rule", KEYS) {
            match field.key.as_str() {
                "severity" => read.severity = choice(reader, &field, SEVERITIES).or(read.severity),
                "files" => read.files = scope_patterns(reader, &field),
                "except" => read.except = scope_patterns(reader, &field),
                "settles" => read.settles.extend(reader.texts(&field).into_iter().map(|(_, category)| category)),
                "up_to" => read.up_to = choice(reader, &field, SEVERITIES),
                "reason" => read.reason = reader.text(&field),
                _ => {}
            }
        }
        read
    }
}

fn scope_patterns(reader: &mut Reader, field: &Field) -> Vec<String> {
    reader.texts(field).into_iter().filter_map(|(line, typed)| read_pattern(reader, line, &typed)).collect()
}

/// What a rule's file says below its front matter.
#[derive(Default)]
struct Sections {
    reason: String,
    fix: String,
    patterns: Vec<CodeBlock>,
    must_match: Vec<CodeBlock>,
    must_not_match: Vec<CodeBlock>,
}

#[derive(Clone, Copy)]
enum Section {
    /// The words before the first heading are the reason, and so are those under any heading that is not known here.
    Reason,
    Fix,
    Pattern,
    MustMatch,
    MustNotMatch,
}

#[derive(Debug)]
struct CodeBlock {
    /// The line of the opening fence.
    line: u32,
    code: String,
}

impl Sections {
    fn read(body: &[Line], title_line: Option<u32>) -> Self {
        let mut sections = Self::default();
        let mut section = Section::Reason;
        let is_same_block = |line: &Line, next: &Line| matches!(line.kind, Kind::Fenced(_)) && line.kind == next.kind;
        for lines in body.chunk_by(is_same_block) {
            let first = &lines[0];
            match first.kind {
                Kind::Heading(_) if title_line == Some(first.number) => {}
                Kind::Heading(_) => section = Section::under(first.heading()),
                Kind::Fenced(_) => sections.add_block(section, lines),
                Kind::Prose => sections.add_prose(section, &first.text),
            }
        }
        sections
    }

    fn add_block(&mut self, section: Section, lines: &[Line]) {
        let blocks = match section {
            Section::Pattern => &mut self.patterns,
            Section::MustMatch => &mut self.must_match,
            Section::MustNotMatch => &mut self.must_not_match,
            Section::Reason | Section::Fix => return,
        };
        let between_fences = lines.iter().take(lines.len() - 1).skip(1);
        let code = between_fences.map(|line| format!("{}\n", line.text)).collect();
        blocks.push(CodeBlock { line: lines[0].number, code });
    }

    fn add_prose(&mut self, section: Section, line: &str) {
        let prose = match section {
            Section::Reason => &mut self.reason,
            Section::Fix => &mut self.fix,
            Section::Pattern | Section::MustMatch | Section::MustNotMatch => return,
        };
        prose.push(' ');
        prose.push_str(line);
    }
}

impl Section {
    fn under(heading: &str) -> Self {
        let letters = heading.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
        if letters.contains("mustnotmatch") {
            Self::MustNotMatch
        } else if letters.contains("mustmatch") {
            Self::MustMatch
        } else if letters.contains("pattern") {
            Self::Pattern
        } else if letters == "fix" {
            Self::Fix
        } else {
            Self::Reason
        }
    }
}

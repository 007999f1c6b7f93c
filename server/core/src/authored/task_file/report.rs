//! The problems of a task's file, with the edits that fix them.

use crate::authored::yaml::Reader;
use crate::problem::{Code, Problem};
use std::ops::{Range, RangeInclusive};

pub struct Report<'a> {
    pub reader: Reader<'a>,
    text: &'a str,
    line_starts: Vec<usize>,
}

pub struct Fix {
    title: String,
    bytes: Range<usize>,
    new_text: String,
}

impl<'a> Report<'a> {
    pub fn new(reader: Reader<'a>, text: &'a str) -> Self {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { reader, text, line_starts }
    }

    /// Reports what keeps the task from being approved.
    pub fn error(&mut self, line: u32, message: impl Into<String>, hint: &str, fix: Option<Fix>) {
        self.reader.refuse(line, with_fix(Problem::new(Code::InvalidFile, message).hint(hint), fix));
    }

    /// Reports what looks like a term, and does not count as one.
    pub fn warn(&mut self, line: u32, message: impl Into<String>, hint: &str, fix: Option<Fix>) {
        self.reader.warn(line, with_fix(Problem::new(Code::NotACriterion, message).hint(hint), fix));
    }

    /// The line as it is in the file, with any comment.
    pub fn line(&self, line: u32) -> &'a str {
        &self.text[self.bytes_of(line..=line)]
    }

    /// Replaces the last `old` on a line. There is no such fix if the file spells it otherwise, as YAML may.
    pub fn replacing(&self, title: impl Into<String>, line: u32, old: &str, new: &str) -> Option<Fix> {
        let start = self.bytes_of(line..=line).start + self.line(line).rfind(old)?;
        Some(Fix { title: title.into(), bytes: start..start + old.len(), new_text: new.to_owned() })
    }

    pub fn rewriting(&self, title: &str, lines: RangeInclusive<u32>, rewrite: impl FnOnce(&str) -> String) -> Fix {
        let bytes = self.bytes_of(lines);
        Fix { title: title.to_owned(), new_text: rewrite(&self.text[bytes.clone()]), bytes }
    }

    /// The last line's end is left out.
    fn bytes_of(&self, lines: RangeInclusive<u32>) -> Range<usize> {
        let start = self.line_starts.get(*lines.start() as usize - 1).copied().unwrap_or(self.text.len());
        start..self.line_starts.get(*lines.end() as usize).map_or(self.text.len(), |next| next - 1)
    }
}

fn with_fix(problem: Problem, fix: Option<Fix>) -> Problem {
    let Some(Fix { title, bytes, new_text }) = fix else { return problem };
    Problem { fix: Some((bytes, new_text)), fix_title: Some(title), ..problem }
}

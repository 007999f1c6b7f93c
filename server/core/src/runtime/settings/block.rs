//! A stretch of a file that two comments mark as Ambit's.

pub(super) struct Marks {
    /// The first comment, with the end of its line.
    pub start: &'static str,
    pub end: &'static str,
}

/// A file's text, split at the marks.
pub(super) struct Block<'a> {
    before: &'a str,
    pub inside: &'a str,
    after: &'a str,
}

impl Marks {
    pub fn find<'a>(&self, text: &'a str) -> Result<Option<Block<'a>>, String> {
        let Some((before, rest)) = text.split_once(self.start) else { return Ok(None) };
        let Some((inside, after)) = rest.split_once(self.end) else {
            return Err(format!("it has `{}` and no `{}`", self.start.trim(), self.end));
        };
        Ok(Some(Block { before, inside, after: after.strip_prefix('\n').unwrap_or(after) }))
    }

    /// `text`, a line end, and `content` between the marks. The line end is added to every file that exists, whatever
    /// it ends with, so that taking one away gives the file back.
    pub fn append(&self, text: Option<&str>, content: &str) -> String {
        let block = format!("{}{content}{}\n", self.start, self.end);
        match text {
            Some(text) => format!("{text}\n{block}"),
            None => block,
        }
    }
}

impl Block<'_> {
    /// The file's text with `kept` in place of the block and its marks. If nothing is kept, the line end that was
    /// added above the block goes too, unless that would join two lines. It is `None` if the block was the whole file.
    pub fn replaced_by(&self, kept: &str) -> Option<String> {
        let mut before = self.before;
        if kept.is_empty() && self.after.is_empty() && before.is_empty() {
            return None;
        }
        if kept.is_empty() && (self.after.is_empty() || before.ends_with("\n\n")) {
            before = before.strip_suffix('\n').unwrap_or(before);
        }
        Some(format!("{before}{kept}{}", self.after))
    }
}

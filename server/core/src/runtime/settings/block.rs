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

    /// `text`, an empty line, and `content` between the marks.
    pub fn append(&self, text: &str, content: &str) -> String {
        let gap = match text.chars().next_back() {
            None => "",
            Some('\n') => "\n",
            Some(_) => "\n\n",
        };
        format!("{text}{gap}{}{content}{}\n", self.start, self.end)
    }
}

impl Block<'_> {
    /// The file's text with `kept` in place of the block and its marks. If nothing is kept, the empty line that was
    /// added above the block goes too.
    pub fn replaced_by(&self, kept: &str) -> String {
        let mut before = self.before;
        if kept.is_empty() && before.ends_with("\n\n") {
            before = &before[..before.len() - 1];
        }
        format!("{before}{kept}{}", self.after)
    }
}

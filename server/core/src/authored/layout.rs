//! Splits a Markdown file into front matter and lines of prose, and finds its headings.

use super::yaml::{MAX_DEPTH, Reader};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use std::collections::VecDeque;
use std::ops::Range;

/// Word processors start the items of a list with these.
const BULLETS: &str = "•◦▪▫‣⁃●○■□◆◇・☐";
const TICKED_BULLETS: &str = "☑☒✅✔✓";
/// A longer line is a sentence, and opens no section.
const LONGEST_SECTION_NAME: usize = 80;

pub struct Layout<'a> {
    pub front_matter: &'a str,
    pub lines_above_front_matter: u32,
    /// The lines after the front matter, without HTML comments.
    pub body: Vec<Line>,
}

pub struct Line {
    pub number: u32,
    pub text: String,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Prose,
    /// A heading of this level.
    Heading(usize),
    /// A line of the code block that starts at this offset, which tells apart two blocks that touch.
    Fenced(usize),
}

impl<'a> Layout<'a> {
    pub fn of(text: &'a str, reader: &mut Reader) -> Self {
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let offset_of = |index: usize| lines[..index].iter().map(|line| line.len()).sum::<usize>();
        let mut front_matter = "";
        let mut lines_above_front_matter = 0;
        let mut lines_above_body = 0;
        if let Some(opening) = lines.iter().position(|line| !line.trim().is_empty())
            && is_rule(lines[opening])
        {
            let first = opening + 1;
            lines_above_front_matter = first as u32;
            if let Some(closing) = (first..lines.len()).find(|index| closes_front_matter(lines[*index])) {
                front_matter = &text[offset_of(first)..offset_of(closing)];
                lines_above_body = closing + 1;
            } else {
                let hint = "Add a line of `---` after the last key.";
                reader.invalid(lines_above_front_matter, "The front matter that opens here never closes.", hint);
            }
        }
        let markdown: String = lines[lines_above_body..].iter().copied().map(as_markdown).collect();
        let body = body_lines(&markdown, lines_above_body as u32 + 1, reader);
        Self { front_matter, lines_above_front_matter, body }
    }

    /// The line and the text of the first heading, unless the criteria open before or with it.
    pub fn title(&self) -> Option<(u32, String)> {
        let first = self.body.iter().find(|line| matches!(line.kind, Kind::Heading(_)) || line.opens_criteria())?;
        if first.opens_criteria() || first.heading().is_empty() {
            return None;
        }
        Some((first.number, first.heading().to_owned()))
    }
}

impl Line {
    /// The text without the `#` marks round it.
    pub fn heading(&self) -> &str {
        let text = self.text.trim().trim_start_matches('#');
        let unclosed = text.trim_end_matches('#');
        if unclosed.ends_with(' ') { unclosed.trim() } else { text.trim() }
    }

    /// Whether this is a heading, or a line by itself, that says "Acceptance criteria".
    pub fn opens_criteria(&self) -> bool {
        if matches!(self.kind, Kind::Fenced(_)) || self.text.len() > LONGEST_SECTION_NAME {
            return false;
        }
        let name = self.text.split('(').next().unwrap_or_default().to_lowercase();
        let words: Vec<&str> = name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
        let is_heading = matches!(self.kind, Kind::Heading(_));
        match words[..] {
            ["acceptance", "criteria" | "criterion"] => true,
            ["acceptance" | "criteria"] => is_heading,
            ["more" | "additional" | "further" | "other" | "extra", "acceptance", "criteria"] => is_heading,
            _ => false,
        }
    }
}

/// The parts of a body that are not plain prose, in order. Each is dropped once the reading has passed it.
#[derive(Default)]
struct Markup {
    blocks: VecDeque<Block>,
    comments: VecDeque<Range<usize>>,
}

/// A heading or a fenced code block.
struct Block {
    range: Range<usize>,
    kind: Kind,
}

impl Markup {
    /// Returns `None` if the body nests too deep to be read.
    fn find(body: &str, first_line: u32, reader: &mut Reader) -> Option<Self> {
        let line_at = |offset: usize| first_line + body[..offset].matches('\n').count() as u32;
        let mut markup = Self::default();
        let mut depth = 0;
        for (event, range) in Parser::new(body).into_offset_iter() {
            match event {
                Event::Start(Tag::Item | Tag::BlockQuote(_)) => {
                    depth += 1;
                    if depth > MAX_DEPTH {
                        let message = format!("This nests more than {MAX_DEPTH} levels deep.");
                        reader.invalid(line_at(range.start), message, "Flatten the list or the quotation.");
                        return None;
                    }
                }
                Event::End(TagEnd::Item | TagEnd::BlockQuote(_)) => depth -= 1,
                Event::Start(Tag::Heading { level, .. }) if !ends_in_lone_dash(&body[range.clone()]) => {
                    markup.blocks.push_back(Block { kind: Kind::Heading(level as usize), range });
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                    if !has_closing_fence(&body[range.clone()]) {
                        let message = "The code block that opens here never closes, and hides what follows.";
                        reader.invalid(line_at(range.start), message, "Close it with a line of ```.");
                    }
                    markup.blocks.push_back(Block { kind: Kind::Fenced(range.start), range });
                }
                Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                    let html = &body[range.clone()];
                    if let Some(open) = html.find("<!--")
                        && let Some(close) = html.rfind("-->")
                    {
                        markup.comments.push_back(range.start + open..range.start + close + "-->".len());
                    }
                }
                _ => {}
            }
        }
        Some(markup)
    }

    fn kind_of(&mut self, line: Range<usize>) -> Kind {
        while self.blocks.front().is_some_and(|block| block.range.end <= line.start) {
            self.blocks.pop_front();
        }
        let Some(block) = self.blocks.front() else { return Kind::Prose };
        let is_later_block = block.range.start >= line.end;
        // Only a heading's first line is one, and not its underline.
        let is_rest_of_heading = matches!(block.kind, Kind::Heading(_)) && block.range.start < line.start;
        if is_later_block || is_rest_of_heading { Kind::Prose } else { block.kind }
    }

    fn without_comments(&mut self, line: &str, line_start: usize) -> String {
        let mut text = String::with_capacity(line.len());
        for (column, character) in line.char_indices() {
            if !self.is_in_comment(line_start + column) {
                text.push(character);
            }
        }
        text.truncate(text.trim_end().len());
        text
    }

    fn is_in_comment(&mut self, offset: usize) -> bool {
        while self.comments.front().is_some_and(|comment| comment.end <= offset) {
            self.comments.pop_front();
        }
        self.comments.front().is_some_and(|comment| comment.start <= offset)
    }
}

fn body_lines(body: &str, first_line: u32, reader: &mut Reader) -> Vec<Line> {
    let Some(mut markup) = Markup::find(body, first_line, reader) else { return vec![] };
    let mut lines = vec![];
    let mut start = 0;
    for (line, number) in body.split_inclusive('\n').zip(first_line..) {
        let end = start + line.len();
        lines.push(Line { number, text: markup.without_comments(line, start), kind: markup.kind_of(start..end) });
        start = end;
    }
    lines
}

fn is_rule(line: &str) -> bool {
    let line = line.trim_end();
    line.len() >= 3 && line.bytes().all(|byte| byte == b'-')
}

fn closes_front_matter(line: &str) -> bool {
    is_rule(line) || line.trim_end() == "..."
}

/// A lone `-` is a list item being typed, though Markdown reads it as a heading's underline.
fn ends_in_lone_dash(heading: &str) -> bool {
    heading.lines().last().is_some_and(|line| line.trim() == "-")
}

fn has_closing_fence(code_block: &str) -> bool {
    let last_line = code_block.lines().skip(1).last().unwrap_or_default().trim_end();
    last_line.ends_with("```") || last_line.ends_with("~~~")
}

/// Spells in Markdown the start that a word processor gave a line.
fn as_markdown(line: &str) -> String {
    let body = line.trim_start_matches([' ', '\t']);
    let indent = &line[..line.len() - body.len()];
    if let Some(item) = after_bullet(body, BULLETS) {
        format!("{indent}- {item}")
    } else if let Some(item) = after_bullet(body, TICKED_BULLETS) {
        format!("{indent}- [x] {item}")
    } else if body.starts_with('#') {
        line.replacen("#\u{a0}", "# ", 1)
    } else {
        line.to_owned()
    }
}

fn after_bullet<'a>(text: &'a str, bullets: &str) -> Option<&'a str> {
    let rest = text.strip_prefix(|c| bullets.contains(c))?;
    // U+FE0F has the bullet drawn as an emoji.
    Some(rest.trim_start_matches([' ', '\t', '\u{a0}', '\u{fe0f}']))
}

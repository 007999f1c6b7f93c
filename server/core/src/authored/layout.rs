//! Splits a Markdown file into front matter and lines of prose, and finds its headings.

use super::yaml::{MAX_DEPTH, Reader};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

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
    Heading(usize),
    /// With the offset of its block, which tells two that touch apart.
    Fenced(usize),
}

impl<'a> Layout<'a> {
    pub fn of(text: &'a str, reader: &mut Reader) -> Self {
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let is_rule = |line: &&str| line.trim_end().len() >= 3 && line.trim_end().bytes().all(|b| b == b'-');
        let offset = |line: usize| lines[..line].iter().map(|line| line.len()).sum::<usize>();
        let open = lines.iter().position(|line| !line.trim().is_empty()).filter(|&at| is_rule(&lines[at]));
        let (mut front_matter, mut above, mut body_start) = ("", 0, 0);
        if let Some(open) = open {
            above = open + 1;
            match lines[above..].iter().position(|line| is_rule(line) || line.trim_end() == "...") {
                Some(length) => {
                    front_matter = &text[offset(above)..offset(above + length)];
                    body_start = above + length + 1;
                }
                None => {
                    let hint = "Add a line of `---` after the last key.";
                    reader.invalid(above as u32, "The front matter that opens here never closes.", hint);
                }
            }
        }
        let body = body_lines(
            &lines[body_start..].iter().copied().map(as_markdown).collect::<String>(),
            body_start as u32 + 1,
            reader,
        );
        Self { front_matter, lines_above_front_matter: above as u32, body }
    }

    /// The first heading, unless it opens the criteria.
    pub fn title(&self) -> Option<(u32, String)> {
        let first = self.body.iter().find(|line| matches!(line.kind, Kind::Heading(_)) || line.opens_criteria())?;
        (!first.opens_criteria() && !first.heading().is_empty()).then(|| (first.number, first.heading().to_owned()))
    }
}

impl Line {
    pub fn heading(&self) -> &str {
        let text = self.text.trim().trim_start_matches('#');
        let unclosed = text.trim_end_matches('#');
        if unclosed.ends_with(' ') { unclosed.trim() } else { text.trim() }
    }

    /// A heading, or a line by itself, that says "Acceptance criteria".
    pub fn opens_criteria(&self) -> bool {
        if matches!(self.kind, Kind::Fenced(_)) || self.text.len() > 80 {
            return false;
        }
        let lower = self.text.split('(').next().unwrap_or_default().to_lowercase();
        let words: Vec<&str> = lower.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
        match words[..] {
            ["acceptance", "criteria" | "criterion"] => true,
            ["acceptance" | "criteria"]
            | ["more" | "additional" | "further" | "other" | "extra", "acceptance", "criteria"] => {
                self.kind != Kind::Prose
            }
            _ => false,
        }
    }
}

/// A line with the start that a word processor gave it spelt as in Markdown.
fn as_markdown(line: &str) -> String {
    let body = line.trim_start_matches([' ', '\t']);
    let indent = &line[..line.len() - body.len()];
    let after = |marks: &str| {
        body.strip_prefix(|c| marks.contains(c)).map(|rest| rest.trim_start_matches([' ', '\t', '\u{a0}', '\u{fe0f}']))
    };
    match (after("•◦▪▫‣⁃●○■□◆◇・☐"), after("☑☒✅✔✓")) {
        (Some(rest), _) => format!("{indent}- {rest}"),
        (_, Some(rest)) => format!("{indent}- [x] {rest}"),
        _ if body.starts_with('#') => line.replacen("#\u{a0}", "# ", 1),
        _ => line.to_owned(),
    }
}

fn body_lines(body: &str, first_number: u32, reader: &mut Reader) -> Vec<Line> {
    let mut spans = vec![];
    let mut comments = vec![];
    let mut depth = 0;
    for (event, range) in Parser::new(body).into_offset_iter() {
        depth += usize::from(matches!(event, Event::Start(Tag::Item | Tag::BlockQuote(_))));
        depth -= usize::from(matches!(event, Event::End(TagEnd::Item | TagEnd::BlockQuote(_))));
        if depth > MAX_DEPTH {
            let line = first_number + body[..range.start].matches('\n').count() as u32;
            reader.invalid(
                line,
                format!("This nests more than {MAX_DEPTH} levels deep."),
                "Flatten the list or the quotation.",
            );
            return vec![];
        }
        match event {
            // A lone `-` is a list item being typed, though Markdown reads it as an underline.
            Event::Start(Tag::Heading { level, .. })
                if body[range.clone()].lines().last().map(str::trim) != Some("-") =>
            {
                spans.push((range, Kind::Heading(level as usize)));
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                let last = body[range.clone()].lines().skip(1).last().unwrap_or_default().trim_end();
                if !last.ends_with("```") && !last.ends_with("~~~") {
                    let line = first_number + body[..range.start].matches('\n').count() as u32;
                    reader.invalid(
                        line,
                        "The code block that opens here never closes, and hides what follows.",
                        "Close it with a line of ```.",
                    );
                }
                spans.push((range.clone(), Kind::Fenced(range.start)));
            }
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                let html = &body[range.clone()];
                if let (Some(open), Some(close)) = (html.find("<!--"), html.rfind("-->")) {
                    comments.push(range.start + open..range.start + close + 3);
                }
            }
            _ => {}
        }
    }
    let mut spans = spans.into_iter().peekable();
    let mut comments = comments.into_iter().peekable();
    let mut lines = vec![];
    let mut start = 0;
    for (line, number) in body.split_inclusive('\n').zip(first_number..) {
        let end = start + line.len();
        while spans.next_if(|(span, _)| span.end <= start).is_some() {}
        let mut text = String::with_capacity(line.len());
        for (at, c) in line.char_indices() {
            while comments.next_if(|comment| comment.end <= start + at).is_some() {}
            if comments.peek().is_none_or(|comment| start + at < comment.start) {
                text.push(c);
            }
        }
        let kind = match spans.peek().filter(|(span, _)| span.start < end) {
            Some((span, Kind::Heading(_))) if span.start < start => Kind::Prose,
            Some((_, kind)) => *kind,
            None => Kind::Prose,
        };
        lines.push(Line { number, text: text.trim_end().to_owned(), kind });
        start = end;
    }
    lines
}

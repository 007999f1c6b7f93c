//! What a Markdown text shows to a reader, as plain text, and the blocks that it is made of.

use super::embedded_code;
use percent_encoding::percent_decode_str;
use pulldown_cmark::{CodeBlockKind, CowStr, Event, Options, Parser, Tag, TagEnd};
use std::collections::BTreeMap;
use std::ops::Range;

/// A heading says the same without these at its end, and markdownlint takes them off.
pub(super) const HEADING_ENDS: [char; 11] = [' ', '.', ',', ';', ':', '!', '。', '，', '；', '：', '！'];

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Rendering {
    /// The words and signs, with none of the markup. A line break stands wherever a block starts or ends.
    pub text: String,
    /// In the order in which they start.
    pub blocks: Vec<Block>,
    /// The target of each link that is defined apart from its text, by its label.
    pub definitions: BTreeMap<String, String>,
    pieces: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Block {
    pub kind: BlockKind,
    /// Its place in the source.
    pub range: Range<usize>,
    /// How many list items and quotations it lies in.
    pub depth: usize,
    /// Where the innermost of those ends, or else the source.
    pub container_end: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BlockKind {
    Heading(usize),
    Item,
    Row,
    Paragraph,
    /// A stretch of bold text, which may stand in for a heading or a bullet.
    Bold,
    Rule,
}

/// Ties a part of the text to the part of the source that it came from.
#[derive(Clone, Debug, PartialEq)]
struct Piece {
    source: Range<usize>,
    text_start: usize,
    is_verbatim: bool,
}

impl Rendering {
    pub fn of(source: &str) -> Self {
        let mut renderer = Renderer { source, rendering: Self::default(), containers: vec![], open: vec![] };
        for (event, range) in Parser::new_ext(source, Options::ENABLE_TABLES).into_offset_iter() {
            renderer.take(event, range);
        }
        renderer.rendering
    }

    /// What this part of the source shows.
    pub fn shown(&self, source: Range<usize>) -> &str {
        self.text.get(self.place_of(source.start)..self.place_of(source.end)).unwrap_or_default()
    }

    fn place_of(&self, offset: usize) -> usize {
        let next = self.pieces.partition_point(|piece| piece.source.end <= offset);
        match self.pieces.get(next) {
            Some(piece) if piece.is_verbatim => piece.text_start + offset.saturating_sub(piece.source.start),
            Some(piece) => piece.text_start,
            None => self.text.len(),
        }
    }

    /// Takes back all that was shown from this place in the text on.
    fn truncate(&mut self, length: usize) {
        self.text.truncate(length);
        for piece in self.pieces.iter_mut().rev() {
            if piece.text_start < length {
                piece.is_verbatim = piece.is_verbatim && piece.text_start + piece.source.len() <= length;
                break;
            }
            piece.is_verbatim = false;
            piece.text_start = length;
        }
    }
}

struct Renderer<'a> {
    source: &'a str,
    rendering: Rendering,
    /// Where each open list item and quotation ends.
    containers: Vec<usize>,
    /// Each open tag, with the place in the text at which it opened.
    open: Vec<(Tag<'a>, usize)>,
}

impl<'a> Renderer<'a> {
    fn take(&mut self, event: Event<'a>, range: Range<usize>) {
        match event {
            Event::Start(tag) => self.start(tag, range),
            Event::End(end) => self.end(end, range),
            Event::Text(text) => {
                self.show(&text, range);
                self.drop_checkbox();
            }
            Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => self.show(&text, range),
            Event::Rule => {
                self.add_block(BlockKind::Rule, &range);
                self.show("\n", range);
            }
            _ => self.show(" ", range),
        }
    }

    fn start(&mut self, tag: Tag<'a>, range: Range<usize>) {
        match &tag {
            Tag::Heading { level, .. } => self.add_block(BlockKind::Heading(*level as usize), &range),
            Tag::Item => self.add_block(BlockKind::Item, &range),
            Tag::TableRow => self.add_block(BlockKind::Row, &range),
            Tag::Paragraph => self.add_block(BlockKind::Paragraph, &range),
            Tag::Strong => self.add_block(BlockKind::Bold, &range),
            _ => {}
        }
        let first_byte = range.start..range.start + 1;
        match &tag {
            Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. } | Tag::TableCell => {}
            // Whoever starts a line with `> 5` means the sign.
            Tag::BlockQuote(_) => self.show("\n>\n", first_byte),
            _ => self.show("\n", first_byte),
        }
        if matches!(tag, Tag::Item | Tag::BlockQuote(_)) {
            self.containers.push(range.end);
        }
        self.open.push((tag, self.rendering.text.len()));
    }

    fn end(&mut self, end: TagEnd, range: Range<usize>) {
        let Some((tag, start)) = self.open.pop() else { return };
        let start = start.min(self.rendering.text.len());
        let last_byte = range.end.saturating_sub(1)..range.end;
        if matches!(end, TagEnd::Item | TagEnd::BlockQuote(_)) {
            self.containers.pop();
        }
        match tag {
            Tag::Emphasis | Tag::Strong => {}
            Tag::Link { dest_url, title, id, .. } | Tag::Image { dest_url, title, id, .. } => {
                if !id.is_empty() {
                    self.rendering.definitions.insert(id.to_string(), dest_url.to_string());
                }
                let target = target_of(&self.rendering.text[start..], &dest_url, &title);
                self.show(&target, last_byte);
            }
            Tag::TableCell => self.show("\n|\n", last_byte),
            // A line that starts with a tick is read as an item, which strands the hard break of the line before.
            Tag::Item if self.rendering.text[start..].ends_with('\\') => {
                self.rendering.truncate(self.rendering.text.len() - 1);
                self.show("\n", last_byte);
            }
            Tag::Heading { .. } => {
                let kept = self.rendering.text[start..].trim_end_matches(HEADING_ENDS).len();
                self.rendering.truncate(start + kept);
                self.show("\n", last_byte);
            }
            Tag::CodeBlock(kind) => {
                let language = match kind {
                    CodeBlockKind::Fenced(info) => info,
                    CodeBlockKind::Indented => CowStr::from(""),
                };
                let code = embedded_code::without_layout(&language, &self.rendering.text[start..]);
                self.rendering.truncate(start);
                self.show(&format!("{code}\n"), last_byte);
            }
            _ => self.show("\n", last_byte),
        }
    }

    fn add_block(&mut self, kind: BlockKind, range: &Range<usize>) {
        let container_end = self.containers.last().copied().unwrap_or(self.source.len());
        self.rendering.blocks.push(Block { kind, range: range.clone(), depth: self.containers.len(), container_end });
    }

    fn show(&mut self, text: &str, mut source: Range<usize>) {
        let earliest_end = self.rendering.pieces.last().map_or(0, |piece| piece.source.end);
        source.end = source.end.max(earliest_end);
        let is_verbatim = self.source.get(source.clone()) == Some(text);
        self.rendering.pieces.push(Piece { source, text_start: self.rendering.text.len(), is_verbatim });
        self.rendering.text.push_str(text);
    }

    /// The parser's own task lists would miss a box that a formatter has escaped, and marks such as `[~]`.
    fn drop_checkbox(&mut self) {
        let start = match &self.open[..] {
            [.., (Tag::Item, start)] | [.., (Tag::Item, start), (Tag::Paragraph, _)] => *start,
            _ => return,
        };
        let shown = self.rendering.text[start..].trim_start_matches('\n');
        let Some(rest) = ["[ ]", "[x]", "[X]", "[~]", "[-]"].iter().find_map(|mark| shown.strip_prefix(mark)) else {
            return;
        };
        let item = self.rendering.blocks.iter().rev().find(|block| block.kind == BlockKind::Item);
        let item_start = item.map_or(0, |item| item.range.start);
        let is_code = self.source[item_start..].trim_start_matches(|c| !matches!(c, '[' | '`')).starts_with('`');
        if !is_code && (rest.is_empty() || rest.starts_with(' ')) {
            let rest = rest.to_owned();
            let end = self.rendering.pieces.last().map_or(0, |piece| piece.source.end);
            self.rendering.truncate(start);
            self.show(&rest, end.saturating_sub(rest.len())..end);
        }
    }
}

/// What follows a link's text. An address that is its own text is shown once, as a bare one is.
fn target_of(text: &str, url: &str, title: &str) -> String {
    let url = percent_decode_str(url).decode_utf8_lossy();
    if title.is_empty() && url.trim_start_matches("mailto:") == percent_decode_str(text).decode_utf8_lossy() {
        return String::new();
    }
    // The anchors of a page's own headings are in lower case, and markdownlint corrects a link to one.
    let url = if url.starts_with('#') { url.to_lowercase() } else { url.into_owned() };
    format!("({url} {title})")
}

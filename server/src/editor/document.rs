//! An open document's text, and positions in it.

use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::{Lines, unify_line_ends};
use ambit_core::view::buffer::Buffer;
use ropey::{Rope, RopeSlice};
use tower_lsp_server::gen_lsp_types::{
    Position, PositionEncodingKind, Range, TextDocumentContentChangeEvent, TextDocumentItem, Uri,
};

/// What a position's `character` counts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

pub struct Document {
    /// The URI as the editor spells it.
    pub uri: Uri,
    pub version: i32,
    pub rope: Rope,
    pub buffer: Buffer,
}

impl Encoding {
    pub fn of(kind: &PositionEncodingKind) -> Option<Self> {
        [Self::Utf8, Self::Utf16, Self::Utf32].into_iter().find(|encoding| encoding.kind() == *kind)
    }

    pub fn kind(self) -> PositionEncodingKind {
        match self {
            Self::Utf8 => PositionEncodingKind::UTF8,
            Self::Utf16 => PositionEncodingKind::UTF16,
            Self::Utf32 => PositionEncodingKind::UTF32,
        }
    }

    pub fn length(self, text: RopeSlice) -> u32 {
        let units = match self {
            Self::Utf8 => text.len_bytes(),
            Self::Utf16 => text.len_utf16_cu(),
            Self::Utf32 => text.len_chars(),
        };
        units as u32
    }

    /// A position past the end of its line, or of the text, means that end.
    fn char_index(self, rope: &Rope, position: Position) -> usize {
        let Some(line) = line_without_end(rope, position.line as usize) else { return rope.len_chars() };
        let units = position.character.min(self.length(line)) as usize;
        let column = match self {
            Self::Utf8 => line.byte_to_char(units),
            Self::Utf16 => line.utf16_cu_to_char(units),
            Self::Utf32 => units,
        };
        rope.line_to_char(position.line as usize) + column
    }

    /// The text of a position's line, and the byte offset of the position in that.
    pub fn line_at(self, rope: &Rope, position: Position) -> Option<(String, usize)> {
        let line = line_without_end(rope, position.line as usize)?;
        let column = self.char_index(rope, position) - rope.line_to_char(position.line as usize);
        Some((line.into(), line.char_to_byte(column)))
    }

    /// The range from the first line's first character that is not white space, to the end of the last line.
    pub fn range(self, rope: &Rope, lines: Lines) -> Range {
        let first = lines.first.saturating_sub(1);
        let last = lines.last.saturating_sub(1);
        let start = line_without_end(rope, first as usize).map_or(0, indentation);
        let end = line_without_end(rope, last as usize).map_or(0, |line| self.length(line));
        Range::new(Position::new(first, start), Position::new(last, end))
    }
}

impl Document {
    pub fn open(path: &RepoPath, item: TextDocumentItem) -> Self {
        let buffer = Buffer::open(path, &unify_line_ends(without_byte_order_mark(&item.text)));
        Self { uri: item.uri, version: item.version, rope: Rope::from_str(&item.text), buffer }
    }

    pub fn edit(&mut self, version: i32, changes: Vec<TextDocumentContentChangeEvent>, encoding: Encoding) {
        for change in changes {
            match change {
                TextDocumentContentChangeEvent::TextDocumentContentChangePartial(change) => {
                    let start = encoding.char_index(&self.rope, change.range.start);
                    let end = encoding.char_index(&self.rope, change.range.end);
                    self.rope.remove(start..end.max(start));
                    self.rope.insert(start, &change.text);
                }
                TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument(whole) => {
                    self.rope = Rope::from_str(&whole.text)
                }
            }
        }
        self.version = version;
        self.buffer.edit(&unify_line_ends(without_byte_order_mark(&String::from(&self.rope))));
    }

    /// `bytes` are of the buffer's text, which has `\n` line ends.
    pub fn range_of(&self, bytes: std::ops::Range<usize>, encoding: Encoding) -> Option<Range> {
        Some(Range::new(self.position_of(bytes.start, encoding)?, self.position_of(bytes.end, encoding)?))
    }

    pub fn whole_range(&self, encoding: Encoding) -> Range {
        Range { start: Position::new(0, 0), ..encoding.range(&self.rope, Lines::one(self.rope.len_lines() as u32)) }
    }

    fn position_of(&self, byte: usize, encoding: Encoding) -> Option<Position> {
        let before = self.buffer.source().text().get(..byte)?;
        let line = before.matches('\n').count() as u32;
        let start_of_line = before.rsplit('\n').next()?;
        Some(Position::new(line, encoding.length(start_of_line.into())))
    }
}

fn line_without_end(rope: &Rope, number: usize) -> Option<RopeSlice<'_>> {
    let line = rope.get_line(number)?;
    let end = line.chars_at(line.len_chars()).reversed().take_while(|c| matches!(c, '\r' | '\n')).count();
    Some(line.slice(..line.len_chars() - end))
}

/// A line of nothing but white space counts as not indented.
fn indentation(line: RopeSlice) -> u32 {
    line.chars().position(|c| c != ' ' && c != '\t').unwrap_or(0) as u32
}

fn without_byte_order_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

#[cfg(test)]
#[path = "../../../tests/seeded.rs"]
mod seeded;

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn only_the_protocols_line_ends_count() {
        assert_eq!(Rope::from_str("a\x0b\x0c\u{85}\u{2028}\u{2029}b\rc\r\nd\ne").len_lines(), 4);
    }

    #[test]
    fn after_any_edits_the_rope_is_the_editors_text() {
        let (mut random, edits) = seeded::seeded(3_000, 300_000);
        let pieces = ["a", "bc", " ", "\n", "\r\n", "\r", "é", "語", "𝄞", "\u{2028}", "\u{feff}", ""];
        for encoding in [Encoding::Utf8, Encoding::Utf16, Encoding::Utf32] {
            let item = json!({ "uri": "file:///a", "languageId": "text", "version": 0, "text": "" });
            let mut document = Document::open(&RepoPath::known("a"), serde_json::from_value(item).unwrap());
            let mut text = String::new();
            for _ in 0..edits {
                let places = cursor_places(&text);
                let first = random.usize(..places.len());
                let last = first + random.usize(..2 + text.len() / 20);
                let start = places[first];
                let end = places[last.min(places.len() - 1)];
                let typed: String = (0..3).map(|_| random.choice(pieces).unwrap()).collect();
                let range = Range::new(end_of(&text[..start], encoding), end_of(&text[..end], encoding));
                let change = json!({ "range": range, "text": typed });
                document.edit(0, vec![serde_json::from_value(change).unwrap()], encoding);
                text.replace_range(start..end, &typed);
                assert_eq!(document.rope, text, "{encoding:?}");
                assert_eq!(document.whole_range(encoding).end, end_of(&text, encoding));
            }
        }
    }

    /// The byte offsets at which a cursor can be. None is between the two halves of a line end.
    fn cursor_places(text: &str) -> Vec<usize> {
        let splits_line_end = |at: usize| text[..at].ends_with('\r') && text[at..].starts_with('\n');
        (0..=text.len()).filter(|&at| text.is_char_boundary(at) && !splits_line_end(at)).collect()
    }

    /// The position after `text`, worked out without a rope.
    fn end_of(text: &str, encoding: Encoding) -> Position {
        let text = text.replace("\r\n", "\n");
        let lines: Vec<&str> = text.split(['\n', '\r']).collect();
        let last = lines[lines.len() - 1];
        let units = match encoding {
            Encoding::Utf8 => last.len(),
            Encoding::Utf16 => last.encode_utf16().count(),
            Encoding::Utf32 => last.chars().count(),
        };
        Position::new(lines.len() as u32 - 1, units as u32)
    }

    #[test]
    fn positions_count_in_the_agreed_unit_and_are_clamped() {
        let rope = Rope::from_str("é𝄞x\r\nnext");
        let index = |encoding: Encoding, line, character| encoding.char_index(&rope, Position::new(line, character));
        assert_eq!([index(Encoding::Utf8, 0, 6), index(Encoding::Utf16, 0, 3)], [2, 2]);
        assert_eq!(
            [index(Encoding::Utf16, 0, 99), index(Encoding::Utf8, 1, 99), index(Encoding::Utf8, 9, 0)],
            [3, 9, 9]
        );
    }
}

//! Writes an edited text back in the way that its file was saved.

use super::{diff, text};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// The bytes of `edited`, which has `\n` line ends, in the encoding of the file `saved`. Each line that the edit
/// left alone keeps its own line end, and a new line takes that of the line above it.
pub fn respell(saved: &[u8], edited: &str) -> Vec<u8> {
    let (encoding, mark_length) = Encoding::for_bom(saved).unwrap_or((UTF_8, 0));
    let (saved_text, _) = encoding.decode_without_bom_handling(&saved[mark_length..]);
    let spelt = with_line_ends_of(&saved_text, edited);
    let mut bytes = saved[..mark_length].to_vec();
    if encoding == UTF_16LE {
        bytes.extend(spelt.encode_utf16().flat_map(u16::to_le_bytes));
    } else if encoding == UTF_16BE {
        bytes.extend(spelt.encode_utf16().flat_map(u16::to_be_bytes));
    } else {
        bytes.extend(spelt.as_bytes());
    }
    bytes
}

fn with_line_ends_of(saved: &str, edited: &str) -> String {
    let unified = text::unify_line_ends(saved);
    let old = diff::lines(&unified);
    let new = diff::lines(edited);
    let saved_lines = lines_as_saved(saved, &old);
    let mut spelt = String::new();
    let mut copied_up_to = 0;
    for hunk in diff::hunks(&old, &new) {
        spelt.extend(saved_lines[copied_up_to..hunk.removed.start].iter().copied());
        let neighbours = saved_lines[..saved_lines.len().min(hunk.removed.end.max(1))].iter().rev();
        let line_end = neighbours.map(|line| line_end_of(line)).find(|end| !end.is_empty()).unwrap_or("\n");
        spelt.extend(new[hunk.added].iter().map(|line| line.replace('\n', line_end)));
        copied_up_to = hunk.removed.end;
    }
    spelt.extend(saved_lines[copied_up_to..].iter().copied());
    spelt
}

/// Cuts `saved` at the same places as its `unified` lines, whose ends are all `\n`.
fn lines_as_saved<'a>(saved: &'a str, unified: &[&str]) -> Vec<&'a str> {
    let mut lines = vec![];
    let mut rest = saved;
    for line in unified {
        let has_two_byte_end = rest[line.trim_end_matches('\n').len()..].starts_with("\r\n");
        let (saved_line, after) = rest.split_at(line.len() + usize::from(has_two_byte_end));
        lines.push(saved_line);
        rest = after;
    }
    lines
}

fn line_end_of(line: &str) -> &str {
    &line[line.trim_end_matches(['\r', '\n']).len()..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_edited_lines_change() {
        let cases: [(&[u8], &str, &[u8]); 7] = [
            (b"a\r\nb\nc\r\n", "a\nnew\nb\nc\n", b"a\r\nnew\r\nb\nc\r\n"),
            (b"a\r\nb\nc", "a\nB\nc", b"a\r\nB\nc"),
            (b"a\rb\r", "new\na\nb\n", b"new\ra\rb\r"),
            (b"a\r\nb", "a\nb\nc\n", b"a\r\nb\r\nc\r\n"),
            (b"\xef\xbb\xbfa\n", "new\na\n", b"\xef\xbb\xbfnew\na\n"),
            (b"\xff\xfea\0\r\0\n\0", "a\nb\n", b"\xff\xfea\0\r\0\n\0b\0\r\0\n\0"),
            (b"", "a\n", b"a\n"),
        ];
        for (saved, edited, expected) in cases {
            assert_eq!(respell(saved, edited), expected, "{edited:?}");
        }
    }
}

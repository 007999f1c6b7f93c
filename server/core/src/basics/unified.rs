//! A change as git prints it. Diffy's own search takes quadratic time where many lines have moved, so the hunks are ours.

use super::diff::{Hunk, hunks, lines};
use super::path::RepoPath;
use std::ops::Range;

const CONTEXT: usize = 3;

pub fn unified(path: &RepoPath, before: &str, after: &str) -> String {
    let mut names = diffy::DiffOptions::new();
    names.set_original_filename(format!("a/{path}")).set_modified_filename(format!("b/{path}"));
    let mut text = names.create_patch("", "").to_string();
    let (before, after) = (lines(before), lines(after));
    let is_near = |first: &Hunk, second: &Hunk| second.removed.start - first.removed.end <= 2 * CONTEXT;
    for group in hunks(&before, &after).chunk_by(is_near) {
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let above = first.removed.start.min(CONTEXT);
        let below = (before.len() - last.removed.end).min(CONTEXT);
        let old = first.removed.start - above..last.removed.end + below;
        let new = first.added.start - above..last.added.end + below;
        text += &format!("@@ -{} +{} @@\n", span(&old), span(&new));
        let mut done = old.start;
        for hunk in group {
            write_lines(&mut text, ' ', &before[done..hunk.removed.start]);
            write_lines(&mut text, '-', &before[hunk.removed.clone()]);
            write_lines(&mut text, '+', &after[hunk.added.clone()]);
            done = hunk.removed.end;
        }
        write_lines(&mut text, ' ', &before[done..old.end]);
    }
    text
}

/// No lines at all are known by the line before them.
fn span(lines: &Range<usize>) -> String {
    match lines.len() {
        0 => format!("{},0", lines.start),
        1 => format!("{}", lines.start + 1),
        length => format!("{},{length}", lines.start + 1),
    }
}

fn write_lines(text: &mut String, sign: char, lines: &[&str]) {
    for line in lines {
        text.push(sign);
        text.push_str(line);
        if !line.ends_with('\n') {
            text.push_str("\n\\ No newline at end of file\n");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_program_can_apply_it() {
        let long: String = (0..40).map(|n| format!("{n}\n")).collect();
        let texts = ["", "a", "a\n", "a\n\nb", &long, &long.replace("3\n", ""), &long.replace('1', "one\n1")];
        for before in texts {
            for after in texts {
                let text = unified(&RepoPath::known("a.txt"), before, after);
                assert!(text.starts_with("--- a/a.txt\n+++ b/a.txt\n"), "{text}");
                let patch = diffy::Patch::from_str(&text).unwrap();
                assert_eq!(diffy::apply(before, &patch).unwrap(), after, "{text}");
            }
        }
    }
}

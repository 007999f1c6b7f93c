//! Takes the text after a checkbox apart: an id such as `T001` or `1.2`, tags such as `[P]`, and the title.

const EMPHASIS: [char; 4] = ['*', '_', '`', '~'];
const LONGEST_TAG: usize = 24;
const LONGEST_ID: usize = 24;

pub struct Label {
    pub id: Option<String>,
    pub title: String,
    pub is_optional: bool,
    pub is_struck_out: bool,
}

impl Label {
    pub fn of(after_box: &str) -> Self {
        let after_star = after_box.strip_prefix("* ").or_else(|| after_box.strip_prefix("\\* "));
        let text = after_star.unwrap_or(after_box).trim();
        let mut label =
            Self { id: None, title: String::new(), is_optional: after_star.is_some(), is_struck_out: false };
        let mut rest = without_tags(text);
        if let Some((id, after_id)) = split_id(rest) {
            label.is_optional |= after_id.starts_with("* ");
            label.id = Some(id.to_owned());
            rest = without_tags(without_separator(after_id));
        }
        label.is_struck_out = text.starts_with("~~") || rest.starts_with("~~");
        // Emphasis that opened before the id has no start any more.
        label.title = if rest.matches("**").count() % 2 == 1 { rest.replacen("**", "", 1) } else { rest.to_owned() };
        label
    }
}

/// Splits off the id that a text starts with. A word such as "UTF-8", or a count as in "3 retries", is none.
pub fn split_id(text: &str) -> Option<(&str, &str)> {
    let bare = text.trim_start_matches(EMPHASIS).trim_start_matches('[');
    let after_word = ["Task ", "task ", "TASK "].iter().find_map(|word| bare.strip_prefix(word));
    let start = after_word.unwrap_or(bare);
    let end = start.find(|c: char| !c.is_ascii_alphanumeric() && !".-–+'".contains(c)).unwrap_or(start.len());
    let id = start[..end].trim_end_matches(['.', '-', '–']);
    let rest = &start[id.len()..];
    let number = id.trim_start_matches(|c: char| c.is_ascii_uppercase());
    let letters = &id[..id.len() - number.len()];
    if id.len() > LONGEST_ID || !number.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let is_set_apart = after_word.is_some() || rest.starts_with(['.', ':', '：', ')', ']', '*']);
    let is_plainly_an_id = matches!(letters, "T" | "TASK") || id.contains('.') || number.starts_with("-0");
    if is_set_apart || is_plainly_an_id { Some((id, rest)) } else { None }
}

fn without_separator(after_id: &str) -> &str {
    let rest = after_id.trim_start_matches(['.', ':', '：', ')', ']', '*', '_', '`']).trim_start();
    ["- ", "– ", "— ", ": "].iter().find_map(|dash| rest.strip_prefix(dash)).unwrap_or(rest).trim_start()
}

fn without_tags(text: &str) -> &str {
    let mut rest = text;
    loop {
        let unescaped = rest.trim_start_matches('\\');
        let after_tag = match unescaped.strip_prefix('[').and_then(|inner| inner.split_once(']')) {
            Some((tag, after)) if is_tag(tag) && !after.starts_with('(') => after,
            _ => match rest.strip_prefix("(P)") {
                Some(after) => after,
                None => return rest,
            },
        };
        rest = after_tag.trim_start();
    }
}

fn is_tag(inside_brackets: &str) -> bool {
    inside_brackets.len() <= LONGEST_TAG && split_id(inside_brackets).is_none()
}

//! Reads JSON that a strict parser refuses.

use serde_json::{Deserializer, Map, Value};

/// The length of an escape such as `\u00e9`.
const ESCAPE_LENGTH: usize = 6;

/// Parses JSON that may have half of a surrogate pair, which JavaScript writes when it cuts a text short.
pub(super) fn parse(json: &str) -> Option<Value> {
    serde_json::from_str(json).or_else(|_| serde_json::from_str(&without_lone_surrogates(json))).ok()
}

/// An object with the first value that follows each of these names, at any depth. A value that can't be read is
/// given as `true`, to show that the field was there.
pub(super) fn salvage<'a>(json: &str, names: impl Iterator<Item = &'a str>) -> Value {
    let mut fields = Map::new();
    for name in names {
        let Some((_, after_name)) = json.split_once(&format!("\"{name}\"")) else { continue };
        let Some(after_colon) = after_name.trim_start().strip_prefix(':') else { continue };
        if let Some(value) = Deserializer::from_str(after_colon).into_iter::<Value>().next() {
            fields.insert(name.to_owned(), value.unwrap_or(Value::Bool(true)));
        }
    }
    Value::Object(fields)
}

fn without_lone_surrogates(json: &str) -> String {
    let mut mended = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(backslash) = rest.find('\\') {
        mended += &rest[..backslash];
        rest = &rest[backslash..];
        let next_unit = rest.get(ESCAPE_LENGTH..).and_then(escaped_unit);
        let length = match (escaped_unit(rest), next_unit) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 2 * ESCAPE_LENGTH,
            (Some(0xD800..=0xDFFF), _) => {
                mended.push(char::REPLACEMENT_CHARACTER);
                rest = &rest[ESCAPE_LENGTH..];
                continue;
            }
            _ => {
                let is_escaped_backslash = rest.starts_with("\\\\");
                if is_escaped_backslash { 2 } else { 1 }
            }
        };
        mended += &rest[..length];
        rest = &rest[length..];
    }
    mended + rest
}

/// The UTF-16 code unit of the escape that `text` starts with.
fn escaped_unit(text: &str) -> Option<u16> {
    let digits = text.strip_prefix("\\u")?.get(..4)?;
    u16::from_str_radix(digits, 16).ok()
}

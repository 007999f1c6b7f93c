//! Finds the edits that fall outside the declared symbols of a file.
//!
//! The open parts are cut out of both sides and what remains is compared, so the verdict does not
//! depend on how a diff happens to line up braces and blank lines.

use super::{Sides, Spot};
use crate::diff;
use crate::syntax::{Source, Symbol, split_name};
use crate::text::Lines;
use std::ops::Range;

pub fn strays(names: &[String], sides: &Sides) -> Vec<Spot> {
    let declared: Vec<Vec<String>> = names.iter().map(|name| resolve(name, sides)).collect();
    let is_declared = |symbol: &Symbol| declared.iter().any(|name| symbol.path.starts_with(name));
    let open_before = open_parts(sides.before, sides.after, &is_declared);
    let exact = compare(sides, &open_before, &open_parts(sides.after, sides.before, &is_declared));
    let is_broken = sides.after.has_errors() && !sides.before.has_errors();
    if exact.is_empty() || !(is_broken || sides.is_being_typed) {
        return exact;
    }

    // The new side's tree can't be trusted, so each edit is placed by the old side's.
    let awaits_symbol = declared.iter().any(|name| !sides.before.symbols().iter().any(|symbol| symbol.path == *name));
    let (before, after) = (diff::lines(sides.before.text()), diff::lines(sides.after.text()));
    let rest = remainder(sides.before, &open_before);
    let is_closed = |line: usize| rest.binary_search_by_key(&(line as u32 + 1), |(number, _)| *number).is_ok();
    let is_open = |line: usize| before.get(line).is_some_and(|text| !text.trim().is_empty()) && !is_closed(line);
    let is_blank = |line: &usize| before[*line].trim().is_empty();
    let mut spots = vec![];
    for hunk in diff::hunks(&before, &after) {
        let (at, lines) = (hunk.removed.start, hunk.lines(after.len()));
        let added: Vec<&str> =
            after[hunk.added.clone()].iter().map(|line| line.trim()).filter(|line| !line.is_empty()).collect();
        let around = sides.before.symbols().iter().rfind(|symbol| {
            symbol.lines.contains(at as u32 + 1)
                && (hunk.removed.clone().any(is_closed) || symbol.lines.contains(at as u32))
        });
        let is_between_symbols = around.is_none_or(|symbol| symbol.is_container);
        let is_one_word = matches!(added[..], [line] if !line.contains(['=', '(', ';']));
        let is_excused = if hunk.removed.clone().any(is_closed) {
            false
        } else if is_broken {
            let touches_open_part = hunk.removed.clone().any(is_open)
                || (0..at).rfind(|line| !is_blank(line)).is_some_and(is_open)
                || (at..before.len()).find(|line| !is_blank(line)).is_some_and(is_open);
            added.is_empty() || touches_open_part || (is_between_symbols && (awaits_symbol || added.len() == 1))
        } else {
            // The first letters of `def` or `import`, or of the awaited name, parse as something else.
            let begins_awaited = |symbol: &Symbol| {
                lines.overlaps(symbol.lines) && declared.iter().any(|name| name.join("::").starts_with(&symbol.name()))
            };
            let begun = awaits_symbol && sides.after.symbols().iter().any(|s| !s.is_container && begins_awaited(s));
            (is_between_symbols && (is_one_word || begun)) || !exact.iter().any(|spot| near(spot.lines, lines))
        };
        if !is_excused {
            spots.push(Spot { lines, symbol: around.map(Symbol::name) });
        }
    }
    if is_broken || spots.is_empty() { spots } else { exact }
}

fn near(a: Lines, b: Lines) -> bool {
    a.overlaps(Lines { first: b.first.saturating_sub(2), last: b.last + 2 })
}

/// The full path of a declared name. A bare `parse` means `Parser::parse` when that is the only one.
fn resolve(name: &str, sides: &Sides) -> Vec<String> {
    let parts: Vec<String> = split_name(name).flat_map(|part| part.split('.')).map(str::to_owned).collect();
    let all = || sides.before.symbols().iter().chain(sides.after.symbols());
    let as_typed: Vec<String> = split_name(name).map(str::to_owned).collect();
    if let Some(exact) = all().find(|symbol| symbol.path == as_typed || symbol.path == parts) {
        return exact.path.clone();
    }
    let mut ends = all().filter(|symbol| symbol.path.ends_with(&parts)).map(|symbol| &symbol.path);
    match ends.next() {
        Some(first) if ends.all(|other| other == first) => first.clone(),
        _ => parts,
    }
}

/// The byte ranges that the task may change: declared symbols, imports, and a block that `other`
/// lacks and that holds declared symbols only, such as the new `impl` round a new method.
fn open_parts(source: &Source, other: &Source, is_declared: &impl Fn(&Symbol) -> bool) -> Vec<Range<usize>> {
    let mut parts: Vec<Range<usize>> = source.imports().to_vec();
    for symbol in source.symbols().iter().filter(|symbol| is_declared(symbol)) {
        parts.push(symbol.bytes.clone());
        for block in source.symbols().iter().filter(|block| block.is_container && block.holds(symbol)) {
            let namesakes =
                |source: &Source| source.symbols().iter().filter(|s| s.is_container && s.path == block.path).count();
            let mut members = source.symbols().iter().filter(|member| block.holds(member) && !member.is_container);
            if namesakes(source) > namesakes(other) && members.all(is_declared) {
                parts.push(block.bytes.clone());
            }
        }
    }
    parts.extend(source.preamble().filter(|_| other.text().trim().is_empty()));
    parts.sort_by_key(|part| part.start);
    parts
}

/// The lines that are left when `parts` are cut out, with their numbers, and without blank ones.
fn remainder<'a>(source: &'a Source, parts: &[Range<usize>]) -> Vec<(u32, &'a str)> {
    let text = source.text();
    let (mut rest, mut at, mut line) = (vec![], 0, 1);
    for part in parts.iter().chain([&(text.len()..text.len())]) {
        let start = part.start.max(at);
        for (piece, number) in text[at..start].split('\n').zip(line..) {
            line = number;
            if !piece.trim().is_empty() {
                rest.push((number, piece.trim_end()));
            }
        }
        at = part.end.max(start);
        line += text[start..at].matches('\n').count() as u32;
    }
    rest
}

fn compare(sides: &Sides, open_before: &[Range<usize>], open_after: &[Range<usize>]) -> Vec<Spot> {
    let (before, after) = (remainder(sides.before, open_before), remainder(sides.after, open_after));
    fn texts<'a>(rest: &[(u32, &'a str)]) -> Vec<&'a str> {
        rest.iter().map(|(_, text)| *text).collect()
    }
    // The symbol that most of the lines are in, since a hunk may start at its neighbour's brace.
    let hit = |source: &Source, lines: &[(u32, &str)]| {
        let telling = lines.iter().find(|(_, text)| text.contains(char::is_alphanumeric)).or(lines.first());
        telling.and_then(|(line, _)| source.symbol_at(*line)).map(Symbol::name)
    };
    let spot = |hunk: diff::Hunk| {
        let (removed, added) = (&before[hunk.removed], &after[hunk.added.clone()]);
        let next = after.get(hunk.added.start).or(after.last()).map_or(1, |(line, _)| *line);
        let lines = Lines { first: next, last: added.last().map_or(next, |(line, _)| *line) };
        Spot { lines, symbol: hit(sides.before, removed).or_else(|| hit(sides.after, added)) }
    };
    diff::hunks(&texts(&before), &texts(&after)).into_iter().map(spot).collect()
}

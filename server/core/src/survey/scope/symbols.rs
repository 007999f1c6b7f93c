//! Finds the edits that fall outside the declared symbols of a file.
//!
//! The open parts are cut out of both sides and what remains is compared, so the verdict does not
//! depend on how a diff happens to line up braces and blank lines.

use super::{Sides, Spot};
use crate::basics::diff;
use crate::basics::text::Lines;
use crate::lang::syntax::{Source, Symbol, split_name};
use std::ops::Range;

/// A line, or what is left of one, with its number.
type Line<'a> = (u32, &'a str);

pub fn strays(names: &[String], sides: &Sides) -> Vec<Spot> {
    let declared: Vec<Vec<String>> = names.iter().map(|name| resolve(name, sides)).collect();
    let is_declared = |symbol: &Symbol| declared.iter().any(|name| symbol.path.starts_with(name));
    let before = remainder(sides.before, &open_parts(sides.before, sides.after, &is_declared));
    let after = remainder(sides.after, &open_parts(sides.after, sides.before, &is_declared));
    let hunks = diff::hunks(&texts(&before), &texts(&after));
    let is_new = |name: &&Vec<String>| !sides.before.symbols().iter().any(|symbol| symbol.path == **name);
    let awaited: Vec<String> = declared.iter().filter(is_new).map(|name| name.join("::")).collect();
    if !hunks.is_empty() && sides.after.has_errors() && !sides.before.has_errors() {
        return by_old_side(sides, &before, !awaited.is_empty());
    }

    let mut spots = vec![];
    for hunk in hunks {
        let (removed, added) = (&before[hunk.removed], &after[hunk.added.clone()]);
        let hit = symbol_of(sides.before, removed).or_else(|| symbol_of(sides.after, added));
        // The first letters of `import`, or of a symbol that is to come, parse as something else.
        let is_just_begun = match hit.filter(|symbol| !symbol.is_container) {
            Some(symbol) => awaited.iter().any(|name| name.starts_with(&symbol.name())),
            None => !awaited.is_empty() || matches!(added, [(_, line)] if !line.contains(['=', '(', ';'])),
        };
        if !(sides.is_being_typed && removed.is_empty() && is_just_begun) {
            let first = after.get(hunk.added.start).or(after.last()).map_or(1, |(line, _)| *line);
            let lines = Lines { first, last: added.last().map_or(first, |(line, _)| *line) };
            spots.push(Spot { lines, symbol: hit.map(Symbol::name) });
        }
    }
    spots
}

/// While the new side does not parse, its tree can't be trusted, so each edit is placed by the old
/// side's. `closed` are the old lines that the task may not change.
fn by_old_side(sides: &Sides, closed: &[Line], awaits_symbol: bool) -> Vec<Spot> {
    let (before, after) = (diff::lines(sides.before.text()), diff::lines(sides.after.text()));
    let is_closed = |line: usize| closed.binary_search_by_key(&(line as u32 + 1), |(number, _)| *number).is_ok();
    let is_blank = |line: &usize| before[*line].trim().is_empty();
    let is_open = |line: usize| !is_blank(&line) && !is_closed(line);
    let mut spots = vec![];
    for hunk in diff::hunks(&before, &after) {
        let at = hunk.removed.start;
        let added = after[hunk.added.clone()].iter().filter(|line| !line.trim().is_empty()).count();
        let changed = hunk.removed.clone().find(|line| is_closed(*line));
        let holds_insertion =
            |symbol: &&Symbol| symbol.lines.contains(at as u32) && symbol.lines.contains(at as u32 + 1);
        let hit = match changed {
            Some(line) => sides.before.symbol_at(line as u32 + 1),
            None => sides.before.symbols().iter().rfind(holds_insertion),
        };
        let neighbours = [(0..at).rfind(|line| !is_blank(line)), (at..before.len()).find(|line| !is_blank(line))];
        let is_between_symbols = hit.is_none_or(|symbol| symbol.is_container);
        let is_excused = added == 0
            || neighbours.into_iter().flatten().any(is_open)
            || (is_between_symbols && (awaits_symbol || added == 1));
        if changed.is_some() || !is_excused {
            spots.push(Spot { lines: hunk.lines(after.len()), symbol: hit.map(Symbol::name) });
        }
    }
    spots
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
fn remainder<'a>(source: &'a Source, parts: &[Range<usize>]) -> Vec<Line<'a>> {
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

fn texts<'a>(lines: &[Line<'a>]) -> Vec<&'a str> {
    lines.iter().map(|(_, text)| *text).collect()
}

/// A hunk may start at its neighbour's closing brace, so its first line of words tells.
fn symbol_of<'a>(source: &'a Source, lines: &[Line]) -> Option<&'a Symbol> {
    let telling = lines.iter().find(|(_, text)| text.contains(char::is_alphanumeric)).or(lines.first());
    source.symbol_at(telling?.0)
}

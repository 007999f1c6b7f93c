//! Takes back what a change did outside functions: to constants, tables and statements that run on loading.

use super::Source;
use super::functions::holds;
use super::outline::Item;
use super::test_side::Edit;
use crate::basics::id::Digest;
use crate::lang::language::Language;
use std::collections::BTreeSet;
use std::mem;
use std::ops::Range;
use tree_sitter::Node;

impl Source {
    /// The text with the values of `before` in place of its own, or `None` if they are the same.
    ///
    /// In a compiled language, a new value stays if the rest of the file needs it in order to build.
    pub fn with_values_of(&self, before: &Source) -> Option<String> {
        let language = self.language()?;
        let mut undoing = Undoing { language, after: self, before, edits: vec![], additions: vec![] };
        undoing.compare(&Reader::pieces_of(self)?, &Reader::pieces_of(before)?);
        let mut edits = undoing.into_edits();
        if edits.is_empty() {
            return None;
        }
        edits.sort_by_key(|edit| (edit.bytes.start, edit.bytes.end));
        let mut text = self.text.to_string();
        for edit in edits.into_iter().rev() {
            text.replace_range(edit.bytes, &edit.text);
        }
        let undone = Source::with_grammar(self.grammar, text);
        let still_used = undone.names_in_use();
        let unused: Vec<&str> = self.names_in_use().difference(&still_used).copied().collect();
        Some((language.code.allow_unused)(&undone, &unused))
    }

    fn names_in_use(&self) -> BTreeSet<&str> {
        let is_imported = |token: &Node| self.imports().iter().any(|import| import.contains(&token.start_byte()));
        let tokens = self.tokens(0..self.text.len()).into_iter();
        tokens.filter(|token| !is_imported(token)).map(|token| self.text_of(token)).collect()
    }
}

/// An item of a file or of a block.
struct Piece {
    key: Key,
    /// These include its attributes and the separator after it.
    bytes: Range<usize>,
    is_value: bool,
    members: Vec<Piece>,
}

/// What tells that two versions of a file have the same item.
#[derive(PartialEq)]
enum Key {
    Name(String),
    Code(Digest),
    Kind(u16),
}

struct Reader<'a> {
    source: &'a Source,
    language: &'static Language,
    bodies: Vec<Range<usize>>,
    tests: Vec<Range<usize>>,
}

impl Reader<'_> {
    fn pieces_of(source: &Source) -> Option<Vec<Piece>> {
        let (grammar, tree) = source.tree()?;
        let bodies = source.functions().into_iter().map(|function| function.body).collect();
        let reader = Reader { source, language: grammar.language(), bodies, tests: source.inline_test_parts() };
        Some(reader.pieces(tree.root_node()))
    }

    fn pieces(&self, block: Node) -> Vec<Piece> {
        let text = self.source.text();
        let mut pieces = vec![];
        let mut first_attribute = None;
        for node in block.named_children(&mut block.walk()).filter(|node| !super::is_comment(*node)) {
            let item = (self.language.syntax.classify)(node, &[], text);
            let start = first_attribute.take().unwrap_or(node.start_byte());
            if matches!(item, Item::Lead) {
                first_attribute = Some(start);
                continue;
            }
            let separator = node.next_sibling().filter(|next| matches!(next.kind(), "," | ";" | "empty_statement"));
            let bytes = start..separator.unwrap_or(node).end_byte();
            if self.tests.iter().any(|test| holds(test, &node.byte_range())) {
                continue;
            }
            let has_function = self.bodies.iter().any(|body| holds(&bytes, body));
            let is_blank = matches!(&item, Item::Symbol(definition) if definition.path == ["_"]);
            let is_value = !has_function && !is_blank && (self.language.code.is_value)(node, text);
            // Each of the declarations in a group may be needed, or not, in order to build.
            let is_split = !is_value || self.language.replay.is_compiled;
            let (key, is_value, members) = match item {
                Item::Symbol(definition) if is_value => (Key::Name(definition.path.join("::")), true, None),
                Item::Symbol(definition) => (Key::Name(definition.path.join("::")), false, definition.members),
                Item::Group if is_split => (Key::Kind(node.kind_id()), false, Some(node)),
                Item::Group | Item::Other => (Key::Code(self.source.digest(node.byte_range())), is_value, None),
                Item::Import | Item::Preamble | Item::Lead => (Key::Kind(node.kind_id()), false, None),
            };
            let members = members.map(|members| self.pieces(members)).unwrap_or_default();
            pieces.push(Piece { key, bytes, is_value, members });
        }
        pieces
    }
}

struct Undoing<'a> {
    language: &'static Language,
    after: &'a Source,
    before: &'a Source,
    edits: Vec<Edit>,
    /// The new values that have a name.
    additions: Vec<(String, Range<usize>)>,
}

impl Undoing<'_> {
    fn compare(&mut self, new: &[Piece], old: &[Piece]) {
        let mut twins: Vec<Option<&Piece>> = vec![None; old.len()];
        for piece in new {
            let Some(at) = (0..old.len()).find(|&at| twins[at].is_none() && are_twins(piece, &old[at])) else {
                self.take_out(piece);
                continue;
            };
            twins[at] = Some(piece);
            self.compare(&piece.members, &old[at].members);
            if piece.is_value && self.after.digest(piece.bytes.clone()) != self.before.digest(old[at].bytes.clone()) {
                let text = self.old_text_at(&old[at], piece);
                self.edits.push(Edit { bytes: piece.bytes.clone(), text });
            }
        }
        // In a compiled language, a value that is gone is used by nothing, and may name what is gone too.
        if self.language.replay.is_compiled {
            return;
        }
        for (at, lost) in old.iter().enumerate() {
            // A value that is now a function or an import must not be declared twice.
            if lost.is_value && twins[at].is_none() && !self.is_declared(lost, new) {
                let previous = twins[..at].iter().rev().flatten().next().copied();
                self.put_back(lost, previous, new.first());
            }
        }
    }

    fn is_declared(&self, lost: &Piece, new: &[Piece]) -> bool {
        let Key::Name(name) = &lost.key else { return false };
        let is_imported = |import: &Range<usize>| self.after.names(import.clone()).contains(&name.as_str());
        let is_in = |piece: &Piece| piece.key == lost.key || piece.members.iter().any(|member| member.key == lost.key);
        new.iter().any(is_in) || self.after.imports().iter().any(is_imported)
    }

    fn take_out(&mut self, piece: &Piece) {
        self.compare(&piece.members, &[]);
        if !piece.is_value {
            return;
        }
        match &piece.key {
            Key::Name(name) if self.language.replay.is_compiled => {
                self.additions.push((name.clone(), piece.bytes.clone()));
            }
            _ => self.edits.push(Edit { bytes: piece.bytes.clone(), text: self.language.code.placeholder.to_owned() }),
        }
    }

    fn put_back(&mut self, lost: &Piece, previous: Option<&Piece>, first: Option<&Piece>) {
        let Some(neighbour) = previous.or(first) else { return };
        let indent = self.after.indent_at(neighbour.bytes.start).unwrap_or_default();
        let text = self.old_text_at(lost, neighbour);
        let is_in_list = self.before.text[..lost.bytes.start].trim_end().ends_with(',') || text.ends_with(',');
        let edit = match previous {
            Some(previous) if is_in_list && !self.after.slice(&previous.bytes).ends_with(',') => {
                Edit::insertion(previous.bytes.end, format!(",\n{indent}{}", text.trim_end_matches(',')))
            }
            Some(previous) => Edit::insertion(previous.bytes.end, format!("\n{indent}{text}")),
            None => Edit::insertion(neighbour.bytes.start, format!("{text}\n{indent}")),
        };
        self.edits.push(edit);
    }

    /// The text of an old piece, with the comma that it needs in the place of a new one.
    fn old_text_at(&self, old: &Piece, new: &Piece) -> String {
        let text = self.before.slice(&old.bytes);
        let lacks_comma = self.after.slice(&new.bytes).ends_with(',') && !text.ends_with(',');
        if lacks_comma { format!("{text},") } else { text.to_owned() }
    }

    fn into_edits(mut self) -> Vec<Edit> {
        if self.additions.is_empty() {
            return self.edits;
        }
        let tokens = self.after.tokens(0..self.after.text.len());
        loop {
            let mut gone: Vec<&Range<usize>> = self.edits.iter().map(|edit| &edit.bytes).collect();
            gone.extend(self.additions.iter().map(|(_, bytes)| bytes));
            let staying = tokens.iter().filter(|token| !gone.iter().any(|bytes| bytes.contains(&token.start_byte())));
            let used: BTreeSet<&str> = staying.map(|token| self.after.text_of(*token)).collect();
            let count = self.additions.len();
            self.additions.retain(|(name, _)| !used.contains(name.as_str()));
            if self.additions.len() == count {
                break;
            }
        }
        let removals = mem::take(&mut self.additions).into_iter();
        self.edits.extend(removals.map(|(_, bytes)| Edit { bytes, text: String::new() }));
        self.edits
    }
}

fn are_twins(new: &Piece, old: &Piece) -> bool {
    let shares_member = || new.members.iter().any(|member| old.members.iter().any(|other| other.key == member.key));
    let is_group = matches!(new.key, Key::Kind(_)) && !new.members.is_empty();
    new.key == old.key && new.is_value == old.is_value && (!is_group || shares_member())
}

//! The format of git's tree objects. A tree is searched in its raw bytes, since a folder may have very many files.

use ambit_core::basics::change::{Entry, Mode};
use ambit_core::basics::id::ObjectId;
use std::cmp::Ordering;

const FOLDER_MODE: &[u8] = b"40000";

#[derive(Default)]
pub struct Tree {
    raw: Vec<u8>,
    /// These are in order of name.
    offsets: Vec<Offsets>,
    id_length: usize,
}

/// Where the parts of one row start in the raw bytes.
#[derive(Clone, Copy)]
struct Offsets {
    mode: u32,
    name: u32,
    id: u32,
}

/// One file or folder of a tree, as git spells it.
#[derive(Clone, Copy, PartialEq)]
pub struct Row<'a> {
    pub mode: &'a [u8],
    pub name: &'a [u8],
    pub id: &'a [u8],
}

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Folder(ObjectId),
    Leaf(Entry),
}

impl Tree {
    pub fn parse(raw: Vec<u8>, id_length: usize) -> Self {
        let after = |from: usize, end: u8| Some(from + raw.get(from..)?.iter().position(|&byte| byte == end)? + 1);
        let mut offsets = vec![];
        let mut mode = 0;
        while let Some(name) = after(mode, b' ')
            && let Some(id) = after(name, 0)
        {
            offsets.push(Offsets { mode: mode as u32, name: name as u32, id: id as u32 });
            mode = id + id_length;
        }
        offsets.sort_by(|a, b| a.name_in(&raw).cmp(b.name_in(&raw)));
        Self { raw, offsets, id_length }
    }

    /// Returns the content of the tree object that has these rows.
    pub fn encode(mut rows: Vec<Row>) -> Vec<u8> {
        rows.sort_by(Row::order_in_git);
        let mut content = vec![];
        for row in rows {
            for part in [row.mode, b" ", row.name, b"\0", row.id] {
                content.extend_from_slice(part);
            }
        }
        content
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.offsets.iter().map(|offsets| self.row_at(*offsets))
    }

    pub fn row(&self, name: &[u8]) -> Option<Row<'_>> {
        let index = self.offsets.binary_search_by(|offsets| offsets.name_in(&self.raw).cmp(name)).ok()?;
        Some(self.row_at(self.offsets[index]))
    }

    pub fn node(&self, name: &[u8]) -> Option<Node> {
        self.row(name).map(Row::node)
    }

    /// Each name that the two trees differ in, with what it is here and what it is there.
    pub fn differences_to<'a>(&'a self, other: &'a Self) -> Vec<(&'a [u8], Option<Node>, Option<Node>)> {
        let mut differences = vec![];
        let mut others = other.rows().peekable();
        for row in self.rows() {
            while let Some(added) = others.next_if(|other| other.name < row.name) {
                differences.push((added.name, None, Some(added.node())));
            }
            let namesake = others.next_if(|other| other.name == row.name);
            if namesake != Some(row) {
                differences.push((row.name, Some(row.node()), namesake.map(Row::node)));
            }
        }
        differences.extend(others.map(|added| (added.name, None, Some(added.node()))));
        differences
    }

    fn row_at(&self, offsets: Offsets) -> Row<'_> {
        Row {
            mode: &self.raw[offsets.mode as usize..offsets.name as usize - 1],
            name: offsets.name_in(&self.raw),
            id: &self.raw[offsets.id as usize..][..self.id_length],
        }
    }
}

impl Offsets {
    fn name_in(self, raw: &[u8]) -> &[u8] {
        &raw[self.name as usize..self.id as usize - 1]
    }
}

impl Row<'_> {
    pub fn is_folder(self) -> bool {
        self.mode == FOLDER_MODE
    }

    pub fn node(self) -> Node {
        let id = ObjectId::from_raw(self.id);
        let mode = match self.mode {
            FOLDER_MODE | b"040000" => return Node::Folder(id),
            b"100755" => Mode::Executable,
            b"120000" => Mode::Symlink,
            b"160000" => Mode::Submodule,
            _ => Mode::File,
        };
        Node::Leaf(Entry { mode, id })
    }

    /// Git sorts a folder as if its name ended in a slash.
    fn order_in_git(&self, other: &Self) -> Ordering {
        let ending = |row: &Self| if row.is_folder() { &b"/"[..] } else { &[] };
        self.name.iter().chain(ending(self)).cmp(other.name.iter().chain(ending(other)))
    }
}

impl Node {
    pub fn as_folder(&self) -> Option<&ObjectId> {
        match self {
            Self::Folder(id) => Some(id),
            Self::Leaf(_) => None,
        }
    }

    pub fn into_leaf(self) -> Option<Entry> {
        match self {
            Self::Folder(_) => None,
            Self::Leaf(entry) => Some(entry),
        }
    }

    pub fn raw_mode(&self) -> &'static [u8] {
        match self {
            Self::Folder(_) => FOLDER_MODE,
            Self::Leaf(entry) => entry.mode.octal().as_bytes(),
        }
    }

    pub fn raw_id(&self) -> Vec<u8> {
        match self {
            Self::Folder(id) | Self::Leaf(Entry { id, .. }) => id.to_raw(),
        }
    }
}

/// The id of the tree that `node` is, if it is one.
pub fn folder_id(node: &Option<Node>) -> Option<&ObjectId> {
    node.as_ref()?.as_folder()
}

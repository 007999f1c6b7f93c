//! Looks into git's trees without loading the index, reading only the folders that matter.

use super::Objects;
use crate::error::{Error, Result};
use ambit_core::basics::change::{Change, Entry, Mode};
use ambit_core::basics::id::{Digest, Fingerprint, ObjectId};
use ambit_core::basics::path::{AMBIT_DIR, RepoPath};
use ambit_core::stored::base::Overlay;
use std::collections::BTreeMap;
use std::sync::Arc;

const FOLDER_MODE: &[u8] = b"40000";

#[derive(Default)]
pub struct Tree {
    raw: Vec<u8>,
    /// Where each entry's mode, name and id start, in order of name.
    offsets: Vec<[u32; 3]>,
    id_length: usize,
}

#[derive(Clone, Debug, PartialEq)]
enum Node {
    Folder(ObjectId),
    Leaf(Entry),
}

impl Tree {
    fn parse(raw: Vec<u8>, id_length: usize) -> Self {
        let (mut offsets, mut at) = (vec![], 0);
        let after = |from: usize, end: u8| Some(from + raw.get(from..)?.iter().position(|&byte| byte == end)? + 1);
        while let Some((name, id)) = after(at, b' ').and_then(|name| Some((name, after(name, 0)?))) {
            offsets.push([at as u32, name as u32, id as u32]);
            at = id + id_length;
        }
        let mut tree = Self { raw, offsets: vec![], id_length };
        offsets.sort_by(|a, b| tree.name(a).cmp(tree.name(b)));
        tree.offsets = offsets;
        tree
    }

    fn name(&self, &[_, name, id]: &[u32; 3]) -> &[u8] {
        &self.raw[name as usize..id as usize - 1]
    }

    fn mode_and_id(&self, &[mode, name, id]: &[u32; 3]) -> (&[u8], &[u8]) {
        (&self.raw[mode as usize..name as usize - 1], &self.raw[id as usize..][..self.id_length])
    }

    fn node(&self, offsets: &[u32; 3]) -> Node {
        let (mode, id) = self.mode_and_id(offsets);
        let id = ObjectId::from_raw(id);
        let mode = match mode {
            FOLDER_MODE | b"040000" => return Node::Folder(id),
            b"100755" => Mode::Executable,
            b"120000" => Mode::Symlink,
            b"160000" => Mode::Submodule,
            _ => Mode::File,
        };
        Node::Leaf(Entry { mode, id })
    }

    fn find(&self, name: &[u8]) -> Option<&[u32; 3]> {
        self.offsets.binary_search_by(|offsets| self.name(offsets).cmp(name)).ok().map(|at| &self.offsets[at])
    }

    fn get(&self, name: &[u8]) -> Option<Node> {
        self.find(name).map(|offsets| self.node(offsets))
    }
}

impl Node {
    fn folder(node: &Option<Self>) -> Option<&ObjectId> {
        if let Some(Self::Folder(id)) = node { Some(id) } else { None }
    }

    fn leaf(node: Option<Self>) -> Option<Entry> {
        if let Some(Self::Leaf(entry)) = node { Some(entry) } else { None }
    }
}

impl Objects {
    /// A tree, or a commit's. No id is the empty tree.
    fn tree(&mut self, id: Option<&ObjectId>) -> Result<Arc<Tree>> {
        let Some(id) = id else { return Ok(Arc::default()) };
        if let Some(known) = self.trees.get(id) {
            return Ok(known.clone());
        }
        let missing = || {
            Error::failed(
                format!("Git no longer has the tree of {id}."),
                "Fetch it again; `git fsck` says what is missing.",
            )
        };
        let tree =
            Arc::new(Tree::parse(self.contents(&format!("{id}^{{tree}}"))?.ok_or_else(missing)?, self.id_length()));
        self.trees.insert(id.clone(), tree.clone());
        Ok(tree)
    }

    fn node(&mut self, commit: Option<&ObjectId>, path: &RepoPath) -> Result<Option<Node>> {
        let mut node = commit.cloned().map(Node::Folder);
        for name in path.to_bytes().split(|&byte| byte == b'/').filter(|name| !name.is_empty()) {
            node = self.tree(Node::folder(&node))?.get(name);
        }
        Ok(node)
    }

    pub fn entry(&mut self, commit: Option<&ObjectId>, path: &RepoPath) -> Result<Option<Entry>> {
        self.node(commit, path).map(Node::leaf)
    }

    pub fn has_folder(&mut self, commit: Option<&ObjectId>, path: &RepoPath) -> Result<bool> {
        Ok(Node::folder(&self.node(commit, path)?).is_some())
    }

    pub fn files_under(&mut self, commit: Option<&ObjectId>, folder: &RepoPath) -> Result<Vec<RepoPath>> {
        let (node, mut changes) = (self.node(commit, folder)?, BTreeMap::new());
        self.diff_into(None, Node::folder(&node), folder, &mut changes)?;
        Ok(changes.into_keys().collect())
    }

    /// The files that differ between two commits, Ambit's own aside.
    pub fn diff(&mut self, from: Option<&ObjectId>, to: Option<&ObjectId>) -> Result<BTreeMap<RepoPath, Change>> {
        let mut changes = BTreeMap::new();
        self.diff_into(from, to, &RepoPath::default(), &mut changes)?;
        changes.retain(|path, _| !path.is_ambit_file());
        Ok(changes)
    }

    fn diff_into(
        &mut self,
        from: Option<&ObjectId>,
        to: Option<&ObjectId>,
        folder: &RepoPath,
        changes: &mut BTreeMap<RepoPath, Change>,
    ) -> Result<()> {
        if from == to {
            return Ok(());
        }
        let (old, new) = (self.tree(from)?, self.tree(to)?);
        let differs = |offsets: &&[u32; 3]| {
            new.find(old.name(offsets)).map(|o| new.mode_and_id(o)) != Some(old.mode_and_id(offsets))
        };
        let changed = old.offsets.iter().filter(differs).map(|offsets| old.name(offsets));
        let added = new.offsets.iter().map(|offsets| new.name(offsets)).filter(|name| old.find(name).is_none());
        for name in changed.chain(added) {
            let (before, after) = (old.get(name), new.get(name));
            let path = folder.join(RepoPath::from_bytes(name).as_str());
            self.diff_into(Node::folder(&before), Node::folder(&after), &path, changes)?;
            let (before, after) = (Node::leaf(before), Node::leaf(after));
            if before != after {
                changes.insert(path, Change { before, after });
            }
        }
        Ok(())
    }

    /// A digest of the tree that committing `overlay` on `commit` would give, Ambit's own files aside. So
    /// it depends on content alone, and a commit does not alter it.
    pub fn fingerprint(&mut self, commit: Option<&ObjectId>, overlay: &Overlay) -> Result<Fingerprint> {
        let mut guests = self.guests(commit)?;
        guests.extend(
            overlay.iter().filter(|(path, _)| path.is_in_ambit_dir()).map(|(path, it)| (path.clone(), it.clone())),
        );
        guests.retain(|_, entry| entry.is_some());
        let paths: Vec<(Vec<u8>, &Option<Entry>)> = overlay
            .iter()
            .filter(|(path, _)| !path.is_in_ambit_dir())
            .map(|(path, entry)| (path.to_bytes(), entry))
            .collect();
        let mut edits: Vec<Edit> = paths.iter().map(|(path, entry)| (path.as_slice(), *entry)).collect();
        edits.push((AMBIT_DIR.as_bytes(), &None));
        let rest = Digest::of_bytes(&self.edited_tree(commit, edits, true)?);
        Ok(Fingerprint(if guests.is_empty() { rest } else { Digest::of(&(rest, guests)) }))
    }

    /// The files that a commit has under `.ambit/` and that are not Ambit's.
    fn guests(&mut self, commit: Option<&ObjectId>) -> Result<Overlay> {
        let top = RepoPath::known(AMBIT_DIR);
        let Some(Node::Folder(id)) = self.node(commit, &top)? else { return Ok(Overlay::new()) };
        if !self.guests.contains_key(&id) {
            let (mut guests, mut pending) = (Overlay::new(), vec![(top, id.clone())]);
            while let Some((folder, id)) = pending.pop() {
                let tree = self.tree(Some(&id))?;
                for offsets in &tree.offsets {
                    let path = folder.join(RepoPath::from_bytes(tree.name(offsets)).as_str());
                    if tree.mode_and_id(offsets).0 != FOLDER_MODE && path.is_ambit_file() {
                        continue;
                    }
                    match tree.node(offsets) {
                        Node::Folder(id) => pending.push((path, id)),
                        Node::Leaf(entry) => drop(guests.insert(path, Some(entry))),
                    }
                }
            }
            self.guests.insert(id.clone(), guests);
        }
        Ok(self.guests[&id].clone())
    }

    /// The content of a tree object after `edits`, whose paths are from that tree.
    fn edited_tree(&mut self, id: Option<&ObjectId>, edits: Vec<Edit>, is_root: bool) -> Result<Vec<u8>> {
        let tree = self.tree(id)?;
        let mut nodes: BTreeMap<&[u8], Option<Node>> = BTreeMap::new();
        let mut deeper: BTreeMap<&[u8], Vec<Edit>> = BTreeMap::new();
        for (path, entry) in edits {
            match path.iter().position(|&byte| byte == b'/') {
                Some(slash) => deeper.entry(&path[..slash]).or_default().push((&path[slash + 1..], entry)),
                // A file that is gone may have become a folder, which then stays.
                None if entry.is_none()
                    && Node::folder(&tree.get(path)).is_some()
                    && !(is_root && path == AMBIT_DIR.as_bytes()) => {}
                None => drop(nodes.insert(path, entry.clone().map(Node::Leaf))),
            }
        }
        for (name, edits) in deeper {
            let old = tree.get(name);
            let content = self.edited_tree(Node::folder(&old), edits, false)?;
            if !content.is_empty() {
                nodes.insert(name, Some(Node::Folder(self.id_of("tree", &content))));
            } else if Node::folder(&old).is_some() {
                nodes.entry(name).or_insert(None);
            }
        }
        let edited: Vec<(&[u8], &[u8], Vec<u8>)> =
            nodes.iter().filter_map(|(name, node)| Some((*name, node.as_ref()?))).map(encode).collect();
        let kept = tree.offsets.iter().filter(|offsets| !nodes.contains_key(tree.name(offsets)));
        let mut entries: Vec<_> = kept.map(|offsets| (tree.name(offsets), tree.mode_and_id(offsets))).collect();
        entries.extend(edited.iter().map(|(name, mode, id)| (*name, (*mode, id.as_slice()))));
        // Git sorts a folder as if its name ended in a slash.
        let slash = |mode: &[u8]| if mode == FOLDER_MODE { &b"/"[..] } else { &[] };
        entries.sort_by(|(a, (a_mode, _)), (b, (b_mode, _))| {
            a.iter().chain(slash(a_mode)).cmp(b.iter().chain(slash(b_mode)))
        });
        Ok(entries
            .into_iter()
            .flat_map(|(name, (mode, id))| [mode, b" ", name, b"\0", id])
            .collect::<Vec<_>>()
            .concat())
    }
}

type Edit<'a> = (&'a [u8], &'a Option<Entry>);

fn encode<'a>((name, node): (&'a [u8], &Node)) -> (&'a [u8], &'a [u8], Vec<u8>) {
    let (mode, id): (&[u8], _) = match node {
        Node::Folder(id) => (FOLDER_MODE, id),
        Node::Leaf(Entry { mode, id }) => (mode.octal().as_bytes(), id),
    };
    (name, mode, id.to_raw())
}

//! Works out the tree that a commit would have, without writing an object.

use super::Objects;
use super::cache::last_answer;
use super::tree_object::{Node, Row, Tree, folder_id};
use crate::error::Result;
use ambit_core::basics::change::Entry;
use ambit_core::basics::id::{Digest, Fingerprint, ObjectId};
use ambit_core::basics::path::{AMBIT_DIR, RepoPath};
use ambit_core::stored::base::Overlay;
use std::collections::BTreeMap;

/// What is to be at a path, which is from the tree that is being edited.
struct Edit<'a> {
    path: &'a [u8],
    entry: &'a Option<Entry>,
}

/// The names of one tree that change, each with its new node, or with `None` if it goes.
type Replacements<'a> = BTreeMap<&'a [u8], Option<Node>>;

impl Objects {
    /// A digest of the tree that committing `overlay` on `commit` would give, Ambit's own files aside. So
    /// it depends on content alone, and a commit does not alter it.
    pub fn fingerprint(&mut self, commit: Option<&ObjectId>, overlay: &Overlay) -> Result<Fingerprint> {
        let mut guests = self.guests(commit)?;
        let mut outside_ambit_dir = vec![];
        for (path, entry) in overlay {
            if !path.is_in_ambit_dir() {
                outside_ambit_dir.push((path.to_bytes(), entry));
            } else if entry.is_some() {
                guests.insert(path.clone(), entry.clone());
            } else {
                guests.remove(path);
            }
        }
        let edits = outside_ambit_dir.iter().map(|(path, entry)| Edit { path, entry }).collect();
        let root = self.tree(commit)?;
        let mut replacements = self.replacements(&root, edits)?;
        replacements.insert(AMBIT_DIR.as_bytes(), None);
        let digest = Digest::of_bytes(&encode_with(&root, &replacements));
        if guests.is_empty() {
            return Ok(Fingerprint(digest));
        }
        Ok(Fingerprint(Digest::of(&(digest, guests))))
    }

    /// The files that a commit has under `.ambit/` and that are not Ambit's.
    fn guests(&mut self, commit: Option<&ObjectId>) -> Result<Overlay> {
        let Some(Node::Folder(id)) = self.node(commit, &RepoPath::known(AMBIT_DIR))? else { return Ok(Overlay::new()) };
        if let Some(known) = self.guests.get(&id) {
            return Ok(known.clone());
        }
        // Finding them means reading the name of every task and record.
        let repo = self.repo.clone();
        let guests = last_answer(&repo, "guests", &id, || self.find_guests(&id))?;
        self.guests.insert(id, guests.clone());
        Ok(guests)
    }

    fn find_guests(&mut self, ambit_dir: &ObjectId) -> Result<Overlay> {
        let mut guests = Overlay::new();
        let mut pending = vec![(RepoPath::known(AMBIT_DIR), ambit_dir.clone())];
        while let Some((folder, id)) = pending.pop() {
            for row in self.tree(Some(&id))?.rows() {
                let path = folder.join(RepoPath::from_bytes(row.name).as_str());
                if !row.is_folder() && path.is_ambit_file() {
                    continue;
                }
                match row.node() {
                    Node::Folder(id) => pending.push((path, id)),
                    Node::Leaf(entry) => {
                        guests.insert(path, Some(entry));
                    }
                }
            }
            // It may list thousands of tasks or records, and is seldom needed again.
            self.trees.remove(&id);
        }
        Ok(guests)
    }

    fn replacements<'a>(&mut self, tree: &Tree, edits: Vec<Edit<'a>>) -> Result<Replacements<'a>> {
        let mut replacements = Replacements::new();
        let mut by_folder: BTreeMap<&[u8], Vec<Edit>> = BTreeMap::new();
        for Edit { path, entry } in edits {
            if let Some(slash) = path.iter().position(|&byte| byte == b'/') {
                by_folder.entry(&path[..slash]).or_default().push(Edit { path: &path[slash + 1..], entry });
                continue;
            }
            // A file that is gone may have become a folder, which then stays.
            let has_become_a_folder = entry.is_none() && matches!(tree.node(path), Some(Node::Folder(_)));
            if !has_become_a_folder {
                replacements.insert(path, entry.clone().map(Node::Leaf));
            }
        }
        for (name, edits) in by_folder {
            let old = tree.node(name);
            let folder = self.tree(folder_id(&old))?;
            let content = encode_with(&folder, &self.replacements(&folder, edits)?);
            if !content.is_empty() {
                replacements.insert(name, Some(Node::Folder(self.id_of("tree", &content))));
            } else if folder_id(&old).is_some() {
                // Git keeps no empty folder, but a file may have taken its place.
                replacements.entry(name).or_insert(None);
            }
        }
        Ok(replacements)
    }
}

/// Returns the content that the tree object has after the replacements.
fn encode_with(tree: &Tree, replacements: &Replacements) -> Vec<u8> {
    let mut new_nodes = vec![];
    for (name, node) in replacements {
        if let Some(node) = node {
            new_nodes.push((*name, node.raw_mode(), node.raw_id()));
        }
    }
    let mut rows: Vec<Row> = tree.rows().filter(|row| !replacements.contains_key(row.name)).collect();
    rows.extend(new_nodes.iter().map(|(name, mode, id)| Row { mode, name, id }));
    Tree::encode(rows)
}

//! Looks into git's trees without loading the index, reading only the folders that matter.
//!
//! Wherever a commit or a tree is optional, `None` stands for the empty tree.

use super::Objects;
use super::tree_object::{Node, Tree, folder_id};
use crate::error::{Error, Result};
use ambit_core::basics::change::{Change, Entry};
use ambit_core::basics::id::ObjectId;
use ambit_core::basics::path::RepoPath;
use std::collections::BTreeMap;
use std::sync::Arc;

impl Objects {
    pub fn entry(&mut self, commit: Option<&ObjectId>, path: &RepoPath) -> Result<Option<Entry>> {
        Ok(self.node(commit, path)?.and_then(Node::into_leaf))
    }

    pub fn has_folder(&mut self, commit: Option<&ObjectId>, path: &RepoPath) -> Result<bool> {
        Ok(matches!(self.node(commit, path)?, Some(Node::Folder(_))))
    }

    pub fn files_under(&mut self, commit: Option<&ObjectId>, folder: &RepoPath) -> Result<Vec<RepoPath>> {
        let node = self.node(commit, folder)?;
        let mut changes = BTreeMap::new();
        self.diff_into(None, folder_id(&node), folder, &mut changes)?;
        Ok(changes.into_keys().collect())
    }

    /// The files that differ between two commits, Ambit's own aside.
    pub fn diff(&mut self, from: Option<&ObjectId>, to: Option<&ObjectId>) -> Result<BTreeMap<RepoPath, Change>> {
        let mut changes = self.diff_with_ambit_files(from, to)?;
        changes.retain(|path, _| !path.is_ambit_file());
        Ok(changes)
    }

    pub fn diff_with_ambit_files(
        &mut self,
        from: Option<&ObjectId>,
        to: Option<&ObjectId>,
    ) -> Result<BTreeMap<RepoPath, Change>> {
        let mut changes = BTreeMap::new();
        self.diff_into(from, to, &RepoPath::default(), &mut changes)?;
        Ok(changes)
    }

    /// `id` is that of a tree, or of a commit.
    pub(super) fn tree(&mut self, id: Option<&ObjectId>) -> Result<Arc<Tree>> {
        let Some(id) = id else { return Ok(Arc::default()) };
        if let Some(known) = self.trees.get(id) {
            return Ok(known.clone());
        }
        let Some(content) = self.contents(&format!("{id}^{{tree}}"))? else {
            let hint = "Fetch it again; `git fsck` says what is missing.";
            return Err(Error::failed(format!("Git no longer has the tree of {id}."), hint));
        };
        let tree = Arc::new(Tree::parse(content, self.id_length()));
        self.trees.insert(id.clone(), tree.clone());
        Ok(tree)
    }

    pub(super) fn node(&mut self, commit: Option<&ObjectId>, path: &RepoPath) -> Result<Option<Node>> {
        let mut node = commit.cloned().map(Node::Folder);
        for name in path.to_bytes().split(|&byte| byte == b'/').filter(|name| !name.is_empty()) {
            node = self.tree(folder_id(&node))?.node(name);
        }
        Ok(node)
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
        let old = self.tree(from)?;
        let new = self.tree(to)?;
        for (name, before, after) in old.differences_to(&new) {
            let path = folder.join(RepoPath::from_bytes(name).as_str());
            self.diff_into(folder_id(&before), folder_id(&after), &path, changes)?;
            let change = Change { before: before.and_then(Node::into_leaf), after: after.and_then(Node::into_leaf) };
            if change.before != change.after {
                changes.insert(path, change);
            }
        }
        Ok(())
    }
}

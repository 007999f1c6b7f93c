//! The pattern that several lines of code share: what they have in common stays, and the rest is a hole.

use crate::authored::rule_pattern::{Tree, TreeNode, tree_of};
use crate::basics::path::RepoPath;
use crate::lang::syntax::Source;
use crate::lang::vocabulary::contains_any;
use std::cmp::Reverse;

/// A pattern that keeps fewer characters of names than this matches nearly anything.
const MIN_KEPT: usize = 3;
/// Grammars have these words in the kinds of the nodes that can stand alone as a pattern.
const STANDALONE_KINDS: &[&str] = &["call", "invocation", "operator", "expression", "statement"];

/// Finds the pattern that keeps the most of the lines' names, if they share any. A tie goes to a call, and then to
/// the shortest pattern.
pub fn generalise(file: &RepoPath, lines: &[&str]) -> Option<String> {
    let trees: Vec<Tree> = lines.iter().map(|line| tree_of(&Source::new(file, *line))).collect::<Option<_>>()?;
    let (first, others) = trees.split_first()?;
    let mut candidates = vec![];
    for node in first.root().dfs().filter(can_stand_alone) {
        let Some(alike) = with_counterparts(&node, others) else { continue };
        let shape = merge(&alike);
        if shape.kept >= MIN_KEPT {
            candidates.push(Candidate { shape, is_call: node.kind().contains("call") });
        }
    }
    let rank =
        |candidate: &Candidate| (candidate.shape.kept, candidate.is_call, Reverse(candidate.shape.pattern.len()));
    Some(candidates.into_iter().max_by_key(rank)?.shape.pattern)
}

struct Candidate {
    shape: Shape,
    is_call: bool,
}

#[derive(Default)]
struct Shape {
    pattern: String,
    /// How many characters of names the pattern keeps.
    kept: usize,
}

impl Shape {
    fn hole(pattern: &str) -> Self {
        Self { pattern: pattern.to_owned(), kept: 0 }
    }
}

fn can_stand_alone(node: &TreeNode) -> bool {
    node.parent().is_some()
        && node.named_children().next().is_some()
        && !node.get_inner_node().has_error()
        && contains_any(&node.kind(), STANDALONE_KINDS)
}

/// The node, and from each other tree the node of its kind that has the most in common with it.
fn with_counterparts<'a>(node: &TreeNode<'a>, others: &'a [Tree]) -> Option<Vec<TreeNode<'a>>> {
    let mut alike = vec![node.clone()];
    for tree in others {
        let root = tree.root();
        let of_same_kind = root.dfs().filter(|other| other.kind_id() == node.kind_id());
        alike.push(of_same_kind.max_by_key(|other| merge(&[node.clone(), other.clone()]).kept)?);
    }
    Some(alike)
}

fn merge(nodes: &[TreeNode]) -> Shape {
    let first = &nodes[0];
    let text = first.text();
    let is_leaf = first.children().len() == 0 || first.kind().contains("string");
    let have_same_text = nodes.iter().all(|node| node.text() == text);
    if is_leaf && have_same_text {
        let kept = if first.is_named() { text.len() } else { 0 };
        return Shape { pattern: text.into_owned(), kept };
    }
    let is_argument_list = contains_any(&first.kind(), first.lang().language().syntax.argument_lists);
    if is_argument_list && text.starts_with('(') && !have_same_text {
        return Shape::hole("($$$)");
    }
    let is_built_alike =
        |node: &TreeNode| node.kind_id() == first.kind_id() && node.children().len() == first.children().len();
    if is_leaf || !nodes.iter().all(is_built_alike) {
        return Shape::hole("$_");
    }
    merge_children(nodes)
}

/// The nodes have the same number of children. What lies between the children is taken from the first node.
fn merge_children(nodes: &[TreeNode]) -> Shape {
    let first = &nodes[0];
    let text = first.text();
    let start = first.range().start;
    let mut shape = Shape::default();
    let mut done = 0;
    for (at, child) in first.children().enumerate() {
        let children: Vec<TreeNode> = nodes.iter().filter_map(|node| node.child(at)).collect();
        let part = merge(&children);
        shape.pattern += &text[done..child.range().start - start];
        shape.pattern += &part.pattern;
        shape.kept += part.kept;
        done = child.range().end - start;
    }
    shape
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_differs_becomes_a_hole() {
        for (file, lines, pattern) in [
            ("a.py", ["print(\"a\", x)", "y = print(z)"], Some("print($$$)")),
            ("a.py", ["if total == None:", "return a.b == None"], Some("$_ == None")),
            ("a.py", ["now = datetime.utcnow()", "return datetime.utcnow() - x"], Some("datetime.utcnow()")),
            ("a.rs", ["let a = read(p).unwrap();", "x.unwrap();"], Some("$_.unwrap()")),
            ("a.js", ["a(1);", "b = 2;"], None),
        ] {
            assert_eq!(generalise(&RepoPath::known(file), &lines).as_deref(), pattern);
        }
    }
}

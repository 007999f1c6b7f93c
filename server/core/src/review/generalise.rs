//! The pattern that several lines of code share: what they have in common stays, and the rest is a hole.

use crate::authored::rule_pattern::{TreeNode, tree_of};
use crate::basics::path::RepoPath;
use crate::lang::syntax::Source;

/// A pattern, and how many characters of names it keeps.
type Shape = (String, usize);

/// Nothing unless they share a name. Of patterns that keep as much, the shortest.
pub fn generalise(file: &RepoPath, lines: &[&str]) -> Option<String> {
    let trees: Vec<_> = lines.iter().filter_map(|line| Some(tree_of(&Source::new(file, *line))?.1)).collect();
    let (first, others) = trees.split_first()?;
    let is_piece = |node: &TreeNode| {
        node.parent().is_some() && node.named_children().count() > 0 && !node.get_inner_node().has_error()
    };
    let mut shapes = vec![];
    for node in first.root().dfs().filter(is_piece) {
        let mut alike = vec![node.clone()];
        for tree in others {
            let candidates = tree.root().dfs().filter(|other| other.kind_id() == node.kind_id()).collect::<Vec<_>>();
            alike.extend(candidates.into_iter().max_by_key(|other| merge(&[node.clone(), other.clone()]).1));
        }
        let is_whole =
            ["call", "invocation", "operator", "expression", "statement"].iter().any(|kind| node.kind().contains(kind));
        let (text, kept) = merge(&alike);
        shapes.extend(
            (alike.len() == lines.len() && kept > 2 && is_whole).then(|| (kept, node.kind().contains("call"), text)),
        );
    }
    shapes
        .into_iter()
        .max_by_key(|(kept, is_call, text)| (*kept, *is_call, usize::MAX - text.len()))
        .map(|(.., text)| text)
}

fn merge(nodes: &[TreeNode]) -> Shape {
    let first = &nodes[0];
    let is_leaf = first.children().len() == 0 || first.kind().contains("string");
    let all = |holds: &dyn Fn(&TreeNode) -> bool| nodes.iter().all(holds);
    let is_list = first.kind().contains("argument") || first.kind() == "token_tree";
    if is_leaf && all(&|it| it.text() == first.text()) {
        return (first.text().into_owned(), if first.is_named() { first.text().len() } else { 0 });
    } else if is_list && first.text().starts_with('(') && !all(&|it| it.text() == first.text()) {
        return ("($$$)".into(), 0);
    } else if is_leaf || !all(&|it| it.kind_id() == first.kind_id() && it.children().len() == first.children().len()) {
        return ("$_".into(), 0);
    }
    let (text, start) = (first.text(), first.range().start);
    let (mut shape, mut end) = (Shape::default(), start);
    for (at, child) in first.children().enumerate() {
        let (part, kept) = merge(&nodes.iter().filter_map(|it| it.child(at)).collect::<Vec<_>>());
        shape = (shape.0 + &text[end - start..child.range().start - start] + &part, shape.1 + kept);
        end = child.range().end;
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

//! A rule's structural pattern: ast-grep's, matched on the trees that Ambit has parsed already.

use crate::basics::text::{Lines, squeeze};
use crate::lang::syntax::{Grammar, Source};
use ast_grep_config::{GlobalRules, RuleConfig, SerializableRuleConfig};
use ast_grep_core::matcher::MatcherExt;
use ast_grep_core::tree_sitter::StrDoc;
use ast_grep_core::{AstGrep, Node};
use ast_grep_language::SupportLang;
use serde_json::Value;
use std::ops::Range;
use std::sync::OnceLock;

/// Each language's name, a file of it, and its grammars. Any other would make ast-grep panic.
const LANGUAGES: &[(&str, &str, &[Grammar])] = &[
    ("go", "a.go", &[Grammar::Go]),
    ("javascript", "a.js", &[Grammar::JavaScript]),
    ("python", "a.py", &[Grammar::Python]),
    ("rust", "a.rs", &[Grammar::Rust]),
    ("typescript", "a.ts", &[Grammar::TypeScript, Grammar::Tsx]),
];

pub type Tree = AstGrep<StrDoc<SupportLang>>;
pub type TreeNode<'a> = Node<'a, StrDoc<SupportLang>>;

type Compiled = Result<RuleConfig<SupportLang>, String>;

pub struct Pattern {
    /// A file name for each language that it names.
    pub samples: Vec<&'static str>,
    written: Value,
    /// Each is compiled when a file of its grammar first needs it, since that takes time and memory.
    matchers: Vec<(Grammar, OnceLock<Compiled>)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hit {
    pub lines: Lines,
    /// Its first line, which tells it from others while lines move.
    pub head: String,
    /// The bytes to replace, and their replacement.
    pub fix: Option<(Range<usize>, String)>,
}

impl std::fmt::Debug for Pattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Pattern").field(&self.samples).finish()
    }
}

fn language(grammar: Grammar) -> SupportLang {
    match grammar {
        Grammar::Go => SupportLang::Go,
        Grammar::JavaScript => SupportLang::JavaScript,
        Grammar::Python => SupportLang::Python,
        Grammar::Rust => SupportLang::Rust,
        Grammar::Tsx => SupportLang::Tsx,
        Grammar::TypeScript => SupportLang::TypeScript,
    }
}

pub fn language_name(grammar: Grammar) -> &'static str {
    LANGUAGES.iter().find(|(.., grammars)| grammars.contains(&grammar)).map_or("", |(name, ..)| name)
}

pub fn tree_of(source: &Source) -> Option<(Grammar, Tree)> {
    let (grammar, tree) = source.tree()?;
    Some((grammar, AstGrep::doc(StrDoc { src: source.text().to_owned(), lang: language(grammar), tree: tree.clone() })))
}

/// The nodes that touch any of `lines`. The rest of the tree is never walked.
pub fn nodes_on<'a>(tree: &'a Tree, lines: &[Lines]) -> Vec<TreeNode<'a>> {
    let (mut cursor, mut found) = (tree.root().get_inner_node().walk(), vec![]);
    loop {
        let node = cursor.node();
        let own = Lines { first: node.start_position().row as u32 + 1, last: node.end_position().row as u32 + 1 };
        let next = lines.get(lines.partition_point(|it| it.last < own.first));
        let touches = next.is_some_and(|it| it.overlaps(own));
        found.extend((touches && node.is_named()).then(|| tree.adopt(node)));
        if touches && cursor.goto_first_child() {
            continue;
        }
        while next.is_none() || !cursor.goto_next_sibling() {
            if next.is_none() || !cursor.goto_parent() {
                return found;
            }
        }
    }
}

impl Pattern {
    /// `yaml` is an ast-grep rule whose `language` may be a list.
    pub fn read(yaml: &str) -> Result<Self, String> {
        let written: Value = ast_grep_config::from_str(yaml).map_err(|error| first_line(&error))?;
        let names = written["language"].as_array().map_or(std::slice::from_ref(&written["language"]), Vec::as_slice);
        let mut pattern = Self { samples: vec![], written: written.clone(), matchers: vec![] };
        for name in names.iter().map(|name| name.as_str().unwrap_or_default().to_lowercase()) {
            let unknown = || {
                format!(
                    "its `language` must be one or more of {}",
                    crate::basics::text::list(LANGUAGES.iter().map(|it| it.0))
                )
            };
            let (_, sample, grammars) = LANGUAGES.iter().find(|it| it.0 == name).ok_or_else(unknown)?;
            pattern.samples.push(sample);
            pattern.matchers.extend(grammars.iter().map(|grammar| (*grammar, OnceLock::new())));
        }
        Ok(pattern)
    }

    fn compiled(&self, grammar: Grammar) -> Option<&Compiled> {
        let compile = || {
            let mut own = self.written.clone();
            own["language"] = language(grammar).to_string().into();
            let read: SerializableRuleConfig<SupportLang> =
                ast_grep_config::from_str(&own.to_string()).map_err(|error| first_line(&error))?;
            RuleConfig::try_from(read, &GlobalRules::default()).map_err(|error| causes(&error))
        };
        self.matchers.iter().find(|(own, _)| *own == grammar).map(|(_, matcher)| matcher.get_or_init(compile))
    }

    /// Why ast-grep refuses it.
    pub fn fault(&self) -> Option<&String> {
        self.matchers.iter().find_map(|(grammar, _)| self.compiled(*grammar)?.as_ref().err())
    }

    pub fn serves(&self, grammar: Grammar) -> bool {
        self.matchers.iter().any(|(own, _)| *own == grammar)
    }

    /// It is asked node by node, so no comment can switch it off.
    pub fn hits(&self, grammar: Grammar, nodes: &[TreeNode]) -> Vec<Hit> {
        let Some(Ok(rule)) = self.compiled(grammar) else { return vec![] };
        let matches = nodes.iter().filter_map(|node| rule.matcher.match_node(node.clone()));
        let hits = matches.map(|found| {
            let edit = rule.fixer.first().map(|fixer| found.make_edit(&rule.matcher, fixer));
            Hit {
                lines: Lines { first: found.start_pos().line() as u32 + 1, last: found.end_pos().line() as u32 + 1 },
                head: squeeze(found.text().lines().next().unwrap_or_default()),
                fix: edit.map(|it| {
                    (
                        it.position..it.position + it.deleted_length,
                        String::from_utf8_lossy(&it.inserted_text).into_owned(),
                    )
                }),
            }
        });
        hits.collect()
    }

    pub fn matches(&self, source: &Source) -> bool {
        tree_of(source)
            .is_some_and(|(grammar, tree)| !self.hits(grammar, &tree.root().dfs().collect::<Vec<_>>()).is_empty())
    }
}

fn first_line(error: &dyn std::error::Error) -> String {
    error.to_string().lines().next().unwrap_or_default().to_owned()
}

fn causes(error: &dyn std::error::Error) -> String {
    std::iter::successors(Some(error), |error| error.source())
        .map(first_line)
        .collect::<Vec<_>>()
        .join(" ")
        .trim_end_matches('.')
        .to_owned()
}

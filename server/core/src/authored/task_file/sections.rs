//! Sorts a task's body into its parts, by their headings and labels.

use super::check;
use super::criteria::{cells, is_rule_under_header};
use super::item::criterion_id;
use super::outline::{Form, Node};
use super::topic::Topic;
use std::iter::Peekable;
use std::vec::IntoIter;

/// A heading or a label, with all that it is over.
pub struct Section {
    pub topic: Topic,
    pub line: u32,
    /// The heading or the label, as typed.
    pub name: String,
    /// What follows a label on its own line comes first, as an item of the list.
    pub nodes: Vec<Node>,
}

#[derive(Default)]
pub struct Sections {
    pub sections: Vec<Section>,
    /// What is in no section that Ambit reads.
    pub free_text: Vec<Node>,
    /// The line on which the first criteria open.
    pub criteria_line: Option<u32>,
}

type Siblings = Peekable<IntoIter<Node>>;

impl Sections {
    /// `opening_lines` say "Acceptance criteria". The line of the title opens nothing, whatever it says.
    pub fn of(body: Vec<Node>, title_line: Option<u32>, opening_lines: &[u32]) -> Self {
        let mut sorter = Sorter { sorted: Self::default(), title_line, opening_lines };
        let free_text = sorter.sort_free_text(body);
        sorter.sorted.free_text.extend(free_text);
        sorter.sorted.sections.sort_by_key(|section| section.line);
        sorter.sorted
    }
}

struct Sorter<'a> {
    sorted: Sections,
    title_line: Option<u32>,
    opening_lines: &'a [u32],
}

impl Sorter<'_> {
    /// Takes the sections out of `nodes`, and returns the rest.
    fn sort_free_text(&mut self, nodes: Vec<Node>) -> Vec<Node> {
        let mut rest = vec![];
        let mut siblings = nodes.into_iter().peekable();
        while let Some(mut node) = siblings.next() {
            if !siblings.peek().is_some_and(is_rule_under_header)
                && let Some(labelled) = with_missing_colon(&node)
            {
                node.text = labelled;
            }
            match self.topic_of(&node) {
                Some(Topic::Criteria) => self.take_criteria(node, &mut siblings),
                Some(topic @ (Topic::Files | Topic::Dependencies)) => self.take(topic, node, &mut siblings),
                Some(Topic::Checks) if node.is_heading() && self.sorted.criteria_line.is_some() => {
                    self.take(Topic::Checks, node, &mut siblings);
                }
                // What is out of scope may have a list of files too.
                Some(Topic::Exclusions) if !node.walk().iter().any(|inner| self.opens_criteria(inner)) => {
                    rest.push(node);
                }
                _ => {
                    node.children = self.sort_free_text(node.children);
                    rest.push(node);
                }
            }
        }
        rest
    }

    /// A line that is no heading opens the criteria as far as the next heading. One such as "AC2" is no end to them.
    fn take_criteria(&mut self, opener: Node, siblings: &mut Siblings) {
        self.sorted.criteria_line.get_or_insert(opener.line);
        let mut section = section_of(Topic::Criteria, opener);
        let goes_on =
            |next: &Node| !next.is_heading() || criterion_id(&next.text).is_some() || next.text.starts_with("Scenario");
        section.nodes.extend(std::iter::from_fn(|| siblings.next_if(goes_on)));
        section.nodes = self.sort_criteria(section.nodes);
        self.sorted.sections.push(section);
    }

    /// Takes out of the criteria the parts that are about something else, and returns the rest.
    fn sort_criteria(&mut self, nodes: Vec<Node>) -> Vec<Node> {
        let mut rest = vec![];
        let mut siblings = nodes.into_iter().peekable();
        while let Some(mut node) = siblings.next() {
            let is_over_a_list = !node.children.is_empty() && node.is_lead_in();
            // "Files" or "Dependencies" may be the name of a group of criteria.
            let is_a_group = |topic| {
                let is_of_criteria = |inner: &&Node| inner.is_checkbox() || check::has_label(&inner.text);
                topic != Topic::Notes && (node.is_listed() || node.walk().iter().any(is_of_criteria))
            };
            match self.topic_of(&node) {
                Some(Topic::Criteria) => rest.extend(self.sort_criteria(section_of(Topic::Criteria, node).nodes)),
                Some(Topic::Exclusions) => self.take(Topic::Exclusions, node, &mut siblings),
                Some(topic)
                    if topic != Topic::Checks && !is_a_group(topic) && (!node.is_listed() || is_over_a_list) =>
                {
                    self.take(topic, node, &mut siblings);
                }
                _ if node.is_heading() => {
                    node.children = self.sort_criteria(node.children);
                    rest.push(node);
                }
                _ => rest.push(node),
            }
        }
        rest
    }

    /// A label on a line of its own is over the list, the table or the code block that follows it.
    fn take(&mut self, topic: Topic, opener: Node, siblings: &mut Siblings) {
        let is_label = opener.form == Form::Plain;
        let mut section = section_of(topic, opener);
        if is_label && section.nodes.is_empty() {
            let is_in_list = |next: &Node| next.is_listed() || next.is_table_row() || next.code().is_some();
            let goes_on = |next: &Node| {
                let has_a_topic = next.form == Form::Plain && self.topic_of(next).is_some();
                let is_next_line = next.form == Form::Plain && !next.follows_gap && !has_a_topic && !next.is_lead_in();
                (is_in_list(next) || is_next_line) && criterion_id(&next.text).is_none() && !self.opens_criteria(next)
            };
            // A blank line ends a list whose items had none between them.
            let is_tight = |list: &[Node]| list.get(1).is_some_and(|second| !second.follows_gap);
            while let Some(next) = siblings.next_if(|it| goes_on(it) && !(it.follows_gap && is_tight(&section.nodes))) {
                section.nodes.push(next);
            }
        }
        // People go on to another part with a label, or with a heading of a lower level.
        let starts_another_part = |node: &Node| match self.topic_of(node) {
            Some(Topic::Criteria) => true,
            Some(other @ (Topic::Files | Topic::Dependencies)) => other != topic && topic != Topic::Exclusions,
            _ => false,
        };
        if let Some(end) = section.nodes.iter().position(starts_another_part) {
            let rest = self.sort_free_text(section.nodes.split_off(end));
            self.sorted.free_text.extend(rest);
        }
        self.sorted.sections.push(section);
    }

    fn opens_criteria(&self, node: &Node) -> bool {
        self.topic_of(node) == Some(Topic::Criteria)
    }

    fn topic_of(&self, node: &Node) -> Option<Topic> {
        if self.opening_lines.binary_search(&node.line).is_ok() {
            return Some(Topic::Criteria);
        }
        if self.title_line == Some(node.line) || criterion_id(&node.text).is_some() {
            return None;
        }
        let Some((name, value)) = node.name_and_value() else {
            // These words need no colon to be a label.
            let is_exclusion = Topic::of(&node.text) == Some(Topic::Exclusions);
            return if is_exclusion { Some(Topic::Exclusions) } else { None };
        };
        let topic = Topic::of(name)?;
        // A line such as "AC: it works" is one criterion, and opens nothing.
        let is_one_criterion = topic == Topic::Criteria && !value.is_empty() && node.is_listed();
        if is_one_criterion { None } else { Some(topic) }
    }
}

/// Spells "Depends on a" and a table's row "| Depends on | a |" as a label and its value.
fn with_missing_colon(node: &Node) -> Option<String> {
    if node.is_table_row() {
        let [name, value] = &cells(node.text.trim_end_matches('|'))[..] else { return None };
        let names_a_list = matches!(Topic::of(name), Some(Topic::Files | Topic::Dependencies));
        return if names_a_list { Some(format!("{name}: {value}")) } else { None };
    }
    let name = ["Depends on ", "Blocked by "].into_iter().find(|name| node.text.starts_with(name))?;
    if node.is_heading() { None } else { Some(format!("{}: {}", name.trim_end(), &node.text[name.len()..])) }
}

fn section_of(topic: Topic, opener: Node) -> Section {
    let (name, value) = opener.name_and_value().unwrap_or((&opener.text, ""));
    let name = name.trim_matches(['*', '_']).to_owned();
    let mut nodes = vec![];
    let is_a_remark = topic == Topic::Criteria && opener.is_heading();
    if value.contains(char::is_alphanumeric) && !is_a_remark {
        nodes.push(Node::new(opener.line, Form::Bullet, value));
    }
    nodes.extend(opener.children);
    Section { topic, line: opener.line, name, nodes }
}

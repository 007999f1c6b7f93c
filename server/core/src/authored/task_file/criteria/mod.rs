//! Reads acceptance criteria, in all the ways that people list and group them.

mod draft;
mod gather;
mod scenario;
mod stray;
mod table;

pub use stray::{report_criteria_in_aside, report_strays};
pub use table::{cells, is_rule_under_header};

use super::inline::has_any_word;
use super::item::{criterion_id, split_id};
use super::outline::{Form, Node};
use super::report::Report;
use super::{Mention, Places, check};
use crate::basics::contract::{Criterion, Proof};
use crate::basics::text::squeeze;
use draft::{Draft, PROOF_FORMS, adding_proof};
use gather::{bare_label, gather, has_proof, is_proof, starts_a_criterion, with_blocks_under_labels};
use scenario::{has_outcome, is_scenario, is_step};

const MOST_CRITERIA: usize = 1000;

pub struct List<'a, 'b> {
    /// A criterion that names no proof has none until [`Self::finish`].
    criteria: Vec<Criterion>,
    /// The first proof that is under no criterion, and so may be meant for those that name none.
    loose_proof: Option<Proof>,
    places: &'a mut Places,
    report: &'a mut Report<'b>,
}

/// What the criteria of a group take from the line that they are under.
#[derive(Default)]
struct Group {
    id: Option<String>,
    /// The group's own words, which start those of each criterion in it.
    lead: String,
}

impl Group {
    fn lead_with(&self, words: &str) -> String {
        let words = words.trim().trim_matches(['*', '_', ':', '：', '.']);
        if words.is_empty() { self.lead.clone() } else { format!("{} {words}:", self.lead) }
    }
}

impl<'a, 'b> List<'a, 'b> {
    pub fn new(places: &'a mut Places, report: &'a mut Report<'b>) -> Self {
        Self { criteria: vec![], loose_proof: None, places, report }
    }

    /// Reads what is under a heading such as "Acceptance criteria".
    pub fn read_section(&mut self, nodes: Vec<Node>) {
        self.read_members(gather(nodes), &Group::default());
    }

    /// Reads what is under a heading such as "Verification". There, a line with no proof and no checkbox is a note.
    pub fn read_checks(&mut self, nodes: Vec<Node>) {
        for node in gather(nodes) {
            let known = split_id(&node.text).and_then(|(id, text)| Some((self.position_of(&id)?, text)));
            if let Some((index, text)) = known {
                let draft = Draft::read(&node, text, node.children.clone(), self.report);
                self.add_proofs(index, draft.proofs);
            } else if node.is_heading() {
                self.read_checks(node.children);
            } else if node.is_checkbox() || is_proof(&node) || has_proof(&node) {
                self.read_check(node);
            } else if let Some(proof) = check::mentioned_in(&node.text) {
                let message = "This mentions a test or a command, which Ambit does not take for a proof.";
                self.report.warn(node.line, message, PROOF_FORMS, Some(adding_proof(self.report, node.line, &proof)));
            }
        }
    }

    pub fn finish(mut self) -> Vec<Criterion> {
        for criterion in self.criteria.iter_mut().filter(|criterion| criterion.proofs.is_empty()) {
            criterion.proofs.insert(Proof::Manual);
            if let Some(proof) = &self.loose_proof {
                let line = self.places.criteria[&criterion.id];
                let message = format!("Ambit can't tell whether `{proof}` proves this, so a person has to check it.");
                let hint = "Put its proof under it, or `manual`.";
                self.report.warn(line, message, hint, Some(adding_proof(self.report, line, proof)));
            }
        }
        self.criteria
    }

    /// A check that only repeats the proofs of the criteria adds none.
    fn read_check(&mut self, node: Node) {
        let is_checkbox = node.is_checkbox();
        let before = self.criteria.len();
        self.read_criterion(node, &Group::default(), 0);
        let (earlier, [added]) = self.criteria.split_at(before) else { return };
        let is_known =
            |proof: &Proof| *proof != Proof::Manual && earlier.iter().any(|other| other.proofs.contains(proof));
        if !is_checkbox && !added.proofs.is_empty() && added.proofs.iter().all(is_known) {
            self.places.criteria.remove(&added.id);
            self.places.mentions.retain(|(_, it)| !matches!(it, Mention::Proof(id, _) if *id == added.id));
            self.criteria.pop();
        } else {
            self.note_loose_proof();
        }
    }

    fn read_members(&mut self, members: Vec<Node>, group: &Group) {
        let mut members = members.into_iter().peekable();
        let mut number = 0;
        let mut introduced = None;
        while let Some(node) = members.next() {
            let introduces_a_list = members.peek().is_some_and(|next| next.form != Form::Plain || is_criterion(next));
            if !node.is_listed() {
                introduced = None;
            }
            if is_criterion(&node) {
                number += 1;
                let ends_in_proof = node.form == Form::Plain && !starts_a_criterion(&node) && has_proof(&node);
                let is_loose = !node.is_listed() && (is_proof(&node) || ends_in_proof);
                self.read_criterion(node, introduced.as_ref().unwrap_or(group), number);
                if is_loose {
                    self.note_loose_proof();
                }
            } else if node.is_heading() || (node.is_lead_in() && (introduces_a_list || !node.children.is_empty())) {
                let inner = Group { id: group.id.clone(), lead: group.lead_with(what_it_asks(&node)) };
                self.read_members(gather(node.children), &inner);
                introduced = Some(inner);
            } else {
                stray::report_unread(&node, self.report);
                self.read_members(gather(node.children), group);
            }
        }
    }

    /// Reads a criterion, or a group of them. `number` is its place in its own group.
    fn read_criterion(&mut self, mut node: Node, group: &Group, number: usize) {
        let (details, members) = split_details_from_members(&mut node);
        let own_id =
            split_id(&node.text).or_else(|| Some((format!("{}.{number}", group.id.as_ref()?), &node.text[..])));
        let own_words = own_id.as_ref().map_or(&node.text[..], |(_, words)| words);
        let id = own_id.as_ref().map(|(id, _)| id.clone());
        let has_details = !details.is_empty();
        let draft = Draft::read(&node, own_words, details, self.report);
        let text = squeeze(&format!("{} {}", group.lead, draft.text));
        if members.is_empty() {
            return self.add(&node, id, text, draft.proofs);
        }
        let mut name = &draft.text[..];
        // A group that has proofs of its own is a criterion too.
        if !draft.proofs.is_empty() && (bare_label(&node).is_none() || has_details) {
            self.add(&node, id.clone(), text, draft.proofs);
            name = check::split_ending(own_words).map_or(own_words, |(words, ..)| words);
        }
        self.read_members(members, &Group { id, lead: group.lead_with(name) });
    }

    fn add(&mut self, node: &Node, id: Option<String>, text: String, proofs: Vec<(u32, Proof)>) {
        if self.criteria.len() > MOST_CRITERIA {
            return;
        }
        let id = id.unwrap_or_else(|| format!("AC{}", self.criteria.len() + 1));
        if let Some(earlier) = self.places.criteria.insert(id.clone(), node.line) {
            let message = format!("This criterion and the one on line {earlier} are both {id}.");
            self.report.error(node.line, message, "Give each criterion an id of its own.", None);
        }
        if node.form == (Form::Checkbox { is_ticked: true }) {
            self.places.ticked.push(id.clone());
        }
        self.criteria.push(Criterion { id, text, proofs: Default::default() });
        self.add_proofs(self.criteria.len() - 1, proofs);
        if self.criteria.len() > MOST_CRITERIA {
            self.report.error(
                node.line,
                format!("This task has more than {MOST_CRITERIA} criteria."),
                "Split it.",
                None,
            );
        }
    }

    fn add_proofs(&mut self, index: usize, proofs: Vec<(u32, Proof)>) {
        let criterion = &mut self.criteria[index];
        for (line, proof) in proofs {
            self.places.mentions.push((line, Mention::Proof(criterion.id.clone(), proof.clone())));
            criterion.proofs.insert(proof);
        }
    }

    fn position_of(&self, id: &str) -> Option<usize> {
        self.criteria.iter().position(|criterion| criterion.id == id)
    }

    fn note_loose_proof(&mut self) {
        let proof = self.criteria.last().and_then(|criterion| criterion.proofs.first());
        if self.loose_proof.is_none() && proof != Some(&Proof::Manual) {
            self.loose_proof = proof.cloned();
        }
    }
}

fn is_criterion(node: &Node) -> bool {
    if node.is_heading() {
        return is_heading_of_one_criterion(node);
    }
    if node.is_table_row() {
        return false;
    }
    let is_over_a_list = node.is_lead_in() && node.children.iter().any(|child| child.is_listed() && !is_proof(child));
    node.is_listed() || starts_a_criterion(node) || is_proof(node) || (has_proof(node) && !is_over_a_list)
}

/// "The export must:" is part of each criterion under it. "Errors" and "All of these must hold:" add nothing.
fn what_it_asks(lead_in: &Node) -> &str {
    let has_any = |known| has_any_word(&lead_in.text, known);
    let is_a_sentence = lead_in.text.split(' ').count() > 3 || has_any("must, shall, should");
    let only_points_below = has_any("below, complete, criteria, done, following, these");
    if is_a_sentence && !only_points_below && !lead_in.is_heading() { &lead_in.text } else { "" }
}

/// A heading that is over a list of criteria only groups them.
fn is_heading_of_one_criterion(heading: &Node) -> bool {
    if split_id(&heading.text).is_some() || is_scenario(heading) {
        return true;
    }
    if bare_label(heading).is_some() {
        return false;
    }
    let is_its_own = |child: &Node| {
        let is_prose = child.form == Form::Plain && !child.is_table_row() && !starts_a_criterion(child);
        let is_its_proof = is_proof(child) && (!child.is_listed() || check::is_announced(&child.text));
        is_prose || is_its_proof || is_step(child)
    };
    let children = with_blocks_under_labels(heading.children.clone());
    let outcomes = children.iter().filter(|child| has_outcome(child)).count();
    let is_more_than_prose =
        children.is_empty() || outcomes == 1 || has_proof(heading) || children.iter().any(is_proof);
    children.iter().all(is_its_own) && outcomes <= 1 && is_more_than_prose
}

/// Takes what is under a line apart: the details of that criterion, and the criteria that it groups.
fn split_details_from_members(node: &mut Node) -> (Vec<Node>, Vec<Node>) {
    let children = std::mem::take(&mut node.children);
    let is_member = |child: &Node| {
        let is_proven_apart = (child.is_listed() || is_scenario(child)) && !is_step(child) && has_proof(child);
        let holds_checkboxes =
            child.walk().iter().any(|inner| inner.is_checkbox() && !check::is_announced(&inner.text));
        holds_checkboxes || criterion_id(&child.text).is_some() || (is_proven_apart && !is_proof(child))
    };
    let Some(first_member) = children.iter().position(is_member) else { return (children, vec![]) };
    let is_proven_itself = check::split_ending(&node.text).is_some() || children[..first_member].iter().any(is_proof);
    let is_detail = |child: &Node| is_proven_itself || !child.is_listed() || is_proof(child);
    let count_of_details = children[..first_member].iter().take_while(|child| is_detail(child)).count();
    let mut details = children;
    let members = gather(details.split_off(count_of_details));
    (details, members)
}

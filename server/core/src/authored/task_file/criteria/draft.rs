//! Reads the words and the proofs of one criterion from its line and the lines under it.

use super::gather::{bare_label, with_blocks_under_labels};
use super::scenario::{is_gherkin, is_step};
use crate::authored::task_file::check::{self, Check, Label};
use crate::authored::task_file::inline::{code_spans, split_label, unescape};
use crate::authored::task_file::outline::{CodeBlock, Form, Node};
use crate::authored::task_file::proof;
use crate::authored::task_file::report::{Fix, Report};
use crate::basics::contract::Proof;

pub const PROOF_FORMS: &str = "A proof is `test: FILE::NAME`, `keeps: FILE::NAME`, `run: COMMAND` or `manual`.";
const SHELLS: [&str; 6] = ["", "sh", "bash", "zsh", "shell", "console"];

/// A criterion as far as it has been read.
#[derive(Default)]
pub struct Draft {
    pub text: String,
    /// Each proof, with its line.
    pub proofs: Vec<(u32, Proof)>,
    /// The line of the proof that was read last, if no other line came after it.
    last_proof_line: Option<u32>,
    /// The tests and commands that its lines mention in passing, each with its line.
    mentions: Vec<(u32, Proof)>,
}

impl Draft {
    /// `own_words` is the text of `node` without its id.
    pub fn read(node: &Node, own_words: &str, details: Vec<Node>, report: &mut Report) -> Self {
        let mut draft = Self::default();
        draft.read_words(node.line, own_words, report);
        draft.read_details(details, report);
        if draft.proofs.is_empty() && unescape(own_words).is_none() {
            draft.read_as_its_own_proof(node, own_words, report);
        }
        draft.warn_of_mentions(node, report);
        warn_of_proof_in_comment(node, report);
        draft
    }

    /// Reads a line of the criterion's text, which may end in a proof.
    fn read_words(&mut self, line: u32, text: &str, report: &mut Report) {
        self.last_proof_line = None;
        if let Some(literal) = unescape(text) {
            return self.add_words(&literal);
        }
        let Some((words, ending, check)) = check::split_ending(text) else {
            self.mentions.extend(check::mentioned_in(text).map(|proof| (line, proof)));
            return self.add_words(text);
        };
        // What a person is to do stays in the text, since the proof does not say it.
        let is_for_a_person = check == Check::ByHand || check == Check::Proofs(vec![Proof::Manual]);
        if is_for_a_person {
            self.add_words(text);
        } else {
            self.add_words(words);
        }
        self.add_check(line, ending, check, report);
    }

    /// A criterion such as "`cargo test` passes" names its proof by itself.
    fn read_as_its_own_proof(&mut self, node: &Node, text: &str, report: &mut Report) {
        if let Some(block) = node.code() {
            self.read_block(node.line, block, Some(Label::AnyProof), report);
            let comments = block.lines.iter().filter_map(|(_, text)| text.strip_prefix("# "));
            let words = comments.map(str::to_owned).chain(self.proofs.iter().map(|(_, proof)| proof.to_string()));
            self.text = words.collect::<Vec<_>>().join(", ");
        } else if let Some(check @ Check::Proofs(_)) = check::read(text) {
            self.add_check(node.line, text, check, report);
        }
    }

    fn read_details(&mut self, nodes: Vec<Node>, report: &mut Report) {
        for node in with_blocks_under_labels(nodes) {
            if let Some(label) = bare_label(&node) {
                self.read_list_of_proofs(node, label, report);
                continue;
            }
            self.read_detail(&node, report);
            self.read_details(node.children, report);
        }
    }

    fn read_detail(&mut self, node: &Node, report: &mut Report) {
        if let Some(block) = node.code() {
            return self.read_block(node.line, block, None, report);
        }
        if let Some(check) = check::read(&node.text) {
            return self.read_line_of_proof(node, check, report);
        }
        if self.expects_output(node) {
            let message = "Ambit checks that the command exits with 0, and not what it prints.";
            let hint = "Have the command check that, as `| grep -q TEXT` does, or leave it to a person.";
            let fix = split_label(&node.text).and_then(|(label, _)| {
                let name = label.trim_matches(['*', '_']);
                report.replacing("Have a person check this", node.line, name, "Manual check")
            });
            report.warn(node.line, message, hint, fix);
        } else if node.form == Form::Plain && !node.follows_gap && node.is_indented() && self.ends_in_proof(node) {
            let hint = "Keep a proof on one line, or leave a blank line before other text.";
            let fix = report.rewriting("Join it to the proof", node.line - 1..=node.line, |lines| {
                lines.lines().next().unwrap_or_default().trim_end_matches(['\\', ' ']).to_owned() + " " + &node.text
            });
            return report.error(node.line, "This line may be the rest of the proof above it.", hint, Some(fix));
        }
        let mentioned_before = self.mentions.len();
        self.read_words(node.line, &node.text, report);
        // A step such as "When I run `make test`" tells what happens, and is no check.
        if is_step(node) {
            self.mentions.truncate(mentioned_before);
        }
    }

    fn read_line_of_proof(&mut self, node: &Node, check: Check, report: &mut Report) {
        if check == Check::ByHand {
            self.add_words(&node.text);
        } else {
            self.last_proof_line = Some(node.line);
        }
        self.add_check(node.line, &node.text, check, report);
    }

    /// Reads what is under a label such as "Tests:".
    fn read_list_of_proofs(&mut self, heading: Node, label: Label, report: &mut Report) {
        if label == Label::ByHand {
            self.proofs.push((heading.line, Proof::Manual));
            return self.read_details(heading.children, report);
        }
        if heading.children.is_empty() && heading.is_listed() {
            let check = Check::Unclear { cause: "This proof names no test or command".into(), guess: Proof::Manual };
            return self.add_check(heading.line, &heading.text, check, report);
        }
        for node in heading.children {
            if let Some(block) = node.code() {
                self.read_block(node.line, block, Some(label), report);
            } else if let Some(check) = check::read_under(&node.text, label) {
                self.read_line_of_proof(&node, check, report);
            } else {
                self.add_words(&node.text);
            }
            self.read_details(node.children, report);
        }
    }

    /// A block of commands is a proof. Any other block is part of the criterion's words.
    fn read_block(&mut self, line: u32, block: &CodeBlock, label: Option<Label>, report: &mut Report) {
        let lines = || block.lines.iter().map(|(_, text)| text.as_str());
        let command = check::joined_commands(lines());
        let is_shell = SHELLS.contains(&block.language.as_str()) && !is_gherkin(block);
        let is_said_to_be_shell = !block.language.is_empty() && self.proofs.is_empty();
        let is_all_commands = !command.is_empty() && command.split(" && ").all(check::is_command);
        if is_shell && is_all_commands && (label.is_some() || check::is_checking_command(&command)) {
            self.proofs.push((line, Proof::Run(command)));
        } else if is_shell
            && !command.is_empty()
            && (label.is_some() || is_said_to_be_shell || check::is_command(&command))
        {
            let guess = Proof::Run(command);
            let fix = report.rewriting(&title_of_fix(&guess), line..=block.last_line, |typed| {
                format!("{}- {}", &typed[..typed.len() - typed.trim_start().len()], proof::spell(&guess))
            });
            let hint = "Write a proof as `run: COMMAND`. To keep this as an example, open the block with ```text.";
            report.error(line, "Ambit can't tell whether to run this block as a proof.", hint, Some(fix));
            self.proofs.push((line, Proof::Manual));
        } else {
            for (line, text) in &block.lines {
                match check::read(text.trim_start_matches(['#', ' '])) {
                    Some(Check::Proofs(proofs)) if is_gherkin(block) => self.add_proofs(*line, proofs),
                    _ => self.add_words(text),
                }
            }
        }
    }

    fn add_words(&mut self, words: &str) {
        self.text.push(' ');
        self.text.push_str(words);
    }

    fn add_proofs(&mut self, line: u32, proofs: Vec<Proof>) {
        self.proofs.extend(proofs.into_iter().map(|proof| (line, proof)));
    }

    /// `typed` is the check as it is on its line.
    fn add_check(&mut self, line: u32, typed: &str, check: Check, report: &mut Report) {
        match check {
            Check::Proofs(proofs) => self.add_proofs(line, proofs),
            Check::ByHand => self.proofs.push((line, Proof::Manual)),
            Check::Unclear { cause, guess } => {
                report.error(line, format!("{cause}."), PROOF_FORMS, fix_of_check(report, line, typed, &guess));
                self.proofs.push((line, Proof::Manual));
            }
        }
    }

    fn ends_in_proof(&self, next: &Node) -> bool {
        self.last_proof_line == Some(next.line - 1) && next.name_and_value().is_none_or(|(name, _)| name.contains(' '))
    }

    fn expects_output(&self, node: &Node) -> bool {
        let follows_a_command = matches!(self.proofs.last(), Some((_, Proof::Run(_))));
        let asks_for_more = |(label, value)| check::announces_output(label) && !check::only_says_it_passes(value);
        follows_a_command && split_label(&node.text).is_some_and(asks_for_more)
    }

    /// The criterion's own line may well speak of a command, so that matters only if it has no proof.
    fn warn_of_mentions(&self, node: &Node, report: &mut Report) {
        for (line, proof) in &self.mentions {
            let is_a_second_check = *line != node.line && is_plainly_a_check(report.line(*line));
            let is_a_proof = self.proofs.iter().any(|(_, other)| other == proof);
            let has_a_person = self.proofs.iter().any(|(_, other)| *other == Proof::Manual);
            if self.proofs.is_empty() || (is_a_second_check && !is_a_proof && !has_a_person) {
                let message = "This mentions a test or a command, which Ambit does not take for a proof.";
                report.warn(*line, message, PROOF_FORMS, Some(adding_proof(report, *line, proof)));
            }
        }
    }
}

/// The fix that puts a proof under a line.
pub fn adding_proof(report: &Report, line: u32, proof: &Proof) -> Fix {
    report.rewriting(&format!("Add the proof `{proof}`"), line..=line, |typed| {
        if let Some(cells) = typed.trim_end().strip_suffix('|') {
            return format!("{cells}| {} |", proof::spell(proof));
        }
        format!("{typed}\n{}  - {}", &typed[..typed.len() - typed.trim_start().len()], proof::spell(proof))
    })
}

fn is_plainly_a_check(line: &str) -> bool {
    code_spans(line).iter().any(|code| check::proof_of(code, None).is_some())
}

fn fix_of_check(report: &Report, line: u32, typed: &str, guess: &Proof) -> Option<Fix> {
    let value = split_label(typed).map_or(typed, |(_, value)| value);
    let has_words_to_keep = *guess == Proof::Manual && !value.is_empty();
    let spelled = if has_words_to_keep { format!("manual check: {value}") } else { proof::spell(guess) };
    // In a table, the label is in the header and not on this line.
    let replacing = |old| report.replacing(title_of_fix(guess), line, old, &spelled);
    replacing(typed).or_else(|| replacing(value))
}

fn title_of_fix(guess: &Proof) -> String {
    if *guess == Proof::Manual { "Have a person check this".to_owned() } else { format!("Change to `{guess}`") }
}

fn warn_of_proof_in_comment(node: &Node, report: &mut Report) {
    let Some((_, rest)) = report.line(node.line).split_once("<!--") else { return };
    let Some((comment, _)) = rest.split_once("-->") else { return };
    if !node.text.contains(comment) && matches!(check::read(comment.trim()), Some(Check::Proofs(_))) {
        let in_brackets = format!("({})", comment.trim());
        let fix = report.replacing(
            "Take the proof out of the comment",
            node.line,
            &format!("<!--{comment}-->"),
            &in_brackets,
        );
        report.warn(node.line, "A proof in a comment does not count.", PROOF_FORMS, fix);
    }
}

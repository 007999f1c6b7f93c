//! Reads the files and the dependencies that are listed in a task's body.

use super::criteria::{cells, is_rule_under_header};
use super::inline::{Piece, code_spans, has_any_word, is_among, name_in, pieces, split_label, words};
use super::outline::{Form, Node};
use super::report::Report;
use super::sections::Section;
use super::topic::Topic;

const NOTHING: &str = "none, n a, na, no, nothing, nil, no dependencies, keine, ninguna, ninguno, aucune, aucun, \
    nenhuma, нет, 无, なし, 없음";
const WORDS_THAT_FORBID: &str = "avoid, don, except, excluded, forbidden, never, not, off, out, read, readonly, \
    reference, references, unchanged, untouched";
/// Under "Dependencies", these label what is no task, or the tasks that this one need not wait for.
const OTHER_RELATIONS: &str = "before, blocking, blocks, dependents, enables, followed by, libraries, needed by, \
    packages, parallel, parallel with, related, related to, required by, unblocks";
const WORDS_BEFORE_A_NAME: &str = "add, and, blocked, by, change, create, delete, depends, edit, modify, new, on, \
    only, remove, requires, task, tasks, the, update";
const FILES_WITH_NO_EXTENSION: &str = "Dockerfile, Gemfile, Justfile, LICENSE, Makefile, Procfile, Rakefile";

/// The paths or the ids of tasks that a section lists, each with its line.
pub fn entries(section: &Section, report: &mut Report) -> Vec<(u32, String)> {
    let mut list = List { section, entries: vec![], report };
    list.read(&section.nodes);
    list.entries
}

/// Whether this says that there is nothing to list.
pub fn means_nothing(text: &str) -> bool {
    let first_clause =
        text.trim_start_matches(['_', '*', '(']).split(['.', ',', ';', '(', '—', '–']).next().unwrap_or_default();
    let first_clause = words(first_clause.split(" - ").next().unwrap_or_default());
    !text.contains(char::is_alphanumeric) || is_among(&first_clause, NOTHING)
}

pub fn looks_like_a_path(word: &str) -> bool {
    let has_extension = word.rsplit_once('.').is_some_and(|(_, end)| end.starts_with(char::is_alphabetic));
    let is_path = has_extension || word.contains(['/', '*']) || is_among(word, FILES_WITH_NO_EXTENSION);
    is_path && !word.contains("://") && !is_among(word, "e.g, i.e, and/or")
}

struct List<'a, 'b> {
    section: &'a Section,
    entries: Vec<(u32, String)>,
    report: &'a mut Report<'b>,
}

impl List<'_, '_> {
    fn read(&mut self, nodes: &[Node]) {
        let mut is_under_a_ban = false;
        for (index, node) in nodes.iter().enumerate() {
            let label = node.name_and_value().map_or("", |(label, _)| label);
            let is_a_ban =
                forbids(label) || is_among(&name_in(label), OTHER_RELATIONS) || Topic::of(label) == Some(Topic::Notes);
            if !node.is_listed() && !node.is_table_row() {
                is_under_a_ban = is_a_ban && node.is_lead_in();
            }
            let is_table_header = is_rule_under_header(node) || nodes.get(index + 1).is_some_and(is_rule_under_header);
            if !is_a_ban && !is_under_a_ban && !is_table_header {
                self.read_node(node);
            }
        }
    }

    fn read_node(&mut self, node: &Node) {
        if let Some(block) = node.code() {
            let fix = self.report.rewriting("Make it a list", node.line..=block.last_line, |_| {
                let items = block.lines.iter().map(|(_, text)| format!("- {}", text.trim_start_matches("- ")));
                items.collect::<Vec<_>>().join("\n")
            });
            let message = format!("Ambit does not read “{}” from a code block.", self.section.name);
            return self.report.warn(node.line, message, "Write each as an item of a list.", Some(fix));
        }
        let texts = if node.is_table_row() { cells(&node.text) } else { vec![node.text.clone()] };
        if texts.iter().all(|text| means_nothing(text)) {
            return;
        }
        let Some((names, remark)) = texts.iter().find_map(|text| self.names_in(node, text)) else {
            if !node.is_heading() && !node.is_lead_in() && node.children.is_empty() {
                self.warn_of_unread(node, &node.text);
            }
            return self.read(&node.children);
        };
        let remark = if node.is_table_row() { &node.text } else { &remark };
        if self.section.topic == Topic::Files && forbids(remark) && !is_about_the_change(remark) {
            let fix = self.report.rewriting("Let the task change it", node.line..=node.line, |typed| {
                typed.replace(&node.text, &format!("`{}`", names.join("`, `")))
            });
            let message = "Ambit can't tell whether the task may change this, so it may not.";
            return self.report.warn(
                node.line,
                message,
                "List only what may change, or start with `Note:`.",
                Some(fix),
            );
        }
        if self.section.topic == Topic::Files {
            if let [folder] = &names[..]
                && self.read_files_in(folder, &node.children)
            {
                return;
            }
            self.warn_of_further_files(node, &names, remark);
        }
        self.entries.extend(names.into_iter().map(|name| (node.line, name)));
    }

    /// Reads a tree of files, in which only what is listed under a folder may change. Returns whether this is one.
    fn read_files_in(&mut self, folder: &str, children: &[Node]) -> bool {
        let names_a_file = |child: &Node| child.is_listed() && self.names_in(child, &child.text).is_some();
        if !folder.ends_with('/') || children.is_empty() || !children.iter().all(names_a_file) {
            return false;
        }
        let first = self.entries.len();
        self.read(children);
        for (_, name) in self.entries[first..].iter_mut().filter(|(_, name)| !name.starts_with(folder)) {
            name.insert_str(0, folder);
        }
        true
    }

    /// In "`a.py`, and its tests in `b.py`", the second file may be meant too.
    fn warn_of_further_files(&mut self, node: &Node, names: &[String], remark: &str) {
        if !is_among(words(remark).split(' ').next().unwrap_or_default(), "along, and, plus, together, with") {
            return;
        }
        let lines = [node].into_iter().chain(node.children.iter().take_while(|child| child.form == Form::Plain));
        let mut further: Vec<&str> = lines.flat_map(|line| code_spans(&line.text)).collect();
        further.retain(|code| looks_like_a_path(code) && !code.contains('(') && !names.iter().any(|name| name == code));
        if further.is_empty() {
            return;
        }
        let all = format!("`{}`, `{}`", names.join("`, `"), further.join("`, `"));
        let fix = self.report.replacing(format!("Change to {all}"), node.line, &node.text, &all);
        let message = format!("Ambit can't tell whether the task may change {}, so it may not.", further.join(", "));
        self.report.warn(node.line, message, "Give each file a line of its own.", fix);
    }

    /// The names that a line starts with, and the remark after them. A label such as "Create:" may come first.
    fn names_in(&self, node: &Node, text: &str) -> Option<(Vec<String>, String)> {
        let text = without_links(text);
        let after_label = split_label(&text).map(|(_, value)| value);
        [Some(text.as_str()), after_label].into_iter().flatten().find_map(|text| self.leading_names(node, text))
    }

    fn leading_names(&self, node: &Node, text: &str) -> Option<(Vec<String>, String)> {
        let tokens = tokens(text);
        let mut names = vec![];
        let mut is_in_remark = false;
        let mut end = 0;
        for (index, token) in tokens.iter().enumerate() {
            match *token {
                // A remark in brackets may come between two names.
                Piece::Prose(word) if is_in_remark || word.trim_start_matches(['*', '_']).starts_with('(') => {
                    is_in_remark = !word.contains(')');
                    continue;
                }
                Piece::Code(_) if is_in_remark => continue,
                Piece::Code(code)
                    if self.section.topic != Topic::Files || !code.contains('(') || code.contains('/') =>
                {
                    names.push(without_line_numbers(code).to_owned());
                }
                Piece::Prose("," | "+" | "&" | "[" | "]") => continue,
                // A file that is renamed changes under both its names.
                Piece::Prose("→" | "->") if is_a_path_at(&tokens, index + 1) => continue,
                Piece::Prose(word) if is_among(&name_in(word), WORDS_BEFORE_A_NAME) && !looks_like_a_path(word) => {
                    continue;
                }
                Piece::Prose(word) if names.is_empty() && !word.contains(|c: char| c.is_alphanumeric() || c == '*') => {
                    continue;
                }
                Piece::Prose(word) if self.is_bare_name(node, word, tokens.get(index + 1)) => {
                    names.push(without_line_numbers(bare(word)).to_owned());
                }
                _ => break,
            }
            end = index + 1;
        }
        let remark = tokens[end..].iter().filter_map(|it| if let Piece::Prose(word) = it { Some(*word) } else { None });
        if names.is_empty() { None } else { Some((names, remark.collect::<Vec<_>>().join(" "))) }
    }

    /// Any word may be a task's id, so one counts only where no sentence goes on from it.
    fn is_bare_name(&self, node: &Node, word: &str, next: Option<&Piece>) -> bool {
        if self.section.topic == Topic::Files {
            return looks_like_a_path(bare(word));
        }
        let is_set_apart = match next {
            None => !node.is_lead_in() && !node.is_heading(),
            Some(Piece::Prose(next)) => *next == "and" || next.starts_with([',', '(', '-', '—', '–', ']']),
            Some(Piece::Code(_)) => false,
        };
        let is_row_number = node.is_table_row() && !word.contains(char::is_alphabetic);
        let is_spelled_as_an_id = bare(word).contains(['-', '_']) && node.is_listed();
        (is_set_apart || is_spelled_as_an_id) && word.contains(char::is_alphanumeric) && !is_row_number
    }

    /// Under "Scope" people describe the work too, so there only a line that has a path in it is worth a warning.
    fn warn_of_unread(&mut self, node: &Node, text: &str) {
        let mut named: Vec<&str> = code_spans(text);
        if self.section.topic == Topic::Files {
            named.extend(text.split(' ').map(bare).filter(|word| !word.contains('`')));
            named.retain(|word| looks_like_a_path(word));
            let is_description = node.form == Form::Plain || name_in(&self.section.name).contains("scope");
            if named.is_empty() && is_description {
                return;
            }
        }
        let fix = if named.is_empty() || forbids(text) {
            self.report.replacing("Mark it as a note", node.line, text, &format!("Note: {text}"))
        } else {
            let list = format!("`{}`", named.join("`, `"));
            self.report.replacing(format!("Change to {list}"), node.line, text, &list)
        };
        let message = format!("This is under “{}”, and Ambit can't tell what it names.", self.section.name);
        let hint = "Start the line with a path or a task's id, in backticks. Start any other with `Note:`.";
        self.report.warn(node.line, message, hint, fix);
    }
}

fn is_a_path_at(tokens: &[Piece], index: usize) -> bool {
    tokens.get(index).is_some_and(|(Piece::Code(word) | Piece::Prose(word))| looks_like_a_path(word))
}

fn forbids(text: &str) -> bool {
    has_any_word(text, WORDS_THAT_FORBID)
}

/// A remark such as "read the limit from the config" says what to do in the file, and does not forbid a change to it.
fn is_about_the_change(remark: &str) -> bool {
    let remark = words(remark);
    let bans =
        ["read only", "readonly", "reference", "unchanged", "untouched", "except", "do not", "don t", "must not"];
    !bans.iter().any(|ban| remark.contains(ban))
}

/// The code spans, the words and the commas of a line.
fn tokens(text: &str) -> Vec<Piece<'_>> {
    let mut tokens = vec![];
    for piece in pieces(text) {
        let Piece::Prose(prose) = piece else {
            tokens.push(piece);
            continue;
        };
        for word in prose.split_whitespace().filter(|word| !matches!(*word, "**" | "*")) {
            let name = word.trim_end_matches([',', ';', '、']);
            if !name.is_empty() {
                tokens.push(Piece::Prose(name));
            }
            if name != word {
                tokens.push(Piece::Prose(","));
            }
        }
    }
    tokens
}

/// A word without the emphasis, the quotes and the punctuation round it.
fn bare(word: &str) -> &str {
    let word = word.trim_end_matches(['.', ':', ',']).trim_matches(['"', '\'']);
    let word = word.strip_prefix("**").and_then(|rest| rest.strip_suffix("**")).unwrap_or(word);
    match (word.contains('['), word.contains(']')) {
        (true, false) => word.trim_start_matches(['[', '"']),
        (false, true) => word.trim_end_matches([']', '"']),
        _ if word.starts_with('[') && word.ends_with(']') => word.trim_matches(['[', ']', '"']),
        _ => word,
    }
}

/// Takes `:12` or `:12-30` off a path.
fn without_line_numbers(path: &str) -> &str {
    match path.rsplit_once(':') {
        Some((file, lines)) if lines.chars().all(|c| c.is_ascii_digit() || c == '-') => file,
        _ => path,
    }
}

/// Leaves the text of each link, without its address.
fn without_links(text: &str) -> String {
    let mut plain = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("](")
        && let Some((lead, link_text)) = before.rsplit_once('[')
        && let Some((_address, after)) = after.split_once(')')
    {
        plain.extend([lead, link_text]);
        rest = after;
    }
    plain + rest
}

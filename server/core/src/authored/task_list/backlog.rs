//! Backlog.md: one file for each task, with its status in the front matter and its criteria as checkboxes.

use super::{Citations, Format, Item, Mark, TaskList, criteria, essence};
use crate::authored::layout::Layout;
use crate::authored::yaml::{Field, Reader, quote};
use crate::basics::files::Files;
use crate::basics::path::RepoPath;
use crate::basics::text::{Lines, squeeze};
use jiff::Timestamp;

pub const FORMAT: Format = Format { name: "Backlog.md", read, requirements: |_, _| Citations::default() };

/// This file may be at a project's root in place of the backlog's own `config.yml`, and may name its folder.
pub const ROOT_CONFIG: &str = "backlog.config.yml";
const DONE_WORDS: &[&str] = &["done", "complete", "completed", "closed", "finished", "resolved"];
const SET_ASIDE_WORDS: &[&str] =
    &["wontdo", "wontfix", "cancelled", "canceled", "superseded", "duplicate", "obsolete", "rejected", "abandoned"];

/// The statuses that a backlog's config has, in order.
#[derive(Clone, Debug, Default)]
pub struct Statuses(Vec<String>);

impl Statuses {
    pub fn of(files: &dyn Files, folder: &RepoPath) -> Self {
        let own = ["config.yml", "config.yaml"].map(|name| folder.join(name));
        let mut candidates = folder.folders().map(|outer| outer.join(ROOT_CONFIG)).chain(own);
        let config = candidates.find_map(|path| files.text(&path)).unwrap_or_default();
        Self(values(&config, "statuses"))
    }

    /// The status of a finished task. Backlog.md takes the last one for that, but "Won't Do" may come after "Done".
    pub fn done(&self) -> &str {
        let mut candidates = self.0.iter().rev().filter(|status| !is_one_of(status, SET_ASIDE_WORDS));
        let plainly_done = candidates.clone().find(|status| is_one_of(status, DONE_WORDS));
        plainly_done.or(candidates.next()).map_or("Done", String::as_str)
    }

    pub fn in_progress(&self) -> &str {
        let named = self.0.iter().find(|status| is_one_of(status, &["inprogress", "doing"]));
        named.or(self.0.first()).map_or("In Progress", String::as_str)
    }

    pub fn meaning(&self, status: &str) -> Mark {
        if is_one_of(status, SET_ASIDE_WORDS) {
            return Mark::StruckOut;
        }
        let mut final_statuses = self.0.last().map(String::as_str).into_iter().chain([self.done()]);
        let is_final = final_statuses.any(|known| known.eq_ignore_ascii_case(status));
        if is_final || is_one_of(status, DONE_WORDS) { Mark::Ticked } else { Mark::Open }
    }
}

/// The folder that the config at a project's root names for its backlog.
pub fn configured_folder(files: &dyn Files, home: &RepoPath) -> Option<RepoPath> {
    let named = values(&files.text(&home.join(ROOT_CONFIG))?, "backlog_directory").pop()?;
    Some(home.join(RepoPath::parse(&named).ok()?.as_str()))
}

/// The text of a task with this status, and with the date of the edit where Backlog.md puts it.
pub fn with_status(text: &str, status: &str, now: Timestamp) -> String {
    let is_plain = status.starts_with(char::is_alphabetic) && status.chars().all(|c| c.is_alphanumeric() || c == ' ');
    let mut lines: Vec<String> = text.split_inclusive('\n').map(str::to_owned).collect();
    let end = lines.iter().skip(1).position(|line| line.trim_end() == "---").map_or(0, |index| index + 1);
    let find = |key: &str| lines[..end].iter().position(|line| line.starts_with(key));
    let status_index = find("status:");
    let updated_index = find("updated_date:");
    let after_created = find("created_date:").map_or(end, |index| index + 1);

    let status_line = format!("status: {}\n", if is_plain { status.to_owned() } else { quote(status) });
    let updated_line = format!("updated_date: '{}'\n", now.strftime("%Y-%m-%d %H:%M"));
    match status_index {
        Some(index) => lines[index] = status_line,
        None => lines.insert(end, status_line),
    }
    match updated_index {
        Some(index) => lines[index] = updated_line,
        None => lines.insert(after_created, updated_line),
    }
    lines.concat()
}

/// The text of a task without its front matter, but with the files that this says that the task changes.
pub fn description(text: &str) -> String {
    let no_path = RepoPath::default();
    let layout = Layout::of(text, &mut Reader::new(&no_path));
    let mut lines: Vec<String> = layout.body.into_iter().map(|line| line.text).collect();
    lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
    lines.extend(values(layout.front_matter, "modified_files").iter().map(|file| format!("Changes `{file}`")));
    lines.join("\n").trim().to_owned()
}

fn read(text: &str, list: &mut TaskList) {
    let mut reader = Reader::new(&list.path);
    let layout = Layout::of(text, &mut reader);
    let front_matter = layout.front_matter;
    if front_matter.is_empty() {
        if !text.is_empty() {
            list.unread.push((1, "This file has no front matter, so Backlog.md takes it for no task.".to_owned()));
        }
        return;
    }
    let value = |key: &str| values(front_matter, key).pop();
    let name_of_file = || list.path.stem().split_once(" - ").map(|(_, title)| title.replace('-', " "));
    let title = value("title").or_else(name_of_file).unwrap_or_else(|| list.place.name.clone());
    let status_index = front_matter.lines().position(|line| line.starts_with("status:")).unwrap_or(0);
    let line = layout.lines_above_front_matter + 1 + status_index as u32;
    let mark = Mark::Status(value("status").unwrap_or_default());

    let mut item = Item::new(Some(list.place.name.clone()), squeeze(&title), line, mark);
    item.lines = Lines { first: line, last: layout.body.last().map_or(line, |last| last.number) };
    item.dependencies = values(front_matter, "dependencies");
    let marked = lines_between(text, "<!-- AC:BEGIN -->", "<!-- AC:END -->");
    item.criteria = criteria::read(&layout.body, |line, _| marked.is_some_and(|lines| lines.contains(line.number)));
    if let Some(marked) = marked {
        // A description may quote a list of criteria, and Backlog.md then goes by the marked one.
        item.criteria.retain(|criterion| criterion.line >= marked.first);
    }
    list.items.push(item);

    let ordinal = value("ordinal").and_then(|number| number.parse::<f64>().ok()).map_or(u64::MAX, |it| it as u64);
    let numbers = list.place.name.split(['-', '.']).filter_map(|part| part.parse().ok());
    list.rank = [ordinal].into_iter().chain(numbers).collect();
}

/// The values of one key. Only its own lines are parsed, since Backlog.md forgives slips in others, as in `@name`.
fn values(yaml: &str, key: &str) -> Vec<String> {
    let opens_key = |line: &str| line.strip_prefix(key).is_some_and(|rest| rest.starts_with(':'));
    let mut lines = yaml.split_inclusive('\n').skip_while(|line| !opens_key(line));
    let Some(first) = lines.next() else { return vec![] };
    let rest: String = lines.take_while(|line| line.starts_with([' ', '\t', '-', '\n', ']'])).collect();
    let no_path = RepoPath::default();
    let mut reader = Reader::new(&no_path);
    let fields: Vec<Field> = reader.parse_fields(&format!("{first}{rest}"), 0, "a task", &[key]);
    fields.iter().flat_map(|field| reader.texts(field)).map(|(_, text)| text).collect()
}

fn lines_between(text: &str, opening: &str, closing: &str) -> Option<Lines> {
    let line_of = |marker: &str| Some(text.lines().position(|line| line.trim() == marker)? as u32 + 1);
    Some(Lines { first: line_of(opening)?, last: line_of(closing)? })
}

fn is_one_of(status: &str, words: &[&str]) -> bool {
    words.contains(&essence(status).replace('-', "").as_str())
}

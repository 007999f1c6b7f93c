//! What a draft takes from an item of another tool's list, or from an issue.

use super::RequestContext;
use crate::authored::scope_pattern::{Patterns, literal_pattern, normalise_pattern};
use crate::authored::task_list::github::{self, Issue};
use crate::authored::task_list::{Citing, Mark, backlog, named_paths};
use crate::basics::contract::{Contract, Criterion, Proof, TaskSource};
use crate::basics::files::Files;
use crate::basics::id::{TaskId, TypedName};
use crate::basics::list_path::is_task_list;
use crate::basics::path::RepoPath;
use crate::basics::text::{did_you_mean, list, shell_word, squeeze};
use crate::problem::Refusal;
use crate::project::Project;
use crate::project::open_items::short_title;
use crate::project::source::ListedItem;
use std::collections::BTreeSet;

const FORMS: &str = "Give an item of a Spec Kit, OpenSpec or Kiro list as `PATH/tasks.md#ID`, the file of a Backlog.md \
                     task, or a GitHub issue as its URL or '#12'.";

pub struct SourcedDraft {
    pub id: TaskId,
    pub title: String,
    /// The source's own words, as a block of code, in which nothing is read as a term.
    pub description: String,
    /// What the user should know of how the source was read.
    pub remarks: Vec<String>,
    contract: Contract,
    /// The source's criteria, which come with no proofs.
    criteria: Vec<String>,
}

/// The item that `--source` names. `path` is what the part before its `#` means.
pub fn typed_item(
    project: &Project,
    typed: &str,
    path: &RepoPath,
    fragment: Option<&str>,
) -> Result<ListedItem, Refusal> {
    if !is_task_list(path) {
        return item_by_name(project, typed);
    }
    let Some(listed) = project.lists.get(path) else {
        return Err(Refusal::request(format!("There is no file {path}."), "`ambit list` shows the open items."));
    };
    if fragment.is_none() && !listed.is_one_item() {
        let example = listed.items.first().and_then(|item| item.id.as_deref()).unwrap_or("ID");
        let hint = format!("Name one of its items, as in `{path}#{example}`. `ambit list` shows the open ones.");
        return Err(Refusal::request(format!("{path} is a whole list."), hint));
    }
    let items = project.items_at(path, fragment);
    if items.is_empty() {
        let ids = listed.items.iter().filter_map(|item| item.id.as_deref());
        let unread = listed.unread.iter().map(|(line, cause)| format!("Line {line}: {cause}"));
        let hints: Vec<String> = unread.chain(did_you_mean(fragment.unwrap_or_default(), ids)).collect();
        let hint = if hints.is_empty() { "`ambit list` shows the open items.".to_owned() } else { hints.join(" ") };
        return Err(Refusal::request(format!("`{typed}` names no item."), hint));
    }
    only_item(typed, items)
}

/// The item that an editor showed, unless it no longer says the same.
pub fn item_as_shown(project: &Project, shown: &TaskSource) -> Result<ListedItem, Refusal> {
    let message = format!("{} has changed since this was shown, so nothing was done.", shown.address);
    project.item_of(shown).ok_or_else(|| Refusal::request(message, "Look at it as it is now, and choose again."))
}

impl SourcedDraft {
    /// `project_files` are all the files of the work tree.
    pub fn of_item(
        project: &Project,
        item: &ListedItem,
        files: &dyn Files,
        project_files: &BTreeSet<RepoPath>,
    ) -> Result<Self, Refusal> {
        let listed = &item.list;
        let source = project.source_for(item);
        let tasks = project.item_tasks([listed]);
        require_no_task(project, &source, tasks.of(item))?;
        let text = text_of(item, files);
        let folder = listed.path.parent().unwrap_or_default();
        let mut others = ListedItem::all_in(listed).filter(|other| other.index != item.index);
        let is_last = !others.any(|other| project.needs_a_task(&other, &tasks));
        let citations = (listed.format().requirements)(files, &Citing { folder: &folder, text: &text, is_last });

        let mut draft = Self::new(project.id_for(item), &item.title, &text, source);
        draft.criteria = item.criteria_to_prove().into_iter().map(squeeze).collect();
        draft.contract.requirements.extend(citations.found);
        if !citations.missing.is_empty() {
            draft.remarks.push(format!(
                "It cites requirements that its spec lacks or states twice: {}.",
                list(citations.missing)
            ));
        }
        let awaited = project.awaited_items(item);
        let tasks = project.item_tasks(awaited.iter().map(|other| &other.list));
        draft.contract.blocked_by.extend(awaited.iter().filter_map(|other| tasks.of(other)).cloned());
        let plan_folder = if listed.is_one_item() { &listed.place.folder } else { &folder };
        draft.add_files(project, named_paths(&text, project_files, &listed.place.home(), Some(plan_folder)));
        Ok(draft)
    }

    pub fn of_issue(project: &Project, issue: &Issue, project_files: &BTreeSet<RepoPath>) -> Result<Self, Refusal> {
        let Some(number) = github::number_in(&issue.url) else {
            return Err(Refusal::request(format!("{} is not an issue.", issue.url), FORMS));
        };
        let task_at = |url: &str| project.sources().find(|(_, source)| source.address == url).map(|(task, _)| task);
        let source = TaskSource { address: issue.url.clone(), text: None };
        require_no_task(project, &source, task_at(&issue.url))?;
        let text = issue.text();

        let mut draft = Self::new(TaskId::new(&format!("issue-{number}")), &issue.title, &text, source);
        draft.criteria = issue.criteria().iter().map(|criterion| squeeze(&criterion.text)).collect();
        for url in issue.dependencies() {
            match task_at(&url) {
                Some(task) => draft.contract.blocked_by.extend([task.clone()]),
                None => draft.remarks.push(format!("It depends on {url}, which has no task here.")),
            }
        }
        let title_and_text = format!("{}\n{text}", issue.title);
        draft.add_files(project, named_paths(&title_and_text, project_files, &RepoPath::default(), None));
        Ok(draft)
    }

    /// Joins what the source says to the contract that the flags make. The source's criteria come first, and are
    /// `manual` until someone gives them proofs. With no criterion from either, the title is one.
    pub fn add_to(&self, contract: &mut Contract) {
        let own = self.contract.clone();
        contract.files.extend(own.files);
        contract.blocked_by.extend(own.blocked_by);
        contract.requirements.extend(own.requirements);
        contract.source = own.source;

        let by_hand =
            |text: &String| Criterion { id: String::new(), text: text.clone(), proofs: [Proof::Manual].into() };
        contract.criteria.splice(..0, self.criteria.iter().map(by_hand));
        if contract.criteria.is_empty() {
            contract.criteria.push(by_hand(&self.title));
        }
        for (criterion, number) in contract.criteria.iter_mut().zip(1..) {
            criterion.id = format!("AC{number}");
        }
    }

    /// Whether a start that gives no files and no proofs goes past the draft. An agent can't swap a proof once it has
    /// started, so it first gets the draft to fill in.
    pub fn may_start_at_once(&self, context: &RequestContext) -> bool {
        context.by.is_person() && !self.contract.files.is_empty()
    }

    fn new(id: TaskId, title: &str, text: &str, source: TaskSource) -> Self {
        let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_run.max(2) + 1);
        let title = if title.trim().is_empty() { id.to_string() } else { short_title(&squeeze(title)) };
        Self {
            id,
            title,
            description: if text.is_empty() { String::new() } else { format!("{fence}markdown\n{text}\n{fence}") },
            remarks: vec![],
            contract: Contract { source: Some(Box::new(source)), ..Contract::default() },
            criteria: vec![],
        }
    }

    /// A person's start would approve these unseen, so what only a person may open is never taken from a text.
    fn add_files(&mut self, project: &Project, paths: BTreeSet<RepoPath>) {
        let never: Vec<&String> = project.config().iter().flat_map(|config| &config.limits.never).collect();
        let patterns = Patterns::new(never.iter().copied());
        let is_off_limits = |path: &RepoPath| {
            patterns.matches(path) || never.iter().any(|pattern| RepoPath::known(pattern).is_within(path.as_str()))
        };
        let (left_out, taken): (Vec<RepoPath>, Vec<RepoPath>) = paths.into_iter().partition(is_off_limits);
        self.contract.files.extend(taken.iter().filter_map(|path| normalise_pattern(&literal_pattern(path)).ok()));
        if !self.contract.files.is_empty() {
            self.remarks.push(format!("It may change what its text names: {}.", list(&self.contract.files)));
        }
        if !left_out.is_empty() {
            self.remarks.push(format!("Its text also names what only a person can open: {}.", list(left_out)));
        }
    }
}

/// The item's own lines, as they are written.
pub fn text_of(item: &ListedItem, files: &dyn Files) -> String {
    let whole = files.text(&item.list.path).unwrap_or_default();
    if item.list.is_one_item() {
        return format!("{}\n\n{}", item.title, backlog::description(&whole)).trim().to_owned();
    }
    let lines = whole.lines().zip(1..).filter(|(_, number)| item.lines.contains(*number));
    let lines: Vec<&str> = lines.map(|(line, _)| line).filter(|line| !line.trim().is_empty()).collect();
    let indent = lines.first().map_or("", |first| &first[..first.len() - first.trim_start().len()]);
    lines.iter().map(|line| line.strip_prefix(indent).unwrap_or(line)).collect::<Vec<_>>().join("\n")
}

/// An open item, by the name that `ambit list` shows or by its own id.
fn item_by_name(project: &Project, typed: &str) -> Result<ListedItem, Refusal> {
    if let Some(item) = project.named_item(&TypedName::new(typed)) {
        return Ok(item);
    }
    let mut items: Vec<ListedItem> = project.lists.current().iter().flat_map(ListedItem::all_in).collect();
    items.retain(|item| item.has_id(typed.trim()) && project.mark_of(item) == Mark::Open);
    if items.is_empty() {
        return Err(Refusal::request(format!("`{typed}` is neither an open item nor an issue."), FORMS));
    }
    only_item(typed, items)
}

fn only_item(typed: &str, mut items: Vec<ListedItem>) -> Result<ListedItem, Refusal> {
    if items.len() == 1 {
        return Ok(items.remove(0));
    }
    let choices: Vec<String> =
        items.iter().map(|item| format!("{} ({})", shell_word(item.address()), short_title(&item.title))).collect();
    Err(Refusal::request(
        format!("Several items are `{typed}`."),
        format!("Name one of them: {}.", choices.join(", or ")),
    ))
}

fn require_no_task(project: &Project, source: &TaskSource, task: Option<&TaskId>) -> Result<(), Refusal> {
    let Some(task) = task else { return Ok(()) };
    let state = project.state(task);
    let command = if state.is_finished() { "reopen" } else { "start" };
    let message = format!("{} has a task already: {task}, which is {state}.", source.address);
    Err(Refusal::request(message, format!("To work on it, run `ambit {command} {}`.", shell_word(task))))
}

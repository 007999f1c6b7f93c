//! Text for a terminal. Users' text passes through `paint`, which leaves no control character in it.

use ambit_core::basics::text::{count, list, shell_word};
use ambit_core::problem::{Problem, Severity};
use ambit_core::project::feature::FeatureSummary;
use ambit_core::project::{Listing, Project, State, TaskSummary};
use ambit_core::proof::evidence::CriterionStatus;
use ambit_core::status::next_step::feature_steps;
use ambit_core::status::next_step::how_to_begin;
use ambit_core::status::{FocusStatus, Status};
use ambit_core::view::lens::mark;
use ambit_core::view::timeline::Moment;
use ambit_engine::use_case::Diagnosis;
use anstyle::{AnsiColor, Style};
use jiff::tz::TimeZone;
use std::fmt::Display;
use std::path::Path;

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GREEN: Style = AnsiColor::Green.on_default();
const RED: Style = AnsiColor::Red.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const CYAN: Style = AnsiColor::Cyan.on_default();

fn paint(style: Style, text: impl Display) -> String {
    let is_unsafe =
        |c: char| (c.is_control() && c != '\t') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    format!("{style}{}{style:#}", text.to_string().replace(is_unsafe, "\u{fffd}"))
}

pub fn dim(text: &str) -> String {
    paint(DIM, text)
}

pub fn bold(text: &str) -> String {
    paint(BOLD, text)
}

pub fn lines(text: &str) -> String {
    indented("", PLAIN, text)
}

pub fn indented(indent: &str, style: Style, text: &str) -> String {
    text.lines().map(|line| format!("{indent}{}\n", paint(style, line))).collect()
}

pub fn problems(problems: &[Problem], logs: Option<&Path>) -> String {
    let mut text = String::new();
    // Several places in one file with one cause are told once.
    for group in problems.chunk_by(|a, b| (a.code, &a.path, &a.message) == (b.code, &b.path, &b.message)) {
        let problem = &group[0];
        let (word, style) = match problem.severity {
            Severity::Error => ("error", RED),
            Severity::Warning => ("warning", YELLOW),
            Severity::Note => ("note", CYAN),
            Severity::Hint => ("hint", CYAN),
        };
        text += &paint(style.bold(), format!("{word}[{}]", problem.code.name()));
        text.extend(problem.place().map(|place| format!(" {}", bold(&place))));
        if group.len() > 1 {
            text += &format!(", {}", list(group[1..].iter().filter_map(|other| Some(other.lines?.first))));
        }
        text += "\n";
        text += &indented("  ", PLAIN, &problem.message);
        for related in &problem.related {
            text += &indented("  ", DIM, &format!("{}: {}:{}", related.message, related.path, related.line));
        }
        text.extend(
            logs.zip(problem.log.as_ref())
                .map(|(logs, log)| indented("  ", DIM, &format!("Output: {}", logs.join(log).display()))),
        );
        text.extend(problem.hint.iter().map(|hint| format!("  → {}\n", paint(PLAIN, hint))));
    }
    text
}

pub fn status(project: &Project, status: &Status, logs: Option<&Path>) -> String {
    let mut text = match &status.task {
        None => lines(&format!("No task is in focus. {}", how_to_begin(project))),
        Some(task) => {
            let heading = format!("{} {}\n", bold(&task.title), dim(&format!("({}, {})", task.id, task.state)));
            let files = match task.changed {
                0 => "no file changed".to_owned(),
                changed => format!("{} changed, {} out of scope", count(changed, "file", "files"), task.strays),
            };
            let mut text = heading + &criteria(task) + &lines(&format!("{}; {files}.", task.progress()));
            let in_scope = task.changes.iter().filter(|file| file.in_scope).map(|file| &file.path);
            if task.changed > task.strays {
                text += &lines(&format!("In scope: {}.", list(in_scope)));
            }
            if !task.by_products.is_empty() {
                text += &lines(&format!(
                    "Made by runs, and not counted: {}. Consider having git ignore them.",
                    list(&task.by_products)
                ));
            }
            text
        }
    };
    if !status.problems.is_empty() {
        text += &format!("\n{}", problems(&status.problems, logs));
    } else if status.task.as_ref().is_some_and(|task| matches!(task.state, State::Implemented | State::Review)) {
        text += "Next: a person runs `ambit close`, or `ambit reject --note \"WHY\"`.\n";
    } else if status.task.is_some() {
        text += "Next: `ambit close`.\n";
    }
    text
}

pub fn criteria(task: &FocusStatus) -> String {
    let label = |criterion: &CriterionStatus| {
        let reds = criterion.proofs.iter().filter_map(|proof| proof.red.as_ref()).filter(|_| criterion.proven);
        reds.max_by_key(|red| (red.how, red.at_build))
            .map_or_else(|| criterion.label(), |red| format!("passed, {}", red.describe()))
    };
    let labels: Vec<String> = task.criteria.iter().map(label).collect();
    let width = labels.iter().map(String::len).max().unwrap_or(0);
    let mut text = String::new();
    for (criterion, label) in task.criteria.iter().zip(labels) {
        let style = match mark(criterion) {
            "✓" => GREEN,
            "✗" => RED,
            _ => PLAIN,
        };
        text += &format!(
            "  {}  {}\n",
            paint(style, format!("{} {}  {label:width$}", mark(criterion), criterion.id)),
            paint(PLAIN, &criterion.text)
        );
    }
    text
}

pub fn listing(Listing { tasks, features }: &Listing) -> String {
    if tasks.is_empty() && features.is_empty() {
        return "There are no tasks yet. Draft one with `ambit new \"Title\"`.\n".into();
    }
    let width = tasks.iter().map(|task| task.id.as_str().chars().count()).max().unwrap_or(0);
    let row = |task: &TaskSummary| {
        let waits =
            if task.waits_for.is_empty() { String::new() } else { format!("  (waits for {})", list(&task.waits_for)) };
        let style = if task.focus {
            BOLD
        } else if task.state.is_finished() {
            DIM
        } else {
            PLAIN
        };
        paint(
            style,
            format!(
                "{} {:11}  {:width$}  {}{waits}",
                if task.focus { "*" } else { " " },
                task.state,
                task.id,
                task.title
            ),
        ) + "\n"
    };
    let feature = |it: &FeatureSummary| {
        lines(&format!(
            "  {:11}  {:width$}  {}  ({} feature, {} of {} done)",
            it.phase, it.id, it.title, it.tier, it.done, it.tasks
        ))
    };
    features.iter().map(feature).chain(tasks.iter().map(row)).collect()
}

pub fn next(project: &Project, ready: &[TaskSummary]) -> String {
    let Some((task, others)) = ready.split_first() else {
        let steps = feature_steps(project);
        if !steps.is_empty() {
            return lines(&steps.join("\n"));
        }
        let is_blocked = project.list().iter().any(|task| !task.state.is_finished());
        return lines(if is_blocked {
            "Every open task is blocked. `ambit list` says by what."
        } else {
            "No task is open. Draft one with `ambit new \"Title\"`."
        });
    };
    let step = if task.focus {
        "It has the focus; `ambit status` says what is left.".to_owned()
    } else {
        format!("Run `ambit start {}`.", shell_word(&task.id))
    };
    let also = if others.is_empty() {
        String::new()
    } else {
        format!("Also ready: {}.", list(others.iter().map(|task| &task.id)))
    };
    lines(&format!("{}: {}\n{step}\n{also}", task.id, task.title))
}

pub fn log(moments: &[Moment]) -> String {
    if moments.is_empty() {
        return "Nothing has happened yet.\n".into();
    }
    let zone = TimeZone::system();
    let subject = |it: &Moment| it.subject().to_owned();
    let width = moments.iter().map(|moment| subject(moment).chars().count()).max().unwrap_or(0);
    let row = |moment: &Moment| {
        let at = zone.to_datetime(moment.at).strftime("%Y-%m-%d %H:%M:%S").to_string();
        format!(
            "{}  {}\n",
            dim(&at),
            paint(
                PLAIN,
                format!("{:width$}  {:11}  {}", subject(moment), moment.kind, moment.message.replace('\n', " "))
            )
        )
    };
    moments.iter().map(row).collect()
}

pub fn diff(diff: &str) -> String {
    let style = |line: &str| match line.chars().next() {
        Some('+') => GREEN,
        Some('-') => RED,
        Some('@') => CYAN,
        _ => PLAIN,
    };
    diff.lines().map(|line| paint(style(line), line) + "\n").collect()
}

pub fn doctor(checks: &[Diagnosis]) -> String {
    let row = |check: &Diagnosis| {
        let (style, mark) = check.ok.map_or((DIM, "○"), |ok| if ok { (GREEN, "✓") } else { (RED, "✗") });
        format!("{} {}: {}\n", paint(style, mark), bold(&check.subject), paint(PLAIN, &check.message))
    };
    checks.iter().map(row).collect()
}

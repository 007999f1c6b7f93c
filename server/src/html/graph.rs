//! The tasks as a picture: each in the column after the last of those that it waits for.

use ambit_core::basics::id::TaskId;
use ambit_core::view::assist::TaskOverview;
use maud::{Markup, html};
use std::collections::BTreeMap;

const CARD_WIDTH: usize = 220;
const CARD_HEIGHT: usize = 52;
const COLUMN_GAP: usize = 48;
const ROW_GAP: usize = 16;
const MARGIN: usize = 2;
const TITLE_LENGTH: usize = 28;

pub fn draw(tasks: &[&TaskOverview]) -> Markup {
    let corners = corners(tasks);
    let width = corners.values().map(|corner| corner.x + CARD_WIDTH + MARGIN).max().unwrap_or(0);
    let height = corners.values().map(|corner| corner.y + CARD_HEIGHT + MARGIN).max().unwrap_or(0);
    html! {
        svg width=(width) height=(height) role="img" aria-label="The tasks and their dependencies" {
            marker #tip viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8" {
                path d="M0 0 L8 4 L0 8 z" {}
            }
            @for task in tasks {
                @for from in task.dependencies.iter().filter_map(|id| corners.get(id)) {
                    path d=(arrow(*from, corners[&task.summary.id])) marker-end="url(#tip)" {}
                }
            }
            @for task in tasks { (card(task, corners[&task.summary.id])) }
        }
    }
}

#[derive(Clone, Copy)]
struct Point {
    x: usize,
    y: usize,
}

/// The top left corner of each task's card.
fn corners<'a>(tasks: &[&'a TaskOverview]) -> BTreeMap<&'a TaskId, Point> {
    let mut cards_in_column: BTreeMap<usize, usize> = BTreeMap::new();
    let mut corners = BTreeMap::new();
    for (id, column) in columns(tasks) {
        let cards_above = cards_in_column.entry(column).or_default();
        let x = MARGIN + column * (CARD_WIDTH + COLUMN_GAP);
        let y = MARGIN + *cards_above * (CARD_HEIGHT + ROW_GAP);
        corners.insert(id, Point { x, y });
        *cards_above += 1;
    }
    corners
}

fn columns<'a>(tasks: &[&'a TaskOverview]) -> BTreeMap<&'a TaskId, usize> {
    let mut columns: BTreeMap<&TaskId, usize> = tasks.iter().map(|task| (&task.summary.id, 0)).collect();
    // The rounds are counted, since a cycle would push its tasks on for ever.
    for _ in 0..tasks.len() {
        let before = columns.clone();
        for task in tasks {
            let after = task.dependencies.iter().filter_map(|id| columns.get(id)).max().map_or(0, |last| last + 1);
            columns.insert(&task.summary.id, after);
        }
        if columns == before {
            break;
        }
    }
    columns
}

/// An SVG path from the right side of one card to the left side of another, each given by its corner.
fn arrow(from: Point, to: Point) -> String {
    let start = Point { x: from.x + CARD_WIDTH, y: from.y + CARD_HEIGHT / 2 };
    let end = Point { x: to.x, y: to.y + CARD_HEIGHT / 2 };
    let middle = (start.x + end.x) / 2;
    format!("M{} {} C{middle} {} {middle} {} {} {}", start.x, start.y, start.y, end.y, end.x, end.y)
}

fn card(task: &TaskOverview, Point { x, y }: Point) -> Markup {
    let summary = &task.summary;
    let standing =
        if task.has_drifted { "done, but drifted".to_owned() } else { format!("{}, {}", summary.state, task.progress) };
    html! {
        g class=(if task.has_drifted { "drifted".to_owned() } else { summary.state.to_string() }) {
            title { (summary.title) " (" (summary.id) ")" }
            rect x=(x) y=(y) width=(CARD_WIDTH) height=(CARD_HEIGHT) rx="6" {}
            text x=(x + 10) y=(y + 21) { (shortened(&summary.title)) }
            text x=(x + 10) y=(y + 40) { (standing) }
        }
    }
}

fn shortened(title: &str) -> String {
    match title.char_indices().nth(TITLE_LENGTH) {
        Some((end, _)) => format!("{}…", &title[..end]),
        None => title.to_owned(),
    }
}

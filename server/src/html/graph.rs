//! The tasks as a picture: each in the column after the last of those that it waits for.

use ambit_core::basics::id::TaskId;
use ambit_core::proof::evidence::Evidence;
use ambit_core::view::assist::TaskOverview;
use maud::{Markup, html};
use std::collections::BTreeMap;

const CARD: (usize, usize) = (220, 52);
const GAP: (usize, usize) = (48, 16);
const TITLE_LENGTH: usize = 28;

pub fn draw(tasks: &[&TaskOverview]) -> Markup {
    let mut columns: BTreeMap<&TaskId, usize> = tasks.iter().map(|task| (&task.summary.id, 0)).collect();
    // A cycle would push its tasks on for ever.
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
    let mut rows: BTreeMap<usize, usize> = BTreeMap::new();
    let corner = |(id, column)| {
        let row = *rows.entry(column).and_modify(|row| *row += 1).or_default();
        (id, (2 + column * (CARD.0 + GAP.0), 2 + row * (CARD.1 + GAP.1)))
    };
    let corners: BTreeMap<&TaskId, (usize, usize)> = columns.into_iter().map(corner).collect();
    let (width, height) =
        corners.values().fold((0, 0), |(w, h), (x, y)| (w.max(x + CARD.0 + 2), h.max(y + CARD.1 + 2)));
    let arrow = |from: &(usize, usize), to: (usize, usize)| {
        let (x0, y0, x1, y1) = (from.0 + CARD.0, from.1 + CARD.1 / 2, to.0, to.1 + CARD.1 / 2);
        format!("M{x0} {y0} C{0} {y0} {0} {y1} {x1} {y1}", (x0 + x1) / 2)
    };
    let short = |title: &str| match title.char_indices().nth(TITLE_LENGTH) {
        Some((end, _)) => format!("{}…", &title[..end]),
        None => title.to_owned(),
    };
    html! {
        svg width=(width) height=(height) role="img" aria-label="The tasks and their dependencies" {
            marker #tip viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8" { path d="M0 0 L8 4 L0 8 z" {} }
            @for task in tasks {
                @for from in task.dependencies.iter().filter_map(|id| corners.get(id)) {
                    path d=(arrow(from, corners[&task.summary.id])) marker-end="url(#tip)" {}
                }
            }
            @for TaskOverview { summary, evidence, .. } in tasks {
                @let (x, y) = corners[&summary.id];
                @let proven = evidence.iter().filter(|it| **it == Evidence::Passed).count();
                g class=(summary.state) {
                    title { (summary.title) " (" (summary.id) ")" }
                    rect x=(x) y=(y) width=(CARD.0) height=(CARD.1) rx="6" {}
                    text x=(x + 10) y=(y + 21) { (short(&summary.title)) }
                    text x=(x + 10) y=(y + 40) { (summary.state) ", " (proven) " of " (evidence.len()) " proven" }
                }
            }
        }
    }
}

//! Reads Spec Kit's user stories. `US1` is the heading "User Story 1", with its scenarios.

use super::requirements::{Chapter, IdKind, Source, Statement, leading_number};

const LABELS: &[&str] = &["user story", "us", "ユーザーストーリー", "用户故事", "使用者故事", "사용자 스토리"];

pub(super) fn read(source: Source, chapters: &[Chapter]) -> Vec<Statement> {
    let mut statements = vec![];
    for chapter in chapters {
        if let Some(number) = chapter.after_label(LABELS).and_then(leading_number) {
            statements.push(source.labelled(chapter, number, format!("US{number}"), IdKind::Story));
        }
    }
    statements
}

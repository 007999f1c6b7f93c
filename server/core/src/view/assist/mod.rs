//! What an editor offers in and round task files: completion, navigation, hovers and overviews.

mod completion;
mod hover;
mod navigation;
mod overview;

pub use completion::{Completion, Kind, complete};
pub use hover::hover;
pub use navigation::{Heading, definition, outline, references};
pub use overview::{Standing, TaskOverview, overview, standing};

use crate::authored::task_file::Mention;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::project::Project;

/// A place in a file: a line from 1, its text, and a byte offset in that.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    pub path: &'a RepoPath,
    pub line: u32,
    pub text: &'a str,
    pub column: usize,
}

/// What a task file names at the cursor. Of several on one line, the last that starts before it.
fn mention<'a>(project: &'a Project, task: &TaskId, cursor: Cursor) -> Option<&'a Mention> {
    let on_line =
        project.task_file(task)?.places.mentions.iter().filter(|(line, _)| *line == cursor.line).map(|(_, it)| it);
    let before = &cursor.text[..cursor.column];
    on_line.clone().nth(before.matches(',').count()).or(on_line.clone().next_back())
}

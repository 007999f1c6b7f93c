//! What an editor offers in and around task files: completion, navigation, hovers and overviews.

mod completion;
mod hover;
mod navigation;
mod outline;
mod overview;

pub use completion::{Completion, Completions, Kind, completions};
pub use hover::{Paragraph, hover};
pub use navigation::{definition, references};
pub use outline::{Heading, outline};
pub use overview::{Breadth, Overview, Standing, TaskOverview, overview, standing};

use crate::authored::task_file::Mention;
use crate::basics::files::Files;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use crate::lang::syntax::Source;
use crate::project::Project;
use std::sync::Arc;

/// The files as source. A server may answer with one that it has parsed before.
pub trait Sources: Files {
    fn source(&self, path: &RepoPath) -> Option<Arc<Source>> {
        Some(Arc::new(Source::new(path, self.text(path)?)))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    pub path: &'a RepoPath,
    /// The number of the cursor's line, counted from 1.
    pub line: u32,
    /// The text of that line.
    pub text: &'a str,
    /// The cursor's offset in that text, in bytes.
    pub column: usize,
}

impl<'a> Cursor<'a> {
    fn text_before(self) -> &'a str {
        &self.text[..self.column]
    }
}

/// What a task's file names at the cursor. In a list on one line, the commas before the cursor say which item it is.
fn mention_at<'a>(project: &'a Project, task: &TaskId, cursor: Cursor) -> Option<&'a Mention> {
    let mentions = &project.task_file(task)?.places.mentions;
    let mut on_line = mentions.iter().filter(|(line, _)| *line == cursor.line).map(|(_, mention)| mention);
    let commas = cursor.text_before().matches(',').count();
    on_line.clone().nth(commas).or(on_line.next_back())
}

//! The lenses of tasks, of other tools' items and of tests. A lens is an action shown above a line.

mod finding;
mod item;
mod task;
mod test;

pub use finding::{finding_lenses, other_rulings};
pub use item::{item_lenses, start_item};
pub use task::{task_actions, task_lenses};
pub use test::{proof_offers, test_lenses};

use crate::basics::text::Lines;
use crate::problem::action::{Action, Command};
use crate::proof::evidence::{CriterionStatus, Evidence};

#[derive(Clone, Debug, PartialEq)]
pub struct Lens {
    pub line: u32,
    /// The lines on which it is offered as a code action.
    pub span: Lines,
    pub action: Action,
}

impl Lens {
    /// A lens that is shown on a file's title, and offered anywhere in the file.
    pub(super) fn for_whole_file(title_line: u32, action: Action) -> Self {
        Self { line: title_line, span: Lines { first: 1, last: u32::MAX }, action }
    }

    /// The title of a lens may only state a fact, but in a menu it has to say what it does.
    pub fn into_menu_item(self) -> Action {
        let verb = match self.action.command {
            Command::Log => "Show the log",
            Command::Trace => "Trace",
            Command::Verify if self.action.criterion.is_none() => "Verify all",
            _ => return self.action,
        };
        Action { title: format!("{verb} ({})", self.action.title), ..self.action }
    }
}

/// A sign for a criterion's evidence that needs no colour.
pub fn mark(status: &CriterionStatus) -> Mark {
    if status.proven {
        return Mark::Proven;
    }
    match status.evidence {
        Evidence::Failed | Evidence::Error => Mark::Failing,
        Evidence::Passed | Evidence::Stale | Evidence::None => Mark::Open,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Proven,
    Failing,
    Open,
}

impl std::fmt::Display for Mark {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Proven => "✓",
            Self::Failing => "✗",
            Self::Open => "○",
        })
    }
}

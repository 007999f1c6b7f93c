//! What Ambit tells a coding agent, whichever runtime it is in.

mod brief;
mod guard;
mod memory;

pub use brief::{brief, feature_brief, terms};
pub use guard::{Edit, Objection, is_nearer_to_base, objection, shell_objection, stray_objection, unreadable_state};
pub use memory::{Memory, asks_a_question};

/// The moments of an agent's work at which a hook runs. `P` is a path.
#[derive(Clone, Debug, PartialEq)]
pub enum Moment<P> {
    Start,
    BeforeEdit(Vec<(P, Edit)>),
    BeforeShell(String),
    AfterTool,
    /// Its context is being cut short, in a runtime that takes no text at that moment. Where the
    /// runtime only shows the summary that stands for the cut part, that is given, each time.
    Compaction(Option<String>),
    /// It has written to its user, in a runtime that does not repeat that at the stop.
    Said(String),
    /// With its last words, where the runtime gives them.
    Stop(Option<String>),
}

/// There is no "allow": that would skip the user's own prompts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    Nothing,
    Deny(String),
    Tell(String),
    GoOn(String),
}

impl<P> Moment<P> {
    pub const NAMES: [&'static str; 4] = ["start", "before-tool", "after-tool", "stop"];

    pub fn name(&self) -> Option<&'static str> {
        Some(
            Self::NAMES[match self {
                Self::Start => 0,
                Self::BeforeEdit(_) | Self::BeforeShell(_) => 1,
                Self::AfterTool => 2,
                Self::Stop(_) => 3,
                Self::Compaction(_) | Self::Said(_) => return None,
            }],
        )
    }
}

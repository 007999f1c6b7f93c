//! What Ambit tells a coding agent, whichever runtime it is in.

mod authors;
mod brief;
mod edit_guard;
mod facts;
mod focus_terms;
mod hook;
mod memory;
mod shell_guard;
mod wording;

pub use authors::Authors;
pub use brief::{brief, feature_brief, item_brief, terms};
pub use facts::{Facts, Fault, TreeFacts};
pub use focus_terms::FocusTerms;
pub use hook::{Repositories, answer, answer_after_panic};
pub use memory::Memory;

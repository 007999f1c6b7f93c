//! All that Ambit knows of programming languages and their tools' files.

pub mod language;
pub mod litter;
pub mod manifest;
pub mod role;
pub mod syntax;

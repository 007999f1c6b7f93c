//! Builds and installed packages: what the tests load besides the source.
//!
//! Ambit is no build system. It knows whether a runner's `build` is due, and for which packages of a workspace; the
//! project's own tools do the rest. Each family of package managers is one [`Ecosystem`](workspace::Ecosystem).

mod base;
mod due;
mod failure;
mod generated;
mod installed;
mod leftovers;
mod node;
pub mod output;
mod python;
mod steps;
#[cfg(test)]
mod tests;
mod unbuilt;
mod workspace;

pub use base::Base;
pub use due::{Due, PACKAGES_VARIABLE, Since, install_records, usual_outputs};
pub use failure::Failure;
pub use installed::{amend_by_locked_packages, packages_digest};
pub use leftovers::is_leftover;
pub use steps::{add_steps, missing_builds};
pub use unbuilt::Unbuilt;
pub use workspace::{Sources, Workspace};

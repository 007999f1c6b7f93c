//! Reads only what binds the task in focus, which takes the same time however many tasks there are.

use super::files::{read_config, read_task};
use super::{Store, journal, stand_in};
use crate::error::Result;
use ambit_core::agent::FocusTerms;

/// The whole project is read only when the journal alone can't tell the terms.
pub fn load_focus(store: &Store) -> Result<FocusTerms> {
    let repo = store.repo();
    if !stand_in::has_to_catch_up(repo) {
        let journal = journal::read(repo)?;
        if let Some(terms) = FocusTerms::from_journal(journal, read_config(repo), |task| read_task(repo, task)) {
            return Ok(terms);
        }
    }
    Ok(FocusTerms::from_project(store.load()?))
}

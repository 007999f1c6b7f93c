//! Bringing lost records back.

use super::{Outcome, Session};
use crate::error::{Doing, Result};
use crate::git::records;
use crate::{disk, store};
use ambit_core::basics::path::{AMBIT_DIR, RepoPath};
use ambit_core::decide;

/// With `forgets`, it lets them go instead.
pub fn restore(session: &Session, forgets: bool) -> Result<Outcome> {
    let folder = session.repo().root().join(AMBIT_DIR);
    std::fs::create_dir_all(&folder).doing("create", &folder)?;
    let outcome = session.transact_writing(|project, context, writes| {
        if forgets {
            return Ok(decide::forget(project, context)?);
        }
        let unclean = session
            .repo()
            .git(&["status", "--porcelain", "-z", "--no-renames", "--ignored", "-uall", "--", AMBIT_DIR])
            .bytes()?;
        let unclean: Vec<RepoPath> = records(&unclean).map(|line| RepoPath::from_bytes(&line[3..])).collect();
        let is_free = |path: &RepoPath, text: &str| {
            let file = session.repo().file(path);
            !file.exists() || (!unclean.contains(path) && disk::read_text(&file).is_some_and(|own| own != text))
        };
        let (decision, files) = decide::restore(project, &store::all_lines(session.repo())?, is_free);
        files.into_iter().for_each(|(path, text)| writes.text(session.repo(), &path, &text));
        Ok(decision)
    });
    // If it stayed empty, it would pass for a set-up.
    let _ = std::fs::remove_dir(folder);
    outcome
}

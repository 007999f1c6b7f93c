//! Which gates' fixes run, on which files, and whether what they did can be trusted.

use crate::authored::config::Gate;
use crate::basics::path::RepoPath;
use crate::basics::text::{list, shell_word};
use crate::project::Focus;
use crate::proof::gates::gates_to_mend;
use crate::runner::Ending;
use crate::survey::Survey;
use crate::survey::scope::Reach;
use std::collections::BTreeMap;
use std::fmt;

/// One round of fixes.
pub struct Mending {
    /// The bytes of the task's files, as the fixes found them.
    originals: BTreeMap<RepoPath, Vec<u8>>,
    has_failed_fix: bool,
}

/// Why nothing that the fixes did is taken.
#[derive(Debug, PartialEq, Eq)]
pub enum Discarded {
    BrokeOff { gate: String, cause: String },
    Emptied(RepoPath),
}

/// The fixes to run, each with its gate's name. While there is a stray, none runs.
pub fn due_fixes(focus: Focus, survey: &Survey) -> Vec<(String, Gate)> {
    if survey.strays().next().is_some() {
        return vec![];
    }
    gates_to_mend(focus, survey)
}

/// The changed files of which the task may edit every part.
pub fn files_to_fix(survey: &Survey) -> impl Iterator<Item = &RepoPath> {
    survey.changes.keys().filter(|path| survey.scope.reach(path) == Reach::Whole)
}

pub fn describe_rewritten(paths: &[&RepoPath]) -> String {
    let words: Vec<String> = paths.iter().map(shell_word).collect();
    format!("The gates' fixes rewrote {}. `ambit revert --undo {}` takes that back.", list(paths), words.join(" "))
}

impl Mending {
    pub fn new(originals: BTreeMap<RepoPath, Vec<u8>>) -> Self {
        Self { originals, has_failed_fix: false }
    }

    pub fn own_files(&self) -> Vec<&RepoPath> {
        self.originals.keys().collect()
    }

    /// What one of the task's files held before the fixes ran.
    pub fn original(&self, path: &RepoPath) -> Option<&[u8]> {
        self.originals.get(path).map(Vec::as_slice)
    }

    /// Takes note of how a gate's fix ended. `cause` puts that ending in words.
    pub fn note_ending(&mut self, gate: &str, ending: &Ending, cause: impl Fn() -> String) -> Result<(), Discarded> {
        match ending {
            Ending::Exited(0) => {}
            // A linter exits so when faults are left that it can't fix.
            Ending::Exited(1) => self.has_failed_fix = true,
            _ => return Err(Discarded::BrokeOff { gate: gate.to_owned(), cause: cause() }),
        }
        Ok(())
    }

    /// A fix that failed may have been cut short, so it is not trusted to have emptied or deleted a file on purpose.
    pub fn admit(&self, path: &RepoPath, fixed: Option<&[u8]>) -> Result<(), Discarded> {
        if self.has_failed_fix && self.originals.contains_key(path) && fixed.is_none_or(<[u8]>::is_empty) {
            return Err(Discarded::Emptied(path.clone()));
        }
        Ok(())
    }
}

impl fmt::Display for Discarded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("The changes made by the gates' fixes were discarded, because ")?;
        match self {
            Self::BrokeOff { gate, cause } => write!(f, "the fix of gate {gate} broke off: {cause}"),
            Self::Emptied(path) => write!(f, "one of them failed, and emptied or deleted {path}."),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_ending(ending: Ending) -> Result<Mending, Discarded> {
        let mut mending = Mending::new([(RepoPath::known("own.py"), b"text".to_vec())].into());
        mending.note_ending("lint", &ending, || "it timed out".into())?;
        Ok(mending)
    }

    #[test]
    fn only_fixes_that_all_succeeded_may_empty_a_file() {
        let own = RepoPath::known("own.py");
        assert_eq!(after_ending(Ending::Exited(0)).unwrap().admit(&own, None), Ok(()));

        let failed = after_ending(Ending::Exited(1)).unwrap();
        assert_eq!(failed.admit(&own, Some(b"fixed")), Ok(()));
        assert_eq!(failed.admit(&RepoPath::known("__init__.py"), Some(b"")), Ok(()));
        assert_eq!(failed.admit(&own, Some(b"")), Err(Discarded::Emptied(own.clone())));
        assert_eq!(failed.admit(&own, None), Err(Discarded::Emptied(own)));
    }

    #[test]
    fn a_fix_that_breaks_off_discards_everything() {
        for ending in [Ending::Exited(2), Ending::TimedOut(5)] {
            assert!(matches!(after_ending(ending), Err(Discarded::BrokeOff { .. })));
        }
    }
}

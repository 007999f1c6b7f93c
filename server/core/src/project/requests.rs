//! The requests for more files that the task in focus has made, and their answers.

use super::Focus;
use crate::authored::scope_pattern::split_symbol;
use crate::basics::path::RepoPath;
use crate::stored::journal::ScopeRequest;
use crate::survey::scope::{Reach, Scope};

impl<'a> Focus<'a> {
    /// Whether the task's `files` have this pattern, or a person has opened all of the file that it names.
    pub fn may_change(&self, pattern: &str) -> bool {
        if self.contract.files.contains(pattern) {
            return true;
        }
        let file = match split_symbol(pattern) {
            Some((file, _symbol)) => file,
            None => RepoPath::known(pattern),
        };
        Scope::of(&self.contract.approved_part(), self.config).reach(&file) == Reach::Whole
    }

    /// The line that tells an agent how its request was answered, once it has been.
    pub fn answer(&self, request: &ScopeRequest) -> Option<String> {
        if self.may_change(&request.pattern) {
            return Some(format!("- The request for {} was allowed.", request.pattern));
        }
        let reason = request.rejection.as_ref()?;
        Some(format!("- The request for {} was rejected: {reason}", request.pattern))
    }

    pub fn open_requests(self) -> impl Iterator<Item = &'a ScopeRequest> {
        self.work.requests.iter().filter(move |request| self.answer(request).is_none())
    }
}

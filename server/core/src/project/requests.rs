//! The requests for more files that the task in focus has made, and their answers.

use super::Focus;
use crate::authored::scope_pattern::split_symbol;
use crate::basics::path::RepoPath;
use crate::stored::journal::ScopeRequest;
use crate::survey::scope::{Reach, Scope};

impl<'a> Focus<'a> {
    pub fn may_change(&self, pattern: &str) -> bool {
        let file = split_symbol(pattern).map_or_else(|| RepoPath::known(pattern), |(file, _)| file);
        self.contract.files.contains(pattern)
            || Scope::new(&self.contract.files, self.config).reach(&file) == Reach::Whole
    }

    /// Nothing while it waits for one.
    pub fn answer(&self, request: &ScopeRequest) -> Option<String> {
        match &request.rejection {
            _ if self.may_change(&request.pattern) => {
                Some(format!("- The request for {} was allowed.", request.pattern))
            }
            Some(reason) => Some(format!("- The request for {} was rejected: {reason}", request.pattern)),
            None => None,
        }
    }

    pub fn open_requests(self) -> impl Iterator<Item = &'a ScopeRequest> {
        self.work.requests.iter().filter(move |request| self.answer(request).is_none())
    }
}

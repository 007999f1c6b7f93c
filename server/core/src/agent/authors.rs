//! Which of the agents' sessions in a work tree last wrote to each changed file.

use crate::basics::change::Entry;
use crate::basics::id::{Digest, Fingerprint};
use crate::basics::path::RepoPath;
use crate::survey::Survey;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Every hook reads and writes all of this, so it is kept small. A session that changes more is known by these too.
const MOST_FILES: usize = 1000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Authors {
    last_seen: Option<Fingerprint>,
    files: BTreeMap<RepoPath, SeenFile>,
    /// The session that last called a tool which can write, until it stops.
    at_work: Option<Digest>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SeenFile {
    content: Option<Entry>,
    /// There is none if it changed while no session was writing, as by a person's hand.
    author: Option<Digest>,
}

impl Authors {
    /// Notes the tree at a moment when the session can't have changed it.
    pub(super) fn note_look(&mut self, survey: &Survey) {
        self.note(survey, None);
    }

    pub(super) fn note_tool_call(&mut self, session: &Digest, survey: &Survey) {
        self.at_work = Some(session.clone());
        self.note(survey, Some(session));
    }

    /// Returns the changed files that the session wrote. A command that it left running may have written some since
    /// its last call.
    pub(super) fn note_stop<'a>(&mut self, session: &Digest, survey: &'a Survey) -> Vec<&'a RepoPath> {
        if self.at_work.take_if(|at_work| at_work == session).is_some() {
            self.note(survey, Some(session));
        }
        let is_own = |path: &&RepoPath| self.files.get(*path).is_some_and(|seen| seen.author.as_ref() == Some(session));
        survey.changes.keys().filter(is_own).collect()
    }

    fn note(&mut self, survey: &Survey, session: Option<&Digest>) {
        // When a task starts or ends, files come into the changes that no one has just written.
        let is_same_tree = self.last_seen.replace(survey.fingerprint.clone()).as_ref() == Some(&survey.fingerprint);
        let author = if is_same_tree { None } else { session };
        if self.files.len() > MOST_FILES {
            self.files.retain(|path, _| survey.changes.contains_key(path));
        }
        for (path, changed) in survey.changes.iter().take(MOST_FILES) {
            let content = &changed.change.after;
            if self.files.get(path).is_none_or(|seen| seen.content != *content) {
                self.files.insert(path.clone(), SeenFile { content: content.clone(), author: author.cloned() });
            }
        }
    }
}

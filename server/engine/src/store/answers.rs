//! What took parsing to find out, by a digest of all that it was found from. So a command parses only what is new.

use crate::git::Repo;
use crate::git::cache::{keep_cached, recall_cached};
use ambit_core::basics::id::Digest;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::HashSet;

const ANSWERS: &str = "answers";
/// Of the answers that were not asked for this time, the latest are kept, up to this size.
const MOST_SPARE_BYTES: usize = 512 << 10;

/// A question's digest, and its answer in bytes.
type Row = (Digest, Vec<u8>);

#[derive(Default)]
pub struct Answers {
    /// These are in order of question, and each comes with how old it is. They are read when they are first needed.
    recalled: Option<Vec<(usize, Row)>>,
    asked: HashSet<Digest>,
    new: Vec<Row>,
}

impl Answers {
    pub fn get<T: DeserializeOwned>(&mut self, repo: &Repo, question: &Digest) -> Option<T> {
        let recalled = self.recalled.get_or_insert_with(|| recall(repo));
        let index = recalled.binary_search_by_key(&question, |(_, (known, _))| known).ok()?;
        let (_, (_, bytes)) = &recalled[index];
        self.asked.insert(question.clone());
        postcard::from_bytes(bytes).ok()
    }

    pub fn put(&mut self, question: Digest, answer: &impl Serialize) {
        if let Ok(bytes) = postcard::to_stdvec(answer) {
            self.new.push((question, bytes));
        }
    }

    pub fn keep(self, repo: &Repo) {
        let Self { recalled, asked, new: mut rows } = self;
        if rows.is_empty() {
            return;
        }
        let mut recalled = recalled.unwrap_or_default();
        recalled.sort_by_key(|(age, (question, _))| (!asked.contains(question), *age));
        let mut spare_bytes = 0;
        for (_, (question, bytes)) in recalled {
            if !asked.contains(&question) {
                spare_bytes += question.as_str().len() + bytes.len();
            }
            if spare_bytes <= MOST_SPARE_BYTES {
                rows.push((question, bytes));
            }
        }
        keep_cached(repo, ANSWERS, &rows);
    }
}

fn recall(repo: &Repo) -> Vec<(usize, Row)> {
    let rows: Vec<Row> = recall_cached(repo, ANSWERS).unwrap_or_default();
    let mut recalled: Vec<(usize, Row)> = rows.into_iter().enumerate().collect();
    recalled.sort_by(|(_, (a, _)), (_, (b, _))| a.cmp(b));
    recalled
}

//! Has the core judge each change. A text is read only where the verdict needs it, and parsed only if it is new.

use super::WorkTree;
use crate::disk;
use crate::error::Result;
use ambit_core::authored::rule::Rule;
use ambit_core::basics::change::Change;
use ambit_core::basics::id::Digest;
use ambit_core::basics::path::RepoPath;
use ambit_core::survey::JudgedChange;
use ambit_core::survey::judging::{self, Tally};
use ambit_core::survey::kept::{KeptVerdict, Question};
use ambit_core::survey::moved_breaches;
use ambit_core::survey::scope::{Scope, Sides};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

/// How many files' texts are held at once.
const FILES_AT_ONCE: usize = 64;

/// A change to text that has to be parsed.
struct Unjudged {
    path: RepoPath,
    change: Change,
    before: String,
    after: String,
    question: Digest,
}

struct Judge<'a> {
    tree: &'a mut WorkTree,
    scope: &'a Scope,
    rules: &'a [Arc<Rule>],
    verdicts: BTreeMap<RepoPath, Arc<JudgedChange>>,
    waiting: Vec<Unjudged>,
}

pub fn each(
    tree: &mut WorkTree,
    scope: &Scope,
    changes: BTreeMap<RepoPath, Change>,
) -> Result<BTreeMap<RepoPath, Arc<JudgedChange>>> {
    let mut earlier = mem::take(&mut tree.memory.verdicts);
    let kb = tree.memory.kb.clone();
    let mut judge = Judge { tree, scope, rules: &kb.rules, verdicts: BTreeMap::new(), waiting: vec![] };
    let mut tally = Tally::default();
    for (path, change) in changes {
        let reach = scope.reach(&path);
        if !tally.needs_text(&path, &reach, &kb.rules) {
            let judged = JudgedChange::of(scope, &kb.rules, &path, change, None);
            let judged = judge.completed(&path, judged)?;
            judge.verdicts.insert(path, judged);
        } else if let Some(known) = earlier.remove(&path)
            && judging::still_holds(&known, &change, &reach)
        {
            judge.remember(path, known);
        } else {
            judge.read(path, change)?;
        }
        tally.count(&reach);
    }
    judge.parse_waiting()?;
    moved_breaches::forget_among(&mut judge.verdicts);
    Ok(judge.verdicts)
}

impl Judge<'_> {
    fn read(&mut self, path: RepoPath, change: Change) -> Result<()> {
        let Some(after) = self.tree.compare().text_after(&path, &change) else {
            return self.without_text(path, change);
        };
        let question = Digest::of(&Question {
            path: &path,
            change: &change,
            text_after: Digest::of_bytes(after.as_bytes()),
            reach: self.scope.reach(&path),
            rules: &self.tree.memory.kb_digest,
        });
        if let Some(kept) = self.tree.recall_answer::<KeptVerdict>(&question)
            && let Some(judged) = kept.restore(change.clone(), self.rules)
        {
            return self.add(path, judged);
        }
        let Some(before) = self.tree.compare().text_before(&path, &change) else {
            return self.without_text(path, change);
        };
        self.waiting.push(Unjudged { path, change, before, after, question });
        if self.waiting.len() == FILES_AT_ONCE {
            self.parse_waiting()?;
        }
        Ok(())
    }

    fn without_text(&mut self, path: RepoPath, change: Change) -> Result<()> {
        let is_binary = disk::read_text(&self.tree.repo.file(&path)).is_some_and(|text| text.contains('\0'));
        let judged = JudgedChange::of(self.scope, self.rules, &path, change, None);
        self.add(path, JudgedChange { is_binary, ..judged })
    }

    fn parse_waiting(&mut self) -> Result<()> {
        let Self { scope, rules, .. } = *self;
        let parse = |Unjudged { path, change, before, after, question }| {
            let (before, after) = judging::sources_of(&path, before, after);
            let sides = Sides { before: &before, after: &after, is_being_typed: false };
            (JudgedChange::of(scope, rules, &path, change, Some(&sides)), path, question)
        };
        let parsed: Vec<_> = mem::take(&mut self.waiting).into_par_iter().with_max_len(1).map(parse).collect();
        for (judged, path, question) in parsed {
            if let Some(answers) = &mut self.tree.memory.answers
                && let Some(kept) = KeptVerdict::of(&judged)
            {
                answers.put(question, &kept);
            }
            self.add(path, judged)?;
        }
        Ok(())
    }

    fn add(&mut self, path: RepoPath, judged: JudgedChange) -> Result<()> {
        let is_hidden = self.tree.compare().is_hidden(&path)?;
        let judged = self.completed(&path, JudgedChange { is_hidden, ..judged })?;
        self.remember(path, judged);
        Ok(())
    }

    fn completed(&mut self, path: &RepoPath, judged: JudgedChange) -> Result<Arc<JudgedChange>> {
        let drops_earlier_work = judging::drops_earlier_work(&mut self.tree.compare().base_side, path, &judged.change)?;
        Ok(Arc::new(JudgedChange { drops_earlier_work, ..judged }))
    }

    fn remember(&mut self, path: RepoPath, judged: Arc<JudgedChange>) {
        self.tree.memory.verdicts.insert(path.clone(), judged.clone());
        self.verdicts.insert(path, judged);
    }
}

//! What one survey leaves for the next, so that an editor's update reads only the files that changed.

use crate::store::Answers;
use ambit_core::authored::config::Config;
use ambit_core::basics::change::{Change, ChangedLines, Entry};
use ambit_core::basics::contract::{AgentsOwn, Contract, TestRef};
use ambit_core::basics::id::Digest;
use ambit_core::basics::path::RepoPath;
use ambit_core::lang::syntax::TestLookup;
use ambit_core::project::kb::Kb;
use ambit_core::status::unmatched_globs::MatchedGlobs;
use ambit_core::survey::JudgedChange;
use ambit_core::survey::scope::Scope;
use std::collections::HashMap;
use std::sync::Arc;

/// Each answer is kept with the change or the entry that it was worked out for, and holds while that is the same.
#[derive(Default)]
pub struct Memory {
    terms: Option<ScopeTerms>,
    pub scope: Arc<Scope>,
    pub kb: Arc<Kb>,
    pub kb_digest: Digest,
    /// What other processes have left. Only a survey that finds no verdicts here has them, and only while it lasts.
    pub answers: Option<Answers>,
    pub verdicts: HashMap<RepoPath, Arc<JudgedChange>>,
    pub lines: HashMap<RepoPath, (Change, Option<ChangedLines>)>,
    pub tests: HashMap<TestRef, (Entry, TestLookup)>,
    pub globs: MatchedGlobs,
}

/// What a scope is made from.
#[derive(PartialEq)]
struct ScopeTerms {
    contract: Contract,
    agents_own: AgentsOwn,
    config: Config,
}

impl Memory {
    /// Forgets the verdicts if they were reached under another scope or other rules.
    pub fn go_by(&mut self, contract: Option<&Contract>, config: Option<&Config>, kb: &Arc<Kb>) {
        let contract = contract.cloned().unwrap_or_default();
        let terms = ScopeTerms {
            agents_own: contract.agents_own.clone(),
            contract,
            config: config.cloned().unwrap_or_default(),
        };
        if self.terms.as_ref() != Some(&terms) {
            self.scope = Arc::new(Scope::of(&terms.contract, &terms.config));
            self.terms = Some(terms);
            self.verdicts = HashMap::new();
        }
        if !Arc::ptr_eq(&self.kb, kb) {
            self.kb = kb.clone();
            self.kb_digest = kb.digest();
            self.verdicts = HashMap::new();
        }
        self.answers = if self.verdicts.is_empty() { Some(Answers::default()) } else { None };
    }
}

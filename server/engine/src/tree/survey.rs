//! Turns the overlays into the facts that the core's rules read.

use super::WorkTree;
use super::running::Unrecorded;
use crate::disk::{self, MAX_COMPARED_BYTES};
use crate::error::Result;
use ambit_core::authored::config::Config;
use ambit_core::basics::change::{Change, ChangedLines, Entry, RecordedChange, own_digest};
use ambit_core::basics::contract::{Contract, Proof, TestRef};
use ambit_core::basics::files::Files;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text;
use ambit_core::decide::Moved;
use ambit_core::lang::role;
use ambit_core::lang::syntax::{Grammar, Source, TestLookup};
use ambit_core::project::Project;
use ambit_core::project::kb::Kb;
use ambit_core::stored::base::{Blobs, Overlay};
use ambit_core::survey::scope::{Reach, Scope, ScopeVerdict, Sides};
use ambit_core::survey::weakening::Effect;
use ambit_core::survey::{FILES_LISTED, JudgedChange, Survey, Unshippable};
use ambit_core::view::buffer::OnDisk;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

/// What was worked out for each path at the last survey, and is still true while its change is the same.
#[derive(Default)]
pub struct Memory {
    terms: Option<(BTreeSet<String>, Config)>,
    scope: Scope,
    kb: Arc<Kb>,
    verdicts: HashMap<RepoPath, Arc<JudgedChange>>,
    lines: HashMap<RepoPath, (Change, Option<ChangedLines>)>,
    tests: HashMap<TestRef, (Entry, TestLookup)>,
}

impl WorkTree {
    pub fn survey(&mut self, project: &Project) -> Result<Survey> {
        let config = project.config();
        self.survey_under(project, project.focus().map(|focus| focus.contract), config)
    }

    pub fn survey_under(
        &mut self,
        project: &Project,
        contract: Option<&Contract>,
        config: Option<&Config>,
    ) -> Result<Survey> {
        let terms =
            (contract.map(|contract| contract.files.clone()).unwrap_or_default(), config.cloned().unwrap_or_default());
        if self.judged.terms.as_ref() != Some(&terms) {
            (self.judged.scope, self.judged.verdicts) = (Scope::new(&terms.0, &terms.1), HashMap::new());
            self.judged.terms = Some(terms);
        }
        if !Arc::ptr_eq(&self.judged.kb, &project.kb) {
            (self.judged.kb, self.judged.verdicts) = (project.kb.clone(), HashMap::new());
        }
        let mut survey = Survey { suspension: self.base.suspension.clone(), ..Survey::default() };
        if survey.suspension.is_some() {
            return Ok(survey);
        }
        survey.unmatched_globs = self.unmatched_globs(project);
        let (changes, by_products) = self.changes(project)?;
        self.judged.scope.note_changed(changes.keys());
        survey.scope = Arc::new(self.judged.scope.clone());

        let mut content = self.disk.clone();
        for path in by_products {
            content.insert(path.clone(), self.in_base(&path)?);
            if self.on_disk(&path)?.is_some() && !self.is_hidden(&path)? {
                survey.by_products.push(path);
            }
        }
        survey.fingerprint = self.objects.fingerprint(self.head.commit.as_ref(), &content)?;
        if contract.is_some_and(|contract| contract.proofs().any(|proof| *proof == Proof::Manual)) {
            survey.own_digest = Some(own_digest(&self.recorded(changes.iter())));
        }
        survey.unshippable = self.unshippable(&changes)?;
        survey.changes = self.judge(&survey.scope, changes)?;
        for it in project.subjects_in_hand().iter().flat_map(|subject| project.open_findings(subject)) {
            let text = self.repo.text(&it.finding.path).unwrap_or_default();
            survey.finding_lines.insert(it.finding.id.clone(), it.finding.place_in(&text));
        }
        for test in contract.into_iter().flat_map(Contract::tests) {
            survey.tests.insert(test.clone(), self.find_test(test)?);
        }
        Ok(survey)
    }

    fn unshippable(&mut self, changes: &BTreeMap<RepoPath, Change>) -> Result<BTreeMap<RepoPath, Unshippable>> {
        let mut found = BTreeMap::new();
        let Some(baseline) = self.baseline.clone() else { return Ok(found) };
        for (path, change) in changes {
            if self.edited_submodules.contains(path) {
                found.insert(path.clone(), Unshippable::EditedSubmodule);
            } else if baseline.unoffered.contains(path)
                && change.after.is_some()
                && self.in_head(path)? == self.objects.entry(baseline.commit.as_ref(), path)?
            {
                found.insert(path.clone(), Unshippable::EarlierContent);
            } else if change.after.is_some() && role::may_be_private(path) && !self.is_tracked(path)? {
                found.insert(path.clone(), Unshippable::MayBePrivate);
            }
        }
        Ok(found)
    }

    /// The difference between the base and the disk; and apart from it, the by-products.
    pub(super) fn changes(&mut self, project: &Project) -> Result<(BTreeMap<RepoPath, Change>, Vec<RepoPath>)> {
        let paths: BTreeSet<RepoPath> = self.disk.keys().chain(self.base.overlay.keys()).cloned().collect();
        let run = Unrecorded::read(&self.repo);
        let (mut changes, mut by_products) = (BTreeMap::new(), vec![]);
        for path in paths {
            let change = Change { before: self.in_base(&path)?, after: self.on_disk(&path)? };
            if change.before == change.after || (self.baseline.is_none() && self.overlooked.contains(&path)) {
                continue;
            }
            let is_being_made = match run.as_ref().filter(|run| run.may_have_written(&self.repo.file(&path))) {
                Some(run) => {
                    self.moved(project, &path, run.changed_before.contains(&path))?.is_by_product(&self.judged.scope)
                }
                None => false,
            };
            let is_declared = self.judged.scope.reach(&path) != Reach::Nothing;
            if is_being_made || (!is_declared && self.is_by_product(project, &path, &change.after)?) {
                by_products.push(path);
            } else {
                changes.insert(path, change);
            }
        }
        Ok((changes, by_products))
    }

    /// The by-products of a run that was killed, which the journal has yet to learn of.
    pub fn unrecorded_by_products(&mut self, project: &Project) -> Result<Overlay> {
        let mut found = Overlay::new();
        for path in self.changes(project)?.1 {
            let entry = self.on_disk(&path)?;
            found.extend((!self.is_by_product(project, &path, &entry)?).then_some((path, entry)));
        }
        Ok(found)
    }

    /// A run's output stays that until it is tracked, or edited outside a run while git can see it.
    pub(super) fn is_by_product(&mut self, project: &Project, path: &RepoPath, entry: &Option<Entry>) -> Result<bool> {
        let Some(made) = project.journal.by_products.get(path) else { return Ok(false) };
        Ok(!self.is_tracked(path)? && (entry.is_none() || entry == made || self.is_hidden(path)?))
    }

    pub fn moved<'a>(&mut self, project: &Project, path: &'a RepoPath, was_changed: bool) -> Result<Moved<'a>> {
        Ok(Moved {
            path,
            is_tracked: self.is_tracked(path)?,
            was_by_product: !was_changed && project.journal.by_products.contains_key(path),
            was_changed,
            is_in_tracked_folder: self
                .objects
                .has_folder(self.head.commit.as_ref(), &path.parent().unwrap_or_default())?,
        })
    }

    /// Each path whose content differs from what `earlier` saw, with what it holds now.
    pub fn moved_since(&mut self, earlier: &mut WorkTree) -> Result<Overlay> {
        let committed = self.objects.diff(earlier.head.commit.as_ref(), self.head.commit.as_ref())?;
        let paths: BTreeSet<RepoPath> =
            self.disk.keys().chain(earlier.disk.keys()).chain(committed.keys()).cloned().collect();
        let mut moved = Overlay::new();
        for path in paths {
            let now = self.on_disk(&path)?;
            if now != earlier.on_disk(&path)? {
                moved.insert(path, now);
            }
        }
        Ok(moved)
    }

    fn judge(
        &mut self,
        scope: &Scope,
        changes: BTreeMap<RepoPath, Change>,
    ) -> Result<BTreeMap<RepoPath, Arc<JudgedChange>>> {
        let mut earlier = std::mem::take(&mut self.judged.verdicts);
        let (mut judged, mut listed) = (BTreeMap::new(), [0, 0]);
        for (path, change) in changes {
            let reach = scope.reach(&path);
            let is_open = reach == Reach::Whole;
            // Only the files that are listed need their lines.
            let needs_text = matches!(reach, Reach::Symbols(_))
                || listed[usize::from(is_open)] < FILES_LISTED
                || (is_open
                    && (Effect::needs_text(&path)
                        || (Grammar::of(&path).is_some() && !self.judged.kb.rules.is_empty())));
            let is_current = |known: &Arc<JudgedChange>| {
                known.change == change
                    && (matches!(reach, Reach::Symbols(_)) || is_open == (known.verdict == ScopeVerdict::Inside))
            };
            let changed = match earlier.remove(&path).filter(|known| needs_text && is_current(known)) {
                Some(known) => known,
                None => {
                    let texts = needs_text.then(|| self.texts(&path, &change)).flatten();
                    let sources = texts.map(|(before, after)| (Source::new(&path, before), Source::new(&path, after)));
                    let sides = sources.as_ref().map(|(before, after)| Sides { before, after, is_being_typed: false });
                    let is_binary = needs_text && sides.is_none() && self.is_binary(&path);
                    let is_hidden = needs_text && self.is_hidden(&path)?;
                    let at_start = self.baseline.clone().filter(|baseline| baseline.overlay.contains_key(&path));
                    let committed =
                        at_start.map(|baseline| self.objects.entry(baseline.commit.as_ref(), &path)).transpose()?;
                    let drops_earlier_work = committed.as_ref() == Some(&change.after);
                    Arc::new(JudgedChange {
                        is_binary,
                        is_hidden,
                        drops_earlier_work,
                        ..JudgedChange::of(scope, &self.judged.kb.rules, &path, change, sides.as_ref())
                    })
                }
            };
            listed[usize::from(changed.verdict == ScopeVerdict::Inside)] += 1;
            if needs_text {
                self.judged.verdicts.insert(path.clone(), changed.clone());
            }
            judged.insert(path, changed);
        }
        Ok(judged)
    }

    /// The text of a change that ends in what is on disk; nothing when a side is not text.
    pub fn texts(&mut self, path: &RepoPath, change: &Change) -> Option<(String, String)> {
        let as_text =
            |bytes: &[u8]| Some(text::decode(bytes)).filter(|text| change.is_regular() && !text.contains('\0'));
        let after = match &change.after {
            Some(entry) if self.is_of_index => as_text(&self.objects.of_file(path).read(&entry.id)?)?,
            Some(_) => as_text(&disk::read(&self.repo.file(path), MAX_COMPARED_BYTES).ok()?)?,
            None => String::new(),
        };
        let before = match &change.before {
            Some(entry) => as_text(&self.objects.of_file(path).read(&entry.id)?)?,
            None => String::new(),
        };
        Some((before, after))
    }

    /// Every change as a unified diff, for a model. One that is not text, or not for its eyes, is only named.
    pub fn diff(&mut self, project: &Project, survey: &Survey) -> Result<String> {
        let mut diff = String::new();
        for (path, changed) in &survey.changes {
            let is_shown = self.is_tracked(path)? || project.may_show_untracked(survey, path);
            match self.texts(path, &changed.change) {
                Some((before, after)) if is_shown => diff += &ambit_core::basics::diff::unified(path, &before, &after),
                Some(_) => diff += &format!("{path} is not shown: git does not track it, and it may be private.\n"),
                None => diff += &format!("{path} {}, and is not shown.\n", changed.change.describe(changed.is_binary)),
            }
        }
        Ok(diff)
    }

    fn is_binary(&self, path: &RepoPath) -> bool {
        disk::read_text(&self.repo.file(path)).is_some_and(|text| text.contains('\0'))
    }

    /// Changes as the ledger keeps them.
    pub fn recorded<'a>(&mut self, changes: impl Iterator<Item = (&'a RepoPath, &'a Change)>) -> Vec<RecordedChange> {
        let mut earlier = std::mem::take(&mut self.judged.lines);
        let record = |(path, change): (&RepoPath, &Change)| {
            let lines = match earlier.remove(path).filter(|(known, _)| known == change) {
                Some((_, lines)) => lines,
                None => self.texts(path, change).map(|(before, after)| ChangedLines::between(&before, &after)),
            };
            self.judged.lines.insert(path.clone(), (change.clone(), lines.clone()));
            RecordedChange { path: path.clone(), change: change.clone(), lines }
        };
        changes.map(record).collect()
    }

    /// The same, with both sides stored, so that later merges and reverts can read them.
    pub fn record_and_keep(&mut self, survey: &Survey, paths: Option<&[RepoPath]>) -> Result<Vec<RecordedChange>> {
        let chosen =
            survey.changes.iter().filter(|(path, _)| paths.is_none_or(|paths| paths.binary_search(path).is_ok()));
        let recorded = self.recorded(chosen.map(|(path, changed)| (path, &changed.change)));
        self.keep(recorded.iter().flat_map(|it| [(&it.path, &it.change.before), (&it.path, &it.change.after)]))?;
        Ok(recorded)
    }

    fn find_test(&mut self, test: &TestRef) -> Result<TestLookup> {
        let entry = self.on_disk(&test.file)?;
        if let Some((_, lookup)) = self.judged.tests.get(test).filter(|(known, _)| Some(known) == entry.as_ref()) {
            return Ok(lookup.clone());
        }
        let text = disk::read_text(&self.repo.file(&test.file));
        let lookup = match (text, self.counts(&test.file)?) {
            (Some(text), true) => Source::new(&test.file, text).find_test(test),
            (Some(_), false) => TestLookup::Ignored,
            (None, _) => TestLookup::NoFile,
        };
        self.judged.tests.extend(entry.map(|entry| (test.clone(), (entry, lookup.clone()))));
        Ok(lookup)
    }

    /// All that an editor needs to judge keystrokes in a file without asking again.
    pub fn open_file(&mut self, path: &RepoPath) -> Result<OnDisk> {
        let file = self.repo.file(path);
        let text = if file.exists() { disk::read_text(&file) } else { Some(String::new()) };
        let base = self.in_base(path)?;
        // An unchanged file is its own base, with any filter's work already done.
        let base_text = match &base {
            _ if base == self.on_disk(path)? => text.clone(),
            Some(entry) => self.objects.of_file(path).read(&entry.id).map(|bytes| text::decode(&bytes)),
            None => Some(String::new()),
        };
        Ok(OnDisk {
            counts: self.counts(path)? && self.nested_repository(path).is_none(),
            base,
            base_text: base_text.map(|text| Source::new(path, text)),
            text: text.filter(|text| !text.contains([char::REPLACEMENT_CHARACTER, '\0'])).map(Arc::from),
        })
    }
}

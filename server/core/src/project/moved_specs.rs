//! Finds where a spec went that tasks name, and that is no longer there.
//!
//! A spec is known by its content. A file that was there beside it is another spec, however alike the two are.

use super::Project;
use super::openspec_paths::{DeltaPath, archive_of, without_date};
use super::whereabouts::numbered_alike;
use crate::authored::document::{Delta, Document, IdKind, Move, Requirement, likeness};
use crate::basics::id::{Digest, ObjectId};
use crate::basics::path::RepoPath;
use crate::stored::record::StatedRequirement;
use std::collections::BTreeSet;
use std::sync::Arc;

/// A requirement that is this much like an old one with its id is that one, edited.
const ALIKE: f64 = 0.6;

/// What a search asks of the work tree and of git. Where git can't answer, a spec stays missing, which is drift.
pub trait SpecSearch {
    fn read(&mut self, path: &RepoPath) -> Arc<Document>;
    /// What is directly in a folder of the work tree.
    fn children(&mut self, folder: &RepoPath) -> Vec<RepoPath>;
    /// The Markdown files of the work tree that git does not ignore.
    fn markdown_files(&mut self) -> BTreeSet<RepoPath>;
    /// The latest commit of HEAD's history that has this file.
    fn last_commit_with(&mut self, path: &RepoPath) -> Option<ObjectId>;
    fn markdown_files_in(&mut self, commit: &ObjectId) -> BTreeSet<RepoPath>;
    fn text_in(&mut self, commit: &ObjectId, path: &RepoPath) -> Option<String>;
    /// Whether any commit of HEAD's history has these words in this file.
    fn has_ever_said(&mut self, path: &RepoPath, words: &str) -> bool;
}

impl Project {
    /// Notes where each of the `named` documents went that is missing, and adds what is there to `documents`.
    /// While none is missing, and no name is gone from an OpenSpec spec, this asks nothing.
    pub fn follow_moved_specs(&mut self, named: &BTreeSet<RepoPath>, search: &mut impl SpecSearch) {
        for path in named {
            if !self.documents.get(path).is_some_and(|document| document.is_missing) {
                continue;
            }
            let Some(to) = self.destination(path, search) else { continue };
            let merged_into = merged_into(path, &to, search);
            for found in merged_into.iter().chain([&to]) {
                self.add_document(found, search);
            }
            let left_behind = Document::moved(Move { to, merged_into });
            Arc::make_mut(&mut self.documents).insert(path.clone(), Arc::new(left_behind));
        }
        for main_spec in self.specs_that_lost_a_name() {
            for delta in archived_deltas(&main_spec, search) {
                if !search.read(&delta).renamings.is_empty() {
                    self.add_document(&delta, search);
                }
            }
        }
    }

    fn add_document(&mut self, path: &RepoPath, search: &mut impl SpecSearch) {
        Arc::make_mut(&mut self.documents).entry(path.clone()).or_insert_with(|| search.read(path));
    }

    fn specs_that_lost_a_name(&self) -> BTreeSet<RepoPath> {
        let mut specs = BTreeSet::new();
        if !self.documents.keys().any(|path| archive_of(path).is_some()) {
            return specs;
        }
        for (task, written) in self.named_requirements() {
            let Some(named) = self.named_address(task, written) else { continue };
            let spec = self.merged_into(&named.path).unwrap_or(&named.path);
            if archive_of(spec).is_some() && self.find(&named, None).is_none() {
                specs.insert(spec.clone());
            }
        }
        specs
    }

    fn destination(&self, path: &RepoPath, search: &mut impl SpecSearch) -> Option<RepoPath> {
        let mut archived = archived_as(path, search);
        if archived.len() == 1 {
            return archived.pop();
        }
        let commit = search.last_commit_with(path);
        let mut candidates = search.markdown_files();
        let mut lost = LostSpec { path, last_version: None, recorded: self.recorded_wordings_in(path) };
        if let Some(commit) = &commit {
            candidates = &candidates - &search.markdown_files_in(commit);
            lost.last_version = search.text_in(commit, path).map(|text| Document::parse(&text));
        }
        // Most specs keep their folder's name, which spares reading every other file.
        let (filed, others): (Vec<RepoPath>, _) = candidates.into_iter().partition(|new| is_filed_as(path, new));
        if let Some(found) = lost.best_of(filed, search) {
            return Some(found);
        }
        if lost.recorded.is_empty() { None } else { lost.best_of(others, search) }
    }

    /// What tasks have on record of the requirements in this file, each with its id.
    fn recorded_wordings_in(&self, path: &RepoPath) -> Vec<(&str, &StatedRequirement)> {
        let mut recorded = vec![];
        for (task, written) in self.named_requirements() {
            if let Some(named) = self.named_address(task, written)
                && named.path == *path
                && let Some(stated) = self.recorded_wording(task).and_then(|wording| wording.get(written))
            {
                recorded.push((named.id, stated));
            }
        }
        recorded
    }
}

/// All that is known of a spec that is missing.
struct LostSpec<'a> {
    path: &'a RepoPath,
    /// There is none if it was never committed, or if its history was squashed or left out of a clone.
    last_version: Option<Document>,
    recorded: Vec<(&'a str, &'a StatedRequirement)>,
}

impl LostSpec<'_> {
    /// Of two that fit equally well, neither is taken.
    fn best_of(&self, candidates: Vec<RepoPath>, search: &mut impl SpecSearch) -> Option<RepoPath> {
        let mut fitting = vec![];
        for path in candidates {
            let document = search.read(&path);
            if self.fits_last_version(&path, &document) || self.fits_records(&path, &document) {
                fitting.push((self.closeness(&path, &document), path));
            }
        }
        fitting.sort();
        let (closeness, best) = fitting.pop()?;
        if fitting.last().is_some_and(|(second, _)| *second == closeness) { None } else { Some(best) }
    }

    fn fits_last_version(&self, path: &RepoPath, document: &Document) -> bool {
        let Some(old) = &self.last_version else { return false };
        let says_the_same = |(old, now): (&Requirement, &Requirement)| old.meaning == now.meaning;
        let is_whole = old.requirements.len() > 1
            && old.requirements.len() == document.requirements.len()
            && old.requirements.iter().zip(&document.requirements).all(says_the_same);
        if !is_whole && !is_filed_as(self.path, path) && old.title() != document.title() {
            return false;
        }
        let kept = old.requirements.iter().filter(|it| states(document, &it.id, &it.text, Some(&it.meaning))).count();
        kept > 0 && kept * 2 >= old.requirements.len()
    }

    fn fits_records(&self, path: &RepoPath, document: &Document) -> bool {
        let is_kept = |(id, old): &&(&str, &StatedRequirement)| states(document, id, &old.text, old.meaning.as_ref());
        let kept = self.recorded.iter().filter(is_kept).count();
        if kept == 0 || kept * 2 < self.recorded.len() {
            return false;
        }
        let opening = document.opening();
        let is_recognised = |(_, old): &(&str, &StatedRequirement)| match &old.opening {
            Some(recorded) => *recorded == opening,
            None => self.last_version.is_none() && self.path.name() == path.name(),
        };
        is_filed_as(self.path, path) || self.recorded.iter().any(is_recognised)
    }

    fn closeness(&self, path: &RepoPath, document: &Document) -> (usize, bool) {
        let meanings: BTreeSet<&Digest> = document.requirements.iter().map(|it| &it.meaning).collect();
        let recorded = self.recorded.iter().filter_map(|(_, old)| old.meaning.as_ref());
        let last = self.last_version.iter().flat_map(|old| &old.requirements).map(|it| &it.meaning);
        (recorded.chain(last).filter(|old| meanings.contains(old)).count(), self.path.name() == path.name())
    }
}

/// Whether the document has this requirement, as it was or edited a little.
fn states(document: &Document, id: &str, text: &str, meaning: Option<&Digest>) -> bool {
    let is_it = |now: &Requirement| Some(&now.meaning) == meaning || likeness(&now.text, text) >= ALIKE;
    document.requirement(id).is_some_and(is_it) || meaning.is_some_and(|it| numbered_alike(document, it).count() > 0)
}

/// Whether `new` is what `old` would become if its folder were put away in another.
fn is_filed_as(old: &RepoPath, new: &RepoPath) -> bool {
    if let (Some(old), Some(new)) = (DeltaPath::of(old), DeltaPath::of(new)) {
        return without_date(old.change) == without_date(new.change) && old.main_spec() == new.main_spec();
    }
    let (Some(old_folder), Some(new_folder)) = (old.parent(), new.parent()) else { return false };
    let is_put_away = new.folders().count() > old.folders().count() || new.as_str().contains("archive");
    is_put_away && old.name() == new.name() && without_date(old_folder.name()) == without_date(new_folder.name())
}

/// The places in OpenSpec's archive that have a change of the same name, with this delta.
fn archived_as(path: &RepoPath, search: &mut impl SpecSearch) -> Vec<RepoPath> {
    let Some(delta) = DeltaPath::of(path) else { return vec![] };
    let mut archived = archived_deltas(&delta.main_spec(), search);
    archived.retain(|new| is_filed_as(path, new) && !search.read(new).is_missing);
    archived
}

/// Where each archived change would have its delta to this spec.
fn archived_deltas(main_spec: &RepoPath, search: &mut impl SpecSearch) -> Vec<RepoPath> {
    let Some((archive, delta)) = archive_of(main_spec) else { return vec![] };
    search.children(&archive).iter().map(|change| change.join(delta)).collect()
}

/// The spec that a delta was merged into when it went from `old` to `new`. A change can be archived with no merge.
fn merged_into(old: &RepoPath, new: &RepoPath, search: &mut impl SpecSearch) -> Option<RepoPath> {
    let delta = DeltaPath::of(new)?;
    if !delta.is_archived {
        return None;
    }
    let main_spec = delta.main_spec();
    let spec = search.read(&main_spec);
    let change = search.read(new);
    let meaning_in = |spec: &Document, name: &str| spec.requirement(name).map(|stated| stated.meaning.clone());
    let shows_merge = |it: &Requirement| match it.kind {
        IdKind::Name(Delta::Added) => spec.requirement(&it.id).is_some(),
        _ => meaning_in(&spec, &it.id).as_ref() == Some(&it.meaning),
    };
    if change.requirements.iter().any(shows_merge)
        || spec.prose.contains(&format!("change {}", without_date(delta.change)))
    {
        return Some(main_spec);
    }
    // The spec has nothing of the change. Either it never had, or it has been edited since.
    let commit = search.last_commit_with(old);
    let before = commit.as_ref().map(|commit| Document::parse(&search.text_in(commit, &main_spec).unwrap_or_default()));
    let is_unapplied = |it: &Requirement| it.kind == IdKind::Name(Delta::Added) && spec.requirement(&it.id).is_none();
    let was_edited = |it: &Requirement| match (meaning_in(&spec, &it.id), &before) {
        (None, _) => search.has_ever_said(&main_spec, &format!("Requirement: {}", it.id)),
        (now, Some(before)) => now != meaning_in(before, &it.id),
        (Some(_), None) => !change.requirements.iter().any(is_unapplied),
    };
    if change.requirements.iter().any(was_edited) { Some(main_spec) } else { None }
}

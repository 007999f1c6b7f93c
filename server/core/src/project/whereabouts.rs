//! Finds the requirement that a task names where it now stands. Its spec may have moved, OpenSpec may have merged or
//! renamed it, and Kiro's numbers shift when a criterion is put in above.

use super::Project;
use super::openspec_paths::{DeltaPath, archive_of};
use super::requirement::RequirementAddress;
use crate::authored::document::{Delta, Document, IdKind, Requirement, likeness};
use crate::basics::id::Digest;
use crate::basics::path::RepoPath;
use crate::stored::record::StatedRequirement;

/// A criterion that was both moved and edited is known by being this much like the old one, while what now has its
/// number is no more like that than `UNLIKE`.
const ALIKE: f64 = 0.8;
const UNLIKE: f64 = 0.6;

#[derive(Clone, Copy)]
pub(super) struct Found<'a> {
    pub path: &'a RepoPath,
    pub document: &'a Document,
    pub requirement: &'a Requirement,
    /// The archived delta that the task named, where this is the requirement that it was merged into.
    pub delta: Option<(&'a RepoPath, &'a Requirement)>,
}

impl<'a> Found<'a> {
    /// An edit to the archived delta changes this, just as one to the spec does.
    pub fn meaning(&self) -> Digest {
        match self.delta {
            Some((_, delta)) if delta.meaning != self.requirement.meaning => {
                Digest::of(&(&self.requirement.meaning, &delta.meaning))
            }
            _ => self.requirement.meaning.clone(),
        }
    }

    pub fn says(&self, recorded: &StatedRequirement) -> bool {
        match &recorded.meaning {
            Some(meaning) => *meaning == self.meaning(),
            None => self.document.says_as_early_text(self.requirement, &recorded.text),
        }
    }

    /// What a record holds of it.
    pub fn stated(&self) -> StatedRequirement {
        let text = self.requirement.text.clone();
        let copies = match self.requirement.kind {
            IdKind::Criterion | IdKind::Number => numbered_alike(self.document, &self.requirement.meaning).count() - 1,
            _ => 0,
        };
        StatedRequirement {
            hash: Digest::of_bytes(text.as_bytes()),
            text,
            meaning: Some(self.meaning()),
            opening: Some(self.document.opening()),
            copies,
        }
    }

    /// Of the requirement and its archived delta, the one that no longer says what was `recorded`.
    pub fn changed_part(&self, recorded: Option<&StatedRequirement>) -> (&'a RepoPath, &'a Requirement) {
        let meaning = recorded.and_then(|recorded| recorded.meaning.as_ref());
        match self.delta {
            Some(delta) if meaning == Some(&self.requirement.meaning) => delta,
            _ => (self.path, self.requirement),
        }
    }
}

impl Project {
    /// Where the file that a task names as `path` now is.
    pub(super) fn current_path<'a>(&'a self, path: &'a RepoPath) -> &'a RepoPath {
        self.documents.get(path).and_then(|document| document.moved.as_ref()).map_or(path, |moved| &moved.to)
    }

    /// The spec that the delta which was at `path` has been merged into.
    pub(super) fn merged_into(&self, path: &RepoPath) -> Option<&RepoPath> {
        self.documents.get(path)?.moved.as_ref()?.merged_into.as_ref()
    }

    /// With no `recorded` wording to go by, a number is taken as it stands.
    pub(super) fn find(&self, named: &RequirementAddress, recorded: Option<&StatedRequirement>) -> Option<Found<'_>> {
        let in_place = self.stated_in(self.current_path(&named.path), named.id);
        if let Some(main_spec) = self.merged_into(&named.path) {
            return self.merged(in_place?, main_spec);
        }
        match recorded {
            Some(recorded) if named.is_positional() && !in_place.is_some_and(|found| found.says(recorded)) => {
                self.renumbered(named, recorded, in_place).or(in_place)
            }
            _ => in_place,
        }
    }

    /// Follows the renamings of archived changes.
    fn stated_in(&self, path: &RepoPath, id: &str) -> Option<Found<'_>> {
        let (path, document) = self.documents.get_key_value(path)?;
        let found = |requirement| Found { path, document, requirement, delta: None };
        if let Some(requirement) = document.requirement(id) {
            return Some(found(requirement));
        }
        archive_of(path)?;
        let mut name = id;
        // The paths of archived changes sort by date, but not within a day.
        let changes = self.documents.iter().filter(|(delta, _)| {
            DeltaPath::of(delta).is_some_and(|delta| delta.is_archived && delta.main_spec() == *path)
        });
        for _ in 0..changes.clone().count() {
            name = changes.clone().rev().find_map(|(_, change)| change.new_name_of(name))?;
            if let Some(requirement) = document.requirement(name) {
                return Some(found(requirement));
            }
        }
        None
    }

    fn merged<'a>(&'a self, archived: Found<'a>, main_spec: &RepoPath) -> Option<Found<'a>> {
        let delta = Some((archived.path, archived.requirement));
        let in_spec = self.stated_in(main_spec, &archived.requirement.id).map(|found| Found { delta, ..found });
        match archived.requirement.kind {
            IdKind::Name(Delta::Added | Delta::Modified) => in_spec,
            // A requirement that is back in the spec undoes its removal.
            IdKind::Name(Delta::Removed) => in_spec.or(Some(archived)),
            _ => Some(archived),
        }
    }

    fn renumbered<'a>(
        &'a self,
        named: &RequirementAddress,
        recorded: &StatedRequirement,
        in_place: Option<Found>,
    ) -> Option<Found<'a>> {
        let (path, document) = self.documents.get_key_value(self.current_path(&named.path))?;
        let found = |requirement| Found { path, document, requirement, delta: None };
        let meaning = recorded.meaning.as_ref()?;
        let same: Vec<&Requirement> = numbered_alike(document, meaning).collect();
        // A copy that was there all along must not stand in for the one that was edited.
        if same.len() > recorded.copies {
            let group = named.id.split('.').next();
            let in_own_group = same.iter().find(|same| same.id.split('.').next() == group);
            return in_own_group.or(same.first()).copied().map(found);
        }
        if in_place.is_some_and(|found| likeness(&found.requirement.text, &recorded.text) > UNLIKE) {
            return None;
        }
        let is_peer = |other: &&Requirement| {
            is_numbered(other) && other.id.contains('.') == named.id.contains('.') && other.meaning != *meaning
        };
        let peers = document.requirements.iter().filter(is_peer);
        let scored = peers.map(|peer| (likeness(&peer.text, &recorded.text), peer));
        let (score, nearest) = scored.max_by(|(a, _), (b, _)| a.total_cmp(b))?;
        if score >= ALIKE { Some(found(nearest)) } else { None }
    }
}

fn is_numbered(requirement: &Requirement) -> bool {
    matches!(requirement.kind, IdKind::Criterion | IdKind::Number)
}

pub(super) fn numbered_alike<'a>(document: &'a Document, meaning: &Digest) -> impl Iterator<Item = &'a Requirement> {
    document.requirements.iter().filter(move |other| is_numbered(other) && other.meaning == *meaning)
}

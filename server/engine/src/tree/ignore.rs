//! Which untracked paths are nobody's change. The ignore rules that count are those of the base, so
//! that a new rule can't hide a stray. Git can only apply the current ones, so they are matched here.

use super::WorkTree;
use crate::disk;
use crate::error::Result;
use crate::git::{Repo, Settings};
use ambit_core::basics::path::RepoPath;
use ambit_core::lang::litter;
use ambit_core::stored::base::{Baseline, Blobs, UntrackedIgnoreRules};
use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::{Pattern, wildmatch};
use std::collections::HashMap;

const GITIGNORE: &str = ".gitignore";

/// An ignore rule may hold only for folders.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PathKind {
    File,
    Folder,
}

pub struct Rules {
    at_base: RuleSet,
    now: RuleSet,
}

struct RuleSet {
    case: Case,
    excludes: Vec<Pattern>,
    /// Each folder's `.gitignore`, read when first needed.
    folders: HashMap<RepoPath, Vec<Pattern>>,
}

/// False when a change to `path` surely counts. It asks git nothing.
pub fn may_be_left_out(repo: &Repo, baseline: &Baseline, path: &RepoPath) -> bool {
    let mut rules = RuleSet::new(Case::Fold, &baseline.ignore_rules.excludes);
    rules.read_from_disk(repo, path);
    let is_ignored = |path: &RepoPath, kind| rules.ignores(path, kind) || baseline.left_out.contains(path);
    if litter::is_editor_file(path.name()) || is_ignored(path, PathKind::File) {
        return true;
    }
    inner_folders(path).any(|folder| {
        is_ignored(&folder, PathKind::Folder) || litter::is_tool_folder(folder.name()) || has_tool_marker(repo, &folder)
    })
}

impl WorkTree {
    /// Whether an untracked path, or a folder that holds it, is left out.
    pub fn is_left_out(&mut self, path: &RepoPath, kind: PathKind) -> Result<bool> {
        for folder in inner_folders(path) {
            if self.leaves_out(&folder, PathKind::Folder)? {
                return Ok(true);
            }
        }
        self.leaves_out(path, kind)
    }

    /// Whether a rule leaves out this very path.
    pub(super) fn leaves_out(&mut self, path: &RepoPath, kind: PathKind) -> Result<bool> {
        let name = path.name();
        let is_litter = match kind {
            PathKind::Folder => litter::is_tool_folder(name) || self.belongs_to_a_tool(path)?,
            PathKind::File => litter::is_editor_file(name),
        };
        if is_litter {
            return Ok(true);
        }
        let Some(baseline) = self.baseline.clone() else { return Ok(self.is_ignored_now(path, kind)) };
        for folder in path.folders() {
            if !self.ignore.at_base.folders.contains_key(&folder) {
                let text = self.gitignore_at_base(&baseline, &folder)?;
                self.ignore.at_base.folders.insert(folder, patterns(&text));
            }
        }
        let is_usual_output =
            if kind == PathKind::Folder { litter::is_usual_output_folder } else { litter::is_usual_output_file };
        Ok(self.ignore.at_base.ignores(path, kind)
            || baseline.left_out.contains(path)
            || (is_usual_output(name) && self.is_ignored_now(path, kind)))
    }

    /// Whether git now ignores a file that counts.
    pub(super) fn is_hidden(&mut self, path: &RepoPath) -> Result<bool> {
        if self.is_tracked(path)? {
            return Ok(false);
        }
        Ok(self.is_ignored_now(path, PathKind::File)
            || inner_folders(path).any(|folder| self.is_ignored_now(&folder, PathKind::Folder)))
    }

    /// The rules that this scan met and that no commit or overlay holds.
    pub(super) fn untracked_ignore_rules(&mut self) -> Result<UntrackedIgnoreRules> {
        let mut rules = UntrackedIgnoreRules { excludes: self.settings.excludes(), ..Default::default() };
        let with_rules = self.ignore.now.folders.iter().filter(|(_, patterns)| !patterns.is_empty());
        let folders: Vec<RepoPath> = with_rules.map(|(folder, _)| folder.clone()).collect();
        for folder in folders {
            if self.on_disk(&folder.join(GITIGNORE))?.is_none() {
                let text = gitignore_on_disk(&self.repo, &folder);
                rules.folders.insert(folder, text);
            }
        }
        Ok(rules)
    }

    fn gitignore_at_base(&mut self, baseline: &Baseline, folder: &RepoPath) -> Result<Vec<u8>> {
        let file = folder.join(GITIGNORE);
        if let Some(entry) = self.in_base(&file)? {
            return Ok(self.objects.of_file(&file).read(&entry.id).map(|text| text.to_vec()).unwrap_or_default());
        }
        // A submodule's rules are its own affair.
        if self.repo.file(&file).exists() && self.nested_repository(&file).is_some() {
            return Ok(gitignore_on_disk(&self.repo, folder).into_bytes());
        }
        Ok(baseline.ignore_rules.folders.get(folder).cloned().unwrap_or_default().into_bytes())
    }

    /// Whether an untracked folder is a cache, a virtual environment or another work tree of this repository.
    fn belongs_to_a_tool(&mut self, folder: &RepoPath) -> Result<bool> {
        if self.objects.has_folder(self.head.commit.as_ref(), folder)? {
            return Ok(false);
        }
        let dir = self.repo.file(folder);
        Ok(has_tool_marker(&self.repo, folder)
            || disk::read_text(&dir.join(GITIGNORE))
                .is_some_and(|text| litter::hides_tool_output(folder.name(), &text))
            || Repo::at(&dir).is_some_and(|nested| nested.common_dir() == self.repo.common_dir()))
    }

    fn is_ignored_now(&mut self, path: &RepoPath, kind: PathKind) -> bool {
        self.ignore.now.read_from_disk(&self.repo, path);
        self.ignore.now.ignores(path, kind)
    }
}

impl Rules {
    pub fn new(settings: &Settings, baseline: Option<&Baseline>) -> Self {
        let case = if settings.ignores_case { Case::Fold } else { Case::Sensitive };
        let excludes_at_base = baseline.map_or("", |baseline| &baseline.ignore_rules.excludes);
        Self { at_base: RuleSet::new(case, excludes_at_base), now: RuleSet::new(case, &settings.excludes()) }
    }
}

impl RuleSet {
    fn new(case: Case, excludes: &str) -> Self {
        Self { case, excludes: patterns(excludes.as_bytes()), folders: HashMap::new() }
    }

    /// Reads the rules of each folder above `path` that it does not know yet.
    fn read_from_disk(&mut self, repo: &Repo, path: &RepoPath) {
        for folder in path.folders() {
            self.folders
                .entry(folder)
                .or_insert_with_key(|folder| patterns(gitignore_on_disk(repo, folder).as_bytes()));
        }
    }

    /// The deepest `.gitignore` with a rule for the path decides.
    fn ignores(&self, path: &RepoPath, kind: PathKind) -> bool {
        for folder in path.folders() {
            if let Some(patterns) = self.folders.get(&folder)
                && let Some(relative) = path.below(folder.as_str())
                && let Some(rule) = self.last_match(patterns, relative, kind)
            {
                return !rule.is_negative();
            }
        }
        self.last_match(&self.excludes, path.as_str(), kind).is_some_and(|rule| !rule.is_negative())
    }

    fn last_match<'a>(&self, patterns: &'a [Pattern], relative: &str, kind: PathKind) -> Option<&'a Pattern> {
        if patterns.is_empty() {
            return None;
        }
        let relative = RepoPath::known(relative).to_bytes();
        let name_at = relative.iter().rposition(|&byte| byte == b'/').map(|slash| slash + 1);
        let is_folder = Some(kind == PathKind::Folder);
        let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
        patterns.iter().rfind(|pattern| {
            pattern.matches_repo_relative_path(relative.as_slice().into(), name_at, is_folder, self.case, mode)
        })
    }
}

fn patterns(text: &[u8]) -> Vec<Pattern> {
    gix_ignore::parse(text, false).map(|(pattern, ..)| pattern).collect()
}

fn gitignore_on_disk(repo: &Repo, folder: &RepoPath) -> String {
    disk::read_text(&repo.file(&folder.join(GITIGNORE))).unwrap_or_default()
}

fn has_tool_marker(repo: &Repo, folder: &RepoPath) -> bool {
    let dir = repo.file(folder);
    litter::FOLDER_MARKERS.iter().any(|marker| dir.join(marker).exists())
}

/// The folders that hold `path`, apart from the root.
fn inner_folders(path: &RepoPath) -> impl Iterator<Item = RepoPath> {
    path.folders().filter(|folder| !folder.is_root())
}

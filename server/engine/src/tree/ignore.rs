//! Matches paths against ignore rules: today's, and those of the base. Git can only apply today's, so both are
//! matched here.

use super::nested;
use crate::disk;
use crate::git::{Repo, Settings};
use ambit_core::basics::path::RepoPath;
use ambit_core::stored::base::{Baseline, Blobs};
use ambit_core::survey::comparison::BaseSide;
use ambit_core::survey::facts::{Commits, PathKind};
use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::{Pattern, wildmatch};
use std::collections::hash_map::{Entry, HashMap};

pub const GITIGNORE: &str = ".gitignore";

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

pub fn gitignore_on_disk(repo: &Repo, folder: &RepoPath) -> String {
    disk::read_text(&repo.file(&folder.join(GITIGNORE))).unwrap_or_default()
}

impl Rules {
    pub fn new(settings: &Settings, baseline: Option<&Baseline>) -> Self {
        let case = if settings.ignores_case { Case::Fold } else { Case::Sensitive };
        let excludes_at_base = baseline.map_or("", |baseline| &baseline.ignore_rules.excludes);
        Self { at_base: RuleSet::new(case, excludes_at_base), now: RuleSet::new(case, &settings.excludes()) }
    }

    /// Today's rules as far as they can be known without git's config. Case is ignored, so that they match no less.
    pub fn without_git(baseline: &Baseline) -> Self {
        Self { at_base: RuleSet::new(Case::Fold, ""), now: RuleSet::new(Case::Fold, &baseline.ignore_rules.excludes) }
    }

    pub fn match_now(&mut self, repo: &Repo, path: &RepoPath, kind: PathKind) -> bool {
        self.now.read_from_disk(repo, path);
        self.now.ignores(path, kind)
    }

    pub fn match_at_base<C: Commits>(
        &mut self,
        repo: &Repo,
        base_side: &mut BaseSide<C>,
        path: &RepoPath,
        kind: PathKind,
    ) -> Result<bool, C::Error> {
        for folder in path.folders() {
            if let Entry::Vacant(unread) = self.at_base.folders.entry(folder) {
                let text = gitignore_at_base(repo, base_side, unread.key())?;
                unread.insert(patterns(&text));
            }
        }
        Ok(self.at_base.ignores(path, kind))
    }

    /// The folders met so far that have rules of their own today.
    pub fn folders_with_rules(&self) -> Vec<RepoPath> {
        let with_rules = self.now.folders.iter().filter(|(_, patterns)| !patterns.is_empty());
        with_rules.map(|(folder, _)| folder.clone()).collect()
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

fn gitignore_at_base<C: Commits>(
    repo: &Repo,
    base_side: &mut BaseSide<C>,
    folder: &RepoPath,
) -> Result<Vec<u8>, C::Error> {
    let file = folder.join(GITIGNORE);
    if let Some(entry) = base_side.in_base(&file)? {
        return Ok(base_side.commits.of_file(&file).read(&entry.id).map(|text| text.to_vec()).unwrap_or_default());
    }
    // A submodule's rules are its own affair.
    if repo.file(&file).exists() && nested::repository_holding(repo, &file).is_some() {
        return Ok(gitignore_on_disk(repo, folder).into_bytes());
    }
    let untracked = base_side.baseline.and_then(|baseline| baseline.ignore_rules.folders.get(folder));
    Ok(untracked.cloned().unwrap_or_default().into_bytes())
}

//! Which untracked paths are nobody's change. The ignore rules that count are those of the base, so
//! that a new rule can't hide a stray. Git can only apply the current ones; its matcher is used.

use super::WorkTree;
use crate::disk;
use crate::error::Result;
use crate::git::Repo;
use crate::git::Settings;
use ambit_core::basics::path::RepoPath;
use ambit_core::lang::litter;
use ambit_core::stored::base::{Baseline, Blobs, UntrackedIgnoreRules};
use gix_ignore::glob::{Pattern, pattern::Case, wildmatch};
use std::collections::HashMap;

pub struct Rules {
    case: Case,
    at_base: RuleSet,
    now: RuleSet,
}

#[derive(Default)]
struct RuleSet {
    excludes: Vec<Pattern>,
    /// Each folder's `.gitignore`, read when first needed.
    folders: HashMap<RepoPath, Vec<Pattern>>,
}

impl Rules {
    pub fn new(settings: &Settings, baseline: Option<&Baseline>) -> Self {
        let with_excludes = |text: &str| RuleSet { excludes: patterns(text.as_bytes()), ..RuleSet::default() };
        Self {
            case: if settings.ignores_case { Case::Fold } else { Case::Sensitive },
            at_base: with_excludes(baseline.map_or("", |baseline| &baseline.ignore_rules.excludes)),
            now: with_excludes(&settings.excludes()),
        }
    }
}

impl RuleSet {
    /// The deepest `.gitignore` with a rule for the path decides, and in it the last such rule.
    fn ignores(&self, path: &RepoPath, is_folder: bool, case: Case) -> bool {
        let decide = |patterns: &[Pattern], relative: &str| {
            let relative = RepoPath::known(relative).to_bytes();
            let name_at = relative.iter().rposition(|&byte| byte == b'/').map(|slash| slash + 1);
            let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
            let matches = |p: &&Pattern| {
                p.matches_repo_relative_path(relative.as_slice().into(), name_at, Some(is_folder), case, mode)
            };
            patterns.iter().rfind(matches).map(|pattern| !pattern.is_negative())
        };
        let mut folders =
            path.folders().filter_map(|folder| Some((self.folders.get(&folder)?, path.below(folder.as_str())?)));
        let by_folder = folders
            .find_map(|(patterns, relative)| if patterns.is_empty() { None } else { decide(patterns, relative) });
        by_folder.or_else(|| decide(&self.excludes, path.as_str())).unwrap_or(false)
    }
}

fn patterns(text: &[u8]) -> Vec<Pattern> {
    gix_ignore::parse(text, false).map(|(pattern, ..)| pattern).collect()
}

/// False when a change to `path` surely counts. It asks git nothing.
pub fn may_be_left_out(repo: &Repo, baseline: &Baseline, path: &RepoPath) -> bool {
    let read = |folder: RepoPath| {
        Some((patterns(disk::read_text(&repo.file(&folder.join(".gitignore")))?.as_bytes()), folder))
    };
    let folders = path.folders().filter_map(read).map(|(patterns, folder)| (folder, patterns)).collect();
    let rules = RuleSet { excludes: patterns(baseline.ignore_rules.excludes.as_bytes()), folders };
    let is_out =
        |path: &RepoPath, is_folder| rules.ignores(path, is_folder, Case::Fold) || baseline.left_out.contains(path);
    let is_a_tools = |folder: &RepoPath| {
        litter::is_tool_folder(folder.name())
            || litter::FOLDER_MARKERS.iter().any(|it| repo.file(&folder.join(it)).exists())
    };
    litter::is_editor_file(path.name())
        || is_out(path, false)
        || path.folders().filter(|it| !it.is_root()).any(|it| is_out(&it, true) || is_a_tools(&it))
}

impl WorkTree {
    /// Whether an untracked path, or a folder that holds it, is left out.
    pub fn is_left_out(&mut self, path: &RepoPath, is_folder: bool) -> Result<bool> {
        for folder in path.folders().filter(|folder| !folder.is_root()) {
            if self.leaves_out(&folder, true)? {
                return Ok(true);
            }
        }
        self.leaves_out(path, is_folder)
    }

    /// Whether a rule leaves out this very path.
    pub(super) fn leaves_out(&mut self, path: &RepoPath, is_folder: bool) -> Result<bool> {
        let name = path.name();
        if if is_folder {
            litter::is_tool_folder(name) || self.belongs_to_a_tool(path)?
        } else {
            litter::is_editor_file(name)
        } {
            return Ok(true);
        }
        let Some(baseline) = self.baseline.clone() else { return Ok(self.is_ignored_now(path, is_folder)) };
        for folder in path.folders() {
            if !self.ignore.at_base.folders.contains_key(&folder) {
                let text = self.gitignore_at_base(&baseline, &folder)?;
                self.ignore.at_base.folders.insert(folder, patterns(&text));
            }
        }
        Ok(self.ignore.at_base.ignores(path, is_folder, self.ignore.case)
            || baseline.left_out.contains(path)
            || (litter::is_usual_output(name, is_folder) && self.is_ignored_now(path, is_folder)))
    }

    fn gitignore_at_base(&mut self, baseline: &Baseline, folder: &RepoPath) -> Result<Vec<u8>> {
        let file = folder.join(".gitignore");
        if let Some(entry) = self.in_base(&file)? {
            return Ok(self.objects.of_file(&file).read(&entry.id).map(|text| text.to_vec()).unwrap_or_default());
        }
        // A submodule's rules are its own affair.
        if self.repo.file(&file).exists() && self.nested_repository(&file).is_some() {
            return Ok(disk::read_text(&self.repo.file(&file)).unwrap_or_default().into_bytes());
        }
        Ok(baseline.ignore_rules.folders.get(folder).cloned().unwrap_or_default().into_bytes())
    }

    /// A cache, a virtual environment or another work tree of this repository.
    fn belongs_to_a_tool(&mut self, folder: &RepoPath) -> Result<bool> {
        if self.objects.has_folder(self.head.commit.as_ref(), folder)? {
            return Ok(false);
        }
        let dir = self.repo.file(folder);
        Ok(litter::FOLDER_MARKERS.iter().any(|marker| dir.join(marker).exists())
            || disk::read_text(&dir.join(".gitignore"))
                .is_some_and(|text| litter::hides_tool_output(folder.name(), &text))
            || Repo::at(&dir).is_some_and(|nested| nested.common_dir() == self.repo.common_dir()))
    }

    fn is_ignored_now(&mut self, path: &RepoPath, is_folder: bool) -> bool {
        for folder in path.folders() {
            let read = || {
                patterns(disk::read_text(&self.repo.file(&folder.join(".gitignore"))).unwrap_or_default().as_bytes())
            };
            if !self.ignore.now.folders.contains_key(&folder) {
                self.ignore.now.folders.insert(folder.clone(), read());
            }
        }
        self.ignore.now.ignores(path, is_folder, self.ignore.case)
    }

    /// Whether git now ignores a file that counts.
    pub(super) fn is_hidden(&mut self, path: &RepoPath) -> Result<bool> {
        let mut folders = path.folders().filter(|folder| !folder.is_root());
        Ok(!self.is_tracked(path)?
            && (self.is_ignored_now(path, false) || folders.any(|folder| self.is_ignored_now(&folder, true))))
    }

    /// The rules that this scan met and that no commit or overlay holds.
    pub(super) fn untracked_ignore_rules(&mut self) -> Result<UntrackedIgnoreRules> {
        let mut rules = UntrackedIgnoreRules { excludes: self.settings.excludes(), ..Default::default() };
        let met = self.ignore.now.folders.iter().filter(|(_, patterns)| !patterns.is_empty());
        for folder in met.map(|(folder, _)| folder.clone()).collect::<Vec<_>>() {
            let file = folder.join(".gitignore");
            if self.on_disk(&file)?.is_none() {
                rules.folders.insert(folder, disk::read_text(&self.repo.file(&file)).unwrap_or_default());
            }
        }
        Ok(rules)
    }
}

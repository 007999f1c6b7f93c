//! Putting files back to their base, and taking that back.

use super::{Outcome, Session};
use crate::disk::{self, MAX_COMPARED_BYTES};
use crate::error::Result;
use crate::git::records;
use crate::store::{Content, Transaction};
use crate::tree::WorkTree;
use ambit_core::change::Mode;
use ambit_core::decide;
use ambit_core::journal::Event;
use ambit_core::path::RepoPath;
use ambit_core::problem::Refusal;
use ambit_core::project::Project;
use ambit_core::text::{self, list, shell_word};

impl Session<'_> {
    /// From what is on disk to what a revert would leave, as a unified diff.
    pub fn preview_revert(&self, typed: &[String]) -> Result<String> {
        let (_, contents) = self.plan_revert(&self.project()?, typed)?;
        Ok(contents.iter().map(|(path, content)| self.diff(path, content)).collect())
    }

    pub fn revert(&self, typed: &[String]) -> Result<Outcome> {
        let transaction = Transaction::begin(&self.repo)?;
        self.may_revert(&transaction.project, typed)?;
        let (mut tree, contents) = self.plan_revert(&transaction.project, typed)?;
        transaction.commit_with(vec![Event::Reverted(tree.back_up(&contents)?)], tree.writes(&contents))?;
        let mut message =
            format!("Reverted {}. `ambit revert --undo` takes that back.", list(contents.iter().map(|(path, _)| path)));
        let unstaged = self.repo.git(&["diff", "--name-only", "--no-renames", "--no-relative", "-z"]).bytes()?;
        let was_clean = |path: &RepoPath| tree.baseline().is_none_or(|baseline| !baseline.overlay.contains_key(path));
        let is_reverted =
            |path: &RepoPath| contents.iter().any(|(reverted, _)| reverted == path) && !path.is_ambit_file();
        let staged: Vec<String> = records(&unstaged)
            .map(RepoPath::from_bytes)
            .filter(is_reverted)
            .filter(was_clean)
            .map(shell_word)
            .collect();
        if !staged.is_empty() {
            message += &format!(
                "\nThe change is still staged or committed. To take it out of git too, run `git add {}` and commit.",
                staged.join(" ")
            );
        }
        Ok(Outcome::said(message))
    }

    pub fn may_revert(&self, project: &Project, typed: &[String]) -> Result<()> {
        let words: Vec<String> = typed.iter().map(shell_word).collect();
        Ok(self.occasion(project)?.needs_person("revert a file", &format!("revert {}", words.join(" ")))?)
    }

    pub fn undo_revert(&self) -> Result<Outcome> {
        let transaction = Transaction::begin(&self.repo)?;
        let project = &transaction.project;
        self.occasion(project)?.needs_person("undo a revert", "revert --undo")?;
        let none = || Refusal::request("There is no revert to undo.", "`ambit log` shows what happened.");
        let last = project.journal.reverts.last().ok_or_else(none)?;
        let mut tree = WorkTree::open(&self.repo, project, None)?;
        let contents =
            tree.contents(last.iter().map(|it| (it.path.clone(), it.change.before.clone())).collect(), true)?;
        tree.check_way(&contents)?;
        let overwritten = tree.back_up(&contents)?;
        let is_edited = |(now, then): &(&_, &_)| decide::is_edited_since_revert(now, then);
        let edited = list(overwritten.iter().zip(last).filter(is_edited).map(|(now, _)| &now.path));
        let mut message = format!("Restored {}.", list(contents.iter().map(|(path, _)| path)));
        if !edited.is_empty() {
            message += &format!(
                "\n{edited} had changed since the revert. Another `ambit revert --undo` brings that version back."
            );
        }
        let event = if edited.is_empty() { Event::RevertUndone } else { Event::Reverted(overwritten) };
        transaction.commit_with(vec![event], tree.writes(&contents))?;
        Ok(Outcome::said(message))
    }

    fn plan_revert(&self, project: &Project, typed: &[String]) -> Result<(WorkTree, Vec<(RepoPath, Content)>)> {
        let (approved, sources): (Vec<RepoPath>, Vec<RepoPath>) =
            self.paths(typed)?.into_iter().partition(RepoPath::is_ambit_file);
        let mut tree = WorkTree::scan(&self.repo, project)?;
        let mut contents = vec![];
        for path in approved {
            let text = project.approved_text(&path)?;
            contents.push((path, Some((Mode::File, text.into_bytes()))));
        }
        if !sources.is_empty() {
            let (survey, mut bases) = (tree.survey(project)?, vec![]);
            for path in decide::select_changes(project, project.require_focus(None)?, &survey, &sources)? {
                let change = &survey.changes[&path].change;
                if change.before.iter().chain(&change.after).any(|entry| entry.mode == Mode::Submodule) {
                    let hint =
                        format!("Put it back with git, such as by `git submodule update {}`.", shell_word(&path));
                    return Err(Refusal::request(
                        format!("{path} is a repository of its own, which Ambit does not write to."),
                        hint,
                    )
                    .into());
                }
                bases.push((path, change.before.clone()));
            }
            contents.extend(tree.contents(bases, false)?);
        }
        tree.check_way(&contents)?;
        Ok((tree, contents))
    }

    fn diff(&self, path: &RepoPath, content: &Content) -> String {
        let file = self.repo.file(path);
        let now = disk::link_target(&file).or_else(|_| disk::read(&file, MAX_COMPARED_BYTES)).ok();
        let as_text = |bytes: Option<&Vec<u8>>| bytes.map(|bytes| text::decode(bytes)).unwrap_or_default();
        let (old, new) = (as_text(now.as_ref()), as_text(content.as_ref().map(|(_, bytes)| bytes)));
        if old == new || old.contains('\0') || new.contains('\0') || (now.is_none() && file.is_file()) {
            return format!("{path} is {}\n", if content.is_some() { "put back whole" } else { "deleted" });
        }
        ambit_core::diff::unified(path, &old, &new)
    }
}

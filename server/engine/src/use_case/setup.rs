//! Adds Ambit to a runtime's settings in the repository, and takes it out again.

use super::{Outcome, Session};
use crate::disk;
use crate::error::Result;
use crate::store::{Transaction, Writes};
use ambit_core::agent::Runtime;
use ambit_core::assist::Files;
use ambit_core::path::RepoPath;
use ambit_core::problem::{Code, Problem};
use ambit_core::text::MAX_WRITTEN_BYTES;
use ambit_core::text::{self, list};
use std::collections::BTreeMap;
use std::io;

impl Session<'_> {
    /// Nothing is written unless every file can be merged with.
    pub fn setup(&self, runtime: Runtime, is_wanted: bool) -> Result<Outcome> {
        let (name, project) = (runtime.name(), self.project()?);
        if !is_wanted {
            self.occasion(&project)?.needs_person("take Ambit's hooks out", &format!("setup {name} --remove"))?;
        }
        let others = Runtime::ALL.into_iter().filter(|other| !is_wanted && *other != runtime && self.has_hooks(*other));
        let shared: Vec<_> = others.flat_map(Runtime::parts).map(|(path, part)| (self.target(&path), part)).collect();
        let mut files: BTreeMap<RepoPath, (Vec<u8>, String)> = BTreeMap::new();
        for (path, part) in
            runtime.parts().into_iter().filter(|(path, part)| !shared.contains(&(self.target(path), part.clone())))
        {
            let refuse = |cause: String| {
                Problem::new(Code::InvalidFile, format!("Ambit can't edit this file, because {cause}."))
                    .in_file(&path)
                    .hint("Mend that, and run this again. Nothing was changed.")
            };
            let target = self.target(&path).ok_or_else(|| refuse("it is a link that leaves the repository".into()))?;
            let saved = match disk::read(&self.repo.file(&target), MAX_WRITTEN_BYTES) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(refuse(error.to_string()).into()),
                saved => saved.unwrap_or_default(),
            };
            let text = String::from_utf8(saved.clone()).map_err(|_| refuse("it is not UTF-8".into()))?;
            let (_, edited) = files.entry(target).or_insert((saved, text::decode(text.as_bytes())));
            *edited = part.set(edited, is_wanted).map_err(refuse)?;
        }
        files.retain(|_, (saved, edited)| text::decode(saved) != *edited);
        let mut writes = Writes::default();
        for (path, (_, edited)) in &files {
            match edited.is_empty() {
                true => drop(writes.0.insert(path.clone(), None)),
                false => writes.text(&self.repo, path, edited.clone()),
            }
        }
        Transaction::begin(&self.repo)?.commit_with(vec![], writes)?;
        let words: Vec<String> = files.keys().map(text::shell_word).collect();
        let strays = project.focus().filter(|_| !words.is_empty()).map(|focus| {
            format!("These are no part of task {}. `ambit disown {}` says so.", focus.id, words.join(" "))
        });
        Ok(Outcome::said(match (list(files.keys()), is_wanted) {
            (none, true) if none.is_empty() => format!("Ambit is set up for {name} already."),
            (none, false) if none.is_empty() => format!("Ambit is not set up for {name}."),
            (files, true) => format!(
                "Added Ambit to {files}.\n{} Then `ambit doctor` says whether the hooks fire.",
                runtime.trust_step()
            ),
            (files, false) => format!("Took Ambit out of {files}."),
        })
        .then(Outcome::said(strays.unwrap_or_default())))
    }

    pub(super) fn has_hooks(&self, runtime: Runtime) -> bool {
        self.repo.text(&runtime.hook_file()).is_some_and(|text| Runtime::is_installed_in(&text))
    }

    /// `CLAUDE.md` is often a link to `AGENTS.md`.
    fn target(&self, path: &RepoPath) -> Option<RepoPath> {
        self.repo.relative(&disk::real_path(&self.repo.file(path)))
    }
}

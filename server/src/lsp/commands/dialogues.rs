//! The parts of commands that ask the user something, or show something, on the way.

use super::{OpenFile, Run};
use crate::lsp::editor::Confirmation;
use crate::lsp::main_loop::Event;
use crate::lsp::note;
use ambit_core::basics::id::Digest;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::{excerpt, list};
use ambit_core::decide::unsaved_problem;
use ambit_core::problem::{Code, Problem, Refusal};
use ambit_engine::Result;
use ambit_engine::use_case::{self, Outcome};
use std::sync::mpsc::{self};

impl Run<'_> {
    pub(super) fn init(&self) -> Result<Outcome> {
        let (mut outcome, gates) =
            use_case::init(&self.session, self.request.arguments.unattended, crate::starters::STARTERS)?;
        let question = format!("These could be gates: {}. Run them now, and turn on those that pass?", list(&gates));
        if !gates.is_empty() && self.editor.confirm(&question, "Try them") == Confirmation::Yes {
            outcome.message += &format!("\n{}", use_case::try_gates(&self.session)?.message);
        }
        Ok(outcome)
    }

    /// Shows the proposals with their evidence, and asks of each in turn.
    pub(super) fn learn(&self) -> Result<Outcome> {
        let proposals = use_case::rule_proposals(&self.session.store)?;
        let text = ambit_core::review::learn::describe(&proposals);
        let mut outcome = if proposals.is_empty() {
            Outcome { message: text, ..Outcome::default() }
        } else {
            self.show("proposals.txt", "What is proposed", &text)?
        };
        let buttons = [
            ("Accept", use_case::ProposalAnswer::Accept),
            ("Edit", use_case::ProposalAnswer::Edit),
            ("Reject", use_case::ProposalAnswer::Reject),
        ];
        for it in proposals {
            let question = format!("Put {} in force?\n{}\n{}", it.id, it.why, excerpt(&it.evidence.join("\n")));
            if let Some(answer) = self.editor.choose(&question, &buttons).flatten() {
                outcome = self.answer_proposal(&it.id, answer)?.then(outcome);
            }
        }
        Ok(outcome)
    }

    pub(super) fn answer_proposal(&self, rule: &str, answer: use_case::ProposalAnswer) -> Result<Outcome> {
        let reason = (answer == use_case::ProposalAnswer::Reject)
            .then(|| self.words(format!("Why is {rule} not wanted?")))
            .transpose()?;
        use_case::answer_proposal(&self.session, rule, answer, reason.as_deref())
    }

    /// The command's note, or else the user's answer to `question`.
    pub(super) fn words(&self, question: String) -> Result<String> {
        self.request.arguments.note.clone().map_or_else(|| note::ask(self.editor, self.session.repo(), &question), Ok)
    }

    pub(super) fn diff(&self, typed: &str) -> Result<Outcome> {
        let (repo, (path, base)) = (self.session.repo(), use_case::base_text(&self.session, typed)?);
        let unsaved = self.unsaved(&path).map(|it| it.text);
        let now = unsaved.or_else(|| ambit_engine::read_text(&repo.file(&path))).unwrap_or_default();
        self.show(
            &format!("{}.diff", path.name()),
            &format!("The change to {path}"),
            &ambit_core::basics::diff::unified(&path, &base, &now),
        )
    }

    /// An editor does not read a file again that it has open, so each text gets a name of its own.
    pub(super) fn show(&self, name: &str, what: &str, text: &str) -> Result<Outcome> {
        let file = self
            .session
            .repo()
            .state_dir()
            .join(format!("runs/{}-{name}", jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S")));
        ambit_engine::write(&file, text.as_bytes())?;
        self.editor.open(&file);
        Ok(Outcome { message: format!("{what} is in {}.", file.display()), ..Outcome::default() })
    }

    /// Waits until the diagnostics match the disk, and returns what is open.
    pub(super) fn sync(&self) -> Vec<OpenFile> {
        let (reply, answer) = mpsc::channel();
        let _ = self.events.send(Event::Sync(self.session.repo().root().to_owned(), reply));
        answer.recv().unwrap_or_default()
    }

    pub(super) fn unsaved(&self, path: &RepoPath) -> Option<OpenFile> {
        self.sync().into_iter().find(|it| it.path == *path && it.is_unsaved)
    }

    pub(super) fn require_saved(&self, waivers: impl Fn(&RepoPath) -> bool) -> Result<()> {
        let unsaved =
            || -> Vec<OpenFile> { self.sync().into_iter().filter(|it| it.is_unsaved && waivers(&it.path)).collect() };
        let mut files = unsaved();
        if self.editor.abilities.saves && !self.request.is_quiet && !files.is_empty() {
            let question = format!(
                "Ambit goes by what is on disk, and there are unsaved edits in {}.",
                list(files.iter().map(|it| &it.path))
            );
            let uris = files.iter().map(|it| it.uri.clone()).collect();
            if self.editor.confirm(&question, "Save and continue") == Confirmation::Yes && self.editor.save(uris) {
                files = unsaved();
            }
        }
        Ok(Refusal::unless_empty(files.iter().map(|it| unsaved_problem(&it.path)).collect())?)
    }

    /// `subject` is a digest of all that the answer is for.
    pub(super) fn confirm(&self, question: &str, button: &str, subject: Digest) -> Result<()> {
        let earlier = self.context.unanswered.lock().expect("nothing panics under this lock").take();
        let answer =
            if earlier.as_ref() == Some(&subject) { Confirmation::Yes } else { self.editor.confirm(question, button) };
        match answer {
            Confirmation::Yes => Ok(()),
            Confirmation::No => Err(Problem::new(Code::Cancelled, "Nothing was changed.").into()),
            Confirmation::None => {
                *self.context.unanswered.lock().expect("nothing panics under this lock") = Some(subject);
                Err(Problem::new(Code::Cancelled, format!("Run the command again to confirm. {question}")).into())
            }
        }
    }
}

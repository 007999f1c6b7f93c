use crate::adapter::cli::{CliRequest, Terminal, one_of};
use crate::adapter::editor::EditorRequest;
use crate::adapter::menu::Menu;
use crate::editor::{Call, Response};
use crate::output::{Printout, render};
use ambit_core::basics::text::excerpt;
use ambit_core::problem::disposition::Disposition;
use ambit_core::review::learn::describe;
use ambit_engine::Result;
use ambit_engine::use_case::{self, Outcome, ProposalAnswer};
use clap::Args;
use serde::Deserialize;
use serde_json::json;

/// Propose rules from what reviews keep finding, or answer a proposal (answering needs a person)
#[derive(Args, Default, Deserialize)]
#[serde(default)]
pub struct Learn {
    /// With none, the proposals are listed
    #[arg(value_parser = one_of(ANSWERS), requires = "rule")]
    #[serde(skip)]
    answer: Option<ProposalAnswer>,
    /// The proposal that is answered
    rule: Option<String>,
    /// Why; a rejection needs it
    #[arg(long)]
    note: Option<String>,
    /// Editors give the answer in the words of a ruling on a finding.
    #[arg(skip)]
    ruling: Option<Disposition>,
}

const ANSWERS: &[(&str, ProposalAnswer)] =
    &[("accept", ProposalAnswer::Accept), ("edit", ProposalAnswer::Edit), ("reject", ProposalAnswer::Reject)];

const BUTTONS: &[(&str, ProposalAnswer)] =
    &[("Accept", ProposalAnswer::Accept), ("Edit", ProposalAnswer::Edit), ("Reject", ProposalAnswer::Reject)];

impl CliRequest for Learn {
    fn run_in_terminal(self, terminal: &Terminal) -> Result<Printout> {
        if let Some(answer) = self.answer
            && let Some(rule) = &self.rule
        {
            let outcome = use_case::answer_proposal(terminal.session, rule, answer, self.note.as_deref())?;
            return Ok(terminal.outcome(&outcome));
        }
        let proposals = use_case::rule_proposals(&terminal.session.store)?;
        Ok(terminal.report(|| json!({ "proposals": proposals }), || render::lines(&describe(&proposals))))
    }
}

impl EditorRequest for Learn {
    const MENU: Option<Menu> = Some(Menu::titled("Learn Rules from Findings"));

    fn run_in_editor(self, call: &Call) -> Result<Outcome> {
        let Some(rule) = &self.rule else { return ask_about_each_proposal(call) };
        let answer = match self.ruling {
            Some(Disposition::Accepted) => ProposalAnswer::Accept,
            Some(Disposition::Rejected) => ProposalAnswer::Reject,
            Some(Disposition::Noted | Disposition::Pending) | None => ProposalAnswer::Edit,
        };
        answer_proposal(call, rule, answer)
    }
}

fn ask_about_each_proposal(call: &Call) -> Result<Outcome> {
    let proposals = use_case::rule_proposals(&call.session.store)?;
    let text = describe(&proposals);
    if proposals.is_empty() {
        return Ok(Outcome::said(text));
    }
    let mut outcome = call.show("proposals.txt", "What is proposed", &text)?;
    for proposal in proposals {
        let evidence = excerpt(&proposal.evidence.join("\n"));
        let question = format!("Put {} in force?\n{}\n{evidence}", proposal.id, proposal.why);
        if let Response::Pressed(answer) = call.editor.choose(&question, BUTTONS) {
            outcome = answer_proposal(call, &proposal.id, answer)?.then(outcome);
        }
    }
    Ok(outcome)
}

fn answer_proposal(call: &Call, rule: &str, answer: ProposalAnswer) -> Result<Outcome> {
    let reason = match answer {
        ProposalAnswer::Reject => Some(call.ask(&format!("Why is {rule} not wanted?"))?),
        ProposalAnswer::Accept | ProposalAnswer::Edit => None,
    };
    use_case::answer_proposal(call.session, rule, answer, reason.as_deref())
}

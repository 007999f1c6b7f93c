use crate::adapter::cli::{CliRequest, Terminal, one_of};
use crate::adapter::editor::{EditorRequest, at_most_one, run_on_chosen};
use crate::adapter::menu::Menu;
use crate::editor::Call;
use crate::output::{Printout, render};
use ambit_core::problem::action::{Action, Command};
use ambit_core::problem::disposition::Disposition;
use ambit_core::project::findings::RuledFinding;
use ambit_core::view::targets;
use ambit_engine::Result;
use ambit_engine::use_case::{self, Outcome, Session};
use clap::Args;
use serde::Deserialize;

/// List findings, with nearby ones grouped, or decide on them (deciding needs a person)
#[derive(Args, Default, Deserialize)]
#[serde(default)]
pub struct Review {
    /// The decision; with none, the findings are listed
    #[arg(value_parser = one_of(RULINGS), requires = "findings")]
    ruling: Option<Disposition>,
    /// Ids, files, or FILE:LINE for the group of findings there
    #[serde(rename = "problem", deserialize_with = "at_most_one")]
    findings: Vec<String>,
    /// Why; a rejection needs it
    #[arg(long)]
    note: Option<String>,
    /// With a rejection, also make a rule that suppresses findings like it
    #[arg(long, value_name = "TOPIC/RULE", num_args = 0..=1, default_missing_value = "")]
    rule: Option<String>,
}

const RULINGS: &[(&str, Disposition)] =
    &[("accept", Disposition::Accepted), ("reject", Disposition::Rejected), ("note", Disposition::Noted)];

impl Review {
    fn rule_on_findings(&self, session: &Session, ruling: Disposition) -> Result<Outcome> {
        use_case::rule_on(session, &self.findings, ruling, self.note.as_deref(), self.rule.as_deref())
    }
}

impl CliRequest for Review {
    fn run_in_terminal(self, terminal: &Terminal) -> Result<Printout> {
        if let Some(ruling) = self.ruling {
            return Ok(terminal.outcome(&self.rule_on_findings(terminal.session, ruling)?));
        }
        let (findings, text) = use_case::list_findings(&terminal.session.store)?;
        Ok(terminal.report(|| findings, || render::lines(&text)))
    }
}

impl EditorRequest for Review {
    const MENU: Option<Menu> = Some(Menu::titled("List Findings"));

    fn run_in_editor(mut self, call: &Call) -> Result<Outcome> {
        let Some(finding) = self.findings.first().cloned() else { return show_list(call) };
        let project = call.session.store.load()?;
        let Some(ruling) = self.ruling else {
            if call.session.shown.borrow().is_none() {
                return show_list(call);
            }
            call.session.require_as_shown()?;
            return run_on_chosen::<Self>(
                call,
                &project,
                targets::to_decide_on(&project, &finding),
                Default::default(),
            );
        };
        if ruling == Disposition::Rejected {
            let all = project.all_findings();
            let named = all.iter().find(|ruled| ruled.finding.id == finding);
            let name = named.map_or(format!("finding {finding}"), |ruled| RuledFinding::name_of(ruled.finding));
            self.note = Some(call.ask(&format!("Why is {name} rejected?"))?);
        }
        let outcome = self.rule_on_findings(call.session, ruling)?;
        call.offer(&call.session.store.load()?, Action::new(Command::Review, "Decide Again").problem(finding));
        Ok(outcome)
    }
}

fn show_list(call: &Call) -> Result<Outcome> {
    let (_, text) = use_case::list_findings(&call.session.store)?;
    call.show("findings.txt", "The list of findings", &text)
}

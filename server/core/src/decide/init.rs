//! Setting a repository up.

use super::RequestContext;
use crate::authored::config::Approvals;
use crate::authored::task_list::Format;
use crate::basics::path::CONFIG;
use crate::basics::text::{count, list};
use crate::problem::Refusal;
use crate::project::Project;
use crate::status::claims::uncommitted_ticks;
use crate::status::next_step::command_for_item;
use crate::stored::journal::Event;
use crate::survey::Survey;

/// A second `init` changes nothing, so it is no way round approvals by a person.
pub fn may_repeat(context: &RequestContext, wanted: Approvals) -> Result<(), Refusal> {
    if wanted == Approvals::Anyone && context.policy != Approvals::Anyone {
        let hint = format!("Write `approvals: anyone` in {CONFIG}, and have a person run `ambit approve config`.");
        return Err(Refusal::request("Ambit is set up already, with approvals by a person.", hint));
    }
    Ok(())
}

/// Only a person's choice of who approves is recorded.
pub fn events(context: &RequestContext, approvals: Approvals) -> Vec<Event> {
    if context.by.is_person() { vec![Event::Initialised(approvals)] } else { vec![] }
}

/// Says which other tools the project plans with, and how to begin with their items.
pub fn describe_lists(project: &Project) -> Option<String> {
    let tools = project.lists.tools();
    if tools.is_empty() {
        return None;
    }
    let names = list(tools.iter().map(|tool| Format::of(*tool).name));
    let open = project.open_items();
    let mut text = format!("It plans with {names}: {}.", count(open.len(), "open item", "open items"));
    text += " Ambit ticks each once its task is done.";
    match project.ready_items().first().map(|next| next.item.address()) {
        Some(address) => {
            text += &format!("\n`ambit list` shows them. To take the first: {}.", command_for_item(&address))
        }
        None => text += " `ambit new --source` makes a task of one.",
    }
    Some(text)
}

/// The ticks that the lists have already are history, even those that no commit has.
pub fn ticks_found(project: &Project, survey: &Survey) -> Option<Event> {
    let ticks = uncommitted_ticks(project, survey);
    if ticks.is_empty() { None } else { Some(Event::TicksFound(ticks)) }
}

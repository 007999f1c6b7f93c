//! Setting a repository up.

use super::RequestContext;
use crate::authored::config::Approvals;
use crate::basics::path::CONFIG;
use crate::problem::Refusal;
use crate::stored::journal::Event;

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

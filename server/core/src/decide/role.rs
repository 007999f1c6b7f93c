//! Which agent `ambit run` starts, and when it may.

use crate::authored::agent::AgentRole;
use crate::authored::feature_config::Phase;
use crate::basics::id::TypedName;
use crate::basics::text::did_you_mean;
use crate::problem::Refusal;
use crate::project::Project;
use crate::project::feature::Feature;
use crate::status::next_step::next_step;

const KINDS_OF_WORK: [&str; 5] = ["explore", "propose", "implement", "review", "audit"];

/// The role that `word` means. It is a phase, `review` or a role's own name.
pub fn meant_by(project: &Project, word: &str, target: Option<&TypedName>) -> Result<AgentRole, Refusal> {
    match word {
        "explore" => Ok(AgentRole::Interviewer),
        "propose" => Ok(project.require_feature(target)?.next_worker()),
        "implement" => Ok(AgentRole::Implementer),
        "review" => Ok(AgentRole::Quality),
        "audit" => Ok(AgentRole::Auditor),
        _ => role_named(word),
    }
}

/// An agent works only in its own phase, though the interviewer may go on until the plan is approved.
pub fn require_phase(feature: Feature, role: AgentRole) -> Result<(), Refusal> {
    let phase = feature.phase();
    if phase == role.phase() || (role == AgentRole::Interviewer && phase == Phase::Propose) {
        return Ok(());
    }
    let message = format!("The {} works in {}, and feature {} is in {phase}.", role.name(), role.phase(), feature.id);
    Err(Refusal::request(message, next_step(feature)))
}

/// Only a scope request starts the judge, so it can't be named.
fn role_named(word: &str) -> Result<AgentRole, Refusal> {
    for (name, role) in AgentRole::CHOICES {
        if name.eq_ignore_ascii_case(word) && *role != AgentRole::Judge {
            return Ok(*role);
        }
    }
    let names = KINDS_OF_WORK.into_iter().chain(AgentRole::CHOICES.iter().map(|(name, _)| *name));
    let hint = did_you_mean(word, names).unwrap_or("Name explore, propose, implement, review, audit or a role.".into());
    Err(Refusal::request(format!("`{word}` is nothing that an agent can be started for."), hint))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::basics::path::RepoPath;

    #[test]
    fn a_word_means_a_kind_of_work_or_any_role_but_the_judge() {
        let role = |word| meant_by(&Project::default(), word, None).ok();
        assert_eq!(role("explore"), Some(AgentRole::Interviewer));
        assert_eq!(role("Explorer"), Some(AgentRole::Explorer));
        assert_eq!(role("audit"), Some(AgentRole::Auditor));
        assert_eq!(role("judge"), None);
        assert_eq!(role("ship"), None);
        assert_eq!(role("propose"), None, "there is no feature to propose");
    }

    #[test]
    fn an_agent_works_in_its_own_phase() {
        let mut project = Project::default();
        project.overlay(&RepoPath::known(".ambit/features/shop/config.yml"), "");
        let feature = project.require_feature(None).unwrap();
        assert_eq!(require_phase(feature, AgentRole::Interviewer), Ok(()));
        let Refusal(problems) = require_phase(feature, AgentRole::Auditor).unwrap_err();
        assert_eq!(problems[0].message, "The auditor works in audit, and feature shop is in explore.");
    }
}

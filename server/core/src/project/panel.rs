//! Agents by role: which of the config's agents works or reviews where.

use super::Project;
use super::feature::Feature;
use crate::authored::agent::{Agent, AgentRole};
use crate::authored::artefact::Artefact;
use crate::authored::feature_config::Tier;
use crate::basics::id::Digest;
use crate::basics::path::CONFIG;
use crate::basics::text::list;
use crate::problem::Refusal;
use crate::stored::subject::Subject;

/// An agent of the config, with its name.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub name: &'a String,
    pub agent: &'a Agent,
}

impl Project {
    /// The approved config's agents with these roles. A feature that names agents for a phase gets only those.
    pub fn agents(&self, feature: Option<Feature>, roles: &[AgentRole]) -> Vec<Member<'_>> {
        let Some(config) = self.approved_config() else { return vec![] };
        let mut members = vec![];
        for (name, agent) in &config.terms.agents {
            if roles.contains(&agent.role) && feature.is_none_or(|feature| feature.admits_agent(name, agent.role)) {
                members.push(Member { name, agent });
            }
        }
        members
    }

    /// The agents with these roles that have yet to answer for the subject as it is now, which `seen` is a digest of.
    ///
    /// Only a medium or large feature asks all of them. Elsewhere an agent is asked only if it owes an answer,
    /// or has a finding that may have been fixed.
    pub fn reviewers_due(
        &self,
        feature: Option<Feature>,
        roles: &[AgentRole],
        subject: &Subject,
        seen: &Digest,
    ) -> Vec<Member<'_>> {
        let asks_all = feature.is_some_and(|feature| feature.feature_config.tier != Tier::Small);
        let mut members = self.agents(feature, roles);
        members.retain(|Member { name, .. }| asks_all || self.is_involved(name, subject));
        members.retain(|Member { name, .. }| !self.has_answered(name, subject, seen));
        members
    }

    /// The one agent that holds a role. `named` is the `agent` of a task, which overrides the feature's choice.
    pub fn holder(
        &self,
        feature: Option<Feature>,
        role: AgentRole,
        named: Option<&str>,
    ) -> Result<Member<'_>, Refusal> {
        if let Some(named) = named {
            let holder = self.agents(None, &[role]).into_iter().find(|Member { name, .. }| *name == named);
            return holder.ok_or_else(|| no_holder(role, Some(named)));
        }
        let holders = self.agents(feature, &[role]);
        // Tasks may each name an implementer of their own. The one that is named after the role does the rest.
        if role == AgentRole::Implementer
            && let Some(usual) = holders.iter().find(|Member { name, .. }| **name == role.name())
        {
            return Ok(*usual);
        }
        match holders[..] {
            [] => Err(no_holder(role, None)),
            [only] => Ok(only),
            _ => Err(too_many_holders(role, &holders)),
        }
    }

    fn has_answered(&self, agent: &str, subject: &Subject, seen: &Digest) -> bool {
        self.rounds(subject).iter().any(|(_, round)| round.seen == *seen && round.reviewers.contains(agent))
    }

    fn is_involved(&self, agent: &str, subject: &Subject) -> bool {
        self.rounds(subject).iter().any(|(_, round)| round.unheard.contains(agent))
            || self.open_findings(subject).iter().any(|ruled| ruled.finding.gate == agent)
    }
}

impl Feature<'_> {
    /// The adversary reviews a feature's plan, and any other reviewer of a feature reviews its whole change.
    pub fn subject_of_review(self, role: AgentRole) -> Subject {
        if role == AgentRole::Adversary { Subject::Plan(self.id.clone()) } else { Subject::Audit(self.id.clone()) }
    }

    /// The role whose work comes next in the plan: the author of the first unwritten document, or else the planner.
    pub fn next_worker(self) -> AgentRole {
        match self.unwritten_artefacts().next() {
            Some(Artefact::Intent) => AgentRole::Interviewer,
            Some(Artefact::ThreatModel) => AgentRole::ThreatModeller,
            Some(Artefact::Spec) => AgentRole::Analyst,
            Some(Artefact::Design) => AgentRole::Architect,
            Some(Artefact::TestStrategy) => AgentRole::TestStrategist,
            None => AgentRole::Planner,
        }
    }

    fn admits_agent(self, name: &String, role: AgentRole) -> bool {
        self.feature_config.agents.get(&role.phase()).is_none_or(|chosen| chosen.contains(name))
    }
}

fn no_holder(role: AgentRole, named: Option<&str>) -> Refusal {
    let role = role.name();
    let message = match named {
        Some(name) => format!("The approved config has no agent `{name}` in the role {role}."),
        None => format!("The approved config has no agent in the role {role}."),
    };
    let example = match named {
        Some(name) => format!("{name}: {{role: {role}, preset: claude}}"),
        None => format!("{role}: claude"),
    };
    let hint = format!("Add one under `agents` in {CONFIG}, such as `{example}`, and run `ambit approve config`.");
    Refusal::request(message, hint)
}

fn too_many_holders(role: AgentRole, holders: &[Member]) -> Refusal {
    let names = list(holders.iter().map(|Member { name, .. }| name));
    let message = format!("The role {} may have only one agent, and these all have it: {names}.", role.name());
    Refusal::request(message, "Choose one in the feature's `agents`, or the task's `agent`.")
}

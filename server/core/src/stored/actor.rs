//! Who asks, through what, and whether that is a person.

use crate::authored::config::Approvals;
use crate::problem::{Code, Problem, Refusal};
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Actor {
    /// Git's `user.name`.
    pub name: String,
    pub via: Via,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<AgentMark>,
}

/// What shows that an actor is an agent. It is stored as text: the variable's name, or `judge NAME`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum AgentMark {
    /// This variable was set in the environment.
    Variable(String),
    /// The config's judge of this name made the decision.
    Judge(String),
}

const JUDGE_PREFIX: &str = "judge ";

impl From<String> for AgentMark {
    fn from(stored: String) -> Self {
        match stored.strip_prefix(JUDGE_PREFIX) {
            Some(name) => Self::Judge(name.to_owned()),
            None => Self::Variable(stored),
        }
    }
}

impl From<AgentMark> for String {
    fn from(mark: AgentMark) -> Self {
        match mark {
            AgentMark::Variable(name) => name,
            AgentMark::Judge(name) => format!("{JUDGE_PREFIX}{name}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    Editor,
    Terminal,
    Script,
    Mcp,
}

impl Actor {
    pub fn is_person(&self) -> bool {
        matches!(self.via, Via::Editor | Via::Terminal) && self.agent.is_none()
    }

    /// Refuses one of a person's acts to anyone else. `command` is what that person should run.
    pub fn may(&self, policy: Approvals, act: &str, command: &str) -> Result<(), Refusal> {
        if policy == Approvals::Anyone || self.is_person() {
            return Ok(());
        }
        let cause = match &self.agent {
            Some(AgentMark::Variable(name)) => format!("this process belongs to an agent ({name} is set)"),
            Some(AgentMark::Judge(name)) => format!("this is the decision of the judge {name}"),
            None => "this command was not typed in a terminal".to_owned(),
        };
        Err(Problem::new(Code::NeedsPerson, format!("Only a person can {act}, and {cause}."))
            .hint(format!("Ask a person to run `ambit {command}` in their own terminal, or to do it in their editor."))
            .into())
    }
}

impl fmt::Display for Actor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(AgentMark::Judge(name)) = &self.agent {
            return write!(f, "the judge {name}");
        }
        if self.agent.is_some() {
            return write!(f, "{} (agent)", self.name);
        }
        let via = match self.via {
            Via::Editor => "editor",
            Via::Terminal => "terminal",
            Via::Script => "script",
            Via::Mcp => "agent",
        };
        write!(f, "{} ({via})", self.name)
    }
}

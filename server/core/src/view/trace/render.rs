//! Traces as text: an outline for a terminal, and Markdown for a pull request.

use super::{Trace, TracedRequirement, TracedTask};
use crate::authored::task_list::github;
use crate::basics::text::{list, markdown};
use crate::project::Project;
use crate::pull_request::Review;
use crate::stored::record::Receipt;

pub fn outline(traces: &[Trace]) -> String {
    let mut text = String::new();
    for trace in traces {
        text += &match (&trace.feature, trace.phase) {
            (Some(id), Some(phase)) => format!("{} ({id}, {phase})\nObjective: {}\n", trace.title, trace.objective),
            _ => format!("{}\n", trace.title),
        };
        for requirement in &trace.requirements {
            text += &requirement_outline(requirement);
        }
        for task in &trace.tasks {
            text += &task_outline(task, "  ");
        }
    }
    text
}

/// A task's evidence, for the body of a pull request.
pub fn task_markdown(project: &Project, receipt: &Receipt) -> String {
    let work = &receipt.work;
    let mut text = format!("## {}\n\n", markdown(&format!("Task {} is {}", work.task, project.state(&work.task))));
    for (id, requirement) in &receipt.wording {
        text += &format!("- **{}**: {}\n", markdown(id), markdown(&requirement.text));
    }
    if let Some(note) = &work.note {
        text += &format!("- Note: {}\n", markdown(note));
    }
    if let Some(source) = &receipt.contract.source
        && github::number_in(&source.address).is_some()
    {
        text += &format!("- Closes {}\n", source.address);
    }
    text + &Review::of_receipt(receipt).to_markdown()
}

fn requirement_outline(requirement: &TracedRequirement) -> String {
    let drift = if requirement.drift { " (drift)" } else { "" };
    let mut text = format!("  {}{drift}: {}\n", requirement.id, requirement.text);
    for task in &requirement.tasks {
        text += &task_outline(task, "    ");
    }
    if requirement.tasks.is_empty() {
        text += "    no task\n";
    }
    text
}

fn task_outline(task: &TracedTask, indent: &str) -> String {
    let mut text = format!("{indent}{} ({}): {}\n", task.id, task.state, task.title);
    for criterion in &task.criteria {
        let mark = if criterion.proven { "✓" } else { "○" };
        text += &format!("{indent}  {mark} {}: {}\n", criterion.id, criterion.text);
        for traced in &criterion.proofs {
            text += &format!("{indent}      {} → {}\n", traced.proof, traced.evidence);
        }
    }
    text + &format!("{indent}  files: {}\n", list(&task.files))
}

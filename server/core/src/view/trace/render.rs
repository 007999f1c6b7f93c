//! Traces as text: an outline for a terminal, and Markdown for a pull request.

use super::{Trace, TracedCriterion, TracedRequirement, TracedTask};
use crate::basics::text::{list, markdown};
use crate::project::Project;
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
    let heading = format!("{} ({}, {})", work.title, work.task, project.state(&work.task));
    let mut text = format!("### {}\n\n", markdown(&heading));
    for (id, requirement) in &receipt.wording {
        text += &format!("- **{}**: {}\n", markdown(id), markdown(&requirement.text));
    }
    text += &format!("\n{}\n", evidence_table(receipt));
    for remark in remarks(receipt) {
        text += &format!("- {}\n", markdown(&remark));
    }
    text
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

fn evidence_table(receipt: &Receipt) -> String {
    let mut table = "| Criterion | Proof | Evidence |\n|---|---|---|\n".to_owned();
    for criterion in &receipt.contract.criteria {
        let name = markdown(&format!("{}: {}", criterion.id, criterion.text));
        for traced in TracedCriterion::recorded(criterion, receipt).proofs {
            table += &format!("| {name} | {} | {} |\n", markdown(&traced.proof), markdown(&traced.evidence));
        }
    }
    table
}

/// A line for each gate, for each ruling and for the note of the close.
fn remarks(receipt: &Receipt) -> Vec<String> {
    let mut remarks = vec![];
    for gate in &receipt.gates {
        remarks.push(match &gate.skipped {
            Some(why) => format!("Gate {}: skipped, as {why}", gate.name),
            None => format!("Gate {}: passed", gate.name),
        });
    }
    for ruling in &receipt.work.rulings {
        let (verb, what) = ruling.waiver.describe();
        remarks.push(format!("{} {verb} {what}", ruling.by));
    }
    if let Some(note) = &receipt.work.note {
        remarks.push(format!("Note: {note}"));
    }
    remarks
}

//! One HTML page that needs nothing else, for a reviewer with no editor. It has no script, and
//! none of the runs' output, which may hold secrets.

mod graph;

use ambit_core::basics::id::TypedName;
use ambit_core::problem::{Code, Problem};
use ambit_core::view::assist::{Finished, TaskOverview, overview};
use ambit_core::view::timeline::Moment;
use ambit_core::view::trace::{Trace, TracedTask, all_traces};
use ambit_engine::{Result, Store, use_case};
use maud::{DOCTYPE, Markup, PreEscaped, html};

/// The page for one feature, or for every feature and task.
pub fn report(store: &Store, feature: Option<&TypedName>) -> Result<String> {
    let (project, status) = use_case::status(store)?;
    let feature = feature.map(|typed| project.require_feature(Some(typed))).transpose()?;
    let mut traces = all_traces(&project, status.task.as_ref());
    if let Some(feature) = feature {
        traces.retain(|trace| trace.feature.as_ref() == Some(feature.id));
    }
    let tasks = overview(&project, status.task.as_ref(), Finished::All);
    let moments = use_case::history(store, None)?;
    let doubts = status.problems.iter().filter(|problem| casts_doubt_on_evidence(problem));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Ambit report" @if let Some(feature) = feature { ": " (feature.title()) } }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                @for problem in doubts { p.problem { (problem.place().unwrap_or_default()) ": " (problem.message) } }
                @for trace in &traces { (section(trace, &tasks, &moments)) }
                @if traces.is_empty() { p { "There are no tasks yet." } }
            }
        }
    };
    Ok(page.into_string())
}

fn casts_doubt_on_evidence(problem: &Problem) -> bool {
    matches!(problem.code, Code::Drift | Code::NeedsAnotherLook | Code::ContractChanged | Code::RecordDamaged)
}

fn section(trace: &Trace, all_tasks: &[TaskOverview], moments: &[Moment]) -> Markup {
    let tasks: Vec<&TaskOverview> = all_tasks.iter().filter(|task| is_in_trace(task, trace)).collect();
    let history = moments.iter().filter(|moment| match &trace.feature {
        Some(_) => moment.feature == trace.feature,
        None => tasks.iter().any(|task| moment.task == Some((&task.summary.id).into())),
    });
    html! {
        h1 { (trace.title) }
        @if let Some((id, phase)) = trace.feature.as_ref().zip(trace.phase) {
            p.quiet { "Feature " (id) ", phase: " (phase) }
            p { strong { "Objective: " } (trace.objective) }
        }
        h2 { "Tasks" }
        figure { (graph::draw(&tasks)) }
        h2 { "Trace and evidence" }
        @for requirement in &trace.requirements {
            h3 { (requirement.id) " " small { (requirement.path) } @if requirement.drift { " " span.problem { "drift" } } }
            p { (requirement.text) }
            @for task in &requirement.tasks { (evidence(task)) }
            @if requirement.tasks.is_empty() { p.problem { "No task covers this." } }
        }
        @if !trace.tasks.is_empty() && !trace.requirements.is_empty() { h3 { "Tasks that name no requirement" } }
        @for task in &trace.tasks { (evidence(task)) }
        h2 { "History" }
        table {
            @for moment in history {
                tr {
                    td.short.quiet { (moment.at.strftime("%Y-%m-%d %H:%M UTC")) }
                    td.short { (moment.subject()) }
                    td.short { (moment.kind) }
                    td { (moment.without_output()) }
                }
            }
        }
    }
}

fn is_in_trace(task: &TaskOverview, trace: &Trace) -> bool {
    let with_requirement = trace.requirements.iter().flat_map(|requirement| &requirement.tasks);
    with_requirement.chain(&trace.tasks).any(|traced| traced.id == task.summary.id)
}

fn evidence(task: &TracedTask) -> Markup {
    html! {
        h4 { (task.title) " " small { (task.id) ", " (task.state) } }
        table {
            tr { th { "Criterion" } th { "Proof" } th { "Evidence" } }
            @for criterion in &task.criteria {
                @for proof in &criterion.proofs {
                    tr {
                        td { (criterion.id) ": " (criterion.text) }
                        td { code { (proof.proof) } }
                        td.proven[criterion.proven] { @if criterion.proven { "✓ " } (proof.evidence) }
                    }
                }
            }
        }
        p.quiet { "Files: " (task.files.join(", ")) }
    }
}

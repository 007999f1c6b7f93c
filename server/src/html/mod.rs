//! One HTML page that needs nothing else, for a reviewer with no editor. It has no script, and
//! none of the runs' output, which may hold secrets.

mod graph;

use ambit_core::basics::id::TypedName;
use ambit_core::problem::Code;
use ambit_core::view::assist::TaskOverview;
use ambit_core::view::assist::overview;
use ambit_core::view::timeline::Moment;
use ambit_core::view::trace::{Trace, TracedTask, trace};
use ambit_engine::Result;
use ambit_engine::use_case;
use ambit_engine::use_case::{Outcome, Session};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use std::path::PathBuf;

pub fn write(session: &Session, feature: Option<&TypedName>, output: Option<PathBuf>) -> Result<(Outcome, PathBuf)> {
    let (project, status) = use_case::status(&session.store)?;
    let feature = feature.map(|typed| project.require_feature(Some(typed))).transpose()?;
    let mut traces = trace(&project, status.task.as_ref(), None)?;
    traces.retain(|it| feature.is_none_or(|feature| it.feature.as_ref() == Some(feature.id)));
    let (tasks, moments) = (overview(&project, status.task.as_ref()), use_case::history(&session.store, None)?);
    let doubts = status.problems.iter().filter(|it| {
        matches!(it.code, Code::Drift | Code::NeedsAnotherLook | Code::ContractChanged | Code::RecordDamaged)
    });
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
    let file = output.unwrap_or_else(|| session.repo().state_dir().join("report.html"));
    ambit_engine::write(&file, page.into_string().as_bytes())?;
    Ok((Outcome { message: format!("Wrote the report to {}", file.display()), ..Outcome::default() }, file))
}

fn section(trace: &Trace, all: &[TaskOverview], moments: &[Moment]) -> Markup {
    let traced = || trace.requirements.iter().flat_map(|it| &it.tasks).chain(&trace.tasks);
    let tasks: Vec<&TaskOverview> = all.iter().filter(|task| traced().any(|it| it.id == task.summary.id)).collect();
    let is_its = |it: &&Moment| match &trace.feature {
        Some(_) => it.feature == trace.feature,
        None => tasks.iter().any(|task| it.task == Some((&task.summary.id).into())),
    };
    let words = |it: &Moment| match it.kind {
        "failed" | "error" => it.message.split(": ").next().unwrap_or_default().to_owned(),
        _ => it.message.clone(),
    };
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
            @for moment in moments.iter().filter(is_its) {
                tr {
                    td.short.quiet { (moment.at.strftime("%Y-%m-%d %H:%M UTC")) }
                    td.short { (moment.subject()) } td.short { (moment.kind) } td { (words(moment)) }
                }
            }
        }
    }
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

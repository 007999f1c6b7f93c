//! One HTML page that needs nothing else, for a reviewer with no editor. It has no script, and
//! none of the runs' output, which may hold secrets.

mod graph;

use ambit_core::authored::feature_config::Phase;
use ambit_core::basics::id::{FeatureId, TaskId, TypedName};
use ambit_core::problem::{Code, Problem};
use ambit_core::stored::subject::Subject;
use ambit_core::view::assist::{Breadth, TaskOverview, overview};
use ambit_core::view::timeline::Moment;
use ambit_core::view::trace::{Trace, TracedTask, all_traces};
use ambit_engine::{Result, Store, use_case};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use std::collections::{BTreeSet, HashMap};

/// The page for one feature, or for every feature and task.
pub fn report(store: &Store, feature: Option<&TypedName>) -> Result<String> {
    let (project, status) = use_case::status(store)?;
    let feature = feature.map(|typed| project.require_feature(Some(typed))).transpose()?;
    let focus = status.task.as_ref();
    let (traces, moments, breadth) = match feature {
        Some(feature) => {
            let moments = use_case::history_of(&project, store, Some(&feature.id.typed_name()))?;
            let breadth = if feature.phase() == Phase::Shipped { Breadth::All } else { Breadth::Current };
            (vec![Trace::of_feature(feature, focus)], moments, breadth)
        }
        None => (all_traces(&project, focus), use_case::history_of(&project, store, None)?, Breadth::All),
    };
    let overviews = overview(&project, focus, breadth);
    let tasks: HashMap<&TaskId, &TaskOverview> = overviews.tasks.iter().map(|task| (&task.summary.id, task)).collect();
    let mut histories: HashMap<Option<&FeatureId>, Vec<&Moment>> = HashMap::new();
    for moment in &moments {
        let feature = moment.feature.as_ref().filter(|id| project.feature(id).is_some());
        histories.entry(feature).or_default().push(moment);
    }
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
                @for trace in &traces {
                    (section(trace, &tasks, histories.get(&trace.feature.as_ref()).map_or(&[], Vec::as_slice)))
                }
                @if traces.is_empty() { p { "There are no tasks yet." } }
            }
        }
    };
    use_case::discard(project);
    Ok(page.into_string())
}

fn casts_doubt_on_evidence(problem: &Problem) -> bool {
    matches!(problem.code, Code::Drift | Code::NeedsAnotherLook | Code::ContractChanged | Code::RecordDamaged)
}

/// `moments` are those of the trace's feature, or of no feature.
fn section(trace: &Trace, all_tasks: &HashMap<&TaskId, &TaskOverview>, moments: &[&Moment]) -> Markup {
    let with_requirement = trace.requirements.iter().flat_map(|requirement| &requirement.tasks);
    let ids: BTreeSet<&TaskId> = with_requirement.chain(&trace.tasks).map(|traced| &traced.id).collect();
    let mut tasks: Vec<&TaskOverview> = ids.iter().filter_map(|id| all_tasks.get(id).copied()).collect();
    tasks.sort_by_key(|task| (!task.summary.focus, task.summary.state));
    let is_of_a_task =
        |moment: &Moment| moment.task.as_ref().and_then(Subject::task).is_some_and(|id| ids.contains(id));
    let history = moments.iter().filter(|moment| trace.feature.is_some() || is_of_a_task(moment));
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

//! Problems with dependencies between tasks, reported where they are written.

use crate::basics::id::TaskId;
use crate::basics::text::{did_you_mean, shell_word};
use crate::problem::{Code, Problem};
use crate::project::{Project, State};
use std::collections::{BTreeMap, VecDeque};

type Graph<'a> = BTreeMap<&'a TaskId, Vec<(TaskId, u32)>>;

/// Unknown dependencies and cycles among the tasks that are not finished.
pub fn graph_problems(project: &Project) -> Vec<Problem> {
    let mut problems = vec![];
    let mut graph = Graph::new();
    for (task, file) in project.task_files.iter() {
        if file.places.dependencies.is_empty() || project.state(task).is_finished() {
            continue;
        }
        for (written, &line) in &file.places.dependencies {
            let dependency = project.dependency(task, written);
            if project.exists(&dependency) {
                graph.entry(task).or_default().push((dependency, line));
                continue;
            }
            let others = project.task_files.keys().filter(|other| *other != task).map(TaskId::as_str);
            let hint = did_you_mean(written.as_str(), others).unwrap_or("`ambit list` shows the tasks' ids.".into());
            let message = format!("Task {task} is blocked by `{written}`, and there is no such task.");
            problems.push(Problem::new(Code::UnknownDependency, message).at(&task.file(), line).hint(hint));
        }
    }
    drop_acyclic(&mut graph);
    for (task, dependencies) in &graph {
        for (dependency, line) in dependencies {
            if let Some(way_back) = shortest_way(&graph, dependency, task) {
                let cycle: Vec<&str> = [*task].into_iter().chain(way_back).map(TaskId::as_str).collect();
                let problem = Problem::new(
                    Code::DependencyCycle,
                    format!("These tasks wait for each other: {}.", cycle.join(" → ")),
                );
                problems.push(problem.at(&task.file(), *line).hint("Remove one of them from a `blocked_by`."));
            }
        }
    }
    problems
}

/// Why a task can't be worked on yet.
pub fn blocked_problems(project: &Project, task: &TaskId) -> Vec<Problem> {
    let (open, path) = (project.open_dependencies(task), task.file());
    if open.is_empty() {
        return vec![];
    }
    let mut problems = graph_problems(project);
    problems.retain(|problem| problem.path.as_ref() == Some(&path));
    if !problems.is_empty() {
        return problems;
    }
    let problem = |dependency: TaskId| {
        let mut written = project.task_file(task).into_iter().flat_map(|file| &file.places.dependencies);
        let line = written.find(|(id, _)| project.dependency(task, id) == dependency).map_or(1, |(_, line)| *line);
        let (state, hint) = match project.state(&dependency) {
            _ if !project.exists(&dependency) => {
                ("missing".to_owned(), "Remove it from `blocked_by`, and approve that.".to_owned())
            }
            State::Dropped => (
                "dropped".to_owned(),
                format!("Remove it from `blocked_by`, or run `ambit reopen {}`.", shell_word(&dependency)),
            ),
            state => (state.to_string(), format!("Close {dependency} first; `ambit next` says what can start.")),
        };
        Problem::new(Code::Blocked, format!("Task {task} is blocked by {dependency}, which is {state}."))
            .at(&path, line)
            .hint(hint)
    };
    open.into_iter().map(problem).collect()
}

/// Removes each task from which no cycle can be reached, so that only the few others are searched.
fn drop_acyclic(graph: &mut Graph) {
    let mut dependents: BTreeMap<TaskId, Vec<&TaskId>> = BTreeMap::new();
    let mut waiting: BTreeMap<&TaskId, usize> = BTreeMap::new();
    for (task, dependencies) in graph.iter() {
        for (dependency, _) in dependencies.iter().filter(|(dependency, _)| graph.contains_key(dependency)) {
            dependents.entry(dependency.clone()).or_default().push(task);
            *waiting.entry(task).or_default() += 1;
        }
    }
    let mut free: Vec<&TaskId> = graph.keys().copied().filter(|task| !waiting.contains_key(task)).collect();
    while let Some(task) = free.pop() {
        graph.remove(task);
        for dependent in dependents.get(task).into_iter().flatten() {
            if *waiting.entry(dependent).and_modify(|count| *count -= 1).or_default() == 0 {
                free.push(dependent);
            }
        }
    }
}

fn shortest_way<'a>(graph: &'a Graph, from: &'a TaskId, to: &TaskId) -> Option<Vec<&'a TaskId>> {
    let mut reached_from: BTreeMap<&TaskId, Option<&TaskId>> = BTreeMap::from([(from, None)]);
    let mut queue = VecDeque::from([from]);
    while let Some(task) = queue.pop_front() {
        if task == to {
            let mut way: Vec<&TaskId> = std::iter::successors(Some(task), |step| reached_from[step]).collect();
            way.reverse();
            return Some(way);
        }
        for (next, _) in graph.get(task).into_iter().flatten() {
            reached_from.entry(next).or_insert_with(|| {
                queue.push_back(next);
                Some(task)
            });
        }
    }
    None
}

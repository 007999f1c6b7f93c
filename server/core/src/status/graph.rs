//! Problems with dependencies between tasks, reported where they are written.

use crate::basics::id::TaskId;
use crate::basics::text::{did_you_mean, shell_word};
use crate::problem::{Code, Problem};
use crate::project::{Project, State};
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};
use std::iter;

/// Unknown dependencies and cycles among the tasks that are not finished.
pub fn graph_problems(project: &Project) -> Vec<Problem> {
    let mut problems = vec![];
    let mut graph = Graph::default();
    for (task, file) in project.unshelved_files.iter() {
        if file.places.dependencies.is_empty() || project.state(task).is_finished() {
            continue;
        }
        for (written, &line) in &file.places.dependencies {
            let dependency = project.dependency(task, written);
            if project.exists(&dependency) {
                graph.edges.entry(task).or_default().push(Edge { dependency, line });
            } else {
                problems.push(unknown_dependency(project, task, written).at(&task.file(), line));
            }
        }
    }
    problems.extend(graph.cycle_problems());
    problems
}

/// Says which dependencies keep a task from being worked on.
pub fn blocked_problems(project: &Project, task: &TaskId) -> Vec<Problem> {
    let open = project.open_dependencies(task);
    if open.is_empty() {
        return vec![];
    }
    // A dependency that is misspelt or is part of a cycle will never be done, so that is the thing to say.
    let path = task.file();
    let mut faults = graph_problems(project);
    faults.retain(|problem| problem.path.as_ref() == Some(&path));
    if !faults.is_empty() {
        return faults;
    }
    open.iter().map(|dependency| open_dependency(project, task, dependency)).collect()
}

fn unknown_dependency(project: &Project, task: &TaskId, written: &TaskId) -> Problem {
    let others = project.ids().into_iter().filter(|other| *other != task).map(TaskId::as_str);
    let hint = did_you_mean(written.as_str(), others).unwrap_or("`ambit list` shows the tasks' ids.".into());
    let message = format!("Task {task} is blocked by `{written}`, and there is no such task.");
    Problem::new(Code::UnknownDependency, message).hint(hint)
}

fn open_dependency(project: &Project, task: &TaskId, dependency: &TaskId) -> Problem {
    let line = line_of_dependency(project, task, dependency);
    let blocked = |state: &str| {
        let message = format!("Task {task} is blocked by {dependency}, which is {state}.");
        Problem::new(Code::Blocked, message).at(&task.file(), line)
    };
    if let Some(item) = project.named_item(&dependency.into()) {
        return blocked(&format!("open at {}", item.address()))
            .hint("Do that first; `ambit next` says what can start.");
    }
    if !project.exists(dependency) {
        return blocked("missing").hint("Remove it from `blocked_by`, and approve that.");
    }
    let state = project.state(dependency);
    let hint = if state == State::Dropped {
        format!("Remove it from `blocked_by`, or run `ambit reopen {}`.", shell_word(dependency))
    } else {
        format!("Close {dependency} first; `ambit next` says what can start.")
    };
    blocked(&state.to_string()).hint(hint)
}

fn line_of_dependency(project: &Project, task: &TaskId, dependency: &TaskId) -> u32 {
    let Some(file) = project.task_file(task) else { return 1 };
    let entry = file.places.dependencies.iter().find(|(written, _)| project.dependency(task, written) == *dependency);
    entry.map_or(1, |(_, line)| *line)
}

/// What each unfinished task waits for.
#[derive(Default)]
struct Graph<'a> {
    edges: BTreeMap<&'a TaskId, Vec<Edge>>,
}

struct Edge {
    dependency: TaskId,
    /// The line of the waiting task's file that names the dependency.
    line: u32,
}

impl Graph<'_> {
    /// A problem on each edge that is part of a cycle.
    fn cycle_problems(mut self) -> Vec<Problem> {
        self.drop_acyclic();
        let mut problems = vec![];
        for (&task, edges) in &self.edges {
            for edge in edges {
                let Some(way_back) = self.shortest_way(&edge.dependency, task) else { continue };
                let cycle: Vec<&str> = iter::once(task).chain(way_back).map(TaskId::as_str).collect();
                let message = format!("These tasks wait for each other: {}.", cycle.join(" → "));
                let problem = Problem::new(Code::DependencyCycle, message).at(&task.file(), edge.line);
                problems.push(problem.hint("Remove one of them from a `blocked_by`."));
            }
        }
        problems
    }

    /// Removes each task from which no cycle can be reached, so that only the few others are searched.
    fn drop_acyclic(&mut self) {
        let mut dependents: BTreeMap<&TaskId, Vec<&TaskId>> = BTreeMap::new();
        let mut edges_left: BTreeMap<&TaskId, usize> = BTreeMap::new();
        for (&task, edges) in &self.edges {
            for edge in edges {
                // A dependency that waits for nothing is not in the graph, and can't be part of a cycle.
                let Some((&dependency, _)) = self.edges.get_key_value(&edge.dependency) else { continue };
                dependents.entry(dependency).or_default().push(task);
                *edges_left.entry(task).or_default() += 1;
            }
        }
        let mut free: Vec<&TaskId> = self.edges.keys().copied().filter(|task| !edges_left.contains_key(task)).collect();
        while let Some(task) = free.pop() {
            self.edges.remove(task);
            for &dependent in dependents.get(task).into_iter().flatten() {
                let left = edges_left.entry(dependent).or_default();
                *left -= 1;
                if *left == 0 {
                    free.push(dependent);
                }
            }
        }
    }

    /// The tasks on the shortest way along the edges, with both of its ends.
    fn shortest_way<'g>(&'g self, from: &'g TaskId, to: &TaskId) -> Option<Vec<&'g TaskId>> {
        let mut reached_from: BTreeMap<&TaskId, Option<&TaskId>> = BTreeMap::from([(from, None)]);
        let mut queue = VecDeque::from([from]);
        while let Some(task) = queue.pop_front() {
            if task == to {
                let mut way: Vec<&TaskId> = iter::successors(Some(task), |step| reached_from[step]).collect();
                way.reverse();
                return Some(way);
            }
            for edge in self.edges.get(task).into_iter().flatten() {
                if let Entry::Vacant(unreached) = reached_from.entry(&edge.dependency) {
                    unreached.insert(Some(task));
                    queue.push_back(&edge.dependency);
                }
            }
        }
        None
    }
}

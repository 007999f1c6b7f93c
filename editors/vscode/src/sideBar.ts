/** The side bar's four views: the focus's criteria, its changes, all tasks, and the timeline. */

import * as path from "node:path";
import * as vscode from "vscode";
import type { Model } from "./model";
import { at } from "./outcome";
import { type Argument, type Change, type Moment, getTimeline } from "./protocol";
import { type Evidence, type Feature, STATE_NAMES, type State, type Task, isFinished, progress } from "./task";

type Row = vscode.TreeItem & { children?: Row[]; argument?: Argument };

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

const EVIDENCE_ICONS: Record<Evidence, vscode.ThemeIcon> = {
  passed: icon("pass", "testing.iconPassed"),
  failed: icon("error", "testing.iconFailed"),
  error: icon("warning", "problemsWarningIcon.foreground"),
  stale: icon("history", "problemsWarningIcon.foreground"),
  none: icon("circle-large-outline"),
};

const STATE_ICONS: Record<State, vscode.ThemeIcon> = {
  review: icon("comment-discussion", "problemsWarningIcon.foreground"),
  implemented: icon("eye", "textLink.foreground"),
  "in-progress": icon("debug-pause"),
  todo: EVIDENCE_ICONS.none,
  blocked: icon("lock"),
  done: EVIDENCE_ICONS.passed,
  dropped: icon("circle-slash"),
};

const MOMENT_ICONS: Record<string, vscode.ThemeIcon> = {
  ...EVIDENCE_ICONS,
  closed: icon("verified-filled", "testing.iconPassed"),
};

export function showSideBar(model: Model): vscode.Disposable {
  const criteria = view(model, "ambit.criteria", () => criterionRows(model));
  const changes = view(model, "ambit.changes", () => changeRows(model));
  return vscode.Disposable.from(
    criteria,
    changes,
    view(model, "ambit.tasks", () => taskRows(model)),
    view(model, "ambit.timeline", () => momentRows(model)),
    model.onDidChange(() => labelViews(model, criteria, changes)),
    // A button in a view's title is handed the selected row, which this must not act on.
    vscode.commands.registerCommand("ambit.verifyAll", () => vscode.commands.executeCommand("ambit.verify")),
  );
}

function labelViews(model: Model, criteria: vscode.TreeView<Row>, changes: vscode.TreeView<Row>): void {
  const focus = model.status?.task;
  const listed = model.overview?.changes.length ?? 0;
  const changed = model.overview?.changed ?? 0;
  criteria.description = focus ? `${focus.proven} of ${focus.criteria.length} proven` : undefined;
  criteria.message = focus?.title;
  changes.badge = focus?.strays ? { value: focus.strays, tooltip: `${focus.strays} out of scope` } : undefined;
  changes.description = focus && changed > listed ? `${listed} of ${changed}` : undefined;
}

function criterionRows(model: Model): Row[] {
  const focus = model.status?.task;
  if (!focus) {
    return [];
  }
  return focus.criteria.map((criterion, index) => {
    const provesNothing = criterion.evidence === "passed" && !criterion.proven;
    return row(`${criterion.id} ${criterion.label}`, {
      id: criterion.id,
      description: criterion.text,
      tooltip: `${criterion.id}: ${criterion.text}\n${criterion.label}`,
      iconPath: EVIDENCE_ICONS[provesNothing ? "error" : criterion.evidence],
      contextValue: criterion.manual ? "manual" : "runnable",
      command: open(vscode.Uri.parse(focus.uri), model.overview?.criterion_lines[index]),
      argument: { criterion: criterion.id },
    });
  });
}

function changeRows(model: Model): Row[] {
  const changes = model.overview?.changes ?? [];
  const strays = changes.filter((change) => !change.in_scope).map((change) => changeRow(model, change));
  const inScope = changes.filter((change) => change.in_scope).map((change) => changeRow(model, change));
  return [...group("/out", "Out of scope", strays, Expanded), ...group("/in", "In scope", inScope, Expanded)];
}

function changeRow(model: Model, change: Change): Row {
  const folder = path.posix.dirname(change.path);
  return row(path.posix.basename(change.path), {
    id: change.path,
    resourceUri: model.uri(change.path),
    description: `${folder === "." ? "" : folder} ${change.is_deleted ? "(deleted)" : ""}`.trim(),
    contextValue: change.in_scope ? "change" : "stray",
    command: { title: "Compare with the base", command: "ambit.diff", arguments: [{ path: change.path }] },
    argument: { path: change.path },
  });
}

/** The tasks that are in no feature, then each feature with its tasks. */
function taskRows(model: Model): Row[] {
  const { tasks = [], features = [] } = model.overview ?? {};
  const featureIds = new Set([...features.map(({ id }) => id), ...tasks.flatMap((task) => task.feature ?? [])]);
  return [...stateGroups(model, null), ...[...featureIds].sort().map((id) => featureRow(model, id))];
}

function tasksOf(model: Model, feature: string | null): Task[] {
  return model.overview?.tasks.filter((task) => task.feature === feature) ?? [];
}

function stateGroups(model: Model, feature: string | null): Row[] {
  const tasks = tasksOf(model, feature);
  return (Object.keys(STATE_NAMES) as State[]).flatMap((state) => {
    const rows = tasks.filter((task) => task.state === state).map((task) => taskRow(model, task));
    return group(`${state} ${feature ?? ""}`, STATE_NAMES[state], rows, isFinished({ state }) ? Collapsed : Expanded);
  });
}

function featureRow(model: Model, id: string): Row {
  const tasks = tasksOf(model, id);
  // A folder of tasks may have no feature's config beside it.
  const feature = model.overview?.features.find((feature) => feature.id === id);
  const done = `${tasks.filter((task) => task.state === "done").length} of ${tasks.length} done`;
  const made = row(feature?.title ?? id, { id: `feature ${id}`, description: done, iconPath: icon("milestone") });
  if (tasks.length > 0) {
    made.children = stateGroups(model, id);
    made.collapsibleState = tasks.every(isFinished) ? Collapsed : Expanded;
  }
  if (feature) {
    made.description = tasks.length > 0 ? `${feature.phase} · ${done}` : feature.phase;
    made.contextValue = featureKind(feature);
    made.command = open(model.uri(feature.path));
    made.argument = { feature: id };
  }
  return made;
}

/** The word by which the menus in package.json choose a feature's buttons. */
function featureKind(feature: Feature): string {
  if (feature.is_at_gate) {
    return "gate";
  }
  return feature.phase === "shipped" ? "shipped" : "phase";
}

function taskRow(model: Model, task: Task): Row {
  return row(task.title, {
    id: `task ${task.id}`,
    description: taskDescription(task),
    tooltip: `${task.title}\n${task.id}: ${progress(task)}`,
    iconPath: task.focus ? icon("target", "textLink.foreground") : STATE_ICONS[task.state],
    contextValue: taskKind(task),
    command: open(model.uri(task.path)),
    argument: { task: task.id },
  });
}

function taskDescription(task: Task): string {
  if (task.waits_for.length > 0) {
    return `waits for ${task.waits_for.join(", ")}`;
  }
  return isFinished(task) ? "" : progress(task);
}

/** The word by which the menus in package.json choose a task's buttons. */
function taskKind(task: Task): string {
  if (task.focus) {
    return task.state === "implemented" ? "draft" : "focus";
  }
  if (isFinished(task)) {
    return "finished";
  }
  return task.state === "blocked" ? "blocked" : "ready";
}

async function momentRows(model: Model): Promise<Row[]> {
  const root = model.status?.root;
  if (!root) {
    return [];
  }
  const timeline = await model.client.sendRequest(getTimeline, { root }).catch(() => null);
  return timeline?.events.map((moment) => momentRow(moment, timeline.logs)) ?? [];
}

function momentRow(moment: Moment, logs: string): Row {
  const when = new Date(moment.at);
  const isToday = when.toDateString() === new Date().toDateString();
  const time = when.toLocaleString(undefined, isToday ? { timeStyle: "short", hour12: false } : { month: "short", day: "numeric" });
  return row(`${time} ${moment.kind}`, {
    // The row is narrow, so a test is named without its file.
    description: moment.message.replace(/^\S+?::/, ""),
    tooltip: `${when.toLocaleString()}\n${moment.task ?? moment.feature ?? "config"}: ${moment.kind} ${moment.message}`,
    iconPath: MOMENT_ICONS[moment.kind] ?? icon("circle-small-filled"),
    command: moment.log ? open(vscode.Uri.file(path.join(logs, moment.log))) : undefined,
  });
}

function view(model: Model, id: string, rows: () => Row[] | Promise<Row[]>): vscode.TreeView<Row> {
  const treeDataProvider: vscode.TreeDataProvider<Row> = {
    onDidChangeTreeData: model.onDidChange,
    getTreeItem: (item) => item,
    getChildren: (parent) => (parent ? parent.children : rows()),
  };
  return vscode.window.createTreeView(id, { treeDataProvider });
}

function row(label: string, fields: Partial<Row>): Row {
  return Object.assign(new vscode.TreeItem(label), fields);
}

/** A group with no children is left out. */
function group(id: string, label: string, children: Row[], collapsibleState: vscode.TreeItemCollapsibleState): Row[] {
  if (children.length === 0) {
    return [];
  }
  return [row(label, { id, children, collapsibleState, description: String(children.length) })];
}

function open(uri: vscode.Uri, line?: number): vscode.Command {
  return { title: "Open", command: "vscode.open", arguments: line ? [uri, at(line)] : [uri] };
}

function icon(name: string, color?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, color ? new vscode.ThemeColor(color) : undefined);
}

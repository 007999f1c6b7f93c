/** The side bar's other views: the focus's criteria, its changes, all tasks, and the timeline. */

import * as path from "node:path";
import * as vscode from "vscode";
import type { Model } from "./model";
import { type Change, type Moment, type Offers, getTimeline } from "./protocol";
import { type Evidence, STATE_NAMES, type State, type Task, isFinished, progress } from "./task";
import { type Row, group, icon, open, row, shortTime, view } from "./tree";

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
  );
}

function labelViews(model: Model, criteria: vscode.TreeView<Row>, changes: vscode.TreeView<Row>): void {
  const focus = model.status?.task;
  const listed = model.overview?.changes.length ?? 0;
  const changed = model.overview?.changed ?? 0;
  criteria.description = focus ? `${focus.proven} of ${focus.criteria.length} proven` : undefined;
  criteria.message = focus?.title;
  changes.description = focus && changed > listed ? `${listed} of ${changed}` : undefined;
}

function criterionRows(model: Model): Row[] {
  const focus = model.status?.task;
  if (!focus) {
    return [];
  }
  return (model.overview?.criteria ?? []).map((criterion, index) => {
    const provesNothing = criterion.evidence === "passed" && !criterion.proven;
    return row(`${criterion.id} ${criterion.label}`, {
      id: criterion.id,
      description: criterion.text,
      tooltip: `${criterion.id}: ${criterion.text}\n${criterion.label}`,
      iconPath: EVIDENCE_ICONS[provesNothing ? "error" : criterion.evidence],
      command: open(vscode.Uri.parse(focus.uri), model.overview?.criterion_lines[index]),
      commands: criterion.commands,
    });
  });
}

function changeRows(model: Model): Row[] {
  const changes = model.overview?.changes ?? [];
  const strays = changes.filter((change) => !change.in_scope).map((change) => changeRow(model, change));
  const inScope = changes.filter((change) => change.in_scope).map((change) => changeRow(model, change));
  return [...group("/out", "Out of scope", strays, Expanded), ...group("/in", "In scope", inScope, Expanded)];
}

function changeRow(model: Model, change: Change & Offers): Row {
  const folder = path.posix.dirname(change.path);
  return row(path.posix.basename(change.path), {
    id: change.path,
    resourceUri: model.uri(change.path),
    description: `${folder === "." ? "" : folder} ${change.is_deleted ? "(deleted)" : ""}`.trim(),
    command: { title: "Compare with the base", command: "ambit.diff", arguments: [{ path: model.uri(change.path).fsPath }] },
    commands: change.commands,
  });
}

/** The tasks that are in no feature, then each feature with its tasks. */
function taskRows(model: Model): Row[] {
  const { tasks = [], features = [], left_out: leftOut = 0 } = model.overview ?? {};
  const featureIds = new Set([...features.map(({ id }) => id), ...tasks.flatMap((task) => task.feature ?? [])]);
  const rows = [...stateGroups(model, null), ...[...featureIds].sort().map((id) => featureRow(model, id))];
  if (leftOut > 0) {
    const command = { title: "Open the board", command: "ambit.board" };
    rows.push(row("More tasks", { id: "more", description: `${leftOut}, on the board`, iconPath: icon("ellipsis"), command }));
  }
  return rows;
}

function tasksOf(model: Model, feature: string | null): (Task & Offers)[] {
  return model.overview?.tasks.filter((task) => task.feature === feature) ?? [];
}

function stateGroups(model: Model, feature: string | null): Row[] {
  const tasks = tasksOf(model, feature);
  return (Object.keys(STATE_NAMES) as State[]).flatMap((state) => {
    const inState = tasks.filter((task) => task.state === state);
    const rows = inState.map((task) => taskRow(model, task));
    return group(`${state} ${feature ?? ""}`, STATE_NAMES[state], rows, isFinished({ state }) && !inState.some((task) => task.has_drifted) ? Collapsed : Expanded);
  });
}

function featureRow(model: Model, id: string): Row {
  const tasks = tasksOf(model, id);
  // A folder of tasks may have no feature's config beside it.
  const feature = model.overview?.features.find((feature) => feature.id === id);
  const count = (state: State): number => tasks.filter((task) => task.state === state).length;
  const done = `${feature?.done ?? count("done")} of ${feature?.tasks ?? tasks.length - count("dropped")} done`;
  const fields = { id: `feature ${id}`, description: done, iconPath: icon("milestone"), contextValue: "feature", commands: feature?.commands };
  const made = row(feature?.title ?? id, fields);
  if (tasks.length > 0) {
    made.children = stateGroups(model, id);
    made.collapsibleState = tasks.every((task) => isFinished(task) && !task.has_drifted) ? Collapsed : Expanded;
  }
  if (feature) {
    made.description = tasks.length > 0 ? `${feature.phase} · ${done}` : feature.phase;
    made.command = open(model.uri(feature.path));
  }
  // The row may be folded, and so hide the task.
  if (tasks.some((task) => task.has_drifted)) {
    made.description = `drift · ${String(made.description)}`;
    made.iconPath = EVIDENCE_ICONS.error;
  }
  return made;
}

function taskRow(model: Model, task: Task & Offers): Row {
  return row(task.title, {
    id: `task ${task.id}`,
    description: taskDescription(task),
    tooltip: `${task.title}\n${task.id}: ${progress(task)}`,
    iconPath: taskIcon(task),
    contextValue: "task",
    command: open(model.uri(task.path)),
    commands: task.commands,
  });
}

function taskIcon(task: Task): vscode.ThemeIcon {
  if (task.has_drifted) {
    return EVIDENCE_ICONS.error;
  }
  return task.focus ? icon("target", "textLink.foreground") : STATE_ICONS[task.state];
}

function taskDescription(task: Task): string {
  if (task.waits_for.length > 0) {
    return `waits for ${task.waits_for.join(", ")}`;
  }
  return isFinished(task) && !task.has_drifted ? "" : progress(task);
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
  return row(`${shortTime(moment.at)} ${moment.kind}`, {
    // The row is narrow, so a test is named without its file.
    description: moment.message.replace(/^\S+?::/, ""),
    tooltip: `${when.toLocaleString()}\n${moment.task ?? moment.feature ?? "config"}: ${moment.kind} ${moment.message}`,
    iconPath: MOMENT_ICONS[moment.kind] ?? icon("circle-small-filled"),
    command: moment.log ? open(vscode.Uri.file(path.join(logs, moment.log))) : undefined,
  });
}

/** The side bar's four views: the focus's criteria, its changes, all tasks, and the timeline. */

import * as path from "node:path";
import * as vscode from "vscode";
import type { Model } from "./model";
import { at } from "./outcome";
import { type Argument, type Change, type Criterion, getTimeline } from "./protocol";
import { type Evidence, STATE_NAMES, type State, type Task, isFinished, progress } from "./task";

type Row = vscode.TreeItem & { children?: Row[]; argument?: Argument };

const icon = (name: string, color?: string): vscode.ThemeIcon => new vscode.ThemeIcon(name, color ? new vscode.ThemeColor(color) : undefined);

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

export function showSideBar(model: Model): vscode.Disposable {
  const criteria = view(model, "ambit.criteria", () => criterionRows(model));
  const changes = view(model, "ambit.changes", () => changeRows(model));
  const label = (): void => {
    const [focus, overview] = [model.status?.task, model.overview];
    criteria.description = focus ? `${focus.proven} of ${focus.criteria.length} proven` : undefined;
    criteria.message = focus?.title;
    changes.badge = focus?.strays ? { value: focus.strays, tooltip: `${focus.strays} out of scope` } : undefined;
    changes.description = focus && overview && overview.changed > overview.changes.length ? `${overview.changes.length} of ${overview.changed}` : undefined;
  };
  return vscode.Disposable.from(
    criteria,
    changes,
    view(model, "ambit.tasks", () => taskRows(model)),
    view(model, "ambit.timeline", () => momentRows(model)),
    model.onDidChange(label),
    // A button in a view's title is handed the selected row, which these must not act on.
    vscode.commands.registerCommand("ambit.verifyAll", () => vscode.commands.executeCommand("ambit.verify")),
  );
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

function group(id: string, label: string, children: Row[], isOpen: boolean): Row[] {
  const collapsibleState = isOpen ? vscode.TreeItemCollapsibleState.Expanded : vscode.TreeItemCollapsibleState.Collapsed;
  return children.length > 0 ? [row(label, { id, children, collapsibleState, description: String(children.length) })] : [];
}

function open(uri: vscode.Uri, line?: number): vscode.Command {
  return { title: "Open", command: "vscode.open", arguments: line ? [uri, at(line)] : [uri] };
}

function criterionRows(model: Model): Row[] {
  const focus = model.status?.task;
  const criterionRow = (criterion: Criterion, index: number): Row =>
    row(`${criterion.id} ${criterion.label}`, {
      id: criterion.id,
      description: criterion.text,
      tooltip: `${criterion.id}: ${criterion.text}\n${criterion.label}`,
      iconPath: EVIDENCE_ICONS[criterion.evidence === "passed" && !criterion.proven ? "error" : criterion.evidence],
      contextValue: criterion.manual ? "manual" : "runnable",
      command: focus ? open(vscode.Uri.parse(focus.uri), model.overview?.criterion_lines[index]) : undefined,
      argument: { criterion: criterion.id },
    });
  return focus?.criteria.map(criterionRow) ?? [];
}

function changeRows(model: Model): Row[] {
  const changeRow = (change: Change): Row =>
    row(path.posix.basename(change.path), {
      id: change.path,
      resourceUri: model.uri(change.path),
      description: [path.posix.dirname(change.path).replace(/^\.$/, ""), change.is_deleted ? "(deleted)" : ""].join(" ").trim(),
      contextValue: change.in_scope ? "change" : "stray",
      command: { title: "Compare with the base", command: "ambit.diff", arguments: [{ path: change.path }] },
      argument: { path: change.path },
    });
  const rows = (inScope: boolean): Row[] => (model.overview?.changes ?? []).filter((it) => it.in_scope === inScope).map(changeRow);
  return [...group("/out", "Out of scope", rows(false), true), ...group("/in", "In scope", rows(true), true)];
}

function taskRows(model: Model): Row[] {
  const taskRow = (task: Task): Row =>
    row(task.title, {
      id: `task ${task.id}`,
      description: task.waits_for.length > 0 ? `waits for ${task.waits_for.join(", ")}` : isFinished(task) ? "" : progress(task),
      tooltip: `${task.title}\n${task.id}: ${progress(task)}`,
      iconPath: task.focus ? icon("target", "textLink.foreground") : STATE_ICONS[task.state],
      contextValue: task.focus ? (task.state === "implemented" ? "draft" : "focus") : isFinished(task) ? "finished" : task.state === "blocked" ? "blocked" : "ready",
      command: open(model.uri(task.path)),
      argument: { task: task.id },
    });
  const { tasks = [], features = [] } = model.overview ?? {};
  const byState = (feature: string | null): Row[] =>
    (Object.keys(STATE_NAMES) as State[]).flatMap((state) => {
      const rows = tasks.filter((task) => task.feature === feature && task.state === state).map(taskRow);
      return group(`${state} ${feature ?? ""}`, STATE_NAMES[state], rows, !isFinished({ state }));
    });
  const featureRows = (feature: string): Row[] => {
    const [own, known] = [tasks.filter((task) => task.feature === feature), features.find(({ id }) => id === feature)];
    const done = `${own.filter((task) => task.state === "done").length} of ${own.length} done`;
    const label = known?.title ?? feature;
    const [made = row(label, { id: `feature ${feature}` })] = group(`feature ${feature}`, label, byState(feature), !own.every(isFinished));
    const asFeature = known && {
      description: own.length > 0 ? `${known.phase} · ${done}` : known.phase,
      contextValue: known.is_at_gate ? "gate" : known.phase === "shipped" ? "shipped" : "phase",
      command: open(model.uri(known.path)),
      argument: { feature },
    };
    return [Object.assign(made, { description: done, iconPath: icon("milestone") }, asFeature)];
  };
  const names = new Set([...features.map(({ id }) => id), ...tasks.flatMap((task) => task.feature ?? [])]);
  return [...byState(null), ...[...names].sort().flatMap(featureRows)];
}

async function momentRows(model: Model): Promise<Row[]> {
  const root = model.status?.root;
  const timeline = root ? await model.client.sendRequest(getTimeline, { root }).catch(() => null) : null;
  const icons: Record<string, vscode.ThemeIcon> = { ...EVIDENCE_ICONS, closed: icon("verified-filled", "testing.iconPassed") };
  return (timeline?.events ?? []).map((moment) => {
    const when = new Date(moment.at);
    const isToday = when.toDateString() === new Date().toDateString();
    const time = when.toLocaleString(undefined, isToday ? { timeStyle: "short", hour12: false } : { month: "short", day: "numeric" });
    return row(`${time} ${moment.kind}`, {
      description: moment.message.replace(/^\S+?::/, ""),
      tooltip: `${when.toLocaleString()}\n${moment.task ?? moment.feature ?? "config"}: ${moment.kind} ${moment.message}`,
      iconPath: icons[moment.kind] ?? icon("circle-small-filled"),
      command: timeline && moment.log ? open(vscode.Uri.file(path.join(timeline.logs, moment.log))) : undefined,
    });
  });
}

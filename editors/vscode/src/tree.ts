/** A view of rows. VS Code forgets a row while it draws it afresh, and a click then is lost, so only what changed is. */

import * as vscode from "vscode";
import type { Model } from "./model";
import { at } from "./outcome";
import type { Offers } from "./protocol";

export type Row = vscode.TreeItem & Partial<Offers> & { children?: Row[] };

/** While files keep changing, a view is drawn afresh no more often than this. */
const REST_MS = 1000;

/** For each row on show, the time since which it has been in its place. */
const placedAt = new WeakMap<Row, number>();

export function view(model: Model, id: string, findRows: () => Row[] | Promise<Row[]>): vscode.TreeView<Row> {
  const changed = new vscode.EventEmitter<Row[] | undefined>();
  let rows: Row[] = [];
  let isResting = false;
  let isDue = false;
  const treeDataProvider: vscode.TreeDataProvider<Row> = {
    onDidChangeTreeData: changed.event,
    getTreeItem: (item) => item,
    getChildren: (parent) => (parent ? parent.children : rows),
  };
  const tree = vscode.window.createTreeView(id, { treeDataProvider });
  const update = async (): Promise<void> => {
    isDue = true;
    if (isResting) {
      return;
    }
    isResting = true;
    while (isDue) {
      isDue = false;
      const fresh = await findRows();
      if (JSON.stringify(fresh) !== JSON.stringify(rows)) {
        const haveSameIds = fresh.length === rows.length && fresh.every(({ id }, index) => id && id === rows[index]?.id);
        const before = withDescendants(rows).map((shown) => ({ id: shown.id, since: placedAt.get(shown) }));
        const altered = haveSameIds ? alter(rows, fresh) : undefined;
        rows = altered ? rows : fresh;
        notePlaces(before, withDescendants(rows));
        changed.fire(altered);
        await new Promise((resolve) => setTimeout(resolve, REST_MS));
      }
    }
    isResting = false;
  };
  model.onDidChange(() => void update());
  return tree;
}

/** Whether `source` is a row that has kept its place since before `time`. */
export function hasStayedSince(source: unknown, time: number): boolean {
  return source instanceof vscode.TreeItem && (placedAt.get(source) ?? time) < time;
}

/** The menus in package.json choose a row's buttons by the names of its commands. */
export function row(label: string, fields: Partial<Row>): Row {
  const contextValue = [fields.contextValue, ...(fields.commands ?? []).map(({ command }) => command)].join(" ");
  return Object.assign(new vscode.TreeItem(label), fields, { contextValue });
}

/** A group with no children is left out. */
export function group(id: string, label: string, children: Row[], collapsibleState: vscode.TreeItemCollapsibleState): Row[] {
  if (children.length === 0) {
    return [];
  }
  return [row(label, { id, children, collapsibleState, description: String(children.length) })];
}

export function open(uri: vscode.Uri, line?: number): vscode.Command {
  return { title: "Open", command: "vscode.open", arguments: line ? [uri, at(line)] : [uri] };
}

/** The time of what happened today, and the day of anything older. */
export function shortTime(timestamp: string): string {
  const when = new Date(timestamp);
  const isToday = when.toDateString() === new Date().toDateString();
  return when.toLocaleString(undefined, isToday ? { timeStyle: "short", hour12: false } : { month: "short", day: "numeric" });
}

export function icon(name: string, color?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, color ? new vscode.ThemeColor(color) : undefined);
}

function withDescendants(rows: Row[]): Row[] {
  return rows.flatMap((parent) => [parent, ...withDescendants(parent.children ?? [])]);
}

/** A row keeps its place as long as all the rows above it keep theirs. */
function notePlaces(before: { id?: string; since?: number }[], rows: Row[]): void {
  let hasMoved = false;
  for (const [index, shown] of rows.entries()) {
    hasMoved ||= before[index]?.id !== shown.id;
    const since = hasMoved ? undefined : before[index]?.since;
    placedAt.set(shown, since ?? Date.now());
  }
}

/** Makes each of `rows` like the fresh one in its place, and returns those that were not. */
function alter(rows: Row[], fresh: Row[]): Row[] {
  const altered = [];
  for (const [index, old] of rows.entries()) {
    if (JSON.stringify(old) !== JSON.stringify(fresh[index])) {
      for (const key of Object.keys(old)) {
        Reflect.deleteProperty(old, key);
      }
      altered.push(Object.assign(old, fresh[index]));
    }
  }
  return altered;
}

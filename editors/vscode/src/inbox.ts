/** The side bar's first view: all that awaits a person, in this work tree and in those linked to it. */

import * as path from "node:path";
import * as vscode from "vscode";
import type { Model } from "./model";
import { type InboxItem, getInbox } from "./protocol";
import { type Row, icon, open, row, shortTime, view } from "./tree";

const ICONS: Record<InboxItem["kind"], string> = {
  implemented: "eye",
  request: "question",
  approval: "edit",
  finding: "comment-discussion",
  drift: "warning",
  gate: "milestone",
  unreadable: "error",
};

export function showInbox(model: Model): vscode.Disposable {
  let known: { state: string; rows: Row[] } | undefined;
  const tree: vscode.TreeView<Row> = view(model, "ambit.inbox", async () => {
    const { root, revision } = model.overview ?? {};
    const state = `${root} ${revision}`;
    if (state !== known?.state) {
      const inbox = root ? await model.client.sendRequest(getInbox, { root }).catch(() => null) : null;
      known = { state, rows: inbox?.items.map(itemRow) ?? [] };
      const count = known.rows.length;
      tree.badge = count > 0 ? { value: count, tooltip: `${count} for you to answer` } : undefined;
      void vscode.commands.executeCommand("setContext", "ambit.isInboxRead", inbox !== null);
    }
    return known.rows;
  });
  return tree;
}

function itemRow(item: InboxItem): Row {
  const where = item.is_here ? [] : [`in ${path.basename(item.work_tree)}`];
  const [file, line] = item.place ?? [];
  return row(item.label, {
    id: JSON.stringify([item.work_tree, item.place, item.message]),
    description: [...where, shortTime(item.since)].join(" · "),
    tooltip: `${item.message}\n${item.work_tree}`,
    iconPath: icon(ICONS[item.kind]),
    contextValue: item.kind === "gate" ? "feature" : "task",
    command: file ? open(vscode.Uri.file(path.join(item.work_tree, file)), line) : undefined,
    commands: item.commands,
  });
}

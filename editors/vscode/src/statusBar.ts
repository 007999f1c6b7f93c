/** The focus and its proven count, in the status bar. */

import * as vscode from "vscode";
import type { Statuses } from "./statuses";

const TITLE_LENGTH = 40;

export function showStatusBar(statuses: Statuses): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("focus", vscode.StatusBarAlignment.Left, 10);
  item.name = "Ambit";
  const listener = statuses.onDidChange(() => {
    const status = statuses.current();
    const task = status?.task;
    item.backgroundColor = task?.strays ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    if (task) {
      const title = task.title.length > TITLE_LENGTH ? `${task.title.slice(0, TITLE_LENGTH - 1)}…` : task.title;
      const strays = task.strays ? ` · ${task.strays} out of scope` : "";
      const progress = task.suspended ? "not being checked" : `${task.proven} of ${task.criteria.length} proven${strays}`;
      item.text = `$(target) ${withoutIcons(title)}: ${progress}`;
      item.tooltip = `Open task ${task.id}`;
      item.command = { title: "Open the task", command: "vscode.open", arguments: [vscode.Uri.parse(task.uri)] };
    } else {
      item.text = "$(target) No task";
      item.tooltip = "Start an Ambit task";
      item.command = "ambit.start";
    }
    if (status) {
      item.show();
    } else {
      item.hide();
    }
  });
  return vscode.Disposable.from(item, listener);
}

/** VS Code draws `$(name)` as an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}

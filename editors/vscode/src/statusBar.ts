/** The focus and its proven count, in the status bar. */

import * as vscode from "vscode";
import type { Model } from "./model";

const TITLE_LENGTH = 40;

export function showStatusBar(model: Model): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("focus", vscode.StatusBarAlignment.Left, 10);
  item.name = "Ambit";
  const listener = model.onDidChange(() => {
    const status = model.status;
    const task = status?.task;
    const isHeldUp = Boolean(task?.strays) || Boolean(task?.obstacles);
    item.backgroundColor = isHeldUp ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    if (task) {
      const title = task.title.length > TITLE_LENGTH ? `${task.title.slice(0, TITLE_LENGTH - 1)}…` : task.title;
      const strays = task.strays ? ` · ${task.strays} out of scope` : "";
      const obstacles = task.obstacles ? ` · ${task.obstacles}` : "";
      const progress = task.suspended ? "not being checked" : `${task.proven} of ${task.criteria.length} proven${strays}${obstacles}`;
      item.text = `$(${isHeldUp ? "warning" : "target"}) ${withoutIcons(title)}: ${progress}`;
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

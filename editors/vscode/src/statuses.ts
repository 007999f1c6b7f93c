/** The latest status of each open repository. */

import * as vscode from "vscode";
import type { Status } from "./protocol";

export class Statuses implements vscode.Disposable {
  private readonly byRoot = new Map<string, Status>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly editorChanged = vscode.window.onDidChangeActiveTextEditor(() => this.changed.fire());
  readonly onDidChange = this.changed.event;

  set(status: Status): void {
    if (status.active) {
      this.byRoot.set(status.root, status);
    } else {
      this.byRoot.delete(status.root);
    }
    this.changed.fire();
  }

  clear(): void {
    this.byRoot.clear();
    this.changed.fire();
  }

  /** That of the active file's repository, or else of one with a task in focus. */
  current(): Status | undefined {
    const file = vscode.window.activeTextEditor?.document.uri.path ?? "";
    const innermostFirst = [...this.byRoot.values()].sort((a, b) => b.root.length - a.root.length);
    const holdsFile = (status: Status): boolean => file.startsWith(vscode.Uri.parse(status.root).path.replace(/\/?$/, "/"));
    return innermostFirst.find(holdsFile) ?? innermostFirst.find((status) => status.task) ?? innermostFirst[0];
  }

  dispose(): void {
    this.editorChanged.dispose();
    this.changed.dispose();
  }
}

/** What the server last said about the repository that the user is in. Every view draws from this. */

import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { type Overview, type Status, getOverview } from "./protocol";

/** A burst of changes, as a formatter makes, is drawn once. */
const CALM_MS = 60;

export class Model implements vscode.Disposable {
  overview: Overview | undefined;
  /** Whether a view is open that shows every task. */
  needsAllTasks = (): boolean => false;
  private readonly byRoot = new Map<string, Status>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly editorChanged = vscode.window.onDidChangeActiveTextEditor(() => {
    if (this.byRoot.size > 1) {
      this.refresh();
    }
  });
  private timer: NodeJS.Timeout | undefined;
  private lastRoot: string | undefined;
  readonly onDidChange = this.changed.event;

  constructor(readonly client: LanguageClient) {}

  set(status: Status): void {
    if (status.active) {
      this.byRoot.set(status.root, status);
    } else {
      this.byRoot.delete(status.root);
    }
    this.refresh();
  }

  clear(): void {
    this.byRoot.clear();
    this.refresh();
  }

  refresh(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      void this.load();
    }, CALM_MS);
  }

  /** The status of the active file's repository, or else of the last one shown. */
  get status(): Status | undefined {
    const file = vscode.window.activeTextEditor?.document.uri.path ?? "";
    const all = [...this.byRoot.values()].sort((a, b) => b.root.length - a.root.length);
    const holdsFile = (status: Status): boolean => file.startsWith(vscode.Uri.parse(status.root).path.replace(/\/?$/, "/"));
    return all.find(holdsFile) ?? this.byRoot.get(this.lastRoot ?? "") ?? all.find((status) => status.task) ?? all[0];
  }

  uri(path: string): vscode.Uri {
    return vscode.Uri.joinPath(vscode.Uri.parse(this.status?.root ?? "file:///"), path);
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.editorChanged.dispose();
    this.changed.dispose();
  }

  private async load(): Promise<void> {
    const root = this.status?.root;
    this.lastRoot = root;
    const wanted = this.needsAllTasks() ? "all" : "current";
    // A request is lost if the server stops, and the next one sends a status of its own.
    const overview = root ? await this.client.sendRequest(getOverview, { root, tasks: wanted }).catch(() => null) : null;
    this.overview = overview ?? undefined;
    const tasks = overview?.tasks ?? [];
    const facts = {
      isSetUp: root !== undefined,
      hasFocus: Boolean(this.status?.task),
      hasTask: tasks.length > 0,
      hasEvidence: tasks.some((task) => task.evidence.some((evidence) => evidence !== "none")),
      hasDoneTask: tasks.some((task) => task.state === "done"),
    };
    for (const [name, holds] of Object.entries(facts)) {
      void vscode.commands.executeCommand("setContext", `ambit.${name}`, holds);
    }
    this.changed.fire();
  }
}

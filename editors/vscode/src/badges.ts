/** Marks the files in scope, and the strays, in the Explorer. */

import * as vscode from "vscode";
import type { Model } from "./model";
import { getStanding } from "./protocol";

const DECORATIONS: Record<"in-scope" | "stray", vscode.FileDecoration> = {
  "in-scope": { badge: "◎", tooltip: "In the task's scope" },
  stray: { badge: "!", tooltip: "Changed outside the task's scope", color: new vscode.ThemeColor("list.warningForeground"), propagate: true },
};

export function showBadges(model: Model): vscode.Disposable {
  const changed = new vscode.EventEmitter<undefined>();
  const provider: vscode.FileDecorationProvider = {
    onDidChangeFileDecorations: changed.event,
    async provideFileDecoration(uri) {
      if (uri.scheme !== "file" || !model.status) {
        return undefined;
      }
      const standing = await model.client.sendRequest(getStanding, { uri: uri.toString() }).catch(() => null);
      return standing ? DECORATIONS[standing] : undefined;
    },
  };
  return vscode.Disposable.from(
    changed,
    vscode.window.registerFileDecorationProvider(provider),
    model.onDidChange(() => changed.fire(undefined)),
  );
}

/** Compares a file with its base, or a task with its approved text. */

import * as path from "node:path";
import * as vscode from "vscode";
import type { Model } from "./model";
import { type Argument, getBase } from "./protocol";

export const BASE_SCHEME = "ambit-base";

export function provideBases(model: Model): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  const provider: vscode.TextDocumentContentProvider = {
    onDidChange: changed.event,
    provideTextDocumentContent: async (uri) =>
      uri.query === "deleted" ? "" : ((await model.client.sendRequest(getBase, { uri: uri.fsPath })) ?? ""),
  };
  const reload = (): void => {
    for (const { uri } of vscode.workspace.textDocuments) {
      if (uri.scheme === BASE_SCHEME) {
        changed.fire(uri);
      }
    }
  };
  return vscode.Disposable.from(changed, vscode.workspace.registerTextDocumentContentProvider(BASE_SCHEME, provider), model.onDidChange(reload));
}

export async function showDiff(model: Model, { root, path: given = "" }: Argument): Promise<void> {
  // The server gives a root as a path, and a view gives it as a URI.
  const inRoot = (file: string): vscode.Uri => (root && path.isAbsolute(root) ? vscode.Uri.file(path.join(root, file)) : model.uri(file));
  const file = path.isAbsolute(given) ? vscode.Uri.file(given) : inRoot(given);
  const base = file.with({ scheme: BASE_SCHEME });
  const now = await vscode.workspace.fs.stat(file).then(
    () => file,
    () => base.with({ query: "deleted" }),
  );
  const against = file.path.includes("/.ambit/") ? "approved" : "base";
  await vscode.commands.executeCommand("vscode.diff", base, now, `${path.basename(file.path)} (${against} ↔ now)`);
}

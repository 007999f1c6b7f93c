/** Hosts the board. Its page gets tasks as data, and can ask only for one to be opened, or for its filter to be kept. */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Model } from "./model";
import { Tab } from "./tab";

export function offerBoard(model: Model, { extensionUri, workspaceState }: vscode.ExtensionContext): vscode.Disposable {
  const media = vscode.Uri.joinPath(extensionUri, "dist/board");
  const draw = (): void => {
    const { tasks = [], features = [] } = model.overview ?? {};
    void tab.panel?.webview.postMessage({ tasks, features, showsFinished: workspaceState.get("showsFinished", false) });
  };
  const tab: Tab = new Tab("ambit.board", "Ambit Board", (webview) => {
    webview.options = { enableScripts: true, localResourceRoots: [media] };
    webview.onDidReceiveMessage(({ open, showsFinished }: { open?: string; showsFinished?: boolean }) => {
      if (showsFinished !== undefined) {
        return workspaceState.update("showsFinished", showsFinished);
      }
      const task = [...(model.overview?.tasks ?? []), ...(model.overview?.features ?? [])].find(({ id }) => id === open);
      return task ? vscode.window.showTextDocument(model.uri(task.path), { viewColumn: vscode.ViewColumn.Beside }) : draw();
    });
    webview.html = page(webview, media);
    model.refresh();
  });
  model.needsAllTasks = () => tab.panel !== undefined;
  return vscode.Disposable.from(tab, vscode.commands.registerCommand("ambit.board", () => tab.show()), model.onDidChange(draw));
}

function page(webview: vscode.Webview, media: vscode.Uri): string {
  const nonce = randomUUID();
  const address = (file: string): string => webview.asWebviewUri(vscode.Uri.joinPath(media, file)).toString();
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'">
    <link rel="stylesheet" nonce="${nonce}" href="${address("page.css")}">
    <title>Ambit Board</title>
  </head>
  <body>
    <header>
      <p id="summary" role="status"></p>
      <label><input id="finished" type="checkbox"> Show all finished tasks</label>
    </header>
    <nav aria-label="Features"></nav>
    <main></main>
    <script nonce="${nonce}" src="${address("page.js")}"></script>
  </body>
</html>`;
}

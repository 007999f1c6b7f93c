/** Hosts the board. Its page gets tasks as data, and can ask only for one of them to be opened. */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Model } from "./model";

export function offerBoard(model: Model, extension: vscode.Uri): vscode.Disposable {
  const media = vscode.Uri.joinPath(extension, "dist/board");
  let panel: vscode.WebviewPanel | undefined;
  const draw = (): void => void panel?.webview.postMessage({ tasks: model.overview?.tasks ?? [], features: model.overview?.features ?? [] });
  const show = (): void => {
    if (panel) {
      return panel.reveal();
    }
    panel = vscode.window.createWebviewPanel("ambit.board", "Ambit Board", vscode.ViewColumn.Active, {
      enableScripts: true,
      localResourceRoots: [media],
    });
    panel.onDidDispose(() => (panel = undefined));
    panel.webview.onDidReceiveMessage(({ open }: { open?: string }) => {
      const task = [...(model.overview?.tasks ?? []), ...(model.overview?.features ?? [])].find(({ id }) => id === open);
      return task ? vscode.window.showTextDocument(model.uri(task.path), { viewColumn: vscode.ViewColumn.Beside }) : draw();
    });
    panel.webview.html = page(panel.webview, media);
  };
  return vscode.Disposable.from(vscode.commands.registerCommand("ambit.board", show), model.onDidChange(draw));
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

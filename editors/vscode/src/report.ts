/** Shows the report, which has no script. The last one is kept, so that its tab outlives a reload. */

import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { reportPage } from "./protocol";
import { Tab } from "./tab";

export function offerReport(client: LanguageClient, { workspaceState }: vscode.ExtensionContext): vscode.Disposable {
  const fill = (webview: vscode.Webview): void => {
    webview.options = { localResourceRoots: [] };
    webview.html = workspaceState.get("report", "");
  };
  const tab = new Tab("ambit.report", "Ambit Report", fill);
  const listener = client.onNotification(reportPage, ({ html }) => {
    void workspaceState.update("report", html);
    if (tab.panel) {
      fill(tab.panel.webview);
    }
    void tab.show();
  });
  return vscode.Disposable.from(tab, listener);
}

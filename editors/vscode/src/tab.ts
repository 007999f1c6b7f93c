/** A page that has at most one tab, which comes back when the window is reloaded. */

import * as vscode from "vscode";

export class Tab implements vscode.Disposable {
  panel: vscode.WebviewPanel | undefined;
  private readonly serializer: vscode.Disposable;

  /** `fill` gives a new or a restored tab its page. */
  constructor(
    private readonly type: string,
    private readonly title: string,
    private readonly fill: (webview: vscode.Webview) => void,
  ) {
    this.serializer = vscode.window.registerWebviewPanelSerializer(type, {
      deserializeWebviewPanel: (panel) => Promise.resolve(this.panel ? void panel.dispose() : this.adopt(panel)),
    });
  }

  async show(): Promise<void> {
    if (this.panel) {
      return this.panel.reveal();
    }
    // A tab that has been hidden since a reload is not restored until it is looked at, and can't be revealed.
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    const dormant = tabs.filter(({ input }) => input instanceof vscode.TabInputWebview && input.viewType.endsWith(this.type));
    this.adopt(vscode.window.createWebviewPanel(this.type, this.title, vscode.ViewColumn.Active));
    await vscode.window.tabGroups.close(dormant, true);
  }

  dispose(): void {
    this.serializer.dispose();
  }

  private adopt(panel: vscode.WebviewPanel): void {
    this.panel = panel;
    panel.onDidDispose(() => (this.panel = undefined));
    this.fill(panel.webview);
  }
}
